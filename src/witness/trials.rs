//! Tries many inputs that differ in a few entries, at little more than the cost of their runs.

use std::hash::{Hash, Hasher};
use std::ops::Index;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashSet, FxHasher};

use super::budget::StepBudget;
use crate::effort::shrinking::ENTRY_COST;
use crate::lang::int::Int;
use crate::lang::interp::{Input, Slot};

pub(super) type Entry = (Slot, Int);

/// Stands for an entry, and is cheaper to copy and compare.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct EntryId(usize);

/// What a shrunk input must still show.
pub(super) trait Predicate {
    fn holds_on(&self, input: &Input, budget: &mut StepBudget) -> bool;

    /// The parts of the input that showing it reads.
    fn reads(&self, input: &Input, budget: &mut StepBudget) -> Option<Input>;
}

pub(super) struct Trials<'a> {
    predicate: &'a dyn Predicate,
    entries: IndexMap<Entry, Notes, FxBuildHasher>,
    /// Each table by the slot of its default. A scalar is a table of its own.
    tables: IndexSet<Slot, FxBuildHasher>,
    /// The last input that was run. The next is made by changing it.
    input: Input,
    loaded: Vec<EntryId>,
    /// Hashes of the inputs that did not satisfy the predicate. Many are proposed again.
    failed: FxHashSet<u64>,
}

struct Notes {
    table: usize,
    is_default: bool,
    is_loaded: bool,
    is_wanted: bool,
}

impl Index<EntryId> for Trials<'_> {
    type Output = Entry;

    fn index(&self, id: EntryId) -> &Entry {
        self.entries.get_index(id.0).expect("it was numbered here").0
    }
}

impl<'a> Trials<'a> {
    pub(super) fn new(predicate: &'a dyn Predicate) -> Trials<'a> {
        let (entries, tables, input, loaded, failed) = Default::default();
        Trials { predicate, entries, tables, input, loaded, failed }
    }

    pub(super) fn number(&mut self, entry: Entry) -> EntryId {
        let place = self.entries.entry(entry);
        let id = EntryId(place.index());
        place.or_insert_with_key(|(slot, _)| Notes {
            table: self.tables.insert_full(slot.table().unwrap_or_else(|| slot.clone())).0,
            is_default: slot.table().is_none(),
            is_loaded: false,
            is_wanted: false,
        });
        id
    }

    pub(super) fn share_a_table(&self, one: EntryId, other: EntryId) -> bool {
        self.entries[one.0].table == self.entries[other.0].table
    }

    /// Whether the input of these entries, no two of which have one slot, satisfies the predicate.
    pub(super) fn shows(&mut self, entries: &[EntryId], budget: &mut StepBudget) -> bool {
        budget.charge(entries.len() as u64 * ENTRY_COST);
        let hash = self.hash(entries);
        if self.failed.contains(&hash) {
            return false;
        }
        self.load(entries);
        let shown = self.predicate.holds_on(&self.input, budget);
        self.failed.extend((!shown).then_some(hash));
        shown
    }

    /// A zero says something only in a table that has a default.
    fn hash(&self, entries: &[EntryId]) -> u64 {
        let is_default = |id: EntryId| self.entries[id.0].is_default;
        let has_default =
            |id| entries.iter().any(|&it| is_default(it) && self.share_a_table(it, id));
        let tells = |&&id: &&EntryId| !self[id].1.is_zero() || (!is_default(id) && has_default(id));
        let mut hasher = FxHasher::default();
        // The hasher passes over a leading zero.
        entries.iter().filter(tells).for_each(|id| (id.0 + 1).hash(&mut hasher));
        hasher.finish()
    }

    fn load(&mut self, wanted: &[EntryId]) {
        wanted.iter().for_each(|id| self.entries[id.0].is_wanted = true);
        for id in self.loaded.drain(..) {
            let ((slot, _), notes) =
                self.entries.get_index_mut(id.0).expect("it was numbered here");
            if !notes.is_wanted {
                self.input.unset(slot);
                notes.is_loaded = false;
            }
        }
        for id in wanted {
            let ((slot, value), notes) =
                self.entries.get_index_mut(id.0).expect("it was numbered here");
            if !notes.is_loaded {
                self.input.set(slot.clone(), value.clone());
            }
            (notes.is_loaded, notes.is_wanted) = (true, false);
        }
        self.loaded.extend(wanted);
    }
}
