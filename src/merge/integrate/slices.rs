//! The integration of Horwitz, Prins and Reps (1989).
//!
//! The merge is the union of three slices: of A on the statements whose behaviour it changes, of
//! B likewise, and of base on those whose behaviour neither changes. That union has every new
//! statement and every statement that both variants keep, whether or not it reaches an output.
//! So what it decides is which of the statements that one variant removed the other still needs.

use std::collections::{BTreeMap, BTreeSet};

use super::dependence::{self, Graph};
use super::space::{Candidate, Space};
use crate::lang::budget::{Deadline, OutOfTime, Ticker};
use crate::lang::diff::{Node, Numbering, align, blocks};
use crate::lang::source::Span;
use crate::lang::syntax::ast::{Program, Stmt};

/// The union of the slices, or `None` if the variants interfere. Where both insert at one place
/// it has A's statements first, and the search tries the other orders.
///
/// The three programs must come from different files, since a span identifies a statement.
pub(super) fn integrate(
    space: &Space,
    [base, a, b]: [&Program; 3],
    deadline: Deadline,
) -> Result<Option<Candidate>, OutOfTime> {
    let old = dependence::graph(base, deadline)?;
    let in_a = changed_slice(&old, tagged_graph(base, a, deadline)?);
    let in_b = changed_slice(&old, tagged_graph(base, b, deadline)?);
    // The union must leave both slices as they are, so they must agree where they meet.
    if in_a.iter().any(|(vertex, sources)| in_b.get(vertex).is_some_and(|other| other != sources)) {
        return Ok(None);
    }
    let of_base = in_a.keys().chain(in_b.keys()).filter(|vertex| old.contains_key(vertex));
    let needed: BTreeSet<_> = of_base.map(|vertex| vertex.start as usize).collect();
    let retained = space.retentions.iter().filter(|(start, _)| needed.contains(start));
    Ok(Some(retained.fold(space.first(), |candidate, (_, step)| space.after(candidate, step))))
}

/// A variant's graph, in which what it has from base goes by its span in base.
fn tagged_graph(base: &Program, variant: &Program, deadline: Deadline) -> Result<Graph, OutOfTime> {
    let mut tags = BTreeMap::new();
    for (name, definition) in &variant.definitions {
        let same = base.definitions.get(name).filter(|&old| old == definition);
        tags.extend(same.map(|old| (definition.span, old.span)));
    }
    let mut numbering = Numbering::new(deadline);
    let nodes = [numbering.nodes(&base.body)?, numbering.nodes(&variant.body)?];
    tag([&base.body, &variant.body], [&nodes[0], &nodes[1]], &mut tags, &mut deadline.ticker())?;
    let tagged = |span: Span| tags.get(&span).copied().unwrap_or(span);
    let vertices = dependence::graph(variant, deadline)?.into_iter();
    Ok(vertices
        .map(|(at, sources)| (tagged(at), sources.into_iter().map(tagged).collect()))
        .collect())
}

fn tag(
    [old, new]: [&[Stmt]; 2],
    nodes: [&[Node]; 2],
    tags: &mut BTreeMap<Span, Span>,
    ticker: &mut Ticker,
) -> Result<(), OutOfTime> {
    for (i, j) in align(nodes[0], nodes[1], ticker)? {
        tags.insert(new[j].span, old[i].span);
        for (k, (old, new)) in blocks(&old[i]).zip(blocks(&new[j])).enumerate() {
            tag([old, new], [&nodes[0][i].bodies[k], &nodes[1][j].bodies[k]], tags, ticker)?;
        }
    }
    Ok(())
}

/// The slice of a variant on its affected points: those whose own slice is not as in base.
fn changed_slice(base: &Graph, mut variant: Graph) -> Graph {
    let mut users = Graph::new();
    for (&vertex, sources) in &variant {
        for &source in sources {
            users.entry(source).or_default().insert(vertex);
        }
    }
    let edited = variant.iter().filter(|&(vertex, sources)| base.get(vertex) != Some(sources));
    let affected = reachable(&users, edited.map(|(&vertex, _)| vertex).collect());
    let slice = reachable(&variant, affected);
    variant.retain(|vertex, _| slice.contains(vertex));
    variant
}

fn reachable(edges: &Graph, mut found: BTreeSet<Span>) -> BTreeSet<Span> {
    let mut pending: Vec<_> = found.iter().copied().collect();
    while let Some(vertex) = pending.pop() {
        pending
            .extend(edges.get(&vertex).into_iter().flatten().filter(|&&next| found.insert(next)));
    }
    found
}
