//! The integration tests. They are one binary, because linking is slow.

mod diagnostics;
mod input;
