//! The core program and its terms: what the kernel's rules are about.
//!
//! A core program has resolved names, Bool and Int sorts, no jumps and no shorthand. Each version
//! has its own copy of every variable, so statements of different versions commute.

mod code;
mod execute;
mod lower;
mod names;
mod print;
mod program;
mod property;
mod reify;
mod resolve;
mod terms;

pub use code::Fragment;
pub use code::{Block, Expr, Ghost, Loop, LoopId, LoopName, Operator, Stmt};
pub(crate) use code::{each_statement, mentioned, size, written};
pub(crate) use execute::{Executor, Hooks, Unbound};
pub(crate) use lower::SharedRuns;
pub(crate) use names::Start;
pub use names::{Function, Names, Slot, Sort, Var};
pub(crate) use print::print_block;
pub use program::{Output, Program};
pub(crate) use property::WAYS;
pub(crate) use reify::reify;
pub(crate) use resolve::lower_assertion;
pub(crate) use terms::{Func, Linear, Op, Symbol, Term, Terms};
