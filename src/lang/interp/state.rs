//! What a run has stored.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::input::Input;
use crate::lang::int::Int;
use crate::lang::syntax::ast::Name;

/// The indices of a cell. Most have one.
pub(super) type Indices = SmallVec<[Int; 1]>;

/// The scalars and cells that a run wrote. Everything else still has its input value.
#[derive(Clone, Debug, Default)]
pub(crate) struct State {
    pub(crate) scalars: FxHashMap<Name, Int>,
    arrays: FxHashMap<Name, FxHashMap<Indices, Int>>,
}

/// Growing a table hashes its names again, so it starts with room for those of a small program.
const USUAL_NAMES: usize = 28;

fn with_room<T>(map: &mut FxHashMap<Name, T>) -> &mut FxHashMap<Name, T> {
    if map.is_empty() {
        map.reserve(USUAL_NAMES);
    }
    map
}

impl State {
    pub(crate) fn scalar(&self, name: &Name, input: &Input) -> Int {
        self.scalars.get(name).cloned().unwrap_or_else(|| input.scalar(name))
    }

    pub(crate) fn cell(&self, name: &Name, indices: &[Int], input: &Input) -> Int {
        self.written_cell(name, indices).cloned().unwrap_or_else(|| input.cell_at(name, indices))
    }

    pub(crate) fn written_cell(&self, name: &Name, indices: &[Int]) -> Option<&Int> {
        self.arrays.get(name)?.get(indices)
    }

    /// In no particular order.
    pub(crate) fn written_indices(&self, name: &Name) -> impl Iterator<Item = &[Int]> {
        self.arrays.get(name).into_iter().flat_map(|cells| cells.keys().map(|key| &key[..]))
    }

    pub(super) fn set_scalar(&mut self, name: &Name, value: Int) {
        match self.scalars.get_mut(name) {
            Some(old) => *old = value,
            None => drop(with_room(&mut self.scalars).insert(name.clone(), value)),
        }
    }

    pub(super) fn set_cell(&mut self, name: &Name, indices: Indices, value: Int) {
        match self.arrays.get_mut(name) {
            Some(cells) => cells.insert(indices, value),
            None => {
                with_room(&mut self.arrays).entry(name.clone()).or_default().insert(indices, value)
            }
        };
    }
}
