//! The state of lowering one version, and the flags that stand for its jumps.

use std::ops::BitOr;

use rustc_hash::FxHashMap;

use super::code::{Block, Expr, Stmt};
use super::ids::{Sort, Var};
use super::resolve::Resolver;
use crate::lang::budget::{OutOfTime, Ticker};
use crate::lang::source::Span;

/// Runs of statements to be treated as units, and what to make of each once it is program.
pub(crate) struct SharedRuns<'a> {
    /// For each version, from the span of a run's first statement to the run's length.
    pub(crate) runs: [FxHashMap<Span, usize>; 4],
    pub(crate) wrap: &'a mut dyn FnMut(Block) -> Result<Block, OutOfTime>,
}

/// The jumps that may have been taken on the way out of some code.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Jumps {
    pub(super) breaks: bool,
    pub(super) continues: bool,
    pub(super) returns: bool,
    /// A failed `assert` leaves every loop and every procedure.
    pub(super) fails: bool,
}

impl BitOr for Jumps {
    type Output = Jumps;
    fn bitor(self, other: Jumps) -> Jumps {
        Jumps {
            breaks: self.breaks || other.breaks,
            continues: self.continues || other.continues,
            returns: self.returns || other.returns,
            fails: self.fails || other.fails,
        }
    }
}

pub(super) struct Lowering<'a, 'w> {
    pub(super) resolver: Resolver<'a>,
    pub(super) shared: Option<&'a mut SharedRuns<'w>>,
    pub(super) loops: usize,
    /// The loops around this point, within the current procedure.
    pub(super) depth: usize,
    /// The values that the current statement has put aside.
    pub(super) temporaries: usize,
    /// Whether a call earlier in the current statement may have failed.
    pub(super) failing: bool,
    pub(super) ticker: Ticker,
}

impl Lowering<'_, '_> {
    pub(super) fn loop_flag(&mut self, stem: &str) -> Var {
        self.resolver.private(&format!("{stem}{}", self.depth), Sort::Bool)
    }

    pub(super) fn return_flag(&mut self) -> Var {
        self.resolver.private("returned", Sort::Bool)
    }

    /// The condition that none of the jumps was taken.
    pub(super) fn unjumped(&mut self, jumps: Jumps) -> Expr {
        let flags = [
            jumps.fails.then(|| self.resolver.failure_flag()),
            jumps.returns.then(|| self.return_flag()),
            jumps.breaks.then(|| self.loop_flag("broke")),
            jumps.continues.then(|| self.loop_flag("continued")),
        ];
        flags
            .into_iter()
            .flatten()
            .fold(Expr::Bool(true), |all, flag| all.and(Expr::Var(flag).negated()))
    }

    /// The condition that no call in this statement has failed so far.
    pub(super) fn unfailed(&mut self) -> Expr {
        self.unjumped(Jumps { fails: self.failing, ..Jumps::default() })
    }

    /// Adds code that must not run once a call in this statement has failed, since it might not end.
    pub(super) fn unless_failed(&mut self, code: Block, out: &mut Block) {
        out.extend(Stmt::guarded(self.unfailed(), code));
    }

    /// Evaluates `value` now, for use after statements that may change what it reads.
    pub(super) fn hold(&mut self, name: &str, value: Expr, out: &mut Block) -> Expr {
        if let Expr::Int(_) = value {
            return value;
        }
        let holder = self.resolver.private(name, Sort::Int);
        out.push(Stmt::Assign(holder, value));
        Expr::Var(holder)
    }
}
