//! The rule that concludes a proof from its lemmas.

use rustc_hash::FxHashMap;

use super::subgoal::Postcondition;
use crate::certificate::Relation;
use crate::core::{Slot, WAYS};
use crate::lang::version::Version;

/// What some claims say of each output.
///
/// ```text
///  ⊨ conflict-free(x)      ⊨ q refines p (x)   ⊨ s refines r (x)   (p, q), (r, s) is a way
///  ──────────────────      ───────────────────────────────────────────────────────────────
///   x is proved                                  x is proved
/// ```
///
/// Equality is refinement both ways, and refinement is transitive, since the conclusion assumes
/// that each of the four finishes or fails. Where no version can fail, the two are the same.
///
/// Where one can, the flag `_failed` must be proved too, which makes refinement enough. Say the
/// merge finishes, and refines B, and A refines base. If A finishes, all four do, with the two
/// equalities. If A fails, the flag's property leaves only that base fails too, so A changes
/// nothing. Refinement on the flag itself is equality.
#[derive(Clone, Default)]
pub(crate) struct Ledger(FxHashMap<Slot, Entry>);

#[derive(Clone, Copy)]
struct Entry {
    /// For each version, a bit for each version that it refines.
    refined: [u8; 4],
    conflict_free: bool,
}

const BLANK: Entry = Entry { refined: [1, 2, 4, 8], conflict_free: false };

impl Entry {
    fn add(&mut self, old: Version, new: Version) {
        let older = self.refined[old.index()];
        self.refined
            .iter_mut()
            .filter(|own| **own >> new.index() & 1 == 1)
            .for_each(|own| *own |= older);
    }
}

impl Ledger {
    pub(crate) fn record(&mut self, claims: &[Postcondition]) {
        for claim in claims {
            for &slot in &claim.slots {
                let entry = self.0.entry(slot).or_insert(BLANK);
                match claim.relation {
                    Relation::ConflictFree => entry.conflict_free = true,
                    Relation::Refines { old, new } if claim.flag_for(slot).is_some() => {
                        entry.add(old, new)
                    }
                    Relation::Refines { old: left, new: right } | Relation::Equal(left, right) => {
                        entry.add(left, right);
                        entry.add(right, left);
                    }
                }
            }
        }
    }

    fn entry(&self, slot: Slot) -> &Entry {
        self.0.get(&slot).unwrap_or(&BLANK)
    }

    /// Whether the second version refines the first.
    pub(crate) fn agree(&self, slot: Slot, (old, new): (Version, Version)) -> bool {
        self.entry(slot).refined[new.index()] >> old.index() & 1 == 1
    }

    /// It means nothing unless the flag `_failed`, if there is one, is proved as well.
    pub(crate) fn is_proved(&self, slot: Slot) -> bool {
        self.entry(slot).conflict_free
            || WAYS.iter().any(|way| way.iter().all(|&pair| self.agree(slot, pair)))
    }
}
