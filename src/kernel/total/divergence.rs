//! The rules that show a run on one input to go on for ever.

use std::collections::BTreeSet;

use super::endless_call::{State, endless_call};
use super::names::own_formula;
use super::trip::Trip;
use crate::certificate::{Divergence, Keep, LoopName, Part, Recurrence, Refutation};
use crate::core::{
    Expr, Loop, Machine, Names, Observer, Program, Sort, Start, Stmt, Value, Var, each_statement,
    mentioned,
};
use crate::kernel::counterexample::of_formula;
use crate::kernel::prover::Prover;
use crate::kernel::rejection::{Error, Fault, Obligation};
use crate::kernel::slice::slice;
use crate::lang::budget::{Deadline, OutOfTime};
use crate::lang::interp::Input;
use crate::lang::source::Span;
use crate::lang::version::Version;

/// Evidence that a version runs for ever on an input. Only [`diverges`] makes it.
#[derive(Clone, Debug)]
pub(crate) struct NeverFinishes {
    pub(crate) version: Version,
    pub(crate) input: Input,
    pub(crate) divergence: Divergence,
    /// The condition of the loop, or the head of the recursive definition.
    pub(crate) span: Span,
    /// The scalars that matter, at the trip or the call that the divergence names.
    pub(crate) state: State,
    _checked: (),
}

/// Checks each divergence of a refutation.
pub(crate) fn diverges(
    prover: &mut Prover,
    program: &Program,
    Refutation { input, divergences }: &Refutation,
) -> Result<Vec<NeverFinishes>, Error> {
    // Obligations take what is not given to be 0, so the runs must too, even of a seeded input.
    let input = &Input::from_entries(input.entries());
    let mut check = |divergence: &Divergence| {
        let (version, (span, state)) = match divergence {
            Divergence::Loop(name, trip, recurrence) => {
                (name.version, endless_loop(prover, program, input, (*name, *trip), recurrence)?)
            }
            Divergence::Call(callee, call, facts) => {
                (callee.version, endless_call(prover, program, input, (callee, *call), facts)?)
            }
        };
        prover.confirm_rewrites(&program.names)?;
        let (input, divergence) = (input.clone(), divergence.clone());
        Ok(NeverFinishes { version, input, divergence, span, state, _checked: () })
    };
    let numbered = divergences.iter().enumerate();
    numbered
        .map(|(at, own)| check(own).map_err(|error: Error| error.moved_to(Part::Step(at))))
        .collect()
}

/// ```text
///  on the input, S_p comes to the head of W in the state σ      W never ends from σ
///  ──────────────────────────────────────────────────────────────────────────────── diverge
///                          S_p does not end on the input
/// ```
fn endless_loop(
    prover: &mut Prover,
    program: &Program,
    input: &Input,
    (name, trip): (LoopName, usize),
    recurrence: &Recurrence,
) -> Result<(Span, State), Error> {
    let deadline = prover.session.deadline;
    let (code, mut found) = (program.code(name.version), None);
    each_statement(code, &mut |stmt| match stmt {
        Stmt::Loop(repeat) if repeat.name() == Some(name) => found = Some((stmt, &**repeat)),
        _ => {}
    });
    let (stmt, repeat) = found.ok_or(Fault::NoSuchLoop(name))?;
    let mut machine = Machine::new(&program.names, input, u64::MAX, deadline);
    if !advance(&mut machine, code, name, trip) {
        deadline.check()?;
        return Err(Fault::NotReached.into());
    }
    let vars = deciding(&program.names, stmt, deadline)?;
    let shown = |var: &Var| match (program.names.start(var.slot()), machine.value(*var)) {
        (Start::Zero(_), _) | (_, Value::Array(_)) => None,
        (_, Value::Int(value)) => Some((program.names.spell(var.slot(), ""), value)),
    };
    let state = vars.iter().filter_map(shown).collect();
    match recurrence {
        Recurrence::Period(trips) => period(machine, (stmt, name), &vars, *trips, deadline)?,
        Recurrence::Set(facts) => {
            let lower = |fact| own_formula(program, &program.names, name.version, fact, Sort::Bool);
            let facts: Result<Vec<Expr>, Fault> = facts.iter().map(lower).collect();
            recurrent_set(prover, machine, repeat, &facts?)?;
        }
    }
    Ok((repeat.span, state))
}

/// Runs `code` until the loop is about to make this trip, and says whether it got there.
pub(crate) fn advance(
    machine: &mut Machine<'_>,
    code: &[Stmt],
    name: LoopName,
    trip: usize,
) -> bool {
    struct Countdown(LoopName, usize);
    impl Observer for Countdown {
        fn at_head(&mut self, _: &Loop, _: usize, _: &Machine<'_>) {}

        fn stops_before_trip(&mut self, repeat: &Loop) -> bool {
            self.1 -= usize::from(repeat.name() == Some(self.0));
            self.1 == 0
        }
    }
    let mut countdown = Countdown(name, trip);
    trip > 0 && machine.run(code, &mut countdown).is_err() && countdown.1 == 0
}

/// The variables that a loop's condition depends on, over any number of trips.
pub(crate) fn deciding(
    names: &Names,
    repeat: &Stmt,
    deadline: Deadline,
) -> Result<BTreeSet<Var>, OutOfTime> {
    let (code, mut vars) = (std::slice::from_ref(repeat), BTreeSet::new());
    repeat.expressions().for_each(|cond| cond.each_var(&mut |var| _ = vars.insert(var)));
    vars.extend(mentioned(&slice(code, names, vars.clone(), Keep::Assumes, deadline)?));
    Ok(vars)
}

pub(crate) fn same_values(left: &Machine<'_>, right: &Machine<'_>, vars: &BTreeSet<Var>) -> bool {
    vars.iter().all(|&var| left.value(var).same(&right.value(var), left.input))
}

/// ```text
///  from σ, W makes k > 0 trips and comes to σ'      σ = σ' on all that c depends on
///  ──────────────────────────────────────────────────────────────────────────────── period
///                                W never ends from σ
/// ```
///
/// Those variables take the same values again in each later round, unless a trip does not end.
fn period(
    start: Machine<'_>,
    (repeat, name): (&Stmt, LoopName),
    vars: &BTreeSet<Var>,
    trips: usize,
    deadline: Deadline,
) -> Result<(), Error> {
    let (mut later, code) = (start.clone(), std::slice::from_ref(repeat));
    let arrives = trips > 0 && advance(&mut later, code, name, trips.saturating_add(1));
    deadline.check()?;
    if arrives && same_values(&start, &later, vars) { Ok(()) } else { Err(Fault::NoRepeat.into()) }
}

/// ```text
///  σ satisfies R ∧ c      {R ∧ c} B {R ∧ c}, with all that B leaves alone as it is in σ
///  ──────────────────────────────────────────────────────────────────────────────────── recur
///                                 W never ends from σ
/// ```
///
/// The triple is of partial correctness, which is enough: if a trip does not end, nor does `W`.
fn recurrent_set(
    prover: &mut Prover,
    mut machine: Machine<'_>,
    repeat: &Loop,
    facts: &[Expr],
) -> Result<(), Error> {
    let names = machine.names;
    if !facts.iter().all(|fact| machine.holds(fact) == Ok(true)) {
        prover.session.deadline.check()?;
        return Err(Fault::OutsideTheSet.into());
    }
    let trip = Trip::of(&mut prover.terms, &machine, repeat, facts, prover.session.deadline)?;
    let violation = trip.escapes(&mut prover.terms, &vec![true; facts.len()]);
    prover.refute(names, violation, (Part::Leaf, Obligation::Consecution), |terms, model| {
        (Part::Leaf, of_formula(terms, names, model, violation))
    })
}
