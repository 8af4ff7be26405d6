//! Running the four versions on one input, and testing the property.

use super::conflict::{Conflict, ConflictKind, Counterexample};
use super::output::Output;
use crate::lang::budget::Deadline;
use crate::lang::interp::{self, End, Input, Run};
use crate::lang::scenario::Scenario;
use crate::lang::syntax::ast::{Kind, Name};
use crate::lang::version::Version;

/// What one input shows.
#[derive(Debug)]
pub(crate) enum Replay {
    Conflict(Conflict),
    /// All four finish, and the property holds for the outputs asked about.
    Agrees,
    Unfinished([End; 4]),
}

/// Runs each version with this much fuel. Also gives the steps that each took.
pub(crate) fn replay(
    scenario: &Scenario,
    input: &Input,
    outputs: &[(Name, Kind)],
    fuel: u64,
    deadline: Deadline,
) -> (Replay, [u64; 4]) {
    let runs = Version::ALL.map(|v| interp::execute(scenario.program(v), input, fuel, deadline));
    let ends = runs.each_ref().map(|run| run.end);
    let replay = if ends != [End::Finished; 4] {
        Replay::Unfinished(ends)
    } else if let Some(output) = wrong_output(&runs, input, outputs, None) {
        record(scenario, input, output, fuel, deadline)
            .map_or(Replay::Unfinished([End::OutOfTime; 4]), Replay::Conflict)
    } else {
        Replay::Agrees
    };
    (replay, runs.map(|run| run.steps))
}

/// An output that violates the property, in the `wanted` way if one is given.
pub(super) fn wrong_output(
    runs: &[Run; 4],
    input: &Input,
    outputs: &[(Name, Kind)],
    wanted: Option<ConflictKind>,
) -> Option<Output> {
    outputs.iter().find_map(|(name, kind)| {
        Output::all_named(name, *kind, runs).into_iter().find(|output| {
            let found = ConflictKind::of(&runs.each_ref().map(|run| output.value(run, input)));
            found.is_some() && (wanted.is_none() || found == wanted)
        })
    })
}

/// The one constructor of conflicts. Their input is what the runs read, and the output's first
/// value if a version leaves that in place.
pub(crate) fn record(
    scenario: &Scenario,
    input: &Input,
    output: Output,
    fuel: u64,
    deadline: Deadline,
) -> Option<Conflict> {
    let mut reads = Input::default();
    let runs = Version::ALL.map(|version| {
        interp::execute_logging(scenario.program(version), input, fuel, deadline, &mut reads)
    });
    if runs.iter().any(|run| run.end != End::Finished) {
        return None;
    }
    if let Some(untouched) = runs.iter().find(|run| !output.is_written(run)) {
        reads.set(output.slot(), output.value(untouched, input));
    }
    let values = runs.each_ref().map(|run| output.value(run, input));
    let kind = ConflictKind::of(&values)?;
    let steps = runs.iter().map(|run| run.steps).max()?;
    let counterexample =
        Counterexample { kind, output, values, input: reads, steps, causes: Vec::new() };
    Some(Conflict(Box::new(counterexample)))
}
