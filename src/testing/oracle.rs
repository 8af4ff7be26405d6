//! The property, checked on concrete inputs with the interpreter and nothing else.

use std::sync::Arc;

use super::generate::{RARE_NAME, RARE_VALUE};
use crate::lang::budget::Deadline;
use crate::lang::int::Int;
use crate::lang::interp::{End, Input, execute};
use crate::lang::scenario::Scenario;
use crate::lang::syntax::ast::Kind;
use crate::lang::version::Version;

/// Whether the input shows a conflict, or `None` when a version neither finishes nor fails.
pub(crate) fn conflicts(scenario: &Scenario, input: &Input, fuel: u64) -> Option<bool> {
    judge(scenario, input, fuel, false)
}

/// Whether the input breaks rule 1, if a run that uses up its fuel never finishes.
pub(crate) fn is_not_total(scenario: &Scenario, input: &Input, fuel: u64) -> bool {
    judge(scenario, input, fuel, true) == Some(true)
}

fn judge(scenario: &Scenario, input: &Input, fuel: u64, total: bool) -> Option<bool> {
    let mut states = Vec::new();
    for version in Version::ALL {
        let run = execute(scenario.program(version), input, fuel, Deadline::NEVER);
        states.push(match run.end {
            End::Finished => Some(run.state),
            End::AssertFailed(_) => None,
            _ if total => None,
            _ => return None,
        });
    }
    let [o, a, b, m] = std::array::from_fn(|k| states[k].is_some());
    let is_due = (a && b) || ((a || b) && !o);
    if !is_due || !m {
        return Some(is_due != m && (is_due || !total));
    }
    let violates = |[o, a, b, m]: [Option<Int>; 4]| {
        (a != o && m != a) || (b != o && m != b) || (a == o && b == o && m != o)
    };
    Some(scenario.outputs().iter().any(|(name, kind)| match kind {
        Kind::Array(_) => {
            (states.iter().flatten().flat_map(|state| state.written_indices(name))).any(|index| {
                violates(std::array::from_fn(|k| {
                    Some(states[k].as_ref()?.cell(name, index, input))
                }))
            })
        }
        _ => violates(std::array::from_fn(|k| Some(states[k].as_ref()?.scalar(name, input)))),
    }))
}

/// Inputs drawn from a few small ranges, without end.
pub(super) fn small_inputs() -> impl Iterator<Item = Input> {
    let pools =
        [0..=1, -1..=2, -3..=4, 0..=6].map(|range| range.map(Int::small).collect::<Arc<[Int]>>());
    (0..).map(move |seed| Input::random(seed, pools[seed as usize % pools.len()].clone()))
}

/// For a generated scenario: every small loop bound, with each rare condition on and off.
pub(super) fn enumerated_inputs() -> Vec<Input> {
    let mut fresh = small_inputs();
    let mut inputs = Vec::new();
    for n in -1..=5 {
        for (rare_scalar, rare_cell) in
            [(false, None), (true, None), (false, Some(0)), (true, Some(1))]
        {
            for (round, mut input) in (0..12).zip(&mut fresh) {
                input.set_scalar("n".into(), Int::small(n));
                if rare_scalar {
                    input.set_scalar(RARE_NAME.into(), Int::small(RARE_VALUE));
                }
                if let Some(first) = rare_cell {
                    input.set_cell(
                        "v".into(),
                        Int::small(first + round % 3),
                        Int::small(RARE_VALUE),
                    );
                }
                inputs.push(input);
            }
        }
    }
    inputs
}
