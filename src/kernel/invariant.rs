//! A pairing's invariant, as terms.

use super::rejection::{Error, Fault};
use super::subgoal::slots_named;
use crate::certificate::{Definition, Formula, Pairing, Part};
use crate::core::{
    Executor, Expr, Ghost, Names, Program, Slot, Sort, Symbol, Term, Terms, Unbound, Var,
    lower_assertion,
};
use crate::lang::budget::Deadline;

/// What holds at the head of a fused loop that was entered. Its terms are over placeholders.
#[derive(Clone, Debug, Default)]
pub(crate) struct Invariant {
    /// Variables that equal a term. They are substituted, which is far cheaper than assuming it.
    pub(crate) definitions: Vec<(Var, Term)>,
    /// One that mentions [`Symbol::Each`] holds at every index.
    pub(crate) facts: Vec<Term>,
}

impl Invariant {
    /// The invariant as a list of conditions.
    pub(crate) fn conjuncts(&self, terms: &mut Terms) -> Vec<Term> {
        let each = terms.symbol(Symbol::Each, Sort::Int);
        let mut conjuncts = Vec::new();
        for &(var, value) in &self.definitions {
            let current = terms.symbol(Symbol::Current(var), terms.sort(value));
            let [left, right] = [current, value].map(|side| terms.cell(side, each));
            conjuncts.push(terms.equal(left, right));
        }
        conjuncts.extend(&self.facts);
        conjuncts
    }
}

/// A name with no `@` is an input that no version changes.
pub(super) fn lower_formula(
    program: &Program,
    names: &Names,
    formula: &Formula,
    sort: Sort,
) -> Result<Expr, Fault> {
    let bare = |slot: Slot| {
        let is_input = names.start(slot).input_name().is_some() && !program.is_assigned(slot);
        is_input.then_some(Expr::Ghost(Ghost::Input(slot)))
    };
    lower_assertion(&program.scenario, names, &bare, formula.expr(), sort)
        .map(|lowered| lowered.value)
        .map_err(Fault::BadName)
}

/// The invariant of each pairing.
pub(crate) fn invariants(
    terms: &mut Terms,
    program: &Program,
    names: &Names,
    pairings: &[Pairing],
    deadline: Deadline,
) -> Result<Vec<Invariant>, Error> {
    let mut executor = Executor::new(terms, names, Unbound::Placeholder, deadline);
    let mut all = Vec::new();
    for (fused, pairing) in pairings.iter().enumerate() {
        let mut invariant = Invariant::default();
        for (at, definition) in pairing.definitions.iter().enumerate() {
            deadline.check()?;
            let definition = define(&mut executor, program, definition);
            invariant.definitions.push(definition.map_err(|f| f.at(Part::Conjunct(fused, at)))?);
        }
        for (at, fact) in (pairing.definitions.len()..).zip(&pairing.facts) {
            deadline.check()?;
            let fact = lower_formula(program, names, fact, Sort::Bool);
            let fact = fact.map_err(|fault| fault.at(Part::Conjunct(fused, at)))?;
            invariant.facts.push(executor.evaluate(&fact));
        }
        all.push(invariant);
    }
    Ok(all)
}

fn define(
    executor: &mut Executor<'_>,
    program: &Program,
    Definition { variable, version, is_array, value }: &Definition,
) -> Result<(Var, Term), Fault> {
    let names = executor.names;
    let is_meant = |&slot: &Slot| {
        (names.sort(slot) == Sort::Array) == *is_array
            && names.name(slot).1 == variable.index.as_ref()
    };
    let slot = slots_named(names, variable).into_iter().find(is_meant);
    let slot = slot.ok_or_else(|| Fault::NoSuchVariable(variable.clone()))?;
    let value = executor.evaluate(&lower_formula(program, names, value, names.sort(slot))?);
    if executor.terms.mentions(&[value], |symbol| symbol == Symbol::Each) {
        return Err(Fault::ManyValues);
    }
    Ok((slot.of(*version), value))
}
