//! Reads and writes of array cells.

use rustc_hash::FxHashMap;

use super::arena::{Op, Term, Terms};
use crate::core::ids::Sort;
use crate::effort::rewriting::{READ_BRANCH_COST, READ_EFFORT};

impl Terms {
    pub(super) fn normal_select(&mut self, array: Term, index: Term) -> Term {
        let mut effort = READ_EFFORT;
        self.select_within(array, index, &mut effort)
    }

    fn select_within(&mut self, mut array: Term, index: Term, effort: &mut usize) -> Term {
        while *effort > 0 {
            *effort -= 1;
            if let Some([older, at, value]) = self.matches(array, &Op::Store) {
                let gap = self.difference(index, at);
                if !gap.summands.is_empty() {
                    break;
                }
                if gap.constant.is_zero() {
                    return value;
                }
                array = older;
            } else if let Some([cond, then, otherwise]) = self.matches(array, &Op::Ite) {
                *effort = effort.saturating_sub(READ_BRANCH_COST);
                let then = self.select_within(then, index, effort);
                let otherwise = self.select_within(otherwise, index, effort);
                return self.ite(cond, then, otherwise);
            } else {
                break;
            }
        }
        self.intern(Op::Select, Sort::Int, &[array, index])
    }

    pub(super) fn normal_store(&mut self, array: Term, index: Term, value: Term) -> Term {
        let array = match self.matches(array, &Op::Store) {
            Some([older, at, _]) if at == index => older,
            _ => array,
        };
        if self.matches(value, &Op::Select) == Some([array, index]) {
            return array;
        }
        self.intern(Op::Store, Sort::Array, &[array, index, value])
    }

    pub(super) fn cell_by_cases(&mut self, value: Term, index: Term) -> Term {
        let mut cells: FxHashMap<Term, Term> = FxHashMap::default();
        for array in self.history(value) {
            let cell = if let Some([older, at, written]) = self.matches(array, &Op::Store) {
                let hit = self.equal(index, at);
                self.ite(hit, written, cells[&older])
            } else if let Some([cond, then, otherwise]) = self.matches(array, &Op::Ite) {
                self.ite(cond, cells[&then], cells[&otherwise])
            } else {
                self.select(array, index)
            };
            cells.insert(array, cell);
        }
        cells[&value]
    }

    /// The arrays from which this one was made by writes and branches, oldest first.
    pub(crate) fn history(&self, array: Term) -> Vec<Term> {
        let derived =
            |term| self.sort(term) == Sort::Array && matches!(self.op(term), Op::Store | Op::Ite);
        let mut arrays = self.reachable_through(&[array], derived);
        arrays.retain(|&term| self.sort(term) == Sort::Array);
        arrays
    }
}
