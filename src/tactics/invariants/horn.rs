//! Asks Spacer for invariants, as a last resort. What it returns is only a candidate.
//!
//! Spacer does poorly with arrays and cannot take functions, so each read, call and nonlinear
//! term becomes a variable of its clause, and those that matter are part of the loop's state.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::core::{Func, Op, Sort, Symbol, Term, Terms};
use crate::effort::proving::{MAX_CONGRUENT, NESTED_READS};
use crate::kernel::{Annotations, Invariant, Product, generate};
use crate::solver::{Clause, Halt, Session};

/// For each loop, facts about its `state` that may complete the invariant that is `proved`.
pub(super) fn solve_horn(
    terms: &mut Terms,
    session: &mut Session,
    product: &Product,
    proved: &[Invariant],
    state: &[Vec<Term>],
) -> Result<Option<Vec<Vec<Term>>>, Halt> {
    // A loop may lie on a path that is not taken, so each predicate first takes whether it is
    // claimed at all, and holds whenever it is not.
    let predicate = |terms: &mut Terms, fused, claimed, args: &[Term]| {
        terms.apply(Func::Invariant(fused), Sort::Bool, &[&[claimed], args].concat())
    };
    let (mut assumed, mut shown, mut heads, mut clauses) =
        (proved.to_vec(), Vec::new(), Vec::new(), Vec::new());
    for (fused, state) in state.iter().enumerate() {
        let unknown = predicate(terms, fused, Term::TRUE, state);
        assumed[fused].facts.push(unknown);
        shown.push(Invariant { definitions: Vec::new(), facts: vec![unknown] });
        heads.push(vec![unknown]);
        let any: Vec<Term> = state.iter().map(|&term| stand_in(terms, term)).collect();
        clauses.push(Clause { body: Term::TRUE, head: predicate(terms, fused, Term::FALSE, &any) });
    }
    let annotations = Annotations { shown: &shown, probes: &heads, ..Annotations::of(&assumed) };
    let conditions = generate(terms, product, annotations, session.deadline)?;
    let steps = conditions
        .inductive
        .iter()
        .filter_map(|step| Some((step.violation, *step.probes.first()?)));
    for (violation, head) in steps.chain([(conditions.goal_violation, Term::FALSE)]) {
        session.deadline.check()?;
        clauses.push(clause(terms, violation, head));
    }
    let Some(model) = session.solve_horn(terms, product.names(), &clauses)? else {
        return Ok(None);
    };
    let facts = state.iter().enumerate().map(|(fused, state)| {
        let args = [&[Term::TRUE], &state[..]].concat();
        let found = model.definition(terms, Func::Invariant(fused), &args).unwrap_or(Term::TRUE);
        if *terms.op(found) == Op::And { terms.args(found).to_vec() } else { vec![found] }
    });
    Ok(Some(facts.collect()))
}

fn stand_in(terms: &mut Terms, term: Term) -> Term {
    terms.symbol(Symbol::StandIn(term), terms.sort(term))
}

fn clause(terms: &mut Terms, violation: Term, head: Term) -> Clause {
    let mut parts = vec![terms.replace(violation, head, Term::FALSE)];
    let is_predicate =
        |terms: &Terms, term| matches!(terms.op(term), Op::Apply(Func::Invariant(_)));
    let mut premises = Vec::new();
    parts = terms.substitute(&parts, |terms, term| {
        is_predicate(terms, term).then(|| {
            let mut args = terms.args(term).to_vec();
            args[0] = stand_in(terms, term);
            premises.push(terms.rebuild(term, &args));
            args[0]
        })
    });
    parts.extend(premises);
    let mut roots = vec![terms.and(&parts), head];
    // Reads through writes become cases, until every read is of an array that nothing wrote.
    for _ in 0..NESTED_READS {
        roots = terms.substitute(&roots, |terms, term| {
            let [array, index] = terms.matches(term, &Op::Select)?;
            Some(terms.cell(array, index)).filter(|&cell| cell != term)
        });
    }
    let opaque = |terms: &Terms, term| match terms.op(term) {
        Op::Apply(_) => !is_predicate(terms, term),
        op => *op == Op::Select || terms.is_nonlinear(term),
    };
    let scalars = terms
        .reachable(&roots)
        .into_iter()
        .filter(|&term| opaque(terms, term) && terms.sort(term) == Sort::Int);
    let opaque: IndexSet<Term> = scalars.collect();
    let mut body = congruence(terms, &opaque);
    body.push(roots[0]);
    roots[0] = terms.and(&body);
    let roots = terms
        .substitute(&roots, |terms, term| opaque.contains(&term).then(|| stand_in(terms, term)));
    Clause { body: roots[0], head: roots[1] }
}

/// That equal arguments give equal results.
fn congruence(terms: &mut Terms, opaque: &IndexSet<Term>) -> Vec<Term> {
    let mut alike: FxHashMap<(Op, Vec<Option<Term>>), Vec<Term>> = FxHashMap::default();
    let mut facts = Vec::new();
    for &term in opaque.iter().take(MAX_CONGRUENT) {
        let args = terms.args(term).to_vec();
        let arrays =
            args.iter().map(|&arg| (terms.sort(arg) == Sort::Array).then_some(arg)).collect();
        let earlier = alike.entry((terms.op(term).clone(), arrays)).or_default();
        for &other in earlier.iter() {
            let pairs = args.iter().zip(terms.args(other).to_vec());
            let same: Vec<Term> = pairs.map(|(&left, right)| terms.equal(left, right)).collect();
            let (same, equal) = (terms.and(&same), terms.equal(term, other));
            facts.push(terms.implies(same, equal));
        }
        earlier.push(term);
    }
    facts
}
