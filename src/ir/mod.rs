//! The core program.
