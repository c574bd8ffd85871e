//! The commands on sealed files. The key decides the backend.

use std::path::Path;

use cipherlift_formats::Kind;
use cipherlift_protocols::{
    Error, Keys, PublicKey, Result, SecretKey, Server, ServerKey, lifted, registry, sealed, words,
};

use crate::args::Files;
use crate::output::note;
use crate::progress::{lift_reporter, step_reporter};

pub fn keygen(folder: &Path, backend: &str, ciphers: &[String]) -> Result<()> {
    let id = if backend == "bfv" {
        words::keygen(folder, ciphers)?
    } else {
        ciphers.iter().try_for_each(|cipher| check_on_bits(folder, cipher))?;
        let keys = Keys::generate()?;
        keys.save(folder)?;
        keys.id()
    };
    note(format_args!("wrote secret.key, public.key and server.key to {}; key id {id}", folder.display()));
    Ok(())
}

pub fn seal(key: &Path, cipher: &str, Files { file, output }: &Files) -> Result<()> {
    if words::is_for_words(key, Kind::PublicKey)? {
        return words::seal(key, cipher, file, output);
    }
    check_on_bits(key, cipher)?;
    sealed::seal(&PublicKey::open(key)?, cipher, file, output)
}

pub fn lift(key: &Path, Files { file, output }: &Files) -> Result<()> {
    if words::is_for_words(key, Kind::ServerKey)? {
        return words::lift(key, file, output, step_reporter("batches"));
    }
    sealed::lift(&mut Server::new(&ServerKey::open(key)?), file, output, lift_reporter())
}

pub fn decrypt(key: &Path, Files { file, output }: &Files) -> Result<()> {
    if words::is_for_words(key, Kind::SecretKey)? {
        return words::decrypt(key, file, output);
    }
    lifted::decrypt(&SecretKey::open(key)?, file, output)
}

fn check_on_bits(keys: &Path, cipher: &str) -> Result<()> {
    match registry::pasta(cipher) {
        Ok(pasta) => {
            Err(Error::WrongBackend { path: keys.into(), cipher: pasta.name.into(), backend: "bfv" })
        }
        Err(_) => registry::check_sealing_cipher(cipher),
    }
}
