//! The stages that make terms: rewriting, symbolic execution, loop summaries and the encoding.

use fastrand::Rng;
use proptest::prelude::*;

use super::{Observation, Subject, cases, config, generate};
use crate::core::{
    Executor, Expr, Func, Names, Op, Operator, Sort, Symbol, Term, Terms, Unbound, Value, pair,
};
use crate::lang::budget::Deadline;
use crate::lang::int::Int;
use crate::lang::interp::Input;
use crate::lang::version::Version;
use crate::solver::{Answer, Arithmetic, Evaluator, Interpretation, Session};
use crate::tactics::{Bounds, CaseSplit, Rewriting, unroll};

const NEVER: Deadline = Deadline::NEVER;

/// An input as an interpretation, which logs what is asked of it.
struct OnInput<'a> {
    terms: &'a Terms,
    names: &'a Names,
    input: &'a Input,
    observed: Int,
    asked: Vec<(Term, Vec<Int>, Int)>,
}

impl Interpretation for OnInput<'_> {
    fn scalar(&mut self, term: Term, args: &[Int]) -> Int {
        let value = match self.terms.op(term) {
            Op::Apply(Func::Source(function)) => {
                self.input.call(self.names.function_name(*function), args)
            }
            Op::Symbol(Symbol::Input(slot)) => {
                Value::initial(self.names.start(*slot), self.input).at(&Int::ZERO, self.input)
            }
            Op::Apply(Func::Pair) => pair(&args[0], &args[1]),
            Op::Symbol(Symbol::StandIn(_)) => Int::ZERO,
            Op::Symbol(Symbol::Observed) => self.observed.clone(),
            other => panic!("{other:?} in an unrolling"),
        };
        self.asked.push((term, args.to_vec(), value.clone()));
        value
    }

    fn cell(&mut self, _: Term, array: Term, index: &Int) -> Int {
        let Some(Symbol::Input(slot)) = self.terms.as_symbol(array) else {
            return Int::ZERO;
        };
        let value = Value::initial(self.names.start(slot), self.input).at(index, self.input);
        self.asked.push((array, vec![index.clone()], value.clone()));
        value
    }
}

impl Subject {
    fn meaning<'a>(&'a self, terms: &'a Terms, input: &'a Input, observed: Int) -> OnInput<'a> {
        OnInput { terms, names: &self.program.names, input, observed, asked: Vec::new() }
    }

    /// The values of `roots` on an input, and the condition that fixes all that they read of it.
    fn evaluate(
        &self,
        terms: &mut Terms,
        roots: &[Term],
        input: &Input,
        observed: &Int,
    ) -> Option<(Vec<Int>, Term)> {
        let mut meaning = self.meaning(terms, input, observed.clone());
        let values = Evaluator::new(terms, roots).run(terms, &mut meaning)?;
        let mut fixed = Vec::new();
        for (term, args, value) in meaning.asked {
            let (args, value): (Vec<Term>, Term) =
                (args.into_iter().map(|arg| terms.int(arg)).collect(), terms.int(value));
            let read = if terms.sort(term) == Sort::Array {
                terms.select(term, args[0])
            } else {
                terms.rebuild(term, &args)
            };
            fixed.push(terms.equal(read, value));
        }
        Some((values, terms.and(&fixed)))
    }

    fn assert_terms_compute(&self, seen: &Observation, terms: &Terms, outputs: &[Evaluator]) {
        for (output, evaluator) in self.program.outputs.iter().zip(outputs) {
            for (index, expected) in self.cells(seen, output) {
                let meaning = &mut self.meaning(terms, &seen.input, index.clone());
                if let Some(found) = evaluator.run(terms, meaning) {
                    assert_eq!(found, expected, "{}[{index}]", output.name);
                }
            }
        }
    }

    fn assert_unrolling_computes(&self) {
        let terms = &mut Terms::new();
        let unrolled = unroll(
            terms,
            (&self.program.names, &self.program.versions),
            &self.program.outputs,
            &Bounds::up_to(3),
            NEVER,
        )
        .unwrap();
        let (within, finishing) =
            (terms.and(&unrolled.within), unrolled.finishing(terms, &Version::ALL));
        let flags = Evaluator::new(terms, &[within, finishing]);
        let outputs: Vec<Evaluator> =
            unrolled.values.iter().map(|values| Evaluator::new(terms, values)).collect();
        for seen in self.observations(8) {
            let Some(flags) = flags.run(terms, &mut self.meaning(terms, &seen.input, Int::ZERO))
            else {
                continue;
            };
            if flags[0] == Int::ONE {
                // A call that is too deep counts as not returning.
                let ends = seen.runs.iter().all(|run| run.end.finishes_or_fails());
                assert!(
                    flags[1] == Int::from(ends)
                        || (ends && self.program.names.procedures().len() > 0)
                );
                if seen.all_finished() && flags[1] == Int::ONE {
                    self.assert_terms_compute(&seen, terms, &outputs);
                }
            }
        }
    }

    pub(super) fn assert_rewriting_is_right(&self) {
        self.assert_agreements_hold(&self.ledger(&[&Rewriting, &CaseSplit]));
    }

    /// With the input fixed, the solver finds the interpreter's values possible, and no others.
    /// Gives the number of queries, and how many of them the solver decided.
    fn assert_encoding_computes(&self) -> [usize; 2] {
        let mut decided = 0;
        let (terms, names) = (&mut Terms::new(), &self.program.names);
        let unrolled = unroll(
            terms,
            (&self.program.names, &self.program.versions),
            &self.program.outputs,
            &Bounds::up_to(2),
            NEVER,
        )
        .unwrap();
        let mut session = Session::new(crate::solver::for_tests(), None, NEVER);
        session.limits.effort = Some(2_000);
        let roots: Vec<Term> =
            unrolled.values.iter().map(|values| values[3]).chain([unrolled.within[3]]).collect();
        for seen in self.finished(3) {
            let Some((values, fixed)) = self.evaluate(terms, &roots, &seen.input, &Int::ONE) else {
                continue;
            };
            let mut same = Vec::new();
            for (output, &root) in
                self.program.outputs.iter().zip(&roots).filter(|_| values.last() == Some(&Int::ONE))
            {
                let cells = self.cells(&seen, output);
                let (_, expected) =
                    cells.iter().find(|cell| cell.0 == Int::ONE).unwrap_or(&cells[0]);
                let expected = terms.int(expected[3].clone());
                same.push(terms.equal(root, expected));
            }
            let same = terms.and(&same);
            let different = terms.not(same);
            let [possible, impossible] = [same, different].map(|claim| terms.and(&[fixed, claim]));
            match session.ask(terms, names, impossible, Arithmetic::Exact).unwrap() {
                Answer::Unsat => decided += 1,
                answer => assert!(matches!(answer, Answer::Unknown)),
            }
            for arithmetic in [Arithmetic::Exact, Arithmetic::Linear] {
                match session.ask(terms, names, possible, arithmetic).unwrap() {
                    Answer::Sat(model) => {
                        assert_eq!(model.values(terms, &[possible]), Some(vec![Int::ONE]));
                        decided += 1;
                    }
                    answer => assert!(matches!(answer, Answer::Unknown)),
                }
            }
        }
        [session.tally.queries, decided]
    }
}

/// An expression that is dense in the shapes that rewriting acts on.
fn expression(random: &mut Rng, depth: u32) -> String {
    const LEAVES: [&str; 14] =
        ["x", "y", "z", "x", "y", "x", "0", "1", "2", "3", "-1", "-2", "6", "18446744073709551616"];
    const OPERATORS: [&str; 17] =
        ["+", "-", "*", "/", "%", "+", "-", "/", "%", "<", "<=", ">", ">=", "==", "!=", "&&", "||"];
    if depth == 0 {
        return LEAVES[random.usize(..LEAVES.len())].to_owned();
    }
    let [first, second, third] = [1, 2, 3]
        .map(|drop| expression(&mut random.fork(), depth.saturating_sub(random.u32(1..=drop))));
    match random.usize(..OPERATORS.len() + 5) {
        0 | 1 => format!("({second} ? {first} : {third})"),
        2 => format!("(!{first})"),
        3 => format!("v[{first}]"),
        4 => format!("f({first})"),
        choice => format!("({first} {} {second})", OPERATORS[choice - 5]),
    }
}

/// Versions made of such expressions, each of which may differ from base in one of them.
fn dense(seed: u64, looping: bool) -> Subject {
    let mut random = Rng::with_seed(seed);
    let depth = if looping { 1 } else { 3 };
    let parts: Vec<String> = (0..8).map(|_| expression(&mut random, depth)).collect();
    let versions = [(); 4].map(|()| {
        let mut parts = parts.clone();
        if let Some(part) = parts.get_mut(random.usize(..12)) {
            *part = expression(&mut random, depth);
        }
        let [a, b, c, d, e, f, g, h] = &parts[..] else { unreachable!() };
        let body = format!("w := {a}; if ({b}) {{ v[{c}] := {d}; x := {e}; }} y := z; z := {f};");
        match looping {
            true => format!(
                "x := {g}; for (i := 0; i < n; i++) {{ {body} if (i == {h}) {{ break; }} }}"
            ),
            false => format!("{body} out[{g}] := {h};"),
        }
    });
    Subject::of(&generate::merge_file(&versions))
}

proptest! {
    #![proptest_config(config(250))]

    #[test]
    fn terms_have_the_interpreters_values(seed in any::<u64>().no_shrink()) {
        Subject::new(seed).assert_unrolling_computes();
        Subject::formal(seed).assert_unrolling_computes();
        dense(seed, false).assert_unrolling_computes();
        dense(!seed, false).assert_unrolling_computes();
    }

    #[test]
    fn what_rewriting_and_loop_summaries_equate_is_equal(seed in any::<u64>().no_shrink()) {
        Subject::new(seed).assert_rewriting_is_right();
        Subject::formal(seed).assert_rewriting_is_right();
        dense(seed, false).assert_rewriting_is_right();
        dense(seed, true).assert_rewriting_is_right();
    }
}

#[test]
fn the_solver_computes_the_interpreters_values() {
    let subjects = (0..cases(40) as u64).flat_map(|seed| [Subject::new(seed), dense(seed, false)]);
    let counts: Vec<[usize; 2]> = subjects.map(|own| own.assert_encoding_computes()).collect();
    let [asked, decided] = [0, 1].map(|at| counts.iter().map(|own| own[at]).sum::<usize>());
    assert!(asked >= 3 * counts.len() && 10 * decided >= 9 * asked, "{decided} of {asked} decided");
}

/// An evaluation cannot stop at the deadline, so it must not walk what inlining shares as a tree.
#[test]
fn a_shared_argument_is_evaluated_once() {
    let double = |argument: Expr, _| Expr::apply(Operator::Add, [argument.clone(), argument]);
    let nested = (0..62).fold(Expr::Int(1.into()), double);
    let (mut terms, names) = (Terms::new(), Names::default());
    let value = Executor::new(&mut terms, &names, Unbound::Input, NEVER).evaluate(&nested);
    assert_eq!(value, terms.int(1_i64 << 62));
}
