//! Summarises one version's loop by uninterpreted functions that are named after its recurrences.
//!
//! Let the body run for ever. Each term in it then has a stream of values, one per trip, which
//! is decided by the recurrence that it is part of, by that recurrence's entry values, and by the
//! streams that feed it. A variable's result is its stream's value when the condition's stream is
//! first false. So two loops, even edited ones, give the same term for a variable whenever they
//! agree on all that it depends on. A stream appears in terms as an integer that stands for it.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::core::{Executor, Func, Hooks, Loop, Sort, Symbol, Term, Terms, Unbound, Var};
use crate::lang::budget::OutOfTime;
use crate::lang::version::Version;

/// Summarises every loop, and forgets what is assumed.
pub(crate) struct Summarise;

impl Hooks for Summarise {
    type Error = OutOfTime;

    fn repeat(&mut self, executor: &mut Executor<'_>, repeat: &Loop) -> Result<(), OutOfTime> {
        summarise(executor, repeat, self)
    }
}

/// `hooks` execute the body, and must summarise the loops in it too.
pub(crate) fn summarise<H: Hooks>(
    outer: &mut Executor<'_>,
    repeat: &Loop,
    hooks: &mut H,
) -> Result<(), H::Error> {
    let trip = Transition::of(outer, repeat, hooks)?;
    if !trip.modified.is_empty() {
        name_streams(outer, &trip, &[])?;
    }
    Ok(())
}

/// One trip of a loop, over placeholders.
pub(super) struct Transition {
    version: Version,
    pub(super) cond: Term,
    /// Each variable that the trip may change, with its placeholder and its next value.
    modified: Vec<(Var, Term, Term)>,
}

impl Transition {
    pub(super) fn of<H: Hooks>(
        outer: &mut Executor<'_>,
        repeat: &Loop,
        hooks: &mut H,
    ) -> Result<Transition, H::Error> {
        // The body's placeholders stand for no version in particular, so it must be one version's.
        let version = repeat.name().expect("a fused loop is never summarised").version;
        let mut inner =
            Executor::new(outer.terms, outer.names, Unbound::SharedPlaceholder, outer.deadline);
        let cond = inner.evaluate(&repeat.cond);
        let changes = inner.branch(cond, &repeat.body, hooks)?;
        let modified = changes.into_iter().map(|(var, next)| (var, inner.value(var), next));
        let modified = modified.filter(|(_, current, next)| current != next).collect();
        Ok(Transition { version, cond, modified })
    }

    /// A term's value after the trip.
    pub(super) fn after(&self, terms: &mut Terms, term: Term) -> Term {
        let next: FxHashMap<Term, Term> = self.modified.iter().map(|own| (own.1, own.2)).collect();
        terms.substitute(&[term], |_, part| next.get(&part).copied())[0]
    }
}

/// Assigns the loop's results. Gives the stream of its condition, and of each watched condition.
pub(super) fn name_streams(
    outer: &mut Executor<'_>,
    &Transition { version, cond, ref modified }: &Transition,
    watched: &[Term],
) -> Result<(Term, Vec<Term>), OutOfTime> {
    outer.deadline.check()?;
    let next: FxHashMap<Term, Term> =
        modified.iter().map(|&(_, current, next)| (current, next)).collect();
    let mut roots: Vec<Term> =
        modified.iter().flat_map(|&(_, current, next)| [current, next]).chain([cond]).collect();
    roots.extend(watched);
    let mut streams = Streams { next, entry: FxHashMap::default(), varying: FxHashMap::default() };
    let varying = streams.evaluate_on_entry(outer, &roots, version);
    for component in streams.components(outer.terms, &varying) {
        streams.name(outer.terms, &component);
    }

    let mut stream_of = |cond: &Term| match streams.varying.get(cond) {
        Some(&stream) => stream,
        None => outer.terms.apply(Func::Constant(Sort::Bool), Sort::Int, &[streams.entry[cond]]),
    };
    let (leaving, watched) = (stream_of(&cond), watched.iter().map(stream_of).collect());
    for &(var, current, _) in modified {
        let sort = outer.terms.sort(current);
        let result =
            outer.terms.apply(Func::Exit(sort), sort, &[streams.varying[&current], leaving]);
        outer.assign(var, result);
    }
    Ok((leaving, watched))
}

/// Most terms have few arguments, and most recurrences one member.
type Few = SmallVec<[Term; 16]>;

struct Streams {
    /// For the placeholder of each modified variable, its value after a trip.
    next: FxHashMap<Term, Term>,
    /// The entry value of each placeholder, and of each term that no trip changes.
    entry: FxHashMap<Term, Term>,
    /// The stream of each term that a trip may change.
    varying: FxHashMap<Term, Term>,
}

impl Streams {
    /// Fills `entry`, and gives the terms that vary.
    fn evaluate_on_entry(
        &mut self,
        outer: &mut Executor<'_>,
        roots: &[Term],
        version: Version,
    ) -> Vec<Term> {
        let mut varying = Vec::new();
        let reachable = outer.terms.reachable(roots);
        self.entry.reserve(reachable.len());
        self.varying.reserve(reachable.len());
        for term in reachable {
            let steady =
                |arg: &Term| self.entry.get(arg).copied().filter(|_| !self.next.contains_key(arg));
            let value = match outer.terms.as_symbol(term) {
                Some(Symbol::Current(var)) => Some(outer.value(var.slot().of(version))),
                _ => {
                    let args: Option<Few> = outer.terms.args(term).iter().map(steady).collect();
                    args.map(|args| outer.terms.rebuild(term, &args))
                }
            };
            if value.is_none() || self.next.contains_key(&term) {
                varying.push(term);
            }
            self.entry.extend(value.map(|value| (term, value)));
        }
        varying
    }

    fn sources<'a>(&'a self, terms: &'a Terms, term: Term) -> &'a [Term] {
        self.next.get(&term).map_or(terms.args(term), std::slice::from_ref)
    }

    /// The recurrences, each after those that feed it.
    fn components(&self, terms: &Terms, varying: &[Term]) -> Vec<Few> {
        let mut graph: DiGraph<(), ()> = DiGraph::with_capacity(varying.len(), 2 * varying.len());
        varying.iter().for_each(|_| _ = graph.add_node(()));
        for (from, &term) in varying.iter().enumerate() {
            for to in
                self.sources(terms, term).iter().filter_map(|arg| varying.binary_search(arg).ok())
            {
                graph.add_edge(NodeIndex::new(from), NodeIndex::new(to), ());
            }
        }
        let sorted_terms = |mut nodes: Vec<NodeIndex>| {
            nodes.sort_unstable();
            nodes.into_iter().map(|node| varying[node.index()]).collect()
        };
        kosaraju_scc(&graph).into_iter().map(sorted_terms).collect()
    }

    /// The shape lists each member, and for each of its sources where that comes from, so it
    /// fixes both the recurrence and the meaning of every argument.
    fn name(&mut self, terms: &mut Terms, component: &[Term]) {
        let (mut shape, mut args) = (Few::new(), Few::new());
        for &member in component {
            shape.push(member);
            if let Some(&next) = self.next.get(&member) {
                shape.push(next);
                args.push(self.entry[&member]);
            }
            for source in self.sources(terms, member) {
                if component.binary_search(source).is_ok() || terms.constant(*source).is_some() {
                    shape.push(Term::ZERO);
                } else {
                    let stream = self.varying.get(source);
                    assert!(
                        stream.is_some() || !self.next.contains_key(source),
                        "sources are named first"
                    );
                    shape.push(Term::of_bool(stream.is_some()));
                    args.push(stream.copied().unwrap_or_else(|| self.entry[source]));
                }
            }
        }
        let func = terms.streams(&shape);
        let all = terms.apply(func, Sort::Int, &args);
        for &member in component {
            let alone = component.len() == 1;
            let stream =
                if alone { all } else { terms.apply(Func::StreamOf(member), Sort::Int, &[all]) };
            self.varying.insert(member, stream);
        }
    }
}
