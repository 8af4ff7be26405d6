//! Gives each tactic its turn, on one of two threads, and another with more effort if it asks.

use std::collections::{BTreeSet, VecDeque};
use std::thread::{self, Scope};

use super::options::Options;
use super::total::Total;
use crate::core::Program;
use crate::effort::solver::{PASSES, STATEMENTS_PER_UNIT};
use crate::effort::total::TACTICS_FIRST;
use crate::kernel::{Halt, Settings};
use crate::solver::Race;
use crate::tactics::{Budget, Ending, Goal, Scout, Tactic, Task, review_hints};

pub(super) fn budget(program: &Program, pass: usize) -> Budget {
    Budget { effort: PASSES[pass] + program.size as u64 / STATEMENTS_PER_UNIT, thorough: pass > 0 }
}

pub(super) fn take_turns(
    goal: &mut Goal<'_>,
    tactics: &[Box<dyn Tactic>],
    (options, settings): (&Options, &Settings),
    total: &mut Total,
) -> Result<(), Halt> {
    review_hints(goal, false)?;
    goal.name_dropped_hints(false);
    if goal.is_decided() {
        return Ok(());
    }
    let result = thread::scope(|scope| {
        let mut turns = BTreeSet::from_iter(0..tactics.len());
        for number in 0..PASSES.len() {
            let budget = budget(goal.program, number);
            let mut pass = Pass { scope, settings, budget, scout: None, again: BTreeSet::new() };
            for &at in &turns {
                // A hang makes the outputs hard to prove, so it must not wait until they are.
                if (number, at) == (0, TACTICS_FIRST[usize::from(options.total)]) {
                    total.interrupt(goal, options, budget);
                    if total.is_broken() && (options.total || options.stops_if_broken) {
                        return Ok(());
                    }
                }
                // Most goals are decided early, so the second thread starts only when it is named.
                let task = |&at: &usize| Some((at, tactics[at].aside()?));
                if task(&at).is_some() && pass.scout.is_none() {
                    pass.start_scout(goal, turns.range(at..).filter_map(task).collect());
                }
                if task(&at).is_none() || pass.scout.is_none() {
                    pass.run(goal, at, &*tactics[at])?;
                }
                if goal.is_decided() {
                    return Ok(());
                }
            }
            pass.take_reports(goal, usize::MAX)?;
            goal.kernel.prover.session.race = None;
            turns = if goal.is_decided() { break } else { pass.again };
        }
        Ok(())
    });
    goal.kernel.prover.session.race = None;
    result
}

struct Pass<'t, 'e, 'a> {
    scope: &'t Scope<'t, 'e>,
    settings: &'t Settings,
    budget: Budget,
    scout: Option<Scout<'t, 'a>>,
    /// The positions of the tactics that ran out of effort.
    again: BTreeSet<usize>,
}

impl<'t, 'a: 't> Pass<'t, '_, 'a> {
    fn start_scout(&mut self, goal: &mut Goal<'a>, tasks: VecDeque<Task<'t>>) {
        let scout = Scout::start(self.scope, goal, (tasks, self.budget), self.settings);
        self.scout = scout.or(self.scout.take());
    }

    /// News from the second thread stops a tactic. It starts again, and its answers are remembered.
    fn run(&mut self, goal: &mut Goal<'a>, at: usize, tactic: &dyn Tactic) -> Result<(), Halt> {
        loop {
            goal.kernel.prover.session.limits = self.budget.limits();
            let ending = tactic.run(goal, self.budget);
            let (done, has_news) = match &mut goal.kernel.prover.session.race {
                Some(Race::First(own)) => {
                    (std::mem::take(&mut own.done), std::mem::take(&mut own.has_news))
                }
                _ => (0, false),
            };
            // At the time limit, any verdict is better than a stable `unknown`.
            self.take_reports(goal, if goal.check_time().is_ok() { done } else { usize::MAX })?;
            match ending {
                _ if goal.is_decided() => return Ok(()),
                Err(Halt::OutOfTime) if has_news => {}
                ending => break self.note(at, ending)?,
            }
        }
        if let Some(scout) = self.scout.as_ref().filter(|scout| scout.is_behind(goal)) {
            self.start_scout(goal, scout.tasks.clone());
        }
        Ok(())
    }

    fn take_reports(&mut self, goal: &mut Goal<'a>, count: usize) -> Result<(), Halt> {
        for _ in 0..count {
            let scout = self.scout.as_mut().filter(|_| !goal.is_decided());
            let Some((at, ending)) = scout.and_then(|scout| scout.next(goal)) else { break };
            self.note(at, ending)?;
        }
        Ok(())
    }

    fn note(&mut self, at: usize, ending: Result<Ending, Halt>) -> Result<(), Halt> {
        self.again.extend((ending? == Ending::OutOfEffort).then_some(at));
        Ok(())
    }
}
