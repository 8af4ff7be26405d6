//! Invariants and the checker.
