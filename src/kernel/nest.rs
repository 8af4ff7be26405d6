//! Perfect nests of counted loops: the points that they visit do not depend on the work done there.

use std::collections::BTreeSet;

use crate::certificate::Permutation;
use crate::core::{
    Block, Expr, Loop, LoopName, Operator, Stmt, Var, each_statement, first_read, written,
};

/// `prologue; while cond { ..; counter := counter + step }`.
#[derive(Clone)]
pub(super) struct Level {
    /// Assignments of indices, which the loop around it makes first. The outermost has none.
    pub(super) prologue: Block,
    pub(super) cond: Expr,
    pub(super) counter: Var,
    pub(super) step: Expr,
}

#[derive(Clone)]
pub(super) struct Nest {
    /// The outermost first.
    pub(super) levels: Vec<Level>,
    /// What is done at each point. It always finishes, and writes no index.
    pub(super) work: Block,
    /// The counters, and what the prologues assign.
    pub(super) indices: BTreeSet<Var>,
}

/// A step that has changed the order of points, which are still to be shown to commute.
#[derive(Clone)]
pub(super) struct Reordering {
    pub(super) step: usize,
    /// The whole version before the step, for what it assumes on the way to the loop.
    pub(super) code: Block,
    pub(super) name: LoopName,
    pub(super) how: Permutation,
    /// Where the point that ran earlier comes from, and the one that ran later.
    pub(super) nests: [Nest; 2],
    /// What runs before the later nest starts, and not before the earlier.
    pub(super) between: Block,
    /// The variables on which the two orders must agree.
    pub(super) kept: Vec<Var>,
}

impl Nest {
    /// `changing` has all that this loop writes, and all that may be written between its trips.
    ///
    /// An index is assigned in one prologue, and a counter besides in its own step. Prologues and
    /// conditions read no changing variable but the indices that have been given a value, and a
    /// step reads none at all.
    pub(super) fn of(mut repeat: &Loop, changing: &BTreeSet<Var>) -> Option<Nest> {
        let (mut levels, mut indices, mut prologue) = (Vec::new(), BTreeSet::new(), &[][..]);
        loop {
            let (Stmt::Assign(counter, Expr::Apply(operator, operands)), rest) =
                repeat.body.split_last()?
            else {
                return None;
            };
            let step = match (operator, &**operands) {
                (Operator::Add, [Expr::Var(own), by]) if own == counter => by.clone(),
                (Operator::Sub, [Expr::Var(own), by]) if own == counter => {
                    Expr::apply(Operator::Sub, [Expr::Int(0.into()), by.clone()])
                }
                _ => return None,
            };
            let is_fixed = |expr: &Expr, known: &BTreeSet<Var>| {
                let mut fixed = true;
                expr.each_var(&mut |var| fixed &= known.contains(&var) || !changing.contains(&var));
                fixed
            };
            for stmt in prologue {
                let Stmt::Assign(index, value) = stmt else { return None };
                if !is_fixed(value, &indices) || !indices.insert(*index) {
                    return None;
                }
            }
            let starts = match levels.is_empty() {
                true => indices.insert(*counter),
                false => written(prologue).contains(counter),
            };
            if !starts || !is_fixed(&repeat.cond, &indices) || !is_fixed(&step, &BTreeSet::new()) {
                return None;
            }
            let (cond, counter) = (repeat.cond.clone(), *counter);
            levels.push(Level { prologue: prologue.to_vec(), cond, counter, step });
            let Some((Stmt::Loop(inner), before)) = rest.split_last() else {
                let mut is_plain = written(rest).is_disjoint(&indices);
                each_statement(rest, &mut |stmt| {
                    is_plain &= matches!(stmt, Stmt::Assign(..) | Stmt::Store(..) | Stmt::If(..));
                });
                return is_plain.then(|| Nest { levels, work: rest.to_vec(), indices });
            };
            (repeat, prologue) = (inner, before);
        }
    }

    /// Whether the work at a point may read the value that earlier work left in a variable.
    pub(super) fn carries(&self, var: Var) -> bool {
        first_read(&self.work, &mut BTreeSet::from([var])).is_some()
    }
}
