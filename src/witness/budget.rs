//! A bound on the work of shrinking and blaming a conflict.

use std::ops::Range;

use crate::effort::shrinking::{FUEL, RUN_COST, STEPS};
use crate::lang::budget::Deadline;
use crate::lang::interp::{self, Input, Run};
use crate::lang::syntax::ast::Program;

/// Counted in interpreter steps rather than time, so that the result is the same on every machine.
/// Long runs and large programs get fewer trials.
pub(super) struct StepBudget {
    left: u64,
    pub(super) fuel: u64,
    pub(super) deadline: Deadline,
}

impl StepBudget {
    /// `steps` is the length of the run that the trials are variations of.
    pub(super) fn new(steps: u64, deadline: Deadline) -> StepBudget {
        StepBudget {
            left: STEPS,
            fuel: steps.saturating_mul(FUEL.0).saturating_add(FUEL.1),
            deadline,
        }
    }

    pub(super) fn is_spent(&self) -> bool {
        self.left == 0 || self.deadline.check().is_err()
    }

    pub(super) fn charge(&mut self, cost: u64) {
        self.left = self.left.saturating_sub(cost);
    }

    pub(super) fn run(&mut self, program: &Program, input: &Input) -> Run {
        let run = interp::execute(program, input, self.fuel, self.deadline);
        self.charge(run.steps + RUN_COST);
        run
    }
}

/// Delta debugging: removes as many items as it can while `suffices` accepts the rest, in
/// ever smaller chunks.
pub(super) fn minimise<T: Clone>(
    mut items: Vec<T>,
    budget: &mut StepBudget,
    mut suffices: impl FnMut(&[T], &mut StepBudget) -> bool,
) -> Vec<T> {
    let mut size = items.len();
    while size > 0 {
        let mut start = 0;
        while start < items.len() && !budget.is_spent() {
            let rest = without(&items, start..items.len().min(start + size));
            budget.charge(rest.len() as u64);
            if suffices(&rest, budget) {
                items = rest;
            } else {
                start += size;
            }
        }
        size = if size == 1 { 0 } else { size.div_ceil(2).min(items.len()) };
    }
    items
}

fn without<T: Clone>(items: &[T], range: Range<usize>) -> Vec<T> {
    [&items[..range.start], &items[range.end..]].concat()
}
