//! Statements and expressions of the core program.

use std::rc::Rc;

use super::names::{Function, Var};
use crate::lang::int::Int;
use crate::lang::source::Span;

pub(crate) type Block = Vec<Stmt>;

#[derive(Clone, Debug)]
pub(crate) enum Stmt {
    Assign(Var, Expr),
    /// `array[index] := value`.
    Store(Var, Expr, Expr),
    Assume(Expr),
    If(Expr, Block, Block),
    Loop(Box<Loop>),
    Fragment(Box<Fragment>),
}

/// Identifies a loop of a version, or in a product a fused loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct LoopId(pub(crate) usize);

#[derive(Clone, Debug)]
pub(crate) struct Loop {
    pub(crate) id: LoopId,
    /// The loop's condition in the source.
    pub(crate) span: Span,
    pub(crate) pace: Pace,
    pub(crate) cond: Expr,
    pub(crate) body: Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Pace {
    /// An ordinary loop of one version.
    Own,
    /// Makes trips only while a loop that it is fused with does, and so may stop early.
    /// A later copy of the same loop makes the remaining trips.
    Follower,
    /// An ordinary loop that is best not fused with another.
    Solitary,
    /// Loops of several versions, run together.
    Fused,
}

/// Code that the prover sees only as uninterpreted functions of the variables that it reads.
#[derive(Clone, Debug)]
pub(crate) struct Fragment {
    /// The same number only for the same code.
    pub(crate) number: u32,
    /// Each variable that it may modify, with those whose entry values decide the result.
    pub(crate) effects: Vec<(Var, Vec<Var>)>,
    pub(crate) body: Block,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Expr {
    Int(Int),
    Bool(bool),
    Var(Var),
    Apply(Operator, Rc<[Expr]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Less,
    LessOrEqual,
    Equal,
    Not,
    And,
    Or,
    IfThenElse,
    /// Its first operand is an array variable.
    Select,
    Call(Function),
}

impl Expr {
    pub(crate) fn apply<const N: usize>(operator: Operator, operands: [Expr; N]) -> Expr {
        Expr::Apply(operator, Rc::from(operands))
    }

    pub(crate) fn negated(self) -> Expr {
        match self {
            Expr::Bool(value) => Expr::Bool(!value),
            Expr::Apply(Operator::Not, operands) => operands[0].clone(),
            other => Expr::apply(Operator::Not, [other]),
        }
    }

    pub(crate) fn and(self, other: Expr) -> Expr {
        match (self, other) {
            (Expr::Bool(true), only) | (only, Expr::Bool(true)) => only,
            (left, right) => Expr::apply(Operator::And, [left, right]),
        }
    }

    pub(crate) fn or(self, other: Expr) -> Expr {
        match (self, other) {
            (Expr::Bool(false), only) | (only, Expr::Bool(false)) => only,
            (left, right) => Expr::apply(Operator::Or, [left, right]),
        }
    }

    /// Visits this expression and all within it.
    pub(crate) fn each(&self, visit: &mut impl FnMut(&Expr)) {
        visit(self);
        if let Expr::Apply(_, operands) = self {
            operands.iter().for_each(|operand| operand.each(visit));
        }
    }

    pub(crate) fn each_var(&self, visit: &mut impl FnMut(Var)) {
        self.each(&mut |expr| {
            if let Expr::Var(var) = expr {
                visit(*var);
            }
        });
    }

    fn renamed(&self, rename: &impl Fn(Var) -> Var) -> Expr {
        match self {
            Expr::Var(var) => Expr::Var(rename(*var)),
            Expr::Apply(operator, operands) => {
                Expr::Apply(*operator, operands.iter().map(|each| each.renamed(rename)).collect())
            }
            constant => constant.clone(),
        }
    }
}

impl Stmt {
    /// `body` under a condition, without an `if` that would do nothing.
    pub(crate) fn guarded(cond: Expr, body: Block) -> Block {
        match cond {
            Expr::Bool(true) => body,
            _ if body.is_empty() => body,
            _ => vec![Stmt::If(cond, body, Vec::new())],
        }
    }

    /// The variable that this statement itself writes.
    pub(crate) fn target(&self) -> Option<Var> {
        match self {
            Stmt::Assign(var, _) | Stmt::Store(var, ..) => Some(*var),
            _ => None,
        }
    }

    /// The expressions of this statement itself, and not of those nested in it.
    pub(crate) fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let (first, second) = match self {
            Stmt::Assign(_, expr) | Stmt::Assume(expr) | Stmt::If(expr, ..) => (Some(expr), None),
            Stmt::Store(_, index, value) => (Some(index), Some(value)),
            Stmt::Loop(repeat) => (Some(&repeat.cond), None),
            Stmt::Fragment(_) => (None, None),
        };
        first.into_iter().chain(second)
    }

    pub(crate) fn blocks(&self) -> [&[Stmt]; 2] {
        match self {
            Stmt::If(_, then, otherwise) => [then, otherwise],
            Stmt::Loop(repeat) => [&repeat.body, &[]],
            Stmt::Fragment(fragment) => [&fragment.body, &[]],
            _ => [&[], &[]],
        }
    }

    /// Whether `other` is the same code, on whichever version's variables.
    pub(crate) fn same_code(&self, other: &Stmt) -> bool {
        fn same(left: &Expr, right: &Expr) -> bool {
            match (left, right) {
                (Expr::Var(x), Expr::Var(y)) => x.slot() == y.slot(),
                (Expr::Apply(f, xs), Expr::Apply(g, ys)) => {
                    f == g && xs.iter().zip(ys.iter()).all(|(x, y)| same(x, y))
                }
                _ => left == right,
            }
        }
        std::mem::discriminant(self) == std::mem::discriminant(other)
            && self.target().map(Var::slot) == other.target().map(Var::slot)
            && self.expressions().zip(other.expressions()).all(|(x, y)| same(x, y))
            && self.blocks().iter().zip(other.blocks()).all(|(x, y)| Stmt::same_block(x, y))
    }

    pub(crate) fn same_block(left: &[Stmt], right: &[Stmt]) -> bool {
        left.len() == right.len() && left.iter().zip(right).all(|(x, y)| x.same_code(y))
    }

    /// The same code on other variables. Fragments become the code that they stand for.
    pub(crate) fn renamed(&self, rename: &impl Fn(Var) -> Var) -> Stmt {
        let block = |block: &[Stmt]| block.iter().map(|stmt| stmt.renamed(rename)).collect();
        match self {
            Stmt::Assign(var, value) => Stmt::Assign(rename(*var), value.renamed(rename)),
            Stmt::Store(var, index, value) => {
                Stmt::Store(rename(*var), index.renamed(rename), value.renamed(rename))
            }
            Stmt::Assume(cond) => Stmt::Assume(cond.renamed(rename)),
            Stmt::If(cond, then, otherwise) => {
                Stmt::If(cond.renamed(rename), block(then), block(otherwise))
            }
            Stmt::Loop(repeat) => {
                repeat.with(repeat.cond.renamed(rename), block(&repeat.body)).into()
            }
            Stmt::Fragment(fragment) => Stmt::If(Expr::Bool(true), block(&fragment.body), vec![]),
        }
    }
}

impl Loop {
    /// This loop with another condition and body.
    pub(crate) fn with(&self, cond: Expr, body: Block) -> Loop {
        Loop { id: self.id, span: self.span, pace: self.pace, cond, body }
    }
}

impl From<Loop> for Stmt {
    fn from(repeat: Loop) -> Stmt {
        Stmt::Loop(Box::new(repeat))
    }
}

/// Visits every statement at every depth, outer ones first.
pub(crate) fn each_statement<'a>(block: &'a [Stmt], visit: &mut impl FnMut(&'a Stmt)) {
    for stmt in block {
        visit(stmt);
        for inner in stmt.blocks() {
            each_statement(inner, visit);
        }
    }
}
