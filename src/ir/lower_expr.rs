//! Resolves names and lowers expressions, telling integers from conditions.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::code::{Block, Expr, Operator, Stmt};
use super::names::{Names, Sort, Start, Var};
use crate::lang::int::Int;
use crate::lang::syntax::ast::{self, BinaryOp, DefinitionKind, ExprKind, Name, StmtKind, UnaryOp};
use crate::lang::version::Version;

/// The names that are private to the procedure or function being inlined.
#[derive(Default)]
pub(super) struct Scope {
    procedure: Option<Name>,
    bindings: Vec<(Name, Expr)>,
}

pub(super) struct Resolver<'a> {
    program: &'a ast::Program,
    version: Version,
    names: &'a mut Names,
    /// Arrays whose cells are not made scalars, even at a constant index.
    whole_arrays: &'a FxHashSet<Name>,
    scope: Scope,
}

impl<'a> Resolver<'a> {
    pub(super) fn new(
        program: &'a ast::Program,
        version: Version,
        names: &'a mut Names,
        whole_arrays: &'a FxHashSet<Name>,
    ) -> Self {
        Resolver { program, version, names, whole_arrays, scope: Scope::default() }
    }

    pub(super) fn version(&self) -> Version {
        self.version
    }

    pub(super) fn definition(&self, name: &Name) -> Option<&'a DefinitionKind> {
        self.program.definitions.get(name).map(|definition| &definition.node)
    }

    fn var(&mut self, start: Start) -> Var {
        self.names.slot(start).of(self.version)
    }

    /// A variable of our own, in the current procedure.
    pub(super) fn private(&mut self, name: &str, sort: Sort) -> Var {
        self.var(Start::Zero { owner: self.scope.procedure.clone(), name: name.into(), sort })
    }

    pub(super) fn result(&mut self) -> Var {
        self.private("result", Sort::Int)
    }

    /// What `return value;` stores before it jumps.
    pub(super) fn give_back(&mut self, value: Expr) -> Stmt {
        match self.scope.procedure {
            Some(_) => Stmt::Assign(self.result(), value),
            None => self.assign(&"out".into(), Some(Expr::Int(Int::ZERO)), value),
        }
    }

    /// Starts a call: binds the parameters, clears the `var`s, and gives the caller's scope.
    pub(super) fn enter(
        &mut self,
        procedure: &Name,
        params: &[ast::Ident],
        body: &[ast::Stmt],
        args: Vec<Expr>,
        out: &mut Block,
    ) -> Scope {
        let callee = Scope { procedure: Some(procedure.clone()), bindings: Vec::new() };
        let caller = std::mem::replace(&mut self.scope, callee);
        let mut locals = BTreeSet::new();
        declared_vars(body, &mut locals);
        params.iter().for_each(|param| _ = locals.remove(&param.node));
        let params = params.iter().map(|param| &param.node).zip(args);
        for (name, value) in
            params.chain(locals.into_iter().map(|name| (name, Expr::Int(Int::ZERO))))
        {
            // The prefix keeps the user's names apart from `result` and our other ones.
            let var = self.private(&format!("var_{name}"), Sort::Int);
            out.push(Stmt::Assign(var, value));
            self.scope.bindings.push((name.clone(), Expr::Var(var)));
        }
        caller
    }

    pub(super) fn leave(&mut self, caller: Scope) {
        self.scope = caller;
    }

    pub(super) fn index(&mut self, place: &ast::Place) -> Option<Expr> {
        place.index.as_ref().map(|index| self.integer(index))
    }

    fn read(&mut self, name: &Name, index: Option<Expr>) -> Expr {
        match index {
            Some(Expr::Int(index)) if !self.whole_arrays.contains(name) => {
                Expr::Var(self.var(Start::Cell(name.clone(), index)))
            }
            Some(index) => {
                let array = self.var(Start::Array(name.clone()));
                Expr::apply(Operator::Select, [Expr::Var(array), index])
            }
            None => match self.scope.bindings.iter().find(|(bound, _)| bound == name) {
                Some((_, value)) => value.clone(),
                None => match self.definition(name) {
                    Some(DefinitionKind::Const { value, .. }) => self.expand(value, Vec::new()),
                    _ => Expr::Var(self.var(Start::Scalar(name.clone()))),
                },
            },
        }
    }

    pub(super) fn assign(&mut self, name: &Name, index: Option<Expr>, value: Expr) -> Stmt {
        match self.read(name, index) {
            Expr::Var(var) => Stmt::Assign(var, value),
            Expr::Apply(Operator::Select, operands) => match &*operands {
                [Expr::Var(array), index] => Stmt::Store(*array, index.clone(), value),
                _ => unreachable!("a select is of an array variable"),
            },
            _ => unreachable!("the front end rejects an assignment to the constant {name}"),
        }
    }

    pub(super) fn update(&mut self, place: &ast::Place, operator: Operator, value: Expr) -> Stmt {
        let index = self.index(place);
        let old = self.read(&place.name, index.clone());
        self.assign(&place.name, index, Expr::apply(operator, [old, value]))
    }

    /// Lowers the body of a constant or function, which sees only its own parameters.
    fn expand(&mut self, body: &ast::Expr, bindings: Vec<(Name, Expr)>) -> Expr {
        let outer = std::mem::replace(&mut self.scope, Scope { procedure: None, bindings });
        let value = self.integer(body);
        self.scope = outer;
        value
    }

    pub(super) fn arithmetic(op: BinaryOp) -> Operator {
        match op {
            BinaryOp::Add => Operator::Add,
            BinaryOp::Sub => Operator::Sub,
            BinaryOp::Mul => Operator::Mul,
            BinaryOp::Div => Operator::Div,
            BinaryOp::Rem => Operator::Rem,
            _ => unreachable!("{op:?} gives a condition"),
        }
    }

    pub(super) fn integer(&mut self, expr: &ast::Expr) -> Expr {
        use BinaryOp::{Add, Div, Mul, Rem, Sub};
        match &expr.node {
            ExprKind::Int(value) => Expr::Int(value.clone()),
            ExprKind::Bool(value) => Expr::Int(Int::from(*value)),
            ExprKind::Text(text) => Expr::Int(Int::from_text(text)),
            ExprKind::Name(name) => self.read(name, None),
            ExprKind::Cell(name, index) => {
                let index = self.integer(index);
                self.read(name, Some(index))
            }
            ExprKind::Call(name, args) => {
                let args: Vec<Expr> = args.iter().map(|arg| self.integer(arg)).collect();
                if let Some(DefinitionKind::Fn { params, body, .. }) = self.definition(name) {
                    return self
                        .expand(body, params.iter().map(|p| p.node.clone()).zip(args).collect());
                }
                Expr::Apply(Operator::Call(self.names.function(name, args.len())), args.into())
            }
            ExprKind::Unary(UnaryOp::Negate, operand) => match self.integer(operand) {
                Expr::Int(value) => Expr::Int(-&value),
                operand => Expr::apply(Operator::Sub, [Expr::Int(Int::ZERO), operand]),
            },
            ExprKind::Binary(op @ (Add | Sub | Mul | Div | Rem), left, right) => {
                Expr::apply(Self::arithmetic(*op), [self.integer(left), self.integer(right)])
            }
            ExprKind::Conditional(cond, then, otherwise) => Expr::apply(
                Operator::IfThenElse,
                [self.condition(cond), self.integer(then), self.integer(otherwise)],
            ),
            ExprKind::Unary(UnaryOp::Not, _) | ExprKind::Binary(..) => Expr::apply(
                Operator::IfThenElse,
                [self.condition(expr), Expr::Int(Int::ONE), Expr::Int(Int::ZERO)],
            ),
        }
    }

    pub(super) fn condition(&mut self, expr: &ast::Expr) -> Expr {
        use BinaryOp::{And, Eq, Ge, Gt, Le, Lt, Ne, Or};
        match &expr.node {
            ExprKind::Unary(UnaryOp::Not, operand) => self.condition(operand).negated(),
            ExprKind::Binary(And, left, right) => self.condition(left).and(self.condition(right)),
            ExprKind::Binary(Or, left, right) => self.condition(left).or(self.condition(right)),
            ExprKind::Binary(op @ (Lt | Le | Gt | Ge | Eq | Ne), left, right) => {
                let (left, right) = (self.integer(left), self.integer(right));
                match op {
                    Lt => Expr::apply(Operator::Less, [left, right]),
                    Gt => Expr::apply(Operator::Less, [right, left]),
                    Le => Expr::apply(Operator::LessOrEqual, [left, right]),
                    Ge => Expr::apply(Operator::LessOrEqual, [right, left]),
                    Eq => Expr::apply(Operator::Equal, [left, right]),
                    _ => Expr::apply(Operator::Equal, [left, right]).negated(),
                }
            }
            _ => match self.integer(expr) {
                Expr::Int(value) => Expr::Bool(!value.is_zero()),
                value => Expr::apply(Operator::Equal, [value, Expr::Int(Int::ZERO)]).negated(),
            },
        }
    }
}

fn declared_vars<'a>(stmts: &'a [ast::Stmt], found: &mut BTreeSet<&'a Name>) {
    for stmt in stmts {
        match &stmt.node {
            StmtKind::Var { name, .. } => _ = found.insert(&name.node),
            StmtKind::If { then, otherwise, .. } => {
                declared_vars(then, found);
                otherwise.iter().for_each(|block| declared_vars(block, found));
            }
            StmtKind::Block(body)
            | StmtKind::While { body, .. }
            | StmtKind::DoWhile { body, .. }
            | StmtKind::For { body, .. } => declared_vars(body, found),
            _ => {}
        }
    }
}
