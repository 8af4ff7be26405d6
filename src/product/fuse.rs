//! Builds the product. No statement is copied, so it is linear in the size of the versions.
//!
//! Aligned loops become `while (c1 || .. || cn) { if (c1) { body1 } .. }`. Versions share no
//! variables, so a condition that is false stays false until all have left the loop.

use std::collections::VecDeque;
use std::fmt;

use super::align::align;
use super::plan::{Fusing, Plan, Reshape};
use super::reshape::Reshaper;
use crate::analysis::slice;
use crate::ir::{
    Block, Expr, Loop, LoopId, Lowered, Names, Operator, Pace, Sort, Stmt, print_block,
};
use crate::lang::budget::{Deadline, OutOfTime};
use crate::lang::source::Span;
use crate::lang::version::Version;

/// The product of the versions that a plan names.
#[derive(Debug)]
pub(crate) struct Combined {
    plan: Plan,
    names: Names,
    code: Block,
    /// Indexed by the [`LoopId`] of each fused loop.
    loops: Vec<FusedLoop>,
}

#[derive(Debug)]
pub(crate) struct FusedLoop {
    pub(crate) parts: Vec<Part>,
    /// The conditions under which some version sits out a trip.
    pub(crate) waits: Vec<Expr>,
}

/// One version's share in a fused loop.
#[derive(Debug)]
pub(crate) struct Part {
    pub(crate) version: Version,
    pub(crate) span: Span,
    /// Holds while this version makes trips.
    pub(crate) active: Expr,
}

impl Combined {
    pub(crate) fn build(
        lowered: &Lowered,
        plan: &Plan,
        deadline: Deadline,
    ) -> Result<Combined, OutOfTime> {
        let mut names = lowered.names.clone();
        let mut threads = Vec::new();
        for &version in &plan.versions {
            let whole = &lowered.versions[version.index()];
            let wanted = plan.outputs.iter().map(|output| output.slot.of(version));
            let mut code = match plan.slice {
                Some(keep) => slice(whole, &names, wanted, keep, deadline)?.code,
                None => whole.clone(),
            };
            if !plan.reshapes.is_empty() {
                code = Reshaper { reshapes: &plan.reshapes, names: &mut names, deadline }
                    .block(code)?;
            }
            threads.push(Thread { version, guard: Expr::Bool(true), code });
        }
        let mut fuser = Fuser { plan, names, loops: Vec::new(), deadline };
        let code = match plan.fusing {
            Fusing::Nothing => threads.into_iter().flat_map(|thread| thread.code).collect(),
            _ => fuser.interleave(threads)?,
        };
        Ok(Combined { plan: plan.clone(), names: fuser.names, code, loops: fuser.loops })
    }

    pub(crate) fn plan(&self) -> &Plan {
        &self.plan
    }

    pub(crate) fn names(&self) -> &Names {
        &self.names
    }

    pub(crate) fn code(&self) -> &[Stmt] {
        &self.code
    }

    pub(crate) fn loops(&self) -> &[FusedLoop] {
        &self.loops
    }
}

impl fmt::Display for Combined {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        print_block(f, &self.names, &self.code, 0)
    }
}

/// The loops of a block that are in no other loop and no fragment.
pub(crate) fn outermost_loops(block: &[Stmt]) -> Vec<&Loop> {
    block
        .iter()
        .flat_map(|stmt| match stmt {
            Stmt::Loop(repeat) => vec![&**repeat],
            Stmt::If(_, then, otherwise) => {
                [outermost_loops(then), outermost_loops(otherwise)].concat()
            }
            _ => Vec::new(),
        })
        .collect()
}

fn has_loop(block: &[Stmt]) -> bool {
    block.iter().any(|stmt| match stmt {
        Stmt::If(_, then, otherwise) => has_loop(then) || has_loop(otherwise),
        other => matches!(other, Stmt::Loop(_)),
    })
}

/// Code of one version, to be run if `guard` holds at its start.
struct Thread {
    version: Version,
    guard: Expr,
    code: Block,
}

/// A thread cut at its loops.
#[derive(Default)]
struct Stages {
    /// The code before each loop, the guard under which the loop is reached, and the loop.
    loops: VecDeque<(Block, Expr, Loop)>,
    rest: Block,
}

struct Fuser<'a> {
    plan: &'a Plan,
    names: Names,
    loops: Vec<FusedLoop>,
    deadline: Deadline,
}

impl Fuser<'_> {
    fn interleave(&mut self, threads: Vec<Thread>) -> Result<Block, OutOfTime> {
        self.deadline.check()?;
        let sequences: Vec<_> =
            threads.iter().map(|thread| outermost_loops(&thread.code)).collect();
        let columns: Vec<(Vec<(usize, usize)>, bool)> = align(&sequences)
            .into_iter()
            .map(|column| {
                let loops: Vec<&Loop> =
                    column.iter().map(|&(thread, at)| sequences[thread][at]).collect();
                let fused = self.plan.fusing == Fusing::All || !self.is_shared(&loops);
                (column, fused)
            })
            .collect();
        let mut staged = Vec::new();
        for Thread { version, guard, code } in threads {
            let mut stages = Stages::default();
            let guard =
                if has_loop(&code) { self.latch(guard, version, &mut stages.rest) } else { guard };
            self.cut(code, &guard, version, &mut stages);
            staged.push((version, stages));
        }
        let mut out = Block::new();
        for (column, fused) in columns {
            let mut parts = Vec::new();
            for (thread, _) in column {
                let (version, stages) = &mut staged[thread];
                let (before, guard, repeat) =
                    stages.loops.pop_front().expect("one stage for each loop");
                out.extend(before);
                if fused {
                    parts.push((*version, Loop { cond: guard.and(repeat.cond), ..repeat }));
                } else {
                    out.extend(Stmt::guarded(guard, vec![repeat.into()]));
                }
            }
            out.extend(self.fuse(parts)?);
        }
        for (_, stages) in staged {
            assert!(stages.loops.is_empty(), "the alignment places every loop");
            out.extend(stages.rest);
        }
        Ok(out)
    }

    fn is_shared(&self, loops: &[&Loop]) -> bool {
        let same = |other: &&Loop| {
            other.pace == Pace::Own
                && Stmt::Assume(other.cond.clone()).same_code(&Stmt::Assume(loops[0].cond.clone()))
                && Stmt::same_block(&other.body, &loops[0].body)
        };
        loops.len() == self.plan.versions.len() && loops.iter().all(same)
    }

    /// Stores a condition in a new flag, which the code that it guards cannot change.
    fn latch(&mut self, cond: Expr, version: Version, out: &mut Block) -> Expr {
        if cond == Expr::Bool(true) {
            return cond;
        }
        let flag = self.names.fresh("guard", Sort::Bool).of(version);
        out.push(Stmt::Assign(flag, cond));
        Expr::Var(flag)
    }

    /// Meets the loops in the order of [`outermost_loops`]. If there are any, `guard` is latched.
    fn cut(&mut self, code: Block, guard: &Expr, version: Version, stages: &mut Stages) {
        let mut straight = Block::new();
        for stmt in code {
            if !has_loop(std::slice::from_ref(&stmt)) {
                straight.push(stmt);
                continue;
            }
            stages.rest.extend(Stmt::guarded(guard.clone(), std::mem::take(&mut straight)));
            match stmt {
                Stmt::Loop(repeat) => {
                    stages.loops.push_back((
                        std::mem::take(&mut stages.rest),
                        guard.clone(),
                        *repeat,
                    ));
                }
                Stmt::If(cond, then, otherwise) => {
                    let taken = self.latch(guard.clone().and(cond), version, &mut stages.rest);
                    self.cut(then, &taken, version, stages);
                    if !otherwise.is_empty() {
                        let other = self.latch(
                            guard.clone().and(taken.negated()),
                            version,
                            &mut stages.rest,
                        );
                        self.cut(otherwise, &other, version, stages);
                    }
                }
                _ => unreachable!("nothing else holds a loop"),
            }
        }
        stages.rest.extend(Stmt::guarded(guard.clone(), straight));
    }

    /// Followers alone make no trips, and give no loop.
    fn fuse(&mut self, loops: Vec<(Version, Loop)>) -> Result<Option<Stmt>, OutOfTime> {
        let reshapes = &self.plan.reshapes;
        let wait = |repeat: &Loop| match reshapes.get(&repeat.id) {
            Some(&Reshape::Await { low, high }) => {
                Some(Expr::apply(Operator::Less, [Expr::Var(low), Expr::Var(high)]))
            }
            _ => None,
        };
        let leaders = || {
            loops.iter().map(|(_, repeat)| repeat).filter(|repeat| repeat.pace != Pace::Follower)
        };
        let Some(cond) = leaders().map(|repeat| repeat.cond.clone()).reduce(Expr::or) else {
            return Ok(None);
        };
        // Some leader makes every trip, so the fused loop ends whenever its parts do.
        let pressing = leaders().filter(|repeat| wait(repeat).is_none());
        let pressing = pressing.map(|repeat| repeat.cond.clone()).fold(Expr::Bool(false), Expr::or);

        let (id, span) = (LoopId(self.loops.len()), loops[0].1.span);
        let mut fused = FusedLoop { parts: Vec::new(), waits: Vec::new() };
        let (mut body, mut threads) = (Block::new(), Vec::new());
        for (version, repeat) in loops {
            let mut guard = repeat.cond.clone();
            if let Some(early) = wait(&repeat) {
                let waiting = early.clone().and(pressing.clone());
                guard = self.latch(guard.and(waiting.negated()), version, &mut body);
                fused.waits.push(early);
            }
            fused.parts.push(Part { version, span: repeat.span, active: repeat.cond });
            threads.push(Thread { version, guard, code: repeat.body });
        }
        self.loops.push(fused);
        body.extend(self.interleave(threads)?);
        Ok(Some(Loop { id, span, pace: Pace::Fused, cond, body }.into()))
    }
}
