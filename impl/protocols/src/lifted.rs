//! Lifted files: bytes under FHE, one stored ciphertext for each bit.

use std::path::Path;

use cipherlift_circuit::{Bits, Wire, pack_bits};
use cipherlift_formats::{AtomicFile, Kind, Reader, SectionReader, Visibility, Writer};
use cipherlift_tuned::{STORED_BIT_BYTES, Tuned, TunedBit};

use crate::error::damaged;
use crate::files::{check_distinct, header, open_for};
use crate::{Result, SecretKey, Server};

pub(crate) const BITS: &str = "bits";
/// The size of one plaintext byte in a lifted file.
pub const BYTES_PER_BYTE: usize = 8 * STORED_BIT_BYTES;
const CHUNK_BYTES: usize = 128 * BYTES_PER_BYTE;

/// Decrypts a lifted file into a file that only its owner can read.
pub fn decrypt(secret: &SecretKey, input: &Path, output: &Path) -> Result<()> {
    let mut reader = open_for(input, Kind::Lifted, secret.id)?;
    check_distinct(input, output)?;
    let mut file = AtomicFile::create(output, Visibility::Private)?;
    let mut stored = whole_bytes(&mut reader, input)?;
    while stored.remaining() > 0 {
        file.write(&pack_bits(&secret.key.decrypt_stored(&stored.next_chunk(CHUNK_BYTES)?)?))?;
    }
    Ok(file.commit()?)
}

/// The bits of a lifted file, for [`Server::circuit`]. Each takes a bootstrap and 8 KiB of memory.
pub fn load(server: &mut Server, input: &Path) -> Result<Vec<Wire<TunedBit>>> {
    let mut reader = open_for(input, Kind::Lifted, server.id)?;
    let mut stored = whole_bytes(&mut reader, input)?;
    let mut bits = Vec::new();
    while stored.remaining() > 0 {
        bits.extend(
            server.circuit.engine().load(&stored.next_chunk(CHUNK_BYTES)?)?.into_iter().map(Wire::new),
        );
    }
    Ok(bits)
}

/// Ends the step and writes results as a lifted file, padded with zeros to whole bytes.
pub fn save(server: &mut Server, mut bits: Vec<Wire<TunedBit>>, output: &Path) -> Result<()> {
    bits.resize(bits.len().next_multiple_of(8), server.circuit.constant(false));
    let mut writer = Writer::create(output, header(Kind::Lifted, server.id))?;
    writer.section(BITS, &Tuned::store(&mut server.circuit, bits)?)?;
    Ok(writer.commit()?)
}

fn whole_bytes<'a>(reader: &'a mut Reader, path: &Path) -> Result<SectionReader<'a>> {
    let stored = reader.stream(BITS)?;
    if !stored.remaining().is_multiple_of(BYTES_PER_BYTE as u64) {
        return Err(damaged(path, "it does not hold whole bytes"));
    }
    Ok(stored)
}
