//! tfhe's own `transciphering` module, with its default parameters.
//!
//! Only its keystream is timed, as one fresh ciphertext for each bit. Applying that to a message
//! would cost it another half bootstrap a bit.

use cipherlift_circuit::{Error, Profile, Result};
use tfhe::shortint::{Ciphertext, ClientKey, ServerKey};
use tfhe::transciphering::{
    AesFheRoundKeys, AesFheState, AesPlainKey, AesPlainState, KreyviumFheState, KreyviumPlainKey,
    KreyviumPlainState, StreamCipher, Transcipherer,
};

/// The terms on which the peer runs.
pub const PROFILE: Profile = crate::shortint::PROFILE;

/// Bootstraps that tfhe's `shortint` has run in this process, by its own count.
pub fn bootstraps() -> u64 {
    tfhe::get_pbs_count()
}

type WarmUp = Box<dyn FnOnce(&ServerKey) -> Box<dyn Transcipherer>>;

/// A client and a server before the warm-up.
pub struct Setup {
    client: ClientKey,
    server: ServerKey,
    clear: Box<dyn StreamCipher>,
    warm_up: WarmUp,
}

impl Setup {
    /// Draws FHE keys and encrypts the cipher's key.
    pub fn new(cipher: &str, key: &[u8], nonce: &[u8]) -> Result<Self> {
        let unsupported = || Error::Invalid(format!("tfhe-rs has kreyvium and aes-128-ctr, not {cipher}"));
        let (Ok(key), Ok(nonce)) = (<[u8; 16]>::try_from(key), <[u8; 16]>::try_from(nonce)) else {
            return Err(unsupported());
        };
        let client = ClientKey::new(crate::shortint::PARAMETERS);
        let (clear, warm_up): (Box<dyn StreamCipher>, WarmUp) = match cipher {
            "kreyvium" => {
                let encrypted = KreyviumPlainKey::from(key).encrypt(&client);
                (
                    Box::new(KreyviumPlainState::new(key, nonce)),
                    Box::new(move |server| Box::new(KreyviumFheState::new(encrypted, nonce, server))),
                )
            }
            "aes-128-ctr" => {
                let encrypted = AesPlainKey::from(key).encrypt(&client);
                let warm_up = move |server: &ServerKey| -> Box<dyn Transcipherer> {
                    Box::new(AesFheState::new(AesFheRoundKeys::new(server, &encrypted), nonce))
                };
                (Box::new(AesPlainState::new(key, nonce)), Box::new(warm_up))
            }
            _ => return Err(unsupported()),
        };
        Ok(Self { server: ServerKey::new(&client), client, clear, warm_up })
    }

    /// Runs the warm-up or key schedule under encryption.
    pub fn warm_up(self) -> Session {
        Session {
            encrypted: (self.warm_up)(&self.server),
            client: self.client,
            server: self.server,
            clear: self.clear,
        }
    }
}

/// The cipher running under encryption, beside its clear twin.
pub struct Session {
    client: ClientKey,
    server: ServerKey,
    clear: Box<dyn StreamCipher>,
    encrypted: Box<dyn Transcipherer>,
}

impl Session {
    /// The next `bits` bits of keystream, encrypted.
    pub fn keystream(&mut self, bits: usize) -> Result<Vec<Ciphertext>> {
        Ok(self.encrypted.next_keystream_bits(&self.server, bits).map_err(exhausted)?.into_raw_parts())
    }

    /// Whether these decrypt to the next bits of the clear keystream.
    pub fn verify(&mut self, keystream: &[Ciphertext]) -> Result<bool> {
        let clear = self.clear.next_keystream_bits(keystream.len()).map_err(exhausted)?;
        Ok(keystream
            .iter()
            .enumerate()
            .all(|(i, bit)| self.client.decrypt(bit) == u64::from(clear[i / 8] >> (i % 8) & 1)))
    }
}

fn exhausted(error: impl ToString) -> Error {
    Error::Invalid(error.to_string())
}
