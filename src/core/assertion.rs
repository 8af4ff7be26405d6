//! What an invariant can say and a program cannot: `x@a`, whole arrays, and the effects of calls.

use super::code::{Expr, Ghost, Operator};
use super::ids::{Slot, Sort};
use super::names::{Names, Start};
use super::resolve::{Resolver, Table, as_integer};
use crate::lang::budget::{MAX_INLINED_NODES, MAX_NESTING};
use crate::lang::int::Int;
use crate::lang::scenario::Scenario;
use crate::lang::syntax::ast::{self, ExprKind};
use crate::lang::version::Version;

/// `pair@all(i, j)` is the one index of the cell `m[i][j]`.
pub(super) const PAIR: &str = "pair@all";
/// `sum@all(k, low, high, v[k])` adds up its last operand for `low <= k < high`.
pub(super) const SUM: &str = "sum@all";
/// `f@returns_a(x)` is whether that call returns.
pub(super) const RETURNS: &str = "returns_";
/// `_dot_next@a` is the whole array behind a field.
pub(super) const WHOLE_FIELD: &str = "_dot_";

/// An expression in the syntax of hints, lowered.
pub(crate) struct Assertion {
    pub(crate) value: Expr,
    /// That the calls which it evaluates return, if it has any.
    pub(crate) needs: Option<Expr>,
}

/// `bare` reads a name that has no `@`. The error says why a name means nothing.
pub(crate) fn lower_assertion(
    scenario: &Scenario,
    names: &Names,
    bare: &dyn Fn(Slot) -> Option<Expr>,
    expr: &ast::Expr,
    sort: Sort,
) -> Result<Assertion, String> {
    let mut resolver = Resolver::with(scenario, None, Table::Fixed { names, bare, error: None });
    let value = resolver.of_sort(expr, sort);
    match resolver.table {
        Table::Fixed { error: Some(error), .. } => Err(error),
        _ => Ok(Assertion { value, needs: resolver.needs.into_iter().reduce(Expr::and) }),
    }
}

fn depth(expr: &Expr) -> usize {
    let Expr::Apply(_, operands) = expr else { return 0 };
    1 + operands.iter().map(depth).max().unwrap_or(0)
}

impl Resolver<'_> {
    pub(super) fn refuse(&mut self, problem: String) -> Expr {
        if let Table::Fixed { error, .. } = &mut self.table {
            error.get_or_insert(problem);
        }
        Expr::Int(Int::ZERO)
    }

    /// Counts nodes of an invariant, and tells whether it has been refused.
    pub(super) fn overspends(&mut self, nodes: usize) -> bool {
        self.spent += nodes;
        if self.spent > MAX_INLINED_NODES && matches!(self.table, Table::Fixed { .. }) {
            self.refuse("this formula is too large once its functions are inlined".to_owned());
        }
        matches!(self.table, Table::Fixed { error: Some(_), .. })
    }

    /// An argument, where its parameter is read. In an invariant each copy is counted.
    pub(super) fn copied(&mut self, argument: Expr) -> Expr {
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

    pub(super) fn of_sort(&mut self, expr: &ast::Expr, sort: Sort) -> Expr {
        match sort {
            Sort::Int => self.integer(expr),
            Sort::Bool => self.condition(expr),
            Sort::Array => match self.whole_array(expr) {
                Some(array) => array,
                None => self.refuse(format!("`{expr}` is not a whole array")),
            },
        }
    }

    /// The sort of a call that [`Resolver::call_in_assertion`] gave.
    pub(super) fn sort_of(&mut self, call: &Expr) -> Sort {
        let sort = match *call {
            Expr::Apply(Operator::Returns(_), _) => Sort::Bool,
            Expr::Apply(Operator::Output(callee, at), _) => {
                self.names().sort(self.names().procedure(callee).outputs[at])
            }
            _ => Sort::Int,
        };
        if sort == Sort::Array {
            self.refuse(
                "a whole array can only be compared with another, or passed to a call".to_owned(),
            );
        }
        sort
    }

    /// The expression as an array, if it is one. Only an invariant's own text can name one whole.
    pub(super) fn whole_array(&mut self, expr: &ast::Expr) -> Option<Expr> {
        let (Table::Fixed { names, .. }, None) = (&self.table, self.version) else { return None };
        let names = *names;
        match &expr.node {
            ExprKind::Name(written) => {
                let name = written.split('@').next()?;
                let is_bound = self.scope.bindings.iter().any(|(bound, _)| bound == written);
                if is_bound
                    || self.defined(written).is_some()
                    || names.find(&Start::Scalar(name.into())).is_some()
                {
                    return None;
                }
                let field = name.replacen(WHOLE_FIELD, ".", 1);
                let own = names.find_own(name).filter(|&own| names.sort(own) == Sort::Array);
                let slot =
                    names.arrays_named(name).chain(own).chain(names.arrays_named(&field)).next()?;
                Some(self.copy_of(slot, written))
            }
            ExprKind::Call(name, args) => match self.operator_named(name)? {
                (Operator::Output(callee, at), _)
                    if names.sort(names.procedure(callee).outputs[at]) == Sort::Array =>
                {
                    self.call_in_assertion(name, args)
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// Reads `x@a`, `v@old_b[i]` and the like, as an integer.
    pub(super) fn tagged(&mut self, written: &str, index: Option<(Expr, usize)>) -> Expr {
        let Table::Fixed { names, .. } = self.table else {
            unreachable!("only an invariant has tags")
        };
        let (name, tag) = written.split_once('@').unwrap_or((written, ""));
        let own =
            names.find_own(name).filter(|&own| (names.sort(own) == Sort::Array) == index.is_some());
        // One index also serves an array that has several, as the pair of them.
        let array = |count| {
            let any = names.arrays_named(name).next().filter(|_| count == 1);
            names.find(&Start::Array(name.into(), count)).or(any)
        };
        let (slot, kind) = match &index {
            None if tag == "all" => return Expr::Ghost(Ghost::Each),
            None => (names.find(&Start::Scalar(name.into())), "a scalar"),
            Some((Expr::Int(index), 1)) => (
                names.find(&Start::Cell(name.into(), index.clone())).or(array(1)),
                "an array with that cell",
            ),
            Some((_, count)) => (array(*count), "an array that can be indexed in that way"),
        };
        let Some(slot) = slot.or(own) else {
            return self.refuse(format!("no version has `{name}` as {kind}"));
        };
        match (names.sort(slot), self.copy_of(slot, written), index) {
            (Sort::Array, array, Some((index, _))) => Expr::apply(Operator::Select, [array, index]),
            (Sort::Bool, flag, _) => as_integer(flag),
            (_, value, _) => value,
        }
    }

    /// The value of a slot that a name's tag picks. In a definition's body it is its version's.
    fn copy_of(&mut self, slot: Slot, written: &str) -> Expr {
        let Table::Fixed { names, bare, .. } = self.table else {
            unreachable!("only an invariant has tags")
        };
        let (name, tag) = written.split_once('@').unwrap_or((written, ""));
        let old = tag.strip_prefix("old_").and_then(Version::named);
        match (tag, Version::named(tag).or(self.version), old, bare(slot)) {
            ("input", ..) if names.start(slot).input_name().is_some() => {
                Expr::Ghost(Ghost::Input(slot))
            }
            ("", _, _, Some(input @ Expr::Ghost(_))) => input,
            (_, Some(version), ..) => Expr::Var(slot.of(version)),
            (_, _, Some(version), _) => Expr::Ghost(Ghost::Old(slot.of(version))),
            ("", _, _, Some(value)) => value,
            ("old", _, _, Some(Expr::Var(var))) => Expr::Ghost(Ghost::Old(var)),
            ("", ..) => self.refuse(format!(
                "`{name}` changes, so say whose copy is meant, as in `{name}@merge`"
            )),
            _ => self.refuse(format!(
                "`@{tag}` is not `@base`, `@a`, `@b`, `@merge`, `@input`, or `@old_` and a version"
            )),
        }
    }

    /// `f` or `f@a` is a recursive call's result, and `f@a_x` what it leaves in `x`.
    fn operator_named(&self, written: &str) -> Option<(Operator, Version)> {
        let (name, tag) = written.split_once('@').unwrap_or((written, ""));
        let (rest, asks_returns) =
            tag.strip_prefix(RETURNS).map_or((tag, false), |rest| (rest, true));
        let (version, output) =
            rest.split_once('_').map_or((rest, None), |(version, output)| (version, Some(output)));
        let version = if tag.is_empty() { self.defined(name)?.0 } else { Version::named(version)? };
        let (names, callee) = (self.names(), self.names().find_procedure(version, name)?);
        let outputs = &names.procedure(callee).outputs;
        let at = output
            .map_or(Some(0), |output| outputs.iter().position(|&own| names.stem(own) == output))?;
        Some((
            if asks_returns { Operator::Returns(callee) } else { Operator::Output(callee, at) },
            version,
        ))
    }

    /// A recursive call in an invariant's own text. It may be given all its inputs, or else reads
    /// the program's variables as they are in its version.
    pub(super) fn call_in_assertion(&mut self, written: &str, args: &[ast::Expr]) -> Option<Expr> {
        let (&Table::Fixed { names, .. }, None) = (&self.table, self.version) else { return None };
        if let (PAIR, [row, column]) = (written, args) {
            return Some(Expr::apply(Operator::Pair, [self.integer(row), self.integer(column)]));
        }
        if let (SUM, [variable, low, high, body]) = (written, args)
            && let ExprKind::Name(variable) = &variable.node
        {
            let (low, high, before) = (self.integer(low), self.integer(high), self.needs.len());
            let (own, body) = self.binding(variable, |this| this.integer(body));
            if self.needs.len() > before {
                return Some(self.refuse("a sum cannot call a recursive definition".to_owned()));
            }
            return Some(Expr::apply(Operator::Sum(own), [low, high, body]));
        }
        let (operator, version) = self.operator_named(written)?;
        let (Operator::Returns(callee) | Operator::Output(callee, _)) = operator else {
            return None;
        };
        let definition = names.procedure(callee);
        if ![definition.arity, definition.inputs.len()].contains(&args.len()) {
            return Some(self.refuse(format!("`{written}` does not take that many arguments")));
        }
        let args = args
            .iter()
            .zip(&definition.inputs)
            .map(|(arg, &input)| self.of_sort(arg, names.sort(input)));
        let mut inputs: Vec<Expr> = args.collect();
        if inputs.len() < definition.inputs.len() {
            inputs = self.inputs(callee, version, inputs);
        }
        if operator != Operator::Returns(callee) {
            self.needs.push(Expr::Apply(Operator::Returns(callee), inputs.clone().into()));
        }
        Some(Expr::Apply(operator, inputs.into()))
    }
}
