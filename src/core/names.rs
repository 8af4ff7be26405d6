//! What each variable, function and procedure is.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::code::Block;
use super::ids::{Function, Procedure, Slot, Sort, Var};
use crate::lang::int::Int;
use crate::lang::notation::is_printable;
use crate::lang::syntax::ast::Name;
use crate::lang::syntax::print;
use crate::lang::version::Version;

const FAILED: &str = "failed";

/// What a slot holds when a run starts. This also identifies the slot.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Start {
    Scalar(Name),
    /// An array with this many indices. Several are paired into one.
    Array(Name, usize),
    /// A cell of an array that is only ever indexed by constants.
    Cell(Name, Int),
    /// 0 or false, in a variable of our own. No name of the user's is spelt like it.
    Zero(Name),
}

impl Start {
    /// The name in the source, unless the variable is our own.
    pub(crate) fn input_name(&self) -> Option<&Name> {
        match self {
            Start::Scalar(name) | Start::Array(name, _) | Start::Cell(name, _) => Some(name),
            Start::Zero(_) => None,
        }
    }
}

/// Who made a variable of our own.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Owner {
    Program,
    Procedure(Name),
    Recursive(Name),
    Rule,
}

/// A recursive definition. A call is a function of its inputs, which is defined where it returns.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Recursive {
    /// Its name in the source.
    pub name: Name,
    /// The first version that defines it. The body is on that version's variables.
    pub version: Version,
    /// How many of the inputs are parameters.
    pub arity: usize,
    /// The parameters, and then each variable of the program that it may read or write.
    pub inputs: Vec<Slot>,
    /// The result, and then each variable of the program that it may write.
    pub outputs: Vec<Slot>,
    /// The statements.
    pub body: Block,
}

/// The table of variables and functions.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Names {
    slots: IndexMap<Start, Sort, FxBuildHasher>,
    functions: IndexSet<(Name, usize), FxBuildHasher>,
    most_indices: usize,
    procedures: Vec<Arc<Recursive>>,
    defined: FxHashMap<(Version, Name), Procedure>,
    own: FxHashMap<(Owner, Name, Sort), Slot>,
    /// How many fresh variables of each stem a version has had.
    fresh: FxHashMap<(Name, Version), usize>,
    /// The user's names that begin as ours do.
    reserved: Arc<FxHashSet<Name>>,
    /// The values that the scenario writes as texts, and that are printed so.
    texts: Arc<FxHashMap<Int, Name>>,
}

impl Names {
    pub(super) fn avoiding<'a>(taken: impl Iterator<Item = &'a Name>) -> Names {
        let reserved = taken.filter(|name| name.starts_with('_')).cloned().collect();
        Names { reserved: Arc::new(reserved), ..Names::default() }
    }

    /// The empty text is 1, which is far more often a number.
    pub(super) fn note_text(&mut self, value: &Int, text: &str) {
        if !self.texts.contains_key(value) && !text.is_empty() && is_printable(text) {
            Arc::make_mut(&mut self.texts).insert(value.clone(), text.into());
        }
    }

    /// The text literal of the scenario that has this value.
    pub fn text(&self, value: &Int) -> Option<&str> {
        self.texts.get(value).map(Name::as_str)
    }

    /// The slot of a name of the user's.
    pub(super) fn slot(&mut self, start: Start) -> Slot {
        let indices = if let Start::Array(_, indices) = start { indices } else { 0 };
        self.most_indices = self.most_indices.max(indices);
        let sort = if indices > 0 { Sort::Array } else { Sort::Int };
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
            Owner::Recursive(owner) => format!("_{owner}_{}", name.trim_start_matches("var_")),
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

    /// The array of this name, whatever the number of its indices.
    pub(crate) fn arrays_named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = Slot> + 'a {
        (1..=self.most_indices)
            .filter_map(move |count| self.find(&Start::Array(name.into(), count)))
    }

    /// The flag that a failed `assert` sets, if any version has one.
    pub fn failure(&self) -> Option<Slot> {
        self.own.get(&(Owner::Program, FAILED.into(), Sort::Bool)).copied()
    }

    pub(super) fn failure_flag(&mut self) -> Slot {
        self.own(Owner::Program, FAILED, Sort::Bool)
    }

    /// Makes a procedure the meaning of a version's name.
    pub(super) fn name_procedure(&mut self, version: Version, name: &Name, procedure: Procedure) {
        self.defined.insert((version, name.clone()), procedure);
    }

    /// Adds a definition, or replaces the one that its version has of that name.
    pub(super) fn define(&mut self, definition: Recursive) {
        let next = Procedure(self.procedures.len() as u32);
        match *self.defined.entry((definition.version, definition.name.clone())).or_insert(next) {
            new if new == next => self.procedures.push(definition.into()),
            old => self.procedures[old.0 as usize] = definition.into(),
        }
    }

    /// What a version means by the name of a recursive definition.
    pub fn find_procedure(&self, version: Version, name: &str) -> Option<Procedure> {
        self.defined.get(&(version, name.into())).copied()
    }

    /// The definition of a procedure of this table.
    pub fn procedure(&self, procedure: Procedure) -> &Recursive {
        &self.procedures[procedure.0 as usize]
    }

    /// Every recursive definition.
    pub fn procedures(&self) -> impl ExactSizeIterator<Item = &Recursive> {
        self.procedures.iter().map(Arc::as_ref)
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
            Start::Scalar(name) | Start::Array(name, _) | Start::Zero(name) => (name, None),
            Start::Cell(name, index) => (name, Some(index)),
        }
    }

    /// The slot as it is written in an invariant, with `suffix` after its name.
    pub(crate) fn spell(&self, slot: Slot, suffix: &str) -> String {
        match self.name(slot) {
            (name, None) => format!("{name}{suffix}"),
            (name, Some(index)) => match self.text(index) {
                Some(text) => format!("{name}{suffix}[{}]", print::text(text)),
                None => format!("{name}{suffix}[{index}]"),
            },
        }
    }

    /// The variable as it is written in an invariant, such as `x@a`.
    pub fn spell_var(&self, var: Var) -> String {
        self.spell(var.slot(), &format!("@{}", var.version()))
    }

    /// The slot as a part of a new name.
    pub(crate) fn stem(&self, slot: Slot) -> String {
        let (name, index) = self.name(slot);
        // Any other text would lose what tells it from its neighbours.
        let is_word = |text: &&str| text.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
        let index = index.map(|index| match self.text(index).filter(is_word) {
            Some(word) => format!("_{word}"),
            None => format!("_{index}"),
        });
        let stem = format!("{name}{}", index.unwrap_or_default());
        stem.replace(|c: char| !c.is_ascii_alphanumeric(), "_")
    }
}
