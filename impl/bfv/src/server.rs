//! The server's arithmetic, and replies that show nothing but their value.

use std::sync::Arc;

use cipherlift_circuit::{FieldVec, PRIME, Result};
use fhe::bfv::{PublicKey, RelinearizationKey};
use fhe_math::rns::ScalingFactor;
use fhe_math::rq::scaler::Scaler;
use fhe_math::rq::traits::TryConvertFrom;
use fhe_math::rq::{Context, Poly, Representation};
use fhe_math::zq::primes::generate_prime;
use fhe_rand::Rng;
use fhe_traits::{DeserializeParametrized, FheEncrypter, Serialize};

use crate::parameters::Ring;
use crate::{Ciphertext, Parameters, refused};

/// Room in the wide modulus for the degree, up to 2^15, and the number of products in one sum.
const DOT_HEADROOM_BITS: usize = 24;

/// Computes on ciphertexts. It holds no secret key.
pub struct Server {
    parameters: Parameters,
    ring: Ring,
    public: PublicKey,
    relinearisation: RelinearizationKey,
    narrow: Arc<Context>,
    /// A modulus in which products of ciphertexts are exact.
    wide: Arc<Context>,
    widen: Scaler,
    rescale: Scaler,
}

impl Server {
    pub(crate) fn new(
        parameters: Parameters,
        ring: Ring,
        public: PublicKey,
        relinearisation: RelinearizationKey,
    ) -> Result<Self> {
        let narrow = Arc::clone(ring.0.context_at_level(0).map_err(refused)?);
        let next_prime = |below: &u64| generate_prime(62, 2 * parameters.degree as u64, *below);
        let unused = std::iter::successors(next_prime(&(1 << 62)), next_prime)
            .filter(|prime| !narrow.moduli().contains(prime));
        let extra = (parameters.primes * parameters.prime_bits + DOT_HEADROOM_BITS).div_ceil(62);
        let moduli: Vec<u64> = narrow.moduli().iter().copied().chain(unused.take(extra)).collect();
        let wide = Context::new_arc(&moduli, parameters.degree).map_err(refused)?;
        let widen = Scaler::new(&narrow, &wide, ScalingFactor::one()).map_err(refused)?;
        let rescale = Scaler::new(&wide, &narrow, ScalingFactor::new(&PRIME.into(), narrow.modulus()))
            .map_err(refused)?;
        Ok(Self { parameters, ring, public, relinearisation, narrow, wide, widen, rescale })
    }

    /// The public key and the relinearisation key, as fhe serialises them.
    pub fn to_bytes(&self) -> [Vec<u8>; 2] {
        [self.public.to_bytes(), self.relinearisation.to_bytes()]
    }

    /// The inverse of [`Server::to_bytes`].
    pub fn from_bytes(parameters: Parameters, [public, relinearisation]: &[Vec<u8>; 2]) -> Result<Self> {
        let ring = parameters.build()?;
        let public = PublicKey::from_bytes(public, &ring.0).map_err(refused)?;
        let relinearisation = RelinearizationKey::from_bytes(relinearisation, &ring.0).map_err(refused)?;
        Self::new(parameters, ring, public, relinearisation)
    }

    /// Takes in what [`Client::encrypt`](crate::Client::encrypt) returned.
    pub fn receive(&self, bytes: &[u8]) -> Result<Ciphertext> {
        self.ring.read(bytes, self.parameters.primes)
    }

    /// Makes a value safe to hand to a holder of the secret key, and as small as it can be.
    ///
    /// A fresh encryption of zero hides its mask, and the widest noise that still decrypts hides its
    /// noise, provided that [`NoiseModel::can_flood`](crate::NoiseModel::can_flood) holds.
    pub fn reply(&self, value: &Ciphertext) -> Result<Vec<u8>> {
        let zero: Ciphertext =
            self.public.try_encrypt(&self.ring.encode(&[0])?, &mut fhe_rand::rng()).map_err(refused)?;
        let mut reply = value + &zero;
        reply[0] += &self.flood()?;
        reply.switch_to_level(self.ring.0.max_level()).map_err(refused)?;
        Ok(reply.to_bytes())
    }

    /// Coefficients uniform in [-2^k, 2^k), for k the flooding bits.
    fn flood(&self) -> Result<Poly> {
        let (bits, degree, rng) =
            (self.parameters.flooding_bits(), self.parameters.degree, &mut fhe_rand::rng());
        let words = bits / 64 + 1;
        let mut samples: Vec<u64> = (0..words * degree).map(|_| rng.random()).collect();
        // The first word of each sample is its highest, and keeps it below 2^(k + 1).
        samples.iter_mut().step_by(words).for_each(|word| *word >>= 63 - bits % 64);
        let residues = self.narrow.moduli_operators().iter().flat_map(|prime| {
            let offset = prime.pow(2, bits as u64);
            let reduce = |sample: &[u64]| {
                sample
                    .iter()
                    .fold(0, |high, &word| prime.reduce_u128(u128::from(high) << 64 | u128::from(word)))
            };
            samples.chunks(words).map(move |sample| prime.sub(reduce(sample), offset))
        });
        let mut noise = Poly::try_convert_from(
            residues.collect::<Vec<u64>>(),
            &self.narrow,
            false,
            Representation::PowerBasis,
        )
        .map_err(refused)?;
        noise.change_representation(Representation::Ntt);
        Ok(noise)
    }
}

impl FieldVec for Server {
    type Value = Ciphertext;
    type Factor = [Poly; 2];

    fn slots(&self) -> usize {
        self.parameters.degree
    }

    fn sum(&self, terms: &[&Ciphertext], constant: u32) -> Result<Ciphertext> {
        let mut sum = match terms.first() {
            Some(&first) => first.clone(),
            None => Ciphertext::new(vec![Poly::zero(&self.narrow, Representation::Ntt); 2], &self.ring.0)
                .map_err(refused)?,
        };
        terms.iter().skip(1).for_each(|&term| sum += term);
        if constant != 0 {
            sum += &self.ring.encode(&vec![constant; self.slots()])?;
        }
        Ok(sum)
    }

    fn scale(&self, value: &Ciphertext, by: &[u32]) -> Result<Ciphertext> {
        Ok(value * &self.ring.encode(by)?)
    }

    fn factor(&self, value: &Ciphertext) -> Result<[Poly; 2]> {
        Ok([value[0].scale(&self.widen).map_err(refused)?, value[1].scale(&self.widen).map_err(refused)?])
    }

    /// fhe widens, rescales and relinearises in every product. Here a factor is widened once, and a
    /// whole sum is rescaled and relinearised once.
    fn dot(&self, pairs: &[(&[Poly; 2], &[Poly; 2])]) -> Result<Ciphertext> {
        if pairs.len() * self.parameters.degree > 1 << (DOT_HEADROOM_BITS - 1) {
            return Err(refused(format!("a sum of {} products is too long", pairs.len())));
        }
        let mut tensor = vec![Poly::zero(&self.wide, Representation::Ntt); 3];
        for (a, b) in pairs {
            for (i, j) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
                tensor[i + j] += &(&a[i] * &b[j]);
            }
        }
        let parts: Vec<Poly> =
            tensor.iter().map(|part| part.scale(&self.rescale)).collect::<Result<_, _>>().map_err(refused)?;
        let mut product = Ciphertext::new(parts, &self.ring.0).map_err(refused)?;
        self.relinearisation.relinearizes(&mut product).map_err(refused)?;
        Ok(product)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Client;

    /// Decryption tolerates noise of just under four times the flooding bound.
    #[test]
    fn flooding_is_as_wide_as_decryption_allows() {
        let (client, server) =
            Client::generate(Parameters { degree: 8192, primes: 3, prime_bits: 60 }).unwrap();
        let slots = vec![7; 8192];
        let mut value = server.receive(&client.encrypt(&slots).unwrap()).unwrap();
        assert_ne!(server.reply(&value).unwrap(), server.reply(&value).unwrap());
        assert_eq!(client.decrypt(&server.reply(&value).unwrap()).unwrap(), slots);
        let noise = server.flood().unwrap();
        for multiple in 1..=5 {
            value[0] += &noise;
            assert!(
                multiple == 4 || (client.decrypt_value(&value).unwrap() == slots) == (multiple < 4),
                "{multiple}"
            );
        }
    }
}
