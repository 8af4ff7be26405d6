//! What holds in each region of a loop's states: linear equations, and which conditions are fixed.

use fixedbitset::FixedBitSet;
use indexmap::{IndexMap, IndexSet};

use super::affine::{Space, point};
use crate::core::{Linear, Op, Term, Terms};
use crate::effort::alignment::MAX_STRIDE;
use crate::effort::guessing::MAX_SUMMANDS;
use crate::lang::int::Int;

/// The terms of a table, before any state is seen.
#[derive(Default)]
pub(super) struct Layout {
    /// Equations give later numbers in terms of earlier ones.
    pub(super) numbers: IndexSet<Term>,
    /// Conditions that may be fixed in any region.
    pub(super) conditions: IndexSet<Term>,
    /// Conditions that are only sought in the regions marked for them, because they are many.
    pub(super) bounds: IndexSet<Term>,
    /// Each region as a conjunction, and whether to seek bounds in it.
    pub(super) regions: IndexMap<Vec<Term>, bool>,
}

#[derive(Default)]
pub(super) struct Table {
    numbers: Vec<Term>,
    atoms: Vec<Term>,
    /// The first is that of all states.
    regions: Vec<Region>,
}

struct Region {
    /// Positions of atoms, with the value that each has here.
    guard: Vec<(usize, bool)>,
    space: Space,
    /// Bit `2 * atom + value` stays set while the atom has had that value in every state here.
    fixed: FixedBitSet,
    visited: bool,
}

impl Table {
    pub(super) fn new(terms: &Terms, layout: Layout) -> Table {
        let mut atoms = IndexSet::new();
        let mut position = |cond: Term| {
            let (atom, value) = terms.literal(cond);
            (atoms.insert_full(atom).0, value)
        };
        let regions = layout
            .regions
            .into_iter()
            .filter(|(guard, _)| guard.iter().all(|&cond| cond > Term::TRUE));
        let guards: Vec<(Vec<(usize, bool)>, bool)> = std::iter::once((Vec::new(), true))
            .chain(regions)
            .map(|(guard, bounded)| (guard.into_iter().map(&mut position).collect(), bounded))
            .collect();
        atoms.extend(layout.conditions.into_iter().map(|cond| terms.literal(cond).0));
        let conditions = atoms.len();
        atoms.extend(layout.bounds.into_iter().map(|cond| terms.literal(cond).0));
        let region = |(guard, bounded)| {
            let mut fixed = FixedBitSet::with_capacity(2 * atoms.len());
            fixed.insert_range(..2 * if bounded { atoms.len() } else { conditions });
            Region { guard, space: Space::empty(layout.numbers.len()), fixed, visited: false }
        };
        let regions = guards.into_iter().map(region).collect();
        Table {
            numbers: layout.numbers.into_iter().collect(),
            atoms: atoms.into_iter().collect(),
            regions,
        }
    }

    pub(super) fn numbers(&self) -> &[Term] {
        &self.numbers
    }

    pub(super) fn probes(&self) -> impl Iterator<Item = Term> {
        self.numbers.iter().chain(&self.atoms).copied()
    }

    pub(super) fn admit(&mut self, values: &[Int]) -> bool {
        let (numbers, atoms) = values.split_at(self.numbers.len());
        let point = point(numbers);
        let mut seen = FixedBitSet::with_capacity(2 * atoms.len());
        seen.extend(
            atoms.iter().enumerate().map(|(atom, value)| 2 * atom + usize::from(!value.is_zero())),
        );
        let mut changed = false;
        for region in &mut self.regions {
            if region.guard.iter().all(|&(atom, value)| atoms[atom].is_zero() != value) {
                changed |= region.space.admit(&point) | !region.fixed.is_subset(&seen);
                region.fixed.intersect_with(&seen);
                region.visited = true;
            }
        }
        changed
    }

    /// Terms that are zero in every state.
    pub(super) fn equations(&self, terms: &mut Terms) -> Vec<Term> {
        match self.regions.first() {
            Some(all) if all.visited => self.sums(terms, &all.space, None),
            _ => Vec::new(),
        }
    }

    fn sums(&self, terms: &mut Terms, space: &Space, wider: Option<&Space>) -> Vec<Term> {
        // A sum over lanes is long, but has no coefficients.
        let short = space.equations_beyond(wider).filter(|equation| {
            let is_plain = equation.iter().all(|(_, coefficient)| coefficient.abs() == 1);
            equation.len() <= MAX_SUMMANDS + if is_plain { MAX_STRIDE } else { 0 }
        });
        let sum = |equation: Vec<(usize, i64)>| {
            let mut sum = Linear::default();
            for (at, coefficient) in equation {
                let number = at.checked_sub(1).map_or(Term::ONE, |at| self.numbers[at]);
                sum.add_scaled(&coefficient.into(), &terms.linear(number));
            }
            terms.sum(&sum)
        };
        short.map(sum).collect()
    }

    /// All else that the states have in common. `simplify` applies the equations.
    pub(super) fn facts(
        &self,
        terms: &mut Terms,
        simplify: &mut dyn FnMut(&mut Terms, &[Term]) -> Vec<Term>,
    ) -> Vec<Term> {
        let atoms = simplify(terms, &self.atoms);
        let literal = |terms: &mut Terms, atom: usize, value| {
            if value { atoms[atom] } else { terms.not(atoms[atom]) }
        };
        let (mut facts, mut guards) = (Vec::new(), IndexSet::new());
        for region in &self.regions {
            let wider = self.regions.first().filter(|_| !region.guard.is_empty());
            let guard: Vec<Term> =
                region.guard.iter().map(|&(atom, value)| literal(terms, atom, value)).collect();
            let guard = terms.and(&guard);
            if guard == Term::FALSE || !guards.insert(guard) {
                continue;
            }
            if !region.visited {
                facts.push(terms.not(guard));
                continue;
            }
            let novel =
                region.fixed.ones().filter(|&bit| wider.is_none_or(|all| !all.fixed.contains(bit)));
            let mut found: Vec<Term> =
                novel.map(|bit| literal(terms, bit / 2, bit % 2 == 1)).collect();
            if let Some(all) = wider {
                let sums = self.sums(terms, &region.space, Some(&all.space));
                found.extend(sums.into_iter().map(|sum| terms.equal(sum, Term::ZERO)));
            }
            for fact in strongest(terms, found) {
                facts.push(terms.implies(guard, fact));
            }
        }
        facts
    }
}

/// Keeps only the tightest of the bounds on one side of one sum.
fn strongest(terms: &Terms, facts: Vec<Term>) -> Vec<Term> {
    let mut bounds = IndexMap::new();
    let mut others = Vec::new();
    for fact in facts {
        let (atom, lower) = terms.literal(fact);
        let Some([sum]) = terms.matches(atom, &Op::NonNegative) else {
            others.push(fact);
            continue;
        };
        let Linear { constant, summands } = terms.linear(sum);
        let slack = if lower { constant } else { -&constant };
        let best = bounds.entry((summands, lower)).or_insert((slack.clone(), fact));
        if slack < best.0 {
            *best = (slack, fact);
        }
    }
    others.extend(bounds.into_values().map(|(_, fact)| fact));
    others
}
