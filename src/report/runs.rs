//! The outputs of one program, or of four side by side.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::Serialize;

use super::json::{Members, OutputObject, Place, SCHEMA, printed};
use super::style::table;
use crate::lang::budget::{Deadline, MAX_VALUE_BITS, with_deep_stack};
use crate::lang::diagnostic::escape;
use crate::lang::int::Int;
use crate::lang::interp::{End, Input, Run, Slot, execute};
use crate::lang::notation::Notation;
use crate::lang::scenario::Scenario;
use crate::lang::source::{Sources, Span};
use crate::lang::syntax::SourceProgram;
use crate::lang::syntax::ast::{Kind, Name, Program};
use crate::lang::syntax::wording::count;
use crate::lang::version::Version;
use crate::witness::{ConflictKind, Output};

/// A number with more digits than this is long.
const LONG_NUMBER: u64 = 100;
/// The most digits of long numbers that are printed. It is enough for any one output.
const MAX_PRINTED_DIGITS: u64 = 1_000_000;

/// What came of interpreting a program, or the four of a scenario, on one input. Displays as a
/// table of the observed scalars and of the output cells that were written.
#[derive(Clone, Debug)]
pub struct Runs {
    text: String,
    json: String,
    finished: bool,
    unused: Vec<String>,
}

/// A program to run, under the title of its column.
struct Column<'a> {
    title: &'static str,
    program: &'a Program,
    kinds: &'a BTreeMap<Name, Kind>,
}

/// One output, with its value in each run that finished.
struct Row {
    output: Output,
    values: Vec<Option<Int>>,
}

impl Runs {
    /// The steps that `mergeproof run` allows each program unless told otherwise.
    pub const DEFAULT_FUEL: u64 = 1_000_000;

    /// Runs one program, for at most about `fuel` steps.
    pub fn of_program(source: &SourceProgram, input: &Input, fuel: u64) -> Runs {
        let (program, kinds) = (source.ast(), source.kinds());
        let observed: BTreeSet<&Name> = program.observed.iter().map(|name| &name.node).collect();
        let mut outputs = vec![(Name::new_static("out"), Kind::Array)];
        for name in observed.into_iter().filter(|name| *name != "out") {
            outputs.push((name.clone(), kinds.get(name).copied().unwrap_or(Kind::Scalar)));
        }
        let columns = [Column { title: "program", program, kinds }];
        with_deep_stack(|| Runs::new(&columns, &outputs, source.sources(), input, fuel))
    }

    /// Runs the four versions, each for at most about `fuel` steps.
    pub fn of_scenario(scenario: &Scenario, input: &Input, fuel: u64) -> Runs {
        let columns = Version::ALL.map(|version| Column {
            title: version.name(),
            program: scenario.program(version),
            kinds: scenario.kinds(version),
        });
        with_deep_stack(|| Runs::new(&columns, scenario.outputs(), scenario.sources(), input, fuel))
    }

    /// Whether every run finished.
    pub fn finished(&self) -> bool {
        self.finished
    }

    /// What the input gives a value and no program mentions, which may be a misspelling.
    pub fn unused_input(&self) -> &[String] {
        &self.unused
    }

    /// One JSON object, and a newline.
    pub fn json(&self) -> String {
        self.json.clone()
    }

    fn new(
        columns: &[Column<'_>],
        outputs: &[(Name, Kind)],
        sources: &Sources,
        input: &Input,
        fuel: u64,
    ) -> Runs {
        let run = |column: &Column<'_>| execute(column.program, input, fuel, Deadline::NEVER);
        let runs: Vec<Run> = columns.iter().map(run).collect();
        let row = |output: Output| {
            let value = |run: &Run| (run.end == End::Finished).then(|| output.value(run, input));
            Row { values: runs.iter().map(value).collect(), output }
        };
        let finished: Vec<Run> =
            runs.iter().filter(|run| run.end == End::Finished).cloned().collect();
        let outputs = outputs.iter().filter(|_| !finished.is_empty());
        let rows: Vec<Row> = outputs
            .flat_map(|(name, kind)| Output::all_named(name, *kind, &finished))
            .map(row)
            .collect();
        let (rows, omitted) = within_the_limit(rows);
        let mut text = values_text(columns, &rows, !finished.is_empty() && omitted.is_empty());
        let mut json = to_json(columns, &runs, &rows, sources);
        if !omitted.is_empty() {
            text += &omitted_text(&omitted);
            json.omitted_outputs = Some(omitted.len());
        }
        Runs {
            text: text + &ends_text(columns, &runs, sources),
            json: printed(&json),
            finished: finished.len() == runs.len(),
            unused: unused(columns, input),
        }
    }
}

impl fmt::Display for Runs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Row {
    /// About how many digits its long numbers have.
    fn long_digits(&self) -> u64 {
        let numbers = self.values.iter().flatten().chain(&self.output.index);
        numbers.map(|number| number.bits() * 3 / 10).filter(|&digits| digits > LONG_NUMBER).sum()
    }

    fn conflict(&self) -> Option<ConflictKind> {
        let values: Vec<Int> = self.values.iter().flatten().cloned().collect();
        ConflictKind::of(&values.try_into().ok()?)
    }
}

/// The rows to show, and the rest. Fuel bounds the rows, but copying a long number costs none.
fn within_the_limit(rows: Vec<Row>) -> (Vec<Row>, Vec<Row>) {
    let mut digits = 0;
    rows.into_iter().partition(|row| {
        digits += row.long_digits();
        row.long_digits() == 0 || digits <= MAX_PRINTED_DIGITS
    })
}

fn omitted_text(omitted: &[Row]) -> String {
    let conflicts = match omitted.iter().filter_map(Row::conflict).count() {
        0 => String::new(),
        conflicts => format!(", with {}", count(conflicts, "conflict")),
    };
    let outputs = count(omitted.len(), "more output");
    format!("not shown: {outputs}{conflicts}, past the limit of {MAX_PRINTED_DIGITS} digits\n")
}

fn values_text(columns: &[Column<'_>], rows: &[Row], any_finished: bool) -> String {
    if rows.is_empty() {
        return if any_finished { "no output was written\n" } else { "" }.to_owned();
    }
    let notation = Notation::new(columns.iter().map(|column| column.program));
    let cells = |row: &Row| {
        let value = |value: &Option<Int>| value.as_ref().map_or("-".into(), |v| notation.exact(v));
        let mut cells = vec![notation.slot(&row.output.slot())];
        cells.extend(row.values.iter().map(value));
        cells.push(
            row.conflict().map_or(String::new(), |kind| format!("conflict ({})", kind.name())),
        );
        cells
    };
    if columns.len() == 1 {
        return rows
            .iter()
            .map(cells)
            .map(|cells| format!("{} = {}\n", cells[0], cells[1]))
            .collect();
    }
    let titles =
        ["output"].into_iter().chain(columns.iter().map(|column| column.title)).chain([""]);
    let mut lines = vec![titles.map(str::to_owned).collect()];
    // A row with a long number stands outside the columns, or every row would be as wide.
    lines.extend(rows.iter().filter(|row| row.long_digits() == 0).map(cells));
    let aligned = table(&lines);
    let mut aligned = aligned.split_inclusive('\n').map(str::to_owned);
    let titles = aligned.next();
    let line = |row: &Row| match row.long_digits() {
        0 => aligned.next(),
        _ => Some(table(&[cells(row)])),
    };
    titles.into_iter().chain(rows.iter().filter_map(line)).collect()
}

/// The name in JSON, the words for people, and the place.
fn describe(end: End) -> (&'static str, String, Option<Span>) {
    match end {
        End::Finished => ("finished", String::new(), None),
        End::AssumeFailed(span) => ("assume-failed", "an `assume` is false".into(), Some(span)),
        End::OutOfFuel(span) => {
            ("out-of-fuel", "it ran out of fuel (see --fuel) in the loop".into(), Some(span))
        }
        End::ValueTooLarge => {
            ("value-too-large", format!("a value grew past {MAX_VALUE_BITS} bits"), None)
        }
        End::OutOfTime => ("out-of-time", "it ran out of time".into(), None),
    }
}

fn ends_text(columns: &[Column<'_>], runs: &[Run], sources: &Sources) -> String {
    let line = |(column, run): (&Column<'_>, &Run)| {
        let (_, why, span) = describe(run.end);
        let place = span.map_or(String::new(), |span| {
            let (line, column) = sources.line_column(span);
            format!(" at {}:{line}:{column}", escape(sources.name(span.file)))
        });
        format!("{} does not finish: {why}{place}\n", column.title)
    };
    columns.iter().zip(runs).filter(|(_, run)| run.end != End::Finished).map(line).collect()
}

#[derive(Serialize)]
struct RunsObject<'a> {
    schema: u32,
    runs: Members<'a, RunObject<'a>>,
    outputs: Vec<RowObject<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    omitted_outputs: Option<usize>,
}

#[derive(Serialize)]
struct RunObject<'a> {
    end: &'static str,
    steps: u64,
    #[serde(flatten)]
    place: Option<Place<'a>>,
}

#[derive(Serialize)]
struct RowObject<'a> {
    #[serde(flatten)]
    output: OutputObject<'a>,
    values: Members<'a, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    conflict: Option<&'static str>,
}

fn to_json<'a>(
    columns: &[Column<'_>],
    runs: &[Run],
    rows: &'a [Row],
    sources: &'a Sources,
) -> RunsObject<'a> {
    let end = |(column, run): (&Column<'_>, &Run)| {
        let (end, _, span) = describe(run.end);
        let place = span.map(|span| Place::new(sources, span));
        (column.title, RunObject { end, steps: run.steps, place })
    };
    let output = |row: &'a Row| RowObject {
        output: OutputObject::new(&row.output),
        values: (columns.iter().zip(&row.values))
            .filter_map(|(column, value)| Some((column.title, value.as_ref()?.to_string())))
            .collect(),
        conflict: row.conflict().map(ConflictKind::name),
    };
    RunsObject {
        schema: SCHEMA,
        runs: columns.iter().zip(runs).map(end).collect(),
        outputs: rows.iter().map(output).collect(),
        omitted_outputs: None,
    }
}

fn unused(columns: &[Column<'_>], input: &Input) -> Vec<String> {
    let given = input.entries().into_iter().map(|(slot, _)| match slot {
        Slot::Scalar(name) => (name, Kind::Scalar),
        Slot::ArrayDefault(name) | Slot::Cell(name, _) => (name, Kind::Array),
        Slot::FunctionDefault(name, arity) => (name, Kind::Function(arity)),
        Slot::Call(name, args) => (name, Kind::Function(args.len())),
    });
    let is_unused = |(name, kind): &(Name, Kind)| {
        (name.as_str(), *kind) != ("out", Kind::Array)
            && columns.iter().all(|column| column.kinds.get(name) != Some(kind))
    };
    let describe = |(name, kind)| match kind {
        Kind::Scalar => format!("scalar `{name}`"),
        Kind::Array => format!("array `{name}`"),
        Kind::Function(arity) => format!("function `{name}/{arity}`"),
    };
    given.filter(is_unused).collect::<BTreeSet<_>>().into_iter().map(describe).collect()
}
