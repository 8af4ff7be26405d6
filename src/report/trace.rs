//! Each step of a run and what it changes, or of four runs side by side.

use std::fmt;

use serde::Serialize;
use serde_json::Value;

use super::json::{Members, Place, printed};
use super::style::table;
use crate::lang::budget::with_deep_stack;
use crate::lang::diagnostic::escape;
use crate::lang::int::Int;
use crate::lang::interp::{
    Action, End, Event, Input, MAX_TRACED_STEPS, Run, Trace, execute_tracing,
};
use crate::lang::notation::Notation;
use crate::lang::scenario::Scenario;
use crate::lang::source::Sources;
use crate::lang::syntax::SourceProgram;
use crate::lang::version::Version;
use crate::witness::{
    ConflictKind, Departure, History, Output, Subject, outputs_are_compared, side_by_side,
};

/// The characters of source that one of four columns shows, and that a lone run does.
const WIDTHS: [usize; 2] = [24, 48];

/// The steps of a run, or of a scenario's four. Give it to [`Runs::with_trace`](super::Runs).
#[derive(Clone, Debug)]
pub struct Steps {
    text: String,
    /// For each run, the members that its JSON object gains.
    runs: Vec<Value>,
    departure: Option<Value>,
}

struct Printer<'a> {
    sources: &'a Sources,
    notation: Notation<'a>,
}

impl Steps {
    /// Traces one program, for at most about `fuel` steps.
    pub fn of_program(source: &SourceProgram, input: &Input, fuel: u64) -> Steps {
        with_deep_stack(|| {
            let (_, trace) = execute_tracing(source.ast(), input, fuel);
            let printer =
                Printer { sources: source.sources(), notation: Notation::new([source.ast()]) };
            let row = |event| {
                vec![printer.line(event), printer.source(event, WIDTHS[1]), printer.effect(event)]
            };
            let titles = ["line", "step", "effect"].map(str::to_owned).to_vec();
            let text = table(&[vec![titles], trace.events.iter().map(row).collect()].concat());
            Steps {
                text: text + &limit(trace.is_cut),
                runs: vec![printer.json(&trace)],
                departure: None,
            }
        })
    }

    /// Traces the four versions, and marks where the merge departs from what was due.
    pub fn of_scenario(scenario: &Scenario, input: &Input, fuel: u64) -> Steps {
        with_deep_stack(|| Steps::side_by_side(scenario, input, fuel))
    }

    pub(super) fn added_to(self, report: &str) -> String {
        let mut report: Value = serde_json::from_str(report).expect("a report is JSON");
        let runs = report["runs"].as_object_mut().into_iter().flat_map(|runs| runs.values_mut());
        for (run, trace) in runs.zip(self.runs) {
            if let (Value::Object(run), Value::Object(trace)) = (run, trace) {
                run.extend(trace);
            }
        }
        self.departure.into_iter().for_each(|departure| report["departure"] = departure);
        printed(&report)
    }

    fn side_by_side(scenario: &Scenario, input: &Input, fuel: u64) -> Steps {
        let (programs, sources) =
            (Version::ALL.map(|own| scenario.program(own)), scenario.sources());
        let traced = programs.map(|program| execute_tracing(program, input, fuel));
        let (runs, traces) = (traced.clone().map(|own| own.0), traced.map(|own| own.1));
        let (rows, is_cut) = (side_by_side(&traces, sources), traces.iter().any(|own| own.is_cut));
        let history = History::new(&traces, &rows, sources, input);
        let departure = departure(scenario, &runs, input, &history, is_cut);

        let printer = Printer { sources, notation: Notation::new(programs) };
        let mut lines = vec![Version::ALL.map(|own| own.name().to_owned()).to_vec()];
        lines[0].push(String::new());
        for (at, row) in rows.iter().enumerate() {
            let cell = |(step, trace): (&Option<usize>, &Trace)| {
                step.map(|it| printer.cell(&trace.events[it]))
            };
            let mut cells: Vec<String> =
                row.iter().zip(&traces).map(|own| cell(own).unwrap_or_default()).collect();
            let is_marked = departure.as_ref().is_some_and(|it| it.row == at);
            cells.push(if is_marked { "<- departs" } else { "" }.to_owned());
            lines.push(cells);
        }
        let mut text = table(&lines) + &limit(is_cut);
        let departure = departure.map(|departure| {
            let (message, row) = (printer.departure(&departure), rows[departure.row]);
            text += &format!("\n{message}\n");
            let steps =
                Version::ALL.into_iter().filter_map(|own| Some((own.name(), row[own.index()]?)));
            let last = (0..4).rev().find_map(|own| Some(&traces[own].events[row[own]?]));
            let place = last.map(|event| Place::new(sources, event.span));
            value(&DepartureObject { message: &message, place, steps: steps.collect() })
        });
        Steps { text, runs: traces.iter().map(|trace| printer.json(trace)).collect(), departure }
    }
}

impl fmt::Display for Steps {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

fn limit(is_cut: bool) -> String {
    let text =
        format!("not shown: what follows the limit of {MAX_TRACED_STEPS} steps for a trace\n");
    if is_cut { text } else { String::new() }
}

/// There is none where the merge does what is due, or where the end of a trace is missing.
fn departure(
    scenario: &Scenario,
    runs: &[Run; 4],
    input: &Input,
    history: &History<'_>,
    is_cut: bool,
) -> Option<Departure> {
    let ends = runs.each_ref().map(|run| run.end);
    let finishes = ends.map(|end| end == End::Finished);
    let others_end = ends[..3].iter().all(|end| end.finishes_or_fails());
    if others_end && ConflictKind::of(&finishes).is_some() {
        return history.of_ending(Version::ALL.into_iter().rfind(|own| !finishes[own.index()])?);
    }
    let outputs = scenario.outputs().iter().filter(|_| !is_cut && outputs_are_compared(ends));
    let wrong = outputs.flat_map(|(name, kind)| Output::all_named(name, *kind, runs)).filter_map(
        |output| {
            let kind =
                ConflictKind::of(&runs.each_ref().map(|run| output.final_value(run, input)))?;
            Some((output.slot(), kind))
        },
    );
    // Tracing one back can visit the whole run, and the first few tell the story.
    wrong.take(8).filter_map(|(slot, kind)| history.of_output(slot, kind)).min_by_key(|it| it.row)
}

impl Printer<'_> {
    fn line(&self, event: &Event) -> String {
        self.sources.line_column(event.span).0.to_string()
    }

    fn source(&self, event: &Event, width: usize) -> String {
        let words: Vec<&str> =
            self.sources.slice(event.span).split_whitespace().take(width).collect();
        let text = escape(words.join(" ").trim_end_matches(';'));
        match text.char_indices().nth(width) {
            Some((cut, _)) => format!("{} ...", text[..cut].trim_end()),
            None => text,
        }
    }

    fn effect(&self, event: &Event) -> String {
        let changes = event.changes.iter().map(|change| {
            format!(
                "{} = {}",
                self.notation.brief_slot(&change.slot),
                self.notation.brief(&change.value)
            )
        });
        match event.action {
            Action::Test(holds) => holds.to_string(),
            _ => changes.collect::<Vec<_>>().join(", "),
        }
    }

    fn cell(&self, event: &Event) -> String {
        let (source, effect) = (self.source(event, WIDTHS[0]), self.effect(event));
        let what = match &event.action {
            Action::Assign => effect,
            Action::Test(_) => format!("{source}: {effect}"),
            Action::Call(name) => format!("{name}({effect})"),
            Action::Jump => source,
        };
        format!("{}: {what}", self.line(event))
    }

    fn departure(&self, Departure { subject, values, .. }: &Departure) -> String {
        let [base, a, b, merge] = values;
        let state = |value: &Option<Int>| match (subject, value) {
            (Subject::Place(_), Some(value)) => self.notation.brief(value),
            (Subject::Place(_), None) => "unset".to_owned(),
            (Subject::Condition, Some(value)) => (!value.is_zero()).to_string(),
            (Subject::Condition, None) => "not tested".to_owned(),
            (Subject::Jump, Some(_)) => "taken".to_owned(),
            (Subject::Jump, None) => "not taken".to_owned(),
        };
        let subject = match subject {
            Subject::Place(slot) => self.notation.brief_slot(slot),
            Subject::Condition => "the condition".to_owned(),
            Subject::Jump => "the jump".to_owned(),
        };
        let (due, whose) = match (a != base, b != base) {
            (true, true) if a != b => {
                let (a, b) = (state(a), state(b));
                return format!(
                    "the variants part at the mark: {subject} is {a} in a and {b} in b"
                );
            }
            (true, true) => (a, "a and b"),
            (true, false) => (a, "a"),
            (false, true) => (b, "b"),
            (false, false) => (base, "base, a and b"),
        };
        let (has, due) = (state(merge), state(due));
        format!("the merge departs at the mark: {subject} is {has}, where it is {due} in {whose}")
    }

    fn json(&self, trace: &Trace) -> Value {
        let step = |event: &Event| {
            let changes = event.changes.iter();
            let changes: Vec<_> =
                changes.map(|it| (self.notation.slot(&it.slot), it.value.to_string())).collect();
            value(&StepObject {
                place: Place::new(self.sources, event.span),
                text: self.source(event, WIDTHS[1]),
                holds: if let Action::Test(holds) = event.action { Some(holds) } else { None },
                changes: changes
                    .iter()
                    .map(|(name, value)| (name.as_str(), value.as_str()))
                    .collect(),
            })
        };
        value(&TraceObject {
            trace: trace.events.iter().map(step).collect(),
            trace_is_cut: trace.is_cut,
        })
    }
}

fn value(object: &impl Serialize) -> Value {
    serde_json::to_value(object).expect("every key is a string")
}

#[derive(Serialize)]
struct TraceObject {
    trace: Vec<Value>,
    trace_is_cut: bool,
}

#[derive(Serialize)]
struct StepObject<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    holds: Option<bool>,
    changes: Members<'a, &'a str>,
}

#[derive(Serialize)]
struct DepartureObject<'a> {
    message: &'a str,
    #[serde(flatten)]
    place: Option<Place<'a>>,
    /// The position of the step in each trace that has it.
    steps: Members<'a, usize>,
}
