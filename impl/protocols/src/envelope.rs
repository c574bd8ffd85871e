//! What a server needs to decrypt a message under FHE: the cipher, the nonce and the encrypted key.

use cipherlift_ciphers::{Cipher, ClientStream, Keystream, Spec};
use cipherlift_circuit::{Circuit, Clear, Wire};
use cipherlift_formats::{Reader, Writer};
use cipherlift_tuned::Tuned;
use zeroize::Zeroizing;

use crate::error::damaged;
use crate::{PublicKey, Result, registry};

pub(crate) const CIPHER: &str = "cipher";
pub(crate) const NONCE: &str = "nonce";
pub(crate) const KEY: &str = "key";
/// The section that follows the envelope.
pub(crate) const MESSAGE: &str = "message";

pub(crate) struct Envelope {
    pub spec: Spec,
    nonce: Vec<u8>,
    pub encrypted_key: Vec<u8>,
}

impl Envelope {
    /// Draws a fresh key and nonce, and returns the stream that encrypts under them.
    pub fn draw(public: &PublicKey, cipher: &str) -> Result<(Self, ClientStream)> {
        let cipher: Cipher<Clear> = registry::sealing_cipher(cipher)?;
        let (key, nonce) = cipher.draw_key_and_nonce()?;
        let stream = cipher.client(&key, &nonce)?;
        let encrypted_key = public.key.encrypt(&Zeroizing::new(cipher.spec.unpack_key(&key)?))?;
        Ok((Self { spec: cipher.spec, nonce, encrypted_key }, stream))
    }

    pub fn write(&self, writer: &mut Writer) -> Result<()> {
        writer.section(CIPHER, self.spec.name.as_bytes())?;
        writer.section(NONCE, &self.nonce)?;
        Ok(writer.section(KEY, &self.encrypted_key)?)
    }

    pub fn read(reader: &mut Reader) -> Result<Self> {
        let name = cipher_name(reader)?;
        let spec =
            registry::sealing_cipher::<Clear>(&name).map_err(|error| damaged(reader.path(), error))?.spec;
        let nonce = reader.read(NONCE, spec.nonce_bytes)?;
        let encrypted_key = reader.read(KEY, cipherlift_tuned::PublicKey::upload_bytes(spec.key_bits))?;
        Ok(Self { spec, nonce, encrypted_key })
    }

    /// Runs the cipher's warm-up under encryption.
    pub fn start(&self, circuit: &mut Circuit<Tuned>) -> Result<Box<dyn Keystream<Circuit<Tuned>>>> {
        let key = circuit.engine().import([&self.encrypted_key[..]], self.spec.key_bits)?;
        let key: Vec<_> = key.into_iter().map(Wire::new).collect();
        Ok(registry::cipher(self.spec.name)?.start(circuit, &key, &self.nonce)?)
    }
}

pub(crate) fn cipher_name(reader: &mut Reader) -> Result<String> {
    Ok(reader.read(CIPHER, 64)?.escape_ascii().to_string())
}
