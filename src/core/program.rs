//! A scenario's four versions as core programs.

use std::fmt;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;

use super::code::{Block, Loop, Stmt, each_statement};
use super::ids::Slot;
use super::lower::lower;
use super::lowering::SharedRuns;
use super::names::{Names, Start};
use super::print::print_block;
use crate::lang::budget::{Deadline, OutOfTime, with_deep_stack};
use crate::lang::scenario::Scenario;
use crate::lang::syntax::ast::{Kind, Name};
use crate::lang::version::Version;

/// The four versions of a scenario, lowered. It displays as their code, one after another.
#[derive(Debug)]
pub struct Program {
    pub(crate) scenario: Scenario,
    pub(crate) names: Names,
    pub(crate) versions: [Block; 4],
    pub(crate) outputs: Vec<Output>,
    /// The number of statements in all four versions.
    pub(crate) size: usize,
    /// For each version, the first that has the same code.
    twins: [Version; 4],
    /// The slots that some version assigns.
    assigned: FixedBitSet,
}

/// An observed scalar or array, or one cell of an array that is only indexed by constants. Where a
/// version has an `assert`, the flag `_failed` is an output too.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Output {
    /// The observed name.
    pub name: Name,
    /// The variable that holds it.
    pub slot: Slot,
}

impl Program {
    /// Lowers a scenario.
    pub fn of(scenario: &Scenario) -> Program {
        Deadline::never(|deadline| Program::lower(scenario, None, deadline))
    }

    pub(crate) fn lower(
        scenario: &Scenario,
        shared: Option<SharedRuns<'_>>,
        deadline: Deadline,
    ) -> Result<Program, OutOfTime> {
        let (names, versions) = lower(scenario, shared, deadline)?;
        let (mut size, mut assigned) = (0, FixedBitSet::with_capacity(names.var_count()));
        for code in &versions {
            each_statement(code, &mut |stmt| {
                size += 1;
                assigned.extend(stmt.target().map(|var| var.slot().index()));
            });
        }
        let twins = Version::ALL.map(|version| {
            let own = &versions[version.index()];
            let same = versions[..version.index()].iter().position(|c| Stmt::same_block(c, own));
            same.map_or(version, |at| Version::ALL[at])
        });
        let outputs = outputs(scenario, &names);
        Ok(Program { scenario: scenario.clone(), names, versions, outputs, size, twins, assigned })
    }

    /// The scenario that was lowered.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// The variables and functions of all four versions.
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// One version's statements.
    pub fn code(&self, version: Version) -> &[Stmt] {
        &self.versions[version.index()]
    }

    /// One version's loops in the order written, outer ones first.
    pub fn loops(&self, version: Version) -> Vec<&Loop> {
        let mut loops = Vec::new();
        with_deep_stack(|| {
            each_statement(self.code(version), &mut |stmt| {
                if let Stmt::Loop(repeat) = stmt {
                    loops.push(&**repeat);
                }
            });
        });
        loops
    }

    /// The outputs that some version mentions. Any other keeps its input value in all four.
    pub fn outputs(&self) -> &[Output] {
        &self.outputs
    }

    /// The first version that has the same code as this one.
    pub(crate) fn first_twin(&self, version: Version) -> Version {
        self.twins[version.index()]
    }

    pub(crate) fn is_assigned(&self, slot: Slot) -> bool {
        self.assigned.contains(slot.index())
    }
}

fn outputs(scenario: &Scenario, names: &Names) -> Vec<Output> {
    let observed: FxHashSet<(&Name, Kind)> =
        scenario.outputs().iter().map(|(name, kind)| (name, *kind)).collect();
    let output = |(slot, start): (Slot, &Start)| {
        let (name, kind) = match start {
            Start::Scalar(name) => (name, Kind::Scalar),
            Start::Array(name, indices) => (name, Kind::Array(*indices)),
            Start::Cell(name, _) => (name, Kind::Array(1)),
            Start::Zero(name) => {
                return (names.failure() == Some(slot))
                    .then(|| Output { name: name.clone(), slot });
            }
        };
        observed.contains(&(name, kind)).then(|| Output { name: name.clone(), slot })
    };
    names.slots().filter_map(output).collect()
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let print = |code: &Block| f.write_str(&print_block(&self.names, code));
        with_deep_stack(|| self.versions.iter().try_for_each(print))
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        with_deep_stack(|| self.versions = Default::default());
    }
}
