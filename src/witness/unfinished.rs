//! Inputs that break the total claim, on which some version neither finishes nor fails.

use super::budget::StepBudget;
use super::conflict::{Conflict, Counterexample, observation};
use super::output::Output;
use super::property::ConflictKind;
use super::replay::reads_of;
use super::shrink::shrink;
use super::trials::Predicate;
use crate::kernel::NeverFinishes;
use crate::lang::budget::Deadline;
use crate::lang::interp::{self, End, Input, Run};
use crate::lang::scenario::Scenario;
use crate::lang::version::Version;

/// What running one input seems to show.
pub(crate) struct Sighting {
    pub(crate) suspect: Option<Suspect>,
    pub(crate) all_finished: bool,
    pub(crate) steps: u64,
}

/// An input that breaks the total claim, if the runs that used up their fuel never end.
#[derive(Clone)]
pub(crate) struct Suspect {
    /// Only what the runs read.
    pub(crate) input: Input,
    ends: [End; 4],
    /// The steps of the longest run that did not use up its fuel.
    pub(crate) fuel: u64,
}

fn is_cut_short(end: End) -> bool {
    !end.finishes_or_fails() && !matches!(end, End::AssumeFailed(_))
}

/// What breaks rule 1, if the runs that have not finished never do: an output, or with none, the
/// merge's ending. Where all four finish or fail, that is left to the conflict-free claim.
fn broken(scenario: &Scenario, runs: &[Run; 4], input: &Input) -> Option<Option<Output>> {
    let [base, a, b, merge] = runs.each_ref().map(|run| run.end == End::Finished);
    let is_due = (a && b) || ((a || b) && !base);
    if !is_due || runs.iter().all(|run| run.end.finishes_or_fails()) {
        return None;
    } else if !merge {
        return Some(None);
    }
    let is_wrong = |output: &Output| {
        ConflictKind::of(&runs.each_ref().map(|run| observation(Some(output), run, input)))
            .is_some()
    };
    let outputs = scenario.outputs().iter();
    outputs.flat_map(|(name, kind)| Output::all_named(name, *kind, runs)).find(is_wrong).map(Some)
}

fn longest(runs: &[Run; 4]) -> u64 {
    runs.iter().filter(|run| !is_cut_short(run.end)).map(|run| run.steps).max().unwrap_or(0)
}

/// What the runs read, and the first value of the output that is wrong.
fn reads(scenario: &Scenario, input: &Input, fuel: u64, deadline: Deadline) -> Option<Input> {
    let (runs, mut reads) = reads_of(scenario, input, fuel, deadline);
    if let Some(output) = broken(scenario, &runs, input)?
        && runs.iter().any(|run| run.end == End::Finished && !output.is_written(run))
    {
        reads.set(output.slot(), input.get(&output.slot()));
    }
    Some(reads)
}

pub(crate) fn sight(scenario: &Scenario, input: &Input, fuel: u64, deadline: Deadline) -> Sighting {
    let runs =
        Version::ALL.map(|own| interp::execute(scenario.program(own), input, fuel, deadline));
    let ends = runs.each_ref().map(|run| run.end);
    // A default stands for entries that a run which goes on has yet to read.
    let defaults = input.entries().into_iter().filter(|(slot, _)| {
        matches!(slot, interp::Slot::ArrayDefault(_) | interp::Slot::FunctionDefault(..))
    });
    let suspect = broken(scenario, &runs, input).and_then(|_| {
        let input =
            Input::from_entries(defaults.chain(reads(scenario, input, fuel, deadline)?.entries()));
        Some(Suspect { input, ends, fuel: longest(&runs) })
    });
    let steps = runs.iter().map(|run| run.steps).sum();
    Sighting { suspect, all_finished: ends == [End::Finished; 4], steps }
}

impl Suspect {
    /// The versions that used up their fuel.
    pub(crate) fn hanging(&self) -> impl Iterator<Item = Version> {
        Version::ALL.into_iter().filter(|version| is_cut_short(self.ends[version.index()]))
    }

    /// A simpler input, on which the versions seem to end in the same ways.
    pub(crate) fn shrunk(&self, scenario: &Scenario, deadline: Deadline) -> Suspect {
        let budget = &mut StepBudget::new(self.fuel, deadline);
        let predicate = SameEndings { scenario, ends: self.ends };
        // A long run reads many entries, which seldom matter and would use up the budget.
        let entries = self.input.entries().into_iter();
        let bare = Input::from_entries(entries.filter(|(slot, _)| slot.table().is_none()));
        let first = match predicate.holds_on(&bare, budget) {
            true => bare,
            false => predicate.reads(&self.input, budget).unwrap_or_else(|| self.input.clone()),
        };
        let input = shrink(&first, &predicate, budget);
        let zeros = predicate.reads(&input, budget).map_or(Vec::new(), |reads| reads.entries());
        let zeros = zeros.into_iter().filter(|(slot, _)| slot.table().is_none());
        let input = Input::from_entries(zeros.chain(input.entries()));
        Suspect { input, ends: self.ends, fuel: budget.fuel }
    }
}

struct SameEndings<'a> {
    scenario: &'a Scenario,
    ends: [End; 4],
}

impl Predicate for SameEndings<'_> {
    fn holds_on(&self, input: &Input, budget: &mut StepBudget) -> bool {
        let runs = Version::ALL.into_iter().map_while(|version| {
            let (run, end) =
                (budget.run(self.scenario.program(version), input), self.ends[version.index()]);
            (run.end == end || (is_cut_short(run.end) && is_cut_short(end))).then_some(run)
        });
        <[Run; 4]>::try_from(runs.collect::<Vec<_>>())
            .is_ok_and(|runs| broken(self.scenario, &runs, input).is_some())
    }

    fn reads(&self, input: &Input, budget: &mut StepBudget) -> Option<Input> {
        reads(self.scenario, input, budget.fuel, budget.deadline)
    }
}

/// The constructor of conflicts with the total claim. The kernel has shown that some versions run
/// for ever on this input. Each other one must finish, fail or meet a false `assume` with `fuel`.
pub(crate) fn record_unfinished(
    scenario: &Scenario,
    input: &Input,
    hangs: Vec<NeverFinishes>,
    fuel: u64,
    deadline: Deadline,
) -> Option<Conflict> {
    let runs = Version::ALL.map(|version| {
        let run = |fuel| interp::execute(scenario.program(version), input, fuel, deadline);
        match hangs.iter().find(|hang| hang.version == version && hang.input == *input) {
            Some(hang) => Some(Run { end: End::OutOfFuel(hang.span), ..run(0) }),
            None => Some(run(fuel)).filter(|run| !is_cut_short(run.end)),
        }
    });
    let runs: [Run; 4] = runs.into_iter().collect::<Option<Vec<_>>>()?.try_into().ok()?;
    let output = broken(scenario, &runs, input)?;
    let observations = runs.each_ref().map(|run| observation(output.as_ref(), run, input));
    Some(Conflict(Box::new(Counterexample {
        kind: ConflictKind::of(&observations)?,
        output,
        observations,
        ends: runs.each_ref().map(|run| run.end),
        input: input.clone().into(),
        steps: longest(&runs),
        causes: Vec::new(),
        undefined_functions: Vec::new(),
        hangs,
    })))
}
