//! A scenario in the paper's form.

use super::versions::Scenario;
use crate::lang::budget::{Deadline, OutOfTime, with_deep_stack};
use crate::lang::diff::{Diff, Edits, diff_programs};
use crate::lang::syntax::print;
use crate::lang::version::Version;

impl Scenario {
    /// The shared program and the four edits: as the file wrote them, if it has a `shared`
    /// section. It displays as a `.merge` file with the same programs and invariants.
    pub fn diff(&self) -> Diff {
        with_deep_stack(|| {
            let hints = self.invariants().iter().map(|hint| print::invariant(&hint.expr));
            let edits = self.edits(Deadline::NEVER).expect("there is no deadline");
            Diff::after(hints.collect(), &Version::ALL.map(|version| self.program(version)), edits)
        })
    }

    /// The author's holes, or else those that the four-way diff finds.
    pub(crate) fn edits(&self, deadline: Deadline) -> Result<Edits, OutOfTime> {
        match &self.written_edits {
            Some(written) => Ok(Edits::clone(written)),
            None => diff_programs(&Version::ALL.map(|version| self.program(version)), deadline),
        }
    }
}
