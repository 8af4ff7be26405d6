//! The four roles in a three-way merge.

use std::fmt;

/// One of the four programs of a scenario.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Version {
    /// The common ancestor.
    Base,
    /// The first variant.
    A,
    /// The second variant.
    B,
    /// The merge under scrutiny.
    Merge,
}

impl Version {
    /// All four, in the order in which arrays of four things list them.
    pub const ALL: [Version; 4] = [Version::Base, Version::A, Version::B, Version::Merge];

    /// The section name: `base`, `a`, `b` or `merge`.
    pub fn name(self) -> &'static str {
        ["base", "a", "b", "merge"][self.index()]
    }

    pub(crate) fn named(name: &str) -> Option<Version> {
        Version::ALL.into_iter().find(|version| version.name() == name)
    }

    /// The position in [`Version::ALL`].
    pub fn index(self) -> usize {
        self as usize
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
