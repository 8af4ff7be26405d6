//! The default strategy: cheap steps first, with proof and refutation taking turns.
//!
//! The turns are fixed, and each has a fixed effort, so a scenario always gets the same answer.

use std::collections::BTreeMap;

use super::alignments::{Reshapes, alignments};
use super::job::Job;
use super::samples::Samples;
use super::search;
use crate::analysis::Keep;
use crate::ir::Output;
use crate::lang::version::Version;
use crate::logic::{Op, Symbol, Term};
use crate::product::{Fusing, Plan};
use crate::prove::{Guesses, Rigour};
use crate::refute::{Bounds, Inputs};
use crate::smt::Halt;

#[derive(Clone, Copy)]
enum Turn {
    /// The solver, with every loop summarised or unrolled whole.
    Summaries,
    /// Invariants for the loops that were edited, and summaries for the rest.
    EditedLoops,
    /// Invariants of this kind for every loop that matters, under each alignment.
    Loops(Guesses),
    /// All four versions, with everything that decides whether they finish.
    Unsliced(Guesses),
    /// Rewriting again, for loops that run in opposite directions.
    Reversal,
    Hunt,
    Unroll(usize),
    /// Unrolling with the loops' limits fixed, which is far cheaper on a long program.
    ShortRuns,
    LongRuns,
}

const TURNS: [Turn; 18] = [
    Turn::Summaries,
    Turn::EditedLoops,
    Turn::Unroll(1),
    Turn::Loops(Guesses::Equalities),
    Turn::Unroll(3),
    Turn::Hunt,
    Turn::Loops(Guesses::Linear),
    Turn::Reversal,
    Turn::Loops(Guesses::Polynomial),
    Turn::Unroll(8),
    Turn::Loops(Guesses::Conditional),
    Turn::LongRuns,
    Turn::Unsliced(Guesses::Linear),
    Turn::Unroll(20),
    Turn::Unsliced(Guesses::Conditional),
    Turn::Loops(Guesses::Horn),
    Turn::Unroll(50),
    Turn::Unroll(140),
];

/// The solver's effort for one query, in the first pass through the turns and in the second.
const EFFORTS: [u64; 2] = [500, 5_000];
/// With more open outputs than this, those that need the same proof get it together.
const FEW_OUTPUTS: usize = 4;
const MAX_CASES: usize = 6;
/// In statements of all four versions.
const LONG_PROGRAM: u64 = 1_500;

pub(super) fn decide(job: &mut Job<'_>) -> Result<(), Halt> {
    job.announce("rewriting");
    job.ledger.rewrite(&mut job.terms, job.lowered, job.deadline)?;
    if job.is_decided() {
        return Ok(());
    }
    let inputs = Inputs::new(job.lowered);
    search::glimpse(job, &inputs)?;
    let open = job.open_outputs();
    job.ledger.split_cases(&mut job.terms, &open, job.deadline)?;
    search::glance(job, &inputs)?;
    if job.is_decided() {
        return Ok(());
    }
    let is_long = job.length > LONG_PROGRAM;
    if is_long {
        job.announce("proving local equalities");
        job.session.effort = Some(EFFORTS[0]);
        job.ledger.sweep(&mut job.terms, job.lowered, &mut job.session)?;
        if job.is_decided() {
            return Ok(());
        }
    }
    let mut auto = Auto {
        samples: Samples::collect(job, &inputs)?,
        inputs,
        job,
        may_unroll: true,
        thorough: false,
    };
    let mut turns = TURNS.to_vec();
    if is_long {
        // One query about all of a long program costs far more than many about its edits.
        turns.swap(0, 1);
        turns.insert(1, Turn::ShortRuns);
    }
    for effort in EFFORTS {
        // A query about a long program is long, whatever its difficulty.
        auto.job.session.effort = Some(effort + auto.job.length / 12);
        auto.job.session.gave_up = false;
        auto.may_unroll = true;
        for &turn in &turns {
            auto.take(turn)?;
            if auto.job.is_decided() {
                return Ok(());
            }
        }
        if !auto.job.session.gave_up {
            break;
        }
        auto.thorough = true;
    }
    Ok(())
}

struct Auto<'a, 'j> {
    job: &'a mut Job<'j>,
    inputs: Inputs,
    samples: Samples,
    /// Cleared once an unrolling covers every run, or is too much for the solver.
    may_unroll: bool,
    /// Set for the second pass.
    thorough: bool,
}

impl Auto<'_, '_> {
    fn take(&mut self, turn: Turn) -> Result<(), Halt> {
        match turn {
            // Each fold walks all that came before it, which is too much in a long program.
            Turn::Reversal if self.job.length > LONG_PROGRAM => {}
            Turn::Reversal => {
                let job = &mut *self.job;
                job.ledger.reverse(&mut job.terms, job.lowered, &mut job.session)?;
            }
            Turn::Hunt if self.thorough => {}
            Turn::Hunt => {
                search::hunt(self.job, &self.inputs)?;
                search::persist(self.job, &self.inputs)?;
            }
            Turn::Unroll(trips) if self.may_unroll => {
                self.may_unroll = search::solve_within(self.job, &Bounds::up_to(trips))?
            }
            Turn::Unroll(_) => {}
            Turn::ShortRuns => search::solve_along_runs(self.job, &self.inputs, &[1, 2])?,
            Turn::LongRuns => {
                search::try_long(self.job, &self.inputs, 200..i64::MAX)?;
                search::solve_along_runs(self.job, &self.inputs, &self.inputs.lengths())?;
            }
            Turn::Summaries | Turn::Unsliced(_) => {
                for outputs in self.batches(turn, |_| ()).into_iter().map(|batch| batch.1) {
                    self.prove(turn, Version::ALL.to_vec(), outputs)?;
                }
            }
            Turn::EditedLoops | Turn::Loops(_) => {
                // Where the samples show two pairs of versions that agree, two small proofs will do.
                let (ledger, samples) = (&self.job.ledger, &self.samples);
                let needs = |output: &Output| {
                    ledger.missing_equalities(output, |pair| samples.agree(output, pair))
                };
                for (pairs, outputs) in self.batches(turn, needs) {
                    let goals = pairs.map_or(vec![Version::ALL.to_vec()], |pairs| {
                        pairs.iter().map(|&(left, right)| vec![left, right]).collect()
                    });
                    for versions in goals {
                        if !self.prove(turn, versions, outputs.clone())? {
                            break;
                        }
                    }
                }
            }
        }
        Ok(())
    }

    /// The open outputs: one at a time, or in the cheap turns all that have the same key.
    fn batches<K: Ord>(&self, turn: Turn, key: impl Fn(&Output) -> K) -> Vec<(K, Vec<Output>)> {
        let open = self.job.open_outputs();
        let cheap =
            matches!(turn, Turn::Summaries | Turn::EditedLoops | Turn::Loops(Guesses::Equalities));
        if !cheap || open.len() <= FEW_OUTPUTS {
            return open.into_iter().map(|output| (key(&output), vec![output])).collect();
        }
        let mut batches: BTreeMap<K, Vec<Output>> = BTreeMap::new();
        open.into_iter().for_each(|output| batches.entry(key(&output)).or_default().push(output));
        batches.into_iter().collect()
    }

    fn prove(
        &mut self,
        turn: Turn,
        versions: Vec<Version>,
        mut outputs: Vec<Output>,
    ) -> Result<bool, Halt> {
        outputs.retain(|output| self.job.is_open(output));
        let Some(first) = outputs.first() else { return Ok(false) };
        self.job.announce(&format!("proving `{}`", self.job.lowered.names.spell(first.slot, "")));
        let (fusing, guesses, keep) = match turn {
            Turn::Loops(guesses) => (Fusing::All, guesses, Keep::Assumes),
            Turn::Unsliced(guesses) => (Fusing::All, guesses, Keep::Termination),
            Turn::EditedLoops => (Fusing::Edited, Guesses::Equalities, Keep::Assumes),
            _ => (Fusing::Nothing, Guesses::Equalities, Keep::Assumes),
        };
        let cases = if guesses == Guesses::Conditional { self.cases(first) } else { Vec::new() };
        let mut plan =
            Plan { versions, outputs, slice: Some(keep), fusing, reshapes: Reshapes::new() };
        let found = alignments(self.job.lowered, &plan, &self.samples, self.job.deadline)?;
        let choices: Vec<Reshapes> = match turn {
            Turn::Summaries => found.unrolled.into_iter().chain([Reshapes::new()]).collect(),
            Turn::EditedLoops => vec![Reshapes::new()],
            _ if !found.has_loops => Vec::new(),
            Turn::Loops(Guesses::Polynomial) if !found.has_products => Vec::new(),
            Turn::Loops(Guesses::Equalities | Guesses::Linear) => {
                found.in_step.into_iter().chain(found.unrolled).collect()
            }
            _ => found.in_step,
        };
        let rigour = Rigour {
            goal_first: guesses > Guesses::Equalities,
            always_ask: false,
            nonlinear: guesses == Guesses::Polynomial || fusing == Fusing::Nothing || self.thorough,
        };
        for reshapes in choices {
            plan.reshapes = reshapes;
            if self.job.attempt(&plan, guesses, rigour, (&self.samples.inputs, &cases))? {
                return Ok(true);
            }
            if !plan.outputs.iter().any(|output| self.job.is_open(output)) {
                break;
            }
        }
        Ok(false)
    }

    /// The conditions on the input alone on which the output's value branches.
    fn cases(&self, output: &Output) -> Vec<Term> {
        let terms = &self.job.terms;
        let values = self.job.ledger.values(output).map_or(Vec::new(), Vec::from);
        let on_input = |&term: &Term| {
            let parts = terms.nearest(&[term], 16);
            let plain = |&part: &Term| {
                matches!(
                    terms.op(part),
                    Op::Int(_) | Op::Sum | Op::Rem | Op::Symbol(Symbol::Input(_))
                )
            };
            matches!(terms.op(term), Op::IsZero | Op::NonNegative)
                && parts.len() < 16
                && parts[1..].iter().all(plain)
        };
        terms.nearest(&values, 2_000).into_iter().filter(on_input).take(MAX_CASES).collect()
    }
}
