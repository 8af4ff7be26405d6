//! The rule that shows a recursion to go on for ever.

use std::collections::BTreeSet;

use super::names::own_formula;
use super::returning::{any_call, calls_in, resolve};
use super::trip::pinned;
use crate::certificate::{Callee, Formula, Part};
use crate::core::{Expr, Machine, Program, Sort, Symbol, Value, Var};
use crate::effort::total::UNFOLDED_CALLS;
use crate::kernel::counterexample::of_formula;
use crate::kernel::prover::Prover;
use crate::kernel::rejection::{Error, Fault, Obligation};
use crate::kernel::unfold::at_call;
use crate::lang::int::Int;
use crate::lang::interp::Input;
use crate::lang::source::Span;

/// Scalars and their values.
pub(super) type State = Vec<(String, Int)>;

/// ```text
///  on the input, S_p makes the call f(x)      R(x)
///  R(y) ∧ returns f(y) ∧ no lower call of f that returns is in R ⇒ false
///  ───────────────────────────────────────────────────────────────────── diverge
///                    S_p does not end on the input
/// ```
///
/// So there is no lowest call in `R` that returns. `R` is the facts, and that each variable which
/// `f` reads and never writes is as in `f(x)`.
pub(super) fn endless_call(
    prover: &mut Prover,
    program: &Program,
    input: &Input,
    (name, number): (&Callee, usize),
    facts: &[Formula],
) -> Result<(Span, State), Error> {
    let (names, deadline) = (&program.names, prover.session.deadline);
    let callee = resolve(names, name)?;
    let (own, mut machine) =
        (names.procedure(callee), Machine::new(names, input, u64::MAX, deadline));
    machine.stops_at_call = Some(number);
    _ = machine.run(program.code(name.version), &mut ());
    deadline.check()?;
    let made = machine.unreturned.first().filter(|it| (it.number, it.callee) == (number, callee));
    let mut start = made.ok_or(Fault::NotReached)?.start(&machine, u64::MAX, deadline);

    let lower = |fact| own_formula(program, names, own.version, fact, Sort::Bool);
    let facts = facts.iter().map(lower).collect::<Result<Vec<Expr>, Fault>>()?;
    if !facts.iter().all(|fact| start.holds(fact) == Ok(true)) {
        deadline.check()?;
        return Err(Fault::OutsideTheSet.into());
    }
    let terms = &mut prover.terms;
    let call = any_call(terms, names, callee, Symbol::Current);
    let (height, mut known) = (call.height(terms), at_call(terms, names, &call, &facts));
    known.extend([call.returns(terms), call.unfolded(terms, names, true, deadline)?]);
    // Calls of other definitions are unfolded in their turn, to come round to this one.
    let mut seen = vec![call];
    for _ in 0..UNFOLDED_CALLS {
        let all = terms.and(&known);
        let Some(inner) = calls_in(terms, all).into_iter().find(|it| !seen.contains(it)) else {
            break;
        };
        if inner.0 == callee {
            let (own_height, mut inside) =
                (inner.height(terms), at_call(terms, names, &inner, &facts));
            inside.extend([inner.returns(terms), terms.less(own_height, height)]);
            let steady = own.inputs.iter().enumerate().skip(own.arity);
            let steady = steady.filter(|(_, slot)| !own.outputs.contains(slot));
            inside.extend(steady.map(|(at, _)| terms.same(inner.1[at], seen[0].1[at])));
            let inside = terms.and(&inside);
            known.push(terms.not(inside));
        } else {
            known.push(inner.unfolded(terms, names, true, deadline)?);
        }
        seen.push(inner);
    }
    let moving = own.inputs[..own.arity].iter().chain(&own.outputs);
    let moving: BTreeSet<Var> = moving.map(|slot| slot.of(own.version)).collect();
    let violation = terms.and(&known);
    let violation = pinned(terms, &start, &moving, &[violation])[0];
    prover.refute(names, violation, (Part::Leaf, Obligation::Recurrence), |terms, model| {
        (Part::Leaf, of_formula(terms, names, model, violation))
    })?;

    let definition = &program.scenario.program(name.version).definitions[&name.name];
    let params = definition.node.params().iter().zip(&own.inputs);
    let state = params.filter_map(|(param, slot)| match start.value(slot.of(own.version)) {
        Value::Int(value) => Some((param.to_string(), value)),
        Value::Array(_) => None,
    });
    let text = program.scenario.sources().slice(definition.span);
    let head = text.find(')').map_or(text.len(), |at| at + 1) as u32;
    Ok((Span { end: definition.span.start + head, ..definition.span }, state.collect()))
}
