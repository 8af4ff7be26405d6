//! A variant's edit, and what can keep it out of a merge.

use std::fmt;
use std::ops::Range;

use crate::lang::source::{FileId, Span};
use crate::lang::syntax::ast::Name;
use crate::lang::version::Version;

pub(crate) const THREE: [Version; 3] = [Version::Base, Version::A, Version::B];
pub(super) const VARIANTS: [Version; 2] = [Version::A, Version::B];

/// The file of a version, in a scenario made of four.
pub(crate) fn file_of(version: Version) -> FileId {
    FileId(version.index() as u32)
}

/// Something that a variant did to base.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Edit {
    pub(crate) variant: Version,
    pub(crate) action: Action,
    /// In base for a removal, and otherwise in the variant.
    pub(crate) span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Addition,
    Removal,
    Change,
}

impl Edit {
    /// The edit that turns `old` of base into `new` of the variant. One of them may be missing.
    pub(super) fn new(variant: Version, [old, new]: [Option<Range<usize>>; 2]) -> Edit {
        let (action, version, range) = match (old, new) {
            (old, None) => (Action::Removal, Version::Base, old.unwrap_or_default()),
            (None, Some(new)) => (Action::Addition, variant, new),
            (Some(_), Some(new)) => (Action::Change, variant, new),
        };
        let (start, end) = (range.start as u32, range.end as u32);
        Edit { variant, action, span: Span { file: file_of(version), start, end } }
    }

    /// `A` or `B`.
    pub(crate) fn author(&self) -> String {
        self.variant.name().to_uppercase()
    }

    /// What to write under the edit's text.
    pub(crate) fn label(&self) -> String {
        let does = match self.action {
            Action::Addition => "adds this",
            Action::Removal => "removes this",
            Action::Change => "makes this change",
        };
        format!("{} {does}", self.author())
    }
}

/// An edit of A and one of B that cannot both be kept. Displays as a sentence.
#[derive(Clone, Debug)]
pub(crate) struct Clash {
    /// What they edit, such as "the constant `LIMIT`".
    pub(crate) subject: String,
    pub(crate) edits: [Edit; 2],
}

impl fmt::Display for Clash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let subject = &self.subject;
        match self.edits.map(|edit| edit.action) {
            [Action::Removal, _] => write!(f, "A removes {subject}, which B edits"),
            [_, Action::Removal] => write!(f, "B removes {subject}, which A edits"),
            _ => write!(f, "A and B edit {subject} in different ways"),
        }
    }
}

/// What is wrong with a candidate. Displays as the rest of a sentence about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    Invalid,
    /// It has this twice, where each variant has it once.
    Repeats(String),
    /// Both variants set this name alike, and one setting cannot serve both.
    Shares(Name),
    Unfinished,
    LosesRepair,
    LosesFailure,
    WrongOutput(Name),
    Unverified,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Fault::Invalid => f.write_str("is not a valid program"),
            Fault::Repeats(what) => write!(f, "has {what} more often than either variant"),
            Fault::Shares(name) => write!(f, "lets one variant's code change the other's `{name}`"),
            Fault::Unfinished => f.write_str("does not finish where base, A and B do"),
            Fault::LosesRepair => f.write_str("does not finish where a variant repairs a failure"),
            Fault::LosesFailure => f.write_str("finishes where it should fail as a variant does"),
            Fault::WrongOutput(name) => write!(f, "gives `{name}` a wrong value"),
            Fault::Unverified => f.write_str("was not verified"),
        }
    }
}

/// An edit that a merge lacks. Displays as a sentence that says why.
#[derive(Clone, Debug)]
pub(crate) struct LeftOut {
    pub(crate) edit: Edit,
    pub(crate) reason: Reason,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    /// The other variant adds the same tokens, and those are kept. Nobody's work is lost.
    Duplicate,
    /// The other variant's edit of the same code is kept, and was proved to mean the same.
    Equivalent,
    /// It is a comment on code that the other variant replaces or removes.
    Orphaned,
    /// It removes a comment that the other variant moves.
    Moved,
    /// The merge would have this fault with the edit.
    Fault(Fault),
}

impl fmt::Display for LeftOut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let other = if self.edit.variant == Version::A { "B" } else { "A" };
        write!(f, "an edit of {} is left out, because ", self.edit.author())?;
        match &self.reason {
            Reason::Duplicate => write!(f, "{other} adds the same code"),
            Reason::Equivalent => write!(f, "{other}'s edit of the same code means the same"),
            Reason::Orphaned => write!(f, "it is a comment on code that {other} edits"),
            Reason::Moved => write!(f, "{other} moves the comment that it removes"),
            Reason::Fault(fault) => write!(f, "the merge with it {fault}"),
        }
    }
}

/// The start of some code, in backticks, for a message.
pub(super) fn quoted(code: &str) -> String {
    let line = code.trim().lines().next().unwrap_or_default();
    crate::lang::diagnostic::quote(line.trim_end_matches([' ', '{']))
}
