//! Reads counted loops as folds, and turns round those that run the other way, if their steps commute.

use rustc_hash::FxHashMap;

use super::budget::{Budget, Ending};
use super::goal::Goal;
use super::rewriting::{offer_cases, offer_equalities, states_under};
use super::tactic::Tactic;
use crate::certificate::{Choice, Variable};
use crate::core::{Executor, Hooks, Loop, Term, Unbound};
use crate::kernel::{FinalState, Summarise, folds, summarise};
use crate::solver::{Answer, Halt, Session};

pub(crate) struct Reversal;

impl Tactic for Reversal {
    fn run(&self, goal: &mut Goal<'_>, _: Budget) -> Result<Ending, Halt> {
        goal.announce("reversing loops");
        let mut found = Found::default();
        let states = states_under(goal, |goal, version| {
            let (program, deadline, prover) =
                (goal.program, goal.deadline(), &mut goal.kernel.prover);
            let executor =
                Executor::new(&mut prover.terms, &program.names, Unbound::Input, deadline);
            let mut hooks = Reverser { session: &mut prover.session, found: &mut found };
            FinalState::after(executor, (version, program.code(version)), &mut hooks)
        })?;
        if !found.choices.is_empty() {
            offer_equalities(goal, &states, found.choices.clone())?;
            offer_cases(goal, &states, found.choices)?;
        }
        Ok(Ending::out_of_effort_if(found.is_provisional))
    }
}

#[derive(Default)]
struct Found {
    /// Whether each step ascended where it was first seen. Later ones are made to agree.
    directions: FxHashMap<Term, bool>,
    choices: Vec<Choice>,
    is_provisional: bool,
}

struct Reverser<'a> {
    session: &'a mut Session,
    found: &'a mut Found,
}

impl Hooks for Reverser<'_> {
    type Error = Halt;

    /// Only outermost loops come here.
    fn repeat(&mut self, executor: &mut Executor<'_>, repeat: &Loop) -> Result<(), Halt> {
        let (folds, name) = (folds(executor, repeat)?, repeat.name().expect("one version's loop"));
        summarise(executor, repeat, &mut Summarise)?;
        for fold in folds {
            let ascends = *self.found.directions.entry(fold.step).or_insert(fold.ascends);
            if ascends != fold.ascends {
                let violation = fold.order_matters(executor.terms);
                let answer = self.session.refute(executor.terms, executor.names, violation)?;
                self.found.is_provisional |= answer.is_provisional();
                if !matches!(answer, Answer::Unsat) {
                    continue;
                }
            }
            let choice = if ascends == fold.ascends { Choice::Fold } else { Choice::Reverse };
            self.found.choices.push(choice(name, Variable::of(executor.names, fold.var.slot())));
            let result = fold.result(executor.terms, ascends);
            executor.assign(fold.var, result);
        }
        Ok(())
    }
}
