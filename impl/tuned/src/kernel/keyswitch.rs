//! Key switching as one matrix product: the digits of a batch times the key.

use pulp::bytemuck::{cast_slice, cast_slice_mut};
use pulp::{Arch, Simd, WithSimd};
use tfhe::core_crypto::prelude::*;

use super::Lwe;
use crate::PARAMETERS;
use crate::parameters::BIG_DIMENSION;

const SMALL_SIZE: usize = PARAMETERS.lwe_dimension + 1;
const LEVELS: usize = PARAMETERS.keyswitch_levels;
/// A tile of the result stays in registers: this many ciphertexts by up to `TILE_WORDS` words.
const TILE_HEIGHT: usize = 4;
const TILE_WORDS: usize = 64;
const ROW_WORDS: usize = SMALL_SIZE.next_multiple_of(TILE_WORDS);
/// Mask coefficients per pass, so that the key's rows under one tile stay in L1.
const PASS_COEFFICIENTS: usize = 16;
const PASS_ROWS: usize = PASS_COEFFICIENTS * LEVELS;

/// A small ciphertext, padded to whole tiles and aligned to cache lines.
#[derive(Clone)]
#[repr(align(64))]
struct Row([u32; ROW_WORDS]);

pub(super) struct KeyswitchKey(Vec<Row>);

impl KeyswitchKey {
    pub fn new(key: &LweKeyswitchKeyOwned<u32>) -> Self {
        let pad = |words: &[u32]| {
            let mut row = Row([0; ROW_WORDS]);
            row.0[..SMALL_SIZE].copy_from_slice(words);
            row
        };
        Self(key.as_ref().chunks(SMALL_SIZE).map(pad).collect())
    }

    pub fn apply(&self, arch: Arch, batch: &[Lwe]) -> Vec<Lwe> {
        arch.dispatch(Product { key: &self.0, batch })
    }
}

struct Product<'a> {
    key: &'a [Row],
    batch: &'a [Lwe],
}

impl WithSimd for Product<'_> {
    type Output = Vec<Lwe>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<Lwe> {
        let decomposer = SignedDecomposer::<u32>::new(
            DecompositionBaseLog(PARAMETERS.keyswitch_base_log),
            DecompositionLevelCount(LEVELS),
        );
        let height = self.batch.len().next_multiple_of(TILE_HEIGHT);
        let mut sums = vec![Row([0; ROW_WORDS]); height];
        let mut digits = vec![[0; PASS_ROWS]; height];
        for (sum, lwe) in sums.iter_mut().zip(self.batch) {
            sum.0[SMALL_SIZE - 1] = lwe[BIG_DIMENSION];
        }
        for (pass, rows) in self.key.as_chunks().0.iter().enumerate() {
            for (digits, lwe) in digits.iter_mut().zip(self.batch) {
                for (digits, &word) in
                    digits.as_chunks_mut::<LEVELS>().0.iter_mut().zip(&lwe[pass * PASS_COEFFICIENTS..])
                {
                    for (digit, term) in digits.iter_mut().zip(decomposer.decompose(word)) {
                        *digit = term.value();
                    }
                }
            }
            if S::REGISTER_COUNT >= 32 {
                subtract_products::<S, 4>(simd, rows, &digits, &mut sums);
            } else {
                subtract_products::<S, 2>(simd, rows, &digits, &mut sums);
            }
        }
        sums[..self.batch.len()].iter().map(|sum| sum.0[..SMALL_SIZE].to_vec()).collect()
    }
}

/// `sums -= digits * rows`, in tiles that are `WIDTH` vectors wide.
#[inline(always)]
fn subtract_products<S: Simd, const WIDTH: usize>(
    simd: S,
    rows: &[Row; PASS_ROWS],
    digits: &[[u32; PASS_ROWS]],
    sums: &mut [Row],
) {
    let tile_words = WIDTH * S::U32_LANES;
    for start in (0..SMALL_SIZE).step_by(tile_words) {
        let columns = start..start + tile_words;
        for (digits, sums) in
            digits.as_chunks::<TILE_HEIGHT>().0.iter().zip(sums.as_chunks_mut::<TILE_HEIGHT>().0)
        {
            let mut tile = [[simd.splat_u32s(0); WIDTH]; TILE_HEIGHT];
            for (index, row) in rows.iter().enumerate() {
                let key: &[S::u32s] = cast_slice(&row.0[columns.clone()]);
                for (line, digits) in tile.iter_mut().zip(digits) {
                    let digit = simd.splat_u32s(digits[index]);
                    for column in 0..WIDTH {
                        line[column] = simd.add_u32s(line[column], simd.mul_u32s(digit, key[column]));
                    }
                }
            }
            for (line, sum) in tile.iter().zip(sums) {
                for (sum, &product) in cast_slice_mut(&mut sum.0[columns.clone()]).iter_mut().zip(line) {
                    *sum = simd.sub_u32s(*sum, product);
                }
            }
        }
    }
}
