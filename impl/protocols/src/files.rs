//! The checks that every job makes on its files.

use std::path::Path;

use cipherlift_formats::{AtPath, Header, KeyId, Kind, Problem, Reader};
use cipherlift_tuned::PARAMETER_SET;

use crate::{Error, Result};

pub(crate) fn header(kind: Kind, key_id: KeyId) -> Header {
    Header { kind, parameters: PARAMETER_SET.into(), key_id }
}

pub(crate) fn open_known(path: &Path, kind: Kind) -> Result<Reader> {
    check_parameters(Reader::open(path, Some(kind))?)
}

fn check_parameters(reader: Reader) -> Result<Reader> {
    match &reader.header().parameters {
        name if name == PARAMETER_SET => Ok(reader),
        name => Err(Error::UnknownParameters { path: reader.path().into(), name: name.clone() }),
    }
}

/// Opens a file of this kind that belongs to the keys with id `given`.
pub(crate) fn open_for(path: &Path, kind: Kind, given: KeyId) -> Result<Reader> {
    check_parameters(check_key(Reader::open(path, Some(kind))?, given)?)
}

pub(crate) fn check_key(reader: Reader, given: KeyId) -> Result<Reader> {
    match reader.header().key_id {
        needed if needed == given => Ok(reader),
        needed => Err(Error::ForeignKey { path: reader.path().into(), needed, given }),
    }
}

/// Creates a folder for keys, unless one of their names is taken there.
pub(crate) fn prepare_key_folder<'a>(folder: &Path, names: impl IntoIterator<Item = &'a str>) -> Result<()> {
    if let Some(taken) =
        names.into_iter().map(|name| folder.join(name)).find(|path| path.symlink_metadata().is_ok())
    {
        Err(Problem::Exists).at(&taken)?;
    }
    Ok(std::fs::create_dir_all(folder).at(folder)?)
}

/// Refuses an output that is the input under any name.
pub fn check_distinct(input: &Path, output: &Path) -> Result<()> {
    // Opening a pipe to compare it would block or consume it.
    let same = input.is_file() && output.is_file() && same_file::is_same_file(input, output).at(output)?;
    if same { Err(Error::OutputIsInput(output.into())) } else { Ok(()) }
}
