//! The obligations and invariants of an `unknown`, as JSON.

use serde::Serialize;

use super::json_parts::{Members, Place};
use crate::kernel::Obligation;
use crate::lang::int::Int;
use crate::lang::source::Sources;
use crate::tactics::{FoundInvariant, Unmet};

#[derive(Serialize)]
pub(super) struct UnmetObject<'a> {
    kind: &'static str,
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    fact: Option<&'a str>,
    #[serde(flatten)]
    place: Place<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    state: Option<Members<'a, String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    state_after: Option<Members<'a, String>>,
}

impl<'a> UnmetObject<'a> {
    pub(super) fn new(sources: &'a Sources, unmet: &'a Unmet) -> Self {
        let values = |values: &'a [(String, Int)]| {
            let members = values.iter().map(|(name, value)| (&**name, value.to_string()));
            (!values.is_empty()).then(|| members.collect())
        };
        let (state, state_after) = match (values(&unmet.before), values(&unmet.after)) {
            (None, after) => (after, None),
            both => both,
        };
        UnmetObject {
            kind: match unmet.kind {
                Obligation::Initiation => "on-entry",
                Obligation::Consecution => "after-a-trip",
                _ => "at-the-end",
            },
            message: &unmet.message,
            fact: unmet.fact.as_deref(),
            place: Place::new(sources, unmet.span),
            state,
            state_after,
        }
    }
}

#[derive(Serialize)]
pub(super) struct FoundObject<'a> {
    invariant: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
}

impl<'a> FoundObject<'a> {
    pub(super) fn all(sources: &'a Sources, found: &'a [FoundInvariant]) -> Vec<Self> {
        let objects = |own: &'a FoundInvariant| {
            own.facts
                .iter()
                .map(|fact| FoundObject { invariant: fact, place: Place::new(sources, own.span) })
        };
        found.iter().flat_map(objects).collect()
    }
}
