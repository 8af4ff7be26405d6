//! What running the source programs has shown.

use indexmap::IndexMap;

use super::narrow::narrow;
use crate::core::Program;
use crate::effort::proving::MAX_POSTPONED;
use crate::effort::search::{FUEL_PER_STATEMENT, MANY, MODEL_FUEL};
use crate::lang::budget::{Deadline, OutOfTime};
use crate::lang::interp::{End, Input};
use crate::lang::syntax::ast::{Kind, Name};
use crate::witness::{Conflict, Replay, conflicts_on, replay};

#[derive(Clone)]
pub(crate) struct Replays<'a> {
    program: &'a Program,
    /// Go on after a conflict.
    all_outputs: bool,
    deadline: Deadline,
    /// By output name, in the order found. A wrong ending has the empty name, and settles all.
    pub(crate) conflicts: IndexMap<Name, Conflict>,
    /// Whether all four versions have been seen to finish on one input.
    pub(crate) all_finished: bool,
    /// The first input seen on which only the merge does not finish.
    pub(crate) merge_stopped: Option<(Input, End)>,
    /// Models of failed proofs, on which some version needs more fuel than it has had.
    postponed: Vec<Input>,
}

impl<'a> Replays<'a> {
    pub(super) fn new(program: &'a Program, all_outputs: bool, deadline: Deadline) -> Self {
        let conflicts = IndexMap::new();
        Replays {
            program,
            all_outputs,
            deadline,
            conflicts,
            all_finished: false,
            merge_stopped: None,
            postponed: Vec::new(),
        }
    }

    pub(super) fn wants_all_outputs(&self) -> bool {
        self.all_outputs
    }

    pub(super) fn leaves_open(&self, name: &Name) -> bool {
        self.conflicts.is_empty()
            || (self.all_outputs
                && !self.conflicts.contains_key(name)
                && !self.conflicts.contains_key(""))
    }

    /// Takes in what was found on another thread.
    pub(super) fn absorb(&mut self, other: Replays<'_>) {
        other
            .conflicts
            .into_iter()
            .for_each(|(name, own)| _ = self.conflicts.entry(name).or_insert(own));
        self.all_finished |= other.all_finished;
        self.merge_stopped = self.merge_stopped.take().or(other.merge_stopped);
        other.postponed.iter().for_each(|input| self.postpone(input));
    }

    fn postpone(&mut self, input: &Input) {
        if self.postponed.len() < MAX_POSTPONED && !self.postponed.contains(input) {
            self.postponed.push(input.clone());
        }
    }

    /// For an input that seldom shows a conflict, and so is not worth a long run yet.
    pub(super) fn run_or_postpone(&mut self, input: &Input) -> Result<(), OutOfTime> {
        if self.run(input, MANY.1)? >= MANY.1 {
            self.postpone(input);
        }
        Ok(())
    }

    pub(super) fn run_postponed(&mut self) -> Result<(), OutOfTime> {
        for input in std::mem::take(&mut self.postponed) {
            if self.all_outputs || self.conflicts.is_empty() {
                self.run(&input, MODEL_FUEL)?;
            }
        }
        Ok(())
    }

    /// Runs the versions, with more fuel for a longer program, and gives the steps taken.
    pub(super) fn run(&mut self, input: &Input, fuel: u64) -> Result<u64, OutOfTime> {
        let (scenario, fuel) =
            (&self.program.scenario, fuel + FUEL_PER_STATEMENT * self.program.size as u64);
        self.deadline.check()?;
        let open = scenario.outputs().iter().filter(|(name, _)| !self.conflicts.contains_key(name));
        let open: Vec<(Name, Kind)> = open.cloned().collect();
        let (result, steps) = replay(scenario, input, &open, fuel, self.deadline);
        match result {
            Replay::Unfinished(
                [End::Finished, End::Finished, End::Finished, end @ End::AssumeFailed(_)],
            ) => {
                self.merge_stopped.get_or_insert_with(|| (input.clone(), end));
            }
            Replay::Unfinished(_) => {}
            Replay::Agrees => self.all_finished = true,
            Replay::Conflict(first) => {
                self.all_finished = true;
                let mut found = Vec::new();
                if self.all_outputs && first.output().is_some() {
                    found = conflicts_on(scenario, input, &open, fuel, self.deadline);
                    narrow(self.program, &mut found, fuel, self.deadline);
                }
                for conflict in found.into_iter().chain([first]) {
                    self.conflicts.entry(conflict.output_name().into()).or_insert(conflict);
                }
            }
        }
        Ok(steps.iter().sum())
    }
}
