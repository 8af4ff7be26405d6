//! What depends on what: liveness, slicing, and summaries of shared code.

mod dependence;
mod slice;
mod summaries;

pub(crate) use slice::{Keep, live_at_heads, slice};
pub(crate) use summaries::Summariser;

use std::collections::BTreeSet;

use crate::ir::{Stmt, Var, each_statement};

/// The variables that a block may modify.
pub(crate) fn written(block: &[Stmt]) -> BTreeSet<Var> {
    let mut vars = BTreeSet::new();
    each_statement(block, &mut |stmt| vars.extend(stmt.target()));
    vars
}

/// The variables that a block reads or writes.
pub(crate) fn mentioned(block: &[Stmt]) -> BTreeSet<Var> {
    let mut vars = BTreeSet::new();
    each_statement(block, &mut |stmt| {
        vars.extend(stmt.target());
        stmt.expressions().for_each(|expr| expr.each_var(&mut |var| _ = vars.insert(var)));
    });
    vars
}
