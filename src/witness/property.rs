//! The property, and the ways to break it.

use crate::lang::interp::End;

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

/// The ways in which a merge can be wrong on one input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Violation {
    /// An output is wrong.
    Output(ConflictKind),
    /// The merge does not finish, though both variants do, or one does and base does not.
    DoesNotFinish,
    /// The merge finishes, though it should fail as a variant does.
    LostFailure,
}

/// How a version's run on a conflict's input ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// It reaches the end or a `return`.
    Finished,
    /// It meets a false `assert`.
    AssertFailed,
    /// It meets a false `assume`.
    AssumeFailed,
    /// It goes on for ever, which the kernel has checked.
    NeverFinishes,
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

    /// The property itself: `None` when these values of one output satisfy it. Where a version
    /// can fail, the values are `Option`s.
    pub(crate) fn of<T: PartialEq>([base, a, b, merge]: &[T; 4]) -> Option<ConflictKind> {
        match (a != base, b != base) {
            (true, true) if a != b => Some(ConflictKind::IncompatibleVariants),
            (true, _) => (merge != a).then_some(ConflictKind::LostChange),
            (_, true) => (merge != b).then_some(ConflictKind::LostChange),
            (false, false) => (merge != base).then_some(ConflictKind::NewBehaviour),
        }
    }
}

impl Violation {
    /// The name in reports and in `// expect:` comments.
    pub fn name(self) -> &'static str {
        match self {
            Violation::Output(kind) => kind.name(),
            Violation::DoesNotFinish => "does-not-finish",
            Violation::LostFailure => "lost-failure",
        }
    }

    /// What is wrong with how the merge ends, when each version finishes or fails. The rule is
    /// the property again, with whether a run finishes as the output.
    pub(crate) fn of_ends(ends: [End; 4]) -> Option<Violation> {
        let finishes @ [.., merge] = ends.map(|end| end == End::Finished);
        ConflictKind::of(&finishes).filter(|_| ends.iter().all(|end| end.finishes_or_fails()))?;
        Some(if merge { Violation::LostFailure } else { Violation::DoesNotFinish })
    }
}

impl Ending {
    /// The word in reports.
    pub fn name(self) -> &'static str {
        match self {
            Ending::Finished => "finished",
            Ending::AssertFailed => "assert-failed",
            Ending::AssumeFailed => "assume-failed",
            Ending::NeverFinishes => "never-finishes",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::source::Span;

    #[test]
    fn a_kind_exists_exactly_when_one_of_the_three_clauses_fails() {
        for code in 0..256 {
            let [o, a, b, m] = [code % 4, code / 4 % 4, code / 16 % 4, code / 64];
            let holds = (a == o || m == a) && (b == o || m == b) && (a != o || b != o || m == o);
            assert_eq!(ConflictKind::of(&[o, a, b, m]).is_none(), holds);
        }
    }

    #[test]
    fn the_merge_must_finish_exactly_when_it_is_due_to() {
        for code in 0..16 {
            let finishes @ [o, a, b, m] = [1, 2, 4, 8].map(|bit| code & bit != 0);
            let wanted = match ((a && b) || ((a || b) && !o), m) {
                (true, false) => Some(Violation::DoesNotFinish),
                (false, true) => Some(Violation::LostFailure),
                _ => None,
            };
            let ends = |stop| finishes.map(|finishes| if finishes { End::Finished } else { stop });
            assert_eq!(Violation::of_ends(ends(End::AssertFailed(Span::default()))), wanted);
            assert_eq!(Violation::of_ends(ends(End::AssumeFailed(Span::default()))), None);
        }
    }
}
