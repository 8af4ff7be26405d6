//! Reads a counted loop as folds: for one variable, a step that is applied at each index of a range.
//!
//! The index is that of the cells that the step uses, not the loop's own counter. So loops that
//! count from elsewhere, or the other way, have the same step and the same range.

use rustc_hash::FxHashMap;

use super::loop_summary::Summarise;
use crate::core::{Executor, Func, Loop, Op, Sort, Symbol, Term, Terms, Unbound, Var};
use crate::lang::budget::OutOfTime;
use crate::lang::int::Int;

/// The variable's value before a step.
const STATE: Symbol = Symbol::Bound(0);
const INDEX: Symbol = Symbol::Bound(1);
const OTHER_INDEX: Symbol = Symbol::Bound(2);
/// The number of trips made so far.
const TRIP: Symbol = Symbol::Bound(3);

pub(crate) struct Fold {
    pub(crate) var: Var,
    /// A function of `STATE` and `INDEX`, and otherwise of the input alone.
    pub(crate) step: Term,
    pub(crate) ascends: bool,
    /// The variable's entry value, the lowest index, and the highest.
    args: [Term; 3],
}

/// The folds of a loop. It must be inside no other, since a step is fixed by the input.
pub(crate) fn folds(outer: &mut Executor<'_>, repeat: &Loop) -> Result<Vec<Fold>, OutOfTime> {
    let mut inner = Executor::new(outer.terms, outer.names, Unbound::Placeholder, outer.deadline);
    let cond = inner.evaluate(&repeat.cond);
    let changes = inner.branch(cond, &repeat.body, &mut Summarise)?;
    let next: FxHashMap<Var, Term> = changes.iter().copied().collect();
    let roots: Vec<Term> = changes.iter().map(|change| change.1).chain([cond]).collect();

    let trip = outer.terms.symbol(TRIP, Sort::Int);
    let (mut on_trip, mut counters) = (FxHashMap::default(), Vec::new());
    for current in outer.terms.reachable(&roots) {
        let Some(Symbol::Current(var)) = outer.terms.as_symbol(current) else { continue };
        let entry = outer.value(var);
        let terms = &mut *outer.terms;
        let value = match next.get(&var).map(|&next| stride(terms, current, next)) {
            None => entry,
            // It keeps a placeholder of its own, so that two such variables cannot cancel.
            Some(None) => current,
            Some(Some(stride)) => {
                let counter = terms.add_scaled(entry, &stride, trip);
                counters.push(counter);
                counter
            }
        };
        on_trip.insert(current, value);
    }
    let cond = outer.terms.substitute(&[cond], |_, term| on_trip.get(&term).copied())[0];
    let Some(last) = last_trip(outer.terms, cond, trip) else { return Ok(Vec::new()) };

    let mut found = Vec::new();
    for (var, next) in changes {
        outer.deadline.check()?;
        let entry = outer.value(var);
        let terms = &mut *outer.terms;
        let state = terms.symbol(STATE, terms.sort(next));
        let step = terms.substitute(&[next], |terms, term| match terms.as_symbol(term)? {
            Symbol::Current(own) if own == var => Some(state),
            _ => on_trip.get(&term).copied(),
        })[0];
        if terms.mentions(&[step], |symbol| matches!(symbol, Symbol::Current(_))) {
            continue;
        }
        // On trip t the index is `first + sign * t`.
        let Some((first, sign)) = index(terms, step, &counters, trip) else { continue };
        let index = terms.symbol(INDEX, Sort::Int);
        let distance = terms.sub(index, first);
        let trip_at_index = terms.add_scaled(Term::ZERO, &sign, distance);
        let step = terms.replace(step, trip, trip_at_index);
        let (end, ascends) = (terms.add_scaled(first, &sign, last), sign == Int::ONE);
        let args = if ascends { [entry, first, end] } else { [entry, end, first] };
        found.push(Fold { var, step, ascends, args });
    }
    Ok(found)
}

impl Fold {
    /// The variable's final value, if the steps were taken in this direction.
    pub(crate) fn result(&self, terms: &mut Terms, ascends: bool) -> Term {
        terms.apply(Func::Fold { step: self.step, ascends }, terms.sort(self.step), &self.args)
    }

    /// That the steps at some two indices give another value when their order is changed.
    pub(crate) fn order_matters(&self, terms: &mut Terms) -> Term {
        let state = terms.symbol(STATE, terms.sort(self.step));
        let [one, other] = [INDEX, OTHER_INDEX].map(|symbol| terms.symbol(symbol, Sort::Int));
        let [left, right] = [[one, other], [other, one]].map(|order| {
            order.into_iter().fold(state, |value, at| {
                terms.substitute(&[self.step], |terms, term| match terms.as_symbol(term)? {
                    STATE => Some(value),
                    INDEX => Some(at),
                    _ => None,
                })[0]
            })
        });
        let same = terms.agree(left, right);
        terms.not(same)
    }
}

/// The constant that every trip adds to a variable.
fn stride(terms: &mut Terms, current: Term, next: Term) -> Option<Int> {
    let gap = (terms.sort(current) == Sort::Int).then(|| terms.sub(next, current))?;
    terms.constant(gap).cloned()
}

/// A sum as `rest + sign * trip`, where no trip changes the rest, and the sign is 1 or -1.
fn in_unit_steps(terms: &mut Terms, sum: Term, trip: Term) -> Option<(Term, Int)> {
    let sign = Some(terms.linear(sum).coefficient(trip)).filter(|sign| sign.abs() == Int::ONE)?;
    let rest = terms.add_scaled(sum, &-&sign, trip);
    let varies =
        terms.mentions(&[rest], |symbol| matches!(symbol, Symbol::Bound(_) | Symbol::Current(_)));
    (!varies).then_some((rest, sign))
}

/// The number of the last trip, if the condition fixes it in advance and the loop finishes.
fn last_trip(terms: &mut Terms, cond: Term, trip: Term) -> Option<Term> {
    let (atom, positive) = terms.literal(cond);
    let minus_one = terms.int(-1);
    if let Some([sum]) = terms.matches(atom, &Op::IsZero).filter(|_| !positive) {
        let (rest, sign) = in_unit_steps(terms, sum, trip)?;
        return Some(terms.add_scaled(minus_one, &-&sign, rest));
    }
    let [sum] = terms.matches(atom, &Op::NonNegative)?;
    let slack = if positive { sum } else { terms.sub(minus_one, sum) };
    let (last, sign) = in_unit_steps(terms, slack, trip)?;
    sign.is_negative().then_some(last)
}

/// The lowest argument of a call, or index into the first array, or else a counter. Any choice is
/// right, and this one seldom depends on how the loop counts.
fn index(terms: &mut Terms, step: Term, counters: &[Term], trip: Term) -> Option<(Term, Int)> {
    let mut uses: Vec<(Term, Int, Term)> = Vec::new();
    for term in terms.reachable(&[step]) {
        let (table, indices) = match (terms.op(term), terms.args(term)) {
            (Op::Select | Op::Store, args) => (terms.history(args[0])[0], &args[1..2]),
            (Op::Apply(Func::Source(_)), args) => (Term::TRUE, args),
            _ => continue,
        };
        uses.extend(indices.iter().map(|&at| (table, terms.linear(at).constant, at)));
    }
    uses.sort_unstable();
    let mut candidates = uses.iter().map(|each| each.2).chain(counters.iter().copied());
    candidates.find_map(|sum| in_unit_steps(terms, sum, trip))
}
