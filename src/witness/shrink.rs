//! Making a conflict's input small: few entries, and small values.

use std::collections::BTreeMap;

use super::effort::{Effort, minimise};
use super::replay::{record, wrong_output};
use super::{Conflict, Output};
use crate::budget::Deadline;
use crate::int::Int;
use crate::interp::{Input, Run, Slot};
use crate::scenario::Scenario;
use crate::version::Version;

type Entry = (Slot, Int);

/// A table with more entries than this is shown as one default, where one will do.
const SHORT_TABLE: usize = 4;

impl Conflict {
    /// A conflict of the same kind in an output of the same name, on a simpler input.
    pub(crate) fn shrunk(self, scenario: &Scenario, deadline: Deadline) -> Conflict {
        let mut entries = self.input().entries();
        entries.retain(|(_, value)| !value.is_zero());
        let effort = Effort::new(self.steps(), deadline);
        let mut shrinker = Shrinker { goal: Goal { scenario, like: &self }, entries, effort };
        loop {
            let before = shrinker.entries.clone();
            shrinker.drop_entries();
            shrinker.flatten_tables();
            shrinker.reduce_values();
            if shrinker.entries == before {
                break;
            }
        }
        shrinker.finish().unwrap_or(self)
    }
}

/// What every trial must still show.
struct Goal<'a> {
    scenario: &'a Scenario,
    like: &'a Conflict,
}

impl Goal<'_> {
    fn runs(&self, input: &Input, effort: &mut Effort) -> Option<[Run; 4]> {
        let mut run = |version| effort.run(self.scenario.program(version), input);
        Some([run(Version::Base)?, run(Version::A)?, run(Version::B)?, run(Version::Merge)?])
    }

    fn wrong_output(&self, entries: &[Entry], effort: &mut Effort) -> Option<Output> {
        effort.charge(entries.len() as u64 * 4);
        let input = Input::from_entries(entries.iter().cloned());
        let named = [(self.like.output().name.clone(), self.like.output().kind())];
        wrong_output(&self.runs(&input, effort)?, &input, &named, Some(self.like.kind()))
    }
}

struct Shrinker<'a> {
    goal: Goal<'a>,
    /// Always an input that shows the goal.
    entries: Vec<Entry>,
    effort: Effort,
}

impl Shrinker<'_> {
    fn attempt(&mut self, entries: Vec<Entry>) -> bool {
        let shows_goal =
            !self.effort.is_spent() && self.goal.wrong_output(&entries, &mut self.effort).is_some();
        if shows_goal {
            self.entries = entries;
        }
        shows_goal
    }

    fn drop_entries(&mut self) {
        let entries = std::mem::take(&mut self.entries);
        self.entries = minimise(entries, &mut self.effort, |rest, effort| {
            self.goal.wrong_output(rest, effort).is_some()
        });
    }

    /// A table with one value everywhere lets the values that index it shrink freely.
    fn flatten_tables(&mut self) {
        for (table, entries) in by_table(self.entries.clone()) {
            let mut values: Vec<Int> = entries.into_iter().map(|(_, value)| value).collect();
            values.sort_by_key(Int::abs);
            values.dedup();
            for value in values.into_iter().take(3) {
                if self.effort.is_spent() {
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

    /// Tries the smallest values, and then bisects, as if all beyond some threshold showed the goal.
    fn reduce(&mut self, at: usize, change: impl Fn(&mut [Entry], &Int)) {
        let value = self.entries[at].1.clone();
        let mut accepts = |smaller: &Int| {
            if self.effort.is_spent() {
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
        for _ in 0..works.bits().min(80) {
            let middle = (&fails + &works).quotient(&Int::small(2));
            let bound = if accepts(&middle) { &mut works } else { &mut fails };
            *bound = middle;
        }
    }

    fn conflict(&mut self) -> Option<Conflict> {
        let output = self.goal.wrong_output(&self.entries, &mut self.effort)?;
        let input = Input::from_entries(self.entries.iter().cloned());
        record(self.goal.scenario, &input, output, self.effort.fuel, self.effort.deadline)
    }

    fn finish(mut self) -> Option<Conflict> {
        self.spell_out_short_tables()?;
        let mut conflict = self.conflict()?;
        let zeros = self.zeros_that_matter(&conflict);
        conflict.0.input = Input::from_entries(zeros.into_iter().chain(self.entries));
        Some(conflict)
    }

    /// `q[2] = 1` says more than "every cell of `q` is 1", when that is the only cell read.
    fn spell_out_short_tables(&mut self) -> Option<()> {
        let before = self.entries.len();
        let reads = by_table(self.conflict()?.input().entries());
        let spelt = |entry: Entry| match reads.get(&entry.0) {
            Some(reads) if reads.len() <= SHORT_TABLE => reads.clone(),
            _ => vec![entry],
        };
        self.entries = std::mem::take(&mut self.entries).into_iter().flat_map(spelt).collect();
        self.entries.retain(|(_, value)| !value.is_zero());
        if self.entries.len() > before {
            self.drop_entries();
        }
        Some(())
    }

    /// What is not given is 0, but a reader wants to see the zeros that the four values rest on.
    fn zeros_that_matter(&mut self, conflict: &Conflict) -> Vec<Entry> {
        let mut zeros = conflict.input().entries();
        zeros.retain(|(_, value)| value.is_zero());
        let tables = by_table(zeros.clone());
        zeros.retain(|(slot, _)| slot.table().is_none_or(|t| tables[&t].len() <= SHORT_TABLE));
        zeros.retain(|(slot, _)| {
            [1, -1].into_iter().any(|other| {
                if self.effort.is_spent() {
                    return false;
                }
                self.effort.charge(self.entries.len() as u64 * 4);
                let mut input = Input::from_entries(self.entries.iter().cloned());
                input.set(slot.clone(), Int::small(other));
                self.goal.runs(&input, &mut self.effort).is_none_or(|runs| {
                    runs.map(|run| conflict.output().value(&run, &input)) != conflict.0.values
                })
            })
        });
        zeros
    }
}

/// The entries of each array and function, under the slot of its default.
fn by_table(entries: Vec<Entry>) -> BTreeMap<Slot, Vec<Entry>> {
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
        Slot::Cell(_, index) => std::slice::from_mut(index),
        Slot::Call(_, args) => args.as_mut_slice(),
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
