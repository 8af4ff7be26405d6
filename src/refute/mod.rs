//! The search for inputs that show a conflict. All that it finds is replayed before it counts.

mod inputs;
mod unroll;

pub(crate) use inputs::Inputs;
pub(crate) use unroll::{Bounds, unroll};
