//! What programs mean: an interpreter of the syntax tree, modelling aids included.
//!
//! This is the reference against which every later stage is tested, so it shares no code with them.

mod assignment;
mod expr;
mod input;
mod machine;
mod state;

pub use assignment::InvalidInput;
pub(crate) use assignment::{parse_name, parse_value};
pub use input::Input;
pub(crate) use input::Slot;
pub(crate) use state::State;

use crate::lang::budget::Deadline;
use crate::lang::source::Span;
use crate::lang::syntax::ast::Program;

/// How a run ended. Only a finished run has outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum End {
    Finished,
    AssumeFailed(Span),
    /// The span is that of the loop that was about to repeat.
    OutOfFuel(Span),
    ValueTooLarge,
    OutOfTime,
}

/// One run of one program.
#[derive(Clone, Debug)]
pub(crate) struct Run {
    pub(crate) end: End,
    /// One for each statement and each iteration, and one for each word of a big result.
    pub(crate) steps: u64,
    pub(crate) state: State,
}

/// Runs a checked program. Fuel is checked as an iteration starts, since only loops are unbounded.
pub(crate) fn execute(program: &Program, input: &Input, fuel: u64, deadline: Deadline) -> Run {
    machine::Machine::new(program, input, fuel, deadline, None).run()
}

/// As [`execute`], and copies to `reads` each part of the input that the run reads.
pub(crate) fn execute_logging(
    program: &Program,
    input: &Input,
    fuel: u64,
    deadline: Deadline,
    reads: &mut Input,
) -> Run {
    machine::Machine::new(program, input, fuel, deadline, Some(reads)).run()
}
