//! The user's invariants. Each is a candidate like any other, and is never trusted.

use rustc_hash::FxHashMap;

use crate::ir::{Names, Slot, Sort, Start};
use crate::lang::int::Int;
use crate::lang::scenario::Scenario;
use crate::lang::syntax::ast::{BinaryOp, DefinitionKind, Expr, ExprKind, Name, UnaryOp};
use crate::lang::version::Version;
use crate::logic::{Func, Op, Symbol, Term, Terms};
use crate::product::Combined;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct HintId(usize);

/// How far a hint got, from worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fate {
    ConcernsNoLoop,
    FalseOnARun,
    NotEstablished,
    NotPreserved,
    Kept,
}

pub(crate) struct Hints {
    scenario: Scenario,
    /// For each hint that was tried, its best fate in any loop, or what is wrong with its names.
    fates: Vec<Option<Result<Fate, String>>>,
}

impl Hints {
    pub(crate) fn new(scenario: &Scenario) -> Hints {
        Hints { scenario: scenario.clone(), fates: vec![None; scenario.invariants().len()] }
    }

    pub(super) fn note(&mut self, hint: HintId, fate: Fate) {
        let best = &mut self.fates[hint.0];
        if !matches!(best, Some(Ok(better)) if *better > fate) {
            *best = Some(Ok(fate));
        }
    }

    /// Each hint that was dropped wherever it was tried, and why.
    pub(crate) fn dropped(&self) -> impl Iterator<Item = (String, String)> {
        self.scenario.invariants().iter().zip(&self.fates).filter_map(|(hint, fate)| {
            let why = match fate.as_ref()? {
                Ok(Fate::Kept) => return None,
                Ok(Fate::ConcernsNoLoop) => {
                    "it mentions no variable that a loop in the proof modifies"
                }
                Ok(Fate::FalseOnARun) => "it is false at the head of the loop on a concrete run",
                Ok(Fate::NotEstablished) => "it could not be shown to hold on entry to the loop",
                Ok(Fate::NotPreserved) => {
                    "it could not be shown to survive a trip through the loop"
                }
                Err(problem) => problem,
            };
            Some((hint.text.clone(), why.to_owned()))
        })
    }

    /// The hints about this product's versions, as terms over placeholders. One with names that
    /// have no `@` is a candidate for each version.
    pub(super) fn candidates(
        &mut self,
        terms: &mut Terms,
        product: &Combined,
        constant: &dyn Fn(Slot) -> bool,
    ) -> Vec<(HintId, Term)> {
        let mut candidates = Vec::new();
        if self.fates.is_empty() {
            return candidates;
        }
        let (scenario, names, versions) =
            (self.scenario.clone(), product.names(), &product.plan().versions);
        let own = names.slots().filter(|(_, start)| matches!(start, Start::Zero { .. }));
        let own: FxHashMap<String, Slot> =
            own.map(|(slot, _)| (names.spell(slot, ""), slot)).collect();
        for (position, hint) in scenario.invariants().iter().enumerate() {
            for &version in versions {
                let mut reader = Reader {
                    terms,
                    scenario: &scenario,
                    names,
                    own: &own,
                    constant,
                    version,
                    within: None,
                    params: Vec::new(),
                };
                let term = match reader.condition(&hint.expr) {
                    Ok(term) => term,
                    Err(problem) => {
                        self.fates[position].get_or_insert(Err(problem));
                        continue;
                    }
                };
                let absent = |symbol| matches!(symbol, Symbol::Current(var) | Symbol::Old(var) if !versions.contains(&var.version()));
                let parts =
                    if *terms.op(term) == Op::And { terms.args(term).to_vec() } else { vec![term] };
                for part in parts.into_iter().filter(|&part| !terms.mentions(&[part], absent)) {
                    self.note(HintId(position), Fate::ConcernsNoLoop);
                    if !candidates.contains(&(HintId(position), part)) {
                        candidates.push((HintId(position), part));
                    }
                }
            }
        }
        candidates
    }
}

struct Reader<'a> {
    terms: &'a mut Terms,
    scenario: &'a Scenario,
    names: &'a Names,
    /// Flags and other variables of our own, by the names that `--explain` gives them.
    own: &'a FxHashMap<String, Slot>,
    constant: &'a dyn Fn(Slot) -> bool,
    /// The version that a name without `@` belongs to.
    version: Version,
    /// The version whose definition is being expanded, and that definition's parameters.
    within: Option<Version>,
    params: Vec<(Name, Term)>,
}

impl<'a> Reader<'a> {
    fn condition(&mut self, expr: &Expr) -> Result<Term, String> {
        let value = self.integer(expr)?;
        let zero = self.terms.equal(value, Term::ZERO);
        Ok(self.terms.not(zero))
    }

    /// The hint itself may use any version's definitions, and a definition only its own version's.
    fn definition(&self, name: &Name) -> Option<(Version, &'a DefinitionKind)> {
        let anywhere =
            std::iter::once(self.version).chain(Version::ALL).filter(|_| self.within.is_none());
        self.within.into_iter().chain(anywhere).find_map(|version| {
            Some((version, &self.scenario.program(version).definitions.get(name)?.node))
        })
    }

    fn expand(
        &mut self,
        version: Version,
        body: &Expr,
        params: Vec<(Name, Term)>,
    ) -> Result<Term, String> {
        let outer = (self.within.replace(version), std::mem::replace(&mut self.params, params));
        let value = self.integer(body);
        (self.within, self.params) = outer;
        value
    }

    fn integer(&mut self, expr: &Expr) -> Result<Term, String> {
        let term = match &expr.node {
            ExprKind::Int(value) => self.terms.int(value.clone()),
            ExprKind::Bool(value) => self.terms.int(*value),
            ExprKind::Text(text) => self.terms.int(Int::from_text(text)),
            ExprKind::Name(name) => {
                match (self.params.iter().find(|param| param.0 == *name), self.definition(name)) {
                    (Some(param), _) => param.1,
                    (_, Some((version, DefinitionKind::Const { value, .. }))) => {
                        self.expand(version, value, Vec::new())?
                    }
                    _ if name.ends_with("@all") => self.terms.symbol(Symbol::Each, Sort::Int),
                    _ => self.variable(name, None)?,
                }
            }
            ExprKind::Cell(name, index) => {
                let index = self.integer(index)?;
                self.variable(name, Some(index))?
            }
            ExprKind::Call(name, args) => {
                let args =
                    args.iter().map(|arg| self.integer(arg)).collect::<Result<Vec<_>, _>>()?;
                self.call(name, args)?
            }
            ExprKind::Unary(UnaryOp::Negate, operand) => {
                let operand = self.integer(operand)?;
                self.terms.sub(Term::ZERO, operand)
            }
            ExprKind::Unary(UnaryOp::Not, operand) => {
                let operand = self.condition(operand)?;
                self.terms.not(operand)
            }
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) => {
                let both = [self.condition(left)?, self.condition(right)?];
                if *op == BinaryOp::And { self.terms.and(&both) } else { self.terms.or(&both) }
            }
            ExprKind::Binary(op, left, right) => {
                let (left, right) = (self.integer(left)?, self.integer(right)?);
                binary(self.terms, *op, left, right)
            }
            ExprKind::Conditional(cond, then, otherwise) => {
                let (cond, then, otherwise) =
                    (self.condition(cond)?, self.integer(then)?, self.integer(otherwise)?);
                self.terms.ite(cond, then, otherwise)
            }
        };
        Ok(if self.terms.sort(term) == Sort::Bool {
            self.terms.ite(term, Term::ONE, Term::ZERO)
        } else {
            term
        })
    }

    fn call(&mut self, name: &Name, args: Vec<Term>) -> Result<Term, String> {
        if let Some((version, DefinitionKind::Fn { params, body, .. })) = self.definition(name)
            && params.len() == args.len()
        {
            let bound = params.iter().map(|param| param.node.clone()).zip(args).collect();
            return self.expand(version, body, bound);
        }
        match self.names.find_function(name, args.len()) {
            Some(function) => Ok(self.terms.apply(Func::Source(function), Sort::Int, &args)),
            None => Err(format!("no version calls `{name}` with that many arguments")),
        }
    }

    fn variable(&mut self, written: &str, index: Option<Term>) -> Result<Term, String> {
        let (name, tag) = written.split_once('@').unwrap_or((written, ""));
        let cell = index.and_then(|index| {
            self.names.find(&Start::Cell(name.into(), self.terms.constant(index)?.clone()))
        });
        let start =
            if index.is_some() { Start::Array(name.into()) } else { Start::Scalar(name.into()) };
        let slot = cell.or(self.names.find(&start)).or(self
            .own
            .get(name)
            .copied()
            .filter(|_| index.is_none()));
        let kind = if index.is_some() { "an array with that cell" } else { "a scalar" };
        let slot = slot.ok_or_else(|| format!("no version has `{name}` as {kind}"))?;
        let version = |word| Version::ALL.into_iter().find(|version| version.name() == word);
        let symbol = match (tag, version(tag), tag.strip_prefix("old_").and_then(version)) {
            ("input", ..) if !self.own.contains_key(name) => Symbol::Input(slot),
            ("", ..) | (_, Some(_), _) | (_, _, Some(_)) if (self.constant)(slot) => {
                Symbol::Input(slot)
            }
            ("", ..) => Symbol::Current(slot.of(self.version)),
            ("old", ..) => Symbol::Old(slot.of(self.version)),
            (_, Some(version), _) => Symbol::Current(slot.of(version)),
            (_, _, Some(version)) => Symbol::Old(slot.of(version)),
            _ => {
                return Err(format!(
                    "`@{tag}` is not `@base`, `@a`, `@b`, `@merge`, `@input`, or `@old_` and a version"
                ));
            }
        };
        let value = self.terms.symbol(symbol, self.names.sort(slot));
        Ok(index.map_or(value, |index| self.terms.cell(value, index)))
    }
}

fn binary(terms: &mut Terms, op: BinaryOp, left: Term, right: Term) -> Term {
    match op {
        BinaryOp::Mul => terms.mul(left, right),
        BinaryOp::Div => terms.div(left, right),
        BinaryOp::Rem => terms.rem(left, right),
        BinaryOp::Add => terms.add(left, right),
        BinaryOp::Sub => terms.sub(left, right),
        BinaryOp::Lt => terms.less(left, right),
        BinaryOp::Le => terms.at_most(left, right),
        BinaryOp::Gt => terms.less(right, left),
        BinaryOp::Ge => terms.at_most(right, left),
        BinaryOp::Eq => terms.equal(left, right),
        BinaryOp::Ne => {
            let equal = terms.equal(left, right);
            terms.not(equal)
        }
        BinaryOp::And | BinaryOp::Or => unreachable!("these take conditions"),
    }
}
