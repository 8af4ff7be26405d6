//! What verification found.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use crate::explain::Derivation;
use crate::kernel::Proof;
use crate::lang::interp::Input;
use crate::lang::source::Span;
use crate::solver::SolverError;
use crate::tactics::{DroppedHint, FoundInvariant, Unmet};
use crate::witness::Conflict;

/// The verdict on a scenario, and all that goes with it.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub(crate) verdict: Verdict,
    /// A verdict for each output name, under [`Options::all_outputs`](super::Options).
    pub(crate) outputs: Vec<(String, Verdict)>,
    /// The verdict on the total claim, if the merge is verified.
    pub(crate) total: Option<Verdict>,
    pub(crate) warnings: Vec<Warning>,
    /// Absent when time ran out during the diff.
    pub(crate) syntactically_conflict_free: Option<bool>,
    /// The user's invariants that were tried and dropped.
    pub(crate) dropped_hints: Vec<DroppedHint>,
    pub(crate) derivation: Option<Derivation>,
    pub(crate) stats: Stats,
}

impl Outcome {
    /// An outcome that is only this conflict, so that it can be reported.
    pub fn of_conflict(conflict: Conflict) -> Outcome {
        Outcome {
            verdict: Verdict::Conflict(conflict),
            outputs: Vec::new(),
            total: None,
            warnings: Vec::new(),
            syntactically_conflict_free: None,
            dropped_hints: Vec::new(),
            derivation: None,
            stats: Stats::default(),
        }
    }

    /// The verdict on the scenario as a whole.
    pub fn verdict(&self) -> &Verdict {
        &self.verdict
    }

    /// For a verified merge, the verdict on the total claim: whether the merge also finishes, with
    /// the right outputs, on every input on which it is due to.
    pub fn total(&self) -> Option<&Verdict> {
        self.total.as_ref()
    }

    /// The verdict on each output name. Empty unless all outputs were asked for.
    pub fn outputs(&self) -> impl Iterator<Item = (&str, &Verdict)> {
        self.outputs.iter().map(|(name, verdict)| (name.as_str(), verdict))
    }

    /// Reasons to doubt that the verdict means what it seems to.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The derivation of all that was proved, under [`Options::explain`](super::Options).
    pub fn derivation(&self) -> Option<&Derivation> {
        self.derivation.as_ref()
    }

    /// Takes the derivation out, so that a report has no sketch of it.
    pub fn take_derivation(&mut self) -> Option<Derivation> {
        self.derivation.take()
    }

    /// What the work cost.
    pub fn stats(&self) -> &Stats {
        &self.stats
    }
}

/// The three answers, each with its evidence.
#[derive(Clone, Debug)]
pub enum Verdict {
    /// The merge is semantically conflict-free.
    Verified(Proof),
    /// The merge is wrong on an input, which has been replayed.
    Conflict(Conflict),
    /// Neither a proof nor a conflict was found.
    Unknown(Unknown),
}

impl Verdict {
    /// `verified`, `conflict` or `unknown`.
    pub fn name(&self) -> &'static str {
        match self {
            Verdict::Verified(_) => "verified",
            Verdict::Conflict(_) => "conflict",
            Verdict::Unknown(_) => "unknown",
        }
    }
}

/// Why there is no verdict. Displays as the reason.
#[derive(Clone, Debug)]
pub struct Unknown {
    /// One sentence, which names the output and what stopped its proof.
    pub(crate) reason: String,
    /// The loops that stopped the proof, each with a label.
    pub(crate) places: Vec<(Span, String)>,
    /// What could not be proved, the user's hints first.
    pub(crate) obligations: Vec<Unmet>,
    pub(crate) invariants: Vec<FoundInvariant>,
    /// What to try next.
    pub(crate) advice: Vec<String>,
}

impl Unknown {
    /// With nothing but its reason.
    pub(super) fn because(reason: String) -> Unknown {
        let (places, obligations, invariants, advice) = Default::default();
        Unknown { reason, places, obligations, invariants, advice }
    }
}

impl fmt::Display for Unknown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.reason)
    }
}

/// A reason to doubt that a verdict means what it seems to. Displays as its message.
#[derive(Clone, Debug)]
pub struct Warning {
    pub(crate) kind: WarningKind,
    pub(crate) message: String,
    /// The place, with a label for it.
    pub(crate) place: Option<(Span, String)>,
    /// An input that shows the problem.
    pub(crate) input: Option<Input>,
}

impl Warning {
    /// Which warning this is.
    pub fn kind(&self) -> WarningKind {
        self.kind
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

/// The kinds of [`Warning`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WarningKind {
    /// No input was found on which all four versions finish.
    Vacuous,
    /// The total claim is broken, or on some input only the merge runs on and on.
    MergeDoesNotFinish,
    /// No version writes an output.
    NoOutputs,
    /// A variant's edit cannot affect any output.
    EditReachesNoOutput,
    /// A name looks misspelt, or a function's arity differs between versions.
    SuspectName,
    /// [`merge`](crate::integrate::merge) gives a merge that lacks an edit of a variant.
    EditLeftOut,
}

impl WarningKind {
    /// The name in the JSON report.
    pub fn name(self) -> &'static str {
        match self {
            WarningKind::Vacuous => "vacuous",
            WarningKind::MergeDoesNotFinish => "merge-does-not-finish",
            WarningKind::NoOutputs => "no-outputs",
            WarningKind::EditReachesNoOutput => "edit-reaches-no-output",
            WarningKind::SuspectName => "suspect-name",
            WarningKind::EditLeftOut => "edit-left-out",
        }
    }
}

/// What a verification cost.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Stats {
    /// The holes in the four-way diff.
    pub holes: usize,
    /// The queries put to a solver.
    pub solver_queries: usize,
    /// Their total size as SMT-LIB.
    pub query_bytes: usize,
    /// Wall-clock time.
    pub elapsed: Duration,
}

/// Verification could not be carried out.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// A goal needed the solver, which is missing or broken.
    Solver(SolverError),
    /// A query could not be written to the directory that was given for them.
    EmitSmt(PathBuf, std::io::Error),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Solver(error) => error.fmt(f),
            Error::EmitSmt(path, error) => write!(f, "cannot write {}: {error}", path.display()),
        }
    }
}

impl std::error::Error for Error {}
