//! A scenario in the paper's form.

use super::Scenario;
use crate::lang::budget::with_deep_stack;
use crate::lang::diff::Diff;
use crate::lang::syntax::print;
use crate::lang::version::Version;

impl Scenario {
    /// The four-way diff. It displays as a `.merge` file with the same programs and invariants.
    pub fn diff(&self) -> Diff {
        let hints = self.invariants().iter().map(|hint| {
            let text = with_deep_stack(|| print::expr(&hint.expr));
            format!("invariant {text};\n")
        });
        Diff::after(hints.collect(), &Version::ALL.map(|version| self.program(version)))
    }
}
