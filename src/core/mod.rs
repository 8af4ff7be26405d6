//! The core program and its terms: what the kernel's rules are about.
//!
//! A core program has resolved names, Bool and Int sorts, no jumps and no shorthand. Each version
//! has its own copy of every variable, so statements of different versions commute.

mod assertion;
mod calls;
mod code;
mod execute;
mod ids;
mod lower;
mod lowering;
mod machine;
mod names;
mod print;
mod program;
mod property;
mod reify;
mod resolve;
mod terms;
mod value;

pub(crate) use assertion::lower_assertion;
pub use code::Fragment;
pub use code::{Block, Expr, Ghost, Loop, LoopId, LoopName, Operator, Stmt};
pub(crate) use code::{each_statement, first_read, mentioned, outermost_loops, size, written};
pub(crate) use execute::{Executor, Hooks, Unbound};
pub use ids::{Function, Procedure, Slot, Sort, Var};
pub(crate) use lowering::SharedRuns;
pub(crate) use machine::{Machine, Observer, Stop};
pub(crate) use names::Start;
pub use names::{Names, Recursive};
pub(crate) use print::print_block;
pub use program::{Output, Program};
pub(crate) use property::{Observation, WAYS};
pub(crate) use reify::{expression, reify};
pub(crate) use terms::{Func, Linear, Op, Symbol, Term, Terms};
pub(crate) use value::{Value, pair};
