//! Who discharged each obligation of a lemma, in words.

use super::tree::Discharged;
use super::words::claim;
use crate::certificate::{Lemma, Part};
use crate::kernel::{Discharge, Obligation};

/// The kernel's record of one lemma.
pub(super) struct Obligations<'a> {
    pub(super) lemma: &'a Lemma,
    pub(super) discharges: &'a [Discharge],
}

impl Obligations<'_> {
    pub(super) fn of(&self, is_wanted: impl Fn(Part) -> bool) -> Vec<Discharged> {
        let text = |discharge: &Discharge| match (discharge.obligation, discharge.part) {
            (Obligation::Postcondition, Part::Claim(at)) => claim(&self.lemma.claims[at]),
            (Obligation::Postcondition, _) => format!("at the end, {}", claims(self.lemma)),
            (other, _) => other.to_string(),
        };
        let wanted = self.discharges.iter().filter(|discharge| is_wanted(discharge.part));
        wanted.map(|discharge| Discharged { text: text(discharge), by: discharge.by }).collect()
    }
}

pub(super) fn claims(lemma: &Lemma) -> String {
    lemma.claims.iter().map(claim).collect::<Vec<_>>().join("; ")
}
