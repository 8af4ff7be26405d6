//! Variables and functions, resolved to numbers that all versions share.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::lang::int::Int;
use crate::lang::syntax::ast::Name;
use crate::lang::version::Version;

/// The type of a variable or an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Sort {
    /// An integer.
    Int,
    /// A condition.
    Bool,
    /// A map from integers to integers.
    Array,
}

/// A variable, whichever version's copy is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(u32);

/// One version's copy of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Var(u32);

/// An uninterpreted function of the source programs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Function(u32);

impl Slot {
    /// One version's copy.
    pub fn of(self, version: Version) -> Var {
        Var(self.0 * 4 + version.index() as u32)
    }

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

impl Var {
    /// The variable that this is a copy of.
    pub fn slot(self) -> Slot {
        Slot(self.0 / 4)
    }

    /// The version whose copy this is.
    pub fn version(self) -> Version {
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
    /// 0 or false, in a variable of our own. No name of the user's is spelt like it.
    Zero(Name),
}

impl Start {
    /// The name in the source, unless the variable is our own.
    pub(crate) fn input_name(&self) -> Option<&Name> {
        match self {
            Start::Scalar(name) | Start::Array(name) | Start::Cell(name, _) => Some(name),
            Start::Zero(_) => None,
        }
    }
}

/// Who made a variable of our own.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Owner {
    Program,
    Procedure(Name),
    Rule,
}

/// The table of variables and functions.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Names {
    slots: IndexMap<Start, Sort, FxBuildHasher>,
    functions: IndexSet<(Name, usize), FxBuildHasher>,
    own: FxHashMap<(Owner, Name, Sort), Slot>,
    /// How many fresh variables of each stem a version has had.
    fresh: FxHashMap<(Name, Version), usize>,
    /// The user's names that begin as ours do.
    reserved: Arc<FxHashSet<Name>>,
}

impl Names {
    pub(super) fn avoiding<'a>(taken: impl Iterator<Item = &'a Name>) -> Names {
        let reserved = taken.filter(|name| name.starts_with('_')).cloned().collect();
        Names { reserved: Arc::new(reserved), ..Names::default() }
    }

    /// The slot of a name of the user's.
    pub(super) fn slot(&mut self, start: Start) -> Slot {
        let sort = if let Start::Array(_) = start { Sort::Array } else { Sort::Int };
        Slot(self.slots.insert_full(start, sort).0 as u32)
    }

    /// The slot of a variable of our own.
    pub(super) fn own(&mut self, owner: Owner, name: &str, sort: Sort) -> Slot {
        let key = (owner, Name::from(name), sort);
        if let Some(&slot) = self.own.get(&key) {
            return slot;
        }
        let mut spelling = match &key.0 {
            Owner::Procedure(owner) => format!("_{owner}_{name}"),
            Owner::Program | Owner::Rule => format!("_{name}"),
        };
        while self.reserved.contains(&*spelling) || self.find_own(&spelling).is_some() {
            spelling.push('_');
        }
        let slot = Slot(self.slots.insert_full(Start::Zero(spelling.into()), sort).0 as u32);
        self.own.insert(key, slot);
        slot
    }

    /// A variable that nothing uses yet.
    pub(crate) fn fresh(&mut self, stem: &str, sort: Sort, version: Version) -> Var {
        let count = self.fresh.entry((stem.into(), version)).or_default();
        *count += 1;
        let name = format!("{stem}{count}");
        self.own(Owner::Rule, &name, sort).of(version)
    }

    pub(crate) fn find(&self, start: &Start) -> Option<Slot> {
        self.slots.get_index_of(start).map(|index| Slot(index as u32))
    }

    pub(crate) fn find_own(&self, spelling: &str) -> Option<Slot> {
        self.find(&Start::Zero(spelling.into()))
    }

    pub(crate) fn slots(&self) -> impl Iterator<Item = (Slot, &Start)> {
        self.slots.keys().enumerate().map(|(index, start)| (Slot(index as u32), start))
    }

    pub(crate) fn start(&self, slot: Slot) -> &Start {
        self.slots.get_index(slot.index()).expect("a slot of this table").0
    }

    /// The type of a variable of this table.
    pub fn sort(&self, slot: Slot) -> Sort {
        self.slots[slot.index()]
    }

    /// One more than the largest [`Var::index`].
    pub(crate) fn var_count(&self) -> usize {
        self.slots.len() * 4
    }

    pub(super) fn function(&mut self, name: &Name, arity: usize) -> Function {
        Function(self.functions.insert_full((name.clone(), arity)).0 as u32)
    }

    pub(crate) fn find_function(&self, name: &Name, arity: usize) -> Option<Function> {
        self.functions.get_index_of(&(name.clone(), arity)).map(|index| Function(index as u32))
    }

    /// The name of a function of this table.
    pub fn function_name(&self, function: Function) -> &Name {
        &self.functions[function.0 as usize].0
    }

    /// A variable's name, and its index if it stands for one cell of an array.
    pub fn name(&self, slot: Slot) -> (&Name, Option<&Int>) {
        match self.start(slot) {
            Start::Scalar(name) | Start::Array(name) | Start::Zero(name) => (name, None),
            Start::Cell(name, index) => (name, Some(index)),
        }
    }

    /// The slot as it is written in an invariant, with `suffix` after its name.
    pub(crate) fn spell(&self, slot: Slot, suffix: &str) -> String {
        match self.name(slot) {
            (name, None) => format!("{name}{suffix}"),
            (name, Some(index)) => format!("{name}{suffix}[{index}]"),
        }
    }

    /// The variable as it is written in an invariant, such as `x@a`.
    pub fn spell_var(&self, var: Var) -> String {
        self.spell(var.slot(), &format!("@{}", var.version()))
    }

    /// The slot as a part of a new name.
    pub(crate) fn stem(&self, slot: Slot) -> String {
        self.spell(slot, "").replace(']', "").replace(|c: char| !c.is_ascii_alphanumeric(), "_")
    }
}
