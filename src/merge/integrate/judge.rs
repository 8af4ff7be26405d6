//! Decides whether a candidate may be given as the merge, and learns from those that may not.

use std::time::Duration;

use rustc_hash::FxHashSet;

use super::samples::{Errors, Samples};
use super::{Error, Prepare, clash};
use crate::lang::budget::{Deadline, OutOfTime};
use crate::lang::diagnostic::InputError;
use crate::lang::scenario::Scenario;
use crate::lang::syntax::SourceProgram;
use crate::verify::{self, Options, Outcome, Verdict, WarningKind};
use crate::witness::Conflict;

/// What reports call the candidate.
const CANDIDATE: &str = "<merge>";

/// Why the search cannot go on.
pub(super) enum Stop {
    OutOfTime,
    Incompatible(Conflict),
    Failed(Error),
}

impl From<OutOfTime> for Stop {
    fn from(_: OutOfTime) -> Stop {
        Stop::OutOfTime
    }
}

/// Makes scenarios of the three versions and a candidate.
pub(super) struct Trio<'a> {
    pub(super) names: &'a [String; 3],
    pub(super) texts: [&'a str; 3],
    pub(super) prepare: Prepare<'a>,
}

impl Trio<'_> {
    pub(super) fn with(&self, candidate: &str) -> Result<Scenario, InputError> {
        let [base, a, b] = [0, 1, 2].map(|v| (self.names[v].as_str(), self.texts[v]));
        let mut scenario = Scenario::from_texts([base, a, b, (CANDIDATE, candidate)])?;
        (self.prepare)(&mut scenario)?;
        Ok(scenario)
    }
}

/// A candidate, as the merge of a scenario, and what the verifier said of it.
#[derive(Clone, Debug)]
pub(crate) struct Judged {
    pub(crate) scenario: Scenario,
    pub(crate) outcome: Outcome,
}

/// What the search cost.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Effort {
    pub(crate) candidates: usize,
    /// The calls of the verifier.
    pub(crate) verifications: usize,
    pub(crate) solver_queries: usize,
}

pub(super) struct Judge<'a> {
    pub(super) trio: &'a Trio<'a>,
    pub(super) samples: Samples<'a>,
    pub(super) options: &'a Options,
    pub(super) deadline: Deadline,
    pub(super) effort: Effort,
    /// The first candidate that was neither proved nor refuted.
    pub(super) undecided: Option<Judged>,
    /// The texts that have been to the verifier.
    pub(super) submitted: FxHashSet<String>,
}

impl Judge<'_> {
    /// Runs a candidate on the samples.
    pub(super) fn errors(&mut self, candidate: &str) -> Result<Errors, OutOfTime> {
        self.deadline.check()?;
        self.effort.candidates += 1;
        match SourceProgram::parse(CANDIDATE, candidate) {
            Ok(program) => self.samples.errors(program.ast()),
            Err(error) => Ok(Errors { invalid: error.diagnostics().len(), ..Errors::default() }),
        }
    }

    /// Whether so little time is left that it should go to proofs.
    pub(super) fn is_late(&self) -> bool {
        self.remaining() < self.options.timeout / 2
    }

    fn remaining(&self) -> Duration {
        self.deadline.remaining().unwrap_or(self.options.timeout)
    }

    /// The proof, if the candidate is verified and not known to stop finishing.
    pub(super) fn prove(&mut self, candidate: &str) -> Result<Option<Judged>, Stop> {
        self.deadline.check()?;
        if !self.submitted.insert(candidate.to_owned()) {
            return Ok(None);
        }
        let Ok(scenario) = self.trio.with(candidate) else { return Ok(None) };
        let outcome = self.verify(&scenario)?;
        let mut warnings = outcome.warnings().iter();
        let stops = warnings.find(|warning| warning.kind() == WarningKind::MergeDoesNotFinish);
        let refuting = match (outcome.verdict(), stops) {
            (Verdict::Conflict(conflict), _) => Some(conflict.input()),
            (_, Some(warning)) => warning.input.as_ref(),
            (Verdict::Verified(_), None) => return Ok(Some(Judged { scenario, outcome })),
            (Verdict::Unknown(_), None) => {
                self.undecided.get_or_insert(Judged { scenario, outcome });
                return Ok(None);
            }
        };
        if let Some(input) = refuting {
            self.samples.add_refuting(input).map_err(Stop::Incompatible)?;
        }
        Ok(None)
    }

    /// Stops with the proof if the verifier finds an input on which A and B are incompatible.
    pub(super) fn look_for_incompatibility(&mut self, scenario: &Scenario) -> Result<(), Stop> {
        self.deadline.check()?;
        let Ok(scenario) = clash::scenario(scenario) else { return Ok(()) };
        match self.verify(&scenario)?.verdict() {
            Verdict::Conflict(conflict) => {
                self.samples.add_refuting(conflict.input()).map_err(Stop::Incompatible)
            }
            _ => Ok(()),
        }
    }

    fn verify(&mut self, scenario: &Scenario) -> Result<Outcome, Stop> {
        let mut options = self.options.clone();
        // One hard candidate must leave time for an easier one.
        options.timeout = self.remaining().min((self.remaining() / 2).max(options.timeout / 8));
        options.all_outputs = false;
        self.effort.verifications += 1;
        let number = self.effort.verifications;
        options.emit_smt = options.emit_smt.map(|all| all.join(format!("candidate-{number}")));
        let outcome =
            verify::verify(scenario, &options).map_err(|e| Stop::Failed(Error::Verify(e)))?;
        self.effort.solver_queries += outcome.stats().solver_queries;
        Ok(outcome)
    }
}
