//! What every stream cipher provides, and decryption on top of it.

use cipherlift_circuit::{Bits, Clear, Error, Result, pack_bits, unpack_bits};
use zeroize::Zeroizing;

/// The sizes of a cipher.
#[derive(Clone, Copy, Debug)]
pub struct Spec {
    /// Its name in commands, files and records.
    pub name: &'static str,
    /// The key length. A key in bytes is cut to this many bits.
    pub key_bits: usize,
    /// The nonce length.
    pub nonce_bytes: usize,
    /// The bits that one [`Keystream::next_block`] returns.
    pub block_bits: usize,
    /// The security that its designers claim.
    pub security_bits: u32,
}

impl Spec {
    /// The key length in whole bytes.
    pub const fn key_bytes(&self) -> usize {
        self.key_bits.div_ceil(8)
    }

    /// The bits of a key given as bytes.
    pub fn unpack_key(&self, key: &[u8]) -> Result<Vec<bool>> {
        self.check("key", "bytes", key.len(), self.key_bytes())?;
        let mut bits = unpack_bits(key);
        bits.truncate(self.key_bits);
        Ok(bits)
    }

    fn check(&self, what: &str, unit: &str, found: usize, expected: usize) -> Result<()> {
        if found == expected {
            return Ok(());
        }
        Err(Error::Invalid(format!("{} takes a {what} of {expected} {unit}, not {found}", self.name)))
    }
}

/// A running cipher.
pub trait Keystream<B: Bits> {
    /// The next [`Spec::block_bits`] bits. Their step is left open, for the caller to end.
    fn next_block(&mut self, bits: &mut B) -> Result<Vec<B::Bit>>;
}

impl<B: Bits> dyn Keystream<B> + '_ {
    /// Decrypts a block at a time. `emit` receives each block's plaintext and must end the step.
    ///
    /// The rest of a last partial block is discarded, so only the last call may have one.
    pub fn decrypt_blocks<E: From<Error>>(
        &mut self,
        bits: &mut B,
        mut ciphertext: &[bool],
        mut emit: impl FnMut(&mut B, Vec<B::Bit>) -> Result<(), E>,
    ) -> Result<(), E> {
        while !ciphertext.is_empty() {
            let block = self.next_block(bits)?.into_iter().zip(ciphertext);
            let plaintext: Vec<B::Bit> = block.map(|(mask, &public)| bits.flip(&mask, public)).collect();
            ciphertext = &ciphertext[plaintext.len()..];
            emit(bits, plaintext)?;
        }
        Ok(())
    }

    /// Decrypts into bits that are ready for further gates.
    pub fn decrypt(&mut self, bits: &mut B, ciphertext: &[bool]) -> Result<Vec<B::Bit>> {
        let mut plaintext = Vec::with_capacity(ciphertext.len());
        self.decrypt_blocks(bits, ciphertext, |bits, block| {
            plaintext.extend(block);
            bits.end_step()
        })?;
        Ok(plaintext)
    }
}

/// Encrypts or decrypts in place, in the clear. Every call but the last takes whole blocks.
pub type ClientStream = Box<dyn FnMut(&mut [u8]) -> Result<()>>;

/// A cipher's definition. [`Cipher`] checks the sizes of keys and nonces before calling it.
pub trait StreamCipher {
    /// Its sizes.
    const SPEC: Spec;

    /// Loads a secret key and a public nonce, and runs the warm-up or key schedule.
    fn start<B: Bits>(bits: &mut B, key: &[B::Bit], nonce: &[u8]) -> Result<Box<dyn Keystream<B>>>;

    /// The client's side: the same circuit in the clear, unless a library has the cipher.
    fn client(key: &[u8], nonce: &[u8]) -> Result<ClientStream> {
        let mut stream = Self::start(&mut Clear::default(), &Self::SPEC.unpack_key(key)?, nonce)?;
        Ok(Box::new(move |data| {
            let mut masks = Vec::with_capacity(8 * data.len() + Self::SPEC.block_bits);
            while masks.len() < 8 * data.len() {
                masks.extend(stream.next_block(&mut Clear::default())?);
            }
            data.iter_mut().zip(pack_bits(&masks)).for_each(|(byte, mask)| *byte ^= mask);
            Ok(())
        }))
    }

    /// Turns random bytes into a nonce that this cipher accepts.
    fn shape_nonce(_nonce: &mut [u8]) {}
}

type Start<B> = fn(&mut B, &[<B as Bits>::Bit], &[u8]) -> Result<Box<dyn Keystream<B>>>;

/// A cipher chosen at run time, to be evaluated on `B`.
pub struct Cipher<B: Bits = Clear> {
    /// Its sizes.
    pub spec: Spec,
    shape_nonce: fn(&mut [u8]),
    start: Start<B>,
    client: fn(&[u8], &[u8]) -> Result<ClientStream>,
}

impl<B: Bits> Cipher<B> {
    /// The cipher `C`.
    pub fn of<C: StreamCipher>() -> Self {
        Self { spec: C::SPEC, shape_nonce: C::shape_nonce, start: C::start, client: C::client }
    }

    /// A key and a nonce from the operating system.
    pub fn draw_key_and_nonce(&self) -> Result<(Zeroizing<Vec<u8>>, Vec<u8>)> {
        let (mut key, mut nonce) =
            (Zeroizing::new(vec![0; self.spec.key_bytes()]), vec![0; self.spec.nonce_bytes]);
        getrandom::fill(&mut key)
            .and_then(|()| getrandom::fill(&mut nonce))
            .map_err(|error| Error::Randomness(error.to_string()))?;
        (self.shape_nonce)(&mut nonce);
        Ok((key, nonce))
    }

    /// See [`StreamCipher::start`].
    pub fn start(&self, bits: &mut B, key: &[B::Bit], nonce: &[u8]) -> Result<Box<dyn Keystream<B>>> {
        self.spec.check("key", "bits", key.len(), self.spec.key_bits)?;
        self.spec.check("nonce", "bytes", nonce.len(), self.spec.nonce_bytes)?;
        (self.start)(bits, key, nonce)
    }

    /// See [`StreamCipher::client`].
    pub fn client(&self, key: &[u8], nonce: &[u8]) -> Result<ClientStream> {
        self.spec.check("key", "bytes", key.len(), self.spec.key_bytes())?;
        self.spec.check("nonce", "bytes", nonce.len(), self.spec.nonce_bytes)?;
        (self.client)(key, nonce)
    }
}

/// Public bytes as bits of a circuit.
pub(crate) fn constants<B: Bits>(bits: &B, bytes: &[u8]) -> Vec<B::Bit> {
    unpack_bits(bytes).into_iter().map(|bit| bits.constant(bit)).collect()
}

/// Clocks a register that holds its oldest bit first.
pub(crate) fn shift_in<T>(register: &mut Vec<T>, new: Vec<T>) {
    register.drain(..new.len());
    register.extend(new);
}
