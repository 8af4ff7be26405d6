//! Variables, functions and procedures, as numbers that all versions share.

use crate::lang::version::Version;

/// The type of a variable or an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Sort {
    /// An integer.
    Int,
    /// A condition.
    Bool,
    /// A map from integers to integers.
    Array,
}

/// A variable, whichever version's copy is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(pub(super) u32);

/// One version's copy of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Var(u32);

/// An uninterpreted function of the source programs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Function(pub(super) u32);

/// A recursive `fn` or `proc`. Versions that define it alike have the same one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Procedure(pub(super) u32);

impl Slot {
    /// One version's copy.
    pub fn of(self, version: Version) -> Var {
        Var(self.0 * 4 + version.index() as u32)
    }

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

impl Var {
    /// The variable that this is a copy of.
    pub fn slot(self) -> Slot {
        Slot(self.0 / 4)
    }

    /// The version whose copy this is.
    pub fn version(self) -> Version {
        Version::ALL[self.index() % 4]
    }

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }

    pub(crate) fn from_index(index: usize) -> Var {
        Var(index as u32)
    }
}
