//! Resolves names and lowers expressions, of programs and of invariants alike.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::code::{Block, Expr, Ghost, Operator, Stmt};
use super::names::{Names, Owner, Slot, Sort, Start, Var};
use crate::lang::budget::{MAX_INLINED_NODES, MAX_NESTING};
use crate::lang::int::Int;
use crate::lang::scenario::Scenario;
use crate::lang::syntax::ast::{self, BinaryOp, DefinitionKind, ExprKind, Name, StmtKind, UnaryOp};
use crate::lang::version::Version;

/// The names that are private to the procedure or function being inlined.
#[derive(Default)]
pub(super) struct Scope {
    procedure: Option<Name>,
    bindings: Vec<(Name, Expr)>,
}

/// Why a name in an invariant means nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct NameError(pub(crate) String);

enum Table<'a> {
    /// A program makes its variables by using them. The set has the arrays whose cells are not
    /// made scalars, even at a constant index.
    Growing(&'a mut Names, &'a FxHashSet<Name>),
    /// An invariant can only speak of what there is. `bare` reads a name that has no `@`.
    Fixed { names: &'a Names, bare: &'a dyn Fn(Slot) -> Option<Expr>, error: Option<NameError> },
}

pub(super) struct Resolver<'a> {
    scenario: &'a Scenario,
    /// Whose code is being lowered. An invariant's own text is no version's.
    version: Option<Version>,
    table: Table<'a>,
    scope: Scope,
    /// The nodes that an invariant has cost. The front end bounds those of a program.
    spent: usize,
}

/// Lowers an expression in the syntax of hints, as an integer or as a condition.
pub(crate) fn lower_assertion(
    scenario: &Scenario,
    names: &Names,
    bare: &dyn Fn(Slot) -> Option<Expr>,
    expr: &ast::Expr,
    sort: Sort,
) -> Result<Expr, NameError> {
    let table = Table::Fixed { names, bare, error: None };
    let mut resolver =
        Resolver { scenario, version: None, table, scope: Scope::default(), spent: 0 };
    let lowered = match (sort, &expr.node) {
        (Sort::Array, ExprKind::Name(name)) => resolver.tagged(name, Sort::Array, None),
        (Sort::Array, _) => resolver.refuse("an array can only equal another array".to_owned()),
        (Sort::Bool, _) => resolver.condition(expr),
        (Sort::Int, _) => resolver.integer(expr),
    };
    match resolver.table {
        Table::Fixed { error: Some(error), .. } => Err(error),
        _ => Ok(lowered),
    }
}

impl<'a> Resolver<'a> {
    pub(super) fn new(
        scenario: &'a Scenario,
        version: Version,
        names: &'a mut Names,
        whole_arrays: &'a FxHashSet<Name>,
    ) -> Self {
        let table = Table::Growing(names, whole_arrays);
        Resolver { scenario, version: Some(version), table, scope: Scope::default(), spent: 0 }
    }

    pub(super) fn version(&self) -> Version {
        self.version.expect("only a version has statements")
    }

    pub(super) fn definition(&self, name: &str) -> Option<&'a DefinitionKind> {
        self.defined(name).map(|(_, definition)| definition)
    }

    /// A version sees its own definitions. An invariant sees `f@a`, or the first version's `f`.
    fn defined(&self, name: &str) -> Option<(Version, &'a DefinitionKind)> {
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

    fn refuse(&mut self, problem: String) -> Expr {
        if let Table::Fixed { error, .. } = &mut self.table {
            error.get_or_insert(NameError(problem));
        }
        Expr::Int(Int::ZERO)
    }

    /// Counts nodes of an invariant, and tells whether it has been refused.
    fn overspends(&mut self, nodes: usize) -> bool {
        self.spent += nodes;
        if self.spent > MAX_INLINED_NODES {
            self.refuse("this formula is too large once its functions are inlined".to_owned());
        }
        matches!(self.table, Table::Fixed { error: Some(_), .. })
    }

    /// An argument, where its parameter is read. In an invariant each copy is counted.
    fn copied(&mut self, argument: Expr) -> Expr {
        if let Table::Fixed { .. } = self.table {
            let mut nodes = 0;
            argument.each(&mut |_| nodes += 1);
            self.overspends(nodes);
            if depth(&argument) > MAX_NESTING {
                return self
                    .refuse("this formula is too deep once its functions are inlined".into());
            }
        }
        argument
    }

    /// A variable of our own, in the current procedure.
    pub(super) fn private(&mut self, name: &str, sort: Sort) -> Var {
        let owner = self.scope.procedure.clone().map_or(Owner::Program, Owner::Procedure);
        let Table::Growing(names, _) = &mut self.table else { unreachable!("it has statements") };
        names.own(owner, name, sort).of(self.version())
    }

    pub(super) fn result(&mut self) -> Var {
        self.private("result", Sort::Int)
    }

    /// What `return value;` stores before it jumps.
    pub(super) fn give_back(&mut self, value: Expr) -> Stmt {
        match self.scope.procedure {
            Some(_) => Stmt::Assign(self.result(), value),
            None => self.assign(&"out".into(), Some(Expr::Int(Int::ZERO)), value),
        }
    }

    /// Starts a call: binds the parameters, clears the `var`s, and gives the caller's scope.
    pub(super) fn enter(
        &mut self,
        procedure: &Name,
        params: &[ast::Ident],
        body: &[ast::Stmt],
        args: Vec<Expr>,
        out: &mut Block,
    ) -> Scope {
        let callee = Scope { procedure: Some(procedure.clone()), bindings: Vec::new() };
        let caller = std::mem::replace(&mut self.scope, callee);
        let mut locals = BTreeSet::new();
        declared_vars(body, &mut locals);
        params.iter().for_each(|param| _ = locals.remove(&param.node));
        let params = params.iter().map(|param| &param.node).zip(args);
        for (name, value) in
            params.chain(locals.into_iter().map(|name| (name, Expr::Int(Int::ZERO))))
        {
            // The prefix keeps the user's names apart from `result` and our other ones.
            let var = self.private(&format!("var_{name}"), Sort::Int);
            out.push(Stmt::Assign(var, value));
            self.scope.bindings.push((name.clone(), Expr::Var(var)));
        }
        caller
    }

    pub(super) fn leave(&mut self, caller: Scope) {
        self.scope = caller;
    }

    pub(super) fn index(&mut self, place: &ast::Place) -> Option<Expr> {
        place.index.as_ref().map(|index| self.integer(index))
    }

    fn read(&mut self, name: &Name, index: Option<Expr>) -> Expr {
        if index.is_none() {
            if let Some((_, value)) = self.scope.bindings.iter().find(|(bound, _)| bound == name) {
                return self.copied(value.clone());
            }
            if let Some((version, DefinitionKind::Const { value, .. })) = self.defined(name) {
                return self.expand(version, value, Vec::new());
            }
        }
        let (Table::Growing(names, whole_arrays), Some(version)) = (&mut self.table, self.version)
        else {
            return self.tagged(name, Sort::Int, index);
        };
        let mut var = |start| Expr::Var(names.slot(start).of(version));
        match index {
            None => var(Start::Scalar(name.clone())),
            Some(Expr::Int(index)) if !whole_arrays.contains(name) => {
                var(Start::Cell(name.clone(), index))
            }
            Some(index) => Expr::apply(Operator::Select, [var(Start::Array(name.clone())), index]),
        }
    }

    /// Reads `x@a` and the like, in an invariant: as an integer, or as a whole array.
    fn tagged(&mut self, written: &str, sort: Sort, index: Option<Expr>) -> Expr {
        let Table::Fixed { names, bare, .. } = self.table else { unreachable!("an invariant") };
        let (name, tag) = written.split_once('@').unwrap_or((written, ""));
        if tag == "all" && index.is_none() && sort == Sort::Int {
            return Expr::Ghost(Ghost::Each);
        }
        let cell = |index: &Int| names.find(&Start::Cell(name.into(), index.clone()));
        let array = names.find(&Start::Array(name.into()));
        let own = names.find_own(name).filter(|&own| {
            (names.sort(own) == Sort::Array) == (sort == Sort::Array || index.is_some())
        });
        let (slot, kind) = match &index {
            Some(Expr::Int(index)) => (cell(index).or(array), "an array with that cell"),
            Some(_) => (array, "an array that can be indexed by a variable"),
            None if sort == Sort::Array => (array, "an array"),
            None => (names.find(&Start::Scalar(name.into())), "a scalar"),
        };
        let Some(slot) = slot.or(own) else {
            return self.refuse(format!("no version has `{name}` as {kind}"));
        };
        let old = tag.strip_prefix("old_").and_then(Version::named);
        let value = match (tag, Version::named(tag), old, bare(slot)) {
            ("input", ..) if own.is_none() => Expr::Ghost(Ghost::Input(slot)),
            (_, Some(version), ..) => Expr::Var(slot.of(version)),
            (_, _, Some(version), _) => Expr::Ghost(Ghost::Old(slot.of(version))),
            ("", _, _, Some(value)) => value,
            ("old", _, _, Some(Expr::Var(var))) => Expr::Ghost(Ghost::Old(var)),
            ("", ..) => {
                return self.refuse(format!(
                    "`{name}` changes, so say whose copy is meant, as in `{name}@merge`"
                ));
            }
            _ => {
                return self.refuse(format!(
                    "`@{tag}` is not `@base`, `@a`, `@b`, `@merge`, `@input`, or `@old_` and a version"
                ));
            }
        };
        match (names.sort(slot), index) {
            (Sort::Array, Some(index)) => Expr::apply(Operator::Select, [value, index]),
            (Sort::Bool, _) => as_integer(value),
            _ => value,
        }
    }

    fn call(&mut self, name: &Name, args: Vec<Expr>) -> Expr {
        if let Some((version, DefinitionKind::Fn { params, body, .. })) = self.defined(name)
            && params.len() == args.len()
        {
            let bindings = params.iter().map(|param| param.node.clone()).zip(args).collect();
            return self.expand(version, body, bindings);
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

    pub(super) fn assign(&mut self, name: &Name, index: Option<Expr>, value: Expr) -> Stmt {
        match self.read(name, index) {
            Expr::Var(var) => Stmt::Assign(var, value),
            Expr::Apply(Operator::Select, operands) => match &*operands {
                [Expr::Var(array), index] => Stmt::Store(*array, index.clone(), value),
                _ => unreachable!("a select is of an array variable"),
            },
            _ => unreachable!("the front end rejects an assignment to the constant {name}"),
        }
    }

    pub(super) fn update(&mut self, place: &ast::Place, operator: Operator, value: Expr) -> Stmt {
        let index = self.index(place);
        let old = self.read(&place.name, index.clone());
        self.assign(&place.name, index, Expr::apply(operator, [old, value]))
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

    pub(super) fn integer(&mut self, expr: &ast::Expr) -> Expr {
        use BinaryOp::{Add, Div, Mul, Rem, Sub};
        if self.overspends(1) {
            return Expr::Int(Int::ZERO);
        }
        match &expr.node {
            ExprKind::Int(value) => Expr::Int(value.clone()),
            ExprKind::Bool(value) => Expr::Int(Int::from(*value)),
            ExprKind::Text(text) => Expr::Int(Int::from_text(text)),
            ExprKind::Name(name) => self.read(name, None),
            ExprKind::Cell(name, index) => {
                let index = self.integer(index);
                self.read(name, Some(index))
            }
            ExprKind::Call(name, args) => {
                let args = args.iter().map(|arg| self.integer(arg)).collect();
                self.call(name, args)
            }
            ExprKind::Unary(UnaryOp::Negate, operand) => match self.integer(operand) {
                Expr::Int(value) => Expr::Int(-&value),
                operand => Expr::apply(Operator::Sub, [Expr::Int(Int::ZERO), operand]),
            },
            ExprKind::Binary(op @ (Add | Sub | Mul | Div | Rem), left, right) => {
                Expr::apply(Self::arithmetic(*op), [self.integer(left), self.integer(right)])
            }
            ExprKind::Conditional(cond, then, otherwise) => Expr::apply(
                Operator::IfThenElse,
                [self.condition(cond), self.integer(then), self.integer(otherwise)],
            ),
            ExprKind::Unary(UnaryOp::Not, _) | ExprKind::Binary(..) => {
                as_integer(self.condition(expr))
            }
        }
    }

    pub(super) fn condition(&mut self, expr: &ast::Expr) -> Expr {
        use BinaryOp::{And, Eq, Ge, Gt, Le, Lt, Ne, Or};
        match &expr.node {
            ExprKind::Unary(UnaryOp::Not, operand) => self.condition(operand).negated(),
            ExprKind::Binary(And, left, right) => self.condition(left).and(self.condition(right)),
            ExprKind::Binary(Or, left, right) => self.condition(left).or(self.condition(right)),
            ExprKind::Binary(op @ (Lt | Le | Gt | Ge | Eq | Ne), left, right) => {
                let (left, right) = (self.integer(left), self.integer(right));
                match op {
                    Lt => Expr::apply(Operator::Less, [left, right]),
                    Gt => Expr::apply(Operator::Less, [right, left]),
                    Le => Expr::apply(Operator::LessOrEqual, [left, right]),
                    Ge => Expr::apply(Operator::LessOrEqual, [right, left]),
                    Eq => Expr::apply(Operator::Equal, [left, right]),
                    _ => Expr::apply(Operator::Equal, [left, right]).negated(),
                }
            }
            _ => match self.integer(expr) {
                Expr::Int(value) => Expr::Bool(!value.is_zero()),
                value => Expr::apply(Operator::Equal, [value, Expr::Int(Int::ZERO)]).negated(),
            },
        }
    }
}

fn depth(expr: &Expr) -> usize {
    let Expr::Apply(_, operands) = expr else { return 0 };
    1 + operands.iter().map(depth).max().unwrap_or(0)
}

fn as_integer(cond: Expr) -> Expr {
    Expr::apply(Operator::IfThenElse, [cond, Expr::Int(Int::ONE), Expr::Int(Int::ZERO)])
}

fn declared_vars<'a>(stmts: &'a [ast::Stmt], found: &mut BTreeSet<&'a Name>) {
    for stmt in stmts {
        match &stmt.node {
            StmtKind::Var { name, .. } => _ = found.insert(&name.node),
            StmtKind::If { then, otherwise, .. } => {
                declared_vars(then, found);
                otherwise.iter().for_each(|block| declared_vars(block, found));
            }
            StmtKind::Block(body)
            | StmtKind::While { body, .. }
            | StmtKind::DoWhile { body, .. }
            | StmtKind::For { body, .. } => declared_vars(body, found),
            _ => {}
        }
    }
}
