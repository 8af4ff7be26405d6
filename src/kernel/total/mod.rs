//! The total claim: lemmas about how runs end, and the rule that concludes from them.
//!
//! A run *ends* when it finishes or fails, which is when its core program finishes. Below, `F_p`
//! says that version `p` finishes on the input, and `E_p` that it ends. The other lemmas assume
//! `E_p` of every version that they name, so no rule here uses one of them, or the ledger. They
//! come in only through the conflict-free claim, in [`missing`].

mod bound;
mod divergence;
mod endless_call;
mod ends;
mod halting;
mod names;
mod returning;
mod trip;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

pub(crate) use bound::{bound, reshaped};
pub(crate) use divergence::{NeverFinishes, advance, deciding, diverges, same_values};
pub(super) use returning::precondition;
pub(crate) use returning::{Returns, descends, reachable};
pub(crate) use trip::{Ended, Trip};

use super::postcondition::relational_postcondition;
use super::prover::Prover;
use super::rejection::{Error, Fault};
use crate::certificate::{EndingClaim, EndingLemma, Leaf, Part};
use crate::core::Program;
use crate::lang::version::Version::{self, A, B, Base, Merge};

/// What a kernel remembers about endings.
#[derive(Default)]
pub(crate) struct Endings {
    accepted: IndexSet<EndingLemma, FxBuildHasher>,
    versions: halting::Versions,
}

/// ```text
///  conflict-free      F_base ∧ F_a ∧ F_b ⇒ E_merge      for v in a, b, one of:
///     (1) F_v ⇒ F_base       (2) F_v ⇒ E_p for each other p       (3) the merge repairs as v
///  ───────────────────────────────────────────────────────────────────────────────────────── total
///                                      total
/// ```
///
/// Take an input on which the merge is due to finish. If base finishes then both variants do, so
/// all four end, and the conflict-free claim gives the whole rule. If base does not, take each
/// variant `v` that finishes. Case (1) is then impossible, and in case (2) all four end again. In
/// case (3) the merge finishes with `v`'s outputs. That is all that the property asks, since every
/// output of `v` differs from base's, and a variant that does not finish has changed nothing.
///
/// Gives a claim that would supply the first premise that these claims do not.
pub(super) fn missing(claims: &[&EndingClaim]) -> Option<EndingClaim> {
    let premises = [
        EndingClaim::Ends(Merge, vec![Base, A, B]),
        EndingClaim::Repairs(A),
        EndingClaim::Repairs(B),
    ];
    premises.into_iter().find(|premise| !supplies(claims, premise))
}

/// Whether the claims give `wanted`, or for a repair, one of the three cases of the rule above.
pub(crate) fn supplies(claims: &[&EndingClaim], wanted: &EndingClaim) -> bool {
    let follows = |wanted: &EndingClaim| claims.iter().any(|claim| implies(claim, wanted));
    let &EndingClaim::Repairs(variant) = wanted else { return follows(wanted) };
    let ends = |other| other == variant || follows(&EndingClaim::Ends(other, vec![variant]));
    follows(&EndingClaim::Finishes(Base, vec![variant]))
        || Version::ALL.into_iter().all(ends)
        || follows(wanted)
}

/// A version that finishes ends, and more versions may be given than a claim needs.
fn implies(known: &EndingClaim, wanted: &EndingClaim) -> bool {
    use EndingClaim::{Ends, Finishes};
    match (known, wanted) {
        (Finishes(own, few), Finishes(other, many) | Ends(other, many))
        | (Ends(own, few), Ends(other, many)) => {
            own == other && few.iter().all(|version| many.contains(version))
        }
        _ => known == wanted,
    }
}

impl Endings {
    /// Checks one lemma about endings.
    pub(crate) fn accept(
        &mut self,
        prover: &mut Prover,
        program: &Program,
        lemma: &EndingLemma,
    ) -> Result<(), Error> {
        if self.accepted.contains(lemma) {
            return Ok(());
        }
        let accepted = self.derive(prover, program, lemma);
        // Under audit, no term may be kept whose rewrites were not confirmed.
        if let (Err(_), Some(unconfirmed)) = (&accepted, &mut prover.terms.rewrites) {
            unconfirmed.clear();
            self.versions = halting::Versions::default();
        }
        accepted
    }

    fn derive(
        &mut self,
        prover: &mut Prover,
        program: &Program,
        lemma: &EndingLemma,
    ) -> Result<(), Error> {
        let (claim, versions) = (&lemma.claim, &mut self.versions);
        if claim.subjects().iter().any(|subject| claim.given().contains(subject)) {
            return Err(Fault::GivenItself.at(Part::Claim(0)));
        }
        let is_bare = lemma.steps.is_empty() && lemma.rankings.is_empty();
        let first_call = lemma.steps.len() + lemma.rankings.len();
        let returns = Returns::prove(prover, program, &lemma.calls, first_call)?;
        let names = match &lemma.leaf {
            Leaf::Product(pairings) => {
                let goal = reshaped(program, claim, &lemma.steps, prover.session.deadline)?;
                let goal = bound(goal, lemma, &returns)?;
                relational_postcondition(prover, &goal, pairings).map(Some)
            }
            Leaf::Identical if is_bare => {
                versions.identical(program, claim, prover.session.deadline).map(|()| None)
            }
            Leaf::Execute(choices) if is_bare && choices.is_empty() => {
                versions.execute(prover, program, claim, &returns).map(|()| None)
            }
            _ => Err(Fault::NeedsProduct.into()),
        };
        let names = names.map_err(|error| error.at(Part::Leaf))?;
        prover.confirm_rewrites(names.as_ref().unwrap_or(&program.names))?;
        self.accepted.insert(lemma.clone());
        Ok(())
    }

    /// The lemmas about endings that have been accepted, in order.
    pub(crate) fn accepted(&self) -> impl Iterator<Item = &EndingLemma> {
        self.accepted.iter()
    }

    /// Whether `execute` would prove the claim with no solver.
    pub(crate) fn rewrites(
        &mut self,
        prover: &mut Prover,
        program: &Program,
        claim: &EndingClaim,
    ) -> Result<bool, Error> {
        let goal = self.versions.formula(prover, program, claim)?;
        Ok(prover.rewrites_to_true(goal).is_some())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use EndingClaim::{Ends, Finishes, Repairs};

    /// `None` does not end, `Some(None)` fails, and `Some(Some(x))` finishes with one output.
    type Run = Option<Option<u8>>;

    fn is_true(claim: &EndingClaim, runs: [Run; 4]) -> bool {
        let output = |version: Version| runs[version.index()].flatten();
        claim.given().iter().any(|&given| output(given).is_none())
            || match *claim {
                Ends(version, _) => runs[version.index()].is_some(),
                Finishes(version, _) => output(version).is_some(),
                Repairs(variant) => output(Base).is_some() || output(Merge) == output(variant),
            }
    }

    #[test]
    fn each_set_of_claims_that_the_rule_accepts_gives_rule_one() {
        let mut pool = vec![Ends(Merge, vec![Base, A, B]), Ends(Merge, vec![A, B])];
        for (variant, other) in [(A, B), (B, A)] {
            pool.extend([Base, other, Merge].map(|version| Ends(version, vec![variant])));
            pool.extend([Finishes(Base, vec![variant]), Repairs(variant)]);
        }
        let kinds: [Run; 5] = [None, Some(None), Some(Some(0)), Some(Some(1)), Some(Some(2))];
        let breaks_only_the_total_claim = |runs: &[Run; 4]| {
            let [o, a, b, m] = runs.map(Option::flatten);
            let property = (a == o || m == a) && (b == o || m == b) && (a != o || b != o || m == o);
            let is_due = (a.is_some() && b.is_some()) || (a.or(b).is_some() && o.is_none());
            runs.contains(&None) && is_due && !(m.is_some() && property)
        };
        let all = (0..625).map(|code| [1, 5, 25, 125].map(|unit| kinds[code / unit % 5]));
        let bad: Vec<[Run; 4]> = all.filter(breaks_only_the_total_claim).collect();
        let mut accepted = 0;
        for chosen in 0..1 << pool.len() {
            let claims = pool.iter().enumerate().filter(|(at, _)| chosen >> at & 1 == 1);
            let claims: Vec<&EndingClaim> = claims.map(|(_, claim)| claim).collect();
            if missing(&claims).is_none() {
                accepted += 1;
                let fits = |runs: &&[Run; 4]| claims.iter().all(|claim| is_true(claim, **runs));
                assert_eq!(bad.iter().find(fits), None, "{claims:?}");
            }
        }
        assert!(accepted > 0 && !bad.is_empty());
    }
}
