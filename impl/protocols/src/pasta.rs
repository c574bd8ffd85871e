//! Pasta on BFV: the parameters, the key's upload and the server's evaluation of one batch.

use cipherlift_bfv::{Ciphertext, Client, DEGREES, Needs, NoiseModel, Parameters, Server};
pub use cipherlift_ciphers::{Layout, Pasta};
use cipherlift_circuit::Error;

use crate::Result;

/// Up to this size, tfhe-ntt transforms a prime with 52-bit multipliers, which is much faster.
const MAX_PRIME_BITS: usize = 50;

/// A cipher in a layout, with parameters that carry it.
#[derive(Clone, Copy, Debug)]
pub struct Pipeline {
    /// The cipher.
    pub pasta: Pasta,
    /// The layout.
    pub layout: Layout,
    /// The smallest secure parameters whose result still decrypts.
    pub parameters: Parameters,
}

impl Pipeline {
    /// Chooses the parameters.
    pub fn new(pasta: Pasta, layout: Layout) -> Result<Self> {
        let carries = |parameters| {
            Self { pasta, layout, parameters }
                .model()
                .is_ok_and(|(model, noise)| model.spare_bits(noise) >= 0.0)
        };
        let parameters =
            DEGREES.into_iter().find_map(|degree| Parameters::smallest(degree, MAX_PRIME_BITS, carries));
        let too_deep =
            || Error::Invalid(format!("no BFV parameters with 128 bits of security carry {}", pasta.name));
        Ok(Self { pasta, layout, parameters: parameters.ok_or_else(too_deep)? })
    }

    /// The model after one batch, and the noise of its result.
    fn model(&self) -> Result<(NoiseModel, f64)> {
        let words = 2 * self.pasta.words;
        // The packed layout keeps every prime, as Transieve's does, so one set of rotation keys serves.
        let model = if self.layout == Layout::Sliced { NoiseModel::lowering } else { NoiseModel::new }(
            self.parameters,
        );
        let key = if self.layout == Layout::Sliced {
            vec![model.expanded(words); words]
        } else {
            vec![model.fresh()]
        };
        let noise =
            self.pasta.decrypt(&model, self.layout, key, [0; 8], 0, &[])?.into_iter().fold(0.0, f64::max);
        Ok((model, noise))
    }

    /// The words in one batch, which costs the same however few of them are used.
    pub fn batch_words(&self) -> usize {
        self.layout.blocks(&self.pasta, self.parameters.degree) * self.pasta.words
    }

    /// Draws keys.
    pub fn generate(&self) -> Result<(Client, Server)> {
        let needs = Needs {
            schedule: self.model()?.0.schedule(),
            rotations: self.layout.rotations(&self.pasta, self.parameters.degree),
            expansion: if self.layout == Layout::Sliced { 2 * self.pasta.words } else { 1 },
        };
        Ok(Client::generate(self.parameters, &needs)?)
    }

    /// The cipher's key as one ciphertext.
    pub fn encrypt_key(&self, client: &Client, key: &[u32]) -> Result<Vec<u8>> {
        self.pasta.check(key, &[])?;
        Ok(match self.layout {
            Layout::Sliced => client.encrypt_for_expansion(key)?,
            Layout::Packed => {
                client.encrypt(&self.layout.key_vectors(&self.pasta, self.parameters.degree, key)[0])?
            }
        })
    }

    /// The server's form of the key, for [`Pasta::decrypt`].
    pub fn receive_key(&self, server: &Server, upload: &[u8]) -> Result<Vec<Ciphertext>> {
        let key = server.receive(upload)?;
        Ok(if self.layout == Layout::Sliced { server.expand(&key, 2 * self.pasta.words)? } else { vec![key] })
    }

    /// The first `count` words of a result.
    pub fn decrypt(&self, client: &Client, result: &[Ciphertext], count: usize) -> Result<Vec<u32>> {
        let vectors: Vec<Vec<u32>> =
            result.iter().map(|value| client.decrypt_value(value)).collect::<Result<_, _>>()?;
        Ok(self.layout.words(&self.pasta, &vectors).take(count).collect())
    }
}
