//! Encryption, under either key.

use cipherlift_circuit::{PRIME, Result, field_mul};
use fhe::bfv::{Encoding, Plaintext, PublicKey, SecretKey};
use fhe_traits::{DeserializeParametrized, FheEncoder, FheEncrypter, Serialize};
use zeroize::Zeroizing;

use crate::parameters::Ring;
use crate::{Ciphertext, Parameters, refused};

pub(crate) enum Key {
    /// Its ciphertexts are half the size, since a seed stands for their mask.
    Secret(SecretKey),
    Public(PublicKey),
}

/// Encrypts. Its randomness comes from the operating system, through rand's CSPRNG.
pub struct Sender {
    pub(crate) ring: Ring,
    pub(crate) key: Key,
}

impl Sender {
    /// Reads [`Client::public_key`](crate::Client::public_key).
    pub fn from_public_key(parameters: Parameters, bytes: &[u8]) -> Result<Self> {
        let ring = parameters.build()?;
        Ok(Self { key: Key::Public(PublicKey::from_bytes(bytes, &ring.0).map_err(refused)?), ring })
    }

    /// Encrypts one vector into what [`Server::receive`](crate::Server::receive) takes.
    pub fn encrypt(&self, slots: &[u32]) -> Result<Vec<u8>> {
        self.encrypt_plaintext(&self.ring.encode(slots, self.ring.0.moduli().len())?)
    }

    /// Encrypts words as coefficients, for [`Server::expand`](crate::Server::expand).
    pub fn encrypt_for_expansion(&self, words: &[u32]) -> Result<Vec<u8>> {
        // Each step of the expansion doubles them.
        let steps = words.len().next_power_of_two().ilog2();
        let halved =
            |&word: &u32| u64::from((0..steps).fold(word, |word, _| field_mul(word, PRIME.div_ceil(2))));
        let coefficients = Zeroizing::new(words.iter().map(halved).collect::<Vec<_>>());
        self.encrypt_plaintext(
            &Plaintext::try_encode(&coefficients[..], Encoding::poly(), &self.ring.0).map_err(refused)?,
        )
    }

    fn encrypt_plaintext(&self, plaintext: &Plaintext) -> Result<Vec<u8>> {
        let ciphertext: fhe::Result<Ciphertext> = match &self.key {
            Key::Secret(key) => key.try_encrypt(plaintext, &mut fhe_rand::rng()),
            Key::Public(key) => key.try_encrypt(plaintext, &mut fhe_rand::rng()),
        };
        Ok(ciphertext.map_err(refused)?.to_bytes())
    }
}
