//! Lowers calls of procedures, wherever in an expression they stand.
//!
//! A procedure that is not recursive is inlined. A recursive call becomes `assume` that it returns,
//! and an assignment of its outputs, which are functions of its inputs.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::code::{Block, Expr, Operator, Stmt, mentioned, written};
use super::ids::{Procedure, Slot, Sort, Var};
use super::lowering::Lowering;
use super::names::{Owner, Recursive};
use super::resolve::{as_condition, as_integer, assignments};
use crate::lang::budget::OutOfTime;
use crate::lang::int::Int;
use crate::lang::scenario::Scenario;
use crate::lang::syntax::ast::{self, BinaryOp, DefinitionKind, ExprKind, Name, StmtKind};
use crate::lang::syntax::parts::{each_expr, each_statement};
use crate::lang::version::Version;

impl Lowering<'_, '_> {
    pub(super) fn calls_a_procedure(&self, expr: &ast::Expr) -> bool {
        let mut found = false;
        if !self.resolver.scenario.program(self.resolver.version()).definitions.is_empty() {
            each_expr(expr, &mut |part| found |= self.called_procedure(part).is_some());
        }
        found
    }

    fn called_procedure<'e>(&self, expr: &'e ast::Expr) -> Option<(&'e Name, &'e [ast::Expr])> {
        let ExprKind::Call(name, args) = &expr.node else { return None };
        matches!(self.resolver.defined(name), Some((_, DefinitionKind::Proc { .. })))
            .then_some((&name.node, args))
    }

    /// Assumes that the recursive functions in the expressions so far return. Gives the condition
    /// under which they are called at all, which is that no earlier call has failed.
    fn assume_needs(&mut self, out: &mut Block) -> Expr {
        let Some(needs) = self.resolver.needs.drain(..).reduce(Expr::and) else {
            return Expr::Bool(true);
        };
        self.unless_failed(vec![Stmt::Assume(needs)], out);
        self.unfailed()
    }

    pub(super) fn condition(
        &mut self,
        expr: &ast::Expr,
        out: &mut Block,
    ) -> Result<Expr, OutOfTime> {
        if self.calls_a_procedure(expr) {
            return self.value(expr, out).map(as_condition);
        }
        let cond = self.resolver.condition(expr);
        Ok(self.assume_needs(out).and(cond))
    }

    /// The value, as it stands after the statements that this adds for the expression's calls.
    pub(super) fn value(&mut self, expr: &ast::Expr, out: &mut Block) -> Result<Expr, OutOfTime> {
        if let Some((name, args)) = self.called_procedure(expr) {
            return self.call(name, args, out);
        } else if self.calls_a_procedure(expr) {
            match &expr.node {
                ExprKind::Conditional(cond, yes, no) => {
                    return self.choose(cond, [Ok(yes), Ok(no)], false, out);
                }
                ExprKind::Binary(BinaryOp::And, left, right) => {
                    return self.choose(left, [Ok(right), Err(false)], true, out);
                }
                ExprKind::Binary(BinaryOp::Or, left, right) => {
                    return self.choose(left, [Err(true), Ok(right)], true, out);
                }
                ExprKind::Binary(BinaryOp::Implies, left, right) => {
                    return self.choose(left, [Ok(right), Err(true)], true, out);
                }
                _ => {}
            }
            let mut operands = Vec::new();
            expr.each_operand(|operand| operands.push(operand));
            let values = self.operands(operands.iter().copied(), out)?;
            self.resolver
                .evaluated
                .extend(operands.into_iter().map(std::ptr::from_ref).zip(values));
        }
        let value = self.resolver.integer(expr);
        Ok(match self.assume_needs(out) {
            Expr::Bool(true) => value,
            unfailed => Expr::apply(Operator::IfThenElse, [unfailed, value, Expr::Int(Int::ZERO)]),
        })
    }

    fn temporary(&mut self) -> String {
        self.temporaries += 1;
        format!("operand{}", self.temporaries)
    }

    /// Evaluates from left to right. A value is put aside if a later call might change it.
    pub(super) fn operands<'e>(
        &mut self,
        exprs: impl DoubleEndedIterator<Item = &'e ast::Expr> + ExactSizeIterator + Clone,
        out: &mut Block,
    ) -> Result<Vec<Expr>, OutOfTime> {
        let last_call = exprs.clone().rposition(|expr| self.calls_a_procedure(expr)).unwrap_or(0);
        let mut values = Vec::new();
        for (at, expr) in exprs.enumerate() {
            let mut value = self.value(expr, out)?;
            if at < last_call {
                let name = self.temporary();
                value = self.hold(&name, value, out);
            }
            values.push(value);
        }
        Ok(values)
    }

    /// Evaluates only the arm that `cond` picks: an expression, or else a truth value.
    fn choose(
        &mut self,
        cond: &ast::Expr,
        arms: [Result<&ast::Expr, bool>; 2],
        is_condition: bool,
        out: &mut Block,
    ) -> Result<Expr, OutOfTime> {
        let (cond, name) = (self.condition(cond, out)?, self.temporary());
        let (chosen, mut blocks) =
            (self.resolver.private(&name, Sort::Int), [Block::new(), Block::new()]);
        for (arm, block) in arms.into_iter().zip(&mut blocks) {
            let value = match arm {
                Ok(arm) if is_condition => as_integer(self.condition(arm, block)?),
                Ok(arm) => self.value(arm, block)?,
                Err(constant) => Expr::Int(constant.into()),
            };
            block.push(Stmt::Assign(chosen, value));
        }
        let [yes, no] = blocks;
        out.push(Stmt::If(cond, yes, no));
        Ok(Expr::Var(chosen))
    }

    /// Calls a procedure, and gives its result.
    pub(super) fn call(
        &mut self,
        name: &Name,
        args: &[ast::Expr],
        out: &mut Block,
    ) -> Result<Expr, OutOfTime> {
        let (args, version) = (self.operands(args.iter(), out)?, self.resolver.version());
        let (statement, mut code) = ((self.temporaries, self.failing), Block::new());
        let (result, fails) = match self.resolver.names().find_procedure(version, name) {
            Some(callee) => self.call_recursive(callee, args, &mut code),
            // Without recursion a procedure is active at most once, so all its calls can use the
            // same private variables.
            None => self
                .body(Owner::Procedure(name.clone()), name, Some(args), &mut code)
                .map(|own| (own.1, own.2))?,
        };
        (self.temporaries, self.failing) = statement;
        self.unless_failed(code, out);
        self.failing |= fails;
        Ok(Expr::Var(result))
    }

    fn call_recursive(
        &mut self,
        callee: Procedure,
        args: Vec<Expr>,
        out: &mut Block,
    ) -> (Var, bool) {
        let version = self.resolver.version();
        let inputs: Arc<[Expr]> = self.resolver.inputs(callee, version, args).into();
        let (outputs, mut copies) =
            (self.resolver.names().procedure(callee).outputs.clone(), Vec::new());
        out.push(Stmt::Assume(Expr::Apply(Operator::Returns(callee), inputs.clone())));
        // The result comes last, since that of an earlier call may be among the inputs.
        for (at, &slot) in outputs.iter().enumerate().rev() {
            let names = self.resolver.names();
            let name =
                if at == 0 { "called".to_owned() } else { format!("new{at}_{}", names.stem(slot)) };
            let new = self.resolver.private(&name, names.sort(slot));
            out.push(Stmt::Assign(new, Expr::Apply(Operator::Output(callee, at), inputs.clone())));
            copies.push((slot.of(version), new));
        }
        let (_, result) = copies.pop().expect("there is a result");
        out.extend(assignments(copies.into_iter().map(|(var, new)| (var, Expr::Var(new)))));
        (result, self.resolver.names().failure().is_some_and(|flag| outputs.contains(&flag)))
    }

    /// A definition's code, after its parameters get `args` if those are given. Gives the
    /// parameters, the result, and whether it may fail.
    fn body(
        &mut self,
        owner: Owner,
        name: &Name,
        args: Option<Vec<Expr>>,
        out: &mut Block,
    ) -> Result<(Vec<Var>, Var, bool), OutOfTime> {
        let (_, definition) = self.resolver.defined(name).expect("the front end has found it");
        let ((caller, mut params), depth) =
            (self.resolver.enter(owner, definition), std::mem::take(&mut self.depth));
        let (locals, result) =
            (params.split_off(definition.params().len()), self.resolver.result());
        out.extend(assignments(params.iter().copied().zip(args.into_iter().flatten())));
        out.extend(assignments(
            locals.into_iter().chain([result]).map(|var| (var, Expr::Int(Int::ZERO))),
        ));
        let fails = match definition {
            DefinitionKind::Proc { body, .. } => {
                out.push(Stmt::Assign(self.return_flag(), Expr::Bool(false)));
                self.block(body, out)?.fails
            }
            DefinitionKind::Fn { body, .. } | DefinitionKind::Const { value: body, .. } => {
                self.failing = false;
                let value = self.value(body, out)?;
                out.push(Stmt::Assign(result, value));
                false
            }
        };
        (self.resolver.scope, self.depth) = (caller, depth);
        Ok((params, result, fails))
    }

    /// Enters the version's recursive definitions in the table, callees first.
    pub(super) fn define_recursive(&mut self, scenario: &Scenario) -> Result<(), OutOfTime> {
        let version = self.resolver.version();
        for component in scenario.calls(version).components().iter().filter(|own| own.is_recursive)
        {
            let members = &component.members;
            let alike = |&other: &Version| defined_alike(scenario, [other, version], &members[0]);
            let Some(other) = Version::ALL[..version.index()].iter().copied().find(alike) else {
                self.define_component(members)?;
                continue;
            };
            for name in members {
                let names = self.resolver.names_mut();
                names.name_procedure(
                    version,
                    name,
                    names.find_procedure(other, name).expect("it is defined alike"),
                );
            }
        }
        Ok(())
    }

    /// The members all get the variables that any of them uses, which a first pass finds.
    fn define_component(&mut self, members: &[Name]) -> Result<(), OutOfTime> {
        let version = self.resolver.version();
        let (mut used, mut changed): (BTreeSet<Slot>, BTreeSet<Slot>) = Default::default();
        let mut definitions = Vec::new();
        for name in members {
            let (_, definition) = self.resolver.defined(name).expect("it is a member");
            let (caller, vars) = self.resolver.enter(Owner::Recursive(name.clone()), definition);
            let (arity, outputs) = (definition.params().len(), vec![self.resolver.result().slot()]);
            let inputs = vars[..arity].iter().map(|var| var.slot()).collect();
            definitions.push(Recursive {
                name: name.clone(),
                version,
                arity,
                inputs,
                outputs,
                body: Block::new(),
            });
            self.resolver.scope = caller;
        }
        for _pass in 0..2 {
            for own in &mut definitions {
                own.inputs.extend(&used);
                own.outputs.extend(&changed);
                own.body.clear();
                self.resolver.names_mut().define(own.clone());
            }
            for own in &mut definitions {
                self.body(Owner::Recursive(own.name.clone()), &own.name, None, &mut own.body)?;
                let names = self.resolver.names();
                let is_global = |slot: &Slot| {
                    names.start(*slot).input_name().is_some() || names.failure() == Some(*slot)
                };
                used.extend(mentioned(&own.body).into_iter().map(Var::slot).filter(is_global));
                changed.extend(written(&own.body).into_iter().map(Var::slot).filter(is_global));
            }
        }
        definitions.into_iter().for_each(|own| self.resolver.names_mut().define(own));
        Ok(())
    }
}

/// Whether two versions have the same definition of a name, and of every name that it leads to.
fn defined_alike(scenario: &Scenario, versions: [Version; 2], name: &Name) -> bool {
    let (mut pending, mut seen) = (vec![name], BTreeSet::from([name]));
    while let Some(name) = pending.pop() {
        let [left, right] = versions.map(|version| scenario.program(version).definitions.get(name));
        if left != right {
            return false;
        }
        let (mut exprs, mut used) = (Vec::new(), Vec::new());
        match left.map(|definition| &definition.node) {
            Some(DefinitionKind::Fn { body, .. } | DefinitionKind::Const { value: body, .. }) => {
                exprs.push(body)
            }
            Some(DefinitionKind::Proc { body, .. }) => each_statement(body, &mut |stmt| {
                stmt.each_own_expr(&mut |expr| exprs.push(expr));
                if let StmtKind::Call { name, .. } = &stmt.node {
                    used.push(&name.node);
                }
            }),
            None => {}
        }
        for expr in exprs {
            each_expr(expr, &mut |part| match &part.node {
                ExprKind::Name(name) | ExprKind::Call(ast::Spanned { node: name, .. }, _) => {
                    used.push(name)
                }
                _ => {}
            });
        }
        pending.extend(used.into_iter().filter(|name| seen.insert(name)));
    }
    true
}
