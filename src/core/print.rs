//! Core programs as syntax trees, with `@version` after each name, for the one printer.

use super::assertion::{PAIR, RETURNS, SUM, WHOLE_FIELD};
use super::code::{Expr, Fragment, Ghost, Operator, Stmt};
use super::ids::{Slot, Var};
use super::names::{Names, Start};
use crate::lang::source::Span;
use crate::lang::syntax::ast::{
    self, Assign, BinaryOp, ExprKind, Quantified, Quantifier, Spanned, StmtKind, UnaryOp,
};
use crate::lang::syntax::print;

pub(crate) fn print_block(names: &Names, block: &[Stmt]) -> String {
    print::statements(&Syntax::of_program(names).block(block), 0)
}

fn nowhere<T>(node: T) -> Spanned<T> {
    Spanned { node, span: Span::default() }
}

/// How names are written.
pub(super) struct Syntax<'a> {
    pub(super) names: &'a Names,
    /// Whether an input or a function needs `@input`, since its bare name may mean something else.
    pub(super) is_ambiguous: &'a dyn Fn(&str, Option<Slot>) -> bool,
}

impl Syntax<'_> {
    fn of_program(names: &Names) -> Syntax<'_> {
        Syntax { names, is_ambiguous: &|_, _| false }
    }

    fn block(&self, block: &[Stmt]) -> ast::Block {
        nowhere(block.iter().map(|stmt| nowhere(self.statement(stmt))).collect())
    }

    fn statement(&self, stmt: &Stmt) -> StmtKind {
        let set = |place, value| StmtKind::Assign(Assign::Set(place, self.expr(value)));
        match stmt {
            Stmt::Assign(var, value) => set(self.place(*var, None), value),
            Stmt::Store(var, index, value) => set(self.place(*var, Some(index)), value),
            Stmt::Assume(cond) => StmtKind::Assume(self.expr(cond)),
            Stmt::If(cond, then, otherwise) => StmtKind::If {
                cond: self.expr(cond),
                then: self.block(then),
                otherwise: (!otherwise.is_empty()).then(|| self.block(otherwise)),
            },
            Stmt::Loop(repeat) => {
                StmtKind::While { cond: self.expr(&repeat.cond), body: self.block(&repeat.body) }
            }
            Stmt::Fragment(fragment) => self.summary(fragment),
        }
    }

    fn summary(&self, fragment: &Fragment) -> StmtKind {
        let effect = |(var, reads): &(Var, Vec<Var>)| {
            let function = format!("F{}_{}", fragment.number, self.names.stem(var.slot()));
            let args = reads.iter().map(|&read| self.expr(&Expr::Var(read))).collect();
            (self.place(*var, None), nowhere(ExprKind::Call(nowhere(function.into()), args)))
        };
        StmtKind::Assign(Assign::Simultaneous(fragment.effects.iter().map(effect).collect()))
    }

    fn place(&self, var: Var, index: Option<&Expr>) -> ast::Place {
        self.variable(&Expr::Var(var), index)
    }

    fn variable(&self, variable: &Expr, index: Option<&Expr>) -> ast::Place {
        let (slot, tag) = match *variable {
            Expr::Var(var) => (var.slot(), format!("@{}", var.version())),
            Expr::Ghost(Ghost::Old(var)) => (var.slot(), format!("@old_{}", var.version())),
            Expr::Ghost(Ghost::Input(slot)) => {
                (slot, self.input_tag(self.names.name(slot).0, Some(slot)).to_owned())
            }
            _ => return ast::Place { name: nowhere("k@all".into()), indices: Box::default() },
        };
        let (name, cell) = self.names.name(slot);
        let mut indices =
            Vec::from_iter(cell.map(|cell| Expr::Int(cell.clone())).or(index.cloned()));
        if let Start::Array(_, count) = self.names.start(slot) {
            let mut apart = indices.clone();
            while apart.len() < *count
                && let Some(Expr::Apply(Operator::Pair, parts)) = apart.first().cloned()
            {
                apart.splice(..1, parts.iter().cloned());
            }
            indices = if apart.len() == *count { apart } else { indices };
        }
        // A field cannot stand without an object, so its whole array has another spelling.
        let name =
            if indices.is_empty() { name.replacen('.', WHOLE_FIELD, 1) } else { name.to_string() };
        let indices = indices.iter().map(|index| self.expr(index)).collect();
        ast::Place { name: nowhere(format!("{name}{tag}").into()), indices }
    }

    fn call(&self, name: String, args: &[Expr]) -> ExprKind {
        ExprKind::Call(nowhere(name.into()), args.iter().map(|arg| self.expr(arg)).collect())
    }

    fn quantified(
        &self,
        quantifier: Quantifier,
        own: u32,
        operands: &[Expr],
        body: &Expr,
    ) -> ExprKind {
        let (name, low, high) =
            (nowhere(self.bound(own)), self.expr(&operands[0]), self.expr(&operands[1]));
        ExprKind::Quantified(Box::new(Quantified {
            quantifier,
            name,
            low,
            high,
            body: self.expr(body),
        }))
    }

    /// A quantifier's variable, which must hide no input.
    fn bound(&self, own: u32) -> ast::Name {
        let mut name = format!("k{own}");
        while self.names.find(&Start::Scalar(name.as_str().into())).is_some() {
            name.push('_');
        }
        name.into()
    }

    fn input_tag(&self, name: &str, slot: Option<Slot>) -> &'static str {
        if (self.is_ambiguous)(name, slot) { "@input" } else { "" }
    }

    pub(super) fn expr(&self, expr: &Expr) -> ast::Expr {
        let read = |place: ast::Place| match place.indices.is_empty() {
            true => ExprKind::Name(place.name.node),
            false => ExprKind::Cell(place.name, place.indices),
        };
        let boxed = |expr: &Expr| Box::new(self.expr(expr));
        let (operator, operands) = match expr {
            Expr::Int(value) if value.is_negative() => {
                return nowhere(ExprKind::Unary(UnaryOp::Negate, boxed(&Expr::Int(value.abs()))));
            }
            Expr::Int(value) => {
                let text = self.names.text(value).map(|text| ExprKind::Text(text.into()));
                return nowhere(text.unwrap_or_else(|| ExprKind::Int(value.clone())));
            }
            Expr::Bool(value) => return nowhere(ExprKind::Bool(*value)),
            Expr::Var(_) | Expr::Ghost(_) => return nowhere(read(self.variable(expr, None))),
            Expr::Apply(operator, operands) => (*operator, &**operands),
        };
        let binary = |op, operands: &[Expr]| match (op, operands) {
            // A person writes `x > 0`, not `0 < x`.
            (BinaryOp::Lt | BinaryOp::Le, [left @ Expr::Int(_), right]) => {
                let op = if op == BinaryOp::Lt { BinaryOp::Gt } else { BinaryOp::Ge };
                ExprKind::Binary(op, boxed(right), boxed(left))
            }
            _ => ExprKind::Binary(op, boxed(&operands[0]), boxed(&operands[1])),
        };
        nowhere(match (operator, operands) {
            (Operator::Sub, [Expr::Int(zero), operand]) if zero.is_zero() => {
                ExprKind::Unary(UnaryOp::Negate, boxed(operand))
            }
            (Operator::Not, [Expr::Apply(Operator::Equal | Operator::Same, sides)]) => {
                binary(BinaryOp::Ne, sides)
            }
            (Operator::Not, [Expr::Apply(Operator::Forall(own), parts)]) => {
                self.quantified(Quantifier::Exists, *own, parts, &parts[2].clone().negated())
            }
            (Operator::Forall(own), _) => {
                self.quantified(Quantifier::Forall, own, operands, &operands[2])
            }
            (Operator::Sum(own), _) => {
                let variable = Expr::apply(Operator::Bound(own), []);
                self.call(SUM.to_owned(), &[&[variable], operands].concat())
            }
            (Operator::Bound(own), _) => ExprKind::Name(self.bound(own)),
            (Operator::Not, _) => ExprKind::Unary(UnaryOp::Not, boxed(&operands[0])),
            (Operator::Add, _) => binary(BinaryOp::Add, operands),
            (Operator::Sub, _) => binary(BinaryOp::Sub, operands),
            (Operator::Mul, _) => binary(BinaryOp::Mul, operands),
            (Operator::Div, _) => binary(BinaryOp::Div, operands),
            (Operator::Rem, _) => binary(BinaryOp::Rem, operands),
            (Operator::Less, _) => binary(BinaryOp::Lt, operands),
            (Operator::LessOrEqual, _) => binary(BinaryOp::Le, operands),
            (Operator::Equal | Operator::Same, _) => binary(BinaryOp::Eq, operands),
            (Operator::And, _) => binary(BinaryOp::And, operands),
            (Operator::Or, _) => binary(BinaryOp::Or, operands),
            (Operator::IfThenElse, _) => {
                ExprKind::Conditional(boxed(&operands[0]), boxed(&operands[1]), boxed(&operands[2]))
            }
            (Operator::Select, _) => read(self.variable(&operands[0], Some(&operands[1]))),
            (Operator::Call(function), _) => {
                let name = self.names.function_name(function);
                self.call(format!("{name}{}", self.input_tag(name, None)), operands)
            }
            (Operator::Pair, _) => self.call(PAIR.to_owned(), operands),
            (Operator::Returns(callee), _) => {
                let callee = self.names.procedure(callee);
                self.call(format!("{}@{RETURNS}{}", callee.name, callee.version), operands)
            }
            (Operator::Output(callee, at), _) => {
                let callee = self.names.procedure(callee);
                let output = if at == 0 {
                    String::new()
                } else {
                    format!("_{}", self.names.stem(callee.outputs[at]))
                };
                self.call(format!("{}@{}{output}", callee.name, callee.version), operands)
            }
        })
    }
}
