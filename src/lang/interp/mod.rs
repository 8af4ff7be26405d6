//! What programs mean: an interpreter of the syntax tree, modelling aids included.
//!
//! This is the reference against which every later stage is tested, so it shares no code with them.

mod assignment;
mod calls;
mod expr;
mod input;
mod machine;
mod record;
mod run;
mod state;
mod trace;

pub use assignment::InvalidInput;
pub(crate) use assignment::{parse_array_name, parse_name, parse_value, split_outside_texts};
pub use input::{Input, Slot};
pub(crate) use run::{End, Run};
pub(crate) use trace::{Action, Event, MAX_TRACED_STEPS, Trace};

use crate::lang::budget::Deadline;
use crate::lang::syntax::ast::Program;

/// Runs a checked program. Fuel is checked only at what is unbounded: as an iteration of a loop or
/// a quantifier starts, and at a recursive call.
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

/// As [`execute`], with a record of each step.
pub(crate) fn execute_tracing(program: &Program, input: &Input, fuel: u64) -> (Run, Trace) {
    let mut trace = Trace::default();
    let mut machine = machine::Machine::new(program, input, fuel, Deadline::NEVER, None);
    machine.trace = Some(&mut trace);
    (machine.run(), trace)
}
