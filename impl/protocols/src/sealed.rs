//! Sealed files: made by a client under a symmetric cipher, lifted into FHE by a server.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use cipherlift_circuit::unpack_bits;
use cipherlift_formats::{AtPath, Kind, Problem, Writer};
use cipherlift_tuned::Tuned;

use crate::envelope::{Envelope, MESSAGE};
use crate::files::{check_distinct, header, open_for};
use crate::{PublicKey, Result, Server, lifted};

/// The longest message. It is far inside every cipher's limit for one key and nonce.
pub const MAX_MESSAGE_BYTES: u64 = 1 << 30;

/// Encrypts a file under a fresh key and nonce, and that key under `public`.
pub fn seal(public: &PublicKey, cipher: &str, input: &Path, output: &Path) -> Result<()> {
    let (envelope, mut stream) = Envelope::draw(public, cipher)?;
    let plaintext = Plaintext::open(input, output)?;
    let mut writer = Writer::create(output, header(Kind::Sealed, public.id))?;
    envelope.write(&mut writer)?;
    let mut message = writer.stream(MESSAGE)?;
    // This is a whole number of blocks, so only the last chunk, which is short, may split one.
    plaintext.for_each_chunk(512 * envelope.spec.block_bits, |chunk| {
        stream(chunk)?;
        Ok(message.write(chunk)?)
    })?;
    message.finish()?;
    Ok(writer.commit()?)
}

/// A file or a pipe that is about to be sealed.
pub(crate) struct Plaintext<'a>(File, &'a Path);

impl<'a> Plaintext<'a> {
    pub fn open(input: &'a Path, output: &Path) -> Result<Self> {
        check_distinct(input, output)?;
        let file = File::open(input).at(input)?;
        check_length(input, file.metadata().at(input)?.len())?;
        Ok(Self(file, input))
    }

    /// Every chunk but the last has `size` bytes. Returns the total.
    pub fn for_each_chunk(self, size: usize, mut take: impl FnMut(&mut [u8]) -> Result<()>) -> Result<u64> {
        let (mut chunk, mut total) = (Vec::new(), 0);
        loop {
            chunk.clear();
            total += (&self.0).take(size as u64).read_to_end(&mut chunk).at(self.1)? as u64;
            check_length(self.1, total)?;
            take(&mut chunk)?;
            if chunk.len() < size {
                return Ok(total);
            }
        }
    }
}

/// How far a [`lift`] has come. It is reported before the warm-up, after it and after each block.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// The cipher's name.
    pub cipher: &'static str,
    /// The bits lifted so far.
    pub done_bits: u64,
    /// The bits in the message.
    pub total_bits: u64,
}

/// Turns a sealed file into FHE ciphertext of its plaintext, in memory that does not grow with it.
pub fn lift(
    server: &mut Server,
    input: &Path,
    output: &Path,
    mut report: impl FnMut(Progress),
) -> Result<()> {
    let mut reader = open_for(input, Kind::Sealed, server.id)?;
    check_distinct(input, output)?;
    let envelope = Envelope::read(&mut reader)?;
    reader.sections().try_for_each(|(_, size)| check_length(input, size))?;
    let mut message = reader.stream(MESSAGE)?;

    let mut writer = Writer::create(output, header(Kind::Lifted, server.id))?;
    let mut stored = writer.stream(lifted::BITS)?;
    let mut progress =
        Progress { cipher: envelope.spec.name, done_bits: 0, total_bits: 8 * message.remaining() };
    if message.remaining() > 0 {
        report(progress);
        let mut stream = envelope.start(&mut server.circuit)?;
        report(progress);
        while message.remaining() > 0 {
            let ciphertext = unpack_bits(&message.next_chunk(envelope.spec.block_bits)?);
            stream.decrypt_blocks(&mut server.circuit, &ciphertext, |circuit, block| -> Result<()> {
                progress.done_bits += block.len() as u64;
                stored.write(&Tuned::store(circuit, block)?)?;
                report(progress);
                Ok(())
            })?;
        }
    }
    stored.finish()?;
    Ok(writer.commit()?)
}

fn check_length(path: &Path, length: u64) -> Result<()> {
    if length > MAX_MESSAGE_BYTES {
        Err(Problem::TooLarge(MAX_MESSAGE_BYTES)).at(path)?;
    }
    Ok(())
}
