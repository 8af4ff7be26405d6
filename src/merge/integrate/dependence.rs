//! The program dependence graph of one version, over its statements as written.
//!
//! No proof rests on it, so it may be coarse: a jump governs all that can follow it, and
//! a procedure may read and write every name that it mentions.

use std::collections::{BTreeMap, BTreeSet};

use crate::lang::budget::{Deadline, OutOfTime, Ticker, with_deep_stack};
use crate::lang::diff::blocks;
use crate::lang::int::Int;
use crate::lang::source::Span;
use crate::lang::syntax::ast::{
    Assign, DefinitionKind, Expr, ExprKind, Name, Place, Program, Stmt, StmtKind,
};

/// For each statement and definition, those on which it depends directly.
pub(super) type Graph = BTreeMap<Span, BTreeSet<Span>>;

/// A name, and the indices if it is a cell whose indices are literals.
pub(super) type Location = (Name, Option<Vec<Int>>);
/// The statements whose writes may be the last to each location.
type Reaching = BTreeMap<Location, BTreeSet<Span>>;

/// Written by `return`, `assume` and `assert`, and read by every statement. No program can use the name.
const RUNNING: Location = (Name::new_static("<running>"), None);
/// Likewise for `break` and `continue`, up to the end of their loop.
const ITERATING: Location = (Name::new_static("<iterating>"), None);

pub(super) fn graph(program: &Program, deadline: Deadline) -> Result<Graph, OutOfTime> {
    let mut builder = Builder { program, graph: Graph::new(), ticker: deadline.ticker() };
    let mut reaching = Reaching::new();
    for (name, definition) in &program.definitions {
        builder.graph.insert(definition.span, BTreeSet::new());
        reaching.insert((name.clone(), None), BTreeSet::from([definition.span]));
    }
    builder.statements(&program.body, None, &mut reaching)?;
    Ok(builder.graph)
}

struct Builder<'a> {
    program: &'a Program,
    graph: Graph,
    ticker: Ticker,
}

impl Builder<'_> {
    fn statements(
        &mut self,
        stmts: &[Stmt],
        parent: Option<Span>,
        reaching: &mut Reaching,
    ) -> Result<(), OutOfTime> {
        for stmt in stmts {
            self.ticker.tick()?;
            let is_loop = is_loop(stmt);
            let outer_jumps =
                is_loop.then(|| reaching.get(&ITERATING).cloned().unwrap_or_default());
            if is_loop {
                self.add_all_writes(stmt, reaching)?;
            }
            let effects = Effects::of(stmt, self.program);
            let mut sources = BTreeSet::from_iter(parent);
            for (name, index) in effects.reads.iter().chain([&RUNNING, &ITERATING]) {
                let named =
                    reaching.range((name.clone(), None)..).take_while(|(at, _)| at.0 == *name);
                let aliases =
                    named.filter(|(at, _)| index.is_none() || at.1.is_none() || at.1 == *index);
                sources.extend(aliases.flat_map(|(_, writers)| writers));
            }
            self.graph.insert(stmt.span, sources);
            for (location, overwrites) in effects.writes {
                let writers = reaching.entry(location).or_default();
                if overwrites && !is_loop {
                    writers.clear();
                }
                writers.insert(stmt.span);
            }

            let branches: Vec<_> = blocks(stmt).collect();
            if let Some(outer_jumps) = outer_jumps {
                self.statements(branches[0], Some(stmt.span), &mut reaching.clone())?;
                reaching.insert(ITERATING, outer_jumps);
            } else if let StmtKind::Block(body) = &stmt.node {
                self.statements(body, Some(stmt.span), reaching)?;
            } else if let [then, otherwise @ ..] = branches.as_slice() {
                let mut after_then = reaching.clone();
                self.statements(then, Some(stmt.span), &mut after_then)?;
                for block in otherwise {
                    self.statements(block, Some(stmt.span), reaching)?;
                }
                for (location, writers) in after_then {
                    reaching.entry(location).or_default().extend(writers);
                }
            }
        }
        Ok(())
    }

    /// Any write in a loop may reach the start of an iteration, and the loop's end.
    fn add_all_writes(&mut self, stmt: &Stmt, reaching: &mut Reaching) -> Result<(), OutOfTime> {
        self.ticker.tick()?;
        for (location, _) in Effects::of(stmt, self.program).writes {
            reaching.entry(location).or_default().insert(stmt.span);
        }
        blocks(stmt)
            .flat_map(|block| block.iter())
            .try_for_each(|s| self.add_all_writes(s, reaching))
    }
}

/// What a statement reads and writes outside its blocks.
pub(super) struct Effects<'a> {
    program: &'a Program,
    pub(super) reads: BTreeSet<Location>,
    /// Each with whether it certainly replaces the old value.
    pub(super) writes: Vec<(Location, bool)>,
    calls: usize,
}

impl<'a> Effects<'a> {
    pub(super) fn of(stmt: &Stmt, program: &'a Program) -> Self {
        let mut effects = Effects { program, reads: BTreeSet::new(), writes: Vec::new(), calls: 0 };
        effects.header(stmt);
        effects
    }

    fn header(&mut self, stmt: &Stmt) {
        match &stmt.node {
            StmtKind::Assign(assign) => self.assign(assign),
            StmtKind::If { cond, .. }
            | StmtKind::While { cond, .. }
            | StmtKind::DoWhile { cond, .. } => {
                self.expr(cond);
            }
            StmtKind::For { header, .. } => {
                header.init.iter().chain(&header.step).for_each(|assign| self.assign(assign));
                header.cond.iter().for_each(|cond| self.expr(cond));
            }
            StmtKind::Break | StmtKind::Continue if self.calls == 0 => {
                self.writes.push((ITERATING, false));
            }
            StmtKind::Return(value) => {
                value.iter().for_each(|value| self.expr(value));
                self.writes.extend((self.calls == 0).then_some((RUNNING, false)));
            }
            StmtKind::Assume(cond) | StmtKind::Assert(cond) => {
                self.expr(cond);
                self.writes.push((RUNNING, false));
            }
            StmtKind::Call { name, args } => self.call(name, args),
            StmtKind::Var { name, value } => {
                value.iter().for_each(|value| self.expr(value));
                self.writes.extend((self.calls == 0).then(|| ((name.node.clone(), None), true)));
            }
            _ => {}
        }
    }

    fn assign(&mut self, assign: &Assign) {
        match assign {
            Assign::Set(place, value) => self.write(place, Some(value), false),
            Assign::Update(place, _, value) => self.write(place, Some(value), true),
            Assign::Increment(place) | Assign::Decrement(place) => self.write(place, None, true),
            Assign::Simultaneous(pairs) => {
                pairs.iter().for_each(|(place, value)| self.write(place, Some(value), false));
            }
        }
    }

    fn write(&mut self, place: &Place, value: Option<&Expr>, reads_old_value: bool) {
        place.indices.iter().chain(value).for_each(|expr| self.expr(expr));
        let location = (place.name.node.clone(), literal(&place.indices));
        let overwrites = self.calls == 0 && (place.indices.is_empty() || location.1.is_some());
        self.reads.extend(reads_old_value.then(|| location.clone()));
        self.writes.push((location, overwrites));
    }

    fn expr(&mut self, expr: &Expr) {
        match &expr.node {
            ExprKind::Name(name) => self.call(name, &[]),
            ExprKind::Cell(name, indices) => {
                self.reads.insert((name.node.clone(), literal(indices)));
                indices.iter().for_each(|index| self.expr(index));
            }
            ExprKind::Call(name, args) => self.call(name, args),
            _ => expr.each_operand(|operand| self.expr(operand)),
        }
    }

    /// Reads a name, and on first meeting a definition, all that is in it.
    fn call(&mut self, name: &Name, args: &[Expr]) {
        args.iter().for_each(|arg| self.expr(arg));
        let is_new = self.reads.insert((name.clone(), None));
        let Some(definition) = self.program.definitions.get(name).filter(|_| is_new) else {
            return;
        };
        self.calls += 1;
        // No limit bounds the length of a circle of recursive definitions.
        with_deep_stack(|| match &definition.node {
            DefinitionKind::Const { value: body, .. } | DefinitionKind::Fn { body, .. } => {
                self.expr(body)
            }
            DefinitionKind::Proc { body, .. } => self.body(body),
        });
        self.calls -= 1;
    }

    fn body(&mut self, stmts: &[Stmt]) {
        for stmt in stmts {
            self.header(stmt);
            blocks(stmt).for_each(|block| self.body(block));
        }
    }
}

pub(super) fn is_loop(stmt: &Stmt) -> bool {
    matches!(stmt.node, StmtKind::While { .. } | StmtKind::DoWhile { .. } | StmtKind::For { .. })
}

fn literal(indices: &[Expr]) -> Option<Vec<Int>> {
    let values = indices.iter().map(|index| match &index.node {
        ExprKind::Int(value) => Some(value.clone()),
        _ => None,
    });
    values.collect::<Option<_>>().filter(|_| !indices.is_empty())
}
