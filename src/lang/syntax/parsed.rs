//! Whole files as the parser gives them, before any check.

use super::ast::{DefinitionKind, Expr, Ident, Spanned, Stmt};
use crate::lang::source::Span;

/// The four versions in their order, and then the shared program.
pub(crate) const SECTION_NAMES: [&str; 5] = ["base", "a", "b", "merge", "shared"];

pub(crate) enum Parsed {
    Program(Body),
    Scenario(ScenarioFile),
    Invariant(Expr),
}

/// A line that stands before the statements.
#[derive(Clone)]
pub(crate) enum Header {
    Observe(Vec<Ident>),
    Requires(Expr),
    Define(DefinitionKind),
}

/// A program, or what stands between two braces.
#[derive(Default)]
pub(crate) struct Body {
    pub(crate) headers: Vec<Spanned<Header>>,
    pub(crate) statements: Vec<Stmt>,
}

/// A `.merge` file.
#[derive(Default)]
pub(crate) struct ScenarioFile {
    pub(crate) headers: Vec<Spanned<Header>>,
    /// The outer span includes any parentheses around the whole expression.
    pub(crate) invariants: Vec<Spanned<Expr>>,
    pub(crate) sections: Vec<Section>,
}

pub(crate) struct Section {
    pub(crate) name: Ident,
    pub(crate) blocks: Vec<Spanned<Body>>,
}

/// What the parser found in a file besides its tree.
pub(crate) struct Marks {
    pub(crate) holes: Vec<Span>,
    /// The `// expect:` comments.
    pub(crate) expectations: Vec<Span>,
}
