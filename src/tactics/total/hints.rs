//! The user's measures that are of no use.

use crate::core::{Expr, Program, Slot, Sort, lower_assertion};
use crate::kernel::Obligation;
use crate::lang::version::Version;
use crate::tactics::invariants::DroppedHint;
use crate::tactics::unmet::Unmet;

/// Each hint of measures that names something which no version has.
pub(crate) fn dropped_measures(program: &Program) -> Vec<DroppedHint> {
    let bare = |slot: Slot| Some(Expr::Var(slot.of(Version::Merge)));
    let lower = |it| lower_assertion(&program.scenario, &program.names, &bare, it, Sort::Int);
    let dropped = program.scenario.invariants().iter().filter_map(|hint| {
        let why = hint.measures()?.iter().find_map(|it| lower(it).err())?;
        let message = format!("the hint `{}` was dropped because {why}", hint.text);
        let unmet = Unmet::new(Obligation::Descent, message, (hint.expr.span, "not used"));
        Some(DroppedHint { text: hint.text.clone(), why, unmet })
    });
    dropped.collect()
}
