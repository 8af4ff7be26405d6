//! The search for conflicts.
