//! Pasta's public layers, for many blocks at once. Every table is indexed by word, then by block.

use cipherlift_circuit::{PRIME, field_mul};
use rayon::prelude::*;
use shake::digest::{ExtendableOutput, Update, XofReader};
use shake::{Shake128, Shake128Reader};

pub(super) type Table = Vec<Vec<u32>>;

/// x ↦ Mx + c on one half of the state.
pub(super) struct Affine {
    first_row: Table,
    pub constant: Table,
}

impl Affine {
    /// Each row of M follows from the one before, as in a feedback shift register.
    pub fn rows(&self) -> impl Iterator<Item = Table> {
        let next = |row: &Table| {
            let last = &row[row.len() - 1];
            let entries = |column: usize| {
                let products = self.first_row[column].iter().zip(last).map(|(&a, &last)| field_mul(a, last));
                match column.checked_sub(1) {
                    None => products.collect(),
                    Some(left) => {
                        products.zip(&row[left]).map(|(product, left)| (product + left) % PRIME).collect()
                    }
                }
            };
            Some((0..row.len()).into_par_iter().map(entries).collect())
        };
        std::iter::successors(Some(self.first_row.clone()), next).take(self.first_row.len())
    }
}

/// One SHAKE128 stream for each block.
pub(super) struct Layers {
    words: usize,
    streams: Vec<Shake128Reader>,
}

impl Layers {
    pub fn new(words: usize, nonce: [u8; 8], first_block: u64, blocks: usize) -> Self {
        let stream = |block: u64| Shake128::default().chain(nonce).chain(block.to_be_bytes()).finalize_xof();
        Self { words, streams: (first_block..).take(blocks).map(stream).collect() }
    }

    /// Both matrices are drawn before both constants.
    pub fn next_layer(&mut self) -> [Affine; 2] {
        let (left, right) = (self.draw(1), self.draw(1));
        [left, right].map(|first_row| Affine { first_row, constant: self.draw(0) })
    }

    /// A half's worth of elements that are at least `least`, by rejection from 17 bits.
    fn draw(&mut self, least: u32) -> Table {
        let words = self.words;
        let draw = |stream: &mut Shake128Reader| {
            let candidates = std::iter::repeat_with(|| {
                let mut bytes = [0; 8];
                stream.read(&mut bytes);
                u64::from_be_bytes(bytes) as u32 % (1 << 17)
            });
            candidates.filter(|element| (least..PRIME).contains(element)).take(words).collect()
        };
        let by_block: Table = self.streams.par_iter_mut().map(draw).collect();
        (0..words).map(|word| by_block.iter().map(|block| block[word]).collect()).collect()
    }
}
