//! A derivation as JSON. No step is folded.

use serde::Serialize;

use crate::explain::{Derivation, Fact, Step};
use crate::lang::version::Version;

#[derive(Serialize)]
pub(super) struct DerivationObject<'a> {
    diff: StepObject<'a>,
    #[serde(flatten)]
    conclusion: StepObject<'a>,
}

#[derive(Serialize)]
struct StepObject<'a> {
    rule: &'static str,
    text: &'a str,
    lines: Vec<LinesObject<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    code: Vec<CodeObject<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    summaries: Vec<SummaryObject<'a>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    invariant: &'a [String],
    before: Vec<String>,
    after: Vec<String>,
    obligations: Vec<ObligationObject<'a>>,
    routine: bool,
    premises: Vec<StepObject<'a>>,
}

#[derive(Serialize)]
struct LinesObject<'a> {
    file: &'a str,
    first: usize,
    last: usize,
}

#[derive(Serialize)]
struct CodeObject<'a> {
    versions: Vec<&'static str>,
    text: &'a str,
}

#[derive(Serialize)]
struct SummaryObject<'a> {
    versions: Vec<&'static str>,
    variable: &'a str,
    function: &'a str,
    depends_on: &'a [String],
}

#[derive(Serialize)]
struct ObligationObject<'a> {
    text: &'a str,
    by: &'static str,
}

impl<'a> DerivationObject<'a> {
    pub(super) fn new(Derivation { diff, conclusion }: &'a Derivation) -> Self {
        DerivationObject { diff: StepObject::new(diff), conclusion: StepObject::new(conclusion) }
    }
}

impl<'a> StepObject<'a> {
    fn new(step: &'a Step) -> Self {
        let names = |versions: &[Version]| versions.iter().map(|own| own.name()).collect();
        let lines = step.lines.iter().map(|it| LinesObject {
            file: &it.file,
            first: it.first,
            last: it.last,
        });
        let code =
            step.code.iter().map(|it| CodeObject { versions: names(&it.versions), text: &it.text });
        let summaries = step.summaries.iter().map(|it| SummaryObject {
            versions: names(&it.versions),
            variable: &it.variable,
            function: &it.function,
            depends_on: &it.depends_on,
        });
        let obligations = step
            .obligations
            .iter()
            .map(|it| ObligationObject { text: &it.text, by: it.discharger() });
        StepObject {
            rule: step.rule,
            text: &step.text,
            lines: lines.collect(),
            code: code.collect(),
            summaries: summaries.collect(),
            invariant: &step.hints,
            before: step.before.iter().map(Fact::to_string).collect(),
            after: step.after.iter().map(Fact::to_string).collect(),
            obligations: obligations.collect(),
            routine: step.is_routine,
            premises: step.premises.iter().map(StepObject::new).collect(),
        }
    }
}
