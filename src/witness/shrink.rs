//! Making an input small: few entries, and small values.

use std::collections::BTreeMap;

use super::budget::{StepBudget, minimise};
use super::trials::{Entry, EntryId, Predicate, Trials};
use crate::effort::shrinking::{MAX_BISECTIONS, MAX_DEFAULTS};
use crate::lang::int::Int;
use crate::lang::interp::{Input, Slot};

/// A table with more entries than this is shown as one default, where one will do.
pub(super) const SHORT_TABLE: usize = 4;

/// A simpler input that satisfies the predicate too. `input` must be finite.
pub(super) fn shrink(input: &Input, predicate: &dyn Predicate, budget: &mut StepBudget) -> Input {
    let mut shrinker = Shrinker { trials: Trials::new(predicate), entries: Vec::new(), budget };
    shrinker.adopt(input.entries());
    loop {
        let before = shrinker.entries.clone();
        shrinker.drop_entries();
        shrinker.flatten_tables();
        shrinker.reduce_values();
        if shrinker.entries == before {
            break;
        }
    }
    shrinker.spell_out_short_tables(predicate);
    Input::from_entries(shrinker.spelt())
}

struct Shrinker<'a> {
    trials: Trials<'a>,
    /// Always an input that satisfies the predicate.
    entries: Vec<EntryId>,
    budget: &'a mut StepBudget,
}

impl Shrinker<'_> {
    /// Takes the entries that are not zero as the input.
    fn adopt(&mut self, entries: Vec<Entry>) {
        let nonzero = entries.into_iter().filter(|(_, value)| !value.is_zero());
        self.entries = nonzero.map(|entry| self.trials.number(entry)).collect();
    }

    fn spelt(&self) -> Vec<Entry> {
        self.entries.iter().map(|&id| self.trials[id].clone()).collect()
    }

    fn attempt(&mut self, entries: Vec<EntryId>) -> bool {
        let holds = !self.budget.is_spent() && self.trials.shows(&entries, self.budget);
        if holds {
            self.entries = entries;
        }
        holds
    }

    fn drop_entries(&mut self) {
        let entries = std::mem::take(&mut self.entries);
        self.entries =
            minimise(entries, self.budget, |rest, budget| self.trials.shows(rest, budget));
    }

    /// A table with one value everywhere lets the values that index it shrink freely.
    fn flatten_tables(&mut self) {
        for (table, entries) in by_table(self.spelt()) {
            let mut values: Vec<Int> = entries.into_iter().map(|(_, value)| value).collect();
            values.sort_by_key(Int::abs);
            values.dedup();
            for value in values.into_iter().take(MAX_DEFAULTS) {
                if self.budget.is_spent() {
                    return;
                }
                let default = self.trials.number((table.clone(), value));
                let mut flat = self.entries.clone();
                flat.retain(|&id| !self.trials.share_a_table(id, default));
                flat.push(default);
                if self.attempt(flat) {
                    break;
                }
            }
        }
    }

    /// Tries each value alone, and then wherever it occurs, which keeps equal things equal.
    fn reduce_values(&mut self) {
        for at in 0..self.entries.len() {
            self.reduce(at, |trials, entries, smaller| {
                entries[at] = trials.number((trials[entries[at]].0.clone(), smaller.clone()));
            });
            self.reduce(at, |trials, entries, smaller| {
                let old = trials[entries[at]].1.clone();
                for id in entries {
                    if let Some(entry) = swapped(&trials[*id], &old, smaller) {
                        *id = trials.number(entry);
                    }
                }
            });
        }
    }

    /// Tries the smallest values, and then bisects, as if all beyond some threshold satisfied the predicate.
    fn reduce(&mut self, at: usize, change: impl Fn(&mut Trials<'_>, &mut [EntryId], &Int)) {
        let value = self.trials[self.entries[at]].1.clone();
        let mut accepts = |smaller: &Int| {
            if self.budget.is_spent() {
                return false;
            }
            let mut entries = self.entries.clone();
            change(&mut self.trials, &mut entries, smaller);
            entries != self.entries && self.attempt(entries)
        };
        let smallest = [0, 1, -1, 2, -2, 3, -3, 4, 5].map(Int::small);
        let mut simpler = smallest.iter().filter(|small| size(small) < size(&value));
        if simpler.any(&mut accepts) || value.bits() <= 2 {
            return;
        }
        let (mut fails, mut works) = (Int::ZERO, value.clone());
        if value.is_negative() && accepts(&-&value) {
            works = -&value;
        }
        for _ in 0..works.bits().min(MAX_BISECTIONS) {
            let middle = (&fails + &works).quotient(&Int::small(2));
            let bound = if accepts(&middle) { &mut works } else { &mut fails };
            *bound = middle;
        }
    }

    /// `q[2] = 1` says more than "every cell of `q` is 1", when that is the only cell read.
    fn spell_out_short_tables(&mut self, predicate: &dyn Predicate) {
        let input = Input::from_entries(self.spelt());
        let Some(reads) = predicate.reads(&input, self.budget) else { return };
        let reads = by_table(reads.entries());
        let spelt = |entry: &Entry| match reads.get(&entry.0) {
            Some(reads) if reads.len() <= SHORT_TABLE => reads.clone(),
            _ => vec![entry.clone()],
        };
        let before = self.entries.len();
        self.adopt(self.spelt().iter().flat_map(spelt).collect());
        if self.entries.len() > before {
            self.drop_entries();
        }
    }
}

/// The entries of each array and function, under the slot of its default.
pub(super) fn by_table(entries: Vec<Entry>) -> BTreeMap<Slot, Vec<Entry>> {
    let mut tables: BTreeMap<Slot, Vec<Entry>> = BTreeMap::new();
    for entry in entries {
        if let Some(table) = entry.0.table() {
            tables.entry(table).or_default().push(entry);
        }
    }
    tables
}

/// Puts `new` for `old` as a value, and exchanges the two as indices and arguments. `None` if the
/// entry has neither.
fn swapped(entry @ (slot, value): &Entry, old: &Int, new: &Int) -> Option<Entry> {
    let has_key = matches!(slot, Slot::Cell(_, keys) | Slot::Call(_, keys)
        if keys.iter().any(|key| key == old || key == new));
    let (mut slot, value) = (has_key || value == old).then(|| entry.clone())?;
    if let Slot::Cell(_, keys) | Slot::Call(_, keys) = &mut slot {
        for key in keys {
            if key == old {
                *key = new.clone();
            } else if key == new {
                *key = old.clone();
            }
        }
    }
    Some((slot, if value == *old { new.clone() } else { value }))
}

/// The order of simplicity: 0, 1, -1, 2, -2 and so on.
fn size(value: &Int) -> (Int, bool) {
    (value.abs(), value.is_negative())
}
