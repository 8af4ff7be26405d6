//! Lowers statements. Jumps become flags.

use rustc_hash::FxHashSet;

use super::code::{Block, Expr, Loop, LoopId, LoopName, Operator, Stmt};
use super::lowering::{Jumps, Lowering, SharedRuns};
use super::names::{Names, Start};
use super::resolve::{Resolver, paired};
use crate::lang::budget::{Deadline, OutOfTime};
use crate::lang::scenario::Scenario;
use crate::lang::source::Span;
use crate::lang::syntax::ast::{self, Assign, Name, StmtKind};
use crate::lang::version::Version;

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
                shared: None,
                loops: 0,
                depth: 0,
                temporaries: 0,
                failing: false,
                ticker: deadline.ticker(),
            };
            lowering.define_recursive(scenario)?;
            (lowering.shared, lowering.loops, lowering.failing) = (shared.as_mut(), 0, false);
            let code = &mut versions[version.index()];
            program.requires.iter().try_for_each(|line| lowering.assume(line, code))?;
            lowering.block(&program.body, code)?;
        }
        let mixed: Vec<Name> = names
            .slots()
            .filter_map(|(_, start)| match start {
                Start::Cell(name, _) => {
                    names.find(&Start::Array(name.clone(), 1)).map(|_| name.clone())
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

impl Lowering<'_, '_> {
    /// Guards stand side by side, not inside each other, so that nesting does not grow.
    pub(super) fn block(
        &mut self,
        mut stmts: &[ast::Stmt],
        out: &mut Block,
    ) -> Result<Jumps, OutOfTime> {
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
        self.resolver.start_statement();
        (self.temporaries, self.failing) = (0, false);
        let mut jumps = Jumps::default();
        match &stmt.node {
            StmtKind::Skip | StmtKind::Hole => {}
            StmtKind::Assign(assign) => self.assign(assign, out)?,
            StmtKind::Assume(cond) => self.assume(cond, out)?,
            StmtKind::Assert(cond) => {
                let fail = Stmt::Assign(self.resolver.failure_flag(), Expr::Bool(true));
                let cond = self.condition(cond, out)?;
                out.extend(Stmt::guarded(cond.negated(), vec![fail]));
                jumps.fails = true;
            }
            StmtKind::Block(block) => return self.block(block, out),
            StmtKind::If { cond, then, otherwise } => {
                let (cond, failing) = (self.condition(cond, out)?, self.failing);
                let (mut yes, mut no) = (Block::new(), Block::new());
                jumps = self.block(then, &mut yes)?;
                if let Some(otherwise) = otherwise {
                    jumps = jumps | self.block(otherwise, &mut no)?;
                }
                self.failing = failing;
                self.unless_failed(vec![Stmt::If(cond, yes, no)], out);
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
                jumps.breaks = true;
            }
            StmtKind::Continue => {
                out.push(Stmt::Assign(self.loop_flag("continued"), Expr::Bool(true)));
                jumps.continues = true;
            }
            StmtKind::Return(value) => {
                if let Some(value) = value {
                    let value = self.value(value, out)?;
                    out.push(self.resolver.give_back(value));
                }
                out.push(Stmt::Assign(self.return_flag(), Expr::Bool(true)));
                jumps.returns = true;
            }
            StmtKind::Call { name, args } => _ = self.call(name, args, out)?,
            StmtKind::Var { name, value } => {
                let value = match value {
                    Some(value) => self.value(value, out)?,
                    None => Expr::Int(0.into()),
                };
                out.push(self.resolver.assign(name, None, value));
            }
        }
        Ok(jumps | Jumps { fails: self.failing, ..Jumps::default() })
    }

    fn assume(&mut self, cond: &ast::Expr, out: &mut Block) -> Result<(), OutOfTime> {
        let cond = self.condition(cond, out)?;
        self.unless_failed(vec![Stmt::Assume(cond)], out);
        Ok(())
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
        let (before, mut test) =
            (Jumps { fails: std::mem::take(&mut self.failing), ..Jumps::default() }, Block::new());
        let mut cond = cond.map_or(Ok(Expr::Bool(true)), |cond| self.condition(cond, &mut test))?;
        // A condition that makes calls is tested inside the loop, by a `break`.
        let tested = Jumps { breaks: !test.is_empty(), fails: self.failing, ..Jumps::default() };
        if tested.breaks {
            let leave = Stmt::Assign(self.loop_flag("broke"), Expr::Bool(true));
            test.extend(Stmt::guarded(
                std::mem::replace(&mut cond, Expr::Bool(true)).negated(),
                vec![leave],
            ));
        }
        let mut body = Block::new();
        if at_least_once && !tested.breaks {
            let first = self.loop_flag("first");
            out.push(Stmt::Assign(first, Expr::Bool(true)));
            body.push(Stmt::Assign(first, Expr::Bool(false)));
            cond = Expr::Var(first).or(cond);
        }
        let mut jumps = self.block(source, &mut body)?;
        if jumps.continues {
            body.insert(0, Stmt::Assign(self.loop_flag("continued"), Expr::Bool(false)));
        }
        let going_on = self.unjumped(Jumps { continues: false, ..jumps });
        if let Some(step) = step {
            let mut stepping = Block::new();
            self.failing = false;
            self.assign(step, &mut stepping)?;
            jumps.fails |= self.failing;
            body.extend(Stmt::guarded(going_on.clone(), stepping));
        }
        if at_least_once {
            body.extend(Stmt::guarded(going_on, test));
        } else {
            test.extend(Stmt::guarded(self.unjumped(tested), body));
            body = test;
        }
        jumps = jumps | tested | before;
        if jumps.breaks {
            out.push(Stmt::Assign(self.loop_flag("broke"), Expr::Bool(false)));
        }
        let staying = self.unjumped(Jumps { continues: false, ..jumps });
        out.push(Loop { id, span, follows: false, cond: staying.and(cond), body }.into());
        self.depth -= 1;
        Ok(Jumps { breaks: false, continues: false, ..jumps })
    }

    /// The place's one index and the number that were written, held if `value` makes calls.
    fn index(
        &mut self,
        place: &ast::Place,
        value: Option<&ast::Expr>,
        out: &mut Block,
    ) -> Result<Option<(Expr, usize)>, OutOfTime> {
        let Some((index, count)) = paired(self.operands(place.indices.iter(), out)?) else {
            return Ok(None);
        };
        let is_held = value.is_some_and(|value| self.calls_a_procedure(value));
        Ok(Some((if is_held { self.hold("index", index, out) } else { index }, count)))
    }

    fn assign(&mut self, assign: &Assign, out: &mut Block) -> Result<(), OutOfTime> {
        let (place, operator, operand) = match assign {
            Assign::Set(place, value) => (place, None, Some(value)),
            Assign::Update(place, op, value) => {
                (place, Some(Resolver::arithmetic(*op)), Some(value))
            }
            Assign::Increment(place) => (place, Some(Operator::Add), None),
            Assign::Decrement(place) => (place, Some(Operator::Sub), None),
            Assign::Simultaneous(pairs) => return self.assign_all(pairs, out),
        };
        let index = self.index(place, operand, out)?;
        let mut old = operator.map(|_| self.resolver.read(&place.name, index.clone()));
        if operand.is_some_and(|operand| self.calls_a_procedure(operand)) {
            old = old.map(|old| self.hold("old", old, out));
        }
        let mut value =
            operand.map_or(Ok(Expr::Int(1.into())), |operand| self.value(operand, out))?;
        if let Some((operator, old)) = operator.zip(old) {
            value = Expr::apply(operator, [old, value]);
        }
        out.push(self.resolver.assign(&place.name, index, value));
        Ok(())
    }

    fn assign_all(
        &mut self,
        pairs: &[(ast::Place, ast::Expr)],
        out: &mut Block,
    ) -> Result<(), OutOfTime> {
        let (mut indices, mut writes) = (Vec::new(), Block::new());
        for (at, (place, _)) in pairs.iter().enumerate() {
            let index = self.index(place, None, out)?;
            indices.push(
                index.map(|(index, count)| (self.hold(&format!("index{at}"), index, out), count)),
            );
        }
        for (at, ((place, value), index)) in pairs.iter().zip(indices).enumerate() {
            let value = self.value(value, out)?;
            let value = self.hold(&format!("value{at}"), value, out);
            writes.push(self.resolver.assign(&place.name, index, value));
        }
        out.extend(writes);
        Ok(())
    }
}
