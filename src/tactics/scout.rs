//! A second thread, which runs some tactics on a copy of the goal while the first runs the others.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver};
use std::thread::{self, Scope};

use super::budget::{Budget, Ending};
use super::goal::Goal;
use super::replays::Replays;
use super::tactic::Tactic;
use crate::effort::proving::LONG_PROGRAM;
use crate::kernel::{Accepted, Kernel, Settings};
use crate::lang::budget::{Recall, with_deep_stack};
use crate::solver::{Halt, Race, Tally, race};

/// A tactic, with its position in the strategy.
pub(crate) type Task<'t> = (usize, &'t (dyn Tactic + Sync));

/// What one task came to.
struct Report<'a> {
    ending: Result<Ending, Halt>,
    lemmas: Accepted<'a>,
    replays: Replays<'a>,
    tally: Tally,
}

/// Dropping this stops the thread.
pub(crate) struct Scout<'t, 'a> {
    /// Those whose reports have not been taken.
    pub(crate) tasks: VecDeque<Task<'t>>,
    reports: Receiver<Report<'a>>,
    /// The lemmas and conflicts that both threads know of.
    known: usize,
    _recall: Recall,
}

fn known(goal: &Goal<'_>) -> usize {
    goal.lemmas().count() + goal.replays.conflicts.len()
}

impl<'t, 'a: 't> Scout<'t, 'a> {
    /// `None` if there is no thread to be had, or the work is better left to one: the fates of
    /// hints, the contracts of calls and the numbers of saved queries are not shared.
    pub(crate) fn start(
        scope: &'t Scope<'t, '_>,
        goal: &mut Goal<'a>,
        (tasks, budget): (VecDeque<Task<'t>>, Budget),
        settings: &'t Settings,
    ) -> Option<Scout<'t, 'a>> {
        let (program, edits, deadline) = (goal.program, goal.edits, goal.deadline());
        if program.size > LONG_PROGRAM
            || !program.scenario.invariants().is_empty()
            || program.names.procedures().len() > 0
            || settings.emit_smt.is_some()
        {
            return None;
        }
        let (lemmas, is_patient) = (goal.kernel.accepted(), goal.kernel.prover.session.is_patient);
        let findings = (goal.replays.clone(), goal.samples.clone(), goal.unrolled_at);
        let ((sender, reports), (watcher, runner), own) = (mpsc::channel(), race(), tasks.clone());
        let work = move || {
            let kernel = Kernel::until(program, settings, deadline);
            let copy = &mut Goal::new(kernel, edits, false, &|_| {});
            copy.kernel.adopt(lemmas);
            (copy.replays, copy.samples, copy.unrolled_at) = findings;
            let session = &mut copy.kernel.prover.session;
            (session.is_patient, session.race) = (is_patient, Some(Race::Second(runner)));
            for (_, tactic) in own {
                copy.kernel.prover.session.limits = budget.limits();
                let (before, ending) = (known(copy), tactic.run(copy, budget));
                let (is_last, has_news) =
                    (ending.is_err() || copy.is_decided(), known(copy) > before);
                let (lemmas, replays) = (copy.kernel.accepted(), copy.replays.clone());
                let session = &mut copy.kernel.prover.session;
                let tally = std::mem::take(&mut session.tally);
                _ = sender.send(Report { ending, lemmas, replays, tally });
                session.race.iter().for_each(|race| race.finish_task(has_news));
                if is_last {
                    break;
                }
            }
        };
        let recall = Recall::default();
        thread::Builder::new().spawn_scoped(scope, recall.over(|| with_deep_stack(work))).ok()?;
        goal.kernel.prover.session.race = Some(Race::First(watcher));
        Some(Scout { tasks, reports, known: known(goal), _recall: recall })
    }

    /// Whether the first thread has found something that the second would have to find again.
    pub(crate) fn is_behind(&self, goal: &Goal<'_>) -> bool {
        self.known != known(goal)
    }

    /// Waits for the next report, takes it in, and gives the task's position and ending.
    pub(crate) fn next(&mut self, goal: &mut Goal<'_>) -> Option<(usize, Result<Ending, Halt>)> {
        let Report { ending, lemmas, replays, tally } = self.reports.recv().ok()?;
        let before = known(goal);
        goal.kernel.adopt(lemmas);
        goal.replays.absorb(replays);
        goal.kernel.prover.session.tally += tally;
        self.known += known(goal) - before;
        Some((self.tasks.pop_front()?.0, ending))
    }
}
