//! The state of one verification, and the two ways in which it advances: a proof, or a replay.

use std::time::Duration;

use rustc_hash::FxHashMap;

use super::unknown::{self, Obstacle};
use super::{DroppedHint, Options, Outcome, Stats, Step, Verdict, Warning};
use crate::ir::{Lowered, Output, Slot};
use crate::lang::budget::{Deadline, OutOfTime};
use crate::lang::diff::Edits;
use crate::lang::interp::{End, Input};
use crate::lang::scenario::Scenario;
use crate::lang::syntax::ast::{Kind, Name};
use crate::logic::{Term, Terms};
use crate::product::{Combined, Plan};
use crate::prove::{Attempt, Guesses, Hints, Invariant, Ledger, Prover, Rigour};
use crate::smt::{Halt, Session};
use crate::witness::{Conflict, Replay, replay};

/// Enough for any run that a model of a bounded unrolling describes.
const MODEL_FUEL: u64 = 100_000;
/// Time to tidy a conflict that was found at the last moment.
const GRACE: Duration = Duration::from_millis(100);

pub(super) struct Job<'a> {
    pub(super) scenario: &'a Scenario,
    pub(super) options: &'a Options,
    pub(super) edits: &'a Edits,
    pub(super) lowered: &'a Lowered,
    pub(super) deadline: Deadline,
    pub(super) terms: Terms,
    pub(super) session: Session,
    pub(super) ledger: Ledger,
    hints: Hints,
    pub(super) conflicts: Vec<Conflict>,
    /// Why the last attempt on each output failed.
    pub(super) obstacles: FxHashMap<Slot, Obstacle>,
    /// The products and invariants behind the lemmas, if they are to be explained.
    pub(super) proofs: Vec<(Combined, Vec<Invariant>)>,
    /// Whether all four versions have been seen to finish on one input.
    pub(super) all_finished: bool,
    /// The first input seen on which only the merge fails an `assume`.
    pub(super) merge_stopped: Option<(Input, End)>,
    pub(super) out_of_time: bool,
    /// The steps that a run is allowed, beyond its fuel, for the program's sheer length.
    pub(super) length: u64,
}

impl<'a> Job<'a> {
    pub(super) fn new(
        scenario: &'a Scenario,
        options: &'a Options,
        edits: &'a Edits,
        lowered: &'a Lowered,
        deadline: Deadline,
    ) -> Self {
        let mut length = 0;
        lowered
            .versions
            .iter()
            .for_each(|code| crate::ir::each_statement(code, &mut |_| length += 1));
        Job {
            scenario,
            options,
            edits,
            lowered,
            deadline,
            terms: Terms::new(),
            session: Session::new(options.solver.clone(), options.emit_smt.clone(), deadline),
            ledger: Ledger::blank(lowered),
            hints: Hints::new(scenario),
            conflicts: Vec::new(),
            obstacles: FxHashMap::default(),
            proofs: Vec::new(),
            all_finished: false,
            merge_stopped: None,
            out_of_time: false,
            length,
        }
    }

    pub(super) fn announce(&self, step: &str) {
        if let Some(progress) = &self.options.progress {
            progress.report(step);
        }
    }

    fn conflict_on(&self, name: &str) -> Option<&Conflict> {
        self.conflicts.iter().find(|conflict| conflict.output_name() == name)
    }

    pub(super) fn is_open(&self, output: &Output) -> bool {
        let wanted = self.options.all_outputs || self.conflicts.is_empty();
        wanted && !self.ledger.is_proved(output) && self.conflict_on(&output.name).is_none()
    }

    /// The outputs that still need a verdict.
    pub(super) fn open_outputs(&self) -> Vec<Output> {
        self.lowered.outputs.iter().filter(|output| self.is_open(output)).cloned().collect()
    }

    pub(super) fn is_decided(&self) -> bool {
        !self.lowered.outputs.iter().any(|output| self.is_open(output))
    }

    /// Runs the source programs, and records what that shows. Gives how each run ended, if one
    /// did not finish, and the steps that each took.
    pub(super) fn replay(
        &mut self,
        input: &Input,
        fuel: u64,
    ) -> Result<(Option<[End; 4]>, [u64; 4]), OutOfTime> {
        loop {
            self.deadline.check()?;
            let unsettled =
                self.scenario.outputs().iter().filter(|(name, _)| self.conflict_on(name).is_none());
            let outputs: Vec<(Name, Kind)> = unsettled.cloned().collect();
            let (result, steps) =
                replay(self.scenario, input, &outputs, fuel + 4 * self.length, self.deadline);
            match result {
                Replay::Unfinished(ends) => {
                    if let [
                        End::Finished,
                        End::Finished,
                        End::Finished,
                        end @ End::AssumeFailed(_),
                    ] = ends
                    {
                        self.merge_stopped.get_or_insert_with(|| (input.clone(), end));
                    }
                    return Ok((Some(ends), steps));
                }
                Replay::Conflict(conflict) => {
                    self.conflicts.push(conflict);
                    if self.options.all_outputs {
                        continue;
                    }
                }
                Replay::Agrees => {}
            }
            self.all_finished = true;
            return Ok((None, steps));
        }
    }

    pub(super) fn replay_model(&mut self, input: Option<Input>) -> Result<(), OutOfTime> {
        input.map_or(Ok(()), |input| self.replay(&input, MODEL_FUEL).map(drop))
    }

    /// Tries to prove a plan's goal, and says whether it did. A model in the way is replayed.
    pub(super) fn attempt(
        &mut self,
        plan: &Plan,
        guesses: Guesses,
        rigour: Rigour,
        evidence: (&[Input], &[Term]),
    ) -> Result<bool, Halt> {
        let product = Combined::build(self.lowered, plan, self.deadline)?;
        // Until an attempt ends, it is the time that stands in the way.
        let obstacle = Obstacle::of(&product);
        for output in &plan.outputs {
            self.obstacles.entry(output.slot).or_insert_with(|| obstacle.clone());
        }
        let (samples, cases) = evidence;
        let mut prover = Prover {
            terms: &mut self.terms,
            session: &mut self.session,
            hints: &mut self.hints,
            samples,
            cases,
        };
        let undecided = match prover.prove(&product, guesses, rigour)? {
            Attempt::Proved(lemma, invariants) => {
                self.ledger.record(&lemma);
                self.proofs.extend(self.options.explain.then_some((product, invariants)));
                return Ok(true);
            }
            Attempt::Failed(input) => {
                self.replay_model(input)?;
                false
            }
            Attempt::Undecided => true,
        };
        if plan.reshapes.is_empty() {
            let obstacle = obstacle.failed(undecided.then_some(self.session.queries));
            self.obstacles
                .extend(plan.outputs.iter().map(|output| (output.slot, obstacle.clone())));
        }
        Ok(false)
    }

    /// The verdict on the outputs of one name, or on all.
    fn verdict(&self, name: Option<&str>) -> Verdict {
        let outputs = || {
            self.lowered
                .outputs
                .iter()
                .filter(move |output| name.is_none_or(|name| output.name == name))
        };
        match name.map_or(self.conflicts.first(), |name| self.conflict_on(name)) {
            Some(conflict) => Verdict::Conflict(conflict.clone()),
            None => match self.ledger.proof(outputs()) {
                Some(proof) => Verdict::Verified(proof),
                None => Verdict::Unknown(unknown::explain(
                    self,
                    outputs().filter(|output| !self.ledger.is_proved(output)),
                )),
            },
        }
    }

    pub(super) fn conclude(mut self, warnings: Vec<Warning>, explanation: Vec<Step>) -> Outcome {
        let deadline = if self.deadline.remaining().is_some_and(|left| left < GRACE) {
            Deadline::after(GRACE)
        } else {
            self.deadline
        };
        let tidy = |conflict: Conflict| {
            let scenario = self.scenario;
            conflict
                .with_strongest_kind(scenario, deadline)
                .shrunk(scenario, deadline)
                .blamed(scenario, deadline)
        };
        self.conflicts = std::mem::take(&mut self.conflicts).into_iter().map(tidy).collect();
        let names = self.scenario.outputs().iter().filter(|_| self.options.all_outputs);
        Outcome {
            verdict: self.verdict(None),
            outputs: names.map(|(name, _)| (name.to_string(), self.verdict(Some(name)))).collect(),
            warnings,
            syntactically_conflict_free: Some(self.edits.is_syntactically_conflict_free()),
            dropped_hints: self
                .hints
                .dropped()
                .map(|(text, why)| DroppedHint { text, why })
                .collect(),
            explanation,
            stats: Stats {
                holes: self.edits.holes(),
                solver_queries: self.session.queries,
                query_bytes: self.session.bytes,
                elapsed: Duration::ZERO,
            },
        }
    }
}
