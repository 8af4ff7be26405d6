//! Walks and substitutions. None recurses, since terms are as deep as programs are long.

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::arena::{Op, Symbol, Term, Terms};

/// Most walks are of one statement or one trip, and with this much room they never grow a table.
const USUAL_WALK: usize = 56;

impl Terms {
    /// Every term in `roots`, arguments first.
    pub(crate) fn reachable(&self, roots: &[Term]) -> Vec<Term> {
        self.reachable_through(roots, |_| true)
    }

    /// As [`Terms::reachable`], looking inside only the terms that `open` accepts.
    pub(crate) fn reachable_through(
        &self,
        roots: &[Term],
        open: impl Fn(Term) -> bool,
    ) -> Vec<Term> {
        let mut found = self.nearest_through(roots, usize::MAX, open);
        found.sort_unstable();
        found
    }

    /// About `limit` terms in `roots`, the outermost first.
    pub(crate) fn nearest(&self, roots: &[Term], limit: usize) -> Vec<Term> {
        self.nearest_through(roots, limit, |_| true)
    }

    fn nearest_through(
        &self,
        roots: &[Term],
        limit: usize,
        open: impl Fn(Term) -> bool,
    ) -> Vec<Term> {
        let mut seen = FxHashSet::with_capacity_and_hasher(USUAL_WALK, FxBuildHasher);
        let mut found = Vec::with_capacity(USUAL_WALK);
        found.extend(roots.iter().copied().filter(|&root| seen.insert(root)));
        let mut next = 0;
        while next < found.len() && found.len() < limit {
            let term = found[next];
            next += 1;
            if open(term) {
                found.extend(self.args(term).iter().filter(|&&arg| seen.insert(arg)));
            }
        }
        found
    }

    pub(crate) fn mentions(&self, roots: &[Term], wanted: impl Fn(Symbol) -> bool) -> bool {
        self.nearest(roots, usize::MAX)
            .iter()
            .any(|&each| self.as_symbol(each).is_some_and(&wanted))
    }

    /// The term with other arguments, rewritten again.
    pub(crate) fn rebuild(&mut self, term: Term, args: &[Term]) -> Term {
        if args == self.args(term) {
            return term;
        }
        self.build(self.op(term).clone(), self.sort(term), args)
    }

    /// Replaces, all at once, each term for which `replacement` has an answer.
    /// It is not asked about constants.
    pub(crate) fn substitute(
        &mut self,
        roots: &[Term],
        mut replacement: impl FnMut(&mut Terms, Term) -> Option<Term>,
    ) -> Vec<Term> {
        self.transform(roots, |terms, term, _| replacement(terms, term))
    }

    /// As [`Terms::substitute`], where `replacement` also gets the term's new arguments.
    pub(crate) fn transform(
        &mut self,
        roots: &[Term],
        mut replacement: impl FnMut(&mut Terms, Term, &[Term]) -> Option<Term>,
    ) -> Vec<Term> {
        let mut done: FxHashMap<Term, Term> = FxHashMap::default();
        for term in self.reachable(roots) {
            let constant = matches!(self.op(term), Op::Int(_) | Op::Bool(_));
            let args: SmallVec<[Term; 8]> = self.args(term).iter().map(|arg| done[arg]).collect();
            let replaced = if constant { Some(term) } else { replacement(self, term, &args) };
            let new = replaced.unwrap_or_else(|| self.rebuild(term, &args));
            done.insert(term, new);
        }
        roots.iter().map(|root| done[root]).collect()
    }

    pub(crate) fn replace(&mut self, term: Term, from: Term, to: Term) -> Term {
        self.substitute(&[term], |_, each| (each == from).then_some(to))[0]
    }
}
