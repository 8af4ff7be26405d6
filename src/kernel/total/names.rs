//! The variables that a claim or a formula about endings may speak of.

use crate::certificate::{EndingClaim, Formula};
use crate::core::{Expr, Ghost, Names, Program, Slot, Sort, Var, lower_assertion};
use crate::kernel::rejection::Fault;
use crate::lang::version::Version;

/// The variables of a version whose final values a claim speaks of.
pub(super) fn results(program: &Program, claim: &EndingClaim, version: Version) -> Vec<Var> {
    let is_compared = matches!(claim, EndingClaim::Repairs(_)) && version != Version::Base;
    let outputs = program.outputs.iter().filter(|_| is_compared).map(|output| output.slot);
    outputs.chain(program.names.failure()).map(|slot| slot.of(version)).collect()
}

/// A formula that only the statements of one version can change. A bare name is that version's.
pub(super) fn own_formula(
    program: &Program,
    names: &Names,
    version: Version,
    formula: &Formula,
    sort: Sort,
) -> Result<Expr, Fault> {
    let bare = |slot: Slot| Some(Expr::Var(slot.of(version)));
    let expr = lower_assertion(&program.scenario, names, &bare, formula.expr(), sort)
        .map_err(Fault::BadName)?
        .value;
    let mut is_foreign = false;
    expr.each(&mut |part| {
        is_foreign |= matches!(part, Expr::Var(var) if var.version() != version)
            || matches!(part, Expr::Ghost(Ghost::Old(_) | Ghost::Each));
    });
    if is_foreign { Err(Fault::ForeignName(version)) } else { Ok(expr) }
}
