//! Resolves names and lowers expressions that call no procedure, of programs and invariants alike.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{Block, Expr, Operator, Stmt};
use super::ids::{Procedure, Slot, Sort, Var};
use super::names::{Names, Owner, Start};
use crate::lang::int::Int;
use crate::lang::scenario::Scenario;
use crate::lang::syntax::ast::{
    self, BinaryOp, DefinitionKind, ExprKind, Name, OUT, Quantified, Quantifier, StmtKind, UnaryOp,
};
use crate::lang::syntax::parts::each_statement;
use crate::lang::version::Version;

/// The names that are private to the procedure or function being lowered.
#[derive(Default)]
pub(super) struct Scope {
    procedure: Option<Owner>,
    pub(super) bindings: Vec<(Name, Expr)>,
}

pub(super) enum Table<'a> {
    /// A program makes its variables by using them. The set has the arrays whose cells are not
    /// made scalars, even at a constant index.
    Growing(&'a mut Names, &'a FxHashSet<Name>),
    /// An invariant can only speak of what there is. `bare` reads a name that has no `@`.
    Fixed { names: &'a Names, bare: &'a dyn Fn(Slot) -> Option<Expr>, error: Option<String> },
}

pub(super) struct Resolver<'a> {
    pub(super) scenario: &'a Scenario,
    /// Whose code is being lowered. An invariant's own text is no version's.
    pub(super) version: Option<Version>,
    pub(super) table: Table<'a>,
    pub(super) scope: Scope,
    /// What must hold for the expressions so far to have values: that their calls return.
    pub(super) needs: Vec<Expr>,
    /// Operands that statements have evaluated already.
    pub(super) evaluated: FxHashMap<*const ast::Expr, Expr>,
    quantifiers: u32,
    /// Set while a body is lowered a second time, when its needs are known already.
    repeats: bool,
    /// The nodes that an invariant has cost. The front end bounds those of a program.
    pub(super) spent: usize,
}

/// Indices as one, and how many they are.
pub(super) fn paired(indices: Vec<Expr>) -> Option<(Expr, usize)> {
    let count = indices.len();
    Some((
        indices.into_iter().reduce(|row, column| Expr::apply(Operator::Pair, [row, column]))?,
        count,
    ))
}

pub(super) fn as_integer(cond: Expr) -> Expr {
    Expr::apply(Operator::IfThenElse, [cond, Expr::Int(Int::ONE), Expr::Int(Int::ZERO)])
}

pub(super) fn as_condition(value: Expr) -> Expr {
    match value {
        Expr::Int(value) => Expr::Bool(!value.is_zero()),
        value => Expr::apply(Operator::Equal, [value, Expr::Int(Int::ZERO)]).negated(),
    }
}

impl<'a> Resolver<'a> {
    pub(super) fn new(
        scenario: &'a Scenario,
        version: Version,
        names: &'a mut Names,
        whole_arrays: &'a FxHashSet<Name>,
    ) -> Self {
        Resolver::with(scenario, Some(version), Table::Growing(names, whole_arrays))
    }

    pub(super) fn with(scenario: &'a Scenario, version: Option<Version>, table: Table<'a>) -> Self {
        let (scope, needs, evaluated) = Default::default();
        Resolver {
            scenario,
            version,
            table,
            scope,
            needs,
            evaluated,
            quantifiers: 0,
            repeats: false,
            spent: 0,
        }
    }

    pub(super) fn version(&self) -> Version {
        self.version.expect("only a version has statements")
    }

    pub(super) fn names(&self) -> &Names {
        match &self.table {
            Table::Growing(names, _) => names,
            Table::Fixed { names, .. } => names,
        }
    }

    pub(super) fn names_mut(&mut self) -> &mut Names {
        let Table::Growing(names, _) = &mut self.table else { unreachable!("it has statements") };
        names
    }

    /// Quantifiers are numbered within a statement, so that equal statements get equal numbers.
    pub(super) fn start_statement(&mut self) {
        self.quantifiers = 0;
    }

    /// A version sees its own definitions. An invariant sees `f@a`, or the first version's `f`.
    pub(super) fn defined(&self, name: &str) -> Option<(Version, &'a DefinitionKind)> {
        let find = |version, name| {
            Some((version, &self.scenario.program(version).definitions.get(name)?.node))
        };
        match self.version {
            Some(version) => find(version, name),
            None => match name.split_once('@') {
                Some((name, tag)) => find(Version::named(tag)?, name),
                None => Version::ALL.into_iter().find_map(|version| find(version, name)),
            },
        }
    }

    /// A variable of our own, in the current procedure.
    pub(super) fn private(&mut self, name: &str, sort: Sort) -> Var {
        let owner = self.scope.procedure.clone().unwrap_or(Owner::Program);
        self.names_mut().own(owner, name, sort).of(self.version())
    }

    pub(super) fn failure_flag(&mut self) -> Var {
        self.names_mut().failure_flag().of(self.version())
    }

    pub(super) fn result(&mut self) -> Var {
        self.private("result", Sort::Int)
    }

    /// What `return value;` stores before it jumps.
    pub(super) fn give_back(&mut self, value: Expr) -> Stmt {
        match self.scope.procedure {
            Some(_) => Stmt::Assign(self.result(), value),
            None => self.assign(&OUT.into(), Some((Expr::Int(Int::ZERO), 1)), value),
        }
    }

    /// Starts on a definition's body. Gives the caller's scope, and the variables of the
    /// parameters and then of the `var`s.
    pub(super) fn enter(&mut self, owner: Owner, definition: &DefinitionKind) -> (Scope, Vec<Var>) {
        let caller = std::mem::replace(
            &mut self.scope,
            Scope { procedure: Some(owner), bindings: Vec::new() },
        );
        let (params, mut locals) = (definition.params(), BTreeSet::new());
        if let DefinitionKind::Proc { body, .. } = definition {
            each_statement(body, &mut |stmt| {
                if let StmtKind::Var { name, .. } = &stmt.node {
                    locals.insert(&name.node);
                }
            });
        }
        params.iter().for_each(|param| _ = locals.remove(&param.node));
        let bind = |name: &Name| {
            // The prefix keeps the user's names apart from `result` and our other ones.
            let var = self.private(&format!("var_{name}"), Sort::Int);
            self.scope.bindings.push((name.clone(), Expr::Var(var)));
            var
        };
        (caller, params.iter().map(|param| &param.node).chain(locals).map(bind).collect())
    }

    pub(super) fn read(&mut self, name: &Name, index: Option<(Expr, usize)>) -> Expr {
        if index.is_none() {
            if let Some((_, value)) = self.scope.bindings.iter().rfind(|(bound, _)| bound == name) {
                return self.copied(value.clone());
            }
            if let Some((version, DefinitionKind::Const { value, .. })) = self.defined(name) {
                return self.expand(version, value, Vec::new());
            }
        }
        let (Table::Growing(names, whole_arrays), Some(version)) = (&mut self.table, self.version)
        else {
            return self.tagged(name, index);
        };
        let mut var = |start| Expr::Var(names.slot(start).of(version));
        match index {
            None => var(Start::Scalar(name.clone())),
            Some((Expr::Int(index), 1)) if !whole_arrays.contains(name) => {
                var(Start::Cell(name.clone(), index))
            }
            Some((index, count)) => {
                Expr::apply(Operator::Select, [var(Start::Array(name.clone(), count)), index])
            }
        }
    }

    pub(super) fn assign(
        &mut self,
        name: &Name,
        index: Option<(Expr, usize)>,
        value: Expr,
    ) -> Stmt {
        match self.read(name, index) {
            Expr::Var(var) => Stmt::Assign(var, value),
            Expr::Apply(Operator::Select, operands) => match &*operands {
                [Expr::Var(array), index] => Stmt::Store(*array, index.clone(), value),
                _ => unreachable!("a select is of an array variable"),
            },
            _ => unreachable!("the front end rejects an assignment to the constant {name}"),
        }
    }

    /// The arguments of a call, and after them the program's variables that the callee uses.
    pub(super) fn inputs(
        &mut self,
        callee: Procedure,
        version: Version,
        mut args: Vec<Expr>,
    ) -> Vec<Expr> {
        let callee = self.names().procedure(callee);
        args.extend(callee.inputs[callee.arity..].iter().map(|slot| Expr::Var(slot.of(version))));
        args
    }

    fn call(&mut self, name: &Name, args: &[ast::Expr]) -> Expr {
        if let Some(call) = self.call_in_assertion(name, args) {
            return if self.sort_of(&call) == Sort::Bool { as_integer(call) } else { call };
        }
        let args: Vec<Expr> = args.iter().map(|arg| self.integer(arg)).collect();
        if let Some((version, DefinitionKind::Fn { name, params, body, .. })) = self.defined(name)
            && params.len() == args.len()
        {
            let Some(callee) = self.names().find_procedure(version, name) else {
                return self.expand(
                    version,
                    body,
                    params.iter().map(|own| own.node.clone()).zip(args).collect(),
                );
            };
            let inputs: std::sync::Arc<[Expr]> = self.inputs(callee, version, args).into();
            self.needs.push(Expr::Apply(Operator::Returns(callee), inputs.clone()));
            return Expr::Apply(Operator::Output(callee, 0), inputs);
        }
        let function = match &mut self.table {
            Table::Growing(names, _) => Some(names.function(name, args.len())),
            Table::Fixed { names, .. } => {
                names.find_function(&name.trim_end_matches("@input").into(), args.len())
            }
        };
        match function {
            Some(function) => Expr::Apply(Operator::Call(function), args.into()),
            None => self.refuse(format!("no version calls `{name}` with that many arguments")),
        }
    }

    /// Lowers the body of a constant or function, which sees only its own parameters.
    fn expand(&mut self, owner: Version, body: &ast::Expr, bindings: Vec<(Name, Expr)>) -> Expr {
        let scope = std::mem::replace(&mut self.scope, Scope { procedure: None, bindings });
        let version = self.version.replace(owner);
        let value = self.integer(body);
        (self.scope, self.version) = (scope, version);
        value
    }

    pub(super) fn arithmetic(op: BinaryOp) -> Operator {
        match op {
            BinaryOp::Add => Operator::Add,
            BinaryOp::Sub => Operator::Sub,
            BinaryOp::Mul => Operator::Mul,
            BinaryOp::Div => Operator::Div,
            BinaryOp::Rem => Operator::Rem,
            _ => unreachable!("{op:?} gives a condition"),
        }
    }

    /// Lowers an operand that is not evaluated where `skipped` holds, and so needs nothing there.
    fn unless(&mut self, skipped: &Expr, lower: impl FnOnce(&mut Self) -> Expr) -> Expr {
        let (before, value) = (self.needs.len(), lower(self));
        let needs = self.needs.drain(before..).reduce(Expr::and);
        self.needs.extend(needs.map(|needs| skipped.clone().or(needs)));
        value
    }

    pub(super) fn integer(&mut self, expr: &ast::Expr) -> Expr {
        use BinaryOp::{Add, Div, Mul, Rem, Sub};
        if self.overspends(1) {
            return Expr::Int(Int::ZERO);
        } else if !self.evaluated.is_empty()
            && let Some(value) = self.evaluated.remove(&std::ptr::from_ref(expr))
        {
            return value;
        }
        match &expr.node {
            ExprKind::Int(value) => Expr::Int(value.clone()),
            ExprKind::Bool(value) => Expr::Int(Int::from(*value)),
            ExprKind::Text(text) => {
                let value = Int::from_text(text);
                if let Table::Growing(names, _) = &mut self.table {
                    names.note_text(&value, text);
                }
                Expr::Int(value)
            }
            ExprKind::Name(name) => self.read(name, None),
            ExprKind::Cell(name, indices) => {
                let index = paired(indices.iter().map(|index| self.integer(index)).collect());
                self.read(name, index)
            }
            ExprKind::Call(name, args) => self.call(name, args),
            ExprKind::Unary(UnaryOp::Negate, operand) => match self.integer(operand) {
                Expr::Int(value) => Expr::Int(-&value),
                operand => Expr::apply(Operator::Sub, [Expr::Int(Int::ZERO), operand]),
            },
            ExprKind::Binary(op @ (Add | Sub | Mul | Div | Rem), left, right) => {
                Expr::apply(Self::arithmetic(*op), [self.integer(left), self.integer(right)])
            }
            ExprKind::Conditional(cond, then, otherwise) => {
                let cond = self.condition(cond);
                let then = self.unless(&cond.clone().negated(), |this| this.integer(then));
                let otherwise = self.unless(&cond, |this| this.integer(otherwise));
                Expr::apply(Operator::IfThenElse, [cond, then, otherwise])
            }
            ExprKind::Unary(UnaryOp::Not, _) | ExprKind::Binary(..) | ExprKind::Quantified(_) => {
                as_integer(self.condition(expr))
            }
        }
    }

    pub(super) fn condition(&mut self, expr: &ast::Expr) -> Expr {
        use BinaryOp::{And, Eq, Ge, Gt, Implies, Le, Lt, Ne, Or};
        match &expr.node {
            _ if self.evaluated.contains_key(&std::ptr::from_ref(expr)) => {
                as_condition(self.integer(expr))
            }
            ExprKind::Unary(UnaryOp::Not, operand) => self.condition(operand).negated(),
            ExprKind::Binary(op @ (And | Or | Implies), left, right) => {
                let left = self.condition(left);
                let decides = if *op == Or { left.clone() } else { left.clone().negated() };
                let right = self.unless(&decides, |this| this.condition(right));
                if *op == And { left.and(right) } else { decides.or(right) }
            }
            ExprKind::Binary(op @ (Eq | Ne), left, right) => {
                let equal = match self.whole_array(left) {
                    Some(left) => {
                        Expr::apply(Operator::Same, [left, self.of_sort(right, Sort::Array)])
                    }
                    None => Expr::apply(Operator::Equal, [self.integer(left), self.integer(right)]),
                };
                if *op == Eq { equal } else { equal.negated() }
            }
            ExprKind::Binary(op @ (Lt | Le | Gt | Ge), left, right) => {
                let (left, right) = (self.integer(left), self.integer(right));
                let operator =
                    if matches!(op, Lt | Gt) { Operator::Less } else { Operator::LessOrEqual };
                Expr::apply(
                    operator,
                    if matches!(op, Lt | Le) { [left, right] } else { [right, left] },
                )
            }
            ExprKind::Quantified(parts) => self.quantified(parts),
            _ => as_condition(self.integer(expr)),
        }
    }

    fn quantified(&mut self, parts: &Quantified) -> Expr {
        let (low, high) = (self.integer(&parts.low), self.integer(&parts.high));
        let before = self.needs.len();
        let (own, goes_on) = self.quantifier_body(parts);
        if let Some(needs) = self.needs.drain(before..).reduce(Expr::and).filter(|_| !self.repeats)
        {
            // A value is tried only if none before it has decided.
            self.repeats = true;
            let (earlier, went_on) = self.quantifier_body(parts);
            self.repeats = false;
            self.needs.truncate(before);
            let so_far = [low.clone(), Expr::apply(Operator::Bound(own), []), went_on];
            let needs = Expr::apply(Operator::Forall(earlier), so_far).negated().or(needs);
            self.needs.push(Expr::apply(Operator::Forall(own), [low.clone(), high.clone(), needs]));
        }
        let all = Expr::apply(Operator::Forall(own), [low, high, goes_on]);
        if parts.quantifier == Quantifier::Forall { all } else { all.negated() }
    }

    /// A new variable, and the condition on it under which the quantifier tries the next value.
    fn quantifier_body(&mut self, parts: &Quantified) -> (u32, Expr) {
        let (own, body) = self.binding(&parts.name.node, |this| this.condition(&parts.body));
        (own, if parts.quantifier == Quantifier::Forall { body } else { body.negated() })
    }

    /// Lowers a body in which the name is a new bound variable, and gives that variable's number.
    pub(super) fn binding(
        &mut self,
        name: &Name,
        lower: impl FnOnce(&mut Self) -> Expr,
    ) -> (u32, Expr) {
        self.quantifiers += 1;
        let own = self.quantifiers;
        self.scope.bindings.push((name.clone(), Expr::apply(Operator::Bound(own), [])));
        let body = lower(self);
        self.scope.bindings.pop();
        (own, body)
    }
}

/// `var := value` for each pair.
pub(super) fn assignments(pairs: impl IntoIterator<Item = (Var, Expr)>) -> Block {
    pairs.into_iter().map(|(var, value)| Stmt::Assign(var, value)).collect()
}
