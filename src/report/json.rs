//! The JSON report. Integers of the language are decimal strings, because they have no size limit.

use serde_json::{Map, Value, json};

use super::SCHEMA;
use crate::lang::int::Int;
use crate::lang::interp::{Input, Slot};
use crate::lang::source::{Sources, Span};
use crate::lang::version::Version;
use crate::verify::{Outcome, Step, Verdict, Warning};
use crate::witness::{Cause, Conflict, Output};

pub(super) fn report(sources: &Sources, outcome: &Outcome) -> Value {
    let warnings: Value = outcome.warnings.iter().map(|each| warning(sources, each)).collect();
    let mut report =
        json!({ "schema": SCHEMA, "verdict": outcome.verdict.name(), "warnings": warnings });
    add_verdict(&mut report, sources, &outcome.verdict);
    for (name, verdict) in outcome.outputs() {
        add_verdict(&mut report["outputs"][name], sources, verdict);
    }
    if let Some(passes) = outcome.syntactically_conflict_free {
        report["syntactically_conflict_free"] = passes.into();
    }
    if !outcome.dropped_hints.is_empty() {
        let hints = outcome.dropped_hints.iter();
        report["dropped_invariants"] =
            hints.map(|hint| json!({ "invariant": hint.text, "reason": hint.why })).collect();
    }
    if !outcome.explanation.is_empty() {
        report["explanation"] = steps(&outcome.explanation);
    }
    report["stats"] = json!({
        "holes": outcome.stats.holes,
        "solver_queries": outcome.stats.solver_queries,
        "query_bytes": outcome.stats.query_bytes,
        "milliseconds": u64::try_from(outcome.stats.elapsed.as_millis()).unwrap_or(u64::MAX),
    });
    report
}

fn add_verdict(object: &mut Value, sources: &Sources, verdict: &Verdict) {
    object["verdict"] = verdict.name().into();
    match verdict {
        Verdict::Verified(_) => {}
        Verdict::Conflict(found) => object["conflict"] = conflict(sources, found),
        Verdict::Unknown(unknown) => {
            let place =
                |(span, text): &(Span, String)| at(sources, *span, json!({ "message": text }));
            object["reason"] = unknown.reason.as_str().into();
            object["places"] = unknown.places.iter().map(place).collect();
            object["advice"] = json!(unknown.advice);
        }
    }
}

fn conflict(sources: &Sources, conflict: &Conflict) -> Value {
    let cause = |cause: &Cause| {
        let object = json!({
            "version": cause.version.name(),
            "differs_from": cause.reference.name(),
            "missing": cause.is_missing,
        });
        at(sources, cause.span, object)
    };
    let value = |version: Version| (version.name(), conflict.value(version).to_string());
    json!({
        "kind": conflict.kind().name(),
        "lost": Value::from_iter(conflict.lost().into_iter().map(Version::name)),
        "output": output(conflict.output()),
        "values": Value::from_iter(Version::ALL.map(value)),
        "input": input(conflict.input()),
        "edits": Value::from_iter(conflict.causes().iter().map(cause)),
    })
}

pub(super) fn output(output: &Output) -> Value {
    let mut object = json!({ "name": output.name.as_str() });
    if let Some(index) = &output.index {
        object["index"] = index.to_string().into();
    }
    object
}

pub(super) fn input(input: &Input) -> Value {
    let (mut scalars, mut arrays, mut functions) = (Map::new(), Map::new(), Map::new());
    for (slot, value) in input.entries() {
        let (tables, table, key) = match slot {
            Slot::Scalar(name) => {
                scalars.insert(name.to_string(), value.to_string().into());
                continue;
            }
            Slot::ArrayDefault(name) => (&mut arrays, name.to_string(), "default".to_owned()),
            Slot::Cell(name, index) => (&mut arrays, name.to_string(), index.to_string()),
            Slot::FunctionDefault(name, arity) => {
                (&mut functions, format!("{name}/{arity}"), "default".to_owned())
            }
            Slot::Call(name, args) => {
                let key = args.iter().map(Int::to_string).collect::<Vec<_>>().join(",");
                (&mut functions, format!("{name}/{}", args.len()), key)
            }
        };
        let table = tables.entry(table).or_insert_with(|| json!({ "default": "0" }));
        table[key] = value.to_string().into();
    }
    json!({ "scalars": scalars, "arrays": arrays, "functions": functions })
}

fn warning(sources: &Sources, warning: &Warning) -> Value {
    let mut object = json!({ "kind": warning.kind.name(), "message": warning.message });
    if let Some((span, _)) = warning.place {
        object = at(sources, span, object);
    }
    if let Some(shown_by) = &warning.input {
        object["input"] = input(shown_by);
    }
    object
}

fn steps(list: &[Step]) -> Value {
    list.iter().map(|step| json!({ "text": step.text, "details": steps(&step.details) })).collect()
}

pub(super) fn at(sources: &Sources, span: Span, mut object: Value) -> Value {
    let (line, column) = sources.line_column(span);
    object["file"] = sources.name(span.file).into();
    object["line"] = line.into();
    object["column"] = column.into();
    object
}
