//! Checks that each constant has a value, and bounds its size without computing it.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::call_graph::CallGraph;
use super::errors;
use crate::lang::budget::MAX_VALUE_BITS;
use crate::lang::diagnostic::Diagnostic;
use crate::lang::syntax::ast::{
    BinaryOp, DefinitionKind, Expr, ExprKind, Ident, Name, Program, UnaryOp,
};

/// The error for the first constants that are defined by each other.
pub(super) fn cycle(
    program: &Program,
    calls: &CallGraph,
    references: &BTreeMap<Name, Vec<Ident>>,
) -> Option<Diagnostic> {
    let is_constant =
        |name: &Name| matches!(program.definitions[name].node, DefinitionKind::Const { .. });
    let mut recursive = calls.components().iter().filter(|component| component.is_recursive);
    let members = &recursive.find(|component| component.members.iter().all(is_constant))?.members;
    let uses = members.iter().filter_map(|user| {
        Some((user, references[user].iter().find(|used| members.binary_search(used).is_ok())?))
    });
    Some(errors::circular_constant(&members[0], uses))
}

pub(super) fn check(program: &Program, calls: &CallGraph) -> Result<(), Diagnostic> {
    let mut known = FxHashMap::default();
    for name in calls.callees_first() {
        if let DefinitionKind::Const { name: defined, value } = &program.definitions[name].node {
            let bits = bits(value, &known)
                .map_err(|part| errors::constant_too_large(defined, part.span))?;
            known.insert(name, bits);
        }
    }
    Ok(())
}

/// The most bits that the value can have, or else the first part that passes the limit.
fn bits<'a>(expr: &'a Expr, known: &FxHashMap<&Name, u64>) -> Result<u64, &'a Expr> {
    let of = |operand| bits(operand, known);
    let most = match &expr.node {
        ExprKind::Int(value) => value.bits(),
        ExprKind::Text(text) => 8 * text.len() as u64 + 1,
        ExprKind::Name(name) => known.get(name).copied().unwrap_or(0),
        ExprKind::Unary(UnaryOp::Negate, operand) => of(operand)?,
        ExprKind::Unary(UnaryOp::Not, operand) => of(operand).and(Ok(1))?,
        ExprKind::Binary(op, left, right) => match (op, of(left)?, of(right)?) {
            (BinaryOp::Mul, left, right) => left + right,
            (BinaryOp::Add | BinaryOp::Sub, left, right) => left.max(right) + 1,
            (BinaryOp::Div, left, _) => left,
            (BinaryOp::Rem, left, right) => left.max(right),
            _ => 1,
        },
        ExprKind::Conditional(cond, then, otherwise) => of(cond).and(of(then))?.max(of(otherwise)?),
        // A truth value. The other forms cannot stand in a constant.
        _ => 1,
    };
    if most > MAX_VALUE_BITS { Err(expr) } else { Ok(most) }
}
