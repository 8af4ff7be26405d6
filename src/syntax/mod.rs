//! Tokens, the syntax tree, parsing, checks and formatting.

pub(crate) mod ast;
