//! Which definitions use each other, and so which are recursive.

use std::collections::BTreeMap;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;

use crate::lang::syntax::ast::{Ident, Name};

/// The strongly connected components of the uses among one program's definitions.
#[derive(Debug, Default)]
pub(crate) struct CallGraph {
    components: Vec<Component>,
    positions: FxHashMap<Name, usize>,
}

/// Definitions that can each reach all the others. They are all `fn`s or all `proc`s, since a
/// function cannot call a procedure.
#[derive(Debug)]
pub(crate) struct Component {
    /// Sorted.
    pub(crate) members: Vec<Name>,
    /// False for a single definition that does not use itself.
    pub(crate) is_recursive: bool,
}

impl CallGraph {
    /// `references` gives each definition's uses of definitions.
    pub(super) fn of(references: &BTreeMap<Name, Vec<Ident>>) -> CallGraph {
        let mut graph = DiGraph::<&Name, ()>::new();
        let nodes: FxHashMap<_, _> =
            references.keys().map(|name| (name, graph.add_node(name))).collect();
        for (user, uses) in references {
            for used in uses {
                graph.add_edge(nodes[user], nodes[&used.node], ());
            }
        }
        let mut found = CallGraph::default();
        // Unlike Tarjan's, this algorithm does not recurse, and a chain can be very long.
        for (position, component) in kosaraju_scc(&graph).into_iter().enumerate() {
            let is_recursive =
                component.len() > 1 || graph.contains_edge(component[0], component[0]);
            let mut members: Vec<Name> =
                component.iter().map(|&node| graph[node].clone()).collect();
            members.sort_unstable();
            found.positions.extend(members.iter().map(|name| (name.clone(), position)));
            found.components.push(Component { members, is_recursive });
        }
        found
    }

    /// Each component after all those that it uses.
    pub(crate) fn components(&self) -> &[Component] {
        &self.components
    }

    /// `None` for a name that has no definition.
    pub(crate) fn component_of(&self, name: &str) -> Option<&Component> {
        self.positions.get(name).map(|&position| &self.components[position])
    }

    pub(crate) fn is_recursive(&self, name: &str) -> bool {
        self.component_of(name).is_some_and(|component| component.is_recursive)
    }

    /// Each definition after those that it uses, but for uses within a component.
    pub(super) fn callees_first(&self) -> impl Iterator<Item = &Name> {
        self.components().iter().flat_map(|component| &component.members)
    }
}
