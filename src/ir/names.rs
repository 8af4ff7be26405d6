//! Variables and functions, resolved to numbers that all versions share.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use crate::lang::int::Int;
use crate::lang::syntax::ast::Name;
use crate::lang::version::Version;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Sort {
    Int,
    Bool,
    Array,
}

/// A variable, whichever version's copy is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Slot(u32);

/// One version's copy of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Var(u32);

/// An uninterpreted function of the source programs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Function(pub(crate) u32);

impl Slot {
    pub(crate) fn of(self, version: Version) -> Var {
        Var(self.0 * 4 + version.index() as u32)
    }

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

impl Var {
    pub(crate) fn slot(self) -> Slot {
        Slot(self.0 / 4)
    }

    pub(crate) fn version(self) -> Version {
        Version::ALL[self.index() % 4]
    }

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }

    pub(crate) fn from_index(index: usize) -> Var {
        Var(index as u32)
    }
}

/// What a slot holds when a run starts. This also identifies the slot.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Start {
    Scalar(Name),
    Array(Name),
    /// A cell of an array that is only ever indexed by constants.
    Cell(Name, Int),
    /// 0 or false, in a variable of our own, which belongs to a procedure or to the program.
    Zero {
        owner: Option<Name>,
        name: Name,
        sort: Sort,
    },
}

impl Start {
    /// The name in the source, unless the variable is our own.
    pub(crate) fn input_name(&self) -> Option<&Name> {
        match self {
            Start::Scalar(name) | Start::Array(name) | Start::Cell(name, _) => Some(name),
            Start::Zero { .. } => None,
        }
    }
}

/// The table of slots and functions.
#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    slots: IndexMap<Start, Sort, FxBuildHasher>,
    functions: IndexSet<(Name, usize), FxBuildHasher>,
}

impl Names {
    pub(crate) fn slot(&mut self, start: Start) -> Slot {
        let sort = match &start {
            Start::Scalar(_) | Start::Cell(..) => Sort::Int,
            Start::Array(_) => Sort::Array,
            Start::Zero { sort, .. } => *sort,
        };
        Slot(self.slots.insert_full(start, sort).0 as u32)
    }

    /// A slot that nothing uses yet.
    pub(crate) fn fresh(&mut self, stem: &str, sort: Sort) -> Slot {
        let mut number = self.slots.len();
        loop {
            let start = Start::Zero { owner: None, name: format!("{stem}{number}").into(), sort };
            if self.find(&start).is_none() {
                return self.slot(start);
            }
            number += 1;
        }
    }

    pub(crate) fn find(&self, start: &Start) -> Option<Slot> {
        self.slots.get_index_of(start).map(|index| Slot(index as u32))
    }

    pub(crate) fn slots(&self) -> impl Iterator<Item = (Slot, &Start)> {
        self.slots.keys().enumerate().map(|(index, start)| (Slot(index as u32), start))
    }

    pub(crate) fn start(&self, slot: Slot) -> &Start {
        self.slots.get_index(slot.index()).expect("a slot of this table").0
    }

    pub(crate) fn sort(&self, slot: Slot) -> Sort {
        self.slots[slot.index()]
    }

    /// One more than the largest [`Var::index`].
    pub(crate) fn var_count(&self) -> usize {
        self.slots.len() * 4
    }

    pub(crate) fn function(&mut self, name: &Name, arity: usize) -> Function {
        Function(self.functions.insert_full((name.clone(), arity)).0 as u32)
    }

    pub(crate) fn find_function(&self, name: &Name, arity: usize) -> Option<Function> {
        self.functions.get_index_of(&(name.clone(), arity)).map(|index| Function(index as u32))
    }

    pub(crate) fn function_name(&self, function: Function) -> &Name {
        &self.functions[function.0 as usize].0
    }

    /// The slot as it is written in an invariant, with `suffix` after its name.
    pub(crate) fn spell(&self, slot: Slot, suffix: &str) -> String {
        match self.start(slot) {
            Start::Scalar(name) | Start::Array(name) => format!("{name}{suffix}"),
            Start::Cell(name, index) => format!("{name}{suffix}[{index}]"),
            Start::Zero { owner: None, name, .. } => format!("_{name}{suffix}"),
            Start::Zero { owner: Some(owner), name, .. } => format!("_{owner}_{name}{suffix}"),
        }
    }

    pub(crate) fn spell_var(&self, var: Var) -> String {
        self.spell(var.slot(), &format!("@{}", var.version()))
    }
}
