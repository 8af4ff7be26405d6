//! The parts that many JSON objects have.

use serde::{Serialize, Serializer};

use crate::lang::source::{Sources, Span};
use crate::lang::version::Version;

/// An object whose keys are data. They keep their order.
pub(super) struct Members<'a, T>(Vec<(&'a str, T)>);

impl<'a, T> FromIterator<(&'a str, T)> for Members<'a, T> {
    fn from_iter<I: IntoIterator<Item = (&'a str, T)>>(members: I) -> Self {
        Members(members.into_iter().collect())
    }
}

impl<T: Serialize> Serialize for Members<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

impl<T> Members<'_, T> {
    /// A member for each of the four versions.
    pub(super) fn by_version(value: impl Fn(Version) -> T) -> Self {
        Version::ALL.into_iter().map(|version| (version.name(), value(version))).collect()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

#[derive(Serialize)]
pub(super) struct Place<'a> {
    file: &'a str,
    line: usize,
    column: usize,
}

impl<'a> Place<'a> {
    pub(super) fn new(sources: &'a Sources, span: Span) -> Self {
        let (line, column) = sources.line_column(span);
        Place { file: sources.name(span.file), line, column }
    }
}
