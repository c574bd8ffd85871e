//! Keys with their id, and their files.

use std::path::Path;

use cipherlift_circuit::Circuit;
use cipherlift_formats::{KeyId, Kind, Writer};
use cipherlift_tuned::{self as tuned, Tuned};
use zeroize::Zeroizing;

use crate::Result;
use crate::error::damaged;
use crate::files::{header, open_known, prepare_key_folder};

/// The section of each key file that holds the key for bit circuits.
const SECTION: &str = "bits";
pub(crate) const FILES: [(&str, Kind); 3] =
    [("secret.key", Kind::SecretKey), ("public.key", Kind::PublicKey), ("server.key", Kind::ServerKey)];

/// Decrypts. It belongs to the data's owner alone.
pub struct SecretKey {
    pub(crate) id: KeyId,
    pub(crate) key: tuned::SecretKey,
}

/// Seals. Anyone may hold it.
pub struct PublicKey {
    pub(crate) id: KeyId,
    pub(crate) key: tuned::PublicKey,
}

/// Lets a [`Server`] compute. It cannot decrypt.
pub struct ServerKey {
    id: KeyId,
    key: tuned::ServerKey,
}

/// One owner's keys.
pub struct Keys {
    /// For the owner.
    pub secret: SecretKey,
    /// For clients.
    pub public: PublicKey,
    /// For the server.
    pub server: ServerKey,
}

impl Keys {
    /// Draws keys from the operating system's randomness.
    pub fn generate() -> Result<Self> {
        let tuned::Keys { secret, public, server } = tuned::Keys::generate()?;
        let id = KeyId::of(&public.to_bytes());
        Ok(Self {
            secret: SecretKey { id, key: secret },
            public: PublicKey { id, key: public },
            server: ServerKey { id, key: server },
        })
    }

    /// The id that every file made with these keys carries.
    pub fn id(&self) -> KeyId {
        self.public.id
    }

    /// Writes `secret.key`, `public.key` and `server.key`, unless the folder has one of them.
    pub fn save(&self, folder: &Path) -> Result<()> {
        prepare_key_folder(folder, FILES.map(|(name, _)| name))?;
        let contents = [
            self.secret.key.to_bytes(),
            self.public.key.to_bytes().into(),
            self.server.key.to_bytes().into(),
        ];
        // All three are written before any appears, so a full disk leaves no incomplete set.
        let mut writers = Vec::new();
        for ((name, kind), content) in FILES.into_iter().zip(contents) {
            let mut writer = Writer::create(&folder.join(name), header(kind, self.id()))?;
            writer.section(SECTION, &content)?;
            writers.push(writer);
        }
        Ok(writers.into_iter().try_for_each(Writer::commit)?)
    }
}

impl SecretKey {
    /// Reads `secret.key`.
    pub fn open(path: &Path) -> Result<Self> {
        read_key(path, Kind::SecretKey, tuned::SecretKey::BYTES, tuned::SecretKey::from_bytes)
            .map(|(id, key)| Self { id, key })
    }
}

impl PublicKey {
    /// Reads `public.key`.
    pub fn open(path: &Path) -> Result<Self> {
        read_key(path, Kind::PublicKey, tuned::PublicKey::BYTES, tuned::PublicKey::from_bytes)
            .map(|(id, key)| Self { id, key })
    }
}

impl ServerKey {
    /// Reads `server.key`.
    pub fn open(path: &Path) -> Result<Self> {
        read_key(path, Kind::ServerKey, tuned::ServerKey::BYTES, tuned::ServerKey::from_bytes)
            .map(|(id, key)| Self { id, key })
    }
}

/// The server's role, with its key expanded once for any number of jobs.
pub struct Server {
    pub(crate) id: KeyId,
    /// Computes on bits from [`lifted::load`](crate::lifted::load).
    pub circuit: Circuit<Tuned>,
}

impl Server {
    /// Expands the key.
    pub fn new(key: &ServerKey) -> Self {
        Self { id: key.id, circuit: Circuit::new(Tuned::new(&key.key)) }
    }
}

fn read_key<T>(
    path: &Path,
    kind: Kind,
    size: usize,
    parse: fn(&[u8]) -> cipherlift_circuit::Result<T>,
) -> Result<(KeyId, T)> {
    let mut reader = open_known(path, kind)?;
    let bytes = Zeroizing::new(reader.read(SECTION, size)?);
    Ok((reader.header().key_id, parse(&bytes).map_err(|error| damaged(path, error))?))
}
