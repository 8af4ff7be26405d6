//! ApplyEdit: fills the holes of a shared program.

use crate::lang::syntax::ast::{Block, Stmt, StmtKind};
use crate::lang::syntax::parts::{blocks, each_statement};

/// Fills each hole, depth first, with the edit's next entry. `None` if their numbers differ.
pub(crate) fn apply_edit(shared: &[Stmt], edit: &[Vec<Stmt>]) -> Option<Vec<Stmt>> {
    let mut entries = edit.iter();
    let filled = fill(shared, &mut entries)?;
    entries.next().is_none().then_some(filled)
}

/// The holes at every depth.
pub(crate) fn count_holes(shared: &[Stmt]) -> usize {
    let mut holes = 0;
    each_statement(shared, &mut |stmt| holes += usize::from(matches!(stmt.node, StmtKind::Hole)));
    holes
}

fn fill(shared: &[Stmt], entries: &mut std::slice::Iter<'_, Vec<Stmt>>) -> Option<Vec<Stmt>> {
    let mut filled = Vec::with_capacity(shared.len());
    for stmt in shared {
        if matches!(stmt.node, StmtKind::Hole) {
            filled.extend_from_slice(entries.next()?);
        } else {
            let bodies: Option<Vec<_>> = blocks(stmt).map(|block| fill(block, entries)).collect();
            filled.push(with_bodies(stmt, bodies?));
        }
    }
    Some(filled)
}

/// A copy of `stmt` with `bodies` in its [`blocks`]. What they held before is not cloned.
pub(crate) fn with_bodies(stmt: &Stmt, bodies: Vec<Vec<Stmt>>) -> Stmt {
    let mut bodies = bodies.into_iter();
    let mut next = |old: &Block| Block { node: bodies.next().unwrap_or_default(), span: old.span };
    let node = match &stmt.node {
        StmtKind::Block(body) => StmtKind::Block(next(body)),
        StmtKind::If { cond, then, otherwise } => StmtKind::If {
            cond: cond.clone(),
            then: next(then),
            otherwise: otherwise.as_ref().map(next),
        },
        StmtKind::While { cond, body } => StmtKind::While { cond: cond.clone(), body: next(body) },
        StmtKind::DoWhile { body, cond } => {
            StmtKind::DoWhile { body: next(body), cond: cond.clone() }
        }
        StmtKind::For { header, body } => {
            StmtKind::For { header: header.clone(), body: next(body) }
        }
        simple => simple.clone(),
    };
    Stmt { node, span: stmt.span }
}
