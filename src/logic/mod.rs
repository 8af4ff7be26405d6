//! Hash-consed terms, rewriting and symbolic execution.
//!
//! Every constructor rewrites to a normal form, so that equal code on equal arguments gives the
//! very same [`Term`], and many goals close without a solver.

mod arithmetic;
mod arrays;
mod boolean;
mod cases;
mod evaluate;
mod execute;
mod fold;
mod loop_summary;
mod print;
mod terms;
mod traverse;

pub(crate) use arithmetic::Linear;
pub(crate) use evaluate::{Evaluator, Interpretation};
pub(crate) use execute::{Executor, LoopRule, Summarise, Unbound};
pub(crate) use fold::{Fold, folds};
pub(crate) use loop_summary::summarise;
pub(crate) use print::spell;
pub(crate) use terms::{Func, Op, Symbol, Term, Terms};
