//! Writes containers; `docs/formats.md` gives the layout.

use std::io::SeekFrom;
use std::path::Path;

use crate::{AtomicFile, Header, Result, Visibility};

/// A container being written.
pub struct Writer {
    file: AtomicFile,
    header: Header,
}

impl Writer {
    /// Starts a container; nothing appears at `path` before [`Writer::commit`].
    pub fn create(path: &Path, header: Header) -> Result<Self> {
        let visibility = if header.kind.is_secret() { Visibility::Private } else { Visibility::Shared };
        let mut file = AtomicFile::create(path, visibility)?;
        file.write(header.line().as_bytes())?;
        Ok(Self { file, header })
    }

    /// Adds a whole section.
    pub fn section(&mut self, name: &str, content: &[u8]) -> Result<()> {
        let mut section = self.stream(name)?;
        section.write(content)?;
        section.finish()
    }

    /// Starts a section whose length is not yet known.
    pub fn stream(&mut self, name: &str) -> Result<SectionWriter<'_>> {
        self.file.write(&[name.len() as u8])?;
        self.file.write(name.as_bytes())?;
        let length_at = self.file.seek(SeekFrom::Current(0))?;
        // Until the true length replaces it, the file reads as truncated.
        self.file.write(&u64::MAX.to_le_bytes())?;
        Ok(SectionWriter { hasher: self.header.hasher(name), file: &mut self.file, length_at, length: 0 })
    }

    /// Ends the container and puts it in place. A key replaces nothing.
    pub fn commit(mut self) -> Result<()> {
        self.file.write(&[0])?;
        if self.header.kind.is_key() { self.file.commit_new() } else { self.file.commit() }
    }
}

/// An open section.
pub struct SectionWriter<'a> {
    file: &'a mut AtomicFile,
    hasher: blake3::Hasher,
    length_at: u64,
    length: u64,
}

impl SectionWriter<'_> {
    /// Appends content.
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.hasher.update(bytes);
        self.length += bytes.len() as u64;
        self.file.write(bytes)
    }

    /// Records the length and the checksum.
    pub fn finish(self) -> Result<()> {
        self.file.seek(SeekFrom::Start(self.length_at))?;
        self.file.write(&self.length.to_le_bytes())?;
        self.file.seek(SeekFrom::End(0))?;
        self.file.write(self.hasher.finalize().as_bytes())
    }
}
