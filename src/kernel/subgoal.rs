//! The goal `{S} ⊨ Q`, as the steps of a lemma leave it.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::rejection::{Error, Fault};
use crate::certificate::{Claim, Part, Relation, Variable};
use crate::core::{Names, Program, Slot, Sort, Start, Stmt, Symbol, Term, Terms, Var};
use crate::lang::budget::Deadline;
use crate::lang::syntax::ast::OUT;
use crate::lang::version::Version;

/// A claim whose outputs have been looked up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Postcondition {
    pub(crate) relation: Relation,
    pub(crate) slots: Vec<Slot>,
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
        Ok(Postcondition { relation: claim.relation, slots })
    };
    claims.iter().enumerate().map(resolve).collect()
}

/// A name can be a scalar in one version and an array in another, and an array can be its cells.
pub(super) fn slots_named(names: &Names, Variable { name, index }: &Variable) -> Vec<Slot> {
    if let Some(index) = index {
        return Vec::from_iter(names.find(&Start::Cell(name.clone(), index.clone())));
    }
    let whole =
        [Start::Scalar, Start::Array, Start::Zero].map(|kind| names.find(&kind(name.clone())));
    let mut slots: Vec<Slot> = whole.into_iter().flatten().collect();
    if slots.is_empty() {
        let cells = names.slots().filter(|(_, start)| start.input_name() == Some(name));
        slots.extend(cells.map(|(slot, _)| slot));
    }
    slots
}

/// The variables whose final values the claims speak of.
pub(crate) fn results(claims: &[Postcondition]) -> impl Iterator<Item = Var> {
    claims.iter().flat_map(|claim| {
        let copies = |version| claim.slots.iter().map(move |slot| slot.of(version));
        claim.relation.versions().into_iter().flat_map(copies)
    })
}

impl Relation {
    /// The relation on one output, given its final value in each of [`Relation::versions`].
    /// Arrays are compared at an arbitrary index.
    pub(crate) fn formula(self, terms: &mut Terms, values: &[Term]) -> Term {
        if terms.rewrites.is_none() && values.iter().all(|&value| value == values[0]) {
            return Term::TRUE;
        }
        match self {
            Relation::Equal(..) => terms.agree(values[0], values[1]),
            Relation::ConflictFree => {
                let index = terms.symbol(Symbol::Observed, Sort::Int);
                let cells = [0, 1, 2, 3].map(|at| terms.cell(values[at], index));
                terms.conflict_free(cells)
            }
        }
    }
}
