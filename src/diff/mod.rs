//! Shared programs, edits and the n-way diff.

mod align;
mod apply;
mod edits;
mod ndiff;
mod node;

pub(crate) use apply::apply_edit;
pub(crate) use edits::Edits;
pub(crate) use ndiff::ndiff;
