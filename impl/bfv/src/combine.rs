//! Sums of ciphertexts times public vectors, with the encoding fused in.
//!
//! fhe's plaintexts are uncentred, and each is transformed by portable code and stored whole. Here a
//! vector is centred, transformed one prime at a time by tfhe-ntt, and consumed while it is in cache.
//! fhe is built on the same transform, so the two agree on the order of evaluation points.

use cipherlift_circuit::{PRIME, Result};
use tfhe_ntt::{prime32, prime64};

use crate::refused;

/// One half of a ciphertext: its residues for each prime in turn.
pub(crate) type Residues = Vec<u64>;

pub(crate) struct Combiner {
    field: prime32::Plan,
    primes: Vec<prime64::Plan>,
    /// The evaluation point of each slot.
    places: Vec<u32>,
}

impl Combiner {
    pub fn new(degree: usize, moduli: &[u64]) -> Result<Self> {
        let primes: Option<Vec<_>> =
            moduli.iter().map(|&prime| prime64::Plan::try_new(degree, prime)).collect();
        let (field, primes) = prime32::Plan::try_new(degree, PRIME)
            .zip(primes)
            .ok_or_else(|| refused("a prime has no transform of this degree"))?;
        // The first row of slots lies at the powers of 3 among the odd exponents, the second at their negatives.
        let order = 2 * degree as u32;
        let powers = std::iter::successors(Some(1), |power| Some(power * 3 % order)).take(degree / 2);
        let exponents = powers.clone().chain(powers.map(|power| order - power));
        let places =
            exponents.map(|exponent| (exponent / 2).reverse_bits() >> (32 - degree.ilog2())).collect();
        Ok(Self { field, primes, places })
    }

    /// For each row, the sum of its vectors times the ciphertexts. Rows share each ciphertext's load.
    pub fn apply(&self, ciphertexts: &[[&[u64]; 2]], rows: &[Vec<Vec<u32>>]) -> Vec<[Residues; 2]> {
        let degree = self.places.len();
        let length = ciphertexts.first().map_or(0, |halves| halves[0].len());
        let mut sums = vec![[vec![0; length], vec![0; length]]; rows.len()];
        let (mut encoded, mut lifted) = (vec![vec![0; degree]; rows.len()], vec![0; degree]);
        for (column, halves) in ciphertexts.iter().enumerate() {
            encoded
                .iter_mut()
                .zip(rows)
                .for_each(|(coefficients, row)| self.encode(&row[column], coefficients));
            for (index, plan) in self.primes[..length / degree].iter().enumerate() {
                let (place, wrap) = (index * degree..(index + 1) * degree, plan.modulus() - u64::from(PRIME));
                for (coefficients, sum) in encoded.iter().zip(&mut sums) {
                    for (lifted, &coefficient) in lifted.iter_mut().zip(coefficients) {
                        // The mask is all ones in the upper half of the field, which stands for negatives.
                        let mask =
                            (u64::from(PRIME / 2).wrapping_sub(coefficient.into()) >> 63).wrapping_neg();
                        *lifted = u64::from(coefficient) + (wrap & mask);
                    }
                    plan.fwd(&mut lifted);
                    for (sum, half) in sum.iter_mut().zip(halves) {
                        plan.mul_accumulate(&mut sum[place.clone()], &half[place.clone()], &lifted);
                    }
                }
            }
        }
        sums
    }

    fn encode(&self, slots: &[u32], coefficients: &mut [u32]) {
        coefficients.fill(0);
        self.places.iter().zip(slots).for_each(|(&place, &slot)| coefficients[place as usize] = slot);
        self.field.inv(coefficients);
        self.field.normalize(coefficients);
    }
}
