//! The meaning of statements.

use rustc_hash::FxHashMap;

use super::input::Input;
use super::run::{End, Run};
use super::state::State;
use crate::lang::budget::{Deadline, OutOfTime, Ticker};
use crate::lang::int::Int;
use crate::lang::source::Span;
use crate::lang::syntax::ast::{
    Assign, BinaryOp, Block, Expr, Ident, Name, Place, Program, Stmt, StmtKind,
};
use crate::lang::syntax::parts::blocks;

pub(super) struct Machine<'a> {
    pub(super) program: &'a Program,
    pub(super) input: &'a Input,
    pub(super) reads: Option<&'a mut Input>,
    pub(super) state: State,
    pub(super) constants: FxHashMap<&'a Name, Int>,
    /// The parameters and `var`s of the innermost call.
    pub(super) locals: Vec<(&'a Name, Int)>,
    /// The `var`s of each procedure called so far.
    vars: FxHashMap<&'a Name, Vec<&'a Name>>,
    pub(super) call_depth: usize,
    pub(super) steps: u64,
    fuel: u64,
    pub(super) deadline: Deadline,
    ticker: Ticker,
}

/// Where control goes after a statement.
enum Flow {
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
            state: State::default(),
            constants: FxHashMap::default(),
            locals: Vec::new(),
            vars: FxHashMap::default(),
            call_depth: 0,
            steps: 0,
            fuel,
            deadline,
            ticker: deadline.ticker(),
        }
    }

    pub(super) fn run(mut self) -> Run {
        let flow = self.block(&self.program.body);
        if let Ok(Flow::Return(Some(value))) = &flow {
            self.state.set_cell(&Name::new_static("out"), Int::ZERO, value.clone());
        }
        Run { end: flow.err().unwrap_or(End::Finished), steps: self.steps, state: self.state }
    }

    pub(super) fn step(&mut self) -> Result<(), End> {
        self.steps += 1;
        Ok(self.ticker.tick()?)
    }

    fn block(&mut self, body: &'a [Stmt]) -> Result<Flow, End> {
        for stmt in body {
            match self.statement(stmt)? {
                Flow::Next => {}
                jump => return Ok(jump),
            }
        }
        Ok(Flow::Next)
    }

    fn statement(&mut self, stmt: &'a Stmt) -> Result<Flow, End> {
        self.step()?;
        match &stmt.node {
            StmtKind::Assign(assign) => self.assign(assign)?,
            StmtKind::Skip | StmtKind::Hole => {}
            StmtKind::Block(body) => return self.block(body),
            StmtKind::If { cond, then, otherwise } => {
                let taken = if self.holds(cond)? { Some(then) } else { otherwise.as_ref() };
                return taken.map_or(Ok(Flow::Next), |body| self.block(body));
            }
            StmtKind::While { cond, body } => {
                if self.holds(cond)? {
                    return self.repeat(stmt.span, body, None, Some(cond));
                }
            }
            StmtKind::DoWhile { body, cond } => {
                return self.repeat(stmt.span, body, None, Some(cond));
            }
            StmtKind::For { header, body } => {
                header.init.as_ref().map_or(Ok(()), |init| self.assign(init))?;
                let cond = header.cond.as_ref();
                if cond.map_or(Ok(true), |cond| self.holds(cond))? {
                    return self.repeat(stmt.span, body, header.step.as_deref(), cond);
                }
            }
            StmtKind::Break => return Ok(Flow::Break),
            StmtKind::Continue => return Ok(Flow::Continue),
            StmtKind::Return(value) => return Ok(Flow::Return(self.optional(value.as_ref())?)),
            StmtKind::Assume(cond) => {
                if !self.holds(cond)? {
                    return Err(End::AssumeFailed(stmt.span));
                }
            }
            StmtKind::Call { name, args } => drop(self.call(name, args)?),
            StmtKind::Var { name, value } => {
                let value = self.optional(value.as_ref())?.unwrap_or_default();
                self.store(name, None, value);
            }
        }
        Ok(Flow::Next)
    }

    /// Runs a loop from the start of its body.
    fn repeat(
        &mut self,
        span: Span,
        body: &'a Block,
        step: Option<&'a Assign>,
        cond: Option<&'a Expr>,
    ) -> Result<Flow, End> {
        loop {
            if self.steps >= self.fuel {
                return Err(End::OutOfFuel(span));
            }
            self.step()?;
            match self.block(body)? {
                Flow::Next | Flow::Continue => {}
                Flow::Break => return Ok(Flow::Next),
                leave @ Flow::Return(_) => return Ok(leave),
            }
            step.map_or(Ok(()), |step| self.assign(step))?;
            if !cond.map_or(Ok(true), |cond| self.holds(cond))? {
                return Ok(Flow::Next);
            }
        }
    }

    fn assign(&mut self, assign: &'a Assign) -> Result<(), End> {
        match assign {
            Assign::Set(place, value) => {
                let index = self.optional(place.index.as_deref())?;
                let value = self.eval(value)?;
                self.store(&place.name, index, value);
            }
            Assign::Update(place, op, operand) => {
                let operand = self.eval(operand)?;
                self.update(place, *op, &operand)?;
            }
            Assign::Increment(place) => self.update(place, BinaryOp::Add, &Int::ONE)?,
            Assign::Decrement(place) => self.update(place, BinaryOp::Sub, &Int::ONE)?,
            Assign::Simultaneous(pairs) => {
                let mut writes = Vec::with_capacity(pairs.len());
                for (place, value) in pairs {
                    let index = self.optional(place.index.as_deref())?;
                    writes.push((&place.name, index, self.eval(value)?));
                }
                writes.into_iter().for_each(|(name, index, value)| self.store(name, index, value));
            }
        }
        Ok(())
    }

    fn update(&mut self, place: &'a Place, op: BinaryOp, operand: &Int) -> Result<(), End> {
        let index = self.optional(place.index.as_deref())?;
        let old = match &index {
            Some(index) => self.cell(&place.name, index),
            None => self.name(&place.name)?,
        };
        let value = self.apply(op, &old, operand)?;
        self.store(&place.name, index, value);
        Ok(())
    }

    fn store(&mut self, name: &Name, index: Option<Int>, value: Int) {
        if let Some(index) = index {
            self.state.set_cell(name, index, value);
        } else if let Some((_, old)) = self.locals.iter_mut().find(|(local, _)| *local == name) {
            *old = value;
        } else {
            self.state.set_scalar(name, value);
        }
    }

    /// Runs a procedure's body, once its parameters are the locals.
    pub(super) fn procedure(&mut self, name: &'a Ident, body: &'a Block) -> Result<Int, End> {
        let vars = self.vars.entry(name).or_insert_with(|| {
            let mut vars = Vec::new();
            collect_vars(body, &mut vars);
            vars
        });
        self.locals.extend(vars.iter().map(|var| (*var, Int::ZERO)));
        Ok(match self.block(body)? {
            Flow::Return(Some(value)) => value,
            _ => Int::ZERO,
        })
    }
}

fn collect_vars<'a>(body: &'a [Stmt], vars: &mut Vec<&'a Name>) {
    for stmt in body {
        if let StmtKind::Var { name, .. } = &stmt.node {
            vars.push(name);
        }
        blocks(stmt).for_each(|body| collect_vars(body, vars));
    }
}
