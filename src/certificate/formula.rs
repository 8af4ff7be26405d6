//! An expression of a certificate.

use std::fmt;
use std::sync::Arc;

use crate::lang::budget::with_deep_stack;
use crate::lang::diagnostic::InputError;
use crate::lang::source::decode;
use crate::lang::syntax::ast::{Expr, ExprKind};
use crate::lang::syntax::parse::parse_invariant;
use crate::lang::syntax::{print, single_source};

/// An expression in the syntax of hints, such as `i@a == i@base + 1`. A clone is cheap.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Formula(Arc<Tree>);

#[derive(PartialEq, Eq, Hash)]
struct Tree(Expr);

impl Drop for Tree {
    fn drop(&mut self) {
        with_deep_stack(|| self.0.node = ExprKind::Bool(true));
    }
}

impl Formula {
    /// Parses an expression. Whether its names mean anything is for the kernel to say.
    pub fn parse(text: &str) -> Result<Formula, InputError> {
        let (sources, file) = single_source("<formula>", decode(text.as_bytes()))?;
        let expr = with_deep_stack(|| parse_invariant(&sources, file));
        expr.map(Formula::new).map_err(|errors| InputError::new(errors, sources))
    }

    pub(crate) fn new(expr: Expr) -> Formula {
        Formula(Arc::new(Tree(expr)))
    }

    /// The syntax tree.
    pub fn expr(&self) -> &Expr {
        &self.0.0
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&with_deep_stack(|| print::expr(self.expr())))
    }
}

impl fmt::Debug for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{self}`")
    }
}
