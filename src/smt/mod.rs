//! Terms as SMT-LIB queries, and the solver's answers as models.

mod encode;
mod horn;
mod model;
#[cfg(feature = "bench")]
pub(crate) mod plain;
mod session;

pub(crate) use encode::Arithmetic;
pub(crate) use horn::Clause;
pub(crate) use model::Model;
pub(crate) use session::{Answer, Halt, Session};
