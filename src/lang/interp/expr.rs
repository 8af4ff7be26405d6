//! The meaning of expressions.

use std::mem;

use super::machine::Machine;
use super::run::End;
use crate::lang::budget::MAX_VALUE_BITS;
use crate::lang::int::Int;
use crate::lang::syntax::ast::{BinaryOp, DefinitionKind, Expr, ExprKind, Ident, Name, UnaryOp};

impl<'a> Machine<'a> {
    pub(super) fn holds(&mut self, cond: &'a Expr) -> Result<bool, End> {
        Ok(!self.eval(cond)?.is_zero())
    }

    pub(super) fn optional(&mut self, expr: Option<&'a Expr>) -> Result<Option<Int>, End> {
        expr.map(|expr| self.eval(expr)).transpose()
    }

    /// Operands that cannot matter are skipped, which keeps them out of a conflict's input.
    pub(super) fn eval(&mut self, expr: &'a Expr) -> Result<Int, End> {
        Ok(match &expr.node {
            ExprKind::Int(value) => value.clone(),
            ExprKind::Bool(value) => Int::from(*value),
            ExprKind::Text(text) => Int::from_text(text),
            ExprKind::Name(name) => self.name(name)?,
            ExprKind::Cell(name, index) => {
                let index = self.eval(index)?;
                self.cell(name, &index)
            }
            ExprKind::Call(name, args) => self.call(name, args)?,
            ExprKind::Unary(UnaryOp::Negate, operand) => -&self.eval(operand)?,
            ExprKind::Unary(UnaryOp::Not, operand) => Int::from(!self.holds(operand)?),
            ExprKind::Binary(op, left, right) => {
                let left = self.eval(left)?;
                match (op, left.is_zero()) {
                    (BinaryOp::And, true) => Int::ZERO,
                    (BinaryOp::Or, false) => Int::ONE,
                    _ => {
                        let right = self.eval(right)?;
                        self.apply(*op, &left, &right)?
                    }
                }
            }
            ExprKind::Conditional(cond, then, otherwise) => {
                let taken = if self.holds(cond)? { then } else { otherwise };
                self.eval(taken)?
            }
        })
    }

    #[inline]
    pub(super) fn apply(&mut self, op: BinaryOp, left: &Int, right: &Int) -> Result<Int, End> {
        if left.to_i64().is_none() || right.to_i64().is_none() {
            self.charge_for_big_operands(op, left.bits(), right.bits())?;
        }
        Ok(match op {
            BinaryOp::Mul => left * right,
            BinaryOp::Div => left.quotient(right),
            BinaryOp::Rem => left.remainder(right),
            BinaryOp::Add => left + right,
            BinaryOp::Sub => left - right,
            BinaryOp::Lt => Int::from(left < right),
            BinaryOp::Le => Int::from(left <= right),
            BinaryOp::Gt => Int::from(left > right),
            BinaryOp::Ge => Int::from(left >= right),
            BinaryOp::Eq => Int::from(left == right),
            BinaryOp::Ne => Int::from(left != right),
            BinaryOp::And => Int::from(!left.is_zero() && !right.is_zero()),
            BinaryOp::Or => Int::from(!left.is_zero() || !right.is_zero()),
        })
    }

    /// Big numbers cost fuel by their length, so fuel bounds a run's time and memory too.
    #[cold]
    fn charge_for_big_operands(&mut self, op: BinaryOp, left: u64, right: u64) -> Result<(), End> {
        let bits = if op == BinaryOp::Mul { left + right } else { left.max(right) };
        if bits > MAX_VALUE_BITS {
            return Err(End::ValueTooLarge);
        }
        self.steps += bits / 64;
        Ok(self.deadline.check()?)
    }

    pub(super) fn name(&mut self, name: &'a Name) -> Result<Int, End> {
        let local = self.locals.iter().find(|(local, _)| *local == name).map(|(_, value)| value);
        let known = local.or_else(|| self.state.scalars.get(name));
        if let Some(value) = known.or_else(|| self.constants.get(name)) {
            return Ok(value.clone());
        }
        if let Some(DefinitionKind::Const { value, .. }) = self.definition(name) {
            let callers = mem::take(&mut self.locals);
            let value = self.eval(value)?;
            self.locals = callers;
            self.constants.insert(name, value.clone());
            return Ok(value);
        }
        let value = self.input.scalar(name);
        if let Some(reads) = &mut self.reads {
            reads.set_scalar(name.clone(), value.clone());
        }
        Ok(value)
    }

    pub(super) fn cell(&mut self, name: &Name, index: &Int) -> Int {
        if let Some(value) = self.state.written_cell(name, index) {
            return value.clone();
        }
        let value = self.input.cell(name, index);
        if let Some(reads) = &mut self.reads {
            reads.set_cell(name.clone(), index.clone(), value.clone());
        }
        value
    }

    pub(super) fn call(&mut self, name: &'a Ident, args: &'a [Expr]) -> Result<Int, End> {
        let args = args.iter().map(|arg| self.eval(arg)).collect::<Result<Vec<_>, _>>()?;
        match self.definition(name) {
            Some(DefinitionKind::Fn { params, body, .. }) => {
                self.with_locals(name, params, args, |machine| machine.eval(body))
            }
            Some(DefinitionKind::Proc { params, body, .. }) => {
                self.with_locals(name, params, args, |machine| machine.procedure(name, body))
            }
            Some(DefinitionKind::Const { .. }) | None => {
                let value = self.input.call(name, &args);
                if let Some(reads) = &mut self.reads {
                    reads.set_call(name.node.clone(), args, value.clone());
                }
                Ok(value)
            }
        }
    }

    fn with_locals(
        &mut self,
        name: &Ident,
        params: &'a [Ident],
        args: Vec<Int>,
        body: impl FnOnce(&mut Self) -> Result<Int, End>,
    ) -> Result<Int, End> {
        self.step()?;
        // No checked program recurses, but a mixture of two versions' definitions can.
        if self.call_depth == self.program.definitions.len() {
            return Err(End::OutOfFuel(name.span));
        }
        let locals = params.iter().map(|param| &param.node).zip(args).collect();
        let callers = mem::replace(&mut self.locals, locals);
        self.call_depth += 1;
        let result = body(self);
        self.call_depth -= 1;
        self.locals = callers;
        result
    }

    fn definition(&self, name: &Name) -> Option<&'a DefinitionKind> {
        self.program.definitions.get(name).map(|definition| &definition.node)
    }
}
