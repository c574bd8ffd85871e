//! One party's message through a cipher, as the cipher and pipeline experiments both run it.

use cipherlift_circuit::{Backend, Clear, Packing, pack_bits, unpack_bits};
use cipherlift_protocols::registry;

use crate::Result;
use crate::harness::{Harness, Wires};
use crate::record::Usage;

pub(super) struct Transciphered<B: Backend> {
    /// The message, each bit freshly bootstrapped and checked.
    pub wires: Wires<B>,
    pub encrypt_key: Usage,
    pub encrypt: Usage,
    /// Taking the key in, and the warm-up or key schedule.
    pub warm_up: Usage,
    pub stream: Usage,
}

pub(super) fn run<B: Backend>(
    harness: &mut Harness<B>,
    cipher: &str,
    packing: Packing,
    message: &[bool],
) -> Result<Transciphered<B>> {
    let cipher = registry::cipher(cipher)?;
    let (key, nonce) = cipher.draw_key_and_nonce()?;
    let (mut client, mut ciphertext) = (cipher.client(&key, &nonce)?, pack_bits(message));
    let (encrypted, encrypt) = Usage::of(|| client(&mut ciphertext));
    encrypted?;
    let ciphertext = &unpack_bits(&ciphertext)[..message.len()];

    let (key, encrypt_key, mut warm_up) = harness.upload(&cipher.spec.unpack_key(&key)?, packing)?;
    let (mut keystream, start) = harness.stage(|circuit| cipher.start(circuit, &key, &nonce))?;
    warm_up += start;
    let (wires, stream) = harness.stage(|circuit| keystream.decrypt(circuit, ciphertext))?;
    harness.verify("the transciphered message", &wires, message)?;
    Ok(Transciphered { wires, encrypt_key, encrypt, warm_up, stream })
}

/// The client's steady cost for a bit. A prefix is so short that it would time little but the call.
pub(super) fn client_per_bit(cipher: &str) -> Result<Usage> {
    const ENOUGH_SECONDS: f64 = 0.02;
    let cipher = registry::cipher::<Clear>(cipher)?;
    let (key, nonce) = cipher.draw_key_and_nonce()?;
    let (mut client, mut data) = (cipher.client(&key, &nonce)?, vec![0; cipher.spec.block_bits]);
    loop {
        let (encrypted, usage) = Usage::of(|| client(&mut data));
        encrypted?;
        if usage.wall_seconds >= ENOUGH_SECONDS {
            return Ok(usage.scaled(1.0 / (8 * data.len()) as f64));
        }
        data.extend_from_within(..);
    }
}
