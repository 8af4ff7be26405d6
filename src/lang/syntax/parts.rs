//! The immediate parts of a node, for walks that treat most nodes alike.

use super::ast::{
    Assign, Block, DefinitionKind, Expr, ExprKind, Ident, Place, Program, Stmt, StmtKind,
};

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

/// As [`blocks`], to change them.
pub(super) fn blocks_mut(statement: &mut Stmt) -> impl Iterator<Item = &mut Block> {
    let (first, second) = match &mut statement.node {
        StmtKind::If { then, otherwise, .. } => (Some(then), otherwise.as_mut()),
        StmtKind::Block(body)
        | StmtKind::While { body, .. }
        | StmtKind::DoWhile { body, .. }
        | StmtKind::For { body, .. } => (Some(body), None),
        _ => (None, None),
    };
    first.into_iter().chain(second)
}

impl Stmt {
    /// The blocks directly inside this statement, in the order written.
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        blocks(self)
    }
}

impl StmtKind {
    /// The assignment that this is, or those in the header of a `for`.
    pub(crate) fn assignments(&self) -> impl Iterator<Item = &Assign> {
        let (first, second) = match self {
            StmtKind::Assign(assign) => (Some(assign), None),
            StmtKind::For { header, .. } => (header.init.as_deref(), header.step.as_deref()),
            _ => (None, None),
        };
        first.into_iter().chain(second)
    }

    /// Visits the expressions of this statement that are outside its blocks.
    pub fn each_own_expr<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        match self {
            StmtKind::Assign(assign) => assign.each_own_expr(visit),
            StmtKind::If { cond, .. }
            | StmtKind::While { cond, .. }
            | StmtKind::DoWhile { cond, .. }
            | StmtKind::Assume(cond)
            | StmtKind::Assert(cond) => visit(cond),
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
    /// Each place that it writes, with the expression that stands on the right for it.
    pub(crate) fn pairs(&self) -> impl Iterator<Item = (&Place, Option<&Expr>)> + Clone {
        let (single, several) = match self {
            Assign::Set(place, value) | Assign::Update(place, _, value) => {
                (Some((place, Some(value))), &[][..])
            }
            Assign::Increment(place) | Assign::Decrement(place) => (Some((place, None)), &[][..]),
            Assign::Simultaneous(pairs) => (None, &pairs[..]),
        };
        single.into_iter().chain(several.iter().map(|(place, value)| (place, Some(value))))
    }

    fn each_own_expr<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        self.pairs().flat_map(|(place, _)| &place.indices).for_each(&mut *visit);
        self.pairs().filter_map(|(_, value)| value).for_each(visit);
    }
}

impl ExprKind {
    /// Visits the expressions directly inside this one, in the order written.
    pub fn each_operand<'a>(&'a self, mut visit: impl FnMut(&'a Expr)) {
        match self {
            ExprKind::Int(_) | ExprKind::Bool(_) | ExprKind::Text(_) | ExprKind::Name(_) => {}
            ExprKind::Unary(_, operand) => visit(operand),
            ExprKind::Cell(_, args) | ExprKind::Call(_, args) => args.iter().for_each(visit),
            ExprKind::Quantified(parts) => {
                [&parts.low, &parts.high, &parts.body].into_iter().for_each(visit)
            }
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

impl DefinitionKind {
    /// The name that it defines.
    pub fn name(&self) -> &Ident {
        match self {
            DefinitionKind::Const { name, .. }
            | DefinitionKind::Fn { name, .. }
            | DefinitionKind::Proc { name, .. } => name,
        }
    }

    /// `a constant`, `a function` or `a procedure`.
    pub(crate) fn described(&self) -> &'static str {
        match self {
            DefinitionKind::Const { .. } => "a constant",
            DefinitionKind::Fn { .. } => "a function",
            DefinitionKind::Proc { .. } => "a procedure",
        }
    }

    /// The parameters, of which a constant has none.
    pub fn params(&self) -> &[Ident] {
        match self {
            DefinitionKind::Const { .. } => &[],
            DefinitionKind::Fn { params, .. } | DefinitionKind::Proc { params, .. } => params,
        }
    }
}

impl Program {
    /// Visits every statement at every depth, those of procedures too.
    pub(crate) fn each_statement<'a>(&'a self, visit: &mut impl FnMut(&'a Stmt)) {
        for definition in self.definitions.values() {
            if let DefinitionKind::Proc { body, .. } = &definition.node {
                each_statement(body, visit);
            }
        }
        each_statement(&self.body, visit);
    }

    /// Visits every expression at every depth, those of definitions and `requires` too.
    pub(crate) fn each_expr<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        for definition in self.definitions.values() {
            if let DefinitionKind::Const { value: body, .. } | DefinitionKind::Fn { body, .. } =
                &definition.node
            {
                each_expr(body, visit);
            }
        }
        self.requires.iter().for_each(|line| each_expr(line, visit));
        self.each_statement(&mut |stmt| stmt.each_own_expr(&mut |expr| each_expr(expr, visit)));
    }
}

/// Visits every statement at every depth, outer ones first.
pub(crate) fn each_statement<'a>(body: &'a [Stmt], visit: &mut impl FnMut(&'a Stmt)) {
    for stmt in body {
        visit(stmt);
        blocks(stmt).for_each(|block| each_statement(block, visit));
    }
}

/// Visits an expression and all within it, outer ones first.
pub(crate) fn each_expr<'a>(expr: &'a Expr, visit: &mut impl FnMut(&'a Expr)) {
    visit(expr);
    expr.each_operand(|operand| each_expr(operand, visit));
}
