//! Notices a conflict that rests on `min`, `max` or `abs` having no definition.

use super::conflict::{Conflict, UndefinedFunction};
use super::replay::reads_of;
use crate::lang::budget::Deadline;
use crate::lang::int::Int;
use crate::lang::interp::Slot;
use crate::lang::scenario::Scenario;
use crate::lang::syntax::ast::Kind;
use crate::lang::version::Version;

/// The name, the definition and the value of a function that readers take for granted.
fn usual(name: &str, args: &[Int]) -> Option<(&'static str, &'static str, Int)> {
    Some(match (name, args) {
        ("abs", [x]) => ("abs", "fn abs(x) = x < 0 ? -x : x;", x.abs()),
        ("max", [x, y]) => ("max", "fn max(x, y) = x > y ? x : y;", x.max(y).clone()),
        ("min", [x, y]) => ("min", "fn min(x, y) = x < y ? x : y;", x.min(y).clone()),
        _ => return None,
    })
}

/// The familiar functions that the conflict's runs call, and get an unusual value from.
pub(super) fn functions(
    conflict: &Conflict,
    scenario: &Scenario,
    deadline: Deadline,
) -> Vec<UndefinedFunction> {
    let first_use = |name: &str| {
        let mut callers = Version::ALL.into_iter().filter(|&version| {
            matches!(scenario.kinds(version).get(name), Some(Kind::Function(_)))
        });
        scenario.first_use(callers.next()?, name)
    };
    if ["abs", "max", "min"].into_iter().all(|name| first_use(name).is_none()) {
        return Vec::new();
    }
    let (_, reads) = reads_of(scenario, conflict.input(), conflict.steps(), deadline);
    let unusual = reads.entries().into_iter().filter_map(|(slot, value)| {
        let Slot::Call(name, args) = slot else { return None };
        let (name, definition, _) = usual(&name, &args).filter(|usual| usual.2 != value)?;
        Some(UndefinedFunction { name, definition, first_use: first_use(name)? })
    });
    let mut found: Vec<_> = unusual.collect();
    found.dedup_by_key(|function| function.name);
    found
}
