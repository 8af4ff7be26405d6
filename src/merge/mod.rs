//! Building a merge, and reading the merges of a git repository.

pub mod git;
pub mod integrate;
