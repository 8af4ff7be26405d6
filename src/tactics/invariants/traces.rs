//! Runs the product on sample inputs, and shows each learner the states at its loop's head.

use rustc_hash::FxHashMap;

use super::hints::{HintId, Hints};
use super::learner::Learner;
use crate::core::{
    Expr, Func, Loop, Machine, Observer, Op, Program, Symbol, Term, Terms, Value, Var, expression,
    pair, size,
};
use crate::effort::guessing::{EVALUATIONS, PROBED_CELLS, STATES_PER_RUN, TRACE_FUEL};
use crate::effort::recursion::{CALL_FUEL, EXECUTED_TRIPS, MAX_EXHAUSTED};
use crate::kernel::Product;
use crate::lang::budget::{Deadline, OutOfTime};
use crate::lang::int::Int;
use crate::lang::interp::Input;
use crate::solver::{Evaluator, Interpretation};

/// Gives the number of values that it computed.
pub(super) fn observe(
    terms: &Terms,
    (program, product): (&Program, &Product),
    samples: &[Input],
    (learners, hints): (&mut [Learner], &mut Hints),
    deadline: Deadline,
) -> Result<usize, OutOfTime> {
    let watch = |learner| Watch::new(terms, learner);
    let watches = learners.iter_mut().map(watch).collect();
    let mut tracer = Tracer {
        terms,
        subject: (program, product),
        hints,
        watches,
        evaluations: 0,
        random: fastrand::Rng::with_seed(1),
    };
    let size = size(product.code()) as u64;
    let [per_run, mut total] = TRACE_FUEL.map(|(fuel, more)| fuel + more * size);
    for (run, input) in samples.iter().enumerate() {
        deadline.check()?;
        if total == 0 || (run >= EVALUATIONS.1 && tracer.evaluations > EVALUATIONS.0) {
            break;
        }
        let mut machine = Machine::new(product.names(), input, per_run, deadline);
        tracer.watches.iter_mut().for_each(|watch| watch.states = 0);
        // A run that does not finish has still reached the states that it shows.
        _ = machine.run(product.code(), &mut tracer);
        total = total.saturating_sub(per_run - machine.fuel);
    }
    Ok(tracer.evaluations)
}

struct Watch<'a> {
    learner: &'a mut Learner,
    /// For the terms about scalars, and for those about an index.
    evaluators: [Evaluator; 2],
    old: FxHashMap<Var, Value>,
    /// Only the variables whose entry values are asked for are kept.
    remembered: Vec<Var>,
    /// The candidates with calls or quantifiers, and how often each has run out of fuel.
    executed: Vec<(usize, Expr, usize)>,
    states: usize,
}

impl<'a> Watch<'a> {
    fn new(terms: &Terms, learner: &'a mut Learner) -> Watch<'a> {
        let olds = terms.reachable(&learner.probes()).into_iter().filter_map(|term| {
            match terms.as_symbol(term) {
                Some(Symbol::Old(var)) => Some(var),
                _ => None,
            }
        });
        let remembered = olds.collect();
        let (mut groups, mut executed) = (learner.probe_groups(), Vec::new());
        let first_extra = groups[1].len() - learner.extras.len();
        for (at, fact) in groups[1][first_extra..].iter_mut().enumerate() {
            let needs_machine = |&part: &Term| {
                matches!(
                    terms.op(part),
                    Op::Same
                        | Op::Apply(
                            Func::Forall(_)
                                | Func::Partial(_)
                                | Func::Returns(_)
                                | Func::Output(..)
                        )
                )
            };
            if terms.reachable(&[*fact]).iter().any(needs_machine) {
                executed.extend(expression(terms, *fact).map(|expr| (at, expr, 0)));
                *fact = Term::TRUE;
            }
        }
        let evaluators = groups.map(|probes| Evaluator::new(terms, &probes));
        Watch { remembered, executed, learner, evaluators, old: FxHashMap::default(), states: 0 }
    }
}

impl Watch<'_> {
    /// Drops the candidates that are false in this state, and the guesses that cost too much to tell.
    fn execute(&mut self, machine: &Machine<'_>, refuted: &mut Vec<(HintId, Term)>) {
        if self.executed.is_empty() {
            return;
        }
        let (mut machine, extras) = (machine.fork(), &mut self.learner.extras);
        machine.old = self.old.clone();
        self.executed.retain_mut(|(at, expr, exhausted)| {
            machine.fuel = CALL_FUEL;
            let (holds, (fact, hint, standing)) = (machine.holds(expr), &mut extras[*at]);
            *exhausted = if holds.is_err() { *exhausted + 1 } else { 0 };
            if holds == Ok(false) {
                refuted.extend(hint.map(|hint| (hint, *fact)));
            }
            *standing &= holds != Ok(false) && (hint.is_some() || *exhausted < MAX_EXHAUSTED);
            *standing && *exhausted < MAX_EXHAUSTED
        });
    }
}

struct Tracer<'a> {
    terms: &'a Terms,
    subject: (&'a Program, &'a Product),
    hints: &'a mut Hints,
    watches: Vec<Watch<'a>>,
    evaluations: usize,
    random: fastrand::Rng,
}

impl Observer for Tracer<'_> {
    fn at_head(&mut self, repeat: &Loop, trips: usize, machine: &Machine<'_>) {
        let Some((fused, watch)) = repeat.fused().map(|at| (at, &mut self.watches[at])) else {
            return;
        };
        watch.states += 1;
        if watch.states > STATES_PER_RUN {
            return;
        }
        if trips == 0 {
            watch.old = watch.remembered.iter().map(|&var| (var, machine.value(var))).collect();
        }
        let mut refuted = Vec::new();
        if trips < EXECUTED_TRIPS {
            watch.execute(machine, &mut refuted);
        }
        let mut state = State { terms: self.terms, machine, old: &watch.old, index: Int::ZERO };
        let mut note_false = |hint: (HintId, Term), state: &mut State<'_>| {
            let values = |reads: &[Term]| Evaluator::new(self.terms, reads).run(self.terms, state);
            self.hints.note_false(self.terms, self.subject, hint, (fused, trips), values);
        };
        refuted.into_iter().for_each(|hint| note_false(hint, &mut state));
        let Some(scalars) = watch.evaluators[0].run(self.terms, &mut state) else { return };
        watch.learner.scalars.admit(&scalars);
        self.evaluations += scalars.len();

        // Cells differ where they were last written, and ranges end near the scalars' values.
        let mut indices: Vec<Int> = watch
            .learner
            .classes
            .arrays()
            .filter_map(|var| machine.value(var).cells()?.last_written.clone())
            .collect();
        indices.sort_unstable();
        indices.dedup();
        self.random.shuffle(&mut indices);
        indices.truncate(PROBED_CELLS.0);
        let numbers = &scalars[..watch.learner.scalars.numbers().len()];
        for _ in 0..if watch.learner.cells.probes().next().is_some() { PROBED_CELLS.1 } else { 1 } {
            let near = self.random.choice(numbers).cloned().unwrap_or_default();
            indices.push(&near + &self.random.i64(-2..=2).into());
        }
        for index in indices {
            state.index = index;
            if let Some(values) = watch.evaluators[1].run(self.terms, &mut state) {
                watch
                    .learner
                    .admit_at_index(&values, |hint, fact| note_false((hint, fact), &mut state));
                self.evaluations += values.len();
            }
        }
    }
}

struct State<'a> {
    terms: &'a Terms,
    machine: &'a Machine<'a>,
    old: &'a FxHashMap<Var, Value>,
    index: Int,
}

impl Interpretation for State<'_> {
    fn scalar(&mut self, term: Term, args: &[Int]) -> Int {
        match self.terms.op(term) {
            Op::Apply(Func::Source(function)) => {
                self.machine.input.call(self.machine.names.function_name(*function), args)
            }
            Op::Apply(Func::Pair) => pair(&args[0], &args[1]),
            _ => self.cell(term, term, &Int::ZERO),
        }
    }

    fn cell(&mut self, _: Term, array: Term, index: &Int) -> Int {
        let (names, input) = (self.machine.names, self.machine.input);
        match self.terms.as_symbol(array) {
            Some(Symbol::Current(var)) => self.machine.value(var).at(index, input),
            Some(Symbol::Old(var)) => self.old[&var].at(index, input),
            Some(Symbol::Input(slot)) => Value::initial(names.start(slot), input).at(index, input),
            _ => self.index.clone(),
        }
    }
}
