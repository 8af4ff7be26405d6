//! Two sessions on two threads, in a race that is judged by work and not by the clock.
//!
//! The second thread tells the first how much it has done. The first reads those words only up to
//! its own work, and waits for them if it must. So each reaches it at the same query on every run.

use std::sync::mpsc::{self, Receiver, Sender};

use crate::effort::solver::HEAD_START;

enum Word {
    Worked(u64),
    /// A task is done, and whether it found something.
    Done(bool),
    /// The clock cut a query short, so the words that follow may differ between runs.
    Overran,
}

/// The second thread's end.
pub(crate) struct Runner(Sender<Word>);

/// The first thread's end.
pub(crate) struct Watcher {
    words: Receiver<Word>,
    /// How much more work this thread may do before it has to hear from the other.
    lead: i64,
    /// The tasks that it has heard to be done.
    pub(crate) done: usize,
    /// Whether one of those found something.
    pub(crate) has_news: bool,
    has_overrun: bool,
}

pub(crate) enum Race {
    Second(Runner),
    First(Watcher),
}

pub(crate) fn race() -> (Watcher, Runner) {
    let (sender, words) = mpsc::channel();
    (
        Watcher { words, lead: HEAD_START, done: 0, has_news: false, has_overrun: false },
        Runner(sender),
    )
}

impl Race {
    /// Counts work, and says whether this thread should stop to take in the other's news.
    pub(super) fn charge(&mut self, work: u64) -> bool {
        match self {
            Race::Second(runner) => _ = runner.0.send(Word::Worked(work)),
            Race::First(watcher) => {
                watcher.lead -= work.cast_signed();
                while watcher.lead < 0 && !watcher.has_news && watcher.listen() {}
            }
        }
        matches!(self, Race::First(Watcher { has_news: true, .. }))
    }

    pub(super) fn tell_of_overrun(&self) {
        if let Race::Second(runner) = self {
            _ = runner.0.send(Word::Overran);
        }
    }

    pub(super) fn has_heard_of_overrun(&self) -> bool {
        matches!(self, Race::First(Watcher { has_overrun: true, .. }))
    }

    pub(crate) fn finish_task(&self, has_news: bool) {
        if let Race::Second(runner) = self {
            _ = runner.0.send(Word::Done(has_news));
        }
    }
}

impl Watcher {
    /// Waits for one more word. There is none once the other thread has ended.
    fn listen(&mut self) -> bool {
        match self.words.recv() {
            Ok(Word::Worked(work)) => self.lead += work.cast_signed(),
            Ok(Word::Done(has_news)) => (self.done, self.has_news) = (self.done + 1, has_news),
            Ok(Word::Overran) => self.has_overrun = true,
            Err(_) => return false,
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn news_arrives_after_as_much_work_as_it_took_however_early_it_was_sent() {
        let (watcher, runner) = race();
        let (mut first, mut second) = (Race::First(watcher), Race::Second(runner));
        second.charge(30);
        second.finish_task(true);
        assert!(!first.charge(HEAD_START.cast_unsigned() + 30));
        assert!(first.charge(1));
    }

    #[test]
    fn a_thread_that_has_ended_holds_up_nothing() {
        let (watcher, _) = race();
        assert!(!Race::First(watcher).charge(1_000_000));
    }
}
