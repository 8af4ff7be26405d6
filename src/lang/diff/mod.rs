//! Shared programs, edits and the n-way diff.
//!
//! Every diff is checked to give its programs back, so how it was found need not be trusted.

mod align;
mod apply;
mod edits;
mod matching;
mod ndiff;
mod node;
mod printed;
#[cfg(test)]
mod tests;

pub(crate) use align::align;
pub(crate) use apply::{apply_edit, count_holes};
pub(crate) use edits::Edits;
pub(crate) use matching::Matching;
pub(crate) use ndiff::{diff_programs, ndiff};
pub(crate) use node::{Node, Numbering};
pub use printed::Diff;

pub(crate) use crate::lang::syntax::parts::blocks;
