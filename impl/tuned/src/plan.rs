//! Compiles a step into bootstraps.
//!
//! Every gate is first written as an XOR of inputs and products (AND, OR, majority), with repeated
//! terms cancelled. A product takes one bootstrap. So does an XOR that a product or a later step
//! reads, unless one of its products has no other reader: then a single bootstrap does both.

use std::collections::{BTreeMap, HashMap};

use cipherlift_circuit::{Gate, Result, Step, by_level};

use crate::noise::{Decision, NoiseModel};

/// A node of the plan or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Signal {
    pub node: usize,
    pub negated: bool,
}

/// A weighted sum of bits that lies in the upper half of the torus exactly when its result is one.
#[derive(Debug)]
pub(crate) struct Phase {
    /// Nodes with their coefficients.
    pub terms: Vec<(usize, i32)>,
    /// A constant, in eighths of the torus.
    pub eighths: u32,
}

/// Nodes below the number of inputs are those inputs.
#[derive(Debug)]
pub(crate) struct Plan {
    pub nodes: usize,
    /// Batches of independent bootstraps, each with the node that it defines.
    pub levels: Vec<Vec<(usize, Phase)>>,
    pub outputs: Vec<Signal>,
    pub exports: Vec<Phase>,
}

impl Plan {
    /// `inputs` names the ciphertext behind each input, since copies of one share its noise.
    pub fn new(step: &Step, inputs: &[Signal], noise: &NoiseModel) -> Result<Self> {
        let mut graph = Graph { nodes: vec![Node::Input; inputs.len()], known: HashMap::new() };
        let mut sums: Vec<Sum> = Vec::with_capacity(step.gates.len());
        for gate in &step.gates {
            sums.push(graph.sum_of(gate, &sums, inputs));
        }
        let outputs: Vec<Signal> =
            step.outputs.iter().map(|&gate| graph.signal(&sums[gate], false)).collect();
        let exported = || step.exports.iter().map(|export| (&sums[export.gate], export.negated));

        let roots =
            outputs.iter().map(|output| output.node).chain(exported().flat_map(|(sum, _)| sum.terms.clone()));
        let phases = graph.phases(roots, noise)?;
        let exports = exported()
            .map(|(sum, negated)| parity(&sum.terms, sum.negated ^ negated).checked(Decision::Stored, noise));

        let sources =
            phases.iter().map(|phase| phase.iter().flat_map(|phase| &phase.terms).map(|term| term.0));
        let levels = by_level(sources);
        let mut phases = phases;
        let levels = levels
            .iter()
            .map(|level| level.iter().filter_map(|&node| Some((node, phases[node].take()?))).collect());
        Ok(Self {
            nodes: graph.nodes.len(),
            levels: levels.collect(),
            outputs,
            exports: exports.collect::<Result<_>>()?,
        })
    }
}

/// An XOR of distinct inputs and products, in ascending order.
struct Sum {
    terms: Vec<usize>,
    negated: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Node {
    Input,
    Product { operands: Vec<Signal>, quorum: u8 },
    Xor(Vec<usize>),
}

/// Nodes in evaluation order, each distinct from the others.
struct Graph {
    nodes: Vec<Node>,
    known: HashMap<Node, usize>,
}

impl Graph {
    fn intern(&mut self, node: Node) -> usize {
        *self.known.entry(node).or_insert_with_key(|node| {
            self.nodes.push(node.clone());
            self.nodes.len() - 1
        })
    }

    /// The node that holds `sum` as one ciphertext.
    fn signal(&mut self, sum: &Sum, negated: bool) -> Signal {
        let node = if let [only] = sum.terms[..] { only } else { self.intern(Node::Xor(sum.terms.clone())) };
        Signal { node, negated: sum.negated ^ negated }
    }

    fn sum_of(&mut self, gate: &Gate, earlier: &[Sum], inputs: &[Signal]) -> Sum {
        match gate {
            Gate::Input(index) => Sum { terms: vec![inputs[*index].node], negated: inputs[*index].negated },
            Gate::Xor(gates) => {
                let mut all: Vec<usize> =
                    gates.iter().flat_map(|&gate| &earlier[gate].terms).copied().collect();
                all.sort_unstable();
                Sum {
                    terms: all
                        .chunk_by(usize::eq)
                        .filter(|run| run.len() % 2 == 1)
                        .map(|run| run[0])
                        .collect(),
                    negated: gates.iter().fold(false, |negated, &gate| negated ^ earlier[gate].negated),
                }
            }
            Gate::AtLeast { operands, quorum } => {
                let mut operands: Vec<Signal> = operands
                    .iter()
                    .map(|operand| self.signal(&earlier[operand.gate], operand.negated))
                    .collect();
                operands.sort_unstable();
                Sum { terms: vec![self.intern(Node::Product { operands, quorum: *quorum })], negated: false }
            }
        }
    }

    /// The bootstrap, if any, that defines each node on which `roots` depend.
    fn phases(&self, roots: impl Iterator<Item = usize>, noise: &NoiseModel) -> Result<Vec<Option<Phase>>> {
        let mut readers = vec![0usize; self.nodes.len()];
        roots.for_each(|root| readers[root] += 1);
        for (index, node) in self.nodes.iter().enumerate().rev() {
            match node {
                _ if readers[index] == 0 => {}
                Node::Input => {}
                Node::Product { operands, .. } => {
                    operands.iter().for_each(|operand| readers[operand.node] += 1)
                }
                Node::Xor(terms) => terms.iter().for_each(|&term| readers[term] += 1),
            }
        }

        let mut phases: Vec<Option<Phase>> = Vec::with_capacity(self.nodes.len());
        for (index, node) in self.nodes.iter().enumerate() {
            let phase = match node {
                _ if readers[index] == 0 => None,
                Node::Input => None,
                Node::Product { operands, quorum } => {
                    Some(gate(operands, *quorum, []).checked(Decision::Gate, noise)?)
                }
                Node::Xor(terms) => Some(match self.absorb(terms, &readers, noise) {
                    Some((product, phase)) => {
                        phases[product] = None;
                        phase
                    }
                    None => parity(terms, false).checked(Decision::Parity, noise)?,
                }),
            };
            phases.push(phase);
        }
        Ok(phases)
    }

    /// Merges an XOR with the last product that it alone reads, if the noise allows.
    fn absorb(&self, terms: &[usize], readers: &[usize], noise: &NoiseModel) -> Option<(usize, Phase)> {
        terms
            .iter()
            .rev()
            .find_map(|&product| match &self.nodes[product] {
                Node::Product { operands, quorum } if readers[product] == 1 => Some((
                    product,
                    gate(operands, *quorum, terms.iter().copied().filter(|&term| term != product)),
                )),
                _ => None,
            })
            .and_then(|(product, phase)| Some((product, phase.checked(Decision::Gate, noise).ok()?)))
    }
}

impl Phase {
    fn checked(self, decision: Decision, noise: &NoiseModel) -> Result<Self> {
        noise.check(decision, self.terms.iter().map(|term| term.1))?;
        Ok(self)
    }
}

/// Counts the operands so that the quorum is reached at two quarters; an XOR term adds two more.
fn gate(operands: &[Signal], quorum: u8, xor_terms: impl IntoIterator<Item = usize>) -> Phase {
    let mut coefficients: BTreeMap<usize, i32> = xor_terms.into_iter().map(|term| (term, 2)).collect();
    let mut quarters = 2 - u32::from(quorum);
    for operand in operands {
        *coefficients.entry(operand.node).or_default() += if operand.negated { -1 } else { 1 };
        quarters += u32::from(operand.negated);
    }
    // Coefficients matter modulo 4, and the smallest representative adds the least noise.
    let terms =
        coefficients.into_iter().map(|(node, coefficient)| (node, (coefficient + 1).rem_euclid(4) - 1));
    Phase { terms: terms.collect(), eighths: 2 * quarters + 1 }
}

fn parity(terms: &[usize], negated: bool) -> Phase {
    Phase { terms: terms.iter().map(|&term| (term, 2)).collect(), eighths: if negated { 6 } else { 2 } }
}
