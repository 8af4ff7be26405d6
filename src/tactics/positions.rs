//! How far a loop has got, in terms that another version's loop can be compared with.

use std::collections::{BTreeMap, BTreeSet};

use super::skim::{Skim, contains, step, stores};
use crate::core::{Executor, Func, Loop, Names, Op, Slot, Sort, Symbol, Term, Terms, Unbound};
use crate::effort::guessing::MAX_SURVEYED_TERMS;
use crate::lang::budget::{Deadline, OutOfTime};
use crate::lang::int::Int;

/// What a position is a position in. The earlier kinds tell more of what has been done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Along {
    Writes(Slot),
    Reads(Slot),
    Calls(crate::core::Function),
    Counter(Slot),
}

#[derive(Clone)]
pub(super) struct Position {
    /// The first place that the next trip deals with.
    pub(super) term: Term,
    /// How far a trip moves it, if that is a constant.
    pub(super) stride: Option<Int>,
}

pub(super) struct Progress {
    pub(super) positions: BTreeMap<Along, Position>,
    /// Whether a trip needs a result of the one before, beyond the counters.
    pub(super) is_recurrence: bool,
    pub(super) results: BTreeSet<Slot>,
}

impl Progress {
    pub(super) fn of(
        terms: &mut Terms,
        names: &Names,
        repeat: &Loop,
        deadline: Deadline,
    ) -> Result<Progress, OutOfTime> {
        let mut executor = Executor::new(terms, names, Unbound::Placeholder, deadline);
        let (cond, mut skim) = (executor.evaluate(&repeat.cond), Skim::default());
        let changes = executor.branch(cond, &repeat.body, &mut skim)?;
        let current = executor.values(changes.iter().map(|own| own.0));
        let steps = changes
            .iter()
            .filter_map(|(var, next)| Some((current[var], step(terms, current[var], *next)?)));
        let steps: BTreeMap<Term, Int> = steps.collect();

        let (mut accesses, mut positions) = (Vec::new(), BTreeMap::new());
        let mut is_recurrence = false;
        for &(var, next) in &changes {
            let (own, slot) = (current[&var], var.slot());
            match terms.sort(own) {
                Sort::Array => accesses.extend(
                    stores(terms, next).iter().map(|store| (Along::Writes(slot), store[0])),
                ),
                Sort::Int
                    if contains(terms, cond, own)
                        || terms.difference(next, own).summands.is_empty() =>
                {
                    positions.insert(
                        Along::Counter(slot),
                        Position { term: own, stride: steps.get(&own).cloned() },
                    );
                }
                _ => is_recurrence |= changes.iter().any(|other| contains(terms, other.1, own)),
            }
        }
        let roots = [vec![cond], skim.0, changes.iter().map(|own| own.1).collect()].concat();
        let written = accesses.clone();
        for read in terms.nearest(&roots, MAX_SURVEYED_TERMS) {
            match (terms.op(read), terms.args(read)) {
                (Op::Select, &[array, index]) => {
                    if let Some(Symbol::Current(var)) = terms.as_symbol(terms.history(array)[0]) {
                        let is_own =
                            |access: &&(Along, Term)| access.0 == Along::Writes(var.slot());
                        let mut own = written.iter().filter(is_own).peekable();
                        is_recurrence |=
                            own.peek().is_some() && own.all(|access| access.1 != index);
                        accesses.push((Along::Reads(var.slot()), index));
                    }
                }
                (Op::Apply(Func::Source(function)), args) => {
                    accesses.extend(args.iter().map(|&arg| (Along::Calls(*function), arg)));
                }
                _ => {}
            }
        }
        for (along, mut index) in accesses {
            // In a grid, the index that this loop moves.
            while let Some(parts) = terms.matches::<2>(index, &Op::Apply(Func::Pair)) {
                index = parts[usize::from(steps.keys().any(|&own| contains(terms, parts[1], own)))];
            }
            let linear = terms.linear(index);
            let stride = steps
                .iter()
                .fold(Int::ZERO, |all, (&own, step)| &all + &(&linear.coefficient(own) * step));
            if stride.is_zero()
                || terms.mentions(&[index], |symbol| matches!(symbol, Symbol::Havoc(..)))
            {
                continue;
            }
            // The furthest access ends the stretch that a trip covers.
            let forwards = Int::small(if stride.is_negative() { -1 } else { 1 });
            let term = terms.add_scaled(index, &(&forwards - &stride), Term::ONE);
            let best = positions.entry(along).or_insert(Position { term, stride: Some(stride) });
            let gap = terms.difference(term, best.term);
            if gap.summands.is_empty() && !(&gap.constant * &forwards).is_negative() {
                best.term = term;
            }
        }
        let results = changes.iter().map(|own| own.0.slot()).collect();
        Ok(Progress { positions, is_recurrence, results })
    }

    /// The widest step of a counter.
    pub(super) fn width(&self) -> Int {
        self.positions
            .values()
            .filter_map(|own| Some(own.stride.as_ref()?.abs()))
            .max()
            .unwrap_or(Int::ONE)
    }
}
