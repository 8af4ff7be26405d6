//! One output of a run.

use crate::lang::int::Int;
use crate::lang::interp::{Input, Run, Slot};
use crate::lang::syntax::ast::{Kind, Name};

/// An observed scalar, or a cell of an observed array.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Output {
    pub(crate) name: Name,
    pub(crate) index: Option<Int>,
}

impl Output {
    /// The outputs of one name that can differ between the runs: a scalar, or each cell written.
    pub(crate) fn all_named(name: &Name, kind: Kind, runs: &[Run]) -> Vec<Output> {
        if kind != Kind::Array {
            return vec![Output { name: name.clone(), index: None }];
        }
        let mut indices: Vec<&Int> =
            runs.iter().flat_map(|run| run.state.written_indices(name)).collect();
        indices.sort_unstable();
        indices.dedup();
        let cell = |index: &Int| Output { name: name.clone(), index: Some(index.clone()) };
        indices.into_iter().map(cell).collect()
    }

    pub(crate) fn value(&self, run: &Run, input: &Input) -> Int {
        match &self.index {
            Some(index) => run.state.cell(&self.name, index, input),
            None => run.state.scalar(&self.name, input),
        }
    }

    /// Whether two runs differ in this scalar, or in any cell of this array.
    pub(super) fn name_differs(&self, left: &Run, right: &Run, input: &Input) -> bool {
        let (name, states) = (&self.name, [&left.state, &right.state]);
        if self.index.is_none() {
            return self.value(left, input) != self.value(right, input);
        }
        let mut written = states.into_iter().flat_map(|state| state.written_indices(name));
        written.any(|at| left.state.cell(name, at, input) != right.state.cell(name, at, input))
    }

    pub(crate) fn is_written(&self, run: &Run) -> bool {
        match &self.index {
            Some(index) => run.state.written_cell(&self.name, index).is_some(),
            None => run.state.scalars.contains_key(&self.name),
        }
    }

    pub(super) fn kind(&self) -> Kind {
        if self.index.is_some() { Kind::Array } else { Kind::Scalar }
    }

    /// The part of the input that gives this output its first value.
    pub(crate) fn slot(&self) -> Slot {
        match &self.index {
            Some(index) => Slot::Cell(self.name.clone(), index.clone()),
            None => Slot::Scalar(self.name.clone()),
        }
    }
}
