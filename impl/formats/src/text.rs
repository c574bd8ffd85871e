//! Users' text files.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::{AtPath, Problem, Result};

/// Reads UTF-8, or UTF-16 with a byte order mark, and ends every line with a line feed alone.
pub fn read_text(path: &Path, max_bytes: u64) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take(max_bytes + 1).read_to_end(&mut bytes)).at(path)?;
    if bytes.len() as u64 > max_bytes {
        return Err(Problem::TooLarge(max_bytes)).at(path);
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed || text.contains('\0') {
        return Err(Problem::NotText).at(path);
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}
