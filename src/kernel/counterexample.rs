//! Says, in the scenario's names, what state breaks an obligation. No proof rests on this.

use indexmap::IndexSet;

use super::conditions::{Annotations, Conditions, generate};
use super::invariant::Invariant;
use super::product::Product;
use super::rejection::Counterexample;
use super::theory::Contract;
use crate::certificate::{Part, Relation};
use crate::core::{Executor, Names, Op, Program, Slot, Sort, Symbol, Term, Terms, Unbound, reify};
use crate::effort::kernel::SHOWN_VALUES;
use crate::lang::budget::Deadline;
use crate::lang::int::Int;
use crate::lang::syntax::print;
use crate::solver::Model;

fn valued(terms: &Terms, model: &Model, labelled: Vec<(String, Term)>) -> Vec<(String, Int)> {
    let (labels, roots): (Vec<String>, Vec<Term>) = labelled.into_iter().unzip();
    labels.into_iter().zip(model.values(terms, &roots).unwrap_or_default()).collect()
}

/// The values of the scalars that a formula reads.
pub(super) fn of_formula(
    terms: &Terms,
    names: &Names,
    model: &Model,
    formula: Term,
) -> Counterexample {
    let label = |term| match terms.as_symbol(term).filter(|_| terms.sort(term) != Sort::Array)? {
        Symbol::Input(slot) => Some((names.spell(slot, ""), term)),
        Symbol::Current(var) => Some((names.spell(var.slot(), ""), term)),
        Symbol::Havoc(_, var) => Some((format!("{} after its loop", names.spell_var(var)), term)),
        _ => None,
    };
    let scalars = terms.reachable(&[formula]).into_iter().filter_map(label).take(SHOWN_VALUES);
    let before = valued(terms, model, scalars.collect());
    Counterexample { before, after: Vec::new(), input: model.input(terms, names) }
}

/// As [`of_formula`], with the final values of an output that lacks its relation.
pub(super) fn of_output(
    terms: &mut Terms,
    names: &Names,
    model: &Model,
    formula: Term,
    (relation, slot, values): (Relation, Slot, &[Term]),
) -> Counterexample {
    let index = terms.symbol(Symbol::Observed, Sort::Int);
    let subscript = match model.values(terms, &[index]) {
        Some(index) if names.sort(slot) == Sort::Array => format!("[{}]", index[0]),
        _ => String::new(),
    };
    let finals = relation.versions().into_iter().zip(values).map(|(version, &value)| {
        (names.spell_var(slot.of(version)) + &subscript, terms.cell(value, index))
    });
    let finals = finals.collect();
    Counterexample {
        after: valued(terms, model, finals),
        ..of_formula(terms, names, model, formula)
    }
}

/// The first claim that the model breaks, and how.
pub(crate) fn of_outputs(
    terms: &mut Terms,
    product: &Product,
    conditions: &Conditions,
    model: &Model,
) -> (Part, Counterexample) {
    let (names, formula) = (product.names(), conditions.goal_violation);
    let goals: Vec<Term> = conditions.finals.iter().map(|end| end.goal).collect();
    let broken = model.values(terms, &goals).and_then(|holds| holds.iter().position(Int::is_zero));
    let Some(end) = broken.map(|at| &conditions.finals[at]) else {
        return (Part::Leaf, of_formula(terms, names, model, formula));
    };
    let output = (product.claims()[end.claim].relation, end.slot, &*end.values);
    (Part::Claim(end.claim), of_output(terms, names, model, formula, output))
}

/// The scalars, cells and calls in some terms over placeholders, with their names.
pub(crate) fn reads(
    terms: &Terms,
    (program, names): (&Program, &Names),
    roots: &[Term],
) -> (Vec<String>, Vec<Term>) {
    let is_read = |&term: &Term| {
        matches!(terms.op(term), Op::Symbol(_) | Op::Select | Op::Apply(_))
            && terms.sort(term) != Sort::Array
    };
    let reads: IndexSet<Term> =
        roots.iter().flat_map(|&root| terms.reachable(&[root])).filter(is_read).collect();
    let label = |term| Some((print::expr(&reify(terms, program, names, term)?), term));
    reads.into_iter().filter_map(label).take(SHOWN_VALUES).unzip()
}

/// The conjunct that the model breaks at the condition with this position, and what that reads.
pub(crate) fn of_invariant(
    terms: &mut Terms,
    (program, product): (&Program, &Product),
    (invariants, suspect): (&[Invariant], Option<Term>),
    (position, fused): (usize, usize),
    model: &Model,
) -> (Part, Counterexample) {
    let names = product.names();
    let conjuncts = suspect.map_or_else(|| invariants[fused].conjuncts(terms), |only| vec![only]);
    // The same terms are generated again, so the model fits them.
    let probe = |terms: &mut Terms, wanted: Vec<Term>| {
        let mut probes = vec![Vec::new(); invariants.len()];
        probes[fused] = wanted;
        let annotations =
            Annotations { probes: &probes, probes_heads: true, ..Annotations::of(invariants) };
        let mut conditions = generate(terms, product, annotations, Deadline::NEVER).ok()?;
        Some(conditions.inductive.swap_remove(position))
    };
    let holds = probe(terms, conjuncts.clone()).and_then(|step| model.values(terms, &step.probes));
    let Some(broken) = holds.and_then(|holds| holds.iter().position(Int::is_zero)) else {
        return (Part::Pairing(fused), Counterexample::default());
    };
    let mut executor = Executor::new(terms, names, Unbound::Placeholder, Deadline::NEVER);
    let conds = product.loops()[fused].members.iter().map(|own| executor.evaluate(&own.active));
    let roots: Vec<Term> = std::iter::once(conjuncts[broken]).chain(conds).collect();
    let (labels, reads) = reads(terms, (program, names), &roots);
    let mut state =
        Counterexample { input: model.input(terms, names), ..Counterexample::default() };
    if let Some(step) = probe(terms, reads) {
        let show =
            |probes: Vec<Term>| valued(terms, model, labels.iter().cloned().zip(probes).collect());
        (state.before, state.after) = match step.on_entry {
            true => (show(step.probes), Vec::new()),
            false => (show(step.at_head), show(step.probes)),
        };
    }
    (Part::Conjunct(fused, broken), state)
}

/// The scalar inputs and outputs of calls that break a contract.
pub(super) fn of_contract(
    terms: &mut Terms,
    names: &Names,
    contract: &Contract<Term>,
    model: &Model,
) -> Counterexample {
    let (mut before, mut after) = (Vec::new(), Vec::new());
    for (call, &(version, callee)) in
        contract.arbitrary_calls(terms, names).into_iter().zip(&contract.calls)
    {
        let (callee, outputs) = (names.procedure(callee), call.outputs(terms, names));
        let old = format!("@old_{version}");
        before.extend(callee.inputs.iter().map(|&slot| names.spell(slot, &old)).zip(call.1));
        after.extend(
            callee.outputs.iter().map(|slot| names.spell_var(slot.of(version))).zip(outputs),
        );
    }
    let [before, after] = [before, after].map(|mut values| {
        values.retain(|(_, value)| terms.sort(*value) != Sort::Array);
        valued(terms, model, values)
    });
    Counterexample { before, after, input: None }
}
