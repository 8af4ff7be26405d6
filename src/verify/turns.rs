//! Gives each tactic its turn, and a second one with more effort if it asks for that.

use std::thread;

use super::options::Options;
use super::total::Total;
use crate::core::Program;
use crate::effort::solver::{PASSES, STATEMENTS_PER_UNIT};
use crate::effort::total::TACTICS_FIRST;
use crate::kernel::{Halt, Settings};
use crate::tactics::{Budget, Ending, Goal, Scout, Tactic, review_hints};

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
    let mut pending: Vec<&dyn Tactic> = tactics.iter().map(AsRef::as_ref).collect();
    thread::scope(|scope| {
        for pass in 0..PASSES.len() {
            let (turns, budget) = (std::mem::take(&mut pending), budget(goal.program, pass));
            let mut scout: Option<Scout<'_>> = None;
            for (at, &tactic) in turns.iter().enumerate() {
                // A hang makes the outputs hard to prove, so it must not wait until they are.
                if (pass, at) == (0, TACTICS_FIRST[usize::from(options.total)]) {
                    total.interrupt(goal, options, budget);
                    if total.is_broken() && (options.total || options.stops_if_broken) {
                        return Ok(());
                    }
                }
                // Most goals are decided early, so the second thread starts just a turn ahead.
                scout.take_if(|scout| !scout.is_up_to_date(goal));
                if scout.is_none() && turns[at..].iter().take(2).any(|own| own.ahead().is_some()) {
                    let ahead = turns[at..].iter().filter_map(|own| own.ahead()).collect();
                    scout = Scout::start(scope, goal, (ahead, budget), settings);
                }
                goal.kernel.prover.session.limits = budget.limits();
                let (t0, q0) = (std::time::Instant::now(), goal.kernel.solver_queries()); // DEBUG
                let report = tactic.ahead().and_then(|_| scout.as_mut()?.next(goal));
                let ending = report.unwrap_or_else(|| tactic.run(goal, budget));
                if std::env::var_os("DBG").is_some() && t0.elapsed().as_millis() > 4 {
                    eprintln!(
                        "== {pass} #{at} {}ms {}q",
                        t0.elapsed().as_millis(),
                        goal.kernel.solver_queries() - q0
                    );
                } // DEBUG
                // At the time limit, a verdict is better than a stable `unknown`.
                if let (Err(Halt::OutOfTime), Some(scout)) = (&ending, &mut scout) {
                    while scout.next(goal).is_some() {}
                }
                if ending? == Ending::OutOfEffort {
                    pending.push(tactic);
                }
                if goal.is_decided() {
                    return Ok(());
                }
            }
        }
        Ok(())
    })
}
