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

    /// A sum of one or more secret vectors and the same public constant in every slot.
    fn sum(&self, terms: &[&Self::Value], constant: u32) -> Result<Self::Value>;

    /// The sum with a public vector. Public vectors may be short, and are then padded with zeros.
    fn add_public(&self, value: &Self::Value, public: &[u32]) -> Result<Self::Value>;

    /// The negative.
    fn negate(&self, value: &Self::Value) -> Self::Value;

    /// For each row of public vectors, the sum of their products with `values`.
    fn combine(&self, values: &[Self::Value], rows: &[Vec<Vec<u32>>]) -> Result<Vec<Self::Value>>;

    /// The slots form two rows. This moves each to the left, cyclically.
    fn rotate(&self, value: &Self::Value, places: usize) -> Result<Self::Value>;

    /// Exchanges the two rows.
    fn swap_rows(&self, value: &Self::Value) -> Result<Self::Value>;

    /// Prepares a vector for [`FieldVec::dot`].
    fn factor(&self, value: &Self::Value) -> Result<Self::Factor>;

    /// A sum of products, which costs little more than one product.
    fn dot(&self, pairs: &[(&Self::Factor, &Self::Factor)]) -> Result<Self::Value>;

    /// Marks stage number `stage` of a circuit, where `values` are all that it still needs. An
    /// evaluator may shrink them there, after which they no longer mix with earlier values.
    fn lower(&self, _values: &mut [Self::Value], _stage: usize) -> Result<()> {
        Ok(())
    }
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

    fn add_public(&self, value: &Vec<u32>, public: &[u32]) -> Result<Vec<u32>> {
        self.each_slot(|slot| u64::from(value[slot] + public.get(slot).unwrap_or(&0)))
    }

    fn negate(&self, value: &Vec<u32>) -> Vec<u32> {
        value.iter().map(|slot| (PRIME - slot) % PRIME).collect()
    }

    fn combine(&self, values: &[Vec<u32>], rows: &[Vec<Vec<u32>>]) -> Result<Vec<Vec<u32>>> {
        rows.iter().map(|row| self.dot(&values.iter().zip(row).collect::<Vec<_>>())).collect()
    }

    fn rotate(&self, value: &Vec<u32>, places: usize) -> Result<Vec<u32>> {
        let mut rotated = value.clone();
        rotated.chunks_mut(self.0 / 2).for_each(|row| row.rotate_left(places));
        Ok(rotated)
    }

    fn swap_rows(&self, value: &Vec<u32>) -> Result<Vec<u32>> {
        self.each_slot(|slot| value[(slot + self.0 / 2) % self.0].into())
    }

    fn factor(&self, value: &Vec<u32>) -> Result<Vec<u32>> {
        Ok(value.clone())
    }

    fn dot(&self, pairs: &[(&Vec<u32>, &Vec<u32>)]) -> Result<Vec<u32>> {
        let mut sums = vec![0; self.0];
        for (a, b) in pairs {
            sums.iter_mut().zip(*a).zip(*b).for_each(|((sum, &a), &b)| *sum += u64::from(a) * u64::from(b));
        }
        self.each_slot(|slot| sums[slot])
    }
}
