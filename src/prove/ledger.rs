//! What has been proved of each output, and the only source of a [`Proof`].

use rustc_hash::FxHashMap;

use super::checker::Lemma;
use super::reverse::Reverse;
use super::sweep::Sweep;
use crate::ir::{Lowered, Output, Slot, Sort, Stmt};
use crate::lang::budget::{Deadline, OutOfTime};
use crate::lang::source::Span;
use crate::lang::version::Version;
use crate::logic::{Executor, LoopRule, Summarise, Symbol, Term, Terms, Unbound};
use crate::smt::{Halt, Session};

/// Evidence that outputs are conflict-free on every input. Only a finished proof makes one.
#[derive(Clone, Debug)]
pub struct Proof(());

/// How many terms case splitting may visit for one output, and for all.
const CASE_EFFORT: (usize, usize) = (40_000, 400_000);

/// Each way to be conflict-free is two equalities.
const WAYS: [[(Version, Version); 2]; 3] = {
    use Version::{A, B, Base, Merge};
    [[(Base, A), (B, Merge)], [(Base, B), (A, Merge)], [(A, B), (A, Merge)]]
};

#[derive(Clone, Copy, PartialEq)]
struct Entry {
    /// Versions with the same label agree on the output.
    labels: [usize; 4],
    conflict_free: bool,
}

impl Entry {
    fn agree(&self, (left, right): (Version, Version)) -> bool {
        self.labels[left.index()] == self.labels[right.index()]
    }

    fn unite(&mut self, left: Version, right: Version) {
        let (from, to) = (self.labels[left.index()], self.labels[right.index()]);
        self.labels = self.labels.map(|label| if label == from { to } else { label });
    }

    fn is_proved(&self) -> bool {
        self.conflict_free || WAYS.iter().any(|way| way.iter().all(|&pair| self.agree(pair)))
    }
}

pub(crate) struct Ledger {
    entries: FxHashMap<Slot, Entry>,
    /// Each output's final value in the four versions, with every loop summarised.
    values: FxHashMap<Slot, [Term; 4]>,
    /// For each version, the first that has the same code.
    twins: [usize; 4],
    /// The loops that were turned round, if that proved anything.
    reversed: Vec<Span>,
}

impl Ledger {
    /// Nothing proved yet.
    pub(crate) fn blank(lowered: &Lowered) -> Ledger {
        let entry = Entry { labels: [0, 1, 2, 3], conflict_free: false };
        let entries = lowered.outputs.iter().map(|output| (output.slot, entry)).collect();
        Ledger { entries, values: FxHashMap::default(), twins: [0, 1, 2, 3], reversed: Vec::new() }
    }

    /// Records the versions whose outputs rewrite to the very same term.
    pub(crate) fn rewrite(
        &mut self,
        terms: &mut Terms,
        lowered: &Lowered,
        deadline: Deadline,
    ) -> Result<(), OutOfTime> {
        self.execute(terms, lowered, &mut Summarise, deadline)
    }

    /// As [`Ledger::rewrite`], with the solver to show that two spellings of a step are equal.
    pub(crate) fn sweep(
        &mut self,
        terms: &mut Terms,
        lowered: &Lowered,
        session: &mut Session,
    ) -> Result<(), Halt> {
        let deadline = session.deadline;
        let mut sweep = Sweep::new(session);
        self.execute(terms, lowered, &mut sweep, deadline)
            .map_err(|OutOfTime| sweep.halt.unwrap_or(Halt::OutOfTime))
    }

    /// As [`Ledger::rewrite`] and [`Ledger::split_cases`], with counted loops as folds, and the
    /// solver to show that the direction of one makes no difference.
    pub(crate) fn reverse(
        &mut self,
        terms: &mut Terms,
        lowered: &Lowered,
        session: &mut Session,
    ) -> Result<(), Halt> {
        let (deadline, before, mut values) =
            (session.deadline, self.entries.clone(), self.values.clone());
        let mut reverse = Reverse::new(session);
        self.execute(terms, lowered, &mut reverse, deadline)
            .map_err(|OutOfTime| reverse.halt.take().unwrap_or(Halt::OutOfTime))?;
        self.split_cases(terms, &lowered.outputs, deadline)?;
        // A fold hides its conditions, so the summaries stay wherever it gained nothing.
        values.retain(|slot, _| self.entries[slot] == before[slot]);
        self.values.extend(values);
        if self.entries != before {
            self.reversed = reverse.reversed;
        }
        Ok(())
    }

    pub(crate) fn reversed_loops(&self) -> &[Span] {
        &self.reversed
    }

    fn execute(
        &mut self,
        terms: &mut Terms,
        lowered: &Lowered,
        rule: &mut dyn LoopRule,
        deadline: Deadline,
    ) -> Result<(), OutOfTime> {
        // Versions with the same code need running only once, and perhaps not at all.
        let code = &lowered.versions;
        let twins = [0, 1, 2, 3].map(|at| {
            (0..at).find(|&other| Stmt::same_block(&code[other], &code[at])).unwrap_or(at)
        });
        self.twins = twins;
        let by_code = Entry { labels: twins, conflict_free: false };
        if by_code.is_proved() {
            self.entries.values_mut().for_each(|entry| *entry = by_code);
            return Ok(());
        }
        let mut values = vec![[Term::FALSE; 4]; lowered.outputs.len()];
        for (at, version) in Version::ALL.into_iter().enumerate() {
            let mut executor = Executor::new(terms, &lowered.names, Unbound::Input, deadline);
            if twins[at] == at {
                executor.run(&code[at], rule)?;
            }
            for (output, values) in lowered.outputs.iter().zip(&mut values) {
                values[at] = if twins[at] == at {
                    executor.value(output.slot.of(version))
                } else {
                    values[twins[at]]
                };
            }
        }
        for (output, values) in lowered.outputs.iter().zip(values) {
            let entry = self.entries.get_mut(&output.slot).expect("every output has an entry");
            for (at, version) in Version::ALL.into_iter().enumerate() {
                if let Some(same) = values[..at].iter().position(|&other| other == values[at]) {
                    entry.unite(Version::ALL[same], version);
                }
            }
            self.values.insert(output.slot, values);
        }
        Ok(())
    }

    /// Goes on from [`Ledger::rewrite`], splitting on conditions and on the observed index.
    pub(crate) fn split_cases(
        &mut self,
        terms: &mut Terms,
        outputs: &[Output],
        deadline: Deadline,
    ) -> Result<(), OutOfTime> {
        let index = terms.symbol(Symbol::Observed, Sort::Int);
        let mut total = CASE_EFFORT.1;
        for output in outputs {
            deadline.check()?;
            let (Some(values), Some(entry)) =
                (self.values.get(&output.slot), self.entries.get_mut(&output.slot))
            else {
                continue;
            };
            if !entry.is_proved() && total > 0 {
                let cells = values.map(|value| terms.cell(value, index));
                let goal = terms.conflict_free(cells);
                let mut effort = CASE_EFFORT.0;
                entry.conflict_free = terms.holds_by_cases(goal, &mut effort);
                total = total.saturating_sub(CASE_EFFORT.0 - effort);
            }
        }
        Ok(())
    }

    pub(crate) fn record(&mut self, lemma: &Lemma) {
        for slot in lemma.outputs() {
            match (self.entries.get_mut(slot), lemma.versions()) {
                (Some(entry), &[left, right]) => entry.unite(left, right),
                (Some(entry), all) if all == Version::ALL => entry.conflict_free = true,
                _ => {}
            }
        }
    }

    pub(crate) fn is_proved(&self, output: &Output) -> bool {
        self.entries[&output.slot].is_proved()
    }

    pub(crate) fn agree(&self, output: &Output, pair: (Version, Version)) -> bool {
        self.entries[&output.slot].agree(pair)
    }

    /// Whether [`Ledger::rewrite`] alone showed that two versions agree.
    pub(crate) fn rewrites_alike(
        &self,
        output: &Output,
        (left, right): (Version, Version),
    ) -> bool {
        match self.values.get(&output.slot) {
            Some(values) => values[left.index()] == values[right.index()],
            None => self.agree(output, (left, right)),
        }
    }

    /// The fewest equalities that would complete the output's proof, among those that
    /// `plausible` admits. They name the first of equal versions, as a user's hints would.
    pub(crate) fn missing_equalities(
        &self,
        output: &Output,
        plausible: impl Fn((Version, Version)) -> bool,
    ) -> Option<Vec<(Version, Version)>> {
        let ways = WAYS.iter().filter(|way| way.iter().all(|&pair| plausible(pair)));
        let first_twins = |(left, right): (Version, Version)| {
            let [left, right] = [left, right].map(|version| self.twins[version.index()]);
            (Version::ALL[left.min(right)], Version::ALL[left.max(right)])
        };
        let missing = ways.map(|way| {
            way.iter().copied().filter(|&pair| !self.agree(output, pair)).map(first_twins).collect()
        });
        missing.min_by_key(Vec::len)
    }

    pub(crate) fn values(&self, output: &Output) -> Option<[Term; 4]> {
        self.values.get(&output.slot).copied()
    }

    /// A proof of these outputs, if each has been proved.
    pub(crate) fn proof<'a>(&self, mut outputs: impl Iterator<Item = &'a Output>) -> Option<Proof> {
        outputs.all(|output| self.is_proved(output)).then_some(Proof(()))
    }
}
