//! Recording must preserve values and drop what nothing reads.

use cipherlift_circuit::conformance::random_circuit;
use cipherlift_circuit::{Bits, Circuit, Clear, Cost, Counter, Error, Traced, unpack_bits};

#[test]
fn recorded_circuits_equal_direct_evaluation() {
    for seed in 0..=255 {
        let inputs = unpack_bits(&[seed]);
        let mut circuit = Circuit::new(Counter::default());
        let recorded = random_circuit(&mut circuit, &Traced::wires(&inputs), 40, seed.into()).unwrap();
        let direct = random_circuit(&mut Clear::default(), &inputs, 40, seed.into()).unwrap();
        assert_eq!(Traced::open(&recorded).unwrap(), direct, "seed {seed}");
    }
}

#[test]
fn public_operands_and_dropped_gates_cost_nothing() {
    let mut circuit = Circuit::new(Counter::default());
    let x = Traced::wires(&[true, false]);
    let one = circuit.constant(true);
    drop(circuit.and(&x[0], &x[1]));
    let held = [circuit.and(&x[0], &one), circuit.xor(&x[0], &one), circuit.majority(&x[0], &one, &x[1])];
    circuit.end_step().unwrap();
    assert_eq!(circuit.engine().take(), Cost { or: 1, depth: 1, ..Cost::default() });
    assert_eq!(Traced::open(&held).unwrap(), [true, false, true]);
}

#[test]
fn a_pending_wire_of_another_circuit_is_refused() {
    let x = Traced::wires(&[true, false]);
    let (mut first, mut second) = (Circuit::new(Counter::default()), Circuit::new(Counter::default()));
    let pending = first.and(&x[0], &x[1]);
    let _held = second.xor(&pending, &x[0]);
    assert!(matches!(second.end_step(), Err(Error::ForeignWire)));
}
