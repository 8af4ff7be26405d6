//! How operators are written, and how tightly they bind.

use super::ast::BinaryOp;

pub(super) const CONDITIONAL: u8 = 0;
pub(super) const PREFIX: u8 = 8;
pub(super) const BEFORE_A_DOT: u8 = 9;

/// The side to which a chain of one operator groups.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Grouping {
    Left,
    Right,
    Neither,
}

impl BinaryOp {
    pub(crate) fn symbol(self) -> &'static str {
        match self {
            BinaryOp::Mul => "*",
            BinaryOp::Div => "/",
            BinaryOp::Rem => "%",
            BinaryOp::Add => "+",
            BinaryOp::Sub => "-",
            BinaryOp::Lt => "<",
            BinaryOp::Le => "<=",
            BinaryOp::Gt => ">",
            BinaryOp::Ge => ">=",
            BinaryOp::Eq => "==",
            BinaryOp::Ne => "!=",
            BinaryOp::And => "&&",
            BinaryOp::Or => "||",
            BinaryOp::Implies => "==>",
        }
    }

    /// A level between [`CONDITIONAL`] and [`PREFIX`]. A higher one binds more tightly.
    pub(super) fn precedence(self) -> (u8, Grouping) {
        match self {
            BinaryOp::Implies => (1, Grouping::Right),
            BinaryOp::Or => (2, Grouping::Left),
            BinaryOp::And => (3, Grouping::Left),
            BinaryOp::Eq | BinaryOp::Ne => (4, Grouping::Neither),
            BinaryOp::Lt | BinaryOp::Le | BinaryOp::Gt | BinaryOp::Ge => (5, Grouping::Neither),
            BinaryOp::Add | BinaryOp::Sub => (6, Grouping::Left),
            BinaryOp::Mul | BinaryOp::Div | BinaryOp::Rem => (7, Grouping::Left),
        }
    }
}
