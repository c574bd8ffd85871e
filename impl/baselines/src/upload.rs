//! Uploads as tfhe serialises them: one ciphertext after another.

use cipherlift_circuit::{Error, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) fn write<T: Serialize>(bits: &[bool], encrypt: impl Fn(bool) -> T) -> Result<Vec<u8>> {
    let mut upload = Vec::new();
    bits.iter()
        .try_for_each(|&bit| bincode::serialize_into(&mut upload, &encrypt(bit)))
        .map_err(malformed)?;
    Ok(upload)
}

pub(crate) fn read<T: DeserializeOwned, V>(
    mut upload: &[u8],
    count: usize,
    expand: impl Fn(T) -> V,
) -> Result<Vec<V>> {
    (0..count).map(|_| bincode::deserialize_from(&mut upload).map(&expand).map_err(malformed)).collect()
}

fn malformed(error: bincode::Error) -> Error {
    Error::Invalid(format!("malformed upload: {error}"))
}
