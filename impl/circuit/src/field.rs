//! The `FieldVec` trait: arithmetic on vectors over the prime field of 65,537 elements.

use crate::Result;

/// The field's size. It is the prime for which BFV has a slot in every coefficient up to 2^15.
pub const PRIME: u32 = 65_537;

/// The product of two field elements.
#[inline]
pub fn field_mul(a: u32, b: u32) -> u32 {
    (u64::from(a) * u64::from(b) % u64::from(PRIME)) as u32
}

/// Slot-wise arithmetic on secret vectors. Operations are large, so callers run them in parallel.
pub trait FieldVec: Sync {
    /// A secret vector.
    type Value: Clone + Send + Sync;
    /// A secret vector made ready for any number of products.
    type Factor: Send + Sync;

    /// The length of a vector.
    fn slots(&self) -> usize;

    /// A sum of secret vectors and the same public constant in every slot.
    fn sum(&self, terms: &[&Self::Value], constant: u32) -> Result<Self::Value>;

    /// The product with a public vector.
    fn scale(&self, value: &Self::Value, by: &[u32]) -> Result<Self::Value>;

    /// Prepares a vector for [`FieldVec::dot`].
    fn factor(&self, value: &Self::Value) -> Result<Self::Factor>;

    /// A sum of products, which costs little more than one product.
    fn dot(&self, pairs: &[(&Self::Factor, &Self::Factor)]) -> Result<Self::Value>;
}

/// Evaluates in the clear, on vectors of this length.
pub struct ClearField(pub usize);

impl ClearField {
    fn each_slot(&self, value: impl Fn(usize) -> u64) -> Result<Vec<u32>> {
        Ok((0..self.0).map(|slot| (value(slot) % u64::from(PRIME)) as u32).collect())
    }
}

impl FieldVec for ClearField {
    type Value = Vec<u32>;
    type Factor = Vec<u32>;

    fn slots(&self) -> usize {
        self.0
    }

    fn sum(&self, terms: &[&Vec<u32>], constant: u32) -> Result<Vec<u32>> {
        self.each_slot(|slot| terms.iter().map(|term| term[slot]).chain([constant]).map(u64::from).sum())
    }

    fn scale(&self, value: &Vec<u32>, by: &[u32]) -> Result<Vec<u32>> {
        self.each_slot(|slot| u64::from(value[slot]) * u64::from(by[slot]))
    }

    fn factor(&self, value: &Vec<u32>) -> Result<Vec<u32>> {
        Ok(value.clone())
    }

    fn dot(&self, pairs: &[(&Vec<u32>, &Vec<u32>)]) -> Result<Vec<u32>> {
        self.each_slot(|slot| pairs.iter().map(|(a, b)| u64::from(a[slot]) * u64::from(b[slot])).sum())
    }
}
