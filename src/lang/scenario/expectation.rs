//! The `// expect:` and `// total:` comments.

use std::fmt;

use super::versions::Scenario;
use crate::lang::diagnostic::{Diagnostic, InputError};
use crate::lang::source::Span;

const CONFLICT_KINDS: [&str; 5] =
    ["incompatible-variants", "lost-change", "new-behaviour", "does-not-finish", "lost-failure"];

/// The right answer, as a scenario's `// expect:` comment records it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Expectation {
    /// The merge is conflict-free.
    #[default]
    Verified,
    /// It has a conflict: of this kind, such as `lost-change`, if the comment names one.
    Conflict(Option<&'static str>),
    /// The verifier is known not to decide it, and a verdict would be news.
    Unknown,
}

impl fmt::Display for Expectation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Expectation::Verified => f.pad("verified"),
            Expectation::Unknown => f.pad("unknown"),
            Expectation::Conflict(None) => f.pad("conflict"),
            Expectation::Conflict(Some(kind)) => f.pad(&format!("conflict {kind}")),
        }
    }
}

impl Scenario {
    /// What the `// expect:` comment says, if there is one. Nothing else reads that comment, so
    /// a mistake in it is an error only here.
    pub fn expectation(&self) -> Result<Option<Expectation>, InputError> {
        let comments: Vec<Span> = self.labels("expect").map(|label| label.0).collect();
        let Some((&first, others)) = comments.split_first() else {
            return Ok(None);
        };
        let expectation = self.read_expectation(first)?;
        for &other in others {
            if self.read_expectation(other)? != expectation {
                let error = Diagnostic::new("two `// expect:` comments disagree")
                    .label(other, "remove one of them")
                    .label(first, format!("this one expects `{expectation}`"));
                return Err(self.refuse(error));
            }
        }
        Ok(Some(expectation))
    }

    /// What the `// total:` comment says: `holds` is verified, and `broken` a conflict. With none,
    /// it is [`Scenario::expectation`]. A comment of several words is taken for prose.
    pub fn total_expectation(&self) -> Result<Option<Expectation>, InputError> {
        let mut found: Option<(Span, Expectation)> = None;
        for (comment, words) in self.labels("total") {
            let expectation = match words[..] {
                ["holds"] => Expectation::Verified,
                ["broken"] => Expectation::Conflict(None),
                [_] => {
                    let error = Diagnostic::new("this `// total:` comment names no verdict");
                    return Err(self.refuse(error.label(comment, "write `holds` or `broken`")));
                }
                _ => continue,
            };
            if let Some((first, _)) =
                found.replace((comment, expectation)).filter(|it| it.1 != expectation)
            {
                let error = Diagnostic::new("two `// total:` comments disagree");
                return Err(self.refuse(
                    error.label(comment, "remove one of them").label(first, "this is the other"),
                ));
            }
        }
        Ok(match (found, self.expectation()?) {
            (Some((_, expectation)), _) => Some(expectation),
            (None, Some(Expectation::Conflict(_))) => Some(Expectation::Conflict(None)),
            (None, other) => other,
        })
    }

    /// The comments with this key, and the words of their answers.
    fn labels(&self, key: &'static str) -> impl Iterator<Item = (Span, Vec<&str>)> {
        self.expectations.iter().filter_map(move |&comment| {
            let (own, answer) = self.sources.slice(comment).split_once(':')?;
            let answer = answer.split(['(', ',', ';', '.', '/']).next()?;
            own.ends_with(key).then(|| (comment, answer.split_whitespace().collect()))
        })
    }

    fn read_expectation(&self, comment: Span) -> Result<Expectation, InputError> {
        let answer = self.sources.slice(comment).split_once(':').unwrap_or_default().1;
        // A remark may follow, after punctuation that no answer holds.
        let answer = answer.split(['(', ',', ';', '.', '/']).next().unwrap_or_default();
        let expectation = match answer.split_whitespace().collect::<Vec<_>>()[..] {
            ["verified"] => Some(Expectation::Verified),
            ["unknown"] => Some(Expectation::Unknown),
            ["conflict"] => Some(Expectation::Conflict(None)),
            ["conflict", kind] => CONFLICT_KINDS
                .into_iter()
                .find(|known| *known == kind)
                .map(|kind| Expectation::Conflict(Some(kind))),
            _ => None,
        };
        expectation.ok_or_else(|| {
            let kinds = CONFLICT_KINDS.join("`, `");
            self.refuse(
                Diagnostic::new("this `// expect:` comment names no verdict")
                    .label(comment, "write `verified`, `conflict` or `unknown`")
                    .note(format!("one of these may follow `conflict`: `{kinds}`")),
            )
        })
    }
}
