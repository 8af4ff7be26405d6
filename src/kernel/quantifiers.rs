//! True facts about the quantifiers in a formula, which the solver sees only as functions.
//!
//! `Q` is `forall k in lo..hi :: p(k)`. No range is ever expanded.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use crate::core::{Func, Op, Sort, Symbol, Term, Terms};
use crate::effort::kernel::{MAX_INSTANCES, QUANTIFIER_ROUNDS, SEARCHED_TERMS, SMALL_INDEX};
use crate::lang::budget::{Deadline, OutOfTime};
use crate::lang::int::Int;

/// The quantifiers of a formula, each with its body.
pub(crate) fn quantifiers(terms: &Terms, roots: &[Term]) -> Vec<(Term, Term)> {
    let body = |term| match terms.op(term) {
        Op::Apply(Func::Forall(body)) => Some((term, *body)),
        _ => None,
    };
    terms.reachable(roots).into_iter().filter_map(body).collect()
}

/// `p(at)`.
pub(crate) fn body_at(terms: &mut Terms, (all, body): (Term, Term), at: Term) -> Term {
    let args = terms.args(all).to_vec();
    terms.substitute(&[body], |terms, term| match terms.as_symbol(term)? {
        Symbol::Param(0) => Some(at),
        Symbol::Param(position) => Some(args[position + 1]),
        _ => None,
    })[0]
}

fn in_range(terms: &mut Terms, all: Term, at: Term) -> Term {
    let (low, high) = (terms.args(all)[0], terms.args(all)[1]);
    let both = [terms.at_most(low, at), terms.less(at, high)];
    terms.and(&both)
}

/// ```text
///  Q ∨ (lo ≤ w < hi ∧ ¬p(w))    for a function w of Q's arguments
///  Q ∧ lo ≤ t < hi ⇒ p(t)       for the t at which the formula reads what p does
/// ```
///
/// The first is of use only where `Q` may have to be false, and the second where it may be true.
pub(super) fn quantifier_facts(
    terms: &mut Terms,
    formula: Term,
    deadline: Deadline,
) -> Result<Vec<Term>, OutOfTime> {
    // Beside the facts, what they may make true, which has the nested quantifiers.
    let (mut facts, mut asserted) = (IndexSet::from([formula]), vec![formula]);
    for _ in 0..QUANTIFIER_ROUNDS {
        let (known, mut witnesses) = (facts.len(), Vec::new());
        let [denied, affirmed] = by_polarity(terms, &asserted);
        for (all, body) in denied {
            deadline.check()?;
            let args = terms.args(all).to_vec();
            let witness = terms.apply(Func::Witness(body), Sort::Int, &args);
            let holds = body_at(terms, (all, body), witness);
            let breaks = [in_range(terms, all, witness), terms.not(holds)];
            let breaks = terms.and(&breaks);
            facts.insert(terms.or(&[all, breaks]));
            asserted.push(breaks);
            witnesses.push(witness);
        }
        let read = accesses(terms, &Vec::from_iter(facts.iter().copied()));
        for (all, body) in affirmed {
            deadline.check()?;
            let indices = indices(terms, (all, body), &read, &witnesses);
            for &at in &indices {
                let premises = [all, in_range(terms, all, at)];
                let (premises, holds) = (terms.and(&premises), body_at(terms, (all, body), at));
                facts.insert(terms.implies(premises, holds));
                asserted.push(holds);
            }
            facts.extend(monotony(terms, (all, body), &indices));
        }
        if facts.len() == known {
            break;
        }
    }
    Ok(facts.into_iter().skip(1).collect())
}

/// The quantifiers whose being false may help to make `roots` true, and those whose being true may.
fn by_polarity(terms: &Terms, roots: &[Term]) -> [Vec<(Term, Term)>; 2] {
    let mut helps: FxHashSet<(Term, bool)> = roots.iter().map(|&root| (root, true)).collect();
    for term in terms.reachable(roots).into_iter().rev() {
        for value in [false, true] {
            if !helps.contains(&(term, value)) {
                continue;
            }
            let args = terms.args(term).iter();
            match terms.op(term) {
                Op::And => helps.extend(args.map(|&arg| (arg, value))),
                Op::Not => helps.extend(args.map(|&arg| (arg, !value))),
                _ => helps.extend(args.flat_map(|&arg| [(arg, false), (arg, true)])),
            }
        }
    }
    let all = quantifiers(terms, roots);
    [false, true]
        .map(|value| all.iter().copied().filter(|own| helps.contains(&(own.0, value))).collect())
}

/// Each index or argument, after the array or function that it is for and its position there.
pub(super) type Accesses = IndexSet<((Op, Option<Term>, usize), Term)>;

pub(super) fn accesses(terms: &Terms, roots: &[Term]) -> Accesses {
    let mut found = IndexSet::new();
    for term in terms.nearest(roots, SEARCHED_TERMS) {
        match (terms.op(term), terms.args(term)) {
            (Op::Select, &[array, index]) => {
                found.extend(
                    terms
                        .history(array)
                        .into_iter()
                        .map(|origin| ((Op::Select, Some(origin), 0), index)),
                );
            }
            (
                op @ Op::Apply(Func::Source(_) | Func::Pair | Func::Output(..) | Func::Returns(_)),
                args,
            ) => {
                let integers =
                    args.iter().enumerate().filter(|(_, arg)| terms.sort(**arg) == Sort::Int);
                found.extend(integers.map(|(at, &arg)| ((op.clone(), None, at), arg)));
            }
            _ => {}
        }
    }
    found
}

/// The values at which the body reads what the formula does, or else the others' witnesses, and
/// the ends of the range.
fn indices(
    terms: &mut Terms,
    (all, body): (Term, Term),
    read: &Accesses,
    witnesses: &[Term],
) -> Vec<Term> {
    let [own, inner] = [0, 1].map(|at| terms.symbol(Symbol::Param(at), Sort::Int));
    let mut bodies = vec![body_at(terms, (all, body), own)];
    // What a nested quantifier reads counts too, wherever its own variable plays no part.
    for at in 0..QUANTIFIER_ROUNDS {
        for nested in bodies.get(at).map_or(Vec::new(), |&outer| quantifiers(terms, &[outer])) {
            bodies.push(body_at(terms, nested, inner));
        }
    }
    let mut found = matches(terms, &bodies, read);
    if found.is_empty() {
        found.extend(witnesses);
        found.truncate(MAX_INSTANCES);
    }
    let (low, high) = (terms.args(all)[0], terms.args(all)[1]);
    found.extend([low, terms.sub(high, Term::ONE)]);
    found
}

/// The simplest values of the bound variable at which the bodies make one of these accesses.
pub(super) fn matches(terms: &mut Terms, bodies: &[Term], read: &Accesses) -> Vec<Term> {
    let (own, mut found) = (terms.symbol(Symbol::Param(0), Sort::Int), IndexSet::new());
    for (table, pattern) in accesses(terms, bodies) {
        let (linear, sign) = (terms.linear(pattern), terms.linear(pattern).coefficient(own));
        for (_, index) in read.iter().filter(|own| own.0 == table && sign.abs() == Int::ONE) {
            let mut solution = terms.linear(own);
            solution.add_scaled(&sign, &terms.linear(*index));
            solution.add_scaled(&-&sign, &linear);
            found.insert(terms.sum(&solution));
        }
    }
    found.retain(|&at| !terms.mentions(&[at], |symbol| matches!(symbol, Symbol::Param(_))));
    let mut found = Vec::from_iter(found);
    found.sort_by_cached_key(|&at| terms.nearest(&[at], SMALL_INDEX).len());
    found.truncate(MAX_INSTANCES);
    found
}

/// ```text
///  p(k) is g(k + 1) - g(k) ≥ c
///  ───────────────────────────────────────────────────
///  Q ∧ lo ≤ i ≤ j ≤ hi ⇒ g(j) - g(i) ≥ c * (j - i)
/// ```
///
/// This is induction on `j - i`. It carries the order of a sorted array from cell to cell.
fn monotony(terms: &mut Terms, (all, body): (Term, Term), indices: &[Term]) -> Vec<Term> {
    let own = terms.symbol(Symbol::Param(0), Sort::Int);
    let Some((g, least)) = increments(terms, body, own) else { return Vec::new() };
    let mut points: IndexSet<Term> = indices.iter().copied().collect();
    points.extend(indices.iter().map(|&at| terms.add(at, Term::ONE)));
    let (low, high, mut facts) = (terms.args(all)[0], terms.args(all)[1], Vec::new());
    let points: Vec<(Term, Term)> = points
        .into_iter()
        .take(MAX_INSTANCES)
        .map(|at| (at, body_at(terms, (all, g), at)))
        .collect();
    for (&(i, at_i), &(j, at_j)) in points.iter().flat_map(|i| points.iter().map(move |j| (i, j))) {
        let premises = [all, terms.at_most(low, i), terms.less(i, j), terms.at_most(j, high)];
        let (distance, rise) = (terms.sub(j, i), terms.sub(at_j, at_i));
        let (premises, at_least) = (terms.and(&premises), terms.mul(least, distance));
        let rises = terms.at_most(at_least, rise);
        facts.push(terms.implies(premises, rises));
    }
    facts
}

/// `g(k)` and `c`, if the body is the very term `c <= g(k + 1) - g(k)`.
fn increments(terms: &mut Terms, body: Term, own: Term) -> Option<(Term, Term)> {
    let [sum] = terms.matches(terms.literal(body).0, &Op::NonNegative)?;
    let (linear, next) = (terms.linear(sum), terms.add(own, Term::ONE));
    let constants = [-&linear.constant, &linear.constant + &Int::ONE].map(|c| terms.int(c));
    let mut candidates: Vec<Term> = linear.summands.iter().map(|summand| summand.0).collect();
    candidates.extend(candidates.clone().into_iter().map(|g| terms.sub(Term::ZERO, g)));
    candidates.into_iter().flat_map(|g| constants.map(|least| (g, least))).find(|&(g, least)| {
        let later = terms.replace(g, own, next);
        let rise = terms.sub(later, g);
        terms.at_most(least, rise) == body
    })
}
