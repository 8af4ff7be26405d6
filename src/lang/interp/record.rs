//! Records the steps of a run, if a trace was asked for.

use super::input::Slot;
use super::machine::{Flow, Machine};
use super::run::End;
use super::trace::{Action, Change, Event, MAX_TRACED_STEPS};
use crate::lang::int::Int;
use crate::lang::source::Span;
use crate::lang::syntax::ast::{DefinitionKind, Expr, Ident, Name, OUT};

impl<'a> Machine<'a> {
    /// Evaluates the condition of a statement.
    #[inline]
    pub(super) fn test(&mut self, cond: &'a Expr) -> Result<bool, End> {
        let holds = self.holds(cond)?;
        self.note(cond.span, || Action::Test(holds));
        Ok(holds)
    }

    /// Outside a procedure, `return` with a value is also a write.
    #[inline]
    pub(super) fn jump(&mut self, span: Span, flow: Flow) -> Flow {
        match &flow {
            Flow::Return(Some(value)) if self.trace.is_some() && self.call_depth == 0 => {
                self.record_write(&OUT.into(), &[Int::ZERO], value);
                self.record(span, Action::Assign);
            }
            _ => self.note(span, || Action::Jump),
        }
        flow
    }

    /// Notes that a procedure has been entered, with its parameters.
    #[inline]
    pub(super) fn note_call(&mut self, name: &Ident, definition: &DefinitionKind) {
        if let (Some(_), DefinitionKind::Proc { params, .. }) = (&self.trace, definition) {
            let bound = self.locals[self.frame..][..params.len()].to_vec();
            bound.iter().for_each(|(param, value)| self.record_write(param, &[], value));
            self.record(name.span, Action::Call(name.node.clone()));
        }
    }

    #[inline]
    pub(super) fn note_write(&mut self, name: &Name, indices: &[Int], value: &Int) {
        if self.trace.is_some() {
            self.record_write(name, indices, value);
        }
    }

    #[cold]
    fn record_write(&mut self, name: &Name, indices: &[Int], value: &Int) {
        let is_private =
            indices.is_empty() && self.locals[self.frame..].iter().any(|(own, _)| *own == name);
        let slot = match indices {
            [] => Slot::Scalar(name.clone()),
            _ => Slot::Cell(name.clone(), indices.to_vec()),
        };
        if let Some(trace) = &mut self.trace {
            trace.size += indices.iter().chain([value]).map(|it| it.bits() / 256).sum::<u64>();
            trace.pending.push(Change { slot, is_private, value: value.clone() });
        }
    }

    /// Ends a step, with the writes since the last.
    #[inline]
    pub(super) fn note(&mut self, span: Span, action: impl FnOnce() -> Action) {
        if self.trace.is_some() {
            self.record(span, action());
        }
    }

    #[cold]
    fn record(&mut self, span: Span, action: Action) {
        let Some(trace) = &mut self.trace else { return };
        let changes = std::mem::take(&mut trace.pending);
        trace.size += 1;
        if trace.size > MAX_TRACED_STEPS {
            trace.is_cut = true;
            self.trace = None;
        } else {
            trace.events.push(Event { span, action, changes });
        }
    }
}
