//! The meaning of expressions.

use std::mem;

use smallvec::{Array, SmallVec};

use super::machine::Machine;
use super::run::End;
use super::state::Indices;
use crate::lang::budget::MAX_VALUE_BITS;
use crate::lang::int::Int;
use crate::lang::source::Span;
use crate::lang::syntax::ast::{
    BinaryOp, DefinitionKind, Expr, ExprKind, Name, Quantified, Quantifier, UnaryOp,
};

impl<'a> Machine<'a> {
    pub(super) fn holds(&mut self, cond: &'a Expr) -> Result<bool, End> {
        Ok(!self.eval(cond)?.is_zero())
    }

    pub(super) fn optional(&mut self, expr: Option<&'a Expr>) -> Result<Option<Int>, End> {
        expr.map(|expr| self.eval(expr)).transpose()
    }

    /// From left to right.
    pub(super) fn eval_all<A: Array<Item = Int>>(
        &mut self,
        exprs: &'a [Expr],
    ) -> Result<SmallVec<A>, End> {
        let mut values = SmallVec::new();
        for expr in exprs {
            values.push(self.eval(expr)?);
        }
        Ok(values)
    }

    /// Each arm is one call, which keeps the frame small: recursion stacks up many of them.
    pub(super) fn eval(&mut self, expr: &'a Expr) -> Result<Int, End> {
        match &expr.node {
            ExprKind::Int(value) => Ok(value.clone()),
            ExprKind::Bool(value) => Ok(Int::from(*value)),
            ExprKind::Text(text) => Ok(Int::from_text(text)),
            ExprKind::Name(name) => self.name(name),
            ExprKind::Cell(name, indices) => self.indexed(name, indices),
            ExprKind::Call(name, args) => self.call(name, args),
            ExprKind::Unary(UnaryOp::Negate, operand) => self.eval(operand).map(|value| -&value),
            ExprKind::Unary(UnaryOp::Not, operand) => {
                self.holds(operand).map(|holds| Int::from(!holds))
            }
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right),
            ExprKind::Conditional(cond, then, otherwise) => {
                let taken = if self.holds(cond)? { then } else { otherwise };
                self.eval(taken)
            }
            ExprKind::Quantified(parts) => self.quantified(parts, expr.span),
        }
    }

    fn indexed(&mut self, name: &Name, indices: &'a [Expr]) -> Result<Int, End> {
        if let [index] = indices {
            let index = self.eval(index)?;
            return Ok(self.cell(name, &[index]));
        }
        let indices: Indices = self.eval_all(indices)?;
        Ok(self.cell(name, &indices))
    }

    fn binary(&mut self, op: BinaryOp, left: &'a Expr, right: &'a Expr) -> Result<Int, End> {
        let left = self.eval(left)?;
        match (op, left.is_zero()) {
            (BinaryOp::And, true) => Ok(Int::ZERO),
            (BinaryOp::Or, false) | (BinaryOp::Implies, true) => Ok(Int::ONE),
            _ => {
                let right = self.eval(right)?;
                self.apply(op, &left, &right)
            }
        }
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
            BinaryOp::Implies => Int::from(left.is_zero() || !right.is_zero()),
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
        let local = self.locals[self.frame..].iter().rfind(|(local, _)| *local == name);
        let known = local.map(|(_, value)| value).or_else(|| self.state.scalars.get(name));
        if let Some(value) = known.or_else(|| self.constants.get(name)) {
            return Ok(value.clone());
        }
        let definition = self.program.definitions.get(name).map(|definition| &definition.node);
        if let Some(DefinitionKind::Const { value, .. }) = definition {
            return self.constant(name, value);
        }
        let value = self.input.scalar(name);
        if let Some(reads) = &mut self.reads {
            reads.set_scalar(name.clone(), value.clone());
        }
        Ok(value)
    }

    fn constant(&mut self, name: &'a Name, value: &'a Expr) -> Result<Int, End> {
        // No checked program has a circle of constants, but a mixture of two versions can.
        self.constants.insert(name, Int::ZERO);
        let callers_frame = mem::replace(&mut self.frame, self.locals.len());
        let value = self.eval(value)?;
        self.frame = callers_frame;
        self.constants.insert(name, value.clone());
        Ok(value)
    }

    pub(super) fn cell(&mut self, name: &Name, indices: &[Int]) -> Int {
        if let Some(value) = self.state.written_cell(name, indices) {
            return value.clone();
        }
        let value = self.input.cell_at(name, indices);
        if let Some(reads) = &mut self.reads {
            reads.set_cell_at(name.clone(), indices.to_vec(), value.clone());
        }
        value
    }

    #[inline(never)]
    fn quantified(&mut self, parts: &'a Quantified, span: Span) -> Result<Int, End> {
        let (mut next, high) = (self.eval(&parts.low)?, self.eval(&parts.high)?);
        let decisive = parts.quantifier == Quantifier::Exists;
        while !self.apply(BinaryOp::Lt, &next, &high)?.is_zero() {
            self.check_fuel(span)?;
            self.step()?;
            self.locals.push((&parts.name, next.clone()));
            let holds = self.holds(&parts.body)?;
            self.locals.pop();
            if holds == decisive {
                return Ok(Int::from(decisive));
            }
            next = self.apply(BinaryOp::Add, &next, &Int::ONE)?;
        }
        Ok(Int::from(!decisive))
    }
}
