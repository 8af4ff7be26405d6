//! What is left to decide, and the two ways in which that shrinks: a lemma, or a replay.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::budget::Ending;
use super::inputs::Inputs;
use super::invariants::{DroppedHint, Guesses, Hints};
use super::obstacle::Obstacle;
use super::replays::Replays;
use super::samples::Samples;
use crate::certificate::{Claim, Lemma, Relation, Rule, Variable};
use crate::core::{Output, Procedure, Program, Slot};
use crate::effort::search::MODEL_FUEL;
use crate::kernel::{self, Kernel, Product, Rejection};
use crate::lang::budget::{Deadline, OutOfTime};
use crate::lang::diff::Edits;
use crate::lang::interp::Input;
use crate::lang::version::Version;
use crate::solver::Halt;

/// The versions, the depth of unfolding, the kind of guess and the solver's effort.
type Search = (Vec<Version>, usize, Guesses, Option<u64>);
/// The steps, and whether more effort might find more.
type Findings = (Vec<Rule>, bool);

/// A scenario's outputs that have no verdict yet, and all that is known so far.
pub struct Goal<'a> {
    pub(crate) program: &'a Program,
    pub(crate) edits: &'a Edits,
    pub(crate) kernel: Kernel<'a>,
    pub(crate) replays: Replays<'a>,
    pub(crate) hints: Hints,
    /// Why the last attempt on each output failed.
    pub(crate) obstacles: FxHashMap<Slot, Obstacle>,
    /// The attempts that failed although the solver answered every query.
    pub(super) failures: FxHashMap<(Lemma, Guesses), Ending>,
    /// The contracts of recursive calls that each search has found.
    pub(super) contracts: IndexMap<Search, Findings>,
    /// The steps that show calls of these procedures to return.
    pub(super) returns: IndexMap<BTreeSet<Procedure>, Vec<Rule>>,
    /// The effort at which a deeper unrolling is of no use.
    pub(super) unrolled_at: Option<u64>,
    inputs: OnceCell<Rc<Inputs>>,
    pub(super) samples: Option<Arc<Samples>>,
    progress: &'a dyn Fn(&str),
    /// Told of a hint that is dropped, while the search goes on.
    pub(crate) on_dropped_hint: &'a dyn Fn(&DroppedHint),
}

impl<'a> Goal<'a> {
    pub(crate) fn new(
        kernel: Kernel<'a>,
        edits: &'a Edits,
        all_outputs: bool,
        progress: &'a dyn Fn(&str),
    ) -> Goal<'a> {
        let (program, deadline) = (kernel.program(), kernel.prover.session.deadline);
        Goal {
            program,
            edits,
            kernel,
            replays: Replays::new(program, all_outputs, deadline),
            hints: Hints::new(&program.scenario),
            obstacles: FxHashMap::default(),
            failures: FxHashMap::default(),
            contracts: IndexMap::new(),
            returns: IndexMap::new(),
            unrolled_at: None,
            inputs: OnceCell::new(),
            samples: None,
            progress,
            on_dropped_hint: &|_| {},
        }
    }

    /// The four versions.
    pub fn program(&self) -> &'a Program {
        self.program
    }

    /// The outputs that still need a verdict.
    pub fn open_outputs(&self) -> Vec<Output> {
        self.program.outputs.iter().filter(|output| self.is_open(output)).cloned().collect()
    }

    /// The claim that these outputs have a relation.
    pub fn claim(&self, relation: Relation, outputs: &[Output]) -> Claim {
        let name = |output: &Output| Variable::of(&self.program.names, output.slot);
        Claim::new(relation, outputs.iter().map(name).collect())
    }

    /// Has the kernel check a lemma. If it is accepted it becomes part of the proof.
    ///
    /// # Errors
    ///
    /// If time runs out, or the solver fails. A rejection is no error.
    pub fn offer(&mut self, lemma: &Lemma) -> Result<Result<(), Box<Rejection>>, Halt> {
        rejected_or_halted(self.kernel.accept(lemma).map(drop))
    }

    /// The product that a lemma is about, as [`Kernel::product`] gives it, to guess invariants for.
    ///
    /// # Errors
    ///
    /// If time runs out. A rejection is no error.
    pub fn product(&mut self, lemma: &Lemma) -> Result<Result<Product, Box<Rejection>>, Halt> {
        rejected_or_halted(self.kernel.product(lemma))
    }

    /// The lemmas that the kernel has accepted so far, from any tactic.
    pub fn lemmas(&self) -> impl Iterator<Item = &Lemma> {
        self.kernel.findings().map(|(lemma, _)| lemma)
    }

    /// Runs the four versions on an input, and says whether that showed a new conflict.
    ///
    /// # Errors
    ///
    /// If time runs out.
    pub fn replay(&mut self, input: &Input) -> Result<bool, Halt> {
        let known = self.replays.conflicts.len();
        self.replays.run(input, MODEL_FUEL)?;
        Ok(self.replays.conflicts.len() > known)
    }

    /// A long search should call this now and then.
    ///
    /// # Errors
    ///
    /// If time has run out.
    pub fn check_time(&self) -> Result<(), Halt> {
        Ok(self.deadline().check()?)
    }

    /// Says in a few words what is being worked on.
    pub fn announce(&self, step: &str) {
        self.kernel.prover.session.set_topic(step);
        (self.progress)(step);
    }

    pub(crate) fn name_dropped_hints(&mut self, all_are_tried: bool) {
        self.hints.newly_dropped(all_are_tried).iter().for_each(self.on_dropped_hint);
    }

    pub(crate) fn deadline(&self) -> Deadline {
        self.kernel.prover.session.deadline
    }

    pub(crate) fn is_proved(&self, output: &Output) -> bool {
        self.kernel.ledger().is_proved(output.slot)
    }

    pub(crate) fn is_open(&self, output: &Output) -> bool {
        self.replays.leaves_open(&output.name) && !self.is_proved(output)
    }

    pub(crate) fn is_decided(&self) -> bool {
        !self.program.outputs.iter().any(|output| self.is_open(output))
    }

    pub(crate) fn inputs(&self) -> Rc<Inputs> {
        self.inputs.get_or_init(|| Rc::new(Inputs::new(self.program, self.deadline()))).clone()
    }

    pub(super) fn samples(&mut self) -> Result<Arc<Samples>, OutOfTime> {
        let samples = match self.samples.take() {
            Some(samples) => samples,
            None => Arc::new(Samples::collect(
                self.program,
                &self.open_outputs(),
                &self.inputs(),
                self.deadline(),
            )?),
        };
        Ok(self.samples.insert(samples).clone())
    }
}

fn rejected_or_halted<T>(
    result: Result<T, kernel::Error>,
) -> Result<Result<T, Box<Rejection>>, Halt> {
    match result {
        Ok(value) => Ok(Ok(value)),
        Err(kernel::Error::Rejected(rejection)) => Ok(Err(rejection)),
        Err(kernel::Error::Halted(halt)) => Err(halt),
    }
}
