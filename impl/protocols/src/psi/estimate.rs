//! What a plan will cost.

use std::time::Instant;

use cipherlift_bfv::NoiseModel;
use cipherlift_circuit::FieldVec;

use super::plan::model_batch;
use super::{PartyKey, Plan, ServerKey};
use crate::Result;

impl Plan {
    /// What one party sends, without a few bytes of framing for each ciphertext.
    pub fn upload_bytes(&self) -> usize {
        self.shape.upload_vectors() * self.parameters.ciphertext_bytes()
    }

    /// What it gets back: ciphertexts of two halves and one prime.
    pub fn reply_bytes(&self) -> usize {
        self.shape.reply_vectors() * 2 * self.parameters.ciphertext_bytes() / self.parameters.primes
    }
}

/// The server's costs, extrapolated from one of each operation on this machine.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    /// The size of its key.
    pub key_bytes: usize,
    /// Its time on one thread.
    pub seconds: f64,
    /// The ciphertexts that it holds at once. fhe's tables come on top.
    pub working_bytes: usize,
    /// The chance that a given item below the threshold is reported.
    pub false_positive_chance: f64,
}

impl Estimate {
    /// Times a sample under these keys.
    pub fn of(party: &PartyKey, ServerKey { plan, server, .. }: &ServerKey) -> Result<Self> {
        let (quorum, shape, model) = (plan.quorum()?, plan.shape, NoiseModel::new(plan.parameters));
        model_batch(&model, quorum, shape)?;
        let operations = model.operations();

        let upload = party.client.encrypt(&[1])?;
        let (value, receive) = timed(|| server.receive(&upload))?;
        let (factor, widen) = timed(|| server.factor(&value))?;
        let (_, short_dot) = timed(|| server.dot(&[(&factor, &factor)]))?;
        let (_, long_dot) = timed(|| server.dot(&[(&factor, &factor); 9]))?;
        let (_, scale) = timed(|| server.combine(std::slice::from_ref(&value), &[vec![vec![1]]]))?;
        let (_, reply) = timed(|| server.reply(&value))?;
        let per_batch = operations.factors as f64 * widen
            + operations.dots as f64 * short_dot
            + (operations.products - operations.dots) as f64 * (long_dot - short_dot).max(0.0) / 8.0
            + operations.scalings as f64 * scale;
        let per_party = shape.upload_vectors() as f64 * receive + shape.reply_vectors() as f64 * reply;

        // Every party's polynomials and one party's powers stay widened, beside the product tree.
        let factor_bytes =
            factor.iter().map(|half| half.coefficients().len() * size_of::<u64>()).sum::<usize>();
        Ok(Self {
            key_bytes: server.to_bytes()?.len(),
            seconds: shape.batches as f64 * per_batch + quorum.parties() as f64 * per_party,
            working_bytes: ((quorum.parties() + 2) * shape.capacity + 5 * quorum.parties()) * factor_bytes,
            false_positive_chance: shape.false_positive_chance(quorum, plan.max_items),
        })
    }
}

/// The faster of two runs, since the first pays for fresh memory.
fn timed<T>(work: impl Fn() -> cipherlift_circuit::Result<T>) -> Result<(T, f64)> {
    let once = || {
        let start = Instant::now();
        work().map(|result| (result, start.elapsed().as_secs_f64()))
    };
    let (first, (result, second)) = (once()?.1, once()?);
    Ok((result, first.min(second)))
}
