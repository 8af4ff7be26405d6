//! The outputs of one program, or of four side by side.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::Serialize;

use super::ends;
use super::json::{Members, OutputObject, Place, SCHEMA, printed};
use super::style::table;
use super::trace::Steps;
use crate::lang::budget::{Deadline, with_deep_stack};
use crate::lang::int::Int;
use crate::lang::interp::{End, Input, Run, Slot, execute};
use crate::lang::notation::Notation;
use crate::lang::scenario::Scenario;
use crate::lang::source::Sources;
use crate::lang::syntax::SourceProgram;
use crate::lang::syntax::ast::{Kind, Name, OUT, Program, is_field};
use crate::lang::syntax::wording::count;
use crate::lang::version::Version;
use crate::witness::{ConflictKind, Output, Violation, outputs_are_compared};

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
    conflict: Option<ConflictKind>,
}

impl Runs {
    /// The steps that `mergeproof run` allows each program unless told otherwise.
    pub const DEFAULT_FUEL: u64 = 1_000_000;

    /// Runs one program, for at most about `fuel` steps.
    pub fn of_program(source: &SourceProgram, input: &Input, fuel: u64) -> Runs {
        let (program, kinds) = (source.ast(), source.kinds());
        let observed: BTreeSet<&Name> = program.observed.iter().map(|name| &name.node).collect();
        let mut outputs = vec![(Name::new_static(OUT), Kind::Array(1))];
        for name in observed.into_iter().filter(|name| *name != "out") {
            let unused = if is_field(name) { Kind::Array(1) } else { Kind::Scalar };
            outputs.push((name.clone(), kinds.get(name).copied().unwrap_or(unused)));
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

    /// Puts the steps of these same runs before their outputs.
    #[must_use]
    pub fn with_trace(self, steps: Steps) -> Runs {
        Runs { text: format!("{steps}\n{}", self.text), json: steps.added_to(&self.json), ..self }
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
        let four_ends = <&[Run; 4]>::try_from(&runs[..]).ok();
        let four_ends = four_ends.map(|runs| runs.each_ref().map(|run| run.end));
        let row = |output: Output| {
            let values: Vec<_> = runs.iter().map(|run| output.final_value(run, input)).collect();
            let compared =
                values.first_chunk().filter(|_| four_ends.is_some_and(outputs_are_compared));
            Row { conflict: compared.and_then(ConflictKind::of), values, output }
        };
        let finished = runs.iter().filter(|run| run.end == End::Finished).count();
        let outputs = outputs.iter().filter(|_| finished > 0);
        let rows = outputs.flat_map(|(name, kind)| Output::all_named(name, *kind, &runs)).map(row);
        let (rows, omitted) = within_the_limit(rows.collect());
        let mut text = values_text(columns, &rows, finished > 0 && omitted.is_empty());
        let mut json = to_json(columns, &runs, &rows, sources);
        if !omitted.is_empty() {
            text += &omitted_text(&omitted);
            json.omitted_outputs = Some(omitted.len());
        }
        text.extend(columns.iter().zip(&runs).filter_map(|(column, run)| {
            let sentence = ends::sentence(column.program, run, fuel, sources)?;
            Some(format!("{} {sentence}\n", column.title))
        }));
        if let Some(violation) = four_ends.and_then(Violation::of_ends) {
            let right = if violation == Violation::LostFailure { "fail" } else { "finish" };
            text += &format!("conflict ({}): the merge should {right}\n", violation.name());
            json.wrong_ending = Some(violation.name());
        }
        Runs {
            text,
            json: printed(&json),
            finished: finished == runs.len(),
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
        let numbers = self.values.iter().flatten().chain(&self.output.indices);
        numbers.map(|number| number.bits() * 3 / 10).filter(|&digits| digits > LONG_NUMBER).sum()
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
    let conflicts = match omitted.iter().filter_map(|row| row.conflict).count() {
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
        cells
            .push(row.conflict.map_or(String::new(), |kind| format!("conflict ({})", kind.name())));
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

#[derive(Serialize)]
struct RunsObject<'a> {
    schema: u32,
    runs: Members<'a, RunObject<'a>>,
    outputs: Vec<RowObject<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    omitted_outputs: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    wrong_ending: Option<&'static str>,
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
        let (end, span) = ends::name_and_place(run.end);
        let place = span.map(|span| Place::new(sources, span));
        (column.title, RunObject { end, steps: run.steps, place })
    };
    let output = |row: &'a Row| RowObject {
        output: OutputObject::new(&row.output),
        values: (columns.iter().zip(&row.values))
            .filter_map(|(column, value)| Some((column.title, value.as_ref()?.to_string())))
            .collect(),
        conflict: row.conflict.map(ConflictKind::name),
    };
    RunsObject {
        schema: SCHEMA,
        runs: columns.iter().zip(runs).map(end).collect(),
        outputs: rows.iter().map(output).collect(),
        omitted_outputs: None,
        wrong_ending: None,
    }
}

fn unused(columns: &[Column<'_>], input: &Input) -> Vec<String> {
    let given = input.entries().into_iter().map(|(slot, _)| match slot {
        Slot::Scalar(name) => (name, Kind::Scalar),
        Slot::ArrayDefault(name) => {
            let kinds = columns.iter().filter_map(|column| column.kinds.get(&name));
            let used = kinds.copied().find(|kind| matches!(kind, Kind::Array(_)));
            (name, used.unwrap_or(Kind::Array(1)))
        }
        Slot::Cell(name, indices) => (name, Kind::Array(indices.len())),
        Slot::FunctionDefault(name, arity) => (name, Kind::Function(arity)),
        Slot::Call(name, args) => (name, Kind::Function(args.len())),
    });
    let is_unused = |(name, kind): &(Name, Kind)| {
        columns.iter().all(|column| column.kinds.get(name) != Some(kind))
    };
    let describe = |(name, kind)| match kind {
        Kind::Scalar => format!("scalar `{name}`"),
        Kind::Array(1) => format!("array `{name}`"),
        Kind::Array(indices) => format!("array `{name}` with {indices} indices"),
        Kind::Function(arity) => format!("function `{name}/{arity}`"),
    };
    given.filter(is_unused).collect::<BTreeSet<_>>().into_iter().map(describe).collect()
}
