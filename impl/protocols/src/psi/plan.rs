//! What all parties and the server agree on before a run.

use cipherlift_bfv::{DEGREES, NoiseModel, Parameters};
use cipherlift_circuit::Error as CircuitError;
use cipherlift_workloads::Quorum;
use cipherlift_workloads::exact::{Shape, evaluate_batch};
use serde::{Deserialize, Serialize};

use crate::Result;

/// The most parties. With more, four fingerprints no longer keep false results below 2^-40.
pub const MAX_PARTIES: usize = 20;
/// The most items in one party's list.
pub const MAX_ITEMS: usize = 1 << 21;
/// The circuit is mostly fhe's own arithmetic, which is fastest with few, large primes.
const MAX_PRIME_BITS: usize = 62;
/// Far above any capacity that [`Shape::new`] picks.
const MAX_CAPACITY: usize = 64;

/// The sizes of a run. They are public, and they hide how many items each party really has.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    parties: usize,
    threshold: usize,
    /// The most items that a party may bring.
    pub max_items: usize,
    /// The BFV parameters.
    pub parameters: Parameters,
    pub(super) shape: Shape,
    pub(super) salt: [u8; 32],
}

impl Plan {
    /// Draws a salt, and picks the smallest parameters whose replies can be flooded.
    pub fn new(parties: usize, threshold: usize, max_items: usize) -> Result<Self> {
        let quorum = checked_quorum(parties, threshold, max_items)?;
        let fit = |degree: usize| {
            let shape = Shape::new(quorum, max_items, degree);
            let carries = |parameters| {
                let model = NoiseModel::new(parameters);
                model_batch(&model, quorum, shape)
                    .is_ok_and(|noise| model.can_flood(noise, shape.reply_vectors()))
            };
            Some((Parameters::smallest(degree, MAX_PRIME_BITS, carries)?, shape))
        };
        let too_deep = || {
            CircuitError::Invalid(format!(
                "no BFV parameters with 128 bits of security carry {threshold} of {parties}"
            ))
        };
        let (parameters, shape) = DEGREES.into_iter().find_map(fit).ok_or_else(too_deep)?;
        Ok(Self { parties, threshold, max_items, parameters, shape, salt: random_bytes()? })
    }

    /// N and T. It fails on a plan from a file that breaks the limits.
    pub(super) fn quorum(&self) -> Result<Quorum> {
        let quorum = checked_quorum(self.parties, self.threshold, self.max_items)?;
        let Shape { slots, batches, capacity } = self.shape;
        let is_sane = DEGREES.contains(&slots)
            && (1..=2 * MAX_ITEMS / slots).contains(&batches)
            && (1..=MAX_CAPACITY).contains(&capacity);
        if !is_sane || slots != self.parameters.degree {
            return Err(CircuitError::Invalid("the plan's bins are not valid".into()).into());
        }
        Ok(quorum)
    }
}

fn checked_quorum(parties: usize, threshold: usize, max_items: usize) -> Result<Quorum, CircuitError> {
    if !(2..=MAX_PARTIES).contains(&parties) {
        return Err(CircuitError::Invalid(format!(
            "an intersection takes from 2 to {MAX_PARTIES} parties, not {parties}"
        )));
    }
    if max_items > MAX_ITEMS {
        return Err(CircuitError::Invalid(format!(
            "a party may bring up to {MAX_ITEMS} items, not {max_items}"
        )));
    }
    Quorum::new(parties, threshold)
}

/// Runs one batch on the noise model and returns the noise of a reply.
pub(super) fn model_batch(model: &NoiseModel, quorum: Quorum, shape: Shape) -> Result<f64> {
    let replies =
        evaluate_batch(model, quorum, |_| Ok::<_, CircuitError>(vec![model.fresh(); shape.capacity]), || 0)?;
    Ok(replies.into_iter().flatten().fold(0.0, f64::max))
}

pub(super) fn random_bytes() -> Result<[u8; 32]> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(|error| CircuitError::Randomness(error.to_string()))?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_allowed_run_has_parameters_and_few_false_results() {
        for (parties, threshold) in
            [(2, 1), (2, 2), (3, 2), (9, 9), (MAX_PARTIES, 2), (MAX_PARTIES, 10), (MAX_PARTIES, MAX_PARTIES)]
        {
            for items in [0, 100, 12_900, MAX_ITEMS] {
                let plan = Plan::new(parties, threshold, items).unwrap();
                assert!(
                    plan.shape.false_positive_chance(plan.quorum().unwrap(), items) <= 2f64.powi(-40),
                    "{plan:?}"
                );
            }
        }
        assert!(
            Plan::new(MAX_PARTIES + 1, 2, 1).is_err()
                && Plan::new(1, 1, 1).is_err()
                && Plan::new(2, 2, MAX_ITEMS + 1).is_err()
        );
    }
}
