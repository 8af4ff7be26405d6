//! More models of a formula, found by changing one a little at a time.
//!
//! An evaluation costs a hundredth of a query, so a walk shows in one go much of what the solver
//! would show one model at a time.

use fastrand::Rng;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::evaluate::{Evaluator, Interpretation};
use super::model::{Model, arbitrary};
use crate::core::{Op, Sort, Term, Terms};
use crate::effort::solver::WALK;
use crate::lang::int::Int;

impl Model {
    /// The values of `roots` in other models of the formula. There are none if this one leans on
    /// a product that it gets wrong.
    pub(crate) fn neighbours(&self, terms: &Terms, roots: &[Term]) -> Vec<Vec<Int>> {
        let (formula, roots) =
            (Evaluator::new(terms, &[self.formula]), Evaluator::new(terms, roots));
        let holds = |point: &mut Point<'_>| {
            point.read.clear();
            formula.run(terms, point).is_some_and(|value| !value[0].is_zero())
        };
        let (values, read) = Default::default();
        let mut point = Point { terms, values, read, latest: self.watched.clone() };
        let (mut random, mut found) = (Rng::with_seed(0), Vec::new());
        if !holds(&mut point) || point.read.is_empty() {
            return found;
        }
        let mut movable = point.settle();
        for _ in 0..WALK.0.min(WALK.1 / formula.len()) {
            let (known, undo) = (point.values.len(), point.step(&movable, &mut random));
            if holds(&mut point) {
                movable = point.settle();
                let known = point.values.len();
                found.extend(roots.run(terms, &mut point));
                point.values.truncate(known);
            } else {
                point.values.truncate(known);
                undo.into_iter().for_each(|(at, value)| point.values[at] = value);
            }
        }
        found
    }
}

/// A symbol or a function, with the values of its arguments. Or an array, with an index.
type Place = (Op, Option<Term>, Vec<Int>);

struct Point<'a> {
    terms: &'a Terms,
    values: IndexMap<Place, Int, FxBuildHasher>,
    /// The terms of the last evaluation, with their positions in `values`.
    read: Vec<(Term, usize)>,
    /// A term whose arguments have moved to a new place takes its value along.
    latest: FxHashMap<Term, Int>,
}

impl Point<'_> {
    /// Accepts the last evaluation, and gives what it read.
    fn settle(&mut self) -> Vec<(Term, usize)> {
        self.latest.extend(self.read.iter().map(|&(term, at)| (term, self.values[at].clone())));
        self.read.clone()
    }

    /// Moves one value, or all that equal it, or all symbols near it. Gives the old values.
    fn step(&mut self, movable: &[(Term, usize)], random: &mut Rng) -> Vec<(usize, Int)> {
        let is_symbol = |own: &(Term, usize)| self.terms.as_symbol(own.0).is_some();
        // Symbols are few, and decide the most.
        let [first, second, other] = [(); 3].map(|()| movable[random.usize(..movable.len())]);
        let (term, at) = if is_symbol(&first) { first } else { second };
        let (old, sort) = (self.values[at].clone(), self.terms.sort(term));
        let distance = match random.u8(..4) {
            _ if sort == Sort::Bool => Int::small(if old.is_zero() { 1 } else { -1 }),
            0 => &self.values[other.1] - &old,
            1 => random.i64(-12..=12).into(),
            _ => Int::small([-2, -1, 1, 2][random.usize(..4)]),
        };
        let company = random.u8(..4);
        let joins = |own: &&(Term, usize)| match company {
            _ if own.1 == at => true,
            _ if self.terms.sort(own.0) != sort => false,
            0 => self.values[own.1] == old,
            1 => sort == Sort::Int && is_symbol(own) && random.u8(..4) > 0,
            _ => false,
        };
        let moved = movable.iter().filter(joins).map(|own| (own.1, self.values[own.1].clone()));
        let moved: Vec<(usize, Int)> = moved.collect();
        moved.iter().for_each(|(at, value)| self.values[*at] = value + &distance);
        moved
    }

    fn value(&mut self, term: Term, place: Place) -> Int {
        let entry = self.values.entry(place);
        self.read.push((term, entry.index()));
        let new = |place: &Place| {
            self.latest
                .get(&term)
                .cloned()
                .unwrap_or_else(|| arbitrary(place, self.terms.sort(term)))
        };
        entry.or_insert_with_key(new).clone()
    }
}

impl Interpretation for Point<'_> {
    fn scalar(&mut self, term: Term, args: &[Int]) -> Int {
        self.value(term, (self.terms.op(term).clone(), None, args.to_vec()))
    }

    fn cell(&mut self, select: Term, array: Term, index: &Int) -> Int {
        self.value(select, (Op::Select, Some(array), vec![index.clone()]))
    }
}
