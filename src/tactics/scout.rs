//! A second thread, which runs tactics before their turns.
//!
//! It starts from a copy of the goal, and is replaced whenever the first thread has learned
//! something that the copy lacks. So each report depends only on the order of the tactics.

use std::sync::mpsc::{self, Receiver};
use std::thread::{self, Scope};

use super::goal::Goal;
use super::replays::Replays;
use super::tactic::{Budget, Ending, Tactic};
use crate::effort::proving::LONG_PROGRAM;
use crate::kernel::{Accepted, Kernel, Settings};
use crate::lang::budget::{Recall, with_deep_stack};
use crate::solver::{Halt, Tally};

/// What one tactic came to.
struct Report<'a> {
    ending: Result<Ending, Halt>,
    lemmas: Accepted<'a>,
    replays: Replays<'a>,
    tally: Tally,
}

/// Dropping this stops the thread.
pub(crate) struct Scout<'a> {
    reports: Receiver<Report<'a>>,
    /// The lemmas and conflicts that it knows of at the next report's start.
    known: usize,
    _recall: Recall,
}

fn known(goal: &Goal<'_>) -> usize {
    goal.lemmas().count() + goal.replays.conflicts.len()
}

impl<'a> Scout<'a> {
    /// `None` if there is no thread to be had, or the work is better left to one: the fates of
    /// hints, the contracts of calls and the numbers of saved queries are not shared.
    pub(crate) fn start<'scope>(
        scope: &'scope Scope<'scope, '_>,
        goal: &Goal<'a>,
        (tactics, budget): (Vec<&'scope (dyn Tactic + Sync)>, Budget),
        settings: &'scope Settings,
    ) -> Option<Scout<'a>>
    where
        'a: 'scope,
    {
        let (program, edits, deadline) = (goal.program, goal.edits, goal.deadline());
        if program.size > LONG_PROGRAM
            || !program.scenario.invariants().is_empty()
            || program.names.procedures().len() > 0
            || settings.emit_smt.is_some()
        {
            return None;
        }
        let (lemmas, replays) = (goal.kernel.accepted(), goal.replays.clone());
        let (is_patient, unrolled_at) = (goal.kernel.prover.session.is_patient, goal.unrolled_at);
        let ((sender, reports), recall) = (mpsc::channel(), Recall::default());
        let work = move || {
            let copy =
                &mut Goal::new(Kernel::until(program, settings, deadline), edits, false, &|_| {});
            copy.kernel.adopt(lemmas);
            (copy.replays, copy.unrolled_at) = (replays, unrolled_at);
            copy.kernel.prover.session.is_patient = is_patient;
            for tactic in tactics {
                copy.kernel.prover.session.limits = budget.limits();
                let ending = tactic.run(copy, budget);
                let is_last = ending.is_err() || copy.is_decided();
                let (lemmas, replays) = (copy.kernel.accepted(), copy.replays.clone());
                let tally = std::mem::take(&mut copy.kernel.prover.session.tally);
                if sender.send(Report { ending, lemmas, replays, tally }).is_err() || is_last {
                    break;
                }
            }
        };
        thread::Builder::new().spawn_scoped(scope, recall.over(|| with_deep_stack(work))).ok()?;
        Some(Scout { reports, known: known(goal), _recall: recall })
    }

    pub(crate) fn is_up_to_date(&self, goal: &Goal<'_>) -> bool {
        self.known == known(goal)
    }

    /// Waits for the next tactic's report, and takes it in. `None` if the thread has ended.
    pub(crate) fn next(&mut self, goal: &mut Goal<'_>) -> Option<Result<Ending, Halt>> {
        let Report { ending, lemmas, replays, tally } = self.reports.recv().ok()?;
        goal.kernel.adopt(lemmas);
        goal.replays.absorb(replays);
        goal.kernel.prover.session.tally += tally;
        self.known = known(goal);
        Some(ending)
    }
}
