//! Making an input small: few entries, and small values.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::budget::{StepBudget, minimise};
use crate::effort::shrinking::{ENTRY_COST, MAX_BISECTIONS, MAX_DEFAULTS};
use crate::lang::int::Int;
use crate::lang::interp::{Input, Slot};

pub(super) type Entry = (Slot, Int);

/// A table with more entries than this is shown as one default, where one will do.
pub(super) const SHORT_TABLE: usize = 4;

/// What a shrunk input must still show.
pub(super) trait Predicate {
    fn holds_on(&self, input: &Input, budget: &mut StepBudget) -> bool;

    /// The parts of the input that showing it reads.
    fn reads(&self, input: &Input, budget: &mut StepBudget) -> Option<Input>;
}

/// A simpler input that satisfies the predicate too. `input` must be finite.
pub(super) fn shrink(input: &Input, predicate: &dyn Predicate, budget: &mut StepBudget) -> Input {
    let mut entries = input.entries();
    entries.retain(|(_, value)| !value.is_zero());
    let mut shrinker = Shrinker { predicate, entries, budget, failed: Failed::default() };
    loop {
        let before = shrinker.entries.clone();
        shrinker.drop_entries();
        shrinker.flatten_tables();
        shrinker.reduce_values();
        if shrinker.entries == before {
            break;
        }
    }
    shrinker.spell_out_short_tables();
    Input::from_entries(shrinker.entries)
}

struct Shrinker<'a> {
    predicate: &'a dyn Predicate,
    /// Always an input that satisfies the predicate.
    entries: Vec<Entry>,
    budget: &'a mut StepBudget,
    failed: Failed,
}

/// Hashes of the inputs that did not satisfy the predicate. The passes propose many of them again.
type Failed = FxHashSet<u64>;

fn shows(
    predicate: &dyn Predicate,
    entries: &[Entry],
    budget: &mut StepBudget,
    failed: &mut Failed,
) -> bool {
    budget.charge(entries.len() as u64 * ENTRY_COST);
    // A zero says something only in a table that has a default.
    let has_default = |table: Slot| entries.iter().any(|(slot, _)| *slot == table);
    let telling =
        |(slot, value): &&Entry| !value.is_zero() || slot.table().is_some_and(has_default);
    let hash = FxBuildHasher.hash_one(entries.iter().filter(telling).collect::<Vec<_>>());
    let shown = !failed.contains(&hash)
        && predicate.holds_on(&Input::from_entries(entries.iter().cloned()), budget);
    failed.extend((!shown).then_some(hash));
    shown
}

impl Shrinker<'_> {
    fn attempt(&mut self, entries: Vec<Entry>) -> bool {
        let holds = !self.budget.is_spent()
            && shows(self.predicate, &entries, self.budget, &mut self.failed);
        if holds {
            self.entries = entries;
        }
        holds
    }

    fn drop_entries(&mut self) {
        let entries = std::mem::take(&mut self.entries);
        self.entries = minimise(entries, self.budget, |rest, budget| {
            shows(self.predicate, rest, budget, &mut self.failed)
        });
    }

    /// A table with one value everywhere lets the values that index it shrink freely.
    fn flatten_tables(&mut self) {
        for (table, entries) in by_table(self.entries.clone()) {
            let mut values: Vec<Int> = entries.into_iter().map(|(_, value)| value).collect();
            values.sort_by_key(Int::abs);
            values.dedup();
            for value in values.into_iter().take(MAX_DEFAULTS) {
                if self.budget.is_spent() {
                    return;
                }
                let mut flat = self.entries.clone();
                flat.retain(|(slot, _)| slot.table().as_ref() != Some(&table));
                flat.push((table.clone(), value));
                if self.attempt(flat) {
                    break;
                }
            }
        }
    }

    /// Tries each value alone, and then wherever it occurs, which keeps equal things equal.
    fn reduce_values(&mut self) {
        for at in 0..self.entries.len() {
            self.reduce(at, |entries, smaller| entries[at].1 = smaller.clone());
            self.reduce(at, |entries, smaller| {
                let old = entries[at].1.clone();
                entries.iter_mut().for_each(|entry| swap(entry, &old, smaller));
            });
        }
    }

    /// Tries the smallest values, and then bisects, as if all beyond some threshold satisfied the predicate.
    fn reduce(&mut self, at: usize, change: impl Fn(&mut [Entry], &Int)) {
        let value = self.entries[at].1.clone();
        let mut accepts = |smaller: &Int| {
            if self.budget.is_spent() {
                return false;
            }
            let mut entries = self.entries.clone();
            change(&mut entries, smaller);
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
    fn spell_out_short_tables(&mut self) {
        let input = Input::from_entries(self.entries.iter().cloned());
        let Some(reads) = self.predicate.reads(&input, self.budget) else { return };
        let reads = by_table(reads.entries());
        let spelt = |entry: &Entry| match reads.get(&entry.0) {
            Some(reads) if reads.len() <= SHORT_TABLE => reads.clone(),
            _ => vec![entry.clone()],
        };
        let before = self.entries.len();
        self.entries = self.entries.iter().flat_map(spelt).collect();
        self.entries.retain(|(_, value)| !value.is_zero());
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

/// Puts `new` for `old` as a value, and exchanges the two as indices and arguments.
fn swap((slot, value): &mut Entry, old: &Int, new: &Int) {
    if value == old {
        *value = new.clone();
    }
    let keys = match slot {
        Slot::Cell(_, keys) | Slot::Call(_, keys) => keys.as_mut_slice(),
        _ => &mut [],
    };
    for key in keys {
        if key == old {
            *key = new.clone();
        } else if key == new {
            *key = old.clone();
        }
    }
}

/// The order of simplicity: 0, 1, -1, 2, -2 and so on.
fn size(value: &Int) -> (Int, bool) {
    (value.abs(), value.is_negative())
}
