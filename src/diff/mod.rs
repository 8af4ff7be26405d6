//! Shared programs, edits and the n-way diff.
