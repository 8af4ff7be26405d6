//! The JSON report. Integers of the language are decimal strings, because they have no size limit.

use serde::Serialize;

use super::derivation_json::DerivationObject;
use super::json_input::{InputObject, key};
pub(super) use super::json_parts::{Members, Place};
use super::unmet_json::{FoundObject, UnmetObject};
use crate::certificate::{Divergence, Formula, Recurrence};
use crate::explain::{Line, sketch};
use crate::kernel::NeverFinishes;
use crate::lang::source::{Sources, Span};
use crate::lang::version::Version;
use crate::verify::{Outcome, Verdict, Warning};
use crate::witness::{Cause, Conflict, Ending, Output};

/// The `schema` of every JSON report. Fields may be added without changing it.
pub const SCHEMA: u32 = 1;

/// The object as it is printed, with a newline.
pub(super) fn printed(object: &impl Serialize) -> String {
    serde_json::to_string_pretty(object).expect("every key is a string") + "\n"
}

#[derive(Serialize)]
pub(super) struct ReportObject<'a> {
    schema: u32,
    #[serde(flatten)]
    verdict: VerdictObject<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    total: Option<TotalObject<'a>>,
    warnings: Vec<WarningObject<'a>>,
    #[serde(skip_serializing_if = "Members::is_empty")]
    outputs: Members<'a, VerdictObject<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    syntactically_conflict_free: Option<bool>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    dropped_invariants: Vec<DroppedInvariant<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    explanation: Vec<LineObject>,
    #[serde(skip_serializing_if = "Option::is_none")]
    derivation: Option<DerivationObject<'a>>,
    stats: StatsObject,
}

#[derive(Serialize)]
struct DroppedInvariant<'a> {
    invariant: &'a str,
    reason: &'a str,
    #[serde(flatten)]
    unmet: UnmetObject<'a>,
}

#[derive(Serialize)]
struct StatsObject {
    holes: usize,
    solver_queries: usize,
    query_bytes: usize,
    milliseconds: u64,
}

impl<'a> ReportObject<'a> {
    pub(super) fn new(sources: &'a Sources, outcome: &'a Outcome) -> Self {
        let output = |(name, verdict)| (name, VerdictObject::new(sources, verdict));
        let (hints, stats) = (outcome.dropped_hints.iter(), &outcome.stats);
        ReportObject {
            schema: SCHEMA,
            verdict: VerdictObject::new(sources, &outcome.verdict),
            total: outcome.total().map(|total| TotalObject::new(sources, total)),
            warnings: outcome.warnings.iter().map(|it| WarningObject::new(sources, it)).collect(),
            outputs: outcome.outputs().map(output).collect(),
            syntactically_conflict_free: outcome.syntactically_conflict_free,
            dropped_invariants: hints
                .map(|hint| DroppedInvariant {
                    invariant: &hint.text,
                    reason: &hint.why,
                    unmet: UnmetObject::new(sources, &hint.unmet),
                })
                .collect(),
            explanation: outcome.derivation.iter().flat_map(sketch).map(LineObject::new).collect(),
            derivation: outcome.derivation.as_ref().map(DerivationObject::new),
            stats: StatsObject {
                holes: stats.holes,
                solver_queries: stats.solver_queries,
                query_bytes: stats.query_bytes,
                milliseconds: u64::try_from(stats.elapsed.as_millis()).unwrap_or(u64::MAX),
            },
        }
    }
}

#[derive(Serialize)]
#[serde(tag = "verdict", rename_all = "kebab-case")]
enum VerdictObject<'a> {
    Verified,
    Conflict {
        conflict: Box<ConflictObject<'a>>,
    },
    Unknown {
        reason: &'a str,
        places: Vec<Remark<'a>>,
        obligations: Vec<UnmetObject<'a>>,
        invariants: Vec<FoundObject<'a>>,
        advice: &'a [String],
    },
}

#[derive(Serialize)]
struct Remark<'a> {
    message: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
}

impl<'a> VerdictObject<'a> {
    fn new(sources: &'a Sources, verdict: &'a Verdict) -> Self {
        let remark = |(span, message): &'a (Span, String)| Remark {
            message,
            place: Place::new(sources, *span),
        };
        match verdict {
            Verdict::Verified(_) => VerdictObject::Verified,
            Verdict::Conflict(found) => {
                VerdictObject::Conflict { conflict: ConflictObject::new(sources, found).into() }
            }
            Verdict::Unknown(unknown) => VerdictObject::Unknown {
                reason: &unknown.reason,
                places: unknown.places.iter().map(remark).collect(),
                obligations: unknown
                    .obligations
                    .iter()
                    .map(|it| UnmetObject::new(sources, it))
                    .collect(),
                invariants: FoundObject::all(sources, &unknown.invariants),
                advice: &unknown.advice,
            },
        }
    }
}

#[derive(Serialize)]
struct ConflictObject<'a> {
    kind: &'static str,
    lost: Vec<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output: Option<OutputObject<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    values: Option<Members<'a, Option<String>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ends: Option<Members<'a, &'static str>>,
    #[serde(skip_serializing_if = "Members::is_empty")]
    failed_assertions: Members<'a, Place<'a>>,
    #[serde(skip_serializing_if = "Members::is_empty")]
    unfinished: Members<'a, UnfinishedObject<'a>>,
    input: InputObject,
    edits: Vec<CauseObject<'a>>,
    /// From each name to the line that would define it.
    #[serde(skip_serializing_if = "Members::is_empty")]
    undefined_functions: Members<'a, &'static str>,
}

#[derive(Serialize)]
struct CauseObject<'a> {
    version: &'static str,
    differs_from: &'static str,
    missing: bool,
    #[serde(flatten)]
    place: Place<'a>,
}

impl<'a> ConflictObject<'a> {
    fn new(sources: &'a Sources, conflict: &'a Conflict) -> Self {
        let cause = |cause: &Cause| CauseObject {
            version: cause.version.name(),
            differs_from: cause.reference.name(),
            missing: cause.is_missing,
            place: Place::new(sources, cause.span),
        };
        let value = |version| conflict.try_value(version).map(ToString::to_string);
        let failure = |version: Version| {
            Some((version.name(), Place::new(sources, conflict.failed_assertion(version)?)))
        };
        let failed_assertions: Members<_> = Version::ALL.into_iter().filter_map(failure).collect();
        let undefined = conflict.undefined_functions().iter();
        ConflictObject {
            kind: conflict.violation().name(),
            lost: conflict.lost().into_iter().map(Version::name).collect(),
            output: conflict.output().map(OutputObject::new),
            values: conflict.output().map(|_| Members::by_version(value)),
            ends: Version::ALL
                .iter()
                .any(|&version| conflict.ending(version) != Ending::Finished)
                .then(|| Members::by_version(|version| conflict.ending(version).name())),
            failed_assertions,
            unfinished: unfinished(sources, conflict),
            undefined_functions: undefined.map(|each| (each.name, each.definition)).collect(),
            input: InputObject::new(conflict.input()),
            edits: conflict.causes().iter().map(cause).collect(),
        }
    }
}

#[derive(Serialize)]
pub(super) struct OutputObject<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    index: Option<String>,
}

impl<'a> OutputObject<'a> {
    pub(super) fn new(output: &'a Output) -> Self {
        OutputObject {
            name: &output.name,
            index: (!output.indices.is_empty()).then(|| key(&output.indices)),
        }
    }
}

#[derive(Serialize)]
pub(super) struct WarningObject<'a> {
    kind: &'static str,
    message: &'a str,
    #[serde(flatten)]
    place: Option<Place<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    input: Option<InputObject>,
}

impl<'a> WarningObject<'a> {
    fn new(sources: &'a Sources, warning: &'a Warning) -> Self {
        WarningObject {
            kind: warning.kind.name(),
            message: &warning.message,
            place: warning.place.as_ref().map(|(span, _)| Place::new(sources, *span)),
            input: warning.input.as_ref().map(InputObject::new),
        }
    }
}

#[derive(Serialize)]
struct LineObject {
    text: String,
    details: Vec<LineObject>,
}

impl LineObject {
    fn new(Line { text, details }: Line) -> Self {
        LineObject { text, details: details.into_iter().map(LineObject::new).collect() }
    }
}

#[derive(Serialize)]
#[serde(tag = "verdict", rename_all = "kebab-case")]
enum TotalObject<'a> {
    Holds,
    Broken { input: Box<InputObject>, conflict: Box<ConflictObject<'a>> },
    Unknown { reason: &'a str },
}

impl<'a> TotalObject<'a> {
    fn new(sources: &'a Sources, verdict: &'a Verdict) -> Self {
        match verdict {
            Verdict::Verified(_) => TotalObject::Holds,
            Verdict::Conflict(conflict) => TotalObject::Broken {
                input: InputObject::new(conflict.input()).into(),
                conflict: ConflictObject::new(sources, conflict).into(),
            },
            Verdict::Unknown(unknown) => TotalObject::Unknown { reason: &unknown.reason },
        }
    }
}

/// Where a run that does not finish stops, or stays.
#[derive(Serialize)]
struct UnfinishedObject<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    #[serde(flatten)]
    hang: Option<HangObject<'a>>,
}

#[derive(Serialize)]
struct HangObject<'a> {
    state: Members<'a, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    period: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    invariants: Option<Vec<String>>,
}

fn unfinished<'a>(
    sources: &'a Sources,
    conflict: &'a Conflict,
) -> Members<'a, UnfinishedObject<'a>> {
    let object = |version: Version| {
        let hang = conflict.hangs().iter().find(|hang| hang.version == version);
        let span = conflict.failed_assumption(version).or(hang.map(|hang| hang.span))?;
        let hang = hang.map(|hang| {
            let state =
                hang.state.iter().map(|(name, value)| (&**name, value.to_string())).collect();
            let (period, facts) = recurrence(hang);
            HangObject { state, period, invariants: period.is_none().then_some(facts) }
        });
        Some((version.name(), UnfinishedObject { place: Place::new(sources, span), hang }))
    };
    Version::ALL.into_iter().filter_map(object).collect()
}

/// What the run cannot leave: the period after which it repeats, or else facts.
pub(super) fn recurrence(hang: &NeverFinishes) -> (Option<usize>, Vec<String>) {
    let text = |fact: &Formula| fact.to_string().replace(&format!("@{}", hang.version), "");
    match &hang.divergence {
        Divergence::Loop(_, _, Recurrence::Period(trips)) => (Some(*trips), Vec::new()),
        Divergence::Loop(_, _, Recurrence::Set(facts)) => (None, facts.iter().map(text).collect()),
        Divergence::Call(callee, _, facts) => {
            let own = format!("_{}_", callee.name);
            (None, facts.iter().map(|fact| text(fact).replace(&own, "")).collect())
        }
    }
}
