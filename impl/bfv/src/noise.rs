//! The noise model: a `FieldVec` whose values are standard deviations.
//!
//! It is a heuristic with margins: deviations add, as if all noise were correlated.

use std::sync::Mutex;

use cipherlift_circuit::{FieldVec, PRIME, Result};

use crate::Parameters;
use crate::parameters::VARIANCE;

/// The deviations within which every coefficient is taken to lie.
const TAIL: f64 = 16.0;
/// Flooded replies lie within a statistical distance of 2^-40 of noise that owes nothing to the inputs.
const STATISTICAL_BITS: f64 = 40.0;

/// How often a circuit used each costly operation.
#[derive(Clone, Copy, Debug, Default)]
pub struct Operations {
    /// Calls of [`FieldVec::factor`].
    pub factors: usize,
    /// Calls of [`FieldVec::dot`].
    pub dots: usize,
    /// The pairs in them.
    pub products: usize,
    /// Calls of [`FieldVec::scale`].
    pub scalings: usize,
}

/// Tracks noise, and counts operations, for one parameter set.
pub struct NoiseModel {
    parameters: Parameters,
    operations: Mutex<Operations>,
}

impl NoiseModel {
    /// The model of these parameters.
    pub fn new(parameters: Parameters) -> Self {
        Self { parameters, operations: Mutex::default() }
    }

    /// The deviation of a client's ciphertext, with the rounding of its message.
    pub fn fresh(&self) -> f64 {
        (VARIANCE as f64).sqrt() + 1.0
    }

    /// The bits left between this noise and the noise that floods it.
    pub fn spare_bits(&self, deviation: f64) -> f64 {
        self.parameters.flooding_bits() as f64 - (TAIL * deviation).log2()
    }

    /// Whether flooding hides this noise in all of the `replies` ciphertexts that one party gets.
    pub fn can_flood(&self, deviation: f64, replies: usize) -> bool {
        self.spare_bits(deviation) >= STATISTICAL_BITS + ((replies * self.parameters.degree) as f64).log2()
    }

    /// The operations so far.
    pub fn operations(&self) -> Operations {
        self.count(|_| {})
    }

    fn count(&self, update: impl FnOnce(&mut Operations)) -> Operations {
        let mut operations = self.operations.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        update(&mut operations);
        *operations
    }
}

impl FieldVec for NoiseModel {
    type Value = f64;
    type Factor = f64;

    /// The length of a public vector does not change the noise.
    fn slots(&self) -> usize {
        0
    }

    fn sum(&self, terms: &[&f64], _: u32) -> Result<f64> {
        Ok(terms.iter().copied().sum::<f64>() + 1.0)
    }

    /// fhe centres neither a public vector's coefficients nor the residues that it relinearises. Both
    /// then peak at the lowest frequency, so the peak, and not the mean square, sets the growth.
    fn scale(&self, value: &f64, _: &[u32]) -> Result<f64> {
        self.count(|operations| operations.scalings += 1);
        Ok(value * f64::from(PRIME) * self.parameters.degree as f64 / std::f64::consts::PI)
    }

    fn factor(&self, value: &f64) -> Result<f64> {
        self.count(|operations| operations.factors += 1);
        Ok(*value)
    }

    fn dot(&self, pairs: &[(&f64, &f64)]) -> Result<f64> {
        self.count(|operations| {
            operations.dots += 1;
            operations.products += pairs.len();
        });
        let (degree, variance) = (self.parameters.degree as f64, VARIANCE as f64);
        // Each factor's noise meets the other's multiple of the modulus, a mask times the secret.
        // That secret recurs at every level, which the doubling covers.
        let growth = 2.0 * f64::from(PRIME) * degree * (variance / 12.0).sqrt();
        // Relinearisation multiplies each residue by an error of the key.
        let residue = 2f64.powi(self.parameters.prime_bits as i32);
        let relinearisation = residue * (degree * self.parameters.primes as f64 * variance / 3.0).sqrt();
        Ok(growth * pairs.iter().map(|&(a, b)| a + b).sum::<f64>() + relinearisation)
    }
}
