//! Replayed conflicts.
