//! Turns what the kernel accepted and what the interpreter replayed into verdicts.

use rustc_hash::FxHashMap;

use super::options::Options;
use super::outcome::Verdict;
use super::unknown;
use crate::certificate::Certificate;
use crate::core::Output;
use crate::effort::shrinking::{ALL_CONFLICTS, GRACE};
use crate::kernel::check_outputs;
use crate::lang::budget::Deadline;
use crate::tactics::Goal;

/// The time limit, put off a little if it is near. So this too reads the clock only at the limit.
pub(super) fn tidying_deadline(limit: Deadline) -> Deadline {
    if limit.remaining().is_some_and(|left| left < GRACE) { Deadline::after(GRACE) } else { limit }
}

/// The verdict on the scenario, and on each output name if those were asked for.
pub(super) fn verdicts(
    goal: &mut Goal<'_>,
    certificate: &Certificate,
    options: &Options,
    out_of_time: bool,
) -> (Verdict, Vec<(String, Verdict)>) {
    let (program, scenario) = (goal.program, &goal.program.scenario);
    let deadline = tidying_deadline(goal.deadline());
    let mut conflicts = std::mem::take(&mut goal.replays.conflicts);
    let mut spent = 0;
    for conflict in conflicts.values_mut() {
        if spent > ALL_CONFLICTS || deadline.check().is_err() {
            break;
        }
        spent += program.size as u64 + conflict.steps();
        let strongest = conflict.clone().with_strongest_kind(scenario, deadline);
        *conflict = strongest.shrunk(scenario, deadline).blamed(scenario, deadline);
    }

    let proved: Vec<Output> =
        program.outputs.iter().filter(|own| goal.is_proved(own)).cloned().collect();
    let proof = check_outputs(&mut goal.kernel, certificate, &proved).ok();
    let unproved = program.outputs.iter().filter(|own| proof.is_none() || !goal.is_proved(own));
    let unproved: Vec<&Output> = unproved.collect();
    let mut verdict = |conflict: Option<&_>, unproved: &[&Output]| match (conflict.cloned(), &proof)
    {
        (Some(conflict), _) => Verdict::Conflict(conflict),
        (None, Some(proof)) if unproved.is_empty() => Verdict::Verified(proof.clone()),
        _ => Verdict::Unknown(unknown::explain(goal, options, unproved, out_of_time)),
    };
    let mut by_name: FxHashMap<&str, Vec<&Output>> = FxHashMap::default();
    unproved.iter().for_each(|own| by_name.entry(&own.name).or_default().push(own));
    let each = scenario.outputs().iter().filter(|_| options.all_outputs).map(|(name, _)| {
        // Without a proof, the flag `_failed` is open, and every output with it.
        let otherwise = if proof.is_some() { &[][..] } else { &unproved };
        let unproved = by_name.get(name.as_str()).map_or(otherwise, Vec::as_slice);
        (name.to_string(), verdict(conflicts.get(name).or(conflicts.get("")), unproved))
    });
    let each = each.collect();
    (verdict(conflicts.values().next(), &unproved), each)
}
