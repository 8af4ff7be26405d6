//! What a symbolic state says of the versions' variables, as a person would write it.
//!
//! Copies that hold the same term are equal. Where the copies differ, a short value is given too,
//! in terms of what other variables hold now.

use super::tree::Fact;
use super::words::alike;
use crate::core::{Executor, Op, Program, Slot, Sort, Symbol, Term, Terms, Var, WAYS, reify};
use crate::lang::syntax::{ast, print};
use crate::lang::version::Version;

/// The terms in a value that is still worth reading.
const MAX_TERMS: usize = 16;

pub(super) fn facts(
    executor: &mut Executor<'_>,
    program: &Program,
    versions: &[Version],
    slots: &[Slot],
) -> Vec<Fact> {
    let names = executor.names;
    let copies = slots.iter().flat_map(|slot| versions.iter().map(|&own| slot.of(own)));
    let held: Vec<(Var, Term)> = copies.map(|var| (var, executor.value(var))).collect();
    let (mut agreed, mut others) = (Vec::new(), Vec::new());
    for (&slot, copies) in slots.iter().zip(held.chunks(versions.len())) {
        let classes = alike(copies.iter().map(|&(var, value)| (var.version(), value)));
        for (at, (members, value)) in classes.iter().enumerate() {
            let mut sides: Vec<_> =
                members.iter().map(|&own| names.spell_var(slot.of(own))).collect();
            if classes.len() == 1 && versions.len() > 1 {
                let is_the_users = names.start(slot).input_name().is_some();
                agreed.extend(is_the_users.then(|| Fact::Agree(names.spell(slot, ""), sides)));
                continue;
            }
            let first = (at > 0).then(|| (slot.of(classes[0].0[0]), classes[0].1));
            let mut speller =
                Speller { terms: executor.terms, program, held: &held, var: slot.of(members[0]) };
            let equation = speller.equation(*value, first).and_then(|(left, right)| {
                let text = |term| reify(speller.terms, program, names, term);
                Some((left.map(text).map(|it| it.map(|it| print::expr(&it))), text(right)?))
            });
            match equation {
                Some((None, value)) => sides.push(operand(&value)),
                Some((Some(Some(index)), value)) => {
                    others.push(Fact::Formula(format!(
                        "{}[{index}] == {}",
                        sides[0],
                        operand(&value)
                    )));
                }
                _ => {}
            }
            others.extend((sides.len() > 1).then(|| Fact::Formula(sides.join(" == "))));
        }
    }
    [agreed, others].concat()
}

/// The expression as one side of `==`.
fn operand(value: &ast::Expr) -> String {
    let text = print::expr(value);
    if text.contains(['?', '=', '<', '>', '&', '|']) { format!("({text})") } else { text }
}

/// Whether equal terms alone show that these variables would do as outputs.
pub(super) fn are_settled(
    executor: &mut Executor<'_>,
    versions: &[Version],
    slots: &[Slot],
) -> bool {
    slots.iter().all(|slot| {
        let values: Vec<Term> = versions.iter().map(|&own| executor.value(slot.of(own))).collect();
        let agree = |&(x, y): &(Version, Version)| values[x.index()] == values[y.index()];
        values.iter().all(|&value| value == values[0])
            || (values.len() == Version::ALL.len() && WAYS.iter().any(|way| way.iter().all(agree)))
    })
}

struct Speller<'a> {
    terms: &'a mut Terms,
    program: &'a Program,
    held: &'a [(Var, Term)],
    /// The variable whose value is being spelt.
    var: Var,
}

impl Speller<'_> {
    /// The value, or the index and value of an array's last write. `first` is a copy that differs.
    fn equation(
        &mut self,
        value: Term,
        first: Option<(Var, Term)>,
    ) -> Option<(Option<Term>, Term)> {
        if let Some([_, index, cell]) = self.terms.matches(value, &Op::Store) {
            let index = self.spell(index, &mut { MAX_TERMS })?;
            return Some((Some(index), self.spell(cell, &mut { MAX_TERMS })?));
        }
        let is_unchanged = self.terms.as_symbol(value) == Some(Symbol::Input(self.var.slot()));
        if is_unchanged || self.terms.sort(value) == Sort::Array {
            return None;
        }
        let plain = self.spell(value, &mut { MAX_TERMS });
        let relative =
            first.filter(|_| self.terms.sort(value) == Sort::Int).and_then(|(var, base)| {
                let difference = self.terms.sub(value, base);
                // A difference that holds the other copy's value says nothing more.
                let parts = self.terms.linear(difference).summands;
                let is_gain = parts.len() < self.terms.linear(value).summands.len();
                let difference = self.spell(difference, &mut { MAX_TERMS }).filter(|_| is_gain)?;
                let other = self.terms.symbol(Symbol::Current(var), Sort::Int);
                Some(self.terms.add(other, difference))
            });
        Some((None, relative.or(plain)?))
    }

    /// The term over variables' present values and the input, if it fits in `room` terms.
    fn spell(&mut self, term: Term, room: &mut usize) -> Option<Term> {
        *room = room.checked_sub(1)?;
        let input = match self.terms.op(term) {
            Op::Int(_) | Op::Bool(_) => return Some(term),
            Op::Symbol(Symbol::Input(slot)) if !self.program.is_assigned(*slot) => {
                return Some(term);
            }
            Op::Symbol(symbol) => Some(matches!(symbol, Symbol::Input(_)).then_some(term)),
            _ => None,
        };
        // The whole value is only put down to an earlier variable, so that no two cite each other.
        let is_whole = *room + 1 == MAX_TERMS && self.held.contains(&(self.var, term));
        let is_fit = |var: Var| var != self.var && (!is_whole || var.slot() < self.var.slot());
        let holders = self.held.iter().filter(|&&(var, value)| value == term && is_fit(var));
        if let Some(&(var, _)) = holders.min_by_key(|(var, _)| var.version() != self.var.version())
        {
            return Some(self.terms.symbol(Symbol::Current(var), self.terms.sort(term)));
        }
        input.unwrap_or_else(|| {
            let args = self.terms.args(term).to_vec();
            let args: Option<Vec<Term>> =
                args.into_iter().map(|arg| self.spell(arg, room)).collect();
            Some(self.terms.rebuild(term, &args?))
        })
    }
}
