//! The report on one verification.

use std::fmt;

use super::page::Page;
use super::{human, json};
use crate::lang::budget::with_deep_stack;
use crate::lang::scenario::Scenario;
use crate::verify::Outcome;

/// An outcome, ready to print. Displays as the report for people, without colour, which is the
/// same on every run.
#[derive(Clone, Debug)]
pub struct Report<'a> {
    scenario: &'a Scenario,
    outcome: &'a Outcome,
    run_arguments: Option<Vec<String>>,
}

impl<'a> Report<'a> {
    /// The report on `outcome`, which must have come from verifying `scenario`.
    pub fn new(scenario: &'a Scenario, outcome: &'a Outcome) -> Report<'a> {
        Report { scenario, outcome, run_arguments: None }
    }

    /// Shows the `mergeproof run` command that reproduces a conflict. The arguments are those that
    /// load the scenario, unquoted.
    #[must_use]
    pub fn with_run_arguments(self, arguments: Vec<String>) -> Report<'a> {
        Report { run_arguments: Some(arguments), ..self }
    }

    /// The report for people, with or without terminal colours.
    pub fn human(&self, colour: bool) -> String {
        with_deep_stack(|| {
            human::render(Page::new(
                self.scenario,
                self.outcome,
                self.run_arguments.as_deref(),
                colour,
            ))
        })
    }

    /// One JSON object, and a newline.
    pub fn json(&self) -> String {
        json::printed(&json::ReportObject::new(self.scenario.sources(), self.outcome))
    }
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.human(false))
    }
}
