//! The noise model, built on tfhe's formulas. Variances are on the torus, whose length is one.
//!
//! Like tfhe's, it treats noise as Gaussian and distinct bootstrap outputs as independent.

use cipherlift_circuit::{Error, Result};
use tfhe::core_crypto::commons::noise_formulas::centered_mean_shifted_modulus_switch::centered_binary_shifted_modulus_switch_additive_variance;
use tfhe::core_crypto::commons::noise_formulas::lwe_keyswitch::keyswitch_additive_variance_132_bits_security_gaussian;
use tfhe::core_crypto::commons::noise_formulas::lwe_programmable_bootstrap::pbs_variance_132_bits_security_gaussian_fft_mul;
use tfhe::core_crypto::prelude::*;

use crate::Parameters;
use crate::parameters::{
    BIG_DIMENSION, GLWE_DIMENSION, GLWE_SIZE, NARROW_MODULUS, POLYNOMIAL_SIZE, ROTATION_BITS, STORED_BITS,
    WIDE_MODULUS,
};

/// No bootstrap and no stored bit may fail more often than this.
pub const MAX_LOG2_FAILURE: f64 = -128.0;

/// What is decided about a weighted sum of bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    /// A bootstrap that tells four multiples of 1/4 apart: AND, OR or majority with XOR terms.
    Gate,
    /// A bootstrap that tells 0 from 1/2: XOR terms alone.
    Parity,
    /// The same distinction, made later from one byte per coefficient.
    Stored,
}

/// The variances that a parameter set gives.
#[derive(Clone, Copy, Debug)]
pub struct NoiseModel {
    /// Of a bootstrap's output.
    pub fresh: f64,
    /// Added by key switching.
    pub keyswitch: f64,
    lwe_dimension: LweDimension,
    /// The probability that an intermediate of one blind rotation is too large to round.
    overflow: f64,
}

impl NoiseModel {
    /// The model of these parameters.
    pub fn new(parameters: &Parameters) -> Self {
        let lwe_dimension = LweDimension(parameters.lwe_dimension);
        let stock = pbs_variance_132_bits_security_gaussian_fft_mul(
            lwe_dimension,
            GlweDimension(GLWE_DIMENSION),
            PolynomialSize(POLYNOMIAL_SIZE),
            DecompositionBaseLog(parameters.rotation_base_log),
            DecompositionLevelCount(1),
            f64::MANTISSA_DIGITS.into(),
            WIDE_MODULUS,
        );
        let keyswitch = keyswitch_additive_variance_132_bits_security_gaussian(
            LweDimension(BIG_DIMENSION),
            lwe_dimension,
            DecompositionBaseLog(parameters.keyswitch_base_log),
            DecompositionLevelCount(parameters.keyswitch_levels),
            NARROW_MODULUS,
            NARROW_MODULUS,
        );
        // An intermediate sums products of two uniform digits, and X^a - 1 at most doubles it.
        let coefficients = (GLWE_SIZE * POLYNOMIAL_SIZE) as f64;
        let digit_variance = 4f64.powi(parameters.rotation_base_log as i32) / 12.0;
        let per_coefficient =
            tail(crate::kernel::ROUNDING_RANGE, 4.0 * coefficients * digit_variance.powi(2));
        Self {
            // The kernel keeps its rounding error at every key bit, where tfhe keeps it at the ones,
            // and multiplies the other errors by X^a - 1. Each doubles its part of the variance.
            fresh: 2.0 * stock.0,
            keyswitch: keyswitch.0,
            lwe_dimension,
            overflow: per_coefficient * coefficients * parameters.lwe_dimension as f64,
        }
    }

    /// The variance at the moment of decision, for a sum whose squared coefficients add to `weight`.
    pub fn variance(&self, decision: Decision, weight: usize) -> f64 {
        let bits = if decision == Decision::Stored { STORED_BITS } else { ROTATION_BITS };
        let switch = centered_binary_shifted_modulus_switch_additive_variance(
            self.lwe_dimension,
            NARROW_MODULUS,
            f64::from(1 << bits),
        );
        weight as f64 * self.fresh + self.keyswitch + switch.0
    }

    /// The probability that the decision is wrong.
    pub fn log2_failure(&self, decision: Decision, weight: usize) -> f64 {
        let margin = if decision == Decision::Gate { 0.125 } else { 0.25 };
        (tail(margin, self.variance(decision, weight)) + self.overflow).log2()
    }

    /// Refuses a sum with these coefficients if its decision would fail too often.
    pub(crate) fn check(
        &self,
        decision: Decision,
        coefficients: impl ExactSizeIterator<Item = i32>,
    ) -> Result<()> {
        let terms = coefficients.len();
        let log2_failure = self.log2_failure(decision, coefficients.map(|c| (c * c) as usize).sum());
        if log2_failure <= MAX_LOG2_FAILURE { Ok(()) } else { Err(Error::TooNoisy { terms, log2_failure }) }
    }
}

/// The probability that a centred Gaussian exceeds `bound` in either direction.
fn tail(bound: f64, variance: f64) -> f64 {
    libm::erfc(bound / (2.0 * variance).sqrt())
}
