//! Shared programs, edits and the n-way diff.

mod apply;

pub(crate) use apply::apply_edit;
