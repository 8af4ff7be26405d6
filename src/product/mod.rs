//! The n-way product: one program that runs several versions together.
//!
//! The product is a function of the versions and a plan. A poor plan can only lose a proof:
//! under every plan, the product finishes with the versions' outputs whenever they all finish.

mod align;
mod fuse;
mod plan;
mod reshape;

use std::fmt;

pub(crate) use align::align;
pub(crate) use fuse::{Combined, outermost_loops};
pub(crate) use plan::{Fusing, Plan, Reshape};

use crate::analysis::Summariser;
use crate::ir::{self, Lowered, SharedRuns};
use crate::lang::budget::{Deadline, OutOfTime, with_deep_stack};
use crate::lang::diff::Edits;
use crate::lang::scenario::Scenario;
use crate::lang::version::Version;

/// The product program of a scenario, ready to print.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Product(String);

impl Product {
    /// The product of the paper's algorithm, in which the code that all versions share is summarised.
    pub fn of(scenario: &Scenario) -> Product {
        Product::printed(|| {
            lower_with_summaries(scenario, &edits_of(scenario, Deadline::NEVER)?, Deadline::NEVER)
        })
    }

    /// The product of the four whole programs, with no summaries.
    pub fn without_summaries(scenario: &Scenario) -> Product {
        Product::printed(|| ir::lower(scenario, None, Deadline::NEVER))
    }

    fn printed(lower: impl FnOnce() -> Result<Lowered, OutOfTime>) -> Product {
        let print = || {
            let lowered = lower()?;
            Ok(Combined::build(&lowered, &Plan::lockstep(&lowered), Deadline::NEVER)?.to_string())
        };
        Product(
            with_deep_stack(print).unwrap_or_else(|OutOfTime| unreachable!("there is no deadline")),
        )
    }
}

impl fmt::Display for Product {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

pub(crate) fn edits_of(scenario: &Scenario, deadline: Deadline) -> Result<Edits, OutOfTime> {
    scenario.edits(deadline)
}

/// Lowers the versions with each run of shared statements as a summarised fragment.
pub(crate) fn lower_with_summaries(
    scenario: &Scenario,
    edits: &Edits,
    deadline: Deadline,
) -> Result<Lowered, OutOfTime> {
    let runs = Version::ALL
        .map(|version| edits.shared_runs(version.index(), &scenario.program(version).body));
    let mut summariser = Summariser::new(deadline);
    ir::lower(
        scenario,
        Some(SharedRuns { runs, wrap: &mut |run| summariser.summarise(run) }),
        deadline,
    )
}
