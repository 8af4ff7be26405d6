//! The conflicts that one input shows in many outputs, found and shrunk by the same runs.

use std::sync::Arc;

use super::budget::StepBudget;
use super::conflict::Conflict;
use super::replay::{conflict_in, reads_of, wrong_output};
use super::shrink::shrink;
use super::trials::Predicate;
use crate::effort::shrinking::FEW_ENTRIES;
use crate::lang::budget::Deadline;
use crate::lang::interp::{End, Input};
use crate::lang::scenario::Scenario;
use crate::lang::syntax::ast::{Kind, Name};
use crate::lang::version::Version;

/// A conflict for each of these names that the input shows to be wrong. They share one input.
pub(crate) fn conflicts_on(
    scenario: &Scenario,
    input: &Input,
    outputs: &[(Name, Kind)],
    fuel: u64,
    deadline: Deadline,
) -> Vec<Conflict> {
    let (runs, mut reads) = reads_of(scenario, input, fuel, deadline);
    let wrong = outputs.chunks(1).filter_map(|named| wrong_output(&runs, input, named, None));
    let wrong: Vec<_> = wrong.collect();
    for output in &wrong {
        if runs.iter().any(|run| run.end == End::Finished && !output.is_written(run)) {
            reads.set(output.slot(), input.get(&output.slot()));
        }
    }
    let mut entries = reads.entries();
    if entries.len() > FEW_ENTRIES {
        entries.retain(|(_, value)| !value.is_zero());
    }
    let reads = Arc::new(Input::from_entries(entries));
    let conflict = |output| conflict_in(&runs, input, Some(output), reads.clone());
    wrong.into_iter().filter_map(conflict).collect()
}

/// The output names of these conflicts, none of which is a wrong ending.
pub(crate) fn names_of(conflicts: &[Conflict]) -> Vec<(Name, Kind)> {
    let outputs = conflicts.iter().filter_map(Conflict::output);
    outputs.map(|output| (output.name.clone(), output.kind())).collect()
}

/// A simpler input on which the outputs of all these conflicts, which share one, are still wrong.
pub(crate) fn shrunk_together(
    scenario: &Scenario,
    conflicts: &[Conflict],
    deadline: Deadline,
) -> Input {
    let Some(first) = conflicts.first() else { return Input::default() };
    let predicate = AllWrong { scenario, outputs: names_of(conflicts) };
    shrink(first.input(), &predicate, &mut StepBudget::new(first.steps(), deadline))
}

struct AllWrong<'a> {
    scenario: &'a Scenario,
    outputs: Vec<(Name, Kind)>,
}

impl Predicate for AllWrong<'_> {
    fn holds_on(&self, input: &Input, budget: &mut StepBudget) -> bool {
        let runs = Version::ALL.map(|version| budget.run(self.scenario.program(version), input));
        self.outputs.chunks(1).all(|named| wrong_output(&runs, input, named, None).is_some())
    }

    fn reads(&self, input: &Input, budget: &mut StepBudget) -> Option<Input> {
        Some(reads_of(self.scenario, input, budget.fuel, budget.deadline).1)
    }
}
