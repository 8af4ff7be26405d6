//! The tactics that need no solver: equal code, equal terms, and case splits.

use std::collections::BTreeMap;

use super::budget::{Budget, Ending};
use super::goal::Goal;
use super::tactic::Tactic;
use crate::certificate::{Choice, Claim, Leaf, Lemma, Relation};
use crate::core::{Output, Term, Terms, Var};
use crate::effort::kernel::CASE_EFFORT;
use crate::effort::proving::ALL_CASES_EFFORT;
use crate::kernel::{FinalState, Postcondition};
use crate::lang::budget::OutOfTime;
use crate::lang::version::Version;
use crate::solver::Halt;

/// Claims the equalities of versions that have the same code, or whose outputs are the same term.
pub(crate) struct Rewriting;

/// Splits on the conditions in the outputs, and on the observed index.
pub(crate) struct CaseSplit;

impl Tactic for Rewriting {
    fn run(&self, goal: &mut Goal<'_>, _: Budget) -> Result<Ending, Halt> {
        goal.announce("rewriting");
        let program = goal.program;
        let twins = Version::ALL.into_iter().filter(|&own| program.first_twin(own) != own);
        let claim =
            |own| goal.claim(Relation::Equal(program.first_twin(own), own), &program.outputs);
        let claims = twins.map(claim).collect();
        offer(goal, claims, Leaf::Identical)?;
        if !goal.is_decided() {
            let states = summarised_states(goal)?;
            let claims = equal_terms(goal, &states);
            offer(goal, claims, Leaf::Execute(Vec::new()))?;
        }
        Ok(Ending::Exhausted)
    }
}

impl Tactic for CaseSplit {
    fn run(&self, goal: &mut Goal<'_>, _: Budget) -> Result<Ending, Halt> {
        let states = summarised_states(goal)?;
        offer_cases(goal, &states, Vec::new())?;
        Ok(Ending::Exhausted)
    }
}

fn offer(goal: &mut Goal<'_>, claims: Vec<Claim>, leaf: Leaf) -> Result<(), Halt> {
    if !claims.is_empty() {
        // A rejection only leaves the outputs open.
        _ = goal.offer(&Lemma::new(claims, Vec::new(), leaf))?;
    }
    Ok(())
}

pub(super) fn summarised_states(goal: &mut Goal<'_>) -> Result<Vec<FinalState>, OutOfTime> {
    Version::ALL.into_iter().map(|version| goal.kernel.final_state(version)).collect()
}

pub(super) fn values(goal: &mut Goal<'_>, states: &[FinalState], output: &Output) -> Vec<Term> {
    let (terms, names) = (&mut goal.kernel.prover.terms, &goal.program.names);
    states.iter().map(|state| state.value(terms, names, output.slot)).collect()
}

/// The equalities of open outputs that these states show, and that are not yet known.
fn equal_terms(goal: &mut Goal<'_>, states: &[FinalState]) -> Vec<Claim> {
    let mut found: BTreeMap<Relation, Vec<Output>> = BTreeMap::new();
    let flag =
        goal.program.outputs.iter().find(|own| Some(own.slot) == goal.program.names.failure());
    let flags = flag.map_or(vec![Term::FALSE; 4], |flag| values(goal, states, flag));
    for output in goal.open_outputs() {
        let values = values(goal, states, &output).into_iter().zip(flags.iter().copied());
        let values: Vec<_> = values.collect();
        for (at, own) in Version::ALL.into_iter().enumerate() {
            let Some(same) = values[..at].iter().position(|&other| other == values[at]) else {
                continue;
            };
            let other = Version::ALL[same];
            if goal.program.first_twin(own) == own
                && !goal.kernel.ledger().agree(output.slot, (other, own))
            {
                found.entry(Relation::Equal(other, own)).or_default().push(output.clone());
            }
        }
    }
    found.into_iter().map(|(relation, outputs)| goal.claim(relation, &outputs)).collect()
}

/// Offers the equalities that show in the states to which these choices lead.
pub(super) fn offer_equalities(
    goal: &mut Goal<'_>,
    states: &[FinalState],
    choices: Vec<Choice>,
) -> Result<(), Halt> {
    let claims = equal_terms(goal, states);
    offer(goal, claims, Leaf::Execute(choices))
}

/// As [`offer_equalities`], for the outputs that are conflict-free in each case.
pub(super) fn offer_cases(
    goal: &mut Goal<'_>,
    states: &[FinalState],
    choices: Vec<Choice>,
) -> Result<(), Halt> {
    let (mut total, mut proved) = (ALL_CASES_EFFORT, Vec::new());
    for output in goal.open_outputs() {
        goal.check_time()?;
        if total == 0 {
            break;
        }
        let (names, prover, mut effort) =
            (&goal.program.names, &mut goal.kernel.prover, CASE_EFFORT);
        let value = |terms: &mut Terms, var: Var| {
            states[var.version().index()].value(terms, names, var.slot())
        };
        let (_, property) =
            Postcondition::conflict_free(names).formula(&mut prover.terms, output.slot, value);
        proved.extend(prover.holds_by_cases(property, &mut effort).then_some(output));
        total = total.saturating_sub(CASE_EFFORT - effort);
    }
    let claims = (!proved.is_empty()).then(|| goal.claim(Relation::ConflictFree, &proved));
    offer(goal, Vec::from_iter(claims), Leaf::Execute(choices))
}

/// The states under hooks of a tactic's own. Versions with the same code run once.
pub(super) fn states_under(
    goal: &mut Goal<'_>,
    mut execute: impl FnMut(&mut Goal<'_>, Version) -> Result<FinalState, Halt>,
) -> Result<Vec<FinalState>, Halt> {
    let mut states: Vec<FinalState> = Vec::new();
    for version in Version::ALL {
        let twin = states.get(goal.program.first_twin(version).index()).cloned();
        states.push(twin.map_or_else(|| execute(goal, version), Ok)?);
    }
    Ok(states)
}
