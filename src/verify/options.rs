//! How a scenario is to be verified.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crate::solver::SolverChoice;

/// The method of verification.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Strategy {
    /// Everything: search, rewriting, learnt invariants, other alignments and unrolling.
    #[default]
    Auto,
    /// The paper's algorithm, which summarises the code that the versions share.
    Compositional,
    /// The paper's baseline: the product of the four whole programs.
    Product,
}

impl Strategy {
    /// The name that `--strategy` takes.
    pub fn name(self) -> &'static str {
        match self {
            Strategy::Auto => "auto",
            Strategy::Compositional => "compositional",
            Strategy::Product => "product",
        }
    }
}

/// Settings for [`verify`](super::verify). Start from the default and assign to the fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The method.
    pub strategy: Strategy,
    /// The wall-clock limit, at which the verdict is unknown.
    pub timeout: Duration,
    /// Which solver to start when a goal needs one.
    pub solver: SolverChoice,
    /// Go on after a conflict, and give a verdict for each output name.
    pub all_outputs: bool,
    /// Make the total claim the verdict: the merge must also finish wherever it is due to.
    pub total: bool,
    /// Leave the outputs undecided once the total claim is broken, as `merge` then has its answer.
    pub(crate) stops_if_broken: bool,
    /// Record the derivation, with only the invariants that the proof needs.
    pub explain: bool,
    /// Trim the proof to the lemmas and invariants that it needs, in the time that is left.
    pub readable_proof: bool,
    /// A directory to which every query is written as a stand-alone file.
    pub emit_smt: Option<PathBuf>,
    /// Whether [`Strategy::Auto`] runs the versions in search of a conflict. Turning this off
    /// exposes the prover to conflicts that search would otherwise keep from it.
    pub search: bool,
    /// Let nothing but the time limit read the clock, so that load does not change the outcome.
    /// A solver that overruns its effort then costs a second run, in the time that is left.
    pub stable: bool,
    /// Told what the verifier is working on.
    pub progress: Option<Progress>,
    /// Told of a hint that is wrong as soon as that is known. The outcome has it too.
    pub notices: Option<Progress>,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            strategy: Strategy::Auto,
            timeout: Duration::from_secs(10),
            solver: SolverChoice::default(),
            all_outputs: false,
            total: false,
            stops_if_broken: false,
            explain: false,
            readable_proof: false,
            emit_smt: None,
            search: true,
            stable: false,
            progress: None,
            notices: None,
        }
    }
}

/// A callback that receives a few words on each step as it starts.
#[derive(Clone)]
pub struct Progress(Arc<dyn Fn(&str) + Send + Sync>);

impl Progress {
    /// Wraps the callback.
    pub fn new(callback: impl Fn(&str) + Send + Sync + 'static) -> Progress {
        Progress(Arc::new(callback))
    }

    pub(crate) fn report(&self, step: &str) {
        (self.0)(step);
    }
}

impl fmt::Debug for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Progress")
    }
}
