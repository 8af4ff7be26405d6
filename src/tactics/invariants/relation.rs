//! The guess at one contract: whatever fits the calls that have been seen.

use indexmap::IndexSet;

use super::guesses::Guesses;
use super::recursion::{larger, smaller};
use super::table::{Layout, Table};
use crate::core::{
    Expr, Machine, Names, Procedure, Slot, Sort, Symbol, Term, Terms, Value, expression,
};
use crate::effort::recursion::{ARGUMENTS, CALL_FUEL, CALL_SAMPLES, MAX_FACTORS, MAX_TESTS};
use crate::kernel::Contract;
use crate::lang::budget::Deadline;
use crate::lang::int::Int;
use crate::lang::interp::Input;

pub(super) struct Relation {
    pub(super) contract: Contract<Term>,
    /// Inputs of the second call, each with what it is in terms of the first call's.
    linked: Vec<(Term, Term)>,
    pub(super) table: Table,
}

impl Relation {
    /// `tests` are the conditions on the inputs that it may split on.
    pub(super) fn new(
        terms: &mut Terms,
        names: &Names,
        guesses: Guesses,
        mut contract: Contract<Term>,
        linked: Vec<(Term, Term)>,
        mut tests: IndexSet<Term>,
    ) -> Relation {
        let mut layout = Layout::default();
        contract.given.extend(linked.iter().map(|&(input, value)| terms.same(input, value)));
        let mut inputs: Vec<Term> =
            contract.arbitrary_calls(terms, names).into_iter().flat_map(|call| call.1).collect();
        inputs.retain(|input| linked.iter().all(|link| link.0 != *input));
        let outputs = contract.calls.iter().map(|&(version, callee)| {
            let current =
                |&slot: &Slot| terms.symbol(Symbol::Current(slot.of(version)), names.sort(slot));
            names.procedure(callee).outputs.iter().map(current).collect()
        });
        let outputs: Vec<Vec<Term>> = outputs.collect();
        // No call is made once an assertion has failed.
        let flags: Vec<Term> =
            inputs.iter().copied().filter(|&input| terms.sort(input) == Sort::Bool).collect();
        contract.given.extend(flags.into_iter().map(|flag| terms.not(flag)));
        if let [left, right] = contract.calls[..] {
            let matching = matching_outputs(names, [left.1, right.1]).into_iter();
            let failed = outputs[0].iter().copied().find(|&own| terms.sort(own) == Sort::Bool);
            for (i, j) in matching {
                // What a call leaves behind matters only if it has not failed.
                let same = terms.same(outputs[0][i], outputs[1][j]);
                layout.conditions.insert(same);
                layout.conditions.extend(failed.map(|failed| terms.or(&[failed, same])));
            }
        }
        // A recursion that counts down may behave only from where it is meant to start.
        let signs =
            inputs.iter().filter(|&&own| terms.sort(own) == Sort::Int).copied().collect::<Vec<_>>();
        let wants_signs = guesses > Guesses::Equalities;
        tests.extend(
            signs.into_iter().filter(|_| wants_signs).map(|own| terms.at_most(Term::ZERO, own)),
        );
        let tests: Vec<[Term; 2]> =
            tests.into_iter().take(MAX_TESTS).map(|test| [test, terms.not(test)]).collect();
        layout.regions.extend(tests.iter().flatten().map(|&test| (vec![test], true)));
        if guesses > Guesses::Equalities {
            for (at, first) in tests.iter().enumerate() {
                let both = tests[..at]
                    .iter()
                    .flatten()
                    .flat_map(|&other| first.map(|own| (vec![other, own], false)));
                layout.regions.extend(both);
            }
            add_numbers(terms, &mut layout, &inputs, &outputs, guesses == Guesses::Polynomial);
        }
        Relation { contract, linked, table: Table::new(terms, layout) }
    }

    /// Relates a call to the one that a trip of a loop leads to, in each case of the trip's tests.
    /// The trip can only scale the result or add to it, so there are few guesses.
    pub(super) fn of_trip(
        terms: &mut Terms,
        names: &Names,
        mut contract: Contract<Term>,
        linked: Vec<(Term, Term)>,
        (guard, tests): (Term, IndexSet<Term>),
    ) -> Relation {
        contract.given.extend(linked.iter().map(|&(input, value)| terms.same(input, value)));
        let mut inputs = contract.arbitrary_calls(terms, names).swap_remove(0).1;
        inputs.retain(|&input| terms.sort(input) == Sort::Int);
        let [before, after] = [0, 1].map(|at| {
            let (version, callee) = contract.calls[at];
            terms.symbol(Symbol::Current(names.procedure(callee).outputs[0].of(version)), Sort::Int)
        });
        let mut layout = Layout::default();
        layout.numbers.extend(&inputs);
        layout.numbers.extend(inputs.iter().take(MAX_FACTORS).map(|&own| terms.mul(own, after)));
        layout.numbers.extend([after, before]);
        let positive = Vec::from_iter(inputs.iter().map(|&own| terms.less(Term::ZERO, own)));
        let mut cases = vec![vec![guard]];
        for &test in tests.iter().take(MAX_TESTS) {
            cases.extend([vec![guard, test], vec![guard, terms.not(test)]]);
        }
        for case in cases {
            layout.regions.extend([([&case[..], &positive].concat(), true), (case, true)]);
        }
        Relation { contract, linked, table: Table::new(terms, layout) }
    }

    /// Admits calls on small arguments, and on those near the constants of its tests.
    pub(super) fn observe(
        &mut self,
        terms: &Terms,
        names: &Names,
        samples: &[Input],
        deadline: Deadline,
    ) {
        let (probes, mut random) =
            (Vec::from_iter(self.table.probes()), fastrand::Rng::with_seed(1));
        let expr = |&probe: &Term| expression(terms, probe);
        let Some(exprs) = probes.iter().map(expr).collect::<Option<Vec<Expr>>>() else { return };
        let linked: Vec<_> = self
            .linked
            .iter()
            .map(|(input, value)| (terms.as_symbol(*input), expr(value)))
            .collect();
        let constants =
            terms.reachable(&probes).into_iter().filter_map(|term| terms.constant(term));
        let large = constants.map(Int::abs).filter(|value| *value > Int::small(ARGUMENTS.end));
        let starts: Vec<Int> = large.map(|constant| &constant + &ARGUMENTS.start.into()).collect();
        let mut run = |input| {
            let mut machine = Machine::new(names, input, CALL_FUEL, deadline);
            for &(version, callee) in &self.contract.calls {
                let (definition, mut inputs) = (names.procedure(callee), Vec::new());
                for var in definition.inputs.iter().map(|slot| slot.of(version)) {
                    let value = match linked.iter().find(|link| link.0 == Some(Symbol::Old(var))) {
                        Some((_, value)) => machine.whole(value.as_ref()?).ok()?,
                        None if names.sort(var.slot()) != Sort::Int => {
                            Value::initial(names.start(var.slot()), input)
                        }
                        None => {
                            let start = random.choice(&starts).filter(|_| random.bool());
                            Value::Int(start.unwrap_or(&Int::ZERO) + &random.i64(ARGUMENTS).into())
                        }
                    };
                    machine.old.insert(var, value.clone());
                    inputs.push(value);
                }
                let outputs = definition.outputs.iter().zip(machine.call(callee, inputs).ok()??);
                outputs.for_each(|(slot, value)| machine.set(slot.of(version), value));
            }
            machine.fuel = u64::MAX;
            exprs.iter().map(|expr| machine.evaluate(expr).ok()).collect::<Option<Vec<Int>>>()
        };
        for values in samples.iter().cycle().take(CALL_SAMPLES).filter_map(&mut run) {
            self.table.admit(&values);
        }
    }
}

/// The same variable, or two of one sort that the other procedure does not write.
pub(super) fn matching_outputs(names: &Names, procedures: [Procedure; 2]) -> Vec<(usize, usize)> {
    let [left, right] = procedures.map(|own| &names.procedure(own).outputs);
    let all = (0..left.len()).flat_map(|i| (0..right.len()).map(move |j| (i, j)));
    let are_strangers =
        |i: usize, j: usize| !right[1..].contains(&left[i]) && !left[1..].contains(&right[j]);
    all.filter(|&(i, j)| {
        left[i] == right[j] || (names.sort(left[i]) == names.sort(right[j]) && are_strangers(i, j))
    })
    .collect()
}

/// Lets the table find equations between inputs and outputs, and bounds on the outputs.
fn add_numbers(
    terms: &mut Terms,
    layout: &mut Layout,
    inputs: &[Term],
    outputs: &[Vec<Term>],
    with_products: bool,
) {
    let integers = |all: &[Term]| {
        all.iter().copied().filter(|&own| terms.sort(own) == Sort::Int).collect::<Vec<_>>()
    };
    let (inputs, results) = (integers(inputs), integers(&outputs.concat()));
    layout
        .conditions
        .extend(outputs.iter().flatten().filter(|&&own| terms.sort(own) == Sort::Bool));
    layout.numbers.extend(&inputs);
    let factors = &inputs[..inputs.len().min(MAX_FACTORS)];
    for (at, &input) in factors.iter().enumerate().filter(|_| with_products) {
        // An accumulator multiplies the other call's result.
        let others = factors[..=at]
            .iter()
            .chain(outputs.iter().map(|own| &own[0]).filter(|_| outputs.len() > 1));
        layout.numbers.extend(others.map(|&other| terms.mul(input, other)));
    }
    // A recursion that steps by two, or alternates, depends on a parity.
    let two = terms.int(2);
    layout
        .numbers
        .extend(factors.iter().filter(|_| outputs.len() == 1).map(|&own| terms.rem(own, two)));
    for (&input, &result) in
        factors.iter().flat_map(|own| results.first().map(|result| (own, result)))
    {
        if with_products && outputs.len() > 1 {
            layout.numbers.extend([larger, smaller].map(|pick| pick(terms, input, result)));
        }
    }
    layout.numbers.extend(&results);
    for &result in results.iter().filter(|_| outputs.len() == 1) {
        for &other in std::iter::once(&Term::ZERO).chain(&inputs) {
            layout.bounds.extend([terms.at_most(other, result), terms.less(other, result)]);
        }
    }
}
