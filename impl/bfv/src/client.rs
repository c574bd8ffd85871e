//! The holder of the secret key.

use cipherlift_circuit::{PRIME, Result, field_mul};
use fhe::bfv::{Encoding, EvaluationKeyBuilder, Plaintext, PublicKey, RelinearizationKey, SecretKey};
use fhe_traits::{DeserializeParametrized, FheDecoder, FheDecrypter, FheEncoder, FheEncrypter, Serialize};
use zeroize::Zeroizing;

use crate::parameters::Ring;
use crate::{Ciphertext, Parameters, Server, refused};

/// What a server's key must allow, beyond multiplying under the whole modulus.
#[derive(Clone, Debug, Default)]
pub struct Needs {
    /// The primes kept at each stage, from [`NoiseModel::schedule`](crate::NoiseModel::schedule).
    pub schedule: Vec<usize>,
    /// Amounts to rotate by. With any, the rows can also be swapped.
    pub rotations: Vec<usize>,
    /// The most words to expand from one ciphertext.
    pub expansion: usize,
}

/// Encrypts and decrypts. Its randomness comes from the operating system, through rand's CSPRNG.
pub struct Client {
    ring: Ring,
    key: SecretKey,
}

impl Client {
    /// Draws a key, and the server that goes with it.
    pub fn generate(parameters: Parameters, needs: &Needs) -> Result<(Self, Server)> {
        let ring = parameters.build()?;
        let key = SecretKey::random(&ring.0, &mut fhe_rand::rng());
        let permutations = || {
            let mut builder = EvaluationKeyBuilder::new(&key)?;
            builder.enable_expansion(needs.expansion.next_power_of_two().ilog2() as usize)?;
            for &places in &needs.rotations {
                builder.enable_column_rotation(places)?.enable_row_rotation()?;
            }
            builder.build(&mut fhe_rand::rng())
        };
        let keys = (PublicKey::new(&key, &mut fhe_rand::rng()), permutations().map_err(refused)?);
        let mut levels = [&[parameters.primes], &needs.schedule[..]].concat();
        levels.dedup();
        let relinearisation = |primes: usize| {
            let level = ring.level(primes)?;
            Ok((
                primes,
                RelinearizationKey::new_leveled(&key, level, level, &mut fhe_rand::rng()).map_err(refused)?,
            ))
        };
        let levels = levels.into_iter().map(relinearisation).collect::<Result<_>>()?;
        let server = Server::new(parameters, ring.clone(), needs.schedule.clone(), keys, levels)?;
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
        self.encrypt_plaintext(&self.ring.encode(slots, self.ring.0.moduli().len())?)
    }

    /// Encrypts words as coefficients, for [`Server::expand`].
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
        let ciphertext: Ciphertext =
            self.key.try_encrypt(plaintext, &mut fhe_rand::rng()).map_err(refused)?;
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
