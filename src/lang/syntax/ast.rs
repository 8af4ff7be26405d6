//! The syntax tree. Equality and hashing ignore spans, and so comments and layout.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::ops::Deref;

use crate::lang::int::Int;
use crate::lang::source::Span;

pub(crate) type Name = smol_str::SmolStr;

/// A node and its place in a file.
#[derive(Clone, Debug)]
pub(crate) struct Spanned<T> {
    pub(crate) node: T,
    pub(crate) span: Span,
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

pub(crate) type Ident = Spanned<Name>;
pub(crate) type Expr = Spanned<ExprKind>;
pub(crate) type Stmt = Spanned<StmtKind>;
/// The span includes the braces. That of an `else if` is the span of its one statement.
pub(crate) type Block = Spanned<Vec<Stmt>>;

/// One version, as written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Program {
    pub(crate) observed: Vec<Ident>,
    /// Every definition that serves this version, those shared by a `.merge` file included.
    pub(crate) definitions: BTreeMap<Name, Definition>,
    pub(crate) body: Vec<Stmt>,
}

pub(crate) type Definition = Spanned<DefinitionKind>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum DefinitionKind {
    Const {
        name: Ident,
        value: Expr,
    },
    Fn {
        name: Ident,
        params: Vec<Ident>,
        body: Expr,
    },
    /// Every `var` in the body is private to the whole call, and starts at 0.
    Proc {
        name: Ident,
        params: Vec<Ident>,
        body: Block,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum StmtKind {
    Assign(Assign),
    /// `skip;` or a lone `;`.
    Skip,
    Block(Block),
    If {
        cond: Expr,
        then: Block,
        otherwise: Option<Block>,
    },
    While {
        cond: Expr,
        body: Block,
    },
    DoWhile {
        body: Block,
        cond: Expr,
    },
    For {
        header: Box<ForHeader>,
        body: Block,
    },
    Break,
    Continue,
    Return(Option<Expr>),
    Assume(Expr),
    /// A procedure called as a statement.
    Call {
        name: Ident,
        args: Vec<Expr>,
    },
    /// `var name := value;` in a procedure. With no value it sets the name to 0.
    Var {
        name: Ident,
        value: Option<Expr>,
    },
    /// Only in a shared program: no checked version has one.
    Hole,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ForHeader {
    pub(crate) init: Option<Spanned<Assign>>,
    pub(crate) cond: Option<Expr>,
    pub(crate) step: Option<Spanned<Assign>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Assign {
    /// `:=` or `=`. When the value calls a procedure, the place's index is evaluated first.
    Set(Place, Expr),
    /// `+=`, `-=` or `*=`.
    Update(Place, BinaryOp, Expr),
    Increment(Place),
    Decrement(Place),
    /// `p, q := e, f`, with two or more pairs.
    Simultaneous(Vec<(Place, Expr)>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub(crate) name: Ident,
    pub(crate) index: Option<Box<Expr>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ExprKind {
    Int(Int),
    Bool(bool),
    /// A text literal, with its escapes resolved.
    Text(Box<str>),
    /// A parameter, a `var`, a constant or a scalar, looked up in that order.
    /// In an invariant, this name and an array's may end in `@` and a word.
    Name(Name),
    Cell(Ident, Box<Expr>),
    /// A defined function, a procedure (only as a whole right side), or an uninterpreted function.
    Call(Ident, Box<[Expr]>),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    Conditional(Box<Expr>, Box<Expr>, Box<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum UnaryOp {
    Negate,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum BinaryOp {
    Mul,
    Div,
    Rem,
    Add,
    Sub,
    Lt,
    Le,
    Gt,
    Ge,
    Eq,
    Ne,
    And,
    Or,
}

/// What a name of the program stands for, decided by its use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Kind {
    Scalar,
    Array,
    /// An uninterpreted function of this arity.
    Function(usize),
}
