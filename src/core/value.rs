//! The values of a run of core code.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::names::Start;
use crate::lang::int::Int;
use crate::lang::interp::Input;
use crate::lang::syntax::ast::Name;

/// A condition's value is 0 or 1.
#[derive(Clone, Debug)]
pub(crate) enum Value {
    Int(Int),
    Array(Rc<Cells>),
}

/// An array: the input's, but for the cells written.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cells {
    /// The input's array, and the number of its indices.
    origin: Option<(Name, usize)>,
    pub(crate) written: FxHashMap<Int, Int>,
    pub(crate) last_written: Option<Int>,
}

impl Value {
    /// The value of a scalar, or of an array at `index`.
    pub(crate) fn at(&self, index: &Int, input: &Input) -> Int {
        match self {
            Value::Int(value) => value.clone(),
            Value::Array(cells) => match (cells.written.get(index), &cells.origin) {
                (Some(value), _) => value.clone(),
                (None, Some((name, 1))) => input.cell(name, index),
                (None, Some((name, count))) => input.cell_at(name, &unpair(index, *count)),
                (None, None) => Int::ZERO,
            },
        }
    }

    pub(crate) fn cells(&self) -> Option<&Cells> {
        match self {
            Value::Int(_) => None,
            Value::Array(cells) => Some(cells),
        }
    }

    /// Whether two values are equal. Arrays from different inputs are taken to differ.
    pub(crate) fn same(&self, other: &Value, input: &Input) -> bool {
        match (self, other) {
            (Value::Int(left), Value::Int(right)) => left == right,
            (Value::Array(left), Value::Array(right)) => {
                let mut written = left.written.keys().chain(right.written.keys());
                Rc::ptr_eq(left, right)
                    || (left.origin == right.origin
                        && written.all(|at| self.at(at, input) == other.at(at, input)))
            }
            _ => false,
        }
    }

    pub(crate) fn initial(start: &Start, input: &Input) -> Value {
        match start {
            Start::Scalar(name) => Value::Int(input.scalar(name)),
            Start::Cell(name, index) => Value::Int(input.cell(name, index)),
            Start::Array(name, count) => Value::Array(Rc::new(Cells {
                origin: Some((name.clone(), *count)),
                ..Cells::default()
            })),
            Start::Zero(_) => Value::Int(Int::ZERO),
        }
    }
}

/// Columns from `-WIDTH / 2` to below `WIDTH / 2` are told apart, which is enough for guessing.
const WIDTH: Int = Int::small(1 << 20);

/// Two indices as one.
pub(crate) fn pair(row: &Int, column: &Int) -> Int {
    &(row * &WIDTH) + column
}

fn unpair(index: &Int, count: usize) -> Vec<Int> {
    let mut indices = vec![index.clone()];
    while indices.len() < count {
        let row = (&indices[0] + &WIDTH.quotient(&Int::small(2))).quotient(&WIDTH);
        let column = &indices[0] - &(&row * &WIDTH);
        indices.splice(..1, [row, column]);
    }
    indices
}
