//! What a scenario is and means: its text, its syntax, its diff and its interpreter.

pub(crate) mod budget;
pub mod diagnostic;
pub mod diff;
pub(crate) mod int;
pub mod interp;
pub(crate) mod links;
pub(crate) mod notation;
pub mod scenario;
pub(crate) mod source;
pub mod syntax;
pub(crate) mod version;
