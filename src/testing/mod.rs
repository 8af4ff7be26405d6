//! Generated programs, and the property tests of the trusted stages.

pub(crate) mod generate;

mod differential;
mod endings;
mod labels;
pub(crate) mod oracle;
mod stages;
