//! A trip of a counted loop, and the state before any earlier trip as a function of the counters.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::entry::Entries;
use crate::core::{
    Executor, Expr, Func, Ghost, Loop, Names, Op, Operator, Sort, Symbol, Term, Terms, Unbound,
    expression, mentioned, written,
};
use crate::effort::guessing::{MAX_SURVEYED_TERMS, MAX_VARIABLES};
use crate::lang::budget::{Deadline, OutOfTime};
use crate::lang::int::Int;
use crate::tactics::skim::{Skim, conjuncts, contains, outcomes, step, stores};

/// A live variable that the loop modifies.
#[derive(Clone, Copy)]
pub(super) struct Moving {
    pub(super) current: Term,
    /// Its value on entry.
    pub(super) old: Term,
    /// Its value after a whole trip.
    pub(super) next: Term,
    /// Its value after any trip, also one that leaves the loop early.
    pub(super) last: Term,
}

pub(super) struct Trip<'a> {
    pub(super) terms: &'a mut Terms,
    names: &'a Names,
    pub(super) each: Term,
    /// Those that each whole trip moves by a constant, the smallest step first. There is one.
    pub(super) counters: Vec<(Moving, Int)>,
    pub(super) scalars: Vec<Moving>,
    pub(super) arrays: Vec<Moving>,
    pub(super) cond: Term,
    /// The part of the condition that no counter decides: that no trip has left early.
    pub(super) going: Term,
    /// That this trip is whole.
    pub(super) goes_on: Term,
    /// The scalars that are known in terms of the counters.
    pub(super) solved: FxHashMap<Term, Term>,
    /// Set once a cell is found to depend on an earlier trip's result that is not solved.
    pub(super) is_recurrent: bool,
}

/// A term that each trip moves by a constant, and which so tells the trips apart.
#[derive(Clone)]
pub(super) struct Index {
    pub(super) current: Term,
    pub(super) old: Term,
    pub(super) stride: Int,
}

impl<'a> Trip<'a> {
    /// `None` if the loop has no counter, or is too large.
    pub(super) fn new(
        terms: &'a mut Terms,
        names: &'a Names,
        (repeat, live): (&Loop, &FixedBitSet),
        entries: &Entries,
        deadline: Deadline,
    ) -> Result<Option<Trip<'a>>, OutOfTime> {
        let entry = |var| entries.0.get(&(repeat.fused()?, var)).copied();
        let (modified, mut used) = (written(&repeat.body), mentioned(&repeat.body));
        repeat.cond.each_var(&mut |var| _ = used.insert(var));
        let mut executor = Executor::new(terms, names, Unbound::Placeholder, deadline);
        for (var, value) in used.difference(&modified).filter_map(|&var| Some((var, entry(var)?))) {
            executor.assign(var, value);
        }
        let vars = Vec::from_iter(modified.into_iter().filter(|var| live.contains(var.index())));
        let current = Vec::from_iter(vars.iter().map(|&var| executor.value(var)));
        let cond = executor.evaluate(&repeat.cond);
        let after = |executor: &mut Executor<'_>, cond| {
            let changes = executor.branch(cond, &repeat.body, &mut Skim::default())?;
            let changes = BTreeMap::from_iter(changes);
            let values =
                vars.iter().zip(&current).map(|(var, own)| *changes.get(var).unwrap_or(own));
            Ok(spelt_out(executor.terms, &values.collect::<Vec<_>>()))
        };
        let last: Vec<Term> = after(&mut executor, cond)?;
        let table = &mut *executor.terms;
        if vars.len() > MAX_VARIABLES
            || table.nearest(&last, MAX_SURVEYED_TERMS).len() >= MAX_SURVEYED_TERMS
        {
            return Ok(None);
        }
        let mut latches = conjuncts(table, cond);
        latches.retain(|&part| {
            let mut read =
                (0..vars.len()).filter(|&at| contains(table, part, current[at])).peekable();
            read.peek().is_some() && read.all(|at| step(table, current[at], last[at]).is_none())
        });
        let going = table.and(&latches);
        let goes_on = replaced(table, going, &current.iter().copied().zip(last.clone()).collect());
        let whole = table.and(&[cond, goes_on]);
        let next = after(&mut executor, whole)?;

        let each = executor.terms.symbol(Symbol::Each, Sort::Int);
        let (counters, scalars, arrays, solved) = Default::default();
        let mut trip = Trip {
            terms,
            names,
            each,
            counters,
            scalars,
            arrays,
            cond,
            going,
            goes_on,
            solved,
            is_recurrent: false,
        };
        for (at, &var) in vars.iter().enumerate() {
            let sort = names.sort(var.slot());
            let old = entry(var).unwrap_or_else(|| trip.terms.symbol(Symbol::Old(var), sort));
            let moving = Moving { current: current[at], old, next: next[at], last: last[at] };
            let gap = trip.terms.difference(moving.next, moving.current);
            match sort {
                Sort::Array => trip.arrays.push(moving),
                Sort::Int if gap.summands.is_empty() && !gap.constant.is_zero() => {
                    trip.counters.push((moving, gap.constant));
                }
                _ => trip.scalars.push(moving),
            }
        }
        if trip.counters.is_empty() {
            trip.take_cursors();
        }
        trip.counters.sort_by_key(|(_, step)| (step.abs(), step.is_negative()));
        Ok((!trip.counters.is_empty()).then_some(trip))
    }

    /// A cursor always advances, but may skip cells. Where it skips only those that make no
    /// difference, the loop computes what it would with a unit step.
    fn take_cursors(&mut self) {
        for own in std::mem::take(&mut self.scalars) {
            let always_moves = !outcomes(self.terms, own.next).contains(&own.current);
            match step(self.terms, own.current, own.next).filter(|_| always_moves) {
                Some(step) => self.counters.push((own, sign(&step))),
                None => self.scalars.push(own),
            }
        }
    }

    pub(super) fn moves(&self, term: Term) -> bool {
        self.counters.iter().any(|(counter, _)| contains(self.terms, term, counter.current))
    }

    /// How far the first counter has moved, and its step.
    pub(super) fn distance(&mut self) -> (Term, Int) {
        let (counter, step) = self.counters[0].clone();
        (self.terms.sub(counter.current, counter.old), step)
    }

    /// The whole trips so far.
    pub(super) fn count(&mut self) -> Term {
        let (distance, step) = self.distance();
        let (forwards, step) =
            (self.terms.add_scaled(Term::ZERO, &sign(&step), distance), self.terms.int(step.abs()));
        self.terms.div(forwards, step)
    }

    /// The term with what is solved filled in. A cell that the loop writes is read as it is now if
    /// an earlier trip has written it, and otherwise as it was on entry.
    pub(super) fn filled_in(&mut self, term: Term) -> Term {
        let term = replaced(self.terms, term, &self.solved);
        let mut reads = FxHashMap::default();
        for read in self.terms.reachable(&[term]) {
            let Some([from, index]) = self.terms.matches(read, &Op::Select) else { continue };
            let Some(&array) = self.arrays.iter().find(|own| own.current == from) else { continue };
            let is_behind = stores(self.terms, array.next).into_iter().all(|[written, _]| {
                let gap = self.terms.difference(index, written);
                let stride = self.stride(written).filter(|_| gap.summands.is_empty());
                stride.is_some_and(|stride| (&gap.constant * &stride).is_negative())
            });
            reads.extend((!is_behind).then_some((read, array.old)));
        }
        self.terms
            .transform(&[term], |terms, part, args| Some(terms.select(*reads.get(&part)?, args[1])))
            [0]
    }

    /// As [`Trip::filled_in`], if that leaves no scalar but the counters.
    pub(super) fn closed(&mut self, term: Term) -> Option<Term> {
        let term = self.filled_in(term);
        let is_open = self.scalars.iter().any(|own| contains(self.terms, term, own.current))
            || self.terms.mentions(&[term], |symbol| matches!(symbol, Symbol::Havoc(..)));
        (!is_open).then_some(term)
    }

    /// The term as it was a trip ago.
    pub(super) fn before(&mut self, term: Term) -> Term {
        let back = self.counters.iter().map(|(own, step)| {
            (own.current, self.terms.add_scaled(own.current, &-step, Term::ONE))
        });
        let back = back.collect();
        replaced(self.terms, term, &back)
    }

    fn stride(&self, term: Term) -> Option<Int> {
        let mut stride = Int::ZERO;
        for (part, coefficient) in self.terms.linear(term).summands {
            match self.counters.iter().find(|(counter, _)| counter.current == part) {
                Some((_, step)) => stride = &stride + &(&coefficient * step),
                None if self.moves(part) => return None,
                None => {}
            }
        }
        Some(stride).filter(|stride| !stride.is_zero())
    }

    pub(super) fn index(&mut self, current: Term) -> Option<Index> {
        let olds = self.counters.iter().map(|(own, _)| (own.current, own.old)).collect();
        let stride = self.stride(current)?;
        Some(Index { current, old: replaced(self.terms, current, &olds), stride })
    }

    /// The first moving index or argument in a term, or else the first counter. In terms of that,
    /// loops that count differently say the same of a cell.
    pub(super) fn pivot(&mut self, term: Term) -> Index {
        let reads =
            self.terms.reachable(&[term]).into_iter().filter(|&part| {
                matches!(self.terms.op(part), Op::Select | Op::Apply(Func::Source(_)))
            });
        let mut args: Vec<Term> = reads.flat_map(|read| self.terms.args(read).to_vec()).collect();
        args.retain(|&arg| {
            self.stride(arg).is_some_and(|own| own.abs() == self.counters[0].1.abs())
        });
        let first = args.first().copied().unwrap_or(self.counters[0].0.current);
        self.index(first).expect("it has a stride")
    }

    /// The term on the trip at which the index is the arbitrary one.
    pub(super) fn at_each(&mut self, term: Term, index: &Index) -> Term {
        let terms = &mut *self.terms;
        let (distance, stride) = (terms.sub(self.each, index.old), terms.int(index.stride.clone()));
        let then = self.counters.iter().map(|(own, step)| {
            let (scale, moved) = match step.remainder(&index.stride).is_zero() {
                true => (step.quotient(&index.stride), distance),
                false => (step.clone(), terms.div(distance, stride)),
            };
            (own.current, terms.add_scaled(own.old, &scale, moved))
        });
        let then = then.collect();
        replaced(terms, term, &then)
    }

    /// The values that the index has passed, as `low..high`, and that the arbitrary one is on its grid.
    pub(super) fn range(&mut self, index: &Index) -> (Term, Term, Term) {
        let terms = &mut *self.terms;
        let (distance, stride) = (terms.sub(self.each, index.old), terms.int(index.stride.abs()));
        let rest = terms.rem(distance, stride);
        let is_met = terms.equal(rest, Term::ZERO);
        match index.stride.is_negative() {
            true => (terms.add(index.current, Term::ONE), terms.add(index.old, Term::ONE), is_met),
            false => (index.old, index.current, is_met),
        }
    }

    /// A quantifier or a sum, whose variable stands for the arbitrary index in the body.
    pub(super) fn bind(&mut self, binder: fn(u32) -> Operator, parts: [Term; 3]) -> Option<Term> {
        fn bound(expr: &Expr) -> Expr {
            match expr {
                Expr::Ghost(Ghost::Each) => Expr::apply(Operator::Bound(0), []),
                Expr::Apply(operator, parts) => {
                    Expr::Apply(*operator, parts.iter().map(bound).collect())
                }
                _ => expr.clone(),
            }
        }
        let [low, high, body] = parts.map(|part| expression(self.terms, part));
        // Those within the body are numbered from 1.
        let whole = Expr::apply(binder(0), [low?, high?, bound(&body?)]);
        Some(
            Executor::new(self.terms, self.names, Unbound::Placeholder, Deadline::NEVER)
                .evaluate(&whole),
        )
    }
}

pub(super) fn sign(value: &Int) -> Int {
    Int::small(if value.is_negative() { -1 } else { 1 })
}

pub(super) fn replaced(terms: &mut Terms, term: Term, values: &FxHashMap<Term, Term>) -> Term {
    terms.substitute(&[term], |_, part| values.get(&part).copied())[0]
}

/// The terms, with each read of an array that this trip has written as a choice of cases.
fn spelt_out(terms: &mut Terms, roots: &[Term]) -> Vec<Term> {
    terms.transform(roots, |terms, term, args| {
        (*terms.op(term) == Op::Select).then(|| terms.cell(args[0], args[1]))
    })
}
