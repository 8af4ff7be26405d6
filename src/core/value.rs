//! The values of a run of core code.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::names::Start;
use crate::lang::budget::MAX_VALUE_BITS;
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

/// More than the bits of any column that a run pairs.
const LENGTHS: Int = Int::small(2 * MAX_VALUE_BITS as i64);

/// Two indices as one: the row, the column, and the column's length. Refutations are checked by
/// running, so no two cells may share an index.
pub(crate) fn pair(row: &Int, column: &Int) -> Int {
    let both = &(row * &Int::power_of_two(column.bits() + 1)) + column;
    &(&both * &LENGTHS) + &Int::small(column.bits() as i64)
}

/// An index that is no pair gives some cell, always the same.
fn unpair(index: &Int, count: usize) -> Vec<Int> {
    let mut indices = vec![index.clone()];
    while indices.len() < count {
        let (both, length) = (indices[0].quotient(&LENGTHS), indices[0].remainder(&LENGTHS));
        let length = length.to_i64().map_or(0, i64::unsigned_abs).min(both.bits());
        let width = Int::power_of_two(length + 1);
        let row = (&both + &Int::power_of_two(length)).quotient(&width);
        let column = &both - &(&row * &width);
        indices.splice(..1, [row, column]);
    }
    indices
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pair_gives_its_indices_back() {
        let sizes = [0, 1, 2, 19, 20, 62, 63, 64, 200].map(Int::power_of_two);
        let near = sizes.iter().flat_map(|size| [size - &Int::ONE, size.clone()]);
        let values: Vec<Int> = near.flat_map(|value| [-&value, value]).collect();
        for (row, column) in values.iter().flat_map(|x| values.iter().map(move |y| (x, y))) {
            let index = pair(&pair(row, column), row);
            assert_eq!(unpair(&index, 3), [row, column, row].map(Int::clone));
        }
    }
}
