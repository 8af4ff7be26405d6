//! A violation of the property, with the input that shows it.

use std::sync::Arc;

use super::output::Output;
use super::property::{ConflictKind, Ending, Violation};
use crate::certificate::{Certificate, Refutation};
use crate::kernel::NeverFinishes;
use crate::lang::int::Int;
use crate::lang::interp::{End, Input, Run};
use crate::lang::source::Span;
use crate::lang::version::Version;

/// An input on which the merge has a wrong output or ends in the wrong way. Each version finishes
/// or fails on it, unless it is the total claim that it breaks.
#[derive(Clone, Debug)]
pub struct Conflict(pub(super) Box<Counterexample>);

#[derive(Clone, Debug)]
pub(super) struct Counterexample {
    pub(super) kind: ConflictKind,
    /// `None` when the ending itself is wrong.
    pub(super) output: Option<Output>,
    /// Each run's [`observation`].
    pub(super) observations: [Option<Int>; 4],
    pub(super) ends: [End; 4],
    pub(super) input: Arc<Input>,
    /// The steps of the longest of the four runs.
    pub(super) steps: u64,
    pub(super) causes: Vec<Cause>,
    pub(super) undefined_functions: Vec<UndefinedFunction>,
    /// Why each run that is out of fuel would never end.
    pub(super) hangs: Vec<NeverFinishes>,
}

/// A piece of text that makes the output of `version` differ from that of `reference`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cause {
    pub(crate) version: Version,
    pub(crate) reference: Version,
    pub(crate) span: Span,
    /// The text is the reference's, and `version` has nothing in its place.
    pub(crate) is_missing: bool,
}

/// A function with a familiar name and no definition, to which the input gives another meaning.
#[derive(Clone, Debug)]
pub(crate) struct UndefinedFunction {
    pub(crate) name: &'static str,
    /// The line that gives it its usual meaning.
    pub(crate) definition: &'static str,
    pub(crate) first_use: Span,
}

/// What the property compares: nothing for a run that does not finish, and otherwise the output's
/// value. With no output, all runs that finish are alike.
pub(super) fn observation(output: Option<&Output>, run: &Run, input: &Input) -> Option<Int> {
    (run.end == End::Finished).then(|| output.map_or(Int::ZERO, |output| output.value(run, input)))
}

impl Conflict {
    /// What is wrong. Its name is the kind in reports.
    pub fn violation(&self) -> Violation {
        match (self.output(), self.ending(Version::Merge)) {
            (Some(_), _) => Violation::Output(self.0.kind),
            (None, Ending::Finished) => Violation::LostFailure,
            (None, _) => Violation::DoesNotFinish,
        }
    }

    /// How the output is wrong. Where the ending itself is wrong, that counts as the output, and
    /// [`Conflict::violation`] says more.
    pub fn kind(&self) -> ConflictKind {
        self.0.kind
    }

    /// The variants that change the output, or the ending, to one that the merge lacks.
    pub fn lost(&self) -> Vec<Version> {
        let is_lost = |&variant: &Version| {
            self.differ(variant, Version::Base) && self.differ(variant, Version::Merge)
        };
        [Version::A, Version::B].into_iter().filter(is_lost).collect()
    }

    /// The name of the output. It is empty when the ending itself is wrong.
    pub fn output_name(&self) -> &str {
        self.output().map_or("", |output| &output.name)
    }

    /// The cell, when the output is an array. Of several indices, this is the first.
    pub fn output_index(&self) -> Option<&Int> {
        self.output_indices().first()
    }

    /// All the indices of the cell, when the output is an array.
    pub fn output_indices(&self) -> &[Int] {
        self.output().map_or(&[], |output| &output.indices)
    }

    /// The final value of the output in one version, or 0 where [`Conflict::try_value`] has none.
    pub fn value(&self, version: Version) -> &Int {
        static ZERO: Int = Int::ZERO;
        self.try_value(version).unwrap_or(&ZERO)
    }

    /// The final value of the output in one version. `None` if that version fails, or if the
    /// ending itself is wrong.
    pub fn try_value(&self, version: Version) -> Option<&Int> {
        self.output().and(self.0.observations[version.index()].as_ref())
    }

    /// How one version's run ends.
    pub fn ending(&self, version: Version) -> Ending {
        match self.0.ends[version.index()] {
            End::Finished => Ending::Finished,
            End::AssertFailed(_) => Ending::AssertFailed,
            End::AssumeFailed(_) => Ending::AssumeFailed,
            _ => Ending::NeverFinishes,
        }
    }

    /// The `assume` or `requires` that is false in a version, if one is.
    pub fn failed_assumption(&self, version: Version) -> Option<Span> {
        if let End::AssumeFailed(span) = self.0.ends[version.index()] { Some(span) } else { None }
    }

    /// If it is only the total claim that this breaks, a certificate of that, which
    /// [`check_refutation`](crate::verify::check_refutation) accepts.
    pub fn refutation(&self) -> Option<Certificate> {
        let mut certificate = Certificate::default();
        let divergences = self.0.hangs.iter().map(|hang| hang.divergence.clone()).collect();
        certificate.refutation = Some(Refutation::new(self.input().clone(), divergences));
        (!self.0.ends.iter().all(|end| end.finishes_or_fails())).then_some(certificate)
    }

    pub(crate) fn hangs(&self) -> &[NeverFinishes] {
        &self.0.hangs
    }

    /// The assertion at which a version fails, if it does.
    pub fn failed_assertion(&self, version: Version) -> Option<Span> {
        match self.0.ends[version.index()] {
            End::AssertFailed(span) => Some(span),
            _ => None,
        }
    }

    /// The input on which it happens.
    pub fn input(&self) -> &Input {
        &self.0.input
    }

    /// `None` when the ending itself is wrong.
    pub(crate) fn output(&self) -> Option<&Output> {
        self.0.output.as_ref()
    }

    /// Whether two versions differ in the output, or in the ending if that is what is wrong.
    pub(crate) fn differ(&self, one: Version, other: Version) -> bool {
        self.0.observations[one.index()] != self.0.observations[other.index()]
    }

    /// Whether a run on `input` shows the same as `version` does in this conflict.
    pub(super) fn is_repeated_by(&self, version: Version, run: &Run, input: &Input) -> bool {
        run.end.finishes_or_fails() == self.0.ends[version.index()].finishes_or_fails()
            && observation(self.output(), run, input) == self.0.observations[version.index()]
    }

    /// Fuel that is enough to run each version on the input.
    pub(crate) fn steps(&self) -> u64 {
        self.0.steps
    }

    /// The edits to blame. Empty until [`Conflict::blamed`].
    pub(crate) fn causes(&self) -> &[Cause] {
        &self.0.causes
    }

    /// Empty until [`Conflict::blamed`].
    pub(crate) fn undefined_functions(&self) -> &[UndefinedFunction] {
        &self.0.undefined_functions
    }
}
