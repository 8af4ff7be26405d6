//! Tokens, the syntax tree, parsing, checks and formatting.

pub mod ast;
mod build;
pub(crate) mod check;
mod columns;
mod format;
mod keywords;
mod layout;
mod literals;
mod mistakes;
mod operators;
pub(crate) mod parse;
pub(crate) mod parsed;
pub(crate) mod parts;
pub(crate) mod print;
mod program;
mod recover;
mod stream;
#[cfg(test)]
mod tests;
pub(crate) mod token;
pub(crate) mod wording;

pub use format::{format, format_file};
pub use program::SourceProgram;
pub(crate) use program::single_source;
