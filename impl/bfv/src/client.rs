//! The holder of the secret key.

use cipherlift_circuit::Result;
use fhe::bfv::{Encoding, PublicKey, RelinearizationKey, SecretKey};
use fhe_traits::{DeserializeParametrized, FheDecoder, FheDecrypter, FheEncrypter, Serialize};
use zeroize::Zeroizing;

use crate::parameters::Ring;
use crate::{Ciphertext, Parameters, Server, refused};

/// Encrypts and decrypts. Its randomness comes from the operating system, through rand's CSPRNG.
pub struct Client {
    ring: Ring,
    key: SecretKey,
}

impl Client {
    /// Draws a key, and the server that goes with it.
    pub fn generate(parameters: Parameters) -> Result<(Self, Server)> {
        let (ring, rng) = (parameters.build()?, &mut fhe_rand::rng());
        let key = SecretKey::random(&ring.0, rng);
        let relinearisation = RelinearizationKey::new(&key, rng).map_err(refused)?;
        let server = Server::new(parameters, ring.clone(), PublicKey::new(&key, rng), relinearisation)?;
        Ok((Self { ring, key }, server))
    }

    /// The key as fhe serialises it.
    pub fn to_bytes(&self) -> Zeroizing<Vec<u8>> {
        self.key.to_bytes().into()
    }

    /// The inverse of [`Client::to_bytes`].
    pub fn from_bytes(parameters: Parameters, bytes: &[u8]) -> Result<Self> {
        let ring = parameters.build()?;
        Ok(Self { key: SecretKey::from_bytes(bytes, &ring.0).map_err(refused)?, ring })
    }

    /// Encrypts one vector into what [`Server::receive`] takes.
    pub fn encrypt(&self, slots: &[u32]) -> Result<Vec<u8>> {
        let ciphertext: Ciphertext =
            self.key.try_encrypt(&self.ring.encode(slots)?, &mut fhe_rand::rng()).map_err(refused)?;
        Ok(ciphertext.to_bytes())
    }

    /// Decrypts what [`Server::reply`] returned.
    pub fn decrypt(&self, reply: &[u8]) -> Result<Vec<u32>> {
        self.decrypt_value(&self.ring.read(reply, 1)?)
    }

    /// Decrypts a value as the server holds it.
    pub fn decrypt_value(&self, value: &Ciphertext) -> Result<Vec<u32>> {
        let plaintext = self.key.try_decrypt(value).map_err(refused)?;
        Ok(Vec::<u64>::try_decode(&plaintext, Encoding::simd())
            .map_err(refused)?
            .into_iter()
            .map(|slot| slot as u32)
            .collect())
    }
}
