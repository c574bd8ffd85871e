//! The public API of cipherlift. Each role holds only its own key: a client seals with
//! [`PublicKey`], a [`Server`] lifts and computes, and the owner decrypts with [`SecretKey`].
//!
//! ```no_run
//! use std::path::Path;
//! use cipherlift_protocols::{Keys, Server, sealed};
//!
//! let [plain, upload, lifted] = ["note.txt", "note.sealed", "note.fhe"].map(Path::new);
//! let keys = Keys::generate()?;
//! sealed::seal(&keys.public, "kreyvium", plain, upload)?;
//! sealed::lift(&mut Server::new(&keys.server), upload, lifted, |_| {})?;
//! cipherlift_protocols::lifted::decrypt(&keys.secret, lifted, Path::new("copy.txt"))?;
//! # Ok::<(), cipherlift_protocols::Error>(())
//! ```

mod envelope;
mod error;
mod files;
mod frames;
mod inspect;
mod keys;
pub mod lifted;
pub mod pasta;
pub mod psi;
pub mod registry;
pub mod sealed;
pub mod vote;
pub mod words;

pub use error::{Error, Result};
pub use files::check_distinct;
pub use inspect::inspect;
pub use keys::{Keys, PublicKey, SecretKey, Server, ServerKey};
