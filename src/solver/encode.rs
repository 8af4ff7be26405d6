//! Encodes a formula as SMT-LIB.
//!
//! Terms are bound by nested `let`s, one for each height, which every solver reads quickly and
//! which keeps shared terms shared. No name of the user's reaches the solver unmangled.

use easy_smt::{Context, SExpr};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::commands::{call, context, line};
use super::horn::Clause;
use crate::core::{Func, Op, Symbol, Term, Terms};
use crate::core::{Names, Sort};
use crate::lang::budget::{OutOfTime, Ticker};
use crate::lang::int::Int;

/// Ample stack, in bytes, for printing one level of nesting.
const PRINTING_FRAME: usize = 2 << 10;

/// How products and quotients of unknowns are encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Arithmetic {
    Exact,
    /// As uninterpreted functions. That keeps `unsat` true and the query decidable.
    Linear,
}

/// A formula as commands, short of `(check-sat)`.
#[derive(Default)]
pub(super) struct Query {
    pub(super) commands: String,
    /// The terms whose values make up a model.
    pub(super) watched: Vec<Term>,
    /// The command that asks for those values.
    pub(super) get_values: String,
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
    pairs: Vec<Term>,
}

pub(super) struct Encoder<'a> {
    terms: &'a Terms,
    names: &'a Names,
    arithmetic: Arithmetic,
    smt: Context,
    /// By the sorts of the arguments too, since a quantifier may have one that its body ignores.
    declared: IndexMap<(Op, Vec<Sort>), SExpr, FxBuildHasher>,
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
            smt: context(),
            declared: IndexMap::default(),
            atoms: FxHashMap::default(),
            query: Query::default(),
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
        let Bindings { unknowns, layers, reads, pairs } = self.bind(&[formula], open, ticker)?;
        let (mut conjuncts, mut watched) = (Vec::new(), Vec::new());
        for (term, name) in unknowns {
            let constant = self.declare(&name, &[], terms.sort(term));
            let is_watched = only.is_none() && terms.sort(term) != Sort::Array;
            watched.extend(is_watched.then_some((term, constant)));
        }
        for (number, term) in reads.into_iter().enumerate().filter(|_| only.is_none()) {
            let watcher = self.declare(&format!("w{number}"), &[], terms.sort(term));
            conjuncts.push(self.smt.eq(watcher, self.atoms[&term].0));
            watched.push((term, watcher));
        }
        conjuncts.extend(self.injectivity(&pairs));
        conjuncts.push(self.atoms[&formula].0);
        let body = if conjuncts.len() == 1 { conjuncts[0] } else { self.call("and", &conjuncts) };
        self.assert(None, layers, body);
        let constants;
        (self.query.watched, constants) = watched.into_iter().unzip();
        self.query.get_values = line(&self.smt, "get-value", &[self.smt.list(constants)]);
        Ok(self.query)
    }

    /// That each pair of indices gives its row and its column back.
    fn injectivity(&mut self, pairs: &[Term]) -> Vec<SExpr> {
        let mut facts = Vec::new();
        for (at, part) in
            ["pair.row", "pair.column"].into_iter().enumerate().filter(|_| !pairs.is_empty())
        {
            let part = self.declare(part, &[Sort::Int], Sort::Int);
            facts.extend(pairs.iter().map(|pair| {
                let index = self.atoms[&self.terms.args(*pair)[at]].0;
                self.smt.eq(self.smt.list(vec![part, self.atoms[pair].0]), index)
            }));
        }
        facts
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
            self.assert(
                Some(bound),
                layers,
                self.smt.imp(self.atoms[&body].0, self.atoms[&head].0),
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
                    bindings.pairs.extend((*op == Op::Apply(Func::Pair)).then_some(term));
                    let uninterpreted =
                        matches!(op, Op::Apply(_) | Op::Select | Op::Same) || self.is_opaque(term);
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

    /// Asserts `body` under its bindings, for all values of the `bound` symbols.
    fn assert(&mut self, bound: Option<SExpr>, layers: Vec<Vec<SExpr>>, body: SExpr) {
        // Printing recurses on nesting, and there is a layer for each step of a long program.
        let stack = (layers.len() + 64) * PRINTING_FRAME;
        let bind = |body, layer| self.call("let", &[self.smt.list(layer), body]);
        let body = layers.into_iter().rev().fold(body, bind);
        let body = bound.map_or(body, |bound| self.call("forall", &[bound, body]));
        let text = stacker::maybe_grow(stack, 2 * stack, || line(&self.smt, "assert", &[body]));
        self.query.commands += &text.replace(" (let ", "\n (let ");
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
            Op::Apply(Func::Pair) => "pair".to_owned(),
            Op::Apply(Func::Forall(_)) => "forall".to_owned(),
            Op::Apply(Func::Partial(_)) => "sum".to_owned(),
            Op::Symbol(Symbol::Trips(..)) => "trips".to_owned(),
            Op::Apply(Func::Witness(_) | Func::Least(_)) => "witness".to_owned(),
            Op::Apply(Func::Returns(callee)) => {
                format!("returns.{}", self.names.procedure(*callee).name)
            }
            Op::Apply(Func::Height(callee)) => {
                format!("height.{}", self.names.procedure(*callee).name)
            }
            Op::Apply(Func::Output(callee, _)) => {
                format!("call.{}", self.names.procedure(*callee).name)
            }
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
        call(&self.smt, head, args)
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
        self.query.commands += &line(&self.smt, "declare-fun", &[name, params, self.sort(result)]);
        name
    }

    fn is_opaque(&self, term: Term) -> bool {
        self.arithmetic == Arithmetic::Linear && self.terms.is_nonlinear(term)
    }

    fn uninterpreted(&mut self, term: Term, args: &[SExpr]) -> SExpr {
        let terms = self.terms;
        let params: Vec<Sort> = terms.args(term).iter().map(|&arg| terms.sort(arg)).collect();
        let key = (terms.op(term).clone(), params);
        let function = self.declared.get(&key).copied().unwrap_or_else(|| {
            let name = format!("{}.f{}", self.stem(&key.0), self.declared.len());
            let function = self.declare(&name, &key.1, terms.sort(term));
            self.declared.insert(key, function);
            function
        });
        if args.is_empty() { function } else { self.smt.list([&[function], args].concat()) }
    }

    fn apply(&mut self, term: Term, args: &[SExpr]) -> SExpr {
        let op = self.terms.op(term);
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
            // Some solvers refuse a division by the numeral 0, even where it is not taken.
            Op::Div | Op::Rem if args[1] == zero => zero,
            Op::Mul => self.call("*", args),
            Op::Div => self.call("div", args),
            Op::Rem => self.call("mod", args),
            Op::IsZero => self.smt.eq(args[0], zero),
            Op::NonNegative => self.smt.gte(args[0], zero),
            Op::Not => self.smt.not(args[0]),
            Op::And if args.len() > 1 => self.call("and", args),
            Op::And => args.first().copied().unwrap_or(self.smt.true_()),
            Op::Same => self.smt.eq(args[0], args[1]),
            Op::Ite => self.smt.ite(args[0], args[1], args[2]),
            Op::Select => self.smt.select(args[0], args[1]),
            Op::Store => self.smt.store(args[0], args[1], args[2]),
            Op::Bool(_) | Op::Int(_) | Op::Symbol(_) => unreachable!("a leaf has no arguments"),
        };
        // SMT-LIB leaves a zero divisor open.
        let may_be_zero = |by: Term| self.terms.constant(by).is_none_or(Int::is_zero);
        match (op, self.terms.args(term)) {
            (Op::Div, &[_, by]) if may_be_zero(by) => {
                self.smt.ite(self.smt.eq(args[1], zero), zero, value)
            }
            (Op::Rem, &[_, by]) if may_be_zero(by) => {
                self.smt.ite(self.smt.eq(args[1], zero), args[0], value)
            }
            _ => value,
        }
    }
}
