//! Calls of the verifier, within one time limit for the whole merge.

use std::fmt;
use std::time::Duration;

use super::edit::Clash;
use crate::effort::merging::SHARE;
use crate::lang::budget::{Deadline, OutOfTime};
use crate::lang::diagnostic::InputError;
use crate::lang::scenario::Scenario;
use crate::tactics::Tactic;
use crate::verify::{self, Options, Outcome};
use crate::witness::Conflict;

/// The search could not be carried out.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// One of the three files is not a valid program.
    Input(InputError),
    /// The verifier could not be run on a candidate.
    Verify(verify::Error),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Input(error) => error.fmt(f),
            Error::Verify(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for Error {}

/// Why the search does not go on.
#[derive(Debug)]
pub(super) enum Stop {
    OutOfTime,
    Incompatible(Conflict),
    Clash(Clash),
    /// No input was found on which base, A and B all finish, so a proof would say nothing.
    Vacuous,
    Failed(Error),
}

impl From<OutOfTime> for Stop {
    fn from(_: OutOfTime) -> Stop {
        Stop::OutOfTime
    }
}

/// What the search cost.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Stats {
    pub(crate) candidates: usize,
    pub(crate) verifications: usize,
    pub(crate) solver_queries: usize,
    pub(crate) elapsed: Duration,
}

pub(super) struct Verifier<'a> {
    pub(super) options: &'a Options,
    pub(super) deadline: Deadline,
    pub(super) stats: Stats,
}

impl Verifier<'_> {
    fn remaining(&self) -> Duration {
        self.deadline.remaining().unwrap_or(self.options.timeout)
    }

    /// Whether so little time is left that it should go to proofs.
    pub(super) fn is_late(&self) -> bool {
        self.remaining() < self.options.timeout / 2
    }

    pub(super) fn verify(&mut self, scenario: &Scenario) -> Result<Outcome, Stop> {
        self.verify_with(scenario, &self.options.tactics())
    }

    pub(super) fn verify_with(
        &mut self,
        scenario: &Scenario,
        tactics: &[Box<dyn Tactic>],
    ) -> Result<Outcome, Stop> {
        self.deadline.check()?;
        self.stats.verifications += 1;
        let (mut options, number) = (self.options.clone(), self.stats.verifications);
        // One hard candidate must leave time for an easier one.
        options.timeout =
            self.remaining().min((self.remaining() / SHARE.0).max(options.timeout / SHARE.1));
        // A second, stable run would spend the share of the other candidates.
        (options.all_outputs, options.stable) = (false, false);
        options.notices = None;
        options.stops_if_broken = true;
        options.emit_smt = options.emit_smt.map(|all| all.join(format!("candidate-{number}")));
        let outcome = verify::verify_with(scenario, &options, tactics)
            .map_err(|e| Stop::Failed(Error::Verify(e)))?;
        self.stats.solver_queries += outcome.stats().solver_queries;
        // The warnings come after the proof, and one that time cut short would be missed.
        let is_verified = matches!(outcome.verdict(), verify::Verdict::Verified(_));
        if is_verified && outcome.stats().elapsed >= options.timeout {
            return Err(Stop::OutOfTime);
        }
        Ok(outcome)
    }
}
