//! Keeps the inputs of many conflicts small, at a cost that does not grow with their number.
//!
//! Each is printed with its conflict, so 2,000 outputs that shared 2,000 entries would fill a disk.

use rustc_hash::FxHashSet;

use crate::certificate::Keep;
use crate::core::{Program, mentioned};
use crate::effort::shrinking::{FEW_ENTRIES, MAX_GROUPS};
use crate::kernel::slice;
use crate::lang::budget::{Deadline, OutOfTime};
use crate::lang::interp::{Input, Slot};
use crate::lang::version::Version;
use crate::witness::{Conflict, conflicts_on, names_of, shrunk_together};

/// Replaces conflicts that share an input by those of a smaller one, as far as time allows.
pub(super) fn narrow(program: &Program, conflicts: &mut [Conflict], fuel: u64, deadline: Deadline) {
    let is_large = |own: &[Conflict]| {
        own.first().is_some_and(|first| first.input().entries().len() > FEW_ENTRIES)
    };
    let replay = |group: &mut [Conflict], input: &Input| {
        let found = conflicts_on(&program.scenario, input, &names_of(group), fuel, deadline);
        if found.len() == group.len() {
            group.iter_mut().zip(found).for_each(|(old, new)| *old = new);
        }
    };
    if conflicts.len() > MAX_GROUPS && is_large(conflicts) {
        replay(conflicts, &shrunk_together(&program.scenario, conflicts, deadline));
    }
    if is_large(conflicts) {
        for group in conflicts.chunks_mut(conflicts.len().div_ceil(MAX_GROUPS)) {
            let Ok(input) = relevant_part(program, group, deadline) else { return };
            replay(group, &input);
        }
    }
}

/// The functions of the group's input, and the variables in the slices for its outputs.
fn relevant_part(
    program: &Program,
    group: &[Conflict],
    deadline: Deadline,
) -> Result<Input, OutOfTime> {
    deadline.check()?;
    let mut relevant: FxHashSet<&str> = group.iter().map(Conflict::output_name).collect();
    let outputs = program.outputs.iter().filter(|output| relevant.contains(&*output.name));
    let outputs: Vec<_> = outputs.map(|output| output.slot).collect();
    for version in Version::ALL.into_iter().filter(|&own| program.first_twin(own) == own) {
        let wanted = outputs.iter().map(|slot| slot.of(version));
        let code =
            slice(program.code(version), &program.names, wanted, Keep::Termination, deadline)?;
        relevant.extend(mentioned(&code).iter().map(|var| &**program.names.name(var.slot()).0));
    }
    let mut entries = group[0].input().entries();
    entries.retain(|(slot, _)| match slot {
        Slot::Scalar(name) | Slot::Cell(name, _) => relevant.contains(&**name),
        _ => true,
    });
    Ok(Input::from_entries(entries))
}
