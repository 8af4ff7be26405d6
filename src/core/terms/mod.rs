//! Hash-consed terms and their rewriting.
//!
//! Every constructor rewrites to a normal form, so that equal code on equal arguments gives the
//! very same [`Term`], and many goals close without a solver.

mod arena;
mod arithmetic;
mod arrays;
mod boolean;
mod build;
mod cases;
mod traverse;

pub(crate) use arena::{Func, Op, Symbol, Term, Terms};
pub(crate) use arithmetic::Linear;
