//! The values that a program's text makes special, and that random inputs would miss.

use smallvec::SmallVec;

use crate::core::{Expr, Operator, Slot};
use crate::effort::rewriting::MAX_COEFFICIENT_BITS;
use crate::lang::int::Int;

/// Where a value was found.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Role {
    /// It is a constant, or a comparison by size tips over at it.
    Mentioned,
    /// An equation holds only where this variable has it, or else some cell or call.
    Root(Option<Slot>),
}

/// Reports the constant parts of an expression, and where its comparisons of one unknown tip over.
pub(super) fn special_values(expr: &Expr, report: &mut impl FnMut(Int, Role)) {
    let whole = harvest(expr, report);
    report(whole.offset, Role::Mentioned);
}

/// `scale * x + offset`, for some unknown `x`.
struct Affine {
    scale: Int,
    offset: Int,
    /// `x`, if it is a variable.
    variable: Option<Slot>,
}

fn harvest(expr: &Expr, report: &mut impl FnMut(Int, Role)) -> Affine {
    let unknown = Affine { scale: Int::ONE, offset: Int::ZERO, variable: None };
    let (operator, operands) = match expr {
        Expr::Int(value) => return Affine { scale: Int::ZERO, offset: value.clone(), ..unknown },
        Expr::Var(var) => return Affine { variable: Some(var.slot()), ..unknown },
        Expr::Bool(_) | Expr::Ghost(_) => return unknown,
        Expr::Apply(operator, operands) => (*operator, operands),
    };
    let parts: SmallVec<[Affine; 3]> = operands.iter().map(|part| harvest(part, report)).collect();
    let bits = |part: &Affine| part.scale.bits().max(part.offset.bits());
    let variable = parts.iter().find_map(|part| part.variable);
    let whole = match (operator, &parts[..]) {
        (_, [x, y])
            if !(x.scale.is_zero() || y.scale.is_zero())
                || bits(x) + bits(y) > MAX_COEFFICIENT_BITS =>
        {
            unknown
        }
        (Operator::Add, [x, y]) => {
            Affine { scale: &x.scale + &y.scale, offset: &x.offset + &y.offset, variable }
        }
        (Operator::Sub, [x, y]) => {
            Affine { scale: &x.scale - &y.scale, offset: &x.offset - &y.offset, variable }
        }
        (Operator::Mul, [x, y]) => Affine {
            scale: &(&x.scale * &y.offset) + &(&y.scale * &x.offset),
            offset: &x.offset * &y.offset,
            variable,
        },
        (Operator::Equal | Operator::Less | Operator::LessOrEqual, [x, y]) => {
            let role =
                if operator == Operator::Equal { Role::Root(variable) } else { Role::Mentioned };
            report((&y.offset - &x.offset).quotient(&(&x.scale - &y.scale)), role);
            return unknown;
        }
        _ => unknown,
    };
    if !whole.scale.is_zero() {
        let constants = parts.into_iter().filter(|part| part.scale.is_zero());
        constants.for_each(|part| report(part.offset, Role::Mentioned));
    }
    whole
}
