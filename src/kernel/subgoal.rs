//! The goal `{S} ⊨ Q`, as the steps of a lemma leave it.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::nest::Reordering;
use super::rejection::{Error, Fault};
use super::theory::Theory;
use crate::certificate::{Claim, Part, Relation, Variable};
use crate::core::{Expr, Names, Observation, Program, Slot, Start, Stmt, Term, Terms, Var};
use crate::lang::budget::Deadline;
use crate::lang::syntax::ast::OUT;
use crate::lang::version::Version;

/// A claim whose outputs have been looked up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Postcondition {
    pub(crate) relation: Relation,
    pub(crate) slots: Vec<Slot>,
    /// The flag `_failed`, if some version can fail.
    pub(crate) failure: Option<Slot>,
}

#[derive(Clone)]
pub(crate) struct Subgoal<'p> {
    pub(crate) program: &'p Program,
    pub(crate) names: Cow<'p, Names>,
    /// Borrowed as long as no step has changed it.
    pub(crate) code: [Cow<'p, [Stmt]>; 4],
    /// The versions that the claims name, in order.
    pub(crate) versions: Vec<Version>,
    pub(crate) claims: Vec<Postcondition>,
    pub(crate) theory: Theory<Expr>,
    /// Each `induction` step, the positions of its contracts, and how far calls are unfolded.
    pub(super) inductions: Vec<(usize, Range<usize>, usize)>,
    /// What the steps that reorder trips have left to be proved.
    pub(super) reorderings: Vec<Reordering>,
}

impl<'p> Subgoal<'p> {
    /// The claims, about the versions as they are.
    pub(super) fn new(
        program: &'p Program,
        claims: &[Claim],
        deadline: Deadline,
    ) -> Result<Subgoal<'p>, Error> {
        let mut versions: Vec<_> = claims.iter().flat_map(|c| c.relation.versions()).collect();
        versions.sort_unstable();
        versions.dedup();
        Ok(Subgoal {
            program,
            names: Cow::Borrowed(&program.names),
            code: Version::ALL.map(|version| Cow::Borrowed(program.code(version))),
            versions,
            claims: resolve(&program.names, claims, deadline)?,
            theory: Theory::default(),
            inductions: Vec::new(),
            reorderings: Vec::new(),
        })
    }
}

fn resolve(
    names: &Names,
    claims: &[Claim],
    deadline: Deadline,
) -> Result<Vec<Postcondition>, Error> {
    let mut ticker = deadline.ticker();
    let resolve = |(at, claim): (usize, &Claim)| {
        // A name can stand for many cells, so one that is repeated must cost nothing.
        let (mut slots, mut seen) = (Vec::new(), FxHashSet::default());
        for output in claim.outputs.iter().filter(|&output| seen.insert(output)) {
            ticker.tick()?;
            let found = slots_named(names, output);
            // Every scenario observes `out`, also one that never mentions it.
            if found.is_empty() && *output != Variable::named(OUT) {
                return Err(Fault::NoSuchVariable(output.clone()).at(Part::Claim(at)));
            }
            slots.extend(found);
        }
        Ok(Postcondition { relation: claim.relation, slots, failure: names.failure() })
    };
    claims.iter().enumerate().map(resolve).collect()
}

/// A name can be a scalar in one version and an array in another, and an array can be its cells.
pub(super) fn slots_named(names: &Names, Variable { name, index, .. }: &Variable) -> Vec<Slot> {
    if let Some(index) = index {
        return Vec::from_iter(names.find(&Start::Cell(name.clone(), index.clone())));
    }
    let whole = [Start::Scalar, Start::Zero].map(|kind| names.find(&kind(name.clone())));
    let mut slots: Vec<Slot> =
        whole.into_iter().flatten().chain(names.arrays_named(name)).collect();
    if slots.is_empty() {
        let cells = names.slots().filter(|(_, start)| start.input_name() == Some(name));
        slots.extend(cells.map(|(slot, _)| slot));
    }
    slots
}

/// The variables whose final values the claims speak of.
pub(crate) fn results(claims: &[Postcondition]) -> impl Iterator<Item = Var> {
    claims.iter().flat_map(|claim| {
        let copies =
            |version| claim.slots.iter().chain(&claim.failure).map(move |slot| slot.of(version));
        claim.relation.versions().into_iter().flat_map(copies)
    })
}

impl Postcondition {
    /// The property, with no outputs listed.
    pub(crate) fn conflict_free(names: &Names) -> Postcondition {
        Postcondition {
            relation: Relation::ConflictFree,
            slots: Vec::new(),
            failure: names.failure(),
        }
    }

    /// The flag that says whether a version has a value for this output. The flag itself always has.
    pub(super) fn flag_for(&self, slot: Slot) -> Option<Slot> {
        self.failure.filter(|&flag| flag != slot)
    }

    /// One output's values in the versions that are related, and the relation on them. Arrays are
    /// compared at an arbitrary index.
    pub(crate) fn formula(
        &self,
        terms: &mut Terms,
        slot: Slot,
        value: impl Fn(&mut Terms, Var) -> Term,
    ) -> (Vec<Term>, Term) {
        let observe = |version| Observation {
            value: value(terms, slot.of(version)),
            failed: self.flag_for(slot).map_or(Term::FALSE, |flag| value(terms, flag.of(version))),
        };
        let seen: Vec<Observation> = self.relation.versions().into_iter().map(observe).collect();
        let formula = match self.relation {
            _ if terms.rewrites.is_none() && seen.iter().all(|&own| own == seen[0]) => Term::TRUE,
            Relation::Equal(..) => terms.alike(seen[0], seen[1]),
            Relation::Refines { .. } => terms.refines(seen[0], seen[1]),
            Relation::ConflictFree => terms.conflict_free([0, 1, 2, 3].map(|at| seen[at])),
        };
        (seen.iter().map(|own| own.value).collect(), formula)
    }
}
