//! Reads the recursive procedures of two versions for which to pair, and on what inputs.

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashSet;

use crate::core::{
    Executor, Expr, Func, Hooks, Loop, Names, Op, Operator, Procedure, Recursive, Sort, Stmt,
    Symbol, Term, Terms, each_statement,
};
use crate::effort::guessing::{MAX_SURVEYED_TERMS, SIMPLE};
use crate::kernel::{Call, Summarise, summarise};
use crate::lang::budget::{Deadline, OutOfTime};
use crate::lang::int::Int;

/// The procedures that some code calls itself.
pub(super) fn callees(code: &[Stmt]) -> IndexSet<Procedure> {
    let mut found = IndexSet::new();
    each_statement(code, &mut |stmt| {
        for expr in stmt.expressions() {
            expr.each(&mut |part| {
                if let Expr::Apply(Operator::Returns(callee), _) = part {
                    found.insert(*callee);
                }
            });
        }
    });
    found
}

/// Those, and the ones that they lead to.
pub(super) fn all_callees(names: &Names, code: &[Stmt]) -> IndexSet<Procedure> {
    let (mut found, mut next) = (callees(code), 0);
    while let Some(&callee) = found.get_index(next) {
        found.extend(callees(&names.procedure(callee).body));
        next += 1;
    }
    found
}

/// What a procedure's body shows of it. Its inputs are [`Symbol::Param`]s.
pub(super) struct Outline {
    outputs: Vec<Term>,
    /// The comparisons of its inputs, outermost first.
    pub(super) tests: Vec<Term>,
    /// For each output, the inputs that it depends on.
    pub(super) depends: Vec<BTreeSet<usize>>,
}

struct Paths(Vec<Term>);

impl Hooks for Paths {
    type Error = OutOfTime;

    fn repeat(&mut self, executor: &mut Executor<'_>, repeat: &Loop) -> Result<(), OutOfTime> {
        summarise(executor, repeat, &mut Summarise)
    }

    fn assume(&mut self, executor: &mut Executor<'_>, cond: Term) {
        self.0.extend([executor.path, cond]);
    }
}

/// `procedures` must hold all that they call.
pub(super) fn outlines(
    terms: &mut Terms,
    names: &Names,
    procedures: impl Iterator<Item = Procedure>,
    deadline: Deadline,
) -> Result<IndexMap<Procedure, Outline>, OutOfTime> {
    let mut all = IndexMap::new();
    for callee in procedures {
        let inputs = names.procedure(callee).inputs.iter().enumerate();
        let call = Call(
            callee,
            inputs.map(|(at, &slot)| terms.symbol(Symbol::Param(at), names.sort(slot))).collect(),
        );
        let mut paths = Paths(Vec::new());
        let outputs = call.execute(terms, names, &mut paths, deadline)?;
        let is_test = |&term: &Term| {
            let parts = terms.nearest(&[term], SIMPLE.0);
            let is_plain =
                |&part: &Term| !matches!(terms.op(part), Op::Apply(_) | Op::Store | Op::Ite);
            matches!(terms.op(term), Op::IsZero | Op::NonNegative)
                && parts.len() < SIMPLE.0
                && parts.iter().all(is_plain)
        };
        let near = terms.nearest(&[&paths.0[..], &outputs].concat(), MAX_SURVEYED_TERMS);
        let (tests, depends) =
            (near.into_iter().filter(is_test).collect(), vec![BTreeSet::new(); outputs.len()]);
        all.insert(callee, Outline { outputs, tests, depends });
    }
    loop {
        deadline.check()?;
        let depends = |own: &Outline| {
            own.outputs.iter().map(|&output| inputs_read(terms, &all, output)).collect()
        };
        let depends: Vec<Vec<BTreeSet<usize>>> = all.values().map(depends).collect();
        if all.values().map(|own| &own.depends).eq(&depends) {
            return Ok(all);
        }
        all.values_mut().zip(depends).for_each(|(own, depends)| own.depends = depends);
    }
}

fn inputs_read(
    terms: &Terms,
    outlines: &IndexMap<Procedure, Outline>,
    output: Term,
) -> BTreeSet<usize> {
    let (mut pending, mut seen, mut found) = (vec![output], FxHashSet::default(), BTreeSet::new());
    while let Some(term) = pending.pop() {
        match (seen.insert(term), terms.op(term), terms.args(term)) {
            (false, ..) => {}
            (_, Op::Symbol(Symbol::Param(at)), _) => _ = found.insert(*at),
            (_, Op::Apply(Func::Output(callee, at)), args) => {
                pending.extend(outlines[callee].depends[*at].iter().map(|&input| args[input]));
            }
            (_, _, args) => pending.extend(args),
        }
    }
    found
}

/// An input of one call, the input of another that goes with it, and by how much that is larger.
pub(super) type Link = (usize, usize, Int);

/// Links the same variables, parameters of one name, and then the other parameters in order.
pub(super) fn links_by_name(names: &Names, [left, right]: [Procedure; 2]) -> Vec<Link> {
    let [left, right] = [left, right].map(|own| names.procedure(own));
    let name = |own: &Recursive, at: usize| {
        let spelled = names.spell(own.inputs[at], "");
        if at < own.arity { spelled[own.name.len() + 2..].to_owned() } else { spelled }
    };
    let mut links: Vec<Link> = Vec::new();
    for by_position in [false, true] {
        for (i, j) in
            (0..left.inputs.len()).flat_map(|i| (0..right.inputs.len()).map(move |j| (i, j)))
        {
            let is_alike = if by_position {
                i < left.arity && j < right.arity
            } else {
                name(left, i) == name(right, j)
            };
            let is_free = links.iter().all(|link| link.0 != i && link.1 != j);
            if is_alike && is_free && names.sort(left.inputs[i]) == names.sort(right.inputs[j]) {
                links.push((i, j, Int::ZERO));
            }
        }
    }
    links.sort();
    links
}

/// Links the inputs that two actual calls have alike. Equal constants say little by themselves.
pub(super) fn links_of_calls(
    terms: &Terms,
    by_name: &[Link],
    [left, right]: [&Call; 2],
) -> Vec<Link> {
    let mut links: Vec<Link> = Vec::new();
    let all = (0..left.1.len()).flat_map(|i| (0..right.1.len()).map(move |j| (i, j)));
    for (at, (i, j)) in by_name.iter().map(|link| (link.0, link.1)).chain(all).enumerate() {
        let (x, y) = (left.1[i], right.1[j]);
        let is_telling = at < by_name.len() || terms.constant(x).is_none();
        if !is_telling || terms.sort(x) != terms.sort(y) || links.iter().any(|link| link.1 == j) {
            continue;
        }
        let gap = terms.difference(y, x);
        if gap.summands.is_empty() || (terms.sort(x) != Sort::Int && at < by_name.len()) {
            links.push((i, j, gap.constant));
        }
    }
    links.sort();
    links
}
