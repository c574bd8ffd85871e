//! Ciphertexts in a section, each after its length.

use std::path::Path;

use cipherlift_formats::{SectionReader, SectionWriter};

use crate::Result;
use crate::error::damaged;

pub(super) const SECTION: &str = "ciphertexts";
/// Above the largest ciphertext of any parameter set.
const MAX_BYTES: usize = 1 << 23;

pub(super) fn write(section: &mut SectionWriter, ciphertexts: &[Vec<u8>]) -> Result<()> {
    for ciphertext in ciphertexts {
        section.write(&(ciphertext.len() as u32).to_le_bytes())?;
        section.write(ciphertext)?;
    }
    Ok(())
}

pub(super) fn read(section: &mut SectionReader, path: &Path, count: usize) -> Result<Vec<Vec<u8>>> {
    let next = |_| {
        let length = section.next_chunk(4)?.try_into().map(|bytes| u32::from_le_bytes(bytes) as usize);
        match length {
            Ok(length) if length <= MAX_BYTES && length as u64 <= section.remaining() => {
                Ok(section.next_chunk(length)?)
            }
            _ => Err(damaged(path, "it has fewer ciphertexts than the plan needs")),
        }
    };
    (0..count).map(next).collect()
}
