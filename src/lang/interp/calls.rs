//! The meaning of calls, and the stack that recursion needs.

use std::mem;

use super::machine::{Callee, Flow, Machine};
use super::run::End;
use crate::lang::budget::MAX_CALL_DEPTH;
use crate::lang::int::Int;
use crate::lang::syntax::ast::{DefinitionKind, Expr, Ident, StmtKind};
use crate::lang::syntax::parts::each_statement;

/// Stack enough for one body that is nested to the limit, even in a debug build.
const STACK_FOR_ONE_CALL: usize = 32 << 20;
/// This many calls fit the stack that every entry point reserves.
const SHALLOW: usize = 3;
/// Deeper calls add stack in segments of this size. Pages that are never touched cost nothing.
const SEGMENT: usize = 256 << 20;
/// Only recursion from inside hundreds of nested forms uses these up before [`MAX_CALL_DEPTH`].
const MAX_SEGMENTS: usize = 4;

impl<'a> Machine<'a> {
    pub(super) fn call(&mut self, name: &'a Ident, args: &'a [Expr]) -> Result<Int, End> {
        let args = self.eval_all::<[Int; 3]>(args)?;
        let Some(callee) = self.callee(name) else {
            let value = self.input.call(name, &args);
            if let Some(reads) = &mut self.reads {
                reads.set_call(name.node.clone(), args.into_vec(), value.clone());
            }
            return Ok(value);
        };
        let callers_frame = self.enter(name, callee, args.into_iter())?;
        let definition = self.callees[callee].definition;
        self.note_call(name, definition);
        let is_short_of_stack = self.call_depth > SHALLOW
            && stacker::remaining_stack().is_none_or(|left| left < STACK_FOR_ONE_CALL);
        let value = match is_short_of_stack {
            true => self.body_on_a_new_segment(name, definition),
            false => self.body(definition),
        }?;
        self.locals.truncate(mem::replace(&mut self.frame, callers_frame));
        self.callees[callee].calls_in_progress -= 1;
        self.call_depth -= 1;
        Ok(value)
    }

    /// The definition's position in `callees`. `None` for an uninterpreted function.
    fn callee(&mut self, name: &'a Ident) -> Option<usize> {
        self.callees.get_index_of(&name.node).or_else(|| {
            let definition = &self.program.definitions.get(&name.node)?.node;
            let mut vars = Vec::new();
            if let DefinitionKind::Proc { body, .. } = definition {
                each_statement(body, &mut |stmt| {
                    if let StmtKind::Var { name, .. } = &stmt.node {
                        vars.push(&name.node);
                    }
                });
            }
            Some(
                self.callees.insert_full(name, Callee { definition, vars, calls_in_progress: 0 }).0,
            )
        })
    }

    /// Starts a frame with the parameters and `var`s, and gives the start of the caller's.
    fn enter(
        &mut self,
        name: &Ident,
        callee: usize,
        args: impl Iterator<Item = Int>,
    ) -> Result<usize, End> {
        if self.callees[callee].calls_in_progress > 0 {
            self.check_fuel(name.span)?;
        }
        if self.call_depth == MAX_CALL_DEPTH {
            return Err(End::OutOfFuel(name.span));
        }
        self.step()?;
        self.call_depth += 1;
        let Callee { definition, vars, calls_in_progress } = &mut self.callees[callee];
        *calls_in_progress += 1;
        let frame = self.locals.len();
        self.locals.extend(definition.params().iter().map(|param| &param.node).zip(args));
        self.locals.extend(vars.iter().map(|var| (*var, Int::ZERO)));
        Ok(mem::replace(&mut self.frame, frame))
    }

    fn body(&mut self, definition: &'a DefinitionKind) -> Result<Int, End> {
        match definition {
            DefinitionKind::Const { value: body, .. } | DefinitionKind::Fn { body, .. } => {
                self.eval(body)
            }
            DefinitionKind::Proc { body, .. } => match self.block(body)? {
                Flow::Return(Some(value)) => Ok(value),
                _ => Ok(Int::ZERO),
            },
        }
    }

    #[cold]
    fn body_on_a_new_segment(
        &mut self,
        name: &Ident,
        definition: &'a DefinitionKind,
    ) -> Result<Int, End> {
        if self.stack_segments == MAX_SEGMENTS {
            return Err(End::OutOfFuel(name.span));
        }
        self.stack_segments += 1;
        let value = stacker::grow(SEGMENT, || self.body(definition));
        self.stack_segments -= 1;
        value
    }
}
