//! Decides whether a candidate may be given as the merge, and learns from those that may not.

use rustc_hash::FxHashSet;

use super::census::Census;
use super::comments::Comments;
use super::edit::{Fault, LeftOut, Reason, THREE, file_of};
use super::incompatibility;
use super::samples::{Errors, Samples};
use super::semicolons::Unterminated;
use super::verifier::{Stop, Verifier};
use crate::lang::budget::OutOfTime;
use crate::lang::diagnostic::InputError;
use crate::lang::scenario::Scenario;
use crate::lang::syntax::SourceProgram;
use crate::lang::version::Version;
use crate::tactics::Tactic;
use crate::verify::{Outcome, Verdict, WarningKind};

/// What reports call the candidate.
pub(super) const CANDIDATE: &str = "<merge>";

/// Makes the scenario that has a candidate for its merge.
pub(super) type WithMerge<'a> = &'a dyn Fn(&str) -> Result<Scenario, InputError>;

/// A candidate, as the merge of a scenario, and what the verifier said of it.
#[derive(Clone, Debug)]
pub(crate) struct Judged {
    pub(crate) scenario: Scenario,
    pub(crate) outcome: Outcome,
}

/// A verified candidate.
#[derive(Clone, Debug)]
pub(crate) struct Merged {
    pub(crate) judged: Judged,
    pub(crate) left_out: Vec<LeftOut>,
}

impl Merged {
    pub(crate) fn text(&self) -> &str {
        self.judged.scenario.sources().text(file_of(Version::Merge))
    }

    /// Adds the edits that a candidate was built without. Their comments need no mention apart.
    pub(super) fn add_left_out(&mut self, edits: Vec<LeftOut>) {
        for lost in edits.iter().filter(|each| each.reason != Reason::Duplicate) {
            self.left_out.retain(|comment| comment.edit.variant != lost.edit.variant);
        }
        self.left_out.splice(..0, edits);
    }
}

pub(super) struct Judge<'a> {
    pub(super) verifier: Verifier<'a>,
    /// Its merge is A, and plays no part.
    pub(super) scenario: &'a Scenario,
    with_merge: WithMerge<'a>,
    pub(super) samples: Samples<'a>,
    comments: Comments<'a>,
    unterminated: Unterminated<'a>,
    /// The first candidate that was neither proved nor refuted.
    pub(super) undecided: Option<Judged>,
    /// The texts that have been to the verifier.
    submitted: FxHashSet<String>,
}

impl<'a> Judge<'a> {
    pub(super) fn new(
        verifier: Verifier<'a>,
        scenario: &'a Scenario,
        with_merge: WithMerge<'a>,
        unterminated: Unterminated<'a>,
    ) -> Self {
        let samples = Samples::new(scenario, verifier.deadline);
        let comments =
            Comments::new(THREE.map(|version| scenario.sources().text(file_of(version))));
        let (undecided, submitted) = Default::default();
        Judge {
            verifier,
            scenario,
            with_merge,
            samples,
            comments,
            unterminated,
            undecided,
            submitted,
        }
    }

    /// How wrong a candidate is seen to be without the verifier, and its first fault.
    pub(super) fn trial(&mut self, candidate: &str) -> Result<(Errors, Option<Fault>), OutOfTime> {
        self.verifier.deadline.check()?;
        self.verifier.stats.candidates += 1;
        let program = match SourceProgram::parse(CANDIDATE, candidate) {
            Ok(program) => program,
            Err(error) => {
                let invalid = error.diagnostics().len();
                return Ok((Errors { invalid, ..Errors::default() }, Some(Fault::Invalid)));
            }
        };
        let mut faults =
            Census::new(self.scenario, program.ast(), self.verifier.deadline)?.faults();
        faults.extend(self.comments.faults(&self.comments.without_repeats(candidate)));
        let (errors, fault) = self.samples.run(program.ast())?;
        let errors = Errors { faults_of_form: faults.len(), ..errors };
        Ok((errors, fault.or(faults.into_iter().next())))
    }

    /// The candidate, if it is verified and not known to stop finishing. Of the edits that it leaves
    /// out, only those to comments are filled in.
    pub(super) fn prove(&mut self, candidate: &str) -> Result<Option<Merged>, Stop> {
        let candidate = self.unterminated.restored(self.comments.without_repeats(candidate));
        if !self.submitted.insert(candidate.clone()) {
            return Ok(None);
        }
        let Ok(scenario) = (self.with_merge)(&candidate) else { return Ok(None) };
        let judged = Judged { outcome: self.verifier.verify(&scenario)?, scenario };
        if self.learn_from(&judged.outcome)? {
            return Ok(None);
        }
        if !matches!(judged.outcome.verdict(), Verdict::Verified(_)) {
            self.undecided.get_or_insert(judged);
            return Ok(None);
        }
        if judged.outcome.warnings().iter().any(|warning| warning.kind() == WarningKind::Vacuous) {
            return Err(Stop::Vacuous);
        }
        Ok(Some(Merged { left_out: self.comments.left_out(&candidate), judged }))
    }

    /// Whether a candidate is no program, or is wrong on some input.
    pub(super) fn refutes(&mut self, candidate: &str) -> Result<bool, Stop> {
        let Ok(scenario) = (self.with_merge)(candidate) else { return Ok(true) };
        if self.samples.run(scenario.program(Version::Merge))?.1.is_some() {
            return Ok(true);
        }
        let outcome = self.verifier.verify(&scenario)?;
        self.learn_from(&outcome)
    }

    /// Stops with the proof if the verifier finds an input on which A and B are incompatible.
    pub(super) fn look_for_incompatibility(
        &mut self,
        tactics: &[Box<dyn Tactic>],
    ) -> Result<(), Stop> {
        if let Ok(test) = incompatibility::scenario(self.scenario, self.scenario.outputs())
            && let Verdict::Conflict(conflict) =
                self.verifier.verify_with(&test, tactics)?.verdict()
        {
            self.samples.add_refuting(conflict.input()).map_err(Stop::Incompatible)?;
        }
        Ok(())
    }

    /// Says whether the outcome refutes its candidate, and keeps the input that does.
    fn learn_from(&mut self, outcome: &Outcome) -> Result<bool, Stop> {
        let mut warnings = outcome.warnings().iter();
        let stuck = warnings.find(|warning| warning.kind() == WarningKind::MergeDoesNotFinish);
        let input = match (outcome.total().unwrap_or(outcome.verdict()), stuck) {
            // A sample is of use only if base, A and B all end on it.
            (Verdict::Conflict(conflict), _)
                if conflict.hangs().iter().any(|hang| hang.version != Version::Merge) =>
            {
                None
            }
            (Verdict::Conflict(conflict), _) => Some(conflict.input()),
            (_, Some(warning)) => warning.input.as_ref(),
            (_, None) => return Ok(false),
        };
        if let Some(input) = input {
            self.samples.add_refuting(input).map_err(Stop::Incompatible)?;
        }
        Ok(true)
    }
}
