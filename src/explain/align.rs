//! Sets the versions' core statements side by side.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;
use std::time::Instant;

use rustc_hash::{FxHashMap, FxHasher};
use similar::{Algorithm, DiffOp, capture_diff_slices_deadline};

use crate::core::{Expr, Stmt};
use crate::lang::budget::Deadline;
use crate::lang::version::Version;

/// Some statements of each version.
pub(super) type Columns<'a> = Vec<(Version, Vec<&'a Stmt>)>;

pub(super) enum Row<'a> {
    /// One statement of each version, all with the same key.
    Matched(Columns<'a>),
    /// What lies between two such rows.
    Unmatched(Columns<'a>),
}

/// Equal for statements that are the same but for their version and their blocks.
pub(super) fn header(stmt: &Stmt) -> u64 {
    let mut hasher = FxHasher::default();
    (discriminant(stmt), stmt.target().map(|var| var.slot())).hash(&mut hasher);
    if let Stmt::Fragment(fragment) = stmt {
        fragment.number.hash(&mut hasher);
    }
    let mut hash = |part: &Expr| match part {
        Expr::Var(var) => (0, var.slot()).hash(&mut hasher),
        Expr::Int(value) => (1, value).hash(&mut hasher),
        Expr::Bool(value) => (2, value).hash(&mut hasher),
        Expr::Apply(operator, _) => (3, operator).hash(&mut hasher),
        other => discriminant(other).hash(&mut hasher),
    };
    stmt.expressions().for_each(|expr| expr.each(&mut hash));
    hasher.finish()
}

pub(super) fn rows<'a>(
    columns: &Columns<'a>,
    key: impl Fn(&Stmt) -> u64,
    deadline: Deadline,
) -> Vec<Row<'a>> {
    let keys = |column: &(Version, Vec<&Stmt>)| column.1.iter().map(|stmt| key(stmt)).collect();
    let keys: Vec<Vec<u64>> = columns.iter().map(keys).collect();
    let end = deadline.remaining().and_then(|left| Instant::now().checked_add(left));
    let Some((first, others)) = keys.split_first() else { return Vec::new() };
    let mut matches: Vec<Vec<usize>> = (0..first.len()).map(|at| vec![at]).collect();
    for own in others {
        let common: Vec<u64> = matches.iter().map(|positions| first[positions[0]]).collect();
        let mut partners = FxHashMap::default();
        for op in capture_diff_slices_deadline(Algorithm::Myers, &common, own, end) {
            if let DiffOp::Equal { .. } = op {
                partners.extend(op.old_range().zip(op.new_range()));
            }
        }
        let extended = |(at, positions): (usize, Vec<usize>)| {
            Some([positions, vec![*partners.get(&at)?]].concat())
        };
        matches = matches.into_iter().enumerate().filter_map(extended).collect();
    }
    let between = |from: &[usize], to: &[usize]| -> Columns<'a> {
        let cut = |(at, (version, all)): (usize, &(Version, Vec<&'a Stmt>))| {
            (*version, all[from[at]..to[at]].to_vec())
        };
        columns.iter().enumerate().map(cut).collect()
    };
    let (mut rows, mut done) = (Vec::new(), vec![0; columns.len()]);
    for positions in matches {
        rows.extend((done != positions).then(|| Row::Unmatched(between(&done, &positions))));
        done = positions.iter().map(|at| at + 1).collect();
        rows.push(Row::Matched(between(&positions, &done)));
    }
    let ends: Vec<usize> = keys.iter().map(Vec::len).collect();
    rows.extend((done != ends).then(|| Row::Unmatched(between(&done, &ends))));
    rows
}
