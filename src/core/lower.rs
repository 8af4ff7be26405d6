//! Lowers statements: jumps become flags, and procedures are inlined.

use std::ops::BitOr;

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{Block, Expr, Loop, LoopId, LoopName, Operator, Stmt};
use super::names::{Names, Sort, Start, Var};
use super::resolve::Resolver;
use crate::lang::budget::{Deadline, OutOfTime, Ticker};
use crate::lang::scenario::Scenario;
use crate::lang::source::Span;
use crate::lang::syntax::ast::{self, Assign, DefinitionKind, ExprKind, Name, StmtKind};
use crate::lang::version::Version;

/// Runs of statements to be treated as units, and what to make of each once it is program.
pub(crate) struct SharedRuns<'a> {
    /// For each version, from the span of a run's first statement to the run's length.
    pub(crate) runs: [FxHashMap<Span, usize>; 4],
    pub(crate) wrap: &'a mut dyn FnMut(Block) -> Result<Block, OutOfTime>,
}

pub(super) fn lower(
    scenario: &Scenario,
    mut shared: Option<SharedRuns<'_>>,
    deadline: Deadline,
) -> Result<(Names, [Block; 4]), OutOfTime> {
    // Constant indices are first taken to name scalars. Arrays that turn out to have other
    // indices too are kept whole in a second pass.
    let mut whole_arrays = FxHashSet::default();
    loop {
        let taken = |v| scenario.kinds(v).keys().chain(scenario.program(v).definitions.keys());
        let mut names = Names::avoiding(Version::ALL.into_iter().flat_map(taken));
        let mut versions: [Block; 4] = Default::default();
        for version in Version::ALL {
            let program = scenario.program(version);
            let mut lowering = Lowering {
                resolver: Resolver::new(scenario, version, &mut names, &whole_arrays),
                shared: shared.as_mut(),
                loops: 0,
                depth: 0,
                ticker: deadline.ticker(),
            };
            lowering.block(&program.body, &mut versions[version.index()])?;
        }
        let mixed: Vec<Name> = names
            .slots()
            .filter_map(|(_, start)| match start {
                Start::Cell(name, _) => {
                    names.find(&Start::Array(name.clone())).map(|_| name.clone())
                }
                _ => None,
            })
            .collect();
        if mixed.is_empty() {
            return Ok((names, versions));
        }
        whole_arrays.extend(mixed);
    }
}

/// The jumps that may have been taken on the way out of some code.
#[derive(Clone, Copy, Default, PartialEq)]
struct Jumps {
    breaks: bool,
    continues: bool,
    returns: bool,
}

impl BitOr for Jumps {
    type Output = Jumps;
    fn bitor(self, other: Jumps) -> Jumps {
        Jumps {
            breaks: self.breaks || other.breaks,
            continues: self.continues || other.continues,
            returns: self.returns || other.returns,
        }
    }
}

struct Lowering<'a, 'w> {
    resolver: Resolver<'a>,
    shared: Option<&'a mut SharedRuns<'w>>,
    loops: usize,
    /// The loops around this point, within the current procedure.
    depth: usize,
    ticker: Ticker,
}

impl Lowering<'_, '_> {
    fn loop_flag(&mut self, stem: &str) -> Var {
        self.resolver.private(&format!("{stem}{}", self.depth), Sort::Bool)
    }

    fn return_flag(&mut self) -> Var {
        self.resolver.private("returned", Sort::Bool)
    }

    /// The condition that none of the jumps was taken.
    fn unjumped(&mut self, jumps: Jumps) -> Expr {
        let flags = [
            jumps.returns.then(|| self.return_flag()),
            jumps.breaks.then(|| self.loop_flag("broke")),
            jumps.continues.then(|| self.loop_flag("continued")),
        ];
        flags
            .into_iter()
            .flatten()
            .fold(Expr::Bool(true), |all, flag| all.and(Expr::Var(flag).negated()))
    }

    /// Guards stand side by side, not inside each other, so that nesting does not grow.
    fn block(&mut self, mut stmts: &[ast::Stmt], out: &mut Block) -> Result<Jumps, OutOfTime> {
        let mut taken = Jumps::default();
        let mut pending = Block::new();
        while !stmts.is_empty() {
            let (jumps, count) = self.unit(stmts, &mut pending)?;
            stmts = &stmts[count..];
            if jumps != Jumps::default() || stmts.is_empty() {
                out.extend(Stmt::guarded(self.unjumped(taken), std::mem::take(&mut pending)));
                taken = taken | jumps;
            }
        }
        Ok(taken)
    }

    /// Lowers the shared run or the one statement at the front, and says how many that was.
    fn unit(&mut self, stmts: &[ast::Stmt], out: &mut Block) -> Result<(Jumps, usize), OutOfTime> {
        let version = self.resolver.version().index();
        let run = self.shared.as_ref().and_then(|shared| shared.runs[version].get(&stmts[0].span));
        let Some(count) = run.map(|&count| count.clamp(1, stmts.len())) else {
            return Ok((self.statement(&stmts[0], out)?, 1));
        };
        let shared = self.shared.take().expect("a run was found in it");
        let mut body = Block::new();
        let jumps = self.block(&stmts[..count], &mut body)?;
        out.extend((shared.wrap)(body)?);
        self.shared = Some(shared);
        Ok((jumps, count))
    }

    fn statement(&mut self, stmt: &ast::Stmt, out: &mut Block) -> Result<Jumps, OutOfTime> {
        self.ticker.tick()?;
        let none = Jumps::default();
        match &stmt.node {
            StmtKind::Skip | StmtKind::Hole => {}
            StmtKind::Assign(assign) => self.assign(assign, out)?,
            StmtKind::Assume(cond) => out.push(Stmt::Assume(self.resolver.condition(cond))),
            StmtKind::Block(block) => return self.block(block, out),
            StmtKind::If { cond, then, otherwise } => {
                let cond = self.resolver.condition(cond);
                let (mut yes, mut no) = (Block::new(), Block::new());
                let mut jumps = self.block(then, &mut yes)?;
                if let Some(otherwise) = otherwise {
                    jumps = jumps | self.block(otherwise, &mut no)?;
                }
                out.push(Stmt::If(cond, yes, no));
                return Ok(jumps);
            }
            StmtKind::While { cond, body } => {
                return self.repeat(cond.span, Some(cond), body, None, false, out);
            }
            StmtKind::DoWhile { body, cond } => {
                return self.repeat(cond.span, Some(cond), body, None, true, out);
            }
            StmtKind::For { header, body } => {
                if let Some(init) = &header.init {
                    self.assign(init, out)?;
                }
                let keyword = Span { end: stmt.span.start + 3, ..stmt.span };
                let span = header.cond.as_ref().map_or(keyword, |cond| cond.span);
                let step = header.step.as_deref();
                return self.repeat(span, header.cond.as_ref(), body, step, false, out);
            }
            StmtKind::Break => {
                out.push(Stmt::Assign(self.loop_flag("broke"), Expr::Bool(true)));
                return Ok(Jumps { breaks: true, ..none });
            }
            StmtKind::Continue => {
                out.push(Stmt::Assign(self.loop_flag("continued"), Expr::Bool(true)));
                return Ok(Jumps { continues: true, ..none });
            }
            StmtKind::Return(value) => {
                if let Some(value) = value {
                    let value = self.value(value, out)?;
                    out.push(self.resolver.give_back(value));
                }
                out.push(Stmt::Assign(self.return_flag(), Expr::Bool(true)));
                return Ok(Jumps { returns: true, ..none });
            }
            StmtKind::Call { name, args } => {
                self.inline(name, args, out)?;
            }
            StmtKind::Var { name, value } => {
                let value = match value {
                    Some(value) => self.value(value, out)?,
                    None => Expr::Int(0.into()),
                };
                out.push(self.resolver.assign(name, None, value));
            }
        }
        Ok(none)
    }

    fn repeat(
        &mut self,
        span: Span,
        cond: Option<&ast::Expr>,
        source: &[ast::Stmt],
        step: Option<&Assign>,
        at_least_once: bool,
        out: &mut Block,
    ) -> Result<Jumps, OutOfTime> {
        self.loops += 1;
        let id =
            LoopId::Own(LoopName { version: self.resolver.version(), number: self.loops, copy: 1 });
        self.depth += 1;
        let mut cond = cond.map_or(Expr::Bool(true), |cond| self.resolver.condition(cond));
        let mut body = Block::new();
        if at_least_once {
            let first = self.loop_flag("first");
            out.push(Stmt::Assign(first, Expr::Bool(true)));
            body.push(Stmt::Assign(first, Expr::Bool(false)));
            cond = Expr::Var(first).or(cond);
        }
        let jumps = self.block(source, &mut body)?;
        if jumps.continues {
            body.insert(0, Stmt::Assign(self.loop_flag("continued"), Expr::Bool(false)));
        }
        if jumps.breaks {
            out.push(Stmt::Assign(self.loop_flag("broke"), Expr::Bool(false)));
        }
        let staying = self.unjumped(Jumps { continues: false, ..jumps });
        if let Some(step) = step {
            let mut stepping = Block::new();
            self.assign(step, &mut stepping)?;
            body.extend(Stmt::guarded(staying.clone(), stepping));
        }
        out.push(Loop { id, span, follows: false, cond: staying.and(cond), body }.into());
        self.depth -= 1;
        Ok(Jumps { returns: jumps.returns, ..Jumps::default() })
    }

    fn assign(&mut self, assign: &Assign, out: &mut Block) -> Result<(), OutOfTime> {
        let one = || Expr::Int(1.into());
        let stmt = match assign {
            Assign::Set(place, value) => {
                let mut index = self.resolver.index(place);
                if self.called_procedure(value).is_some() {
                    index = index.map(|index| self.hold("index", index, out));
                }
                let value = self.value(value, out)?;
                self.resolver.assign(&place.name, index, value)
            }
            Assign::Update(place, op, value) => {
                let value = self.resolver.integer(value);
                self.resolver.update(place, Resolver::arithmetic(*op), value)
            }
            Assign::Increment(place) => self.resolver.update(place, Operator::Add, one()),
            Assign::Decrement(place) => self.resolver.update(place, Operator::Sub, one()),
            Assign::Simultaneous(pairs) => {
                let mut writes = Block::new();
                for (position, (place, value)) in pairs.iter().enumerate() {
                    let index = self.resolver.index(place);
                    let index =
                        index.map(|index| self.hold(&format!("index{position}"), index, out));
                    let value = self.resolver.integer(value);
                    let value = self.hold(&format!("value{position}"), value, out);
                    writes.push(self.resolver.assign(&place.name, index, value));
                }
                out.extend(writes);
                return Ok(());
            }
        };
        out.push(stmt);
        Ok(())
    }

    /// Evaluates `value` now, for use after statements that may change what it reads.
    fn hold(&mut self, name: &str, value: Expr, out: &mut Block) -> Expr {
        if let Expr::Int(_) = value {
            return value;
        }
        let holder = self.resolver.private(name, Sort::Int);
        out.push(Stmt::Assign(holder, value));
        Expr::Var(holder)
    }

    fn called_procedure<'e>(&self, value: &'e ast::Expr) -> Option<(&'e Name, &'e [ast::Expr])> {
        let ExprKind::Call(name, args) = &value.node else { return None };
        matches!(self.resolver.definition(name), Some(DefinitionKind::Proc { .. }))
            .then_some((&name.node, args))
    }

    fn value(&mut self, value: &ast::Expr, out: &mut Block) -> Result<Expr, OutOfTime> {
        match self.called_procedure(value) {
            Some((name, args)) => self.inline(name, args, out),
            None => Ok(self.resolver.integer(value)),
        }
    }

    /// Inlines a call, and gives its result. Without recursion a procedure is active at most
    /// once, so all its calls can use the same private variables.
    fn inline(
        &mut self,
        name: &Name,
        args: &[ast::Expr],
        out: &mut Block,
    ) -> Result<Expr, OutOfTime> {
        let Some(DefinitionKind::Proc { params, body, .. }) = self.resolver.definition(name) else {
            unreachable!("the front end checks that {name} is a procedure");
        };
        let args: Vec<Expr> = args.iter().map(|arg| self.resolver.integer(arg)).collect();
        let caller = self.resolver.enter(name, params, body, args, out);
        let depth = std::mem::take(&mut self.depth);
        let result = self.resolver.result();
        out.push(Stmt::Assign(result, Expr::Int(0.into())));
        out.push(Stmt::Assign(self.return_flag(), Expr::Bool(false)));
        self.block(body, out)?;
        self.depth = depth;
        self.resolver.leave(caller);
        Ok(Expr::Var(result))
    }
}
