//! The input: the first value of every scalar and cell, and the uninterpreted functions.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHasher};

use crate::lang::int::Int;
use crate::lang::syntax::ast::Name;

/// The first value of every scalar and array cell, and the value of every uninterpreted function.
///
/// What is not given is 0.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Input {
    scalars: FxHashMap<Name, Int>,
    arrays: FxHashMap<Name, Table>,
    /// A table for each arity of the name, in rising order.
    functions: FxHashMap<Name, Vec<(usize, Table)>>,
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
    entries: FxHashMap<Vec<Int>, Int>,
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
        let table = self.function(name, args.len());
        let given = table.and_then(|table| table.entries.get(args).or(table.default.as_ref()));
        given.cloned().unwrap_or_else(|| self.not_given(name, args))
    }

    fn function(&self, name: &Name, arity: usize) -> Option<&Table> {
        self.functions.get(name)?.iter().find(|own| own.0 == arity).map(|own| &own.1)
    }

    fn function_mut(&mut self, name: Name, arity: usize) -> &mut Table {
        let tables = self.functions.entry(name).or_default();
        let at = tables.partition_point(|own| own.0 < arity);
        if tables.get(at).is_none_or(|own| own.0 != arity) {
            tables.insert(at, (arity, Table::default()));
        }
        &mut tables[at].1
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
                self.function(name, *arity).map(|table| &table.default)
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
        self.function_mut(name, args.len()).entries.insert(args, value);
    }

    pub(crate) fn set_array_default(&mut self, name: Name, value: Int) {
        self.arrays.entry(name).or_default().default = Some(value);
    }

    pub(crate) fn set_function_default(&mut self, name: Name, arity: usize, value: Int) {
        self.function_mut(name, arity).default = Some(value);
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

    /// Takes back what [`Input::set`] gave. A table stays, even if it is now empty.
    pub(crate) fn unset(&mut self, slot: &Slot) {
        let (table, key) = match slot {
            Slot::Scalar(name) => return drop(self.scalars.remove(name)),
            Slot::ArrayDefault(name) => (self.arrays.entry(name.clone()).or_default(), &[][..]),
            Slot::Cell(name, key) => (self.arrays.entry(name.clone()).or_default(), &key[..]),
            Slot::FunctionDefault(name, arity) => {
                (self.function_mut(name.clone(), *arity), &[][..])
            }
            Slot::Call(name, key) => (self.function_mut(name.clone(), key.len()), &key[..]),
        };
        if key.is_empty() { table.default = None } else { drop(table.entries.remove(key)) }
    }

    /// Whether a scalar, or some cell of an array, is given a negative value.
    pub(crate) fn is_negative_somewhere(&self, name: &Name) -> bool {
        let cells = self.arrays.get(name).into_iter().flat_map(|table| table.entries.values());
        cells.chain(self.scalars.get(name)).any(Int::is_negative)
    }

    /// All that is given: scalars, arrays and then functions, each table's default first.
    pub fn entries(&self) -> Vec<(Slot, Int)> {
        let mut all = Vec::new();
        let mut add = |slot, value: &Int| all.push((slot, value.clone()));
        in_order(&self.scalars).for_each(|(name, value)| add(Slot::Scalar(name.clone()), value));
        for (name, table) in in_order(&self.arrays) {
            table.default.iter().for_each(|value| add(Slot::ArrayDefault(name.clone()), value));
            for (indices, value) in in_order(&table.entries) {
                add(Slot::Cell(name.clone(), indices.clone()), value);
            }
        }
        let functions = in_order(&self.functions)
            .flat_map(|(name, tables)| tables.iter().map(move |table| (name, table)));
        for (name, (arity, table)) in functions {
            if let Some(value) = &table.default {
                add(Slot::FunctionDefault(name.clone(), *arity), value);
            }
            for (args, value) in in_order(&table.entries) {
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

fn in_order<K: Ord, T>(map: &FxHashMap<K, T>) -> impl Iterator<Item = (&K, &T)> {
    let mut sorted: Vec<_> = map.iter().collect();
    sorted.sort_unstable_by_key(|(key, _)| *key);
    sorted.into_iter()
}

/// The finaliser of SplitMix64. The fast hash alone gives neighbouring cells related values.
fn scramble(word: u64) -> u64 {
    let word = (word ^ (word >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ (word >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ (word >> 31)
}
