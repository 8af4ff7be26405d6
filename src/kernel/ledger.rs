//! The rule that concludes a proof from its lemmas.

use rustc_hash::FxHashMap;

use super::subgoal::Postcondition;
use crate::certificate::Relation;
use crate::core::{Slot, WAYS};
use crate::lang::version::Version;

/// What some claims say of each output.
///
/// ```text
///  ⊨ conflict-free(x)      ⊨ p == q (x)   ⊨ r == s (x)   (p, q), (r, s) is one of the ways
///  ──────────────────      ─────────────────────────────────────────────────────────────
///   x is proved                                 x is proved
/// ```
///
/// Equality is symmetric and transitive, since the conclusion assumes that all four finish.
#[derive(Clone, Default)]
pub(crate) struct Ledger(FxHashMap<Slot, Entry>);

#[derive(Clone, Copy)]
struct Entry {
    /// Versions with the same label agree on the output.
    labels: [usize; 4],
    conflict_free: bool,
}

const BLANK: Entry = Entry { labels: [0, 1, 2, 3], conflict_free: false };

impl Ledger {
    pub(crate) fn record(&mut self, claims: &[Postcondition]) {
        for Postcondition { relation, slots } in claims {
            for &slot in slots {
                let entry = self.0.entry(slot).or_insert(BLANK);
                match relation {
                    Relation::ConflictFree => entry.conflict_free = true,
                    Relation::Equal(left, right) => {
                        let [from, to] = [left, right].map(|side| entry.labels[side.index()]);
                        entry.labels = entry.labels.map(|own| if own == from { to } else { own });
                    }
                }
            }
        }
    }

    fn entry(&self, slot: Slot) -> &Entry {
        self.0.get(&slot).unwrap_or(&BLANK)
    }

    pub(crate) fn agree(&self, slot: Slot, (left, right): (Version, Version)) -> bool {
        let labels = self.entry(slot).labels;
        labels[left.index()] == labels[right.index()]
    }

    pub(crate) fn is_proved(&self, slot: Slot) -> bool {
        self.entry(slot).conflict_free
            || WAYS.iter().any(|way| way.iter().all(|&pair| self.agree(slot, pair)))
    }
}
