//! Rasta's public layers, drawn as the designers' code draws them.

use keccak::Keccak;

/// Room for the longest block, lowest index in the lowest bit.
type Vector = [u64; 9];
const RATE_WORDS: usize = 17;

/// x ↦ Mx + c over GF(2).
pub(super) struct Affine {
    rows: Vec<Vector>,
    constant: Vector,
}

impl Affine {
    pub fn ones_in_row(&self, row: usize) -> impl Iterator<Item = usize> {
        self.rows[row].into_iter().enumerate().flat_map(|(index, word)| {
            std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)))
                .take_while(|&rest| rest != 0)
                .map(move |rest| 64 * index + rest.trailing_zeros() as usize)
        })
    }

    pub fn constant(&self, row: usize) -> bool {
        bit(&self.constant, row)
    }
}

/// The `rounds + 1` layers of block `counter`: all the matrices are drawn before any constant.
pub(super) fn derive(n: usize, rounds: usize, nonce: u64, counter: u64) -> Vec<Affine> {
    let mut stream = PublicBits::new(n, rounds, nonce, counter);
    let candidates = std::iter::repeat_with(|| (0..n).map(|_| stream.vector(n)).collect::<Vec<_>>());
    let matrices: Vec<_> = candidates.filter(|rows| is_invertible(rows.clone())).take(rounds + 1).collect();
    matrices.into_iter().map(|rows| Affine { rows, constant: stream.vector(n) }).collect()
}

fn bit(vector: &Vector, index: usize) -> bool {
    vector[index / 64] >> (index % 64) & 1 == 1
}

/// Gaussian elimination, several columns at a time through a table of their pivots' sums.
fn is_invertible(mut rows: Vec<Vector>) -> bool {
    const STRIP: usize = 4;
    let xor = |a: &Vector, b: &Vector| -> Vector { std::array::from_fn(|i| a[i] ^ b[i]) };
    for start in (0..rows.len()).step_by(STRIP) {
        let width = STRIP.min(rows.len() - start);
        let pattern = |row: &Vector| (row[start / 64] >> (start % 64)) as usize % (1 << STRIP);
        // For each pattern in the strip that the pivots so far can form, their sum that has it.
        let mut sums = [None; 1 << STRIP];
        sums[0] = Some(Vector::default());
        for next in start..start + width {
            let Some(pivot) = (next..rows.len()).find(|&row| sums[pattern(&rows[row])].is_none()) else {
                return false;
            };
            rows.swap(next, pivot);
            for known in sums.into_iter().flatten() {
                let sum = xor(&known, &rows[next]);
                sums[pattern(&sum)] = Some(sum);
            }
        }
        let sums = sums.map(Option::unwrap_or_default);
        rows[start + width..].iter_mut().for_each(|row| *row = xor(row, &sums[pattern(row)]));
    }
    true
}

/// Keccak's output. It resembles SHAKE256, but the counter lies after the padding byte.
struct PublicBits {
    keccak: Keccak,
    state: [u64; 25],
    words_read: usize,
    buffer: u128,
    buffered: usize,
}

impl PublicBits {
    fn new(n: usize, rounds: usize, nonce: u64, counter: u64) -> Self {
        // The designers' code shifts 32-bit values too far, which repeats them.
        let twice = |value: usize| (value as u64) << 32 | value as u64;
        let mut state = [0; 25];
        state[..6].copy_from_slice(&[twice(rounds), twice(n), 0, nonce, 0x1f, counter]);
        state[RATE_WORDS - 1] = 0x80 << 56;
        Self { keccak: Keccak::new(), state, words_read: RATE_WORDS, buffer: 0, buffered: 0 }
    }

    fn vector(&mut self, n: usize) -> Vector {
        std::array::from_fn(|word| self.take(n.saturating_sub(64 * word).min(64)))
    }

    fn take(&mut self, count: usize) -> u64 {
        if self.buffered < count {
            if self.words_read == RATE_WORDS {
                self.keccak.with_f1600(|permute| permute(&mut self.state));
                self.words_read = 0;
            }
            self.buffer |= u128::from(self.state[self.words_read]) << self.buffered;
            self.words_read += 1;
            self.buffered += 64;
        }
        let taken = self.buffer & ((1 << count) - 1);
        self.buffer >>= count;
        self.buffered -= count;
        taken as u64
    }
}
