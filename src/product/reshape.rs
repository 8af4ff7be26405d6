//! Rewrites one version's loops for alignment, keeping what the version computes.
//!
//! All but joining rest on one fact: `if (c) { body }` may run any number of times before
//! `while (c) { body }`.

use std::collections::{BTreeMap, BTreeSet};

use super::plan::Reshape;
use crate::analysis::{Keep, mentioned, slice, written};
use crate::ir::{Block, Expr, Loop, LoopId, Names, Pace, Stmt, Var};
use crate::lang::budget::{Deadline, OutOfTime};

pub(super) struct Reshaper<'a> {
    pub(super) reshapes: &'a BTreeMap<LoopId, Reshape>,
    pub(super) names: &'a mut Names,
    pub(super) deadline: Deadline,
}

impl Reshaper<'_> {
    /// Works from the last statement to the first, so that a join can take in earlier joins.
    pub(super) fn block(&mut self, block: Block) -> Result<Block, OutOfTime> {
        let mut reversed = Block::new();
        for stmt in block.into_iter().rev() {
            self.deadline.check()?;
            match stmt {
                Stmt::If(cond, then, otherwise) => {
                    reversed.push(Stmt::If(cond, self.block(then)?, self.block(otherwise)?));
                }
                Stmt::Loop(mut repeat) => {
                    repeat.body = self.block(std::mem::take(&mut repeat.body))?;
                    let code = match self.reshapes.get(&repeat.id) {
                        Some(Reshape::JoinNext) => self.join(*repeat, &mut reversed)?,
                        Some(reshape) => rewrite(*repeat, *reshape),
                        None => vec![Stmt::Loop(repeat)],
                    };
                    reversed.extend(code.into_iter().rev());
                }
                other => reversed.push(other),
            }
        }
        reversed.reverse();
        Ok(reversed)
    }

    /// Joins `first` with the next loop in `following`, which is in reverse order, and takes the
    /// statements up to that loop out of it. `first` moves to copies of the variables that either
    /// side writes, so the two cannot disturb each other.
    fn join(&mut self, first: Loop, following: &mut Block) -> Result<Block, OutOfTime> {
        let alone = vec![Stmt::from(first)];
        let Some(at) = following.iter().rposition(|stmt| matches!(stmt, Stmt::Loop(_))) else {
            return Ok(alone);
        };
        let mut later: Block = following[at..].iter().rev().cloned().collect();
        let (results, overwritten) = (written(&alone), written(&later));
        let wanted = overwritten.iter().copied();
        let reads = slice(&later, self.names, wanted, Keep::Termination, self.deadline)?.reads;
        if results.iter().any(|var| reads.contains(var.index())) {
            return Ok(alone);
        }
        let clashing: BTreeSet<Var> = results.union(&overwritten).copied().collect();
        let copies: BTreeMap<Var, Var> = mentioned(&alone)
            .intersection(&clashing)
            .map(|&var| {
                let stem = format!(
                    "{}_copy",
                    self.names.spell(var.slot(), "").replace(['[', ']', '-'], "")
                );
                (var, self.names.fresh(&stem, self.names.sort(var.slot())).of(var.version()))
            })
            .collect();
        let moved = alone[0].renamed(&|var| copies.get(&var).copied().unwrap_or(var));
        let (Stmt::Loop(first), Some(Stmt::Loop(second))) = (moved, later.pop()) else {
            unreachable!("both are loops");
        };
        if second.pace == Pace::Follower {
            return Ok(alone);
        }
        following.truncate(at);

        let mut code: Block =
            copies.iter().map(|(&var, &copy)| Stmt::Assign(copy, Expr::Var(var))).collect();
        code.extend(later);
        let body = [&first, &second].map(|part| trips(part, 1, Block::new())).concat();
        code.push(first.with(first.cond.clone().or(second.cond.clone()), body).into());
        // The later code does not read these on entry, so those that it writes it certainly overwrites.
        code.extend(
            results.difference(&overwritten).map(|var| Stmt::Assign(*var, Expr::Var(copies[var]))),
        );
        Ok(code)
    }
}

fn rewrite(repeat: Loop, reshape: Reshape) -> Block {
    let follower =
        |body| Stmt::from(Loop { pace: Pace::Follower, ..repeat.with(repeat.cond.clone(), body) });
    let (mut code, peeled) = match reshape {
        Reshape::Peel(count) => (Block::new(), count),
        Reshape::Follow { stride, tail } => {
            let more = trips(&repeat, stride.saturating_sub(1), Block::new());
            (vec![follower([repeat.body.clone(), more].concat())], tail)
        }
        Reshape::Span(count) => ((0..count).map(|_| follower(repeat.body.clone())).collect(), 0),
        Reshape::Sink(depth) => {
            ((0..=depth).fold(repeat.body.clone(), |body, _| vec![follower(body)]), 0)
        }
        Reshape::StandAside => return vec![Loop { pace: Pace::Solitary, ..repeat }.into()],
        Reshape::JoinNext | Reshape::Await { .. } => (Block::new(), 0),
    };
    code.extend(trips(&repeat, peeled, vec![repeat.clone().into()]));
    code
}

/// Up to `count` trips, and then `rest` if all were made.
fn trips(repeat: &Loop, count: usize, rest: Block) -> Block {
    (0..count).fold(rest, |rest, _| {
        let mut body = repeat.body.clone();
        body.extend(rest);
        vec![Stmt::If(repeat.cond.clone(), body, Block::new())]
    })
}
