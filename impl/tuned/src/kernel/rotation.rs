//! Blind rotation with a ciphertext in each SIMD lane.
//!
//! For each key bit, `acc = round(acc + (X^a - 1)·(GGSW ⊡ acc))`. With a single digit, a rounded
//! accumulator is its own decomposition, so one buffer holds it throughout: the sum is formed in the
//! Fourier domain, and coefficients exist only in registers, between two first passes.

use std::sync::Arc;

use pulp::bytemuck::cast_slice_mut;
use pulp::{Arch, Scalar, Simd, WithSimd};
use rayon::prelude::*;
use tfhe::core_crypto::prelude::LweBootstrapKeyOwned;

use super::Switched;
use super::fft::{
    BLOCK_POINTS, BLOCKS, Block, Complex, Forward, Glwe, Lanes, ORDER, OuterPass, POINTS, Twiddles,
    block_exponent, butterfly, mul, mul_add, point_exponent, splat, zeroed,
};
use crate::PARAMETERS;
use crate::parameters::{GLWE_DIMENSION, GLWE_SIZE, POLYNOMIAL_SIZE};

/// The accumulator holds integers modulo this, centred on zero.
const BASE: u64 = 1 << PARAMETERS.rotation_base_log;
/// [`reduce`] is right for magnitudes below this.
pub(crate) const ROUNDING_RANGE: f64 = (1u64 << 51) as f64;
/// Ciphertexts that share one pass over the key. Their accumulators take 20 KiB each and fit a 1 MiB L2.
const BATCH: usize = 48;

/// One point of a GGSW: for each polynomial of the accumulator, a row of factors.
type Matrix = [[Complex; GLWE_SIZE]; GLWE_SIZE];
type Ggsw = [[Matrix; BLOCK_POINTS]; BLOCKS];

pub(super) struct RotationKey {
    twiddles: Box<Twiddles>,
    ggsws: Vec<Ggsw>,
}

impl RotationKey {
    pub fn new(key: &LweBootstrapKeyOwned<u64>) -> Self {
        let twiddles = Box::new(Twiddles::new());
        let standard = key.as_ref().par_chunks(GLWE_SIZE * GLWE_SIZE * POLYNOMIAL_SIZE);
        let mut ggsws = vec![[[Matrix::default(); BLOCK_POINTS]; BLOCKS]; standard.len()];
        standard.zip(&mut ggsws).for_each(|(standard, ggsw)| transform_ggsw(&twiddles, standard, ggsw));
        Self { twiddles, ggsws }
    }

    /// For each input, an encryption of 1/4 if its phase is at least N, else of 0.
    pub fn rotate(&self, arch: Arch, inputs: &[Switched]) -> Vec<Arc<[u32]>> {
        inputs.chunks(BATCH).flat_map(|batch| arch.dispatch(Rotation { key: self, batch })).collect()
    }
}

fn transform_ggsw(twiddles: &Twiddles, standard: &[u64], ggsw: &mut Ggsw) {
    let to_digits = |word: u64| word as i64 as f64 / (1u64 << (64 - PARAMETERS.rotation_base_log)) as f64;
    let mut blocks = zeroed(Scalar, 1);
    let glwe = &mut blocks.as_chunks_mut().0[0];
    for (row, words) in standard.chunks(GLWE_SIZE * POLYNOMIAL_SIZE).enumerate() {
        for (index, &word) in words.iter().enumerate() {
            coefficient(glwe, index / POLYNOMIAL_SIZE, index % POLYNOMIAL_SIZE)[0] = to_digits(word);
        }
        Forward::run(Scalar, twiddles, glwe);
        for (index, block) in glwe.iter_mut().enumerate() {
            twiddles.middle_pass::<_, false>(Scalar, index, block);
            for (four, points) in block.points.as_chunks_mut().0.iter_mut().enumerate() {
                twiddles.inner_pass::<_, false>(Scalar, index, four, points);
            }
            ggsw[index].iter_mut().zip(&block.points).for_each(|(matrix, point)| matrix[row] = *point);
        }
    }
}

/// The lanes of one coefficient, before the first pass or after its inverse.
#[inline(always)]
fn coefficient<S: Simd>(glwe: &mut Glwe<S>, polynomial: usize, degree: usize) -> &mut [f64] {
    let value = &mut glwe[degree % POINTS / BLOCK_POINTS].points[degree % BLOCK_POINTS][polynomial];
    cast_slice_mut(std::slice::from_mut(if degree < POINTS { &mut value.re } else { &mut value.im }))
}

struct Rotation<'a> {
    key: &'a RotationKey,
    batch: &'a [Switched],
}

impl WithSimd for Rotation<'_> {
    type Output = Vec<Arc<[u32]>>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let RotationKey { twiddles, ggsws } = self.key;
        let groups = self.batch.chunks(S::F64_LANES);
        let mut blocks = zeroed(simd, groups.len());
        let accumulators: &mut [Glwe<S>] = blocks.as_chunks_mut().0;
        for (accumulator, group) in accumulators.iter_mut().zip(groups.clone()) {
            load_sign_table(accumulator, group);
            Forward::run(simd, twiddles, accumulator);
        }
        for (bit, ggsw) in ggsws.iter().enumerate() {
            for (accumulator, group) in accumulators.iter_mut().zip(groups.clone()) {
                let monomial = Monomial::new(simd, twiddles, group, bit);
                for (index, block) in accumulator.iter_mut().enumerate() {
                    add_product(simd, twiddles, index, &ggsw[index], &monomial, block);
                }
                if bit + 1 < ggsws.len() {
                    Round::<true>::run(simd, twiddles, accumulator);
                } else {
                    Round::<false>::run(simd, twiddles, accumulator);
                }
            }
        }
        let mut outputs = Vec::with_capacity(self.batch.len());
        for (accumulator, group) in accumulators.iter_mut().zip(groups) {
            outputs.extend((0..group.len()).map(|lane| extract(accumulator, lane)));
        }
        outputs
    }
}

/// Sets each lane's body to X^(-b) times the table that holds -1/8 everywhere.
fn load_sign_table<S: Simd>(accumulator: &mut Glwe<S>, group: &[Switched]) {
    let eighth = (BASE / 8) as f64;
    for degree in 0..POLYNOMIAL_SIZE {
        for (lane, input) in coefficient(accumulator, GLWE_DIMENSION, degree).iter_mut().zip(group) {
            let wraps = (degree + usize::from(input[PARAMETERS.lwe_dimension])) % ORDER >= POLYNOMIAL_SIZE;
            *lane = if wraps { eighth } else { -eighth };
        }
    }
}

/// One lane's constant term as an LWE ciphertext, moved from ±1/8 to 0 or 1/4.
fn extract<S: Simd>(accumulator: &mut Glwe<S>, lane: usize) -> Arc<[u32]> {
    let mut word = |polynomial, degree| {
        (coefficient(accumulator, polynomial, degree)[lane] as i32 as u32) << (32 - BASE.ilog2())
    };
    (0..=GLWE_DIMENSION * POLYNOMIAL_SIZE)
        .map(|index| match (index / POLYNOMIAL_SIZE, index % POLYNOMIAL_SIZE) {
            (GLWE_DIMENSION, _) => word(GLWE_DIMENSION, 0).wrapping_add(1 << 29),
            (polynomial, 0) => word(polynomial, 0),
            (polynomial, degree) => word(polynomial, POLYNOMIAL_SIZE - degree).wrapping_neg(),
        })
        .collect()
}

/// Each lane's X^a in the Fourier domain, as a factor for the block times one for the point.
struct Monomial<S: Simd> {
    blocks: [Lanes<S>; BLOCKS],
    points: [Lanes<S>; BLOCK_POINTS],
}

impl<S: Simd> Monomial<S> {
    #[inline(always)]
    fn new(simd: S, twiddles: &Twiddles, group: &[Switched], bit: usize) -> Self {
        let zero = splat(simd, Complex::default());
        let mut monomial = Self { blocks: [zero; _], points: [zero; _] };
        for (lane, input) in group.iter().enumerate().take(S::F64_LANES) {
            let power = usize::from(input[bit]);
            for (block, factor) in monomial.blocks.iter_mut().enumerate() {
                set_lane::<S>(factor, lane, twiddles.roots[power * block_exponent(block) % ORDER]);
            }
            for (point, factor) in monomial.points.iter_mut().enumerate() {
                set_lane::<S>(factor, lane, twiddles.roots[power * point_exponent(point) % ORDER]);
            }
        }
        monomial
    }
}

#[inline(always)]
fn set_lane<S: Simd>(lanes: &mut Lanes<S>, lane: usize, value: Complex) {
    cast_slice_mut(std::slice::from_mut(&mut lanes.re))[lane] = value.re;
    cast_slice_mut(std::slice::from_mut(&mut lanes.im))[lane] = value.im;
}

/// Finishes one block's transform, adds `(X^a - 1)·(GGSW ⊡ acc)` and transforms it back.
#[inline(always)]
fn add_product<S: Simd>(
    simd: S,
    twiddles: &Twiddles,
    index: usize,
    matrices: &[Matrix; BLOCK_POINTS],
    monomial: &Monomial<S>,
    block: &mut Block<S>,
) {
    let minus_one = splat(simd, Complex { re: -1.0, im: 0.0 });
    twiddles.middle_pass::<S, false>(simd, index, block);
    for (four, points) in block.points.as_chunks_mut().0.iter_mut().enumerate() {
        twiddles.inner_pass::<S, false>(simd, index, four, points);
        for (offset, point) in points.iter_mut().enumerate() {
            let matrix = &matrices[4 * four + offset];
            let factor = mul_add(simd, monomial.blocks[index], monomial.points[4 * four + offset], minus_one);
            let mut product = *point;
            for (product, &entry) in product.iter_mut().zip(&matrix[0]) {
                *product = mul(simd, point[0], splat(simd, entry));
            }
            for row in 1..GLWE_SIZE {
                for (product, &entry) in product.iter_mut().zip(&matrix[row]) {
                    *product = mul_add(simd, point[row], splat(simd, entry), *product);
                }
            }
            for (value, &product) in point.iter_mut().zip(&product) {
                *value = mul_add(simd, factor, product, *value);
            }
        }
        twiddles.inner_pass::<S, true>(simd, index, four, points);
    }
    twiddles.middle_pass::<S, true>(simd, index, block);
}

/// Undoes the first pass and rounds; then, if `AGAIN`, applies it for the next key bit.
struct Round<const AGAIN: bool>;

impl<const AGAIN: bool> OuterPass for Round<AGAIN> {
    #[inline(always)]
    fn apply<S: Simd>(simd: S, x: [Lanes<S>; BLOCKS], twiddles: &[Complex; 8]) -> [Lanes<S>; BLOCKS] {
        let mut x = butterfly::<S, 8, true>(simd, x, twiddles);
        for x in &mut x {
            *x = Complex { re: reduce(simd, x.re), im: reduce(simd, x.im) };
        }
        if AGAIN { Forward::apply(simd, x, twiddles) } else { x }
    }
}

/// Removes the inverse transform's scale, rounds, and reduces modulo `BASE` around zero.
///
/// Adding 1.5·2^52 leaves the rounded value in the low bits of the mantissa, where a mask reduces it.
#[inline(always)]
fn reduce<S: Simd>(simd: S, value: S::f64s) -> S::f64s {
    let half = (BASE / 2) as f64;
    let shifted = simd.mul_add_e_f64s(
        value,
        simd.splat_f64s(1.0 / POINTS as f64),
        simd.splat_f64s(3.0 * ROUNDING_RANGE + half),
    );
    let sign_and_exponent = !0 << 52;
    let masked =
        simd.and_u64s(simd.transmute_u64s_f64s(shifted), simd.splat_u64s(sign_and_exponent | (BASE - 1)));
    simd.sub_f64s(simd.transmute_f64s_u64s(masked), simd.splat_f64s(2.0 * ROUNDING_RANGE + half))
}
