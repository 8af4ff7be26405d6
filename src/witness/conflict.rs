//! A violation of the property, with the input that shows it.

use super::output::Output;
use crate::lang::int::Int;
use crate::lang::interp::Input;
use crate::lang::source::Span;
use crate::lang::version::Version;

/// An input on which all four versions finish and the merge has a wrong output.
#[derive(Clone, Debug)]
pub struct Conflict(pub(super) Box<Counterexample>);

#[derive(Clone, Debug)]
pub(super) struct Counterexample {
    pub(super) kind: ConflictKind,
    pub(super) output: Output,
    pub(super) values: [Int; 4],
    pub(super) input: Input,
    /// The steps of the longest of the four runs.
    pub(super) steps: u64,
    pub(super) causes: Vec<Cause>,
}

/// A piece of text that makes the output of `version` differ from that of `reference`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cause {
    pub(crate) version: Version,
    pub(crate) reference: Version,
    pub(crate) span: Span,
    /// The text is the reference's, and `version` has nothing in its place.
    pub(crate) is_missing: bool,
}

/// The ways in which an output can be wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConflictKind {
    /// A and B change the output to different values, so no merge can be right.
    IncompatibleVariants,
    /// The merge lacks the value that a variant gives the output.
    LostChange,
    /// Only the merge differs from base.
    NewBehaviour,
}

impl ConflictKind {
    /// The name in reports and in `// expect:` comments.
    pub fn name(self) -> &'static str {
        match self {
            ConflictKind::IncompatibleVariants => "incompatible-variants",
            ConflictKind::LostChange => "lost-change",
            ConflictKind::NewBehaviour => "new-behaviour",
        }
    }

    /// The property itself: `None` when these values of one output satisfy it.
    pub(crate) fn of([base, a, b, merge]: &[Int; 4]) -> Option<ConflictKind> {
        match (a != base, b != base) {
            (true, true) if a != b => Some(ConflictKind::IncompatibleVariants),
            (true, _) => (merge != a).then_some(ConflictKind::LostChange),
            (_, true) => (merge != b).then_some(ConflictKind::LostChange),
            (false, false) => (merge != base).then_some(ConflictKind::NewBehaviour),
        }
    }
}

impl Conflict {
    /// How the output is wrong.
    pub fn kind(&self) -> ConflictKind {
        self.0.kind
    }

    /// The variants that change the output to a value that the merge lacks.
    pub fn lost(&self) -> Vec<Version> {
        let value = |version| self.value(version);
        let is_lost = |&variant: &Version| {
            value(variant) != value(Version::Base) && value(variant) != value(Version::Merge)
        };
        [Version::A, Version::B].into_iter().filter(is_lost).collect()
    }

    /// The name of the output.
    pub fn output_name(&self) -> &str {
        &self.0.output.name
    }

    /// The cell, when the output is an array.
    pub fn output_index(&self) -> Option<&Int> {
        self.0.output.index.as_ref()
    }

    /// The final value of the output in one version.
    pub fn value(&self, version: Version) -> &Int {
        &self.0.values[version.index()]
    }

    /// The input on which it happens.
    pub fn input(&self) -> &Input {
        &self.0.input
    }

    pub(crate) fn output(&self) -> &Output {
        &self.0.output
    }

    /// Fuel that is enough to run each version on the input.
    pub(crate) fn steps(&self) -> u64 {
        self.0.steps
    }

    /// The edits to blame. Empty until [`Conflict::blamed`].
    pub(crate) fn causes(&self) -> &[Cause] {
        &self.0.causes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kind_exists_exactly_when_one_of_the_three_clauses_fails() {
        for code in 0..256 {
            let [o, a, b, m] = [code % 4, code / 4 % 4, code / 16 % 4, code / 64];
            let holds = (a == o || m == a) && (b == o || m == b) && (a != o || b != o || m == o);
            assert_eq!(ConflictKind::of(&[o, a, b, m].map(Int::small)).is_none(), holds);
        }
    }
}
