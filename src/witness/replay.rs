//! Running the four versions on one input, and testing the property.

use std::sync::Arc;

use super::conflict::{Conflict, Counterexample, observation};
use super::output::Output;
use super::property::{ConflictKind, Violation};
use crate::lang::budget::Deadline;
use crate::lang::interp::{self, End, Input, Run};
use crate::lang::scenario::Scenario;
use crate::lang::syntax::ast::{Kind, Name};
use crate::lang::version::Version;

/// What one input shows.
#[derive(Debug)]
pub(crate) enum Replay {
    /// A wrong ending is a conflict whichever outputs were asked about.
    Conflict(Conflict),
    /// All four finish, and the property holds for the outputs asked about.
    Agrees,
    /// No conflict, and some version fails or does not finish.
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
    let conflict = |output| {
        record(scenario, input, output, fuel, deadline)
            .map_or(Replay::Unfinished([End::OutOfTime; 4]), Replay::Conflict)
    };
    let replay = if Violation::of_ends(ends).is_some() {
        conflict(None)
    } else if let Some(output) = wrong_output(&runs, input, outputs, None) {
        conflict(Some(output))
    } else if ends == [End::Finished; 4] {
        Replay::Agrees
    } else {
        Replay::Unfinished(ends)
    };
    (replay, runs.map(|run| run.steps))
}

/// Whether the property speaks of the outputs of these runs: each finishes or fails, and the
/// merge finishes, as it should.
pub(crate) fn outputs_are_compared(ends: [End; 4]) -> bool {
    ends.iter().all(|end| end.finishes_or_fails())
        && ends[Version::Merge.index()] == End::Finished
        && Violation::of_ends(ends).is_none()
}

/// An output that violates the property, in the `wanted` way if one is given.
pub(super) fn wrong_output(
    runs: &[Run; 4],
    input: &Input,
    outputs: &[(Name, Kind)],
    wanted: Option<ConflictKind>,
) -> Option<Output> {
    outputs_are_compared(runs.each_ref().map(|run| run.end)).then_some(())?;
    outputs.iter().find_map(|(name, kind)| {
        Output::all_named(name, *kind, runs).into_iter().find(|output| {
            let values = runs.each_ref().map(|run| observation(Some(output), run, input));
            let found = ConflictKind::of(&values);
            found.is_some() && (wanted.is_none() || found == wanted)
        })
    })
}

/// The four runs, and the parts of the input that they read.
pub(super) fn reads_of(
    scenario: &Scenario,
    input: &Input,
    fuel: u64,
    deadline: Deadline,
) -> ([Run; 4], Input) {
    let mut reads = Input::default();
    let runs = Version::ALL.map(|version| {
        interp::execute_logging(scenario.program(version), input, fuel, deadline, &mut reads)
    });
    (runs, reads)
}

/// Runs the versions for a conflict: in an output, or with none, in how the merge ends. Its
/// input is what the runs read, and the output's first value if a version leaves that in place.
pub(crate) fn record(
    scenario: &Scenario,
    input: &Input,
    output: Option<Output>,
    fuel: u64,
    deadline: Deadline,
) -> Option<Conflict> {
    let (runs, mut reads) = reads_of(scenario, input, fuel, deadline);
    let ends = runs.each_ref().map(|run| run.end);
    if let Some(output) = &output {
        outputs_are_compared(ends).then_some(())?;
        if runs.iter().any(|run| run.end == End::Finished && !output.is_written(run)) {
            reads.set(output.slot(), input.get(&output.slot()));
        }
    } else {
        Violation::of_ends(ends)?;
    }
    conflict_in(&runs, input, output, reads.into())
}

/// The one constructor of conflicts, from the four runs on `input` and what they read of it.
pub(super) fn conflict_in(
    runs: &[Run; 4],
    input: &Input,
    output: Option<Output>,
    reads: Arc<Input>,
) -> Option<Conflict> {
    let ends = runs.each_ref().map(|run| run.end);
    let observations = runs.each_ref().map(|run| observation(output.as_ref(), run, input));
    Some(Conflict(Box::new(Counterexample {
        kind: ConflictKind::of(&observations)?,
        output,
        observations,
        ends,
        input: reads,
        steps: runs.iter().map(|run| run.steps).max()?,
        causes: Vec::new(),
        undefined_functions: Vec::new(),
        hangs: Vec::new(),
    })))
}
