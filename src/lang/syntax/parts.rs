//! The immediate parts of a node, for walks that treat most nodes alike.

use super::ast::{Assign, Block, Expr, ExprKind, Place, Stmt, StmtKind};

/// The blocks directly inside a statement, in the order written.
pub(crate) fn blocks(statement: &Stmt) -> impl Iterator<Item = &Block> {
    let (first, second) = match &statement.node {
        StmtKind::If { then, otherwise, .. } => (Some(then), otherwise.as_ref()),
        StmtKind::Block(body)
        | StmtKind::While { body, .. }
        | StmtKind::DoWhile { body, .. }
        | StmtKind::For { body, .. } => (Some(body), None),
        _ => (None, None),
    };
    first.into_iter().chain(second)
}

impl StmtKind {
    /// Visits the expressions of this statement that are outside its blocks.
    pub(super) fn each_own_expr<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        match self {
            StmtKind::Assign(assign) => assign.each_own_expr(visit),
            StmtKind::If { cond, .. }
            | StmtKind::While { cond, .. }
            | StmtKind::DoWhile { cond, .. }
            | StmtKind::Assume(cond) => visit(cond),
            StmtKind::For { header, .. } => {
                header.init.iter().for_each(|init| init.each_own_expr(visit));
                header.cond.iter().for_each(&mut *visit);
                header.step.iter().for_each(|step| step.each_own_expr(visit));
            }
            StmtKind::Return(value) | StmtKind::Var { value, .. } => value.iter().for_each(visit),
            StmtKind::Call { args, .. } => args.iter().for_each(visit),
            StmtKind::Skip
            | StmtKind::Block(_)
            | StmtKind::Break
            | StmtKind::Continue
            | StmtKind::Hole => {}
        }
    }
}

impl Assign {
    fn each_own_expr<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        let mut pair = |place: &'a Place, value: Option<&'a Expr>| {
            place.index.as_deref().into_iter().chain(value).for_each(&mut *visit);
        };
        match self {
            Assign::Set(place, value) | Assign::Update(place, _, value) => pair(place, Some(value)),
            Assign::Increment(place) | Assign::Decrement(place) => pair(place, None),
            Assign::Simultaneous(pairs) => {
                pairs.iter().for_each(|(place, value)| pair(place, Some(value)));
            }
        }
    }
}

impl ExprKind {
    pub(super) fn each_operand<'a>(&'a self, mut visit: impl FnMut(&'a Expr)) {
        match self {
            ExprKind::Int(_) | ExprKind::Bool(_) | ExprKind::Text(_) | ExprKind::Name(_) => {}
            ExprKind::Cell(_, operand) | ExprKind::Unary(_, operand) => visit(operand),
            ExprKind::Call(_, args) => args.iter().for_each(visit),
            ExprKind::Binary(_, left, right) => {
                visit(left);
                visit(right);
            }
            ExprKind::Conditional(cond, then, otherwise) => {
                visit(cond);
                visit(then);
                visit(otherwise);
            }
        }
    }
}
