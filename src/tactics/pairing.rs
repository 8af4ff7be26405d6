//! Pairs up the loops of different versions by similarity. Any order-preserving choice is sound.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::core::{Expr, Loop, Operator, Stmt, Var, each_statement};
use crate::effort::alignment::{BAND, FOLLOWER_BONUS};
use crate::lang::diff::Matching;

/// Columns of loops to fuse, in order. Each lists positions in `sequences` as (sequence, loop).
/// A loop that `stands_aside` is best paired only with its like.
pub(super) fn align(
    sequences: &[Vec<&Loop>],
    stands_aside: &dyn Fn(&Loop) -> bool,
) -> Vec<Vec<(usize, usize)>> {
    if sequences.iter().all(|loops| loops.len() <= 1) {
        let column: Vec<_> =
            (0..sequences.len()).filter(|&at| sequences[at].len() == 1).map(|at| (at, 0)).collect();
        return if column.is_empty() { Vec::new() } else { vec![column] };
    }
    let sketches: Vec<Vec<Sketch>> = sequences
        .iter()
        .map(|loops| loops.iter().map(|repeat| Sketch::of(repeat, stands_aside(repeat))).collect())
        .collect();
    let mut columns: Vec<Vec<(usize, usize)>> = Vec::new();
    for (sequence, loops) in sketches.iter().enumerate() {
        let score = |column: usize, at: usize| {
            columns[column]
                .iter()
                .map(|&(s, l)| sketches[s][l].similarity(&loops[at]))
                .max()
                .unwrap_or(0)
        };
        let steps = best_matching(columns.len(), loops.len(), score);
        columns = steps
            .into_iter()
            .map(|(column, at)| {
                let mut members =
                    column.map(|column| std::mem::take(&mut columns[column])).unwrap_or_default();
                members.extend(at.map(|at| (sequence, at)));
                members
            })
            .collect();
    }
    columns
}

/// The heaviest order-preserving matching, as steps that take from one side or both.
fn best_matching(
    rows: usize,
    cols: usize,
    score: impl Fn(usize, usize) -> u32,
) -> Vec<(Option<usize>, Option<usize>)> {
    let (gain, mut matching) = (|row, col| u64::from(score(row, col)), Matching::default());
    matching.fill((rows, cols), BAND, gain);
    let (mut row, mut col, mut steps) = (0, 0, Vec::new());
    while row < rows && col < cols {
        let best = matching.steps(row, col, gain(row, col));
        let (take_row, take_col) = (best.pair || best.skip_row, best.pair || !best.skip_row);
        steps.push((take_row.then_some(row), take_col.then_some(col)));
        row += usize::from(take_row);
        col += usize::from(take_col);
    }
    steps.extend((row..rows).map(|row| (Some(row), None)));
    steps.extend((col..cols).map(|col| (None, Some(col))));
    steps
}

/// A loop's names, operators and constants, hashed to bits.
struct Sketch {
    bits: [u64; 8],
    follows: bool,
    stands_aside: bool,
}

impl Sketch {
    fn of(repeat: &Loop, stands_aside: bool) -> Sketch {
        let mut bits = [0; 8];
        let mut add = |hash: u64| bits[(hash >> 6) as usize % 8] |= 1 << (hash % 64);
        let mut visit = |stmt: &Stmt| {
            // What a loop writes says the most about it.
            for weight in 0..3 {
                stmt.target()
                    .into_iter()
                    .for_each(|var| add(FxBuildHasher.hash_one((weight, var.slot()))));
            }
            // So does a whole assignment that another loop has too.
            let mut shape = FxBuildHasher.hash_one(stmt.target().map(Var::slot));
            for expr in stmt.expressions() {
                expr.each(&mut |part| {
                    shape = match part {
                        Expr::Var(var) => FxBuildHasher.hash_one((shape, var.slot())),
                        Expr::Int(value) => FxBuildHasher.hash_one((shape, value)),
                        Expr::Apply(operator, _) => FxBuildHasher.hash_one((shape, operator)),
                        _ => shape,
                    }
                });
            }
            (0..3)
                .filter(|_| stmt.target().is_some())
                .for_each(|weight| add(FxBuildHasher.hash_one((weight, shape))));
            for expr in stmt.expressions() {
                expr.each(&mut |part| match part {
                    Expr::Var(var) => add(FxBuildHasher.hash_one(var.slot())),
                    Expr::Int(value) => add(FxBuildHasher.hash_one((7, value))),
                    Expr::Apply(Operator::Not, _) | Expr::Bool(_) | Expr::Ghost(_) => {}
                    Expr::Apply(operator, _) => add(FxBuildHasher.hash_one((9, operator))),
                });
            }
        };
        visit(&Stmt::Assume(repeat.cond.clone()));
        each_statement(&repeat.body, &mut visit);
        Sketch { bits, follows: repeat.follows, stands_aside }
    }

    fn similarity(&self, other: &Sketch) -> u32 {
        let count = |combine: fn(u64, u64) -> u64| -> u32 {
            self.bits.iter().zip(other.bits).map(|(x, y)| combine(*x, y).count_ones()).sum()
        };
        let shared = 1000 * count(|x, y| x & y) / count(|x, y| x | y).max(1);
        match (self.stands_aside != other.stands_aside, self.follows != other.follows) {
            (true, _) => 0,
            // A follower is of no use alone.
            (_, true) => FOLLOWER_BONUS + shared,
            _ => 1 + shared,
        }
    }
}
