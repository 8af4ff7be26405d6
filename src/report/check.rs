//! The report on checking a proof, and a proof as the text of its file.

use std::collections::BTreeMap;
use std::fmt;

use codespan_reporting::diagnostic::Diagnostic;
use serde::Serialize;

use super::json::{Members, Place, SCHEMA, printed};
use super::page::label;
use super::style::{Tone, paint, table};
use crate::certificate::{Certificate, LoopName, commented};
use crate::core::{Program, Stmt, each_statement};
use crate::kernel::{Counterexample, Fault, Obligation, Proof, Rejection};
use crate::lang::budget::with_deep_stack;
use crate::lang::diagnostic::{escape, render};
use crate::lang::int::Int;
use crate::lang::notation::Notation;
use crate::lang::scenario::Scenario;
use crate::lang::source::{Sources, Span};
use crate::lang::syntax::wording::count;
use crate::lang::version::Version;

/// The text of a proof file, with each loop's condition as a comment beside its name.
pub fn proof_file(scenario: &Scenario, proof: &Proof) -> String {
    let (program, mut conditions) = (Program::of(scenario), BTreeMap::new());
    with_deep_stack(|| {
        for code in &program.versions {
            each_statement(code, &mut |stmt| {
                if let Stmt::Loop(repeat) = stmt {
                    conditions.extend(repeat.name().map(|name| (name, repeat.span)));
                }
            });
        }
        commented(proof.certificate(), &|name| {
            let text = scenario.sources().slice(*conditions.get(&LoopName { copy: 1, ..name })?);
            Some(escape(&text.split_whitespace().collect::<Vec<_>>().join(" ")))
        })
    })
}

/// What the kernel made of a certificate, ready to print. Displays as the report for people.
#[derive(Clone, Copy, Debug)]
pub struct CheckReport<'a> {
    certificate: &'a Certificate,
    result: Result<&'a Proof, &'a Rejection>,
    solver_queries: usize,
    scenario: Option<&'a Scenario>,
    is_total: bool,
}

#[derive(Serialize)]
struct CheckObject<'a> {
    schema: u32,
    verdict: &'static str,
    warnings: [(); 0],
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    diagnostics: Vec<DiagnosticObject<'a>>,
    stats: Members<'a, usize>,
}

#[derive(Serialize)]
struct DiagnosticObject<'a> {
    message: String,
    #[serde(flatten)]
    place: Option<Place<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    state: Option<Members<'a, String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    state_after: Option<Members<'a, String>>,
}

impl<'a> CheckReport<'a> {
    /// The report on `result`, which must have come from checking `certificate`.
    pub fn new(
        certificate: &'a Certificate,
        result: Result<&'a Proof, &'a Rejection>,
        solver_queries: usize,
    ) -> CheckReport<'a> {
        CheckReport { certificate, result, solver_queries, scenario: None, is_total: false }
    }

    /// Shows a value as a text where this scenario has that text as a literal.
    pub fn with_scenario(self, scenario: &'a Scenario) -> CheckReport<'a> {
        CheckReport { scenario: Some(scenario), ..self }
    }

    /// Says that the result came from [`check_total`](crate::kernel::check_total).
    #[must_use]
    pub fn for_total_claim(self) -> CheckReport<'a> {
        CheckReport { is_total: true, ..self }
    }

    fn lemmas(&self) -> usize {
        self.certificate.lemmas.len() + self.certificate.endings.len()
    }

    /// `verified`, `rejected`, or `unknown` if the solver could not decide a step.
    pub fn verdict(&self) -> &'static str {
        match self.result {
            Ok(_) => "verified",
            Err(Rejection { fault: Fault::Undecided(..), .. }) => "unknown",
            Err(_) => "rejected",
        }
    }

    fn place(&self, rejection: &Rejection) -> Option<(&'a Sources, Span)> {
        let origin = self.certificate.origin.as_ref()?;
        Some((&origin.sources, *origin.spans.get(&rejection.position?)?))
    }

    /// The report for people, with or without terminal colours.
    pub fn human(&self, colour: bool) -> String {
        let Err(rejection) = self.result else {
            let lemmas = count(self.lemmas(), "lemma");
            let total = if self.is_total { ", and total" } else { "" };
            let word = paint(self.verdict(), Tone::Good, colour);
            return format!(
                "{word}: the proof, of {lemmas}, shows that the merge is semantically conflict-free{total}\n"
            );
        };
        let (tone, sentence) = match rejection.fault {
            Fault::Undecided(..) => (Tone::Doubtful, "a step of the proof could not be decided"),
            Fault::Unproved(_) | Fault::NotTotal(_) => (Tone::Bad, "the proof is incomplete"),
            _ => (Tone::Bad, "a step of the proof is wrong"),
        };
        let mut diagnostic = Diagnostic::error().with_message(&rejection.fault);
        let (none, place) = (Sources::default(), self.place(rejection));
        diagnostic.labels.extend(place.map(|(_, span)| label(span, "in this step")));
        if let Fault::Unproved(outputs) = &rejection.fault {
            diagnostic.notes.push(format!(
                "prove `conflict-free for {}`, or two equalities such as `base == a` and `b == merge`",
                outputs[0]
            ));
        }
        let diagnostic = render(place.map_or(&none, |place| place.0), &diagnostic, colour);
        let mut text = format!(
            "{}: {sentence}\n\n{}\n",
            paint(self.verdict(), tone, colour),
            diagnostic.trim_end()
        );
        if let Some((obligation, state)) = counterexample(rejection) {
            let headings = match obligation {
                Obligation::Initiation => ["it can fail on entry, with:", ""],
                Obligation::Consecution => ["it can fail on a trip from:", "which leads to:"],
                _ => ["it can fail with:", "which gives:"],
            };
            let programs = |scenario: &'a Scenario| Version::ALL.map(|own| scenario.program(own));
            let notation = Notation::new(self.scenario.into_iter().flat_map(programs));
            for (heading, values) in headings.into_iter().zip([&state.before, &state.after]) {
                let row = |(name, value): &(String, Int)| {
                    vec![name.clone(), format!("= {}", notation.brief(value))]
                };
                if !values.is_empty() {
                    let rows: Vec<_> = values.iter().map(row).collect();
                    text +=
                        &format!("\n{}\n{}", paint(heading, Tone::Heading, colour), table(&rows));
                }
            }
        }
        text
    }

    /// One JSON object, and a newline.
    pub fn json(&self) -> String {
        let values = |values: &'a [(String, Int)]| {
            (!values.is_empty())
                .then(|| values.iter().map(|(name, value)| (&**name, value.to_string())).collect())
        };
        let diagnostic = |rejection: &'a Rejection| DiagnosticObject {
            message: rejection.fault.to_string(),
            place: self.place(rejection).map(|(sources, span)| Place::new(sources, span)),
            state: counterexample(rejection).and_then(|(_, state)| values(&state.before)),
            state_after: counterexample(rejection).and_then(|(_, state)| values(&state.after)),
        };
        let stats = [("lemmas", self.lemmas()), ("solver_queries", self.solver_queries)];
        printed(&CheckObject {
            schema: SCHEMA,
            verdict: self.verdict(),
            warnings: [],
            reason: self.result.err().map(|rejection| rejection.fault.to_string()),
            diagnostics: self.result.err().map(diagnostic).into_iter().collect(),
            stats: stats.into_iter().collect(),
        })
    }
}

fn counterexample(rejection: &Rejection) -> Option<(Obligation, &Counterexample)> {
    match &rejection.fault {
        Fault::Refuted(obligation, state) | Fault::Undecided(obligation, Some(state)) => {
            Some((*obligation, state))
        }
        _ => None,
    }
}

impl fmt::Display for CheckReport<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.human(false))
    }
}
