//! Changes an input until it passes the `requires` lines, by hill climbing.

use fastrand::Rng;

use super::shrink::by_table;
use super::trials::Entry;
use crate::effort::preconditions::{FUEL, MAX_CHANGES};
use crate::lang::budget::Deadline;
use crate::lang::int::Int;
use crate::lang::interp::{End, Input, execute_logging};
use crate::lang::syntax::ast::{BinaryOp, Expr, ExprKind, Program, Spanned, StmtKind};

/// What the versions ask of an input: their `requires` lines, and the `assume`s that they start with.
pub(super) struct Preconditions {
    /// Programs with one `requires` line for each conjunct, and no statements.
    programs: Vec<Program>,
}

/// How far an input gets before a condition is false.
struct Failure {
    /// The program, the conjunct, and the steps taken in quantifiers and calls.
    progress: (usize, usize, u64),
    reads: Input,
}

impl Preconditions {
    pub(super) fn of(versions: [&Program; 4]) -> Preconditions {
        let mut programs = Vec::new();
        for version in versions {
            let assumed = version.body.iter().map_while(|stmt| match &stmt.node {
                StmtKind::Assume(cond) => Some(cond),
                _ => None,
            });
            let mut program = Program::default();
            for cond in version.requires.iter().map(|line| &line.node).chain(assumed) {
                push_conjuncts(cond, &mut program.requires);
            }
            if !program.requires.is_empty() {
                program.definitions = version.definitions.clone();
                programs.extend((!programs.contains(&program)).then_some(program));
            }
        }
        Preconditions { programs }
    }

    /// An input near this one that passes, or else the one that got furthest.
    pub(super) fn repaired(
        &self,
        mut input: Input,
        literals: &[Int],
        rng: &mut Rng,
        deadline: Deadline,
    ) -> Input {
        let Some(mut best) = self.failure(&input, deadline) else { return input };
        for _ in (0..MAX_CHANGES).take_while(|_| deadline.check().is_ok()) {
            let Some((slot, value)) = change(&best.reads, literals, rng) else { break };
            let old = input.get(&slot);
            input.set(slot.clone(), value);
            match self.failure(&input, deadline) {
                None => break,
                Some(failure) if failure.progress >= best.progress => best = failure,
                Some(_) => input.set(slot, old),
            }
        }
        input
    }

    fn failure(&self, input: &Input, deadline: Deadline) -> Option<Failure> {
        self.programs.iter().enumerate().find_map(|(position, program)| {
            let mut reads = Input::default();
            let run = execute_logging(program, input, FUEL, deadline, &mut reads);
            let progress = match run.end {
                End::Finished => return None,
                End::AssumeFailed(span) => {
                    let conjunct = program.requires.iter().position(|line| line.span == span);
                    (position, conjunct.unwrap_or(0), run.steps)
                }
                _ => (position, 0, 0),
            };
            Some(Failure { progress, reads })
        })
    }
}

fn push_conjuncts(cond: &Expr, lines: &mut Vec<Spanned<Expr>>) {
    if let ExprKind::Binary(BinaryOp::And, left, right) = &cond.node {
        push_conjuncts(left, lines);
        push_conjuncts(right, lines);
    } else {
        lines.push(Spanned { node: cond.clone(), span: cond.span });
    }
}

/// A new value for something that a false condition read.
fn change(reads: &Input, literals: &[Int], rng: &mut Rng) -> Option<Entry> {
    let entries = reads.entries();
    // A quantifier stops at the first cell that decides it, so a table's last is the likeliest
    // to be wrong. Changing a length instead would mostly give empty arrays.
    let last_cells: Vec<Entry> =
        by_table(entries.clone()).into_values().filter_map(|mut table| table.pop()).collect();
    let suspects = if last_cells.is_empty() || rng.u8(..5) == 0 { &entries } else { &last_cells };
    let (slot, _) = rng.choice(suspects)?;
    let near = match rng.u8(..5) {
        0 => rng.choice(literals)?.clone(),
        1 => Int::from(rng.i64(0..10)),
        2 => &rng.choice(&entries)?.1 + &rng.choice(&entries)?.1,
        _ => rng.choice(&entries)?.1.clone(),
    };
    Some((slot.clone(), &near + &Int::from(rng.choice([-1, 0, 0, 1])?)))
}
