//! Runs planned steps on the batch kernels.

use std::collections::HashMap;
use std::sync::Arc;

use cipherlift_circuit::{Backend, Circuit, Engine, Gate, Packing, Profile, Result, Step, Wire};

use crate::kernel::{Kernel, Lwe, Switched};
use crate::keys::{check_size, expand_upload, stored_bits};
use crate::noise::NoiseModel;
use crate::parameters::{BIG_DIMENSION, ROTATION_BITS, STORED_BITS};
use crate::plan::{Phase, Plan, Signal};
use crate::search::worst_log2_failure;
use crate::{Keys, PARAMETER_SET, PARAMETERS, PublicKey, SecretKey, ServerKey};

const EIGHTH: u32 = 1 << 29;

/// An encrypted bit as a bootstrap leaves it.
pub struct TunedBit {
    lwe: Arc<[u32]>,
    negated: bool,
}

/// The server's engine.
pub struct Tuned {
    kernel: Kernel,
    noise: NoiseModel,
    bootstraps: u64,
}

impl Tuned {
    /// Expands the key for the widest vector instructions of this machine.
    pub fn new(key: &ServerKey) -> Self {
        Self { kernel: Kernel::new(key), noise: NoiseModel::new(&PARAMETERS), bootstraps: 0 }
    }

    /// Ends the step and returns `bits` at [`STORED_BIT_BYTES`](crate::STORED_BIT_BYTES) each.
    ///
    /// An XOR is stored as it is: [`Tuned::load`] spends its bootstrap, and decryption needs none.
    pub fn store(circuit: &mut Circuit<Self>, bits: Vec<Wire<TunedBit>>) -> Result<Vec<u8>> {
        circuit.end_step_with(bits, Self::run)
    }

    /// Bootstraps stored bits, so that a circuit can compute on them.
    pub fn load(&mut self, stored: &[u8]) -> Result<Vec<TunedBit>> {
        let widen = |byte: &u8| u16::from(*byte) << (ROTATION_BITS - STORED_BITS);
        let switched: Vec<Switched> =
            stored_bits(stored)?.iter().map(|bit| bit.iter().map(widen).collect()).collect();
        self.bootstraps += switched.len() as u64;
        Ok(fresh(self.kernel.rotate(&switched)))
    }

    /// Takes in, as one batch, what [`PublicKey::encrypt`] returned for `count` bits at a time.
    ///
    /// Each bit is bootstrapped, because a sender may have encrypted any value with any noise.
    pub fn import<'a>(
        &mut self,
        uploads: impl IntoIterator<Item = &'a [u8]>,
        count: usize,
    ) -> Result<Vec<TunedBit>> {
        let mut bits = Vec::new();
        for upload in uploads {
            bits.extend(expand_upload(upload, count)?);
        }
        self.bootstraps += bits.len() as u64;
        Ok(fresh(self.kernel.bootstrap(&bits, |bit| combine([(&bit[..], 2)], 2))))
    }

    fn run(&mut self, step: &Step, inputs: &[&TunedBit]) -> Result<(Vec<TunedBit>, Vec<u8>)> {
        let mut first_copy = HashMap::new();
        let signals = inputs.iter().enumerate().map(|(index, input)| Signal {
            node: *first_copy.entry(input.lwe.as_ptr()).or_insert(index),
            negated: input.negated,
        });
        let plan = Plan::new(step, &signals.collect::<Vec<_>>(), &self.noise)?;

        let mut values: Vec<Arc<[u32]>> = inputs.iter().map(|input| Arc::clone(&input.lwe)).collect();
        values.resize(plan.nodes, Arc::default());
        let sum = |values: &[Arc<[u32]>], phase: &Phase| {
            combine(
                phase.terms.iter().map(|&(node, coefficient)| (&values[node][..], coefficient)),
                phase.eighths,
            )
        };
        for level in &plan.levels {
            let results = self.kernel.bootstrap(level, |(_, phase)| sum(&values, phase));
            self.bootstraps += level.len() as u64;
            level.iter().zip(results).for_each(|((node, _), lwe)| values[*node] = lwe);
        }
        let stored = self.kernel.compress(&plan.exports, |phase| sum(&values, phase));
        let output =
            |signal: &Signal| TunedBit { lwe: Arc::clone(&values[signal.node]), negated: signal.negated };
        Ok((plan.outputs.iter().map(output).collect(), stored))
    }
}

fn fresh(ciphertexts: Vec<Arc<[u32]>>) -> Vec<TunedBit> {
    ciphertexts.into_iter().map(|lwe| TunedBit { lwe, negated: false }).collect()
}

fn combine<'a>(terms: impl IntoIterator<Item = (&'a [u32], i32)>, eighths: u32) -> Lwe {
    let mut sum = vec![0u32; BIG_DIMENSION + 1];
    sum[BIG_DIMENSION] = eighths.wrapping_mul(EIGHTH);
    for (lwe, coefficient) in terms {
        let pairs = sum.iter_mut().zip(lwe);
        // Nearly every term is an XOR term, and baseline x86-64 has no vector 32-bit product.
        if coefficient == 2 {
            pairs.for_each(|(sum, word)| *sum = sum.wrapping_add(word << 1));
        } else {
            pairs.for_each(|(sum, word)| *sum = sum.wrapping_add(word.wrapping_mul(coefficient as u32)));
        }
    }
    sum
}

impl Engine for Tuned {
    type Value = TunedBit;

    fn evaluate(&mut self, step: &Step, inputs: &[&TunedBit]) -> Result<Vec<TunedBit>> {
        Ok(self.run(step, inputs)?.0)
    }
}

impl Backend for Tuned {
    type Client = (SecretKey, PublicKey);

    fn generate() -> Result<(Self::Client, Self)> {
        let Keys { secret, public, server } = Keys::generate()?;
        Ok(((secret, public), Self::new(&server)))
    }

    fn profile(&self) -> Profile {
        Profile {
            parameters: PARAMETER_SET,
            log2_failure: worst_log2_failure(&PARAMETERS),
            simd: Some(self.kernel.simd()),
        }
    }

    fn set_simd(&mut self, name: &str) -> Result<()> {
        self.kernel.set_simd(name)
    }

    fn price(step: &Step) -> Result<u64> {
        let inputs = step.gates.iter().filter(|gate| matches!(gate, Gate::Input(_))).count();
        let distinct: Vec<Signal> = (0..inputs).map(|node| Signal { node, negated: false }).collect();
        let plan = Plan::new(step, &distinct, &NoiseModel::new(&PARAMETERS))?;
        Ok(plan.levels.iter().map(|level| level.len() as u64).sum())
    }

    fn bootstraps(&self) -> u64 {
        self.bootstraps
    }

    fn encrypt((_, public): &Self::Client, bits: &[bool], packing: Packing) -> Result<Vec<u8>> {
        match packing {
            Packing::Compact => public.encrypt(bits),
            // A list of one is an ordinary ciphertext.
            Packing::Plain => {
                Ok(bits.iter().map(|&bit| public.encrypt(&[bit])).collect::<Result<Vec<_>>>()?.concat())
            }
        }
    }

    fn upload_bytes(_: &Self::Client, count: usize, packing: Packing) -> Result<usize> {
        Ok(match packing {
            Packing::Compact => PublicKey::upload_bytes(count),
            Packing::Plain => count * PublicKey::upload_bytes(1),
        })
    }

    fn receive(&mut self, upload: &[u8], count: usize, packing: Packing) -> Result<Vec<TunedBit>> {
        if packing == Packing::Compact {
            return self.import([upload], count);
        }
        let each = PublicKey::upload_bytes(1);
        check_size(&format!("an encryption of {count} bits"), upload, count * each)?;
        self.import(upload.chunks(each), 1)
    }

    fn decrypt((secret, _): &Self::Client, value: &TunedBit) -> bool {
        (secret.phase(&value.lwe).wrapping_add(EIGHTH) >> 30 == 1) ^ value.negated
    }
}
