//! The container under damage, and the promises of atomic writes.

use std::fs;
use std::path::Path;

use cipherlift_formats::{AtomicFile, Header, KeyId, Kind, Problem, Reader, Visibility, Writer};

fn write(path: &Path, kind: Kind) -> cipherlift_formats::Result<()> {
    let mut writer =
        Writer::create(path, Header { kind, parameters: "test-1".into(), key_id: KeyId::of(b"key") })?;
    writer.section("empty", b"")?;
    let mut section = writer.stream("data")?;
    section.write(b"hello ")?;
    section.write(b"world")?;
    section.finish()?;
    writer.commit()
}

fn read(path: &Path) -> Result<Vec<u8>, Problem> {
    let read = |mut reader: Reader| reader.read("empty", 0).and_then(|_| reader.read("data", 11));
    Reader::open(path, Some(Kind::Sealed)).and_then(read).map_err(|error| error.problem)
}

#[test]
fn every_cut_and_every_flipped_bit_is_noticed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    write(&path, Kind::Sealed).unwrap();
    assert_eq!(read(&path).unwrap(), b"hello world");
    let whole = fs::read(&path).unwrap();
    for index in 0..whole.len() {
        fs::write(&path, &whole[..index]).unwrap();
        assert!(matches!(read(&path), Err(Problem::Truncated)), "cut at {index}");
        for bit in 0..8 {
            let mut damaged = whole.clone();
            damaged[index] ^= 1 << bit;
            fs::write(&path, damaged).unwrap();
            assert!(read(&path).is_err(), "bit {bit} of byte {index}");
        }
    }
    fs::write(&path, [&whole[..], b"!"].concat()).unwrap();
    assert!(matches!(read(&path), Err(Problem::Damaged(_))));
}

#[test]
fn an_abandoned_write_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    fs::write(&path, "old").unwrap();
    AtomicFile::create(&path, Visibility::Shared).unwrap().write(b"new").unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn keys_replace_nothing_and_nothing_replaces_a_key() {
    let folder = tempfile::tempdir().unwrap();
    let [key, link, other] = ["key", "link", "other"].map(|name| folder.path().join(name));
    let early = AtomicFile::create(&key, Visibility::Shared).unwrap();
    write(&key, Kind::SecretKey).unwrap();
    std::os::unix::fs::symlink(&key, &link).unwrap();
    fs::write(&other, "notes").unwrap();
    for refused in [early.commit(), write(&key, Kind::Sealed), write(&link, Kind::Sealed)] {
        assert!(matches!(refused.unwrap_err().problem, Problem::WouldReplaceKey));
    }
    assert!(matches!(write(&other, Kind::SecretKey).unwrap_err().problem, Problem::Exists));
    assert!(matches!(write(folder.path(), Kind::Sealed).unwrap_err().problem, Problem::NotAFile));
}
