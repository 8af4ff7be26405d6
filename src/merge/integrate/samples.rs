//! Inputs on which base, A and B have been run, against which a candidate is tried cheaply.

use std::sync::Arc;

use super::edit::{Fault, THREE};
use super::tokens::changed;
use crate::effort::merging::{RANDOM_FUEL, RANDOM_INPUTS, REFUTING_FUEL, SAMPLE_VALUES, SLOWDOWN};
use crate::lang::budget::{Deadline, OutOfTime};
use crate::lang::int::Int;
use crate::lang::interp::{End, Input, Run, execute};
use crate::lang::scenario::Scenario;
use crate::lang::syntax::ast::Program;
use crate::witness::{self, Conflict, ConflictKind, Output, Shapes};

/// How wrong a candidate is. The default is right on every sample.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Errors {
    /// The mistakes that keep it from being a program at all.
    pub(super) invalid: usize,
    /// What it repeats, and the like.
    pub(super) faults_of_form: usize,
    pub(super) wrong_endings: usize,
    pub(super) wrong_outputs: usize,
    /// How far the wrong outputs are from right, which guides where many edits feed one output.
    pub(super) distance: u64,
}

struct Sample {
    input: Input,
    /// Of base, A and B.
    runs: [Run; 3],
    steps: u64,
}

pub(super) struct Samples<'a> {
    /// Its merge is A, so that it finishes whenever the three do.
    scenario: &'a Scenario,
    samples: Vec<Sample>,
    deadline: Deadline,
}

impl<'a> Samples<'a> {
    pub(super) fn new(scenario: &'a Scenario, deadline: Deadline) -> Self {
        Samples { scenario, samples: Vec::new(), deadline }
    }

    pub(super) fn len(&self) -> usize {
        self.samples.len()
    }

    /// Adds small inputs. Fails with the proof if one shows the variants to be incompatible.
    pub(super) fn add_random(&mut self) -> Result<(), Conflict> {
        let pool: Arc<[Int]> = SAMPLE_VALUES.map(Int::small).into();
        let random = (0..RANDOM_INPUTS).map(|seed| Input::random(seed, pool.clone()));
        let (shapes, deadline) = (Shapes::if_needed(self.scenario), self.deadline);
        let shaped = shapes
            .iter()
            .flat_map(|shapes| (0..RANDOM_INPUTS).map(move |seed| shapes.input(seed, deadline)));
        random.chain(shaped).try_for_each(|input| self.add(input, RANDOM_FUEL))
    }

    /// Adds an input that refuted a candidate. Fails as [`Samples::add_random`] does.
    pub(super) fn add_refuting(&mut self, input: &Input) -> Result<(), Conflict> {
        self.add(input.clone(), REFUTING_FUEL)
    }

    fn add(&mut self, input: Input, fuel: u64) -> Result<(), Conflict> {
        let runs = THREE
            .map(|version| execute(self.scenario.program(version), &input, fuel, self.deadline));
        if !runs.iter().all(|run| run.end.finishes_or_fails()) {
            return Ok(());
        }
        let both_finish = runs[1..].iter().all(|run| run.end == End::Finished);
        for output in self.outputs(&runs).into_iter().filter(|_| both_finish) {
            let values = [0, 1, 2, 1].map(|version| output.final_value(&runs[version], &input));
            if ConflictKind::of(&values) == Some(ConflictKind::IncompatibleVariants) {
                witness::record(self.scenario, &input, Some(output), fuel, self.deadline)
                    .map_or(Ok(()), Err)?;
            }
        }
        let steps = runs.iter().map(|run| run.steps).sum();
        self.samples.push(Sample { input, runs, steps });
        Ok(())
    }

    fn outputs(&self, runs: &[Run]) -> Vec<Output> {
        let named = |(name, kind): &(_, _)| Output::all_named(name, *kind, runs);
        self.scenario.outputs().iter().flat_map(named).collect()
    }

    /// How wrong a candidate is on the samples, and the first fault seen.
    pub(super) fn run(&self, candidate: &Program) -> Result<(Errors, Option<Fault>), OutOfTime> {
        let (mut errors, mut fault) = (Errors::default(), None);
        for Sample { input, runs, steps } in &self.samples {
            self.deadline.check()?;
            let run = execute(candidate, input, SLOWDOWN * steps + RANDOM_FUEL, self.deadline);
            let is_due = changed(runs.each_ref().map(|run| run.end == End::Finished));
            if (run.end == End::Finished) != is_due {
                errors.wrong_endings += 1;
                fault.get_or_insert(match (is_due, runs[0].end) {
                    (true, End::Finished) => Fault::Unfinished,
                    (true, _) => Fault::LosesRepair,
                    (false, _) => Fault::LosesFailure,
                });
            }
            if run.end != End::Finished || !is_due {
                continue;
            }
            let is_new = |output: &Output| {
                !runs.iter().any(|run| run.end == End::Finished && output.is_written(run))
            };
            let own = self.outputs(std::slice::from_ref(&run)).into_iter();
            let own = own.filter(|output| !output.indices.is_empty() && is_new(output));
            for output in self.outputs(runs).into_iter().chain(own) {
                let values =
                    [&runs[0], &runs[1], &runs[2], &run].map(|run| output.final_value(run, input));
                if ConflictKind::of(&values).is_some() {
                    let [base, a, b, merge] = values;
                    let gap =
                        &merge.unwrap_or_default() - &changed([base, a, b]).unwrap_or_default();
                    errors.wrong_outputs += 1;
                    errors.distance = errors
                        .distance
                        .saturating_add(gap.to_i64().map_or(u64::MAX, i64::unsigned_abs));
                    fault.get_or_insert(Fault::WrongOutput(output.name));
                }
            }
        }
        Ok((errors, fault))
    }
}
