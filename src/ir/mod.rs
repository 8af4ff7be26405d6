//! The core program: resolved names, Bool and Int sorts, no jumps and no shorthand.
//!
//! Each version has its own copy of every variable, so statements of different versions commute.

mod code;
mod lower;
mod lower_expr;
mod names;
mod print;
mod run;

pub(crate) use code::{Block, Expr, Fragment, Loop, LoopId, Operator, Pace, Stmt, each_statement};
pub(crate) use lower::{Lowered, Output, SharedRuns, lower};
pub(crate) use names::{Function, Names, Slot, Sort, Start, Var};
pub(crate) use print::print_block;
pub(crate) use run::{Machine, Observer, Stop, Value};
