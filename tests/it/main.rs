//! The integration tests. They are one binary, because linking is slow.

mod diagnostics;
mod examples;
mod input;
mod support;
