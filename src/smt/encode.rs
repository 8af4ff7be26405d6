//! Encodes a formula as SMT-LIB.
//!
//! Terms are bound by nested `let`s, one for each height, which every solver reads quickly and
//! which keeps shared terms shared. No name of the user's reaches the solver unmangled.

use std::fmt::Write;

use easy_smt::{Context, ContextBuilder, SExpr};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::horn::Clause;
use crate::ir::{Names, Sort};
use crate::lang::budget::{OutOfTime, Ticker};
use crate::lang::int::Int;
use crate::logic::{Func, Op, Symbol, Term, Terms};

/// How products and quotients of unknowns are encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Arithmetic {
    Exact,
    /// As uninterpreted functions. That keeps `unsat` true and the query decidable.
    Linear,
}

/// A formula as commands, short of `(check-sat)`.
pub(super) struct Query {
    pub(super) commands: String,
    /// The terms whose values make up a model, each with a constant that equals it.
    pub(super) watched: Vec<(Term, String)>,
    /// Whether some arithmetic was left uninterpreted.
    pub(super) abstracted: bool,
}

#[derive(Default)]
struct Bindings {
    unknowns: Vec<(Term, String)>,
    /// The `let` bindings of each height.
    layers: Vec<Vec<SExpr>>,
    /// The scalars whose values do not follow from their arguments'.
    reads: Vec<Term>,
}

pub(super) struct Encoder<'a> {
    terms: &'a Terms,
    names: &'a Names,
    arithmetic: Arithmetic,
    smt: Context,
    declared: IndexMap<(Op, usize), SExpr, FxBuildHasher>,
    /// Each term's name or literal, and its height.
    atoms: FxHashMap<Term, (SExpr, usize)>,
    query: Query,
}

impl<'a> Encoder<'a> {
    pub(super) fn new(terms: &'a Terms, names: &'a Names, arithmetic: Arithmetic) -> Self {
        Encoder {
            terms,
            names,
            arithmetic,
            smt: ContextBuilder::new().build().expect("a context without a solver does no I/O"),
            declared: IndexMap::default(),
            atoms: FxHashMap::default(),
            query: Query { commands: String::new(), watched: Vec::new(), abstracted: false },
        }
    }

    /// With `only`, the terms outside that set become unconstrained constants, which keeps
    /// `unsat` true, and nothing is watched.
    pub(super) fn encode(
        mut self,
        formula: Term,
        only: Option<&FxHashSet<Term>>,
        ticker: &mut Ticker,
    ) -> Result<Query, OutOfTime> {
        let terms = self.terms;
        let open = |term| only.is_none_or(|only| only.contains(&term));
        let Bindings { unknowns, layers, reads } = self.bind(&[formula], open, ticker)?;
        let mut conjuncts = Vec::new();
        for (term, name) in unknowns {
            self.declare(&name, &[], terms.sort(term));
            self.query.watched.extend(
                (only.is_none() && terms.sort(term) != Sort::Array).then_some((term, name)),
            );
        }
        for (number, term) in reads.into_iter().enumerate().filter(|_| only.is_none()) {
            let watcher = self.declare(&format!("w{number}"), &[], terms.sort(term));
            conjuncts.push(self.smt.eq(watcher, self.atoms[&term].0));
            self.query.watched.push((term, format!("w{number}")));
        }
        conjuncts.push(self.atoms[&formula].0);
        let body = if conjuncts.len() == 1 { conjuncts[0] } else { self.call("and", &conjuncts) };
        let body = self.nest(layers, body, ticker)?;
        _ = writeln!(self.query.commands, "(assert\n{body})");
        Ok(self.query)
    }

    /// The commands for Horn clauses, and the name of each predicate.
    pub(super) fn encode_clauses(
        mut self,
        clauses: &[Clause],
        ticker: &mut Ticker,
    ) -> Result<(String, FxHashMap<Func, String>), OutOfTime> {
        for &Clause { body, head } in clauses {
            self.atoms.clear();
            let Bindings { unknowns, layers, .. } = self.bind(&[body, head], |_| true, ticker)?;
            let bound = unknowns
                .iter()
                .map(|(term, name)| self.call(name, &[self.sort(self.terms.sort(*term))]));
            let bound = self
                .smt
                .list(bound.chain([self.call("unused", &[self.sort(Sort::Bool)])]).collect());
            let body =
                self.nest(layers, self.smt.imp(self.atoms[&body].0, self.atoms[&head].0), ticker)?;
            _ = writeln!(
                self.query.commands,
                "(assert (forall {}\n{body}))",
                self.smt.display(bound)
            );
        }
        let names = self.declared.iter().filter_map(|((op, _), name)| match op {
            Op::Apply(func) => Some((*func, self.smt.display(*name).to_string())),
            _ => None,
        });
        Ok((self.query.commands, names.collect()))
    }

    /// Gives every term in `roots` a name.
    fn bind(
        &mut self,
        roots: &[Term],
        open: impl Fn(Term) -> bool,
        ticker: &mut Ticker,
    ) -> Result<Bindings, OutOfTime> {
        let (terms, mut bindings) = (self.terms, Bindings::default());
        for term in terms.reachable_through(roots, &open) {
            ticker.tick()?;
            let number = self.atoms.len();
            let atom = match terms.op(term) {
                Op::Bool(value) => (self.smt.atom(value.to_string()), 0),
                Op::Int(value) => (self.numeral(value), 0),
                op if matches!(op, Op::Symbol(_)) || !open(term) => {
                    let name = format!("{}.{number}", self.stem(op));
                    bindings.unknowns.push((term, name.clone()));
                    (self.smt.atom(name), 0)
                }
                op => {
                    let (args, heights): (Vec<SExpr>, Vec<usize>) =
                        terms.args(term).iter().map(|arg| self.atoms[arg]).unzip();
                    let height = heights.into_iter().max().unwrap_or(0);
                    let (name, value) =
                        (self.smt.atom(format!("t{number}")), self.apply(term, &args));
                    bindings.layers.resize(bindings.layers.len().max(height + 1), Vec::new());
                    bindings.layers[height].push(self.smt.list(vec![name, value]));
                    let uninterpreted =
                        matches!(op, Op::Apply(_) | Op::Select) || self.is_opaque(term);
                    bindings
                        .reads
                        .extend((uninterpreted && terms.sort(term) != Sort::Array).then_some(term));
                    (name, height + 1)
                }
            };
            self.atoms.insert(term, atom);
        }
        Ok(bindings)
    }

    /// The layers are joined as text, because printing recurses on nesting.
    fn nest(
        &self,
        layers: Vec<Vec<SExpr>>,
        body: SExpr,
        ticker: &mut Ticker,
    ) -> Result<String, OutOfTime> {
        let (mut text, depth) = (String::new(), layers.len());
        for layer in layers {
            ticker.tick()?;
            _ = writeln!(text, " (let {}", self.smt.display(self.smt.list(layer)));
        }
        _ = write!(text, " {}{}", self.smt.display(body), ")".repeat(depth));
        Ok(text)
    }

    /// A hint at what a symbol is, for those who read the query.
    fn stem(&self, op: &Op) -> String {
        let text = match op {
            Op::Symbol(Symbol::Input(slot)) => format!("in.{}", self.names.spell(*slot, "")),
            Op::Symbol(Symbol::Havoc(_, var)) => format!("loop.{}", self.names.spell_var(*var)),
            Op::Symbol(Symbol::Observed | Symbol::Each) => "index".to_owned(),
            Op::Apply(Func::Source(function)) => {
                format!("fn.{}", self.names.function_name(*function))
            }
            Op::Apply(Func::Fragment(number, slot)) => {
                format!("F{number}.{}", self.names.spell(*slot, ""))
            }
            Op::Apply(Func::Invariant(_)) => "invariant".to_owned(),
            Op::Apply(_) => "summary".to_owned(),
            _ => "opaque".to_owned(),
        };
        text.replace(']', "")
            .chars()
            .take(60)
            .map(|c| if c.is_ascii_alphanumeric() || c == '_' { c } else { '.' })
            .collect()
    }

    fn call(&self, head: &str, args: &[SExpr]) -> SExpr {
        self.smt.list([&[self.smt.atom(head)], args].concat())
    }

    fn numeral(&self, value: &Int) -> SExpr {
        let digits = self.smt.atom(value.abs().to_string());
        if value.is_negative() { self.call("-", &[digits]) } else { digits }
    }

    fn sort(&self, sort: Sort) -> SExpr {
        match sort {
            Sort::Int => self.smt.int_sort(),
            Sort::Bool => self.smt.bool_sort(),
            Sort::Array => self.smt.array_sort(self.smt.int_sort(), self.smt.int_sort()),
        }
    }

    fn declare(&mut self, name: &str, params: &[Sort], result: Sort) -> SExpr {
        let (name, params) = (
            self.smt.atom(name),
            self.smt.list(params.iter().map(|&sort| self.sort(sort)).collect()),
        );
        let command = self.call("declare-fun", &[name, params, self.sort(result)]);
        _ = writeln!(self.query.commands, "{}", self.smt.display(command));
        name
    }

    fn is_opaque(&self, term: Term) -> bool {
        self.arithmetic == Arithmetic::Linear && self.terms.is_nonlinear(term)
    }

    fn uninterpreted(&mut self, term: Term, args: &[SExpr]) -> SExpr {
        let terms = self.terms;
        let key = (terms.op(term).clone(), args.len());
        let function = self.declared.get(&key).copied().unwrap_or_else(|| {
            let name = format!("{}.f{}", self.stem(&key.0), self.declared.len());
            let params: Vec<Sort> = terms.args(term).iter().map(|&arg| terms.sort(arg)).collect();
            let function = self.declare(&name, &params, terms.sort(term));
            self.declared.insert(key, function);
            function
        });
        if args.is_empty() { function } else { self.smt.list([&[function], args].concat()) }
    }

    fn apply(&mut self, term: Term, args: &[SExpr]) -> SExpr {
        let (op, nonlinear) = (self.terms.op(term), self.terms.is_nonlinear(term));
        self.query.abstracted |= self.is_opaque(term);
        let (zero, one) = (self.numeral(&Int::ZERO), self.numeral(&Int::ONE));
        let value = match op {
            Op::Apply(_) => self.uninterpreted(term, args),
            _ if self.is_opaque(term) => self.uninterpreted(term, args),
            Op::Sum => {
                let scaled = args[1..]
                    .chunks(2)
                    .map(|pair| if pair[0] == one { pair[1] } else { self.call("*", pair) });
                let summands: Vec<SExpr> =
                    scaled.chain((args[0] != zero).then_some(args[0])).collect();
                if summands.len() == 1 { summands[0] } else { self.call("+", &summands) }
            }
            Op::Mul => self.call("*", args),
            Op::Div => self.call("div", args),
            Op::Rem => self.call("mod", args),
            Op::IsZero => self.smt.eq(args[0], zero),
            Op::NonNegative => self.smt.gte(args[0], zero),
            Op::Not => self.smt.not(args[0]),
            Op::And => self.call("and", args),
            Op::Ite => self.smt.ite(args[0], args[1], args[2]),
            Op::Select => self.smt.select(args[0], args[1]),
            Op::Store => self.smt.store(args[0], args[1], args[2]),
            Op::Bool(_) | Op::Int(_) | Op::Symbol(_) => unreachable!("a leaf has no arguments"),
        };
        // SMT-LIB leaves a zero divisor open. Rewriting has removed the constant ones.
        match op {
            Op::Div if nonlinear => self.smt.ite(self.smt.eq(args[1], zero), zero, value),
            Op::Rem if nonlinear => self.smt.ite(self.smt.eq(args[1], zero), args[0], value),
            _ => value,
        }
    }
}
