//! The syntax tree. Equality and hashing ignore spans, and so comments and layout.
//!
//! A tree comes from [`Scenario::program`] or [`SourceProgram::ast`], already checked, and is
//! read-only. Its nodes display as source text. It can be thousands of levels deep.
//!
//! ```
//! use mergeproof::syntax::SourceProgram;
//! use mergeproof::syntax::ast::StmtKind;
//!
//! let program = SourceProgram::parse("sum.imp", "s := 0; while (i < n) { s += v[i]; i++; }")?;
//! let StmtKind::While { cond, body, .. } = &program.ast().body[1].node else { panic!() };
//! assert_eq!((cond.to_string().as_str(), body.len()), ("i < n", 2));
//! # Ok::<(), mergeproof::diagnostic::InputError>(())
//! ```
//!
//! [`Scenario::program`]: crate::scenario::Scenario::program
//! [`SourceProgram::ast`]: crate::syntax::SourceProgram::ast

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::ops::Deref;

use crate::lang::int::Int;
pub use crate::lang::source::Span;

/// The array that is always an output.
pub(crate) const OUT: &str = "out";

/// A name. It dereferences to `str`, and is cheap to clone.
pub type Name = smol_str::SmolStr;

/// Whether this is the name of a field's array, such as `.next`.
pub(crate) fn is_field(name: &str) -> bool {
    name.starts_with('.')
}

/// A node and its place in a file. It dereferences to the node.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Spanned<T> {
    /// The node.
    pub node: T,
    /// Its place.
    pub span: Span,
}

impl<T: PartialEq> PartialEq for Spanned<T> {
    fn eq(&self, other: &Self) -> bool {
        self.node == other.node
    }
}

impl<T: Eq> Eq for Spanned<T> {}

impl<T: Hash> Hash for Spanned<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.node.hash(state);
    }
}

impl<T> Deref for Spanned<T> {
    type Target = T;
    fn deref(&self) -> &T {
        &self.node
    }
}

/// One occurrence of a name.
pub type Ident = Spanned<Name>;
/// An expression. The span leaves out any parentheses around it.
pub type Expr = Spanned<ExprKind>;
/// A statement.
pub type Stmt = Spanned<StmtKind>;
/// The span includes the braces. That of an `else if` is the span of its one statement.
pub type Block = Spanned<Vec<Stmt>>;
/// A constant, a function or a procedure.
pub type Definition = Spanned<DefinitionKind>;

/// One version, as written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Program {
    /// The names on its `observe` lines.
    pub observed: Vec<Ident>,
    /// The conditions of its `requires` lines, those shared by a `.merge` file first. Each is an
    /// `assume` before the first statement. The outer span is the whole line.
    pub requires: Vec<Spanned<Expr>>,
    /// Every definition that serves this version, those shared by a `.merge` file included.
    pub definitions: BTreeMap<Name, Definition>,
    /// The statements.
    pub body: Vec<Stmt>,
}

/// The forms of a [`Definition`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's form shows its fields")]
pub enum DefinitionKind {
    /// `const name = value;`
    Const { name: Ident, value: Expr },
    /// `fn name(params) = body;`. The body can read cells, as they are at the call, but no scalar
    /// of the program. The arguments are evaluated first, once each.
    Fn { name: Ident, params: Vec<Ident>, body: Expr },
    /// `proc name(params) body`. Every `var` in it is private to the whole call, and starts at 0.
    Proc { name: Ident, params: Vec<Ident>, body: Block },
}

/// The forms of a [`Stmt`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's form shows its fields")]
pub enum StmtKind {
    /// An assignment of any form.
    Assign(Assign),
    /// `skip;` or a lone `;`.
    Skip,
    /// `{ ... }`, which opens no scope.
    Block(Block),
    /// `if (cond) then else otherwise`
    If { cond: Expr, then: Block, otherwise: Option<Block> },
    /// `while (cond) body`
    While { cond: Expr, body: Block },
    /// `do body while (cond);`
    DoWhile { body: Block, cond: Expr },
    /// `for (header) body`
    For { header: Box<ForHeader>, body: Block },
    /// `break;`
    Break,
    /// `continue;`
    Continue,
    /// `return;` or `return value;`
    Return(Option<Expr>),
    /// `assume cond;`
    Assume(Expr),
    /// `assert cond;`. A run in which it is false fails, and ends at once.
    Assert(Expr),
    /// `name(args);`, which calls a procedure.
    Call { name: Ident, args: Vec<Expr> },
    /// `var name := value;` in a procedure. With no value it sets the name to 0.
    Var { name: Ident, value: Option<Expr> },
    /// `<?>`. Only a shared program has one.
    Hole,
}

/// What stands between the parentheses of a `for`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ForHeader {
    /// Runs once, before the loop.
    pub init: Option<Spanned<Assign>>,
    /// `None` means `true`.
    pub cond: Option<Expr>,
    /// Runs after the body, and after a `continue`.
    pub step: Option<Spanned<Assign>>,
}

/// The forms of an assignment. Procedures in it are called in the order written.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Assign {
    /// `:=` or `=`: the indices, and then the value.
    Set(Place, Expr),
    /// `+=`, `-=` or `*=`: the indices, the old value, and then the operand.
    Update(Place, BinaryOp, Expr),
    /// `++`
    Increment(Place),
    /// `--`
    Decrement(Place),
    /// `p, q := e, f`, with two or more pairs: all the indices, all the values, and then the writes.
    Simultaneous(Vec<(Place, Expr)>),
}

/// What an assignment writes: a scalar, or a cell of an array.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Place {
    /// The scalar or the array.
    pub name: Ident,
    /// None for a scalar, and otherwise as in [`ExprKind::Cell`].
    pub indices: Box<[Expr]>,
}

/// The forms of an [`Expr`]. Operands are evaluated from left to right, and `&&`, `||`, `==>` and
/// `? :` evaluate only what they need.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ExprKind {
    /// A decimal literal. A minus sign is an operator of its own.
    Int(Int),
    /// `true` or `false`.
    Bool(bool),
    /// A text literal, with its escapes resolved.
    Text(Box<str>),
    /// A quantified name, a parameter, a `var`, a constant or a scalar, looked up in that order.
    /// In an invariant, this name and an array's may end in `@` and a word.
    Name(Name),
    /// `v[i]` or `m[i][j]`. The field `p.next` is cell `p` of the array named `.next`, and
    /// `p.edges[i]` is cell `p`, `i` of `.edges`.
    Cell(Ident, Box<[Expr]>),
    /// A defined function, a procedure, or an uninterpreted function.
    Call(Ident, Box<[Expr]>),
    /// `-x` or `!x`.
    Unary(UnaryOp, Box<Expr>),
    /// `x op y`
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// `p ? x : y`
    Conditional(Box<Expr>, Box<Expr>, Box<Expr>),
    /// `forall` or `exists`. One with several names is nested.
    Quantified(Box<Quantified>),
}

/// `forall name in low..high :: body`, which is 0 or 1. No part of it calls a procedure.
///
/// The values from `low` up to, but without, `high` are tried in turn until one decides.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Quantified {
    /// Which of the two it is.
    pub quantifier: Quantifier,
    /// Private to the body, where it hides any other meaning of the name.
    pub name: Ident,
    /// The first value.
    pub low: Expr,
    /// One more than the last value.
    pub high: Expr,
    /// The condition.
    pub body: Expr,
}

/// `forall` or `exists`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quantifier {
    /// True of an empty range.
    Forall,
    /// False of an empty range.
    Exists,
}

/// A prefix operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum UnaryOp {
    /// `-`
    Negate,
    /// `!`
    Not,
}

/// An infix operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BinaryOp {
    /// `*`
    Mul,
    /// `/`, which is Euclidean, and 0 for a zero divisor.
    Div,
    /// `%`, which is Euclidean, and the dividend for a zero divisor.
    Rem,
    /// `+`
    Add,
    /// `-`
    Sub,
    /// `<`
    Lt,
    /// `<=`
    Le,
    /// `>`
    Gt,
    /// `>=`
    Ge,
    /// `==`
    Eq,
    /// `!=`
    Ne,
    /// `&&`
    And,
    /// `||`
    Or,
    /// `==>`
    Implies,
}

/// What a name of the program stands for, decided by its use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// One integer.
    Scalar,
    /// An array with this many indices, or a field.
    Array(usize),
    /// An uninterpreted function of this arity.
    Function(usize),
}
