//! Symbolic execution. Branches are joined with `ite`, so the terms grow with the program.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::code::{Expr, Fragment, Ghost, Loop, Operator, Stmt};
use super::ids::{Sort, Var};
use super::names::{Names, Start};
use super::terms::{Func, Op, Symbol, Term, Terms};
use crate::effort::rewriting::{DECIDED_DEPTH, RECORDED_CONDITIONS};
use crate::lang::budget::{Deadline, OutOfTime, Ticker};
use crate::lang::version::Version;

/// What to make of loops and of assumptions.
pub(crate) trait Hooks {
    type Error: From<OutOfTime>;

    /// Executes a loop that is no follower, and whose condition may hold.
    fn repeat(&mut self, executor: &mut Executor<'_>, repeat: &Loop) -> Result<(), Self::Error>;

    /// Takes note that `cond` holds if the current path is taken.
    fn assume(&mut self, _executor: &mut Executor<'_>, _cond: Term) {}

    /// May replace what a statement has assigned by equal terms. See [`Executor::assigned_since`].
    fn after(&mut self, _: &mut Executor<'_>, _: &Stmt, _since: usize) -> Result<(), Self::Error> {
        Ok(())
    }
}

/// What a variable holds before it is assigned.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Unbound {
    /// Its input value.
    Input,
    /// Its own placeholder.
    Placeholder,
    /// The placeholder of base's copy, so that the same code in two versions gives the same terms.
    SharedPlaceholder,
}

/// The variables that some code assigned, in order, with their values at its end.
pub(crate) type Changes = Vec<(Var, Term)>;

/// A point to which execution can be wound back.
pub(crate) struct Mark {
    trail: usize,
    known: usize,
    path: Term,
}

pub(crate) struct Executor<'a> {
    pub(crate) terms: &'a mut Terms,
    pub(crate) names: &'a Names,
    pub(crate) deadline: Deadline,
    /// The condition under which this point is reached.
    pub(crate) path: Term,
    unbound: Unbound,
    state: FxHashMap<Var, Term>,
    /// Each assignment's variable and earlier value.
    trail: Vec<(Var, Option<Term>)>,
    /// The conditions that the path decides, and the order in which they were decided.
    known: FxHashMap<Term, bool>,
    known_trail: Vec<Term>,
    /// Within a quantifier's body, the parameter that stands for each value that it reads.
    params: Vec<(Expr, Term)>,
    ticker: Ticker,
}

/// The terms of an expression's shared parts, by their operator and the address of their operands.
type Evaluated = FxHashMap<(Operator, *const Expr), Term>;

impl<'a> Executor<'a> {
    pub(crate) fn new(
        terms: &'a mut Terms,
        names: &'a Names,
        unbound: Unbound,
        deadline: Deadline,
    ) -> Self {
        Executor {
            terms,
            names,
            deadline,
            path: Term::TRUE,
            unbound,
            state: FxHashMap::default(),
            trail: Vec::new(),
            known: FxHashMap::default(),
            known_trail: Vec::new(),
            params: Vec::new(),
            ticker: deadline.ticker(),
        }
    }

    /// The variable's value on the current path.
    pub(crate) fn value(&mut self, var: Var) -> Term {
        let value = self.stored(var);
        self.on_path(value)
    }

    fn stored(&mut self, var: Var) -> Term {
        if let Some(&value) = self.state.get(&var) {
            return value;
        }
        let sort = self.names.sort(var.slot());
        let symbol = match (self.unbound, self.names.start(var.slot())) {
            (Unbound::Placeholder, _) => Symbol::Current(var),
            (Unbound::SharedPlaceholder, _) => Symbol::Current(var.slot().of(Version::Base)),
            (Unbound::Input, Start::Zero(_)) if sort == Sort::Bool => return Term::FALSE,
            (Unbound::Input, Start::Zero(_)) if sort == Sort::Int => return Term::ZERO,
            (Unbound::Input, _) => Symbol::Input(var.slot()),
        };
        self.terms.symbol(symbol, sort)
    }

    /// The values of some variables, as a table.
    pub(crate) fn values(&mut self, vars: impl Iterator<Item = Var>) -> FxHashMap<Var, Term> {
        vars.map(|var| (var, self.value(var))).collect()
    }

    /// The values of the variables that were assigned.
    pub(crate) fn into_state(self) -> FxHashMap<Var, Term> {
        self.state
    }

    pub(crate) fn assign(&mut self, var: Var, value: Term) {
        let earlier = self.state.insert(var, value);
        self.trail.push((var, earlier));
    }

    /// Resolves the branches at the top of a term that the path decides.
    fn on_path(&mut self, whole: Term) -> Term {
        if self.known.is_empty() {
            return whole;
        }
        let mut term = whole;
        while let Some([cond, then, otherwise]) = self.terms.matches(term, &Op::Ite) {
            match self.decide(cond, DECIDED_DEPTH) {
                Some(true) => term = then,
                Some(false) => term = otherwise,
                None => break,
            }
        }
        if self.terms.sort(term) == Sort::Bool {
            term = self.decide(term, DECIDED_DEPTH).map_or(term, Term::of_bool);
        }
        self.terms.log_rewrite(self.path, whole, term);
        term
    }

    fn decide(&self, cond: Term, depth: usize) -> Option<bool> {
        let (atom, positive) = self.terms.literal(cond);
        let value = self.known.get(&atom).copied().or_else(|| {
            if depth == 0 || *self.terms.op(atom) != Op::And {
                return None;
            }
            let mut all = Some(true);
            for &part in self.terms.args(atom) {
                match self.decide(part, depth - 1) {
                    Some(false) => return Some(false),
                    Some(true) => {}
                    None => all = None,
                }
            }
            all
        });
        value.map(|value| value == positive)
    }

    /// Goes on under `cond`, until [`Executor::rewind`].
    pub(crate) fn enter(&mut self, cond: Term) -> Mark {
        let mark = Mark { trail: self.trail.len(), known: self.known_trail.len(), path: self.path };
        self.path = self.terms.and(&[self.path, cond]);
        let mut pending: SmallVec<[Term; 8]> = smallvec::smallvec![cond];
        for _ in 0..RECORDED_CONDITIONS {
            let Some(cond) = pending.pop() else { break };
            let (atom, positive) = self.terms.literal(cond);
            if atom > Term::TRUE && !self.known.contains_key(&atom) {
                self.known.insert(atom, positive);
                self.known_trail.push(atom);
                if positive && *self.terms.op(atom) == Op::And {
                    pending.extend_from_slice(self.terms.args(atom));
                }
            }
        }
        mark
    }

    /// What has been assigned, after this many earlier assignments.
    pub(crate) fn assigned_since(&self, count: usize) -> Changes {
        let mut changes: Changes =
            self.trail[count..].iter().map(|(var, _)| (*var, self.state[var])).collect();
        changes.sort_unstable();
        changes.dedup();
        changes
    }

    /// Undoes all since the mark, and gives what had been assigned.
    pub(crate) fn rewind(&mut self, mark: Mark) -> Changes {
        let changes = self.assigned_since(mark.trail);
        for (var, earlier) in self.trail.drain(mark.trail..).rev() {
            match earlier {
                Some(value) => self.state.insert(var, value),
                None => self.state.remove(&var),
            };
        }
        self.known_trail.drain(mark.known..).for_each(|atom| _ = self.known.remove(&atom));
        self.path = mark.path;
        changes
    }

    /// Applies `then` where `cond` holds, and `otherwise` where it does not.
    pub(crate) fn join(&mut self, cond: Term, then: &Changes, otherwise: &Changes) {
        let find = |changes: &Changes, var: Var| {
            changes.binary_search_by_key(&var, |change| change.0).ok().map(|at| changes[at].1)
        };
        let only_otherwise = otherwise.iter().filter(|(var, _)| find(then, *var).is_none());
        for &(var, _) in then.iter().chain(only_otherwise) {
            let [yes, no] =
                [then, otherwise].map(|side| find(side, var).unwrap_or_else(|| self.value(var)));
            let joined = self.terms.ite(cond, yes, no);
            self.assign(var, joined);
        }
    }

    pub(crate) fn run<H: Hooks>(&mut self, block: &[Stmt], hooks: &mut H) -> Result<(), H::Error> {
        for stmt in block {
            self.ticker.tick()?;
            let since = self.trail.len();
            match stmt {
                Stmt::Assign(var, value) => {
                    let value = self.evaluate(value);
                    self.assign(*var, value);
                }
                Stmt::Store(var, index, value) => {
                    let (array, index, value) =
                        (self.value(*var), self.evaluate(index), self.evaluate(value));
                    let array = self.terms.store(array, index, value);
                    self.assign(*var, array);
                }
                Stmt::Assume(cond) => {
                    let cond = self.evaluate(cond);
                    hooks.assume(self, cond);
                }
                Stmt::If(cond, then, otherwise) => match self.evaluate(cond) {
                    Term::TRUE => self.run(then, hooks)?,
                    Term::FALSE => self.run(otherwise, hooks)?,
                    cond => {
                        let then = self.branch(cond, then, hooks)?;
                        let unmet = self.terms.not(cond);
                        let otherwise = self.branch(unmet, otherwise, hooks)?;
                        self.join(cond, &then, &otherwise);
                    }
                },
                Stmt::Loop(repeat)
                    if repeat.follows || self.evaluate(&repeat.cond) == Term::FALSE => {}
                Stmt::Loop(repeat) => hooks.repeat(self, repeat)?,
                Stmt::Fragment(fragment) => self.apply_summary(fragment),
            }
            hooks.after(self, stmt, since)?;
        }
        Ok(())
    }

    /// What `block` would assign if it ran under `cond`.
    pub(crate) fn branch<H: Hooks>(
        &mut self,
        cond: Term,
        block: &[Stmt],
        hooks: &mut H,
    ) -> Result<Changes, H::Error> {
        if block.is_empty() {
            return Ok(Changes::new());
        }
        let mark = self.enter(cond);
        self.run(block, hooks)?;
        Ok(self.rewind(mark))
    }

    fn apply_summary(&mut self, fragment: &Fragment) {
        let mut results = Changes::new();
        for (var, reads) in &fragment.effects {
            let args: Vec<Term> = reads.iter().map(|&read| self.value(read)).collect();
            let func = Func::Fragment(fragment.number, var.slot());
            results.push((*var, self.terms.apply(func, self.names.sort(var.slot()), &args)));
        }
        results.into_iter().for_each(|(var, value)| self.assign(var, value));
    }

    pub(crate) fn evaluate(&mut self, expr: &Expr) -> Term {
        self.evaluate_part(expr, &mut Evaluated::default())
    }

    /// Inlining shares an argument among its uses, so nested calls make a tree that is exponential
    /// in its distinct parts. An expression changes no state, so each part is evaluated once.
    fn evaluate_operand(&mut self, operand: &Expr, done: &mut Evaluated) -> Term {
        let key = match operand {
            Expr::Apply(op, parts) if Arc::strong_count(parts) > 1 => (*op, parts.as_ptr()),
            _ => return self.evaluate_part(operand, done),
        };
        let term = done.get(&key).copied().unwrap_or_else(|| self.evaluate_part(operand, done));
        *done.entry(key).or_insert(term)
    }

    fn evaluate_part(&mut self, expr: &Expr, done: &mut Evaluated) -> Term {
        if let Some((_, param)) = self.params.iter().find(|(read, _)| read == expr) {
            return *param;
        }
        let (operator, operands) = match expr {
            Expr::Int(value) => return self.terms.int(value.clone()),
            Expr::Bool(value) => return Term::of_bool(*value),
            Expr::Var(var) => return self.value(*var),
            Expr::Ghost(ghost) => {
                let (symbol, sort) = match *ghost {
                    Ghost::Old(var) => (Symbol::Old(var), self.names.sort(var.slot())),
                    Ghost::Input(slot) => (Symbol::Input(slot), self.names.sort(slot)),
                    Ghost::Each => (Symbol::Each, Sort::Int),
                };
                return self.terms.symbol(symbol, sort);
            }
            Expr::Apply(Operator::Forall(own), operands) => return self.forall(*own, operands),
            Expr::Apply(Operator::Sum(own), operands) => return self.sum(*own, operands),
            Expr::Apply(operator, operands) => (*operator, operands),
        };
        let args: SmallVec<[Term; 4]> =
            operands.iter().map(|operand| self.evaluate_operand(operand, done)).collect();
        let term = self.terms.operate(self.names, operator, &args);
        self.on_path(term)
    }

    fn forall(&mut self, own: u32, operands: &[Expr]) -> Term {
        match self.close(own, operands) {
            (Term::TRUE, _) => Term::TRUE,
            (body, args) => {
                let term = self.terms.apply(Func::Forall(body), Sort::Bool, &args);
                self.on_path(term)
            }
        }
    }

    /// The difference of two sums from 0, so that adjacent ranges add up by rewriting.
    fn sum(&mut self, own: u32, operands: &[Expr]) -> Term {
        let (body, args) = self.close(own, operands);
        let [low, high] = [args[0], args[1]].map(|end| match end {
            Term::ZERO => Term::ZERO,
            _ => self.terms.apply(Func::Partial(body), Sort::Int, &[&[end], &args[2..]].concat()),
        });
        self.terms.sub(high, low)
    }

    /// The body as a closed term, which names a function of the range and of all that it reads.
    /// So no substitution can capture its variable, and equal quantifiers are the same term.
    fn close(&mut self, own: u32, operands: &[Expr]) -> (Term, Vec<Term>) {
        let (mut inner, mut reads) = (vec![own], vec![Expr::apply(Operator::Bound(own), [])]);
        operands[2].each(&mut |part| match part {
            Expr::Apply(Operator::Forall(nested) | Operator::Sum(nested), _) => inner.push(*nested),
            Expr::Apply(Operator::Bound(variable), _) if inner.contains(variable) => {}
            Expr::Var(_) | Expr::Ghost(_) | Expr::Apply(Operator::Bound(_), _)
                if !reads.contains(part) =>
            {
                reads.push(part.clone());
            }
            _ => {}
        });
        let args: Vec<Term> =
            operands[..2].iter().chain(&reads[1..]).map(|arg| self.evaluate(arg)).collect();
        let sorts =
            std::iter::once(Sort::Int).chain(args[2..].iter().map(|&arg| self.terms.sort(arg)));
        let sorts: Vec<Sort> = sorts.collect();
        let mut body = Executor::new(self.terms, self.names, Unbound::Placeholder, self.deadline);
        for (at, (read, sort)) in reads.into_iter().zip(sorts).enumerate() {
            body.params.push((read, body.terms.symbol(Symbol::Param(at), sort)));
        }
        (body.evaluate(&operands[2]), args)
    }
}

impl Terms {
    fn operate(&mut self, names: &Names, operator: Operator, args: &[Term]) -> Term {
        match operator {
            Operator::Add => self.add(args[0], args[1]),
            Operator::Sub => self.sub(args[0], args[1]),
            Operator::Mul => self.mul(args[0], args[1]),
            Operator::Div => self.div(args[0], args[1]),
            Operator::Rem => self.rem(args[0], args[1]),
            Operator::Less => self.less(args[0], args[1]),
            Operator::LessOrEqual => self.at_most(args[0], args[1]),
            Operator::Equal => self.equal(args[0], args[1]),
            Operator::Not => self.not(args[0]),
            Operator::And => self.and(args),
            Operator::Or => self.or(args),
            Operator::IfThenElse => self.ite(args[0], args[1], args[2]),
            Operator::Select => self.select(args[0], args[1]),
            Operator::Call(function) => self.apply(Func::Source(function), Sort::Int, args),
            Operator::Pair => self.apply(Func::Pair, Sort::Int, args),
            Operator::Same => self.same(args[0], args[1]),
            Operator::Returns(callee) => self.apply(Func::Returns(callee), Sort::Bool, args),
            Operator::Output(callee, at) => {
                let sort = names.sort(names.procedure(callee).outputs[at]);
                self.apply(Func::Output(callee, at), sort, args)
            }
            Operator::Forall(_) | Operator::Sum(_) | Operator::Bound(_) => {
                unreachable!("a quantifier binds its variable")
            }
        }
    }
}
