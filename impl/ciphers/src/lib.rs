//! Symmetric ciphers, each written once against [`Bits`](cipherlift_circuit::Bits) or, for Pasta,
//! [`FieldVec`](cipherlift_circuit::FieldVec).
//!
//! Keys, messages and keystreams are bit strings that take each byte from its most significant bit
//! down. A cipher whose standard orders them otherwise converts inside its own module.

mod aes;
mod grain;
mod pasta;
mod rasta;
mod stream;
mod trivium;

pub use aes::{Aes128, Aes128Ctr};
pub use grain::Grain128a;
pub use pasta::{Layout, Pasta};
pub use rasta::{Rasta351, Rasta525};
pub use stream::{Cipher, ClientStream, Keystream, Spec, StreamCipher};
pub use trivium::{Kreyvium, Trivium};
