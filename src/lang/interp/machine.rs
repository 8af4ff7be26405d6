//! The meaning of statements.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::input::Input;
use super::run::{End, Run};
use super::state::{Indices, State};
use super::trace::{Action, Trace};
use crate::lang::budget::{Deadline, OutOfTime, Ticker};
use crate::lang::int::Int;
use crate::lang::source::Span;
use crate::lang::syntax::ast::{
    Assign, BinaryOp, Block, DefinitionKind, Expr, ForHeader, Name, OUT, Place, Program, Spanned,
    Stmt, StmtKind,
};

pub(super) struct Machine<'a> {
    pub(super) program: &'a Program,
    pub(super) input: &'a Input,
    pub(super) reads: Option<&'a mut Input>,
    pub(super) trace: Option<&'a mut Trace>,
    pub(super) state: State,
    pub(super) constants: FxHashMap<&'a Name, Int>,
    /// The parameters, `var`s and quantified names of the calls in progress.
    pub(super) locals: Vec<(&'a Name, Int)>,
    /// Where those of the innermost call start.
    pub(super) frame: usize,
    /// The definitions called so far.
    pub(super) callees: IndexMap<&'a Name, Callee<'a>, FxBuildHasher>,
    pub(super) stack_segments: usize,
    pub(super) call_depth: usize,
    pub(super) steps: u64,
    fuel: u64,
    pub(super) deadline: Deadline,
    ticker: Ticker,
}

pub(super) struct Callee<'a> {
    pub(super) definition: &'a DefinitionKind,
    pub(super) vars: Vec<&'a Name>,
    pub(super) calls_in_progress: usize,
}

/// Where control goes after a statement.
pub(super) enum Flow {
    Next,
    Break,
    Continue,
    Return(Option<Int>),
}

impl From<OutOfTime> for End {
    fn from(_: OutOfTime) -> End {
        End::OutOfTime
    }
}

impl<'a> Machine<'a> {
    pub(super) fn new(
        program: &'a Program,
        input: &'a Input,
        fuel: u64,
        deadline: Deadline,
        reads: Option<&'a mut Input>,
    ) -> Machine<'a> {
        Machine {
            program,
            input,
            reads,
            trace: None,
            state: State::default(),
            constants: FxHashMap::default(),
            locals: Vec::new(),
            frame: 0,
            callees: IndexMap::default(),
            stack_segments: 0,
            call_depth: 0,
            steps: 0,
            fuel,
            deadline,
            ticker: deadline.ticker(),
        }
    }

    pub(super) fn run(mut self) -> Run {
        let Program { requires, body, .. } = self.program;
        let flow = requires
            .iter()
            .try_for_each(|line| self.demand(line, End::AssumeFailed(line.span)))
            .and_then(|()| self.block(body));
        if let Ok(Flow::Return(Some(value))) = &flow {
            self.state.set_cell(&Name::new_static(OUT), [Int::ZERO].into(), value.clone());
        }
        Run { end: flow.err().unwrap_or(End::Finished), steps: self.steps, state: self.state }
    }

    pub(super) fn step(&mut self) -> Result<(), End> {
        self.steps += 1;
        Ok(self.ticker.tick()?)
    }

    /// `span` is that of the form that is about to repeat.
    pub(super) fn check_fuel(&self, span: Span) -> Result<(), End> {
        if self.steps >= self.fuel { Err(End::OutOfFuel(span)) } else { Ok(()) }
    }

    pub(super) fn block(&mut self, body: &'a [Stmt]) -> Result<Flow, End> {
        for stmt in body {
            match self.statement(stmt)? {
                Flow::Next => {}
                jump => return Ok(jump),
            }
        }
        Ok(Flow::Next)
    }

    /// Most arms are one call, which keeps the frame small: recursion stacks up many of them.
    fn statement(&mut self, stmt: &'a Stmt) -> Result<Flow, End> {
        self.step()?;
        let next = |()| Flow::Next;
        match &stmt.node {
            StmtKind::Assign(assign) => self.assign(assign, stmt.span).map(next),
            StmtKind::Skip | StmtKind::Hole => Ok(Flow::Next),
            StmtKind::Block(body) => self.block(body),
            StmtKind::If { cond, then, otherwise } => {
                let taken = if self.test(cond)? { Some(then) } else { otherwise.as_ref() };
                taken.map_or(Ok(Flow::Next), |body| self.block(body))
            }
            StmtKind::While { cond, body } => match self.test(cond)? {
                true => self.repeat(stmt.span, body, None, Some(cond)),
                false => Ok(Flow::Next),
            },
            StmtKind::DoWhile { body, cond } => self.repeat(stmt.span, body, None, Some(cond)),
            StmtKind::For { header, body } => self.for_loop(stmt.span, header, body),
            StmtKind::Break => Ok(self.jump(stmt.span, Flow::Break)),
            StmtKind::Continue => Ok(self.jump(stmt.span, Flow::Continue)),
            StmtKind::Return(value) => {
                self.optional(value.as_ref()).map(|value| self.jump(stmt.span, Flow::Return(value)))
            }
            StmtKind::Assume(cond) => self.demand(cond, End::AssumeFailed(stmt.span)).map(next),
            StmtKind::Assert(cond) => self.demand(cond, End::AssertFailed(stmt.span)).map(next),
            StmtKind::Call { name, args } => self.call(name, args).map(|_| Flow::Next),
            StmtKind::Var { name, value } => self
                .optional(value.as_ref())
                .map(|value| self.store_scalar(name, value.unwrap_or_default()))
                .map(|()| self.note(stmt.span, || Action::Assign))
                .map(next),
        }
    }

    /// Ends the run in this way unless the condition holds.
    fn demand(&mut self, cond: &'a Expr, otherwise: End) -> Result<(), End> {
        if self.test(cond)? { Ok(()) } else { Err(otherwise) }
    }

    fn for_loop(
        &mut self,
        span: Span,
        header: &'a ForHeader,
        body: &'a Block,
    ) -> Result<Flow, End> {
        header.init.as_ref().map_or(Ok(()), |init| self.assign(init, init.span))?;
        let cond = header.cond.as_ref();
        match cond.map_or(Ok(true), |cond| self.test(cond))? {
            true => self.repeat(span, body, header.step.as_ref(), cond),
            false => Ok(Flow::Next),
        }
    }

    /// Runs a loop from the start of its body.
    fn repeat(
        &mut self,
        span: Span,
        body: &'a Block,
        step: Option<&'a Spanned<Assign>>,
        cond: Option<&'a Expr>,
    ) -> Result<Flow, End> {
        loop {
            self.check_fuel(span)?;
            self.step()?;
            match self.block(body)? {
                Flow::Next | Flow::Continue => {}
                Flow::Break => return Ok(Flow::Next),
                leave @ Flow::Return(_) => return Ok(leave),
            }
            step.map_or(Ok(()), |step| self.assign(step, step.span))?;
            if !cond.map_or(Ok(true), |cond| self.test(cond))? {
                return Ok(Flow::Next);
            }
        }
    }

    #[inline(never)]
    fn assign(&mut self, assign: &'a Assign, span: Span) -> Result<(), End> {
        match assign {
            Assign::Set(place, value) if place.indices.is_empty() => {
                let value = self.eval(value)?;
                self.store_scalar(&place.name, value);
                Ok(())
            }
            Assign::Set(place, value) => {
                let indices = self.eval_all(&place.indices)?;
                let value = self.eval(value)?;
                self.store_cell(&place.name, indices, value);
                Ok(())
            }
            Assign::Update(place, op, operand) => self.update(place, *op, Some(operand)),
            Assign::Increment(place) => self.update(place, BinaryOp::Add, None),
            Assign::Decrement(place) => self.update(place, BinaryOp::Sub, None),
            Assign::Simultaneous(pairs) => self.simultaneous(pairs),
        }?;
        self.note(span, || Action::Assign);
        Ok(())
    }

    /// With no operand, the operand is 1.
    fn update(
        &mut self,
        place: &'a Place,
        op: BinaryOp,
        operand: Option<&'a Expr>,
    ) -> Result<(), End> {
        let changed = |machine: &mut Self, old: Int| {
            let operand = machine.optional(operand)?.unwrap_or(Int::ONE);
            machine.apply(op, &old, &operand)
        };
        if place.indices.is_empty() {
            let old = self.name(&place.name)?;
            let value = changed(self, old)?;
            self.store_scalar(&place.name, value);
        } else {
            let indices: Indices = self.eval_all(&place.indices)?;
            let old = self.cell(&place.name, &indices);
            let value = changed(self, old)?;
            self.store_cell(&place.name, indices, value);
        }
        Ok(())
    }

    fn simultaneous(&mut self, pairs: &'a [(Place, Expr)]) -> Result<(), End> {
        let mut writes: Vec<(_, Indices, _)> = Vec::with_capacity(pairs.len());
        for (place, _) in pairs {
            writes.push((&place.name, self.eval_all(&place.indices)?, Int::ZERO));
        }
        for ((_, value), write) in pairs.iter().zip(&mut writes) {
            write.2 = self.eval(value)?;
        }
        for (name, indices, value) in writes {
            match indices.is_empty() {
                true => self.store_scalar(name, value),
                false => self.store_cell(name, indices, value),
            }
        }
        Ok(())
    }

    fn store_cell(&mut self, name: &Name, indices: Indices, value: Int) {
        self.note_write(name, &indices, &value);
        self.state.set_cell(name, indices, value);
    }

    fn store_scalar(&mut self, name: &Name, value: Int) {
        self.note_write(name, &[], &value);
        match self.locals[self.frame..].iter_mut().rfind(|(local, _)| *local == name) {
            Some((_, old)) => *old = value,
            None => self.state.set_scalar(name, value),
        }
    }
}
