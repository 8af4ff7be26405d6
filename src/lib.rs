//! A verifier for three-way merges.

mod analysis;
mod budget;
pub mod diagnostic;
pub mod diff;
pub mod git;
mod int;
pub mod integrate;
pub mod interp;
mod ir;
mod logic;
pub mod product;
mod prove;
mod refute;
pub mod report;
pub mod scenario;
mod smt;
pub mod solver;
mod source;
pub mod syntax;
#[cfg(test)]
mod testing;
pub mod verify;
mod version;
pub mod witness;

pub use int::{Int, ParseIntError};
#[cfg(feature = "bench")]
#[doc(hidden)]
pub use smt::plain::plain_query;
pub use version::Version;
