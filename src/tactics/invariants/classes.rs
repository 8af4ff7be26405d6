//! Equalities between variables, as a partition: linear in size where pairs would be quadratic.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use crate::core::{Names, Sort, Symbol, Term, Terms, Var};
use crate::lang::int::Int;

pub(super) struct Classes {
    /// Unmodified variables come first, so that one of them stands for its class if any can.
    members: Vec<Member>,
}

struct Member {
    var: Var,
    sort: Sort,
    /// The variable, or its cell at an arbitrary index.
    probe: Term,
    /// The position of the first member of its class.
    class: usize,
}

impl Classes {
    /// Starts with all that could be equal in one class.
    pub(super) fn new(
        terms: &mut Terms,
        names: &Names,
        vars: &BTreeSet<Var>,
        modified: &BTreeSet<Var>,
        copies_only: bool,
    ) -> Classes {
        let each = terms.symbol(Symbol::Each, Sort::Int);
        let mut first = BTreeMap::new();
        let ordered = vars.difference(modified).chain(vars.intersection(modified));
        let members = ordered.enumerate().map(|(position, &var)| {
            let sort = names.sort(var.slot());
            // Flags are our own, and two versions may name the same one differently.
            let slot = (copies_only && sort != Sort::Bool).then_some(var.slot());
            let current = terms.symbol(Symbol::Current(var), sort);
            Member {
                var,
                sort,
                probe: terms.cell(current, each),
                class: *first.entry((sort, slot)).or_insert(position),
            }
        });
        Classes { members: members.collect() }
    }

    pub(super) fn probes(&self) -> impl Iterator<Item = Term> {
        self.members.iter().map(|member| member.probe)
    }

    pub(super) fn arrays(&self) -> impl Iterator<Item = Var> {
        self.members.iter().filter(|member| member.sort == Sort::Array).map(|member| member.var)
    }

    pub(super) fn admit(&mut self, values: &[Int]) -> bool {
        let mut split: FxHashMap<(usize, &Int), usize> = FxHashMap::default();
        for (position, member) in self.members.iter_mut().enumerate() {
            if values[position] != values[member.class] {
                member.class = *split.entry((member.class, &values[position])).or_insert(position);
            }
        }
        !split.is_empty()
    }

    /// Sorted by variable.
    pub(super) fn definitions(
        &self,
        terms: &mut Terms,
        modified: &BTreeSet<Var>,
    ) -> Vec<(Var, Term)> {
        let defined = self
            .members
            .iter()
            .enumerate()
            .filter(|(at, member)| member.class != *at && modified.contains(&member.var));
        defined
            .map(|(_, member)| {
                (
                    member.var,
                    terms.symbol(Symbol::Current(self.members[member.class].var), member.sort),
                )
            })
            .collect()
    }
}
