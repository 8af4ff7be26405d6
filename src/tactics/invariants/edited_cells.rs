//! Guesses for an array that the versions treat alike, but for a few fixed cells that some edit writes.

use std::collections::{BTreeMap, BTreeSet};

use crate::core::{
    Executor, Expr, Slot, Sort, Stmt, Symbol, Term, Terms, Unbound, Var, WAYS, each_statement,
};
use crate::effort::guessing::MAX_ACCESSES;
use crate::kernel::Product;
use crate::lang::budget::Deadline;
use crate::lang::int::Int;
use crate::lang::version::Version;

/// For each array, the constant indices at which some versions write it and others do not.
pub(super) struct EditedCells(BTreeMap<Slot, Vec<Int>>);

impl EditedCells {
    pub(super) fn of(terms: &mut Terms, product: &Product) -> EditedCells {
        let mut writers: BTreeMap<(Slot, Int), BTreeSet<Version>> = BTreeMap::new();
        each_statement(product.code(), &mut |stmt| {
            if let Stmt::Store(array, index, _) = stmt
                && let Some(index) = constant(terms, product, index)
            {
                writers.entry((array.slot(), index)).or_default().insert(array.version());
            }
        });
        let mut cells: BTreeMap<Slot, Vec<Int>> = BTreeMap::new();
        for ((slot, index), versions) in writers {
            if versions.len() < product.versions().len() {
                cells.entry(slot).or_default().push(index);
            }
        }
        cells.retain(|_, indices| indices.len() <= MAX_ACCESSES.0);
        EditedCells(cells)
    }

    /// That two versions agree on one of those cells, or on all the others.
    pub(super) fn guesses(
        &self,
        terms: &mut Terms,
        versions: &[Version],
        modified: &BTreeSet<Var>,
    ) -> Vec<Term> {
        let (each, mut facts) = (terms.symbol(Symbol::Each, Sort::Int), Vec::new());
        let pairs = BTreeSet::from_iter(WAYS.iter().flatten().map(|&(one, other)| [one, other]));
        for (slot, indices) in &self.0 {
            let indices = Vec::from_iter(indices.iter().map(|index| terms.int(index.clone())));
            let is_edited = Vec::from_iter(indices.iter().map(|&at| terms.equal(each, at)));
            let is_edited = terms.or(&is_edited);
            for pair in pairs.iter().filter(|pair| pair.iter().all(|own| versions.contains(own))) {
                let arrays = pair.map(|version| slot.of(version));
                if !arrays.iter().any(|array| modified.contains(array)) {
                    continue;
                }
                let arrays = arrays.map(|array| terms.symbol(Symbol::Current(array), Sort::Array));
                let agree = |terms: &mut Terms, at| {
                    let [one, other] = arrays.map(|array| terms.select(array, at));
                    terms.equal(one, other)
                };
                facts.extend(indices.iter().map(|&at| agree(terms, at)));
                let elsewhere = agree(terms, each);
                facts.push(terms.or(&[is_edited, elsewhere]));
            }
        }
        facts
    }
}

fn constant(terms: &mut Terms, product: &Product, index: &Expr) -> Option<Int> {
    let index = Executor::new(terms, product.names(), Unbound::Placeholder, Deadline::NEVER)
        .evaluate(index);
    terms.constant(index).cloned()
}
