//! What a loop has left in each cell of an array that it writes along moving indices.

use indexmap::{IndexMap, IndexSet};

use super::trip::{Index, Moving, Trip};
use crate::core::Term;
use crate::tactics::skim::{contains, stores};

impl Trip<'_> {
    pub(super) fn maps(&mut self) -> Vec<Term> {
        self.arrays.clone().into_iter().filter_map(|array| self.map(array)).flatten().collect()
    }

    /// The value of each cell that an index has passed, and that the others are as they were.
    fn map(&mut self, array: Moving) -> Option<Vec<Term>> {
        let written: IndexSet<Term> =
            stores(self.terms, array.next).iter().map(|own| own[0]).collect();
        let (mut touched, mut by_value) = (Vec::new(), IndexMap::<_, Vec<Index>>::new());
        for at in written {
            let closed = self.closed(at)?;
            let Some(index) = self.index(closed) else {
                touched.push((!self.moves(closed)).then(|| self.terms.equal(self.each, closed))?);
                continue;
            };
            let value = self.terms.cell(array.next, at);
            let value = self.closed(value).map(|value| self.at_each(value, &index));
            self.is_recurrent |=
                value.is_none_or(|value| contains(self.terms, value, array.current));
            by_value.entry(value).or_default().push(index);
        }
        let (cell, mut facts) = (self.terms.select(array.current, self.each), Vec::new());
        // Each lane of a recurrence is another long term, and none says what the loop computes.
        let has_lanes = self.is_recurrent && by_value.len() > 1;
        for (value, indices) in by_value {
            let value = value.filter(|_| !has_lanes);
            for index in self.without_gaps(indices.clone()).unwrap_or(indices) {
                let ((low, high, is_met), terms) = (self.range(&index), &mut *self.terms);
                let passed = [terms.at_most(low, self.each), terms.less(self.each, high), is_met];
                let passed = terms.and(&passed);
                let holds = value.map(|value| terms.equal(cell, value));
                facts.extend(holds.map(|holds| terms.implies(passed, holds)));
                touched.push(passed);
            }
        }
        let old = self.terms.select(array.old, self.each);
        touched.push(self.terms.equal(cell, old));
        facts.push(self.terms.or(&touched));
        Some(facts)
    }
}
