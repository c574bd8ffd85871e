//! AES-128 (FIPS 197) on [`Bytes`], and counter mode (SP 800-38A) on top of it.

use std::array::from_fn;

use cipherlift_circuit::{Bits, Bytes, Error, Result};
use ctr::cipher::{KeyIvInit, StreamCipher as _};

use crate::{ClientStream, Keystream, Spec, StreamCipher};

const ROUND_CONSTANTS: [u8; 10] = [0x01, 0x02, 0x04, 0x08, 0x10, 0x20, 0x40, 0x80, 0x1b, 0x36];

/// An expanded key. A block holds its columns one after another.
pub struct Aes128<T> {
    round_keys: Vec<[T; 16]>,
}

impl<T: Clone> Aes128<T> {
    /// Runs the key schedule.
    pub fn new<B: Bytes<Byte = T>>(bytes: &mut B, key: [T; 16]) -> Result<Self> {
        let mut round_keys = vec![key];
        for (round, constant) in ROUND_CONSTANTS.into_iter().enumerate() {
            round_keys.push(next_round_key(bytes, &round_keys[round], constant));
            bytes.end_round()?;
        }
        Ok(Self { round_keys })
    }

    /// Encrypts a public block. The last round's step is left open.
    pub fn encrypt<B: Bytes<Byte = T>>(&self, bytes: &mut B, block: [u8; 16]) -> Result<[T; 16]> {
        let mut state = block.map(|byte| bytes.constant_byte(byte));
        for (round, key) in self.round_keys.iter().enumerate() {
            let is_last = round == ROUND_CONSTANTS.len();
            if round > 0 {
                // ShiftRows takes row r from r columns further on.
                state = from_fn(|i| bytes.substitute(&state[(i + 4 * (i % 4)) % 16]));
            }
            if round > 0 && !is_last {
                state = mix_columns(bytes, &state);
            }
            state = from_fn(|i| bytes.xor_bytes(&state[i], &key[i]));
            if !is_last {
                bytes.end_round()?;
            }
        }
        Ok(state)
    }
}

impl<T: Clone> Aes128<[T; 8]> {
    /// [`Aes128::new`] for a key of 128 bits.
    pub fn from_bits<B: Bits<Bit = T>>(bits: &mut B, key: &[T]) -> Result<Self> {
        let key = <&[T; 128]>::try_from(key)
            .map_err(|_| Error::Invalid(format!("AES-128 takes a key of 128 bits, not {}", key.len())))?;
        Self::new(bits, from_fn(|byte| from_fn(|bit| key[8 * byte + bit].clone())))
    }
}

fn next_round_key<B: Bytes>(bytes: &mut B, key: &[B::Byte; 16], constant: u8) -> [B::Byte; 16] {
    let mut word: [B::Byte; 4] = from_fn(|row| bytes.substitute(&key[12 + (row + 1) % 4]));
    word[0] = bytes.xor_bytes(&word[0], &bytes.constant_byte(constant));
    from_fn(|i| {
        word[i % 4] = bytes.xor_bytes(&word[i % 4], &key[i]);
        word[i % 4].clone()
    })
}

/// 2a + 3b + c + d = 2(a + b) + b + (c + d), where each sum of neighbours serves twice.
fn mix_columns<B: Bytes>(bytes: &mut B, state: &[B::Byte; 16]) -> [B::Byte; 16] {
    let below = |i: usize, rows: usize| i / 4 * 4 + (i + rows) % 4;
    let pairs: [B::Byte; 16] = from_fn(|i| bytes.xor_bytes(&state[i], &state[below(i, 1)]));
    from_fn(|i| {
        let doubled = bytes.double(&pairs[i]);
        let rest = bytes.xor_bytes(&state[below(i, 1)], &pairs[below(i, 2)]);
        bytes.xor_bytes(&doubled, &rest)
    })
}

/// AES-128 in counter mode. The nonce is the first counter, a wrapping 128-bit big-endian integer.
pub struct Aes128Ctr;

impl StreamCipher for Aes128Ctr {
    const SPEC: Spec =
        Spec { name: "aes-128-ctr", key_bits: 128, nonce_bytes: 16, block_bits: 128, security_bits: 128 };

    fn start<B: Bits>(bits: &mut B, key: &[B::Bit], nonce: &[u8]) -> Result<Box<dyn Keystream<B>>> {
        Ok(Box::new(Counter {
            aes: Aes128::from_bits(bits, key)?,
            next: u128::from_be_bytes(from_fn(|i| nonce[i])),
        }))
    }

    fn client(key: &[u8], nonce: &[u8]) -> Result<ClientStream> {
        let mut stream = ctr::Ctr128BE::<::aes::Aes128>::new_from_slices(key, nonce)
            .map_err(|error| Error::Invalid(error.to_string()))?;
        Ok(Box::new(move |data| {
            stream.try_apply_keystream(data).map_err(|error| Error::Invalid(error.to_string()))
        }))
    }
}

struct Counter<T> {
    aes: Aes128<[T; 8]>,
    next: u128,
}

impl<B: Bits> Keystream<B> for Counter<B::Bit> {
    fn next_block(&mut self, bits: &mut B) -> Result<Vec<B::Bit>> {
        let block = self.aes.encrypt(bits, self.next.to_be_bytes())?;
        self.next = self.next.wrapping_add(1);
        Ok(block.into_iter().flatten().collect())
    }
}
