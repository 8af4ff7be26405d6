//! One output of a run.

use crate::lang::int::Int;
use crate::lang::interp::{End, Input, Run, Slot};
use crate::lang::syntax::ast::{Kind, Name};

/// An observed scalar, or a cell of an observed array.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Output {
    pub(crate) name: Name,
    /// None for a scalar.
    pub(crate) indices: Vec<Int>,
}

impl Output {
    /// The outputs of one name that can differ between the runs: a scalar, or each cell that a
    /// finished run wrote.
    pub(crate) fn all_named(name: &Name, kind: Kind, runs: &[Run]) -> Vec<Output> {
        let output = |indices: &[Int]| Output { name: name.clone(), indices: indices.to_vec() };
        if kind == Kind::Scalar {
            return vec![output(&[])];
        }
        let finished = runs.iter().filter(|run| run.end == End::Finished);
        let mut cells: Vec<&[Int]> =
            finished.flat_map(|run| run.state.written_indices(name)).collect();
        cells.sort_unstable();
        cells.dedup();
        cells.into_iter().map(output).collect()
    }

    pub(crate) fn value(&self, run: &Run, input: &Input) -> Int {
        match &self.indices[..] {
            [] => run.state.scalar(&self.name, input),
            indices => run.state.cell(&self.name, indices, input),
        }
    }

    /// `None` unless the run finishes.
    pub(crate) fn final_value(&self, run: &Run, input: &Input) -> Option<Int> {
        (run.end == End::Finished).then(|| self.value(run, input))
    }

    /// Whether two runs differ in this scalar, or in any cell of this array.
    pub(super) fn name_differs(&self, left: &Run, right: &Run, input: &Input) -> bool {
        let (name, states) = (&self.name, [&left.state, &right.state]);
        if self.indices.is_empty() {
            return self.value(left, input) != self.value(right, input);
        }
        let mut written = states.into_iter().flat_map(|state| state.written_indices(name));
        written.any(|at| left.state.cell(name, at, input) != right.state.cell(name, at, input))
    }

    pub(crate) fn is_written(&self, run: &Run) -> bool {
        match &self.indices[..] {
            [] => run.state.scalars.contains_key(&self.name),
            indices => run.state.written_cell(&self.name, indices).is_some(),
        }
    }

    pub(super) fn kind(&self) -> Kind {
        if self.indices.is_empty() { Kind::Scalar } else { Kind::Array(self.indices.len()) }
    }

    /// The part of the input that gives this output its first value.
    pub(crate) fn slot(&self) -> Slot {
        match &self.indices[..] {
            [] => Slot::Scalar(self.name.clone()),
            indices => Slot::Cell(self.name.clone(), indices.to_vec()),
        }
    }
}
