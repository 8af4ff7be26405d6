//! Statements and expressions of the core program.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use super::ids::{Function, Procedure, Slot, Var};
use crate::lang::int::Int;
use crate::lang::source::Span;
use crate::lang::version::Version;

/// Statements, in order.
pub type Block = Vec<Stmt>;

/// A statement of a core program.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stmt {
    /// `var := value`.
    Assign(Var, Expr),
    /// `array[index] := value`.
    Store(Var, Expr, Expr),
    /// `assume cond`.
    Assume(Expr),
    /// `if cond then else`.
    If(Expr, Block, Block),
    /// `while cond body`.
    Loop(Box<Loop>),
    /// Summarised code.
    Fragment(Box<Fragment>),
}

/// A loop of one version. It displays as `merge#2`, or as `merge#2.3` for a later copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LoopName {
    /// The version that has it.
    pub version: Version,
    /// Its position among that version's loops, from 1, with procedures inlined.
    pub number: usize,
    /// Its position, from 1, among the copies that rules have made of it.
    pub copy: usize,
}

/// Identifies a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LoopId {
    /// A loop of one version.
    Own(LoopName),
    /// In a product, the loop that runs the loops of the pairing at this position.
    Fused(usize),
}

/// A `while` loop.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Loop {
    /// Which loop this is.
    pub id: LoopId,
    /// The loop's condition in the source.
    pub span: Span,
    /// A follower makes trips only beside a loop that it is fused with, and so may make none.
    /// A later copy of the same loop makes the remaining trips.
    pub follows: bool,
    /// Holds before each trip.
    pub cond: Expr,
    /// One trip.
    pub body: Block,
}

/// Code that the prover sees only as uninterpreted functions of the variables that it reads.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fragment {
    /// The same number only for the same code.
    pub number: u32,
    /// Each variable that it may modify, with those whose entry values decide the result.
    pub effects: Vec<(Var, Vec<Var>)>,
    /// The code.
    pub body: Block,
}

/// An expression of a core program or of an invariant.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Expr {
    /// An integer.
    Int(Int),
    /// A truth value.
    Bool(bool),
    /// A variable's current value.
    Var(Var),
    /// A value that only an invariant can speak of.
    Ghost(Ghost),
    /// An operator and its operands.
    Apply(Operator, Arc<[Expr]>),
}

/// A value that no program can read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ghost {
    /// `x@old_a`: the variable's value on entry to the loop.
    Old(Var),
    /// `x@input`: its value at the start of every version.
    Input(Slot),
    /// `k@all`: every integer.
    Each,
}

/// An operator. Comparisons give conditions, and division is Euclidean and total.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "they are the language's own")]
pub enum Operator {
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
    /// Two indices as one, by some injection.
    Pair,
    /// `forall`, with a number for its variable. The operands are `low`, `high` and the body.
    Forall(u32),
    /// In an invariant, a sum, with the same operands. It is negated if `high` is below `low`.
    Sum(u32),
    /// The variable of the quantifier or sum with this number.
    Bound(u32),
    /// Whether a call on these inputs returns. One that fails does.
    Returns(Procedure),
    /// The output at this position of a call that returns, and otherwise anything.
    Output(Procedure, usize),
    /// In an invariant, that two arrays are equal.
    Same,
}

impl fmt::Display for LoopName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}#{}", self.version, self.number)?;
        if self.copy == 1 { Ok(()) } else { write!(f, ".{}", self.copy) }
    }
}

impl Expr {
    pub(crate) fn apply<const N: usize>(operator: Operator, operands: [Expr; N]) -> Expr {
        Expr::Apply(operator, Arc::from(operands))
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
    pub fn each(&self, visit: &mut impl FnMut(&Expr)) {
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

    pub(crate) fn same_code(&self, other: &Expr) -> bool {
        match (self, other) {
            (Expr::Var(x), Expr::Var(y)) => x.slot() == y.slot(),
            (Expr::Apply(f, xs), Expr::Apply(g, ys)) => {
                f == g && xs.iter().zip(ys.iter()).all(|(x, y)| x.same_code(y))
            }
            _ => self == other,
        }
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
    pub fn target(&self) -> Option<Var> {
        match self {
            Stmt::Assign(var, _) | Stmt::Store(var, ..) => Some(*var),
            _ => None,
        }
    }

    /// The expressions of this statement itself, and not of those nested in it.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let (first, second) = match self {
            Stmt::Assign(_, expr) | Stmt::Assume(expr) | Stmt::If(expr, ..) => (Some(expr), None),
            Stmt::Store(_, index, value) => (Some(index), Some(value)),
            Stmt::Loop(repeat) => (Some(&repeat.cond), None),
            Stmt::Fragment(_) => (None, None),
        };
        first.into_iter().chain(second)
    }

    /// The blocks directly inside this statement. Those that it lacks are empty.
    pub fn blocks(&self) -> [&[Stmt]; 2] {
        match self {
            Stmt::If(_, then, otherwise) => [then, otherwise],
            Stmt::Loop(repeat) => [&repeat.body, &[]],
            Stmt::Fragment(fragment) => [&fragment.body, &[]],
            _ => [&[], &[]],
        }
    }

    /// Whether `other` is the same code, on whichever version's variables.
    pub(crate) fn same_code(&self, other: &Stmt) -> bool {
        let follows = |stmt: &Stmt| matches!(stmt, Stmt::Loop(repeat) if repeat.follows);
        std::mem::discriminant(self) == std::mem::discriminant(other)
            && follows(self) == follows(other)
            && self.target().map(Var::slot) == other.target().map(Var::slot)
            && self.expressions().zip(other.expressions()).all(|(x, y)| x.same_code(y))
            && self.blocks().iter().zip(other.blocks()).all(|(x, y)| Stmt::same_block(x, y))
    }

    pub(crate) fn same_block(left: &[Stmt], right: &[Stmt]) -> bool {
        left.len() == right.len() && left.iter().zip(right).all(|(x, y)| x.same_code(y))
    }

    /// The same code on other variables. It must hold no fragment.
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
            Stmt::Fragment(_) => unreachable!("a summary is tied to its variables"),
        }
    }
}

impl Loop {
    /// This loop with another condition and body.
    pub(crate) fn with(&self, cond: Expr, body: Block) -> Loop {
        Loop { id: self.id, span: self.span, follows: self.follows, cond, body }
    }

    /// Its name, unless it is a fused loop.
    pub fn name(&self) -> Option<LoopName> {
        if let LoopId::Own(name) = self.id { Some(name) } else { None }
    }

    /// The position of its pairing, if it is a fused loop.
    pub(crate) fn fused(&self) -> Option<usize> {
        if let LoopId::Fused(pairing) = self.id { Some(pairing) } else { None }
    }

    /// Up to `count` trips, and then `rest` if all were made.
    pub(crate) fn trips(&self, count: usize, rest: Block) -> Block {
        (0..count).fold(rest, |rest, _| {
            let mut body = self.body.clone();
            body.extend(rest);
            vec![Stmt::If(self.cond.clone(), body, Block::new())]
        })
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

/// The number of statements at every depth.
pub(crate) fn size(block: &[Stmt]) -> usize {
    let mut size = 0;
    each_statement(block, &mut |_| size += 1);
    size
}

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

/// The first of `surviving` whose value the code may read. Removes those that it certainly
/// overwrites. A store keeps the array's other cells, and so reads it.
pub(crate) fn first_read(code: &[Stmt], surviving: &mut BTreeSet<Var>) -> Option<Var> {
    for stmt in code {
        let mut reads = Vec::from_iter(stmt.target().filter(|_| matches!(stmt, Stmt::Store(..))));
        stmt.expressions().for_each(|expr| expr.each_var(&mut |var| reads.push(var)));
        if let Some(var) = reads.into_iter().find(|var| surviving.contains(var)) {
            return Some(var);
        }
        if let Stmt::Assign(var, _) = stmt {
            surviving.remove(var);
            continue;
        }
        // A loop has an empty second block, which stands for making no trip.
        let mut either = BTreeSet::new();
        for block in stmt.blocks() {
            let mut after = surviving.clone();
            if let Some(var) = first_read(block, &mut after) {
                return Some(var);
            }
            either.append(&mut after);
        }
        *surviving = either;
    }
    None
}

/// The loops of a block that are in no other loop and no fragment.
pub(crate) fn outermost_loops(block: &[Stmt]) -> Vec<&Loop> {
    fn gather<'a>(block: &'a [Stmt], found: &mut Vec<&'a Loop>) {
        for stmt in block {
            match stmt {
                Stmt::Loop(repeat) => found.push(repeat),
                Stmt::If(..) => stmt.blocks().into_iter().for_each(|own| gather(own, found)),
                _ => {}
            }
        }
    }
    let mut found = Vec::new();
    gather(block, &mut found);
    found
}
