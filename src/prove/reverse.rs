//! Equates a loop with one that runs the other way, where the solver shows that its trips commute.

use rustc_hash::FxHashMap;

use crate::ir::Loop;
use crate::lang::budget::OutOfTime;
use crate::lang::source::Span;
use crate::logic::{Executor, Fold, LoopRule, Summarise, Term, folds, summarise};
use crate::smt::{Answer, Arithmetic, Halt, Session};

pub(super) struct Reverse<'a> {
    session: &'a mut Session,
    /// Whether each step ascended where it was first seen. That is the direction of its term.
    directions: FxHashMap<Term, bool>,
    /// The loops that were turned round.
    pub(super) reversed: Vec<Span>,
    /// Why execution was stopped, if not by the deadline.
    pub(super) halt: Option<Halt>,
}

impl<'a> Reverse<'a> {
    pub(super) fn new(session: &'a mut Session) -> Reverse<'a> {
        Reverse { session, directions: FxHashMap::default(), reversed: Vec::new(), halt: None }
    }

    fn commutes(&mut self, executor: &mut Executor<'_>, fold: &Fold) -> Result<bool, OutOfTime> {
        let breach = fold.order_matters(executor.terms);
        let answer = self.session.solve(executor.terms, executor.names, breach, Arithmetic::Linear);
        answer.map(|answer| matches!(answer, Answer::Unsat)).map_err(|halt| {
            self.halt = Some(halt);
            OutOfTime
        })
    }
}

impl LoopRule for Reverse<'_> {
    /// Only outermost loops come here.
    fn repeat(&mut self, executor: &mut Executor<'_>, repeat: &Loop) -> Result<(), OutOfTime> {
        let folds = folds(executor, repeat)?;
        summarise(executor, repeat, &mut Summarise)?;
        for fold in folds {
            if *self.directions.entry(fold.step).or_insert(fold.ascends) != fold.ascends {
                if !self.commutes(executor, &fold)? {
                    continue;
                }
                self.reversed.push(repeat.span);
            }
            let result = fold.result(executor.terms);
            executor.assign(fold.var, result);
        }
        Ok(())
    }
}
