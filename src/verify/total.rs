//! The total claim: which attempts run in what order, and the verdict that they give.

use super::finishing;
use super::options::Options;
use super::outcome::{Unknown, Verdict, Warning};
use super::unknown;
use crate::certificate::{Certificate, EndingClaim, EndingLemma};
use crate::core::{Loop, Stmt, each_statement};
use crate::effort::finishing::LONG_FUEL;
use crate::effort::search::DEPTHS;
use crate::effort::total::{FEW_INPUTS, MANY_INPUTS, SHARE_OF_TIME};
use crate::kernel::{self, Fault, Halt, Kernel, check_total, diverges, supplies};
use crate::lang::budget::with_deep_stack;
use crate::lang::version::Version::{self, A, B, Base, Merge};
use crate::tactics::Guesses::{Conditional, Equalities, Horn, Linear, Polynomial};
use crate::tactics::total::{Method, Prover, Refuter, Wanted};
use crate::tactics::{Budget, Goal};
use crate::witness::{Conflict, record_unfinished};

/// One attempt on a premise of the total claim.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Prove(Method),
    /// Runs a few small inputs, and those that the edits' constants suggest.
    FewInputs,
    /// Runs inputs that make loops as long as the program's constants.
    LongInputs,
    /// Runs many more small ones.
    ManyInputs,
    /// Runs an input that reaches each edit of the merge.
    Edits,
    /// Asks the solver for an input, within this many trips of each loop.
    Solve(usize),
}

/// Cheap steps first, with proof and refutation taking turns.
const STAGES: [Stage; 11] = [
    Stage::Prove(Method::Rewriting),
    Stage::FewInputs,
    Stage::Prove(Method::Summaries),
    Stage::Solve(DEPTHS[0]),
    Stage::Prove(Method::Induction(Equalities)),
    Stage::LongInputs,
    Stage::Solve(DEPTHS[1]),
    Stage::Prove(Method::Induction(Linear)),
    Stage::ManyInputs,
    Stage::Edits,
    Stage::Solve(DEPTHS[2]),
];

/// These run only when the claim is the verdict.
const LAST_STAGES: [Stage; 4] = [
    Stage::Prove(Method::Induction(Conditional)),
    Stage::Solve(DEPTHS[3]),
    Stage::Prove(Method::Induction(Polynomial)),
    Stage::Prove(Method::Induction(Horn)),
];

/// The work on the total claim of one scenario.
#[derive(Default)]
pub(super) struct Total {
    prover: Prover,
    refuter: Refuter,
    done: Vec<Stage>,
    /// Why the work was cut short.
    halt: Option<Halt>,
}

fn premises() -> [EndingClaim; 3] {
    [EndingClaim::Ends(Merge, vec![Base, A, B]), EndingClaim::Repairs(A), EndingClaim::Repairs(B)]
}

fn is_known(goal: &Goal<'_>, claim: &EndingClaim) -> bool {
    supplies(&Vec::from_iter(goal.kernel.endings.accepted().map(|lemma| &lemma.claim)), claim)
}

impl Total {
    pub(super) fn is_broken(&self) -> bool {
        self.refuter.conflict.is_some()
    }

    /// While outputs are still open. Unless the claim is the verdict, this only runs inputs.
    pub(super) fn interrupt(&mut self, goal: &mut Goal<'_>, options: &Options, budget: Budget) {
        let tests = [Stage::Prove(Method::Rewriting), Stage::FewInputs, Stage::LongInputs];
        self.within_share(goal, options, if options.total { &STAGES } else { &tests }, budget);
    }

    fn within_share(
        &mut self,
        goal: &mut Goal<'_>,
        options: &Options,
        stages: &[Stage],
        budget: Budget,
    ) {
        let (deadline, parts) = (goal.deadline(), SHARE_OF_TIME[usize::from(options.total)]);
        // A patient run reads the clock only at the time limit.
        let is_patient = goal.kernel.prover.session.is_patient;
        let share = if is_patient { deadline } else { deadline.within(options.timeout / parts) };
        goal.kernel.prover.session.deadline = share;
        self.halt = self.run(goal, stages, budget).err();
        if let Some(Halt::Solver(_)) = self.halt {
            _ = self.run(goal, &[Stage::LongInputs, Stage::ManyInputs], budget);
        }
        goal.kernel.prover.session.tally.has_overrun |= share.check().is_err();
        goal.kernel.prover.session.deadline = deadline;
    }

    /// Unless the claim is the verdict, it gets only the first stages, and needs no solver.
    pub(super) fn decide(
        &mut self,
        goal: &mut Goal<'_>,
        options: &Options,
        [first, thorough]: [Budget; 2],
    ) -> Result<(), Halt> {
        if options.total {
            let all = [&STAGES[..], &LAST_STAGES].concat();
            self.halt = self.run(goal, &all, first).err();
            if self.halt.is_none() && self.prover.is_provisional {
                self.done.retain(|stage| !matches!(stage, Stage::Prove(_) | Stage::Solve(_)));
                self.halt = self.run(goal, &all, thorough).err();
            }
        } else {
            self.within_share(goal, options, &STAGES, first);
            // The warning about a merge that runs on and on must not depend on that share.
            if matches!(self.halt, Some(Halt::OutOfTime)) && !self.done.contains(&Stage::Edits) {
                _ = finishing::explore(goal, true);
            }
        }
        let is_error = |halt: &mut Halt| match halt {
            Halt::Solver(_) => options.total,
            Halt::EmitSmt(..) => true,
            Halt::OutOfTime => false,
        };
        self.halt.take_if(is_error).map_or(Ok(()), Err)
    }

    /// Each stage works on all premises, so that a hard one does not hide an input that breaks another.
    fn run(&mut self, goal: &mut Goal<'_>, stages: &[Stage], budget: Budget) -> Result<(), Halt> {
        goal.announce("checking that the merge finishes");
        for &stage in stages {
            if self.done.contains(&stage) {
                continue;
            }
            goal.kernel.prover.session.limits = budget.limits();
            for premise in premises() {
                if self.is_broken() || is_known(goal, &premise) {
                    continue;
                }
                match (stage, &premise) {
                    (Stage::Prove(method), _) => self.prove(goal, &premise, method)?,
                    (Stage::Solve(trips), &EndingClaim::Repairs(variant)) => {
                        self.refuter.solve(goal, Wanted::LostRepair(variant), trips)?
                    }
                    (Stage::Solve(trips), _) => self.refuter.solve(goal, Wanted::Hang, trips)?,
                    // A search among inputs serves every premise.
                    _ => {
                        self.search(goal, stage)?;
                        break;
                    }
                }
            }
            self.done.push(stage);
        }
        Ok(())
    }

    fn prove(
        &mut self,
        goal: &mut Goal<'_>,
        premise: &EndingClaim,
        method: Method,
    ) -> Result<(), Halt> {
        let mut ways = vec![vec![premise.clone()]];
        if let &EndingClaim::Repairs(variant) = premise {
            let others = Version::ALL.into_iter().filter(|&other| other != variant);
            let all_end = others.map(|other| EndingClaim::Ends(other, vec![variant])).collect();
            ways.splice(..0, goal.program.names.failure().map(|_| all_end));
            ways.insert(0, vec![EndingClaim::Finishes(Base, vec![variant])]);
        }
        'ways: for claims in ways {
            for claim in &claims {
                if !is_known(goal, claim) && !self.prover.prove(goal, claim, method)? {
                    continue 'ways;
                }
            }
            self.prover.suspects.clear();
            return Ok(());
        }
        self.refuter.test(goal, std::mem::take(&mut self.prover.suspects), FEW_INPUTS.1)
    }

    fn search(&mut self, goal: &mut Goal<'_>, stage: Stage) -> Result<(), Halt> {
        let inputs = goal.inputs();
        let small = |seeds: std::ops::Range<u64>| seeds.map(|seed| inputs.small(seed));
        match stage {
            Stage::FewInputs => {
                self.refuter.test(goal, small(0..FEW_INPUTS.0), FEW_INPUTS.1)?;
                self.refuter.test(goal, inputs.pointed(), FEW_INPUTS.1)?;
            }
            Stage::ManyInputs => {
                self.refuter.test(goal, small(FEW_INPUTS.0..MANY_INPUTS.0), MANY_INPUTS.1)?
            }
            Stage::LongInputs => self.refuter.test_long(goal)?,
            _ => finishing::explore(goal, true)?,
        }
        if let Some((input, _)) = goal.replays.merge_stopped.clone().filter(|_| !self.is_broken()) {
            self.refuter.examine(goal, &input, LONG_FUEL)?;
        }
        Ok(())
    }

    /// Gives the verdict on the total claim, if the merge is verified. Under [`Options::total`] that
    /// takes the place of the others.
    pub(super) fn conclude(
        self,
        goal: &mut Goal<'_>,
        options: &Options,
        (verdict, outputs): (&mut Verdict, &mut [(String, Verdict)]),
        warnings: &mut Vec<Warning>,
    ) -> Option<Verdict> {
        let is_verified = |verdict: &Verdict| matches!(verdict, Verdict::Verified(_));
        let broken = self.refuter.conflict.clone().map(Verdict::Conflict);
        let total = (options.total || is_verified(verdict)).then(|| self.verdict(goal, verdict));
        if !options.total || !matches!(total, Some(Verdict::Conflict(_))) {
            finishing::warn(goal, total.as_ref().or(broken.as_ref()), warnings);
        }
        if let Some(total) = total.as_ref().filter(|_| options.total) {
            for (name, own) in outputs {
                *own = match (total, &*own) {
                    (_, Verdict::Conflict(_)) | (Verdict::Unknown(_), Verdict::Unknown(_)) => {
                        continue;
                    }
                    (Verdict::Conflict(conflict), _)
                        if conflict.output().is_some_and(|output| *output.name != **name) =>
                    {
                        let reason =
                            format!("`{name}` was not decided, since the total claim is broken");
                        Verdict::Unknown(Unknown::because(reason))
                    }
                    _ => total.clone(),
                };
            }
            *verdict = total.clone();
        }
        total.filter(|_| is_verified(verdict))
    }

    /// The verdict on the total claim, given that on the conflict-free one.
    fn verdict(self, goal: &mut Goal<'_>, conflict_free: &Verdict) -> Verdict {
        let proof = match (self.refuter.conflict.clone(), conflict_free) {
            (Some(conflict), Verdict::Verified(_) | Verdict::Unknown(_)) => {
                return Verdict::Conflict(conflict.blamed(&goal.program.scenario, goal.deadline()));
            }
            (_, Verdict::Verified(proof)) => proof,
            _ => return conflict_free.clone(),
        };
        let mut certificate = proof.certificate().clone();
        certificate.endings = needed(goal.kernel.endings.accepted().collect());
        match check_total(&mut goal.kernel, &certificate) {
            Ok(proof) => Verdict::Verified(proof),
            Err(_) => Verdict::Unknown(self.unknown(goal)),
        }
    }

    fn unknown(&self, goal: &Goal<'_>) -> Unknown {
        let open = premises().into_iter().find(|premise| !is_known(goal, premise));
        let (claim, subject) = match open {
            Some(EndingClaim::Repairs(variant)) => {
                let name = variant.name().to_uppercase();
                (format!("the merge finishes as {name} does wherever base does not finish"), Base)
            }
            _ => ("the merge finishes wherever base, A and B do".to_owned(), Merge),
        };
        let reason = match &self.halt {
            Some(Halt::OutOfTime) => format!("its time ran out before it was shown that {claim}"),
            Some(_) => format!("it takes a working solver to show that {claim}"),
            None => format!("neither a proof nor a counterexample was found that {claim}"),
        };
        let mut loops: Vec<&Loop> = Vec::new();
        let others = Version::ALL.into_iter().filter(|&other| other != subject);
        let theirs: Vec<Vec<&Stmt>> =
            others.map(|other| loops_of(goal.program.code(other))).collect();
        for stmt in loops_of(goal.program.code(subject)).into_iter().take(MOST_LOOPS.0) {
            let is_shared = theirs.iter().all(|own| own.iter().any(|other| other.same_code(stmt)));
            if let (Stmt::Loop(repeat), false) = (stmt, is_shared) {
                loops.push(repeat);
            }
        }
        let label = |repeat: &&Loop| (repeat.span, format!("this loop of {subject} may not end"));
        let advice = [
            "give a measure that falls on each trip, as in --invariant 'decreases(n - i)', and any invariant that it needs",
            "allow more time with --timeout",
        ];
        let advice = &advice[..1 + usize::from(matches!(self.halt, Some(Halt::OutOfTime)))];
        let places: Vec<_> = loops.iter().take(MOST_LOOPS.1).map(label).collect();
        let mut unmet = unknown::undecided(&goal.program.scenario, None);
        unmet.message = format!("it remains to be shown that {claim}");
        if let Some((first, others)) = places.split_first() {
            ((unmet.span, unmet.label), unmet.related) = (first.clone(), others.to_vec());
        }
        Unknown {
            places,
            obligations: vec![unmet],
            advice: advice.iter().map(ToString::to_string).collect(),
            ..Unknown::because(reason)
        }
    }
}

/// The loops that are compared with the other versions', and those that a report points to.
const MOST_LOOPS: (usize, usize) = (200, 4);

fn loops_of(code: &[Stmt]) -> Vec<&Stmt> {
    let mut loops = Vec::new();
    each_statement(code, &mut |stmt| loops.extend(matches!(stmt, Stmt::Loop(_)).then_some(stmt)));
    loops
}

/// The lemmas, less each that the others make needless.
fn needed(mut lemmas: Vec<&EndingLemma>) -> Vec<EndingLemma> {
    for at in (0..lemmas.len()).rev() {
        let others = lemmas[..at].iter().chain(&lemmas[at + 1..]);
        let claims: Vec<&EndingClaim> = others.map(|lemma| &lemma.claim).collect();
        if premises().iter().all(|premise| supplies(&claims, premise)) {
            lemmas.remove(at);
        }
    }
    lemmas.into_iter().cloned().collect()
}

/// Checks a certificate's refutation of the total claim: the kernel checks each divergence, and
/// the interpreter runs the other versions.
///
/// # Errors
///
/// If there is no refutation, if a step of it is wrong or undecided, or if the check is halted.
pub fn check_refutation(
    kernel: &mut Kernel<'_>,
    certificate: &Certificate,
) -> Result<Conflict, kernel::Error> {
    let refutation = certificate.refutation.as_ref().ok_or(Fault::NotRefuted)?;
    let (program, deadline) = (kernel.program(), kernel.prover.session.deadline);
    with_deep_stack(|| {
        let lemma = certificate.lemmas.len() + certificate.endings.len();
        let hangs = diverges(&mut kernel.prover, program, refutation)
            .map_err(|error| error.in_lemma(lemma))?;
        let conflict =
            record_unfinished(program.scenario(), &refutation.input, hangs, u64::MAX, deadline);
        deadline.check()?;
        Ok(conflict.ok_or(Fault::NotRefuted)?)
    })
}
