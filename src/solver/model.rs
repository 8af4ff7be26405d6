//! A solver's model, completed so that any term has a value in it.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::evaluate::{Evaluator, Interpretation};
use crate::core::{Func, Op, Symbol, Term, Terms};
use crate::core::{Names, Sort, Start};
use crate::lang::int::Int;
use crate::lang::interp::Input;

/// Only ever a hint: it may rest on summaries and weak invariants.
#[derive(Clone, Debug)]
pub(crate) struct Model {
    pub(super) formula: Term,
    pub(super) watched: FxHashMap<Term, Int>,
    /// Whether it may get products and quotients wrong.
    pub(crate) abstracted: bool,
}

impl Model {
    pub(super) fn new(formula: Term, watched: FxHashMap<Term, Int>, abstracted: bool) -> Model {
        Model { formula, watched, abstracted }
    }

    /// The values of `roots`. What the formula leaves open gets varied values, so that nothing
    /// looks equal by accident.
    pub(crate) fn values(&self, terms: &Terms, roots: &[Term]) -> Option<Vec<Int>> {
        Evaluator::new(terms, roots).run(terms, &mut self.tables(terms)?)
    }

    fn tables<'a>(&'a self, terms: &'a Terms) -> Option<Tables<'a>> {
        let mut tables = Tables {
            terms,
            watched: &self.watched,
            entries: FxHashMap::default(),
            cells: BTreeMap::new(),
        };
        Evaluator::new(terms, &[self.formula]).run(terms, &mut tables)?;
        Some(tables)
    }

    /// The input that the model describes.
    pub(crate) fn input(&self, terms: &Terms, names: &Names) -> Option<Input> {
        let tables = self.tables(terms)?;
        let (mut input, mut pairs) = (Input::default(), FxHashMap::default());
        for ((op, args), value) in tables.entries {
            match op {
                Op::Symbol(Symbol::Input(slot)) => match names.start(slot) {
                    Start::Scalar(name) => input.set_scalar(name.clone(), value),
                    Start::Cell(name, index) => input.set_cell(name.clone(), index.clone(), value),
                    _ => {}
                },
                Op::Apply(Func::Pair) => _ = pairs.insert(value, args),
                Op::Apply(Func::Source(function)) => {
                    input.set_call(names.function_name(function).clone(), args, value);
                }
                _ => {}
            }
        }
        for ((array, index), value) in tables.cells {
            if let Some(Symbol::Input(slot)) = terms.as_symbol(array)
                && let Start::Array(name, count) = names.start(slot)
            {
                let mut indices = vec![index];
                while let Some(parts) = pairs.get(&indices[0]).filter(|_| indices.len() < *count) {
                    indices.splice(..1, parts.iter().cloned());
                }
                if indices.len() == *count {
                    input.set_cell_at(name.clone(), indices, value);
                }
            }
        }
        Some(input)
    }
}

/// The model by values of arguments and indices, rather than by terms.
struct Tables<'a> {
    terms: &'a Terms,
    watched: &'a FxHashMap<Term, Int>,
    entries: FxHashMap<(Op, Vec<Int>), Int>,
    cells: BTreeMap<(Term, Int), Int>,
}

pub(super) fn arbitrary(key: impl std::hash::Hash, sort: Sort) -> Int {
    let hash = (FxBuildHasher.hash_one(key) >> 8) as i64;
    Int::from(if sort == Sort::Bool { hash % 2 } else { hash % 61 - 30 })
}

impl Interpretation for Tables<'_> {
    fn scalar(&mut self, term: Term, args: &[Int]) -> Int {
        let key = (self.terms.op(term).clone(), args.to_vec());
        let known = self.watched.get(&term).or_else(|| self.entries.get(&key)).cloned();
        let value = known.unwrap_or_else(|| arbitrary(&key, self.terms.sort(term)));
        self.entries.insert(key, value.clone());
        value
    }

    fn cell(&mut self, select: Term, array: Term, index: &Int) -> Int {
        let key = (array, index.clone());
        let Some(value) = self.watched.get(&select) else {
            return self.cells.get(&key).cloned().unwrap_or_else(|| arbitrary(key, Sort::Int));
        };
        self.cells.insert(key, value.clone());
        value.clone()
    }

    fn overridden(&mut self, term: Term) -> Option<Int> {
        self.watched.get(&term).cloned()
    }
}
