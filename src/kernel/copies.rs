//! Fresh copies of variables, on which code can run without disturbing the originals.

use std::collections::BTreeMap;

use crate::core::{Block, Expr, Names, Stmt, Var};

pub(super) fn copies(names: &mut Names, vars: impl IntoIterator<Item = Var>) -> BTreeMap<Var, Var> {
    let copy = |var: Var| {
        let stem = format!("{}_copy", names.stem(var.slot()));
        (var, names.fresh(&stem, names.sort(var.slot()), var.version()))
    };
    vars.into_iter().map(copy).collect()
}

pub(super) fn saving(copies: &BTreeMap<Var, Var>) -> Block {
    copies.iter().map(|(&var, &copy)| Stmt::Assign(copy, Expr::Var(var))).collect()
}

pub(super) fn renamed(stmt: &Stmt, copies: &BTreeMap<Var, Var>) -> Stmt {
    stmt.renamed(&|var| copies.get(&var).copied().unwrap_or(var))
}
