//! The input: the first value of every scalar and cell, and the uninterpreted functions.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHasher;

use crate::lang::int::Int;
use crate::lang::syntax::ast::Name;

/// The first value of every scalar and array cell, and the value of every uninterpreted function.
///
/// What is not given is 0.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Input {
    scalars: BTreeMap<Name, Int>,
    arrays: BTreeMap<Name, Table>,
    functions: BTreeMap<(Name, usize), Table>,
    random: Option<Random>,
}

/// Something that an input can give a value.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Slot {
    /// A scalar.
    Scalar(Name),
    /// Each cell of an array that has no value of its own.
    ArrayDefault(Name),
    /// The cell of an array at these indices. A field's array has a name such as `.next`.
    Cell(Name, Vec<Int>),
    /// Each call of the function of this name and arity that has no value of its own.
    FunctionDefault(Name, usize),
    /// A function at these arguments.
    Call(Name, Vec<Int>),
}

impl Slot {
    /// The default of the table that this is an entry of.
    pub(crate) fn table(&self) -> Option<Slot> {
        match self {
            Slot::Cell(name, _) => Some(Slot::ArrayDefault(name.clone())),
            Slot::Call(name, args) => Some(Slot::FunctionDefault(name.clone(), args.len())),
            Slot::Scalar(_) | Slot::ArrayDefault(_) | Slot::FunctionDefault(..) => None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Table {
    default: Option<Int>,
    entries: BTreeMap<Vec<Int>, Int>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Random {
    seed: u64,
    pool: Arc<[Int]>,
}

impl Input {
    /// An input in which whatever is not given is a member of `pool`, chosen by hashing.
    pub(crate) fn random(seed: u64, pool: Arc<[Int]>) -> Input {
        Input { random: (!pool.is_empty()).then_some(Random { seed, pool }), ..Input::default() }
    }

    pub(crate) fn scalar(&self, name: &Name) -> Int {
        self.scalars.get(name).cloned().unwrap_or_else(|| self.not_given(name, &[]))
    }

    /// A cell of an array with one index.
    pub(crate) fn cell(&self, name: &Name, index: &Int) -> Int {
        self.cell_at(name, std::slice::from_ref(index))
    }

    pub(crate) fn cell_at(&self, name: &Name, indices: &[Int]) -> Int {
        let table = self.arrays.get(name);
        let given = table.and_then(|table| table.entries.get(indices).or(table.default.as_ref()));
        given.cloned().unwrap_or_else(|| self.not_given(name, indices))
    }

    pub(crate) fn call(&self, name: &Name, args: &[Int]) -> Int {
        let table = self.functions.get(&(name.clone(), args.len()));
        let given = table.and_then(|table| table.entries.get(args).or(table.default.as_ref()));
        given.cloned().unwrap_or_else(|| self.not_given(name, args))
    }

    /// The value of a scalar, a cell or a call, whether it is given or not. That of a default is 0
    /// unless it is given.
    pub fn get(&self, slot: &Slot) -> Int {
        let default = match slot {
            Slot::Scalar(name) => return self.scalar(name),
            Slot::Cell(name, indices) => return self.cell_at(name, indices),
            Slot::Call(name, args) => return self.call(name, args),
            Slot::ArrayDefault(name) => self.arrays.get(name).map(|table| &table.default),
            Slot::FunctionDefault(name, arity) => {
                self.functions.get(&(name.clone(), *arity)).map(|table| &table.default)
            }
        };
        default.cloned().flatten().unwrap_or_default()
    }

    pub(crate) fn set_scalar(&mut self, name: Name, value: Int) {
        self.scalars.insert(name, value);
    }

    pub(crate) fn set_cell(&mut self, name: Name, index: Int, value: Int) {
        self.set_cell_at(name, vec![index], value);
    }

    pub(crate) fn set_cell_at(&mut self, name: Name, indices: Vec<Int>, value: Int) {
        self.arrays.entry(name).or_default().entries.insert(indices, value);
    }

    /// The one value of a function with no arguments is its default.
    pub(crate) fn set_call(&mut self, name: Name, args: Vec<Int>, value: Int) {
        if args.is_empty() {
            return self.set_function_default(name, 0, value);
        }
        self.functions.entry((name, args.len())).or_default().entries.insert(args, value);
    }

    pub(crate) fn set_array_default(&mut self, name: Name, value: Int) {
        self.arrays.entry(name).or_default().default = Some(value);
    }

    pub(crate) fn set_function_default(&mut self, name: Name, arity: usize, value: Int) {
        self.functions.entry((name, arity)).or_default().default = Some(value);
    }

    /// Gives a scalar, a cell, a call or a default its value.
    pub fn set(&mut self, slot: Slot, value: Int) {
        match slot {
            Slot::Scalar(name) => self.set_scalar(name, value),
            Slot::ArrayDefault(name) => self.set_array_default(name, value),
            Slot::Cell(name, indices) => self.set_cell_at(name, indices, value),
            Slot::FunctionDefault(name, arity) => self.set_function_default(name, arity, value),
            Slot::Call(name, args) => self.set_call(name, args, value),
        }
    }

    /// All that is given: scalars, arrays and then functions, each table's default first.
    pub fn entries(&self) -> Vec<(Slot, Int)> {
        let mut all = Vec::new();
        let mut add = |slot, value: &Int| all.push((slot, value.clone()));
        self.scalars.iter().for_each(|(name, value)| add(Slot::Scalar(name.clone()), value));
        for (name, table) in &self.arrays {
            table.default.iter().for_each(|value| add(Slot::ArrayDefault(name.clone()), value));
            for (indices, value) in &table.entries {
                add(Slot::Cell(name.clone(), indices.clone()), value);
            }
        }
        for ((name, arity), table) in &self.functions {
            if let Some(value) = &table.default {
                add(Slot::FunctionDefault(name.clone(), *arity), value);
            }
            for (args, value) in &table.entries {
                add(Slot::Call(name.clone(), args.clone()), value);
            }
        }
        all
    }

    pub(crate) fn from_entries(entries: impl IntoIterator<Item = (Slot, Int)>) -> Input {
        let mut input = Input::default();
        entries.into_iter().for_each(|(slot, value)| input.set(slot, value));
        input
    }

    fn not_given(&self, name: &Name, args: &[Int]) -> Int {
        let Some(Random { seed, pool }) = &self.random else { return Int::ZERO };
        let mut hasher = FxHasher::default();
        (scramble(*seed), name.as_str(), args).hash(&mut hasher);
        pool[(scramble(hasher.finish()) % pool.len() as u64) as usize].clone()
    }
}

/// The finaliser of SplitMix64. The fast hash alone gives neighbouring cells related values.
fn scramble(word: u64) -> u64 {
    let word = (word ^ (word >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ (word >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ (word >> 31)
}
