//! Seeded random circuits, with which an engine's tests compare it to the clear evaluator.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{Backend, Bits, Circuit, Clear, Packing, Result, Wire};

/// Runs three steps of `gates` random gates each on `inputs` and returns the bits still held.
///
/// The gates meet constants, negations, repeated operands and cancelling sums.
pub fn random_circuit<B: Bits>(
    bits: &mut B,
    inputs: &[B::Bit],
    gates: usize,
    seed: u64,
) -> Result<Vec<B::Bit>> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut held = inputs.to_vec();
    for _ in 0..3 {
        held.extend([bits.constant(false), bits.constant(true)]);
        for _ in 0..gates {
            let picks: [B::Bit; 7] =
                std::array::from_fn(|_| bits.flip(&held[rng.random_range(0..held.len())], rng.random()));
            held.push(match rng.random_range(0..6) {
                0 => bits.and(&picks[0], &picks[1]),
                1 => bits.or(&picks[0], &picks[1]),
                2 => bits.majority(&picks[0], &picks[1], &picks[2]),
                3 => bits.xor_all(&picks),
                _ => bits.xor(&picks[0], &picks[1]),
            });
        }
        held.retain(|_| rng.random_ratio(1, 2));
        bits.end_step()?;
    }
    Ok(held)
}

/// Whether a backend decrypts a random circuit to its clear result, from both kinds of upload.
pub fn agrees_with_clear<B: Backend>(
    client: &B::Client,
    circuit: &mut Circuit<B>,
    seed: u64,
) -> Result<bool> {
    const GATES: usize = 24;
    let inputs: [bool; 8] = ChaCha8Rng::seed_from_u64(seed).random();
    let mut wires = Vec::new();
    for (half, packing) in inputs.chunks(4).zip([Packing::Plain, Packing::Compact]) {
        let upload = B::encrypt(client, half, packing)?;
        if upload.len() != B::upload_bytes(client, half.len(), packing)? {
            return Ok(false);
        }
        wires.extend(circuit.engine().receive(&upload, half.len(), packing)?.into_iter().map(Wire::new));
    }
    let outputs = random_circuit(circuit, &wires, GATES, seed)?;
    Ok(Wire::open(&outputs, |value| B::decrypt(client, value))?
        == random_circuit(&mut Clear::default(), &inputs, GATES, seed)?)
}
