//! Merges in a git repository, as scenarios.
