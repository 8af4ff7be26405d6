//! The result of one scenario under `test`, in each format.

use anstyle::AnsiColor;
use serde::Serialize;
use serde_json::Value;

use super::output::printable;
use super::snapshots::Comparison;
use super::status::Status;

/// All the rows of a run have the same fields, as CSV needs.
#[derive(Clone, Serialize)]
pub struct Row {
    pub scenario: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strategy: Option<&'static str>,
    /// Absent when the scenario could not be read.
    pub expected: Option<String>,
    pub verdict: &'static str,
    pub kind: Option<&'static str>,
    pub passed: bool,
    pub lines: usize,
    pub holes: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub solver_queries: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub milliseconds: Option<u64>,
    pub warnings: usize,
    /// Why the verdict is `unknown` or `error`, or that a known limit has been lifted.
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snapshot: Option<&'static str>,
    /// This and the next two are left out of CSV.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snapshot_diff: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explanation: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub derivation: Option<Value>,
    #[serde(skip)]
    pub status: Status,
    /// The full report, when the row alone would not say enough.
    #[serde(skip)]
    pub report: String,
    /// What follows the scenario's name when it is the snapshot that has something to say.
    #[serde(skip)]
    pub remark: String,
}

impl Row {
    pub fn new(scenario: &str, verdict: &'static str, status: Status) -> Row {
        Row {
            scenario: scenario.to_owned(),
            strategy: None,
            expected: None,
            verdict,
            kind: None,
            passed: status == Status::Success,
            lines: 0,
            holes: 0,
            solver_queries: Some(0),
            milliseconds: Some(0),
            warnings: 0,
            reason: None,
            snapshot: None,
            snapshot_diff: None,
            explanation: None,
            derivation: None,
            status,
            report: String::new(),
            remark: String::new(),
        }
    }

    /// The row of a scenario that has no verdict.
    pub fn failed(scenario: &str, verdict: &'static str, reason: String, status: Status) -> Row {
        Row { reason: Some(reason), ..Row::new(scenario, verdict, status) }
    }

    pub fn note(&mut self, comparison: Comparison) {
        let mut remarks = Vec::from_iter(self.unmet_expectation());
        self.snapshot = Some(comparison.name());
        if comparison.is_mismatch() {
            self.status = self.status.max(Status::Negative);
        }
        match comparison {
            Comparison::Same => {}
            Comparison::Written => remarks.push("snapshot written".to_owned()),
            Comparison::Missing(file) => remarks.push(format!("there is no {}", file.display())),
            Comparison::Changed(diff) => {
                remarks.push("the report differs from its snapshot".to_owned());
                self.snapshot_diff = Some(diff);
            }
        }
        self.remark = remarks.join(", and ");
    }

    /// A row that is only there for comparison is no mismatch, whatever its verdict.
    pub fn excuse(&mut self) {
        if self.status <= Status::Negative {
            (self.status, self.passed) = (Status::Success, true);
            self.reason.take_if(|_| self.verdict != "unknown");
            if self.explanation.is_none() {
                self.report.clear();
            }
        }
    }

    fn unmet_expectation(&self) -> Option<String> {
        let expected = self.expected.as_ref().filter(|_| self.status == Status::Negative);
        expected.map(|expected| format!("expected {expected}"))
    }

    pub fn human(&self, colour: bool) -> String {
        let paint = |text: &str, style: anstyle::Style| match colour {
            true => format!("{style}{text}{style:#}"),
            false => text.to_owned(),
        };
        let (green, red) = (AnsiColor::Green.on_default(), AnsiColor::Red.on_default());
        let mut text = match self.strategy {
            Some(strategy) if self.passed && strategy != "auto" => "    ".to_owned(),
            _ if self.passed => paint("ok  ", green.bold()),
            _ => paint("FAIL", red.bold()),
        };
        text += &format!("  {:8}", self.verdict);
        if let Some(strategy) = self.strategy {
            text += &format!("  {strategy:13}  {:5}", self.holes);
            text.extend(self.solver_queries.map(|queries| format!("  {queries:7}")));
        }
        text.extend(self.milliseconds.map(|milliseconds| format!("  {milliseconds:5} ms")));
        text += &format!("  {}", printable(&self.scenario));
        match self.warnings {
            0 => {}
            1 => text += " (1 warning)",
            many => text += &format!(" ({many} warnings)"),
        }
        let remark = Some(self.remark.clone()).filter(|remark| !remark.is_empty());
        text.extend(remark.or(self.unmet_expectation()).map(|it| format!(": {}", printable(&it))));
        text.push('\n');
        // A report has the reason for an `unknown`, and one that was expected needs none.
        let has_no_verdict = matches!(self.verdict, "unknown" | "error");
        let is_news = !self.passed && (self.report.is_empty() || !has_no_verdict);
        let reason = self.reason.iter().filter(|_| is_news).flat_map(|reason| reason.lines());
        let changes = self.snapshot_diff.iter().flat_map(|diff| diff.lines());
        let changes = changes.map(|line| match line.as_bytes().first() {
            Some(b'+') => paint(line, green),
            Some(b'-') => paint(line, red),
            _ => line.to_owned(),
        });
        let report = self.report.trim_end().lines().filter(|_| self.snapshot_diff.is_none());
        for line in reason.chain(report).map(str::to_owned).chain(changes) {
            text += format!("      {line}").trim_end();
            text.push('\n');
        }
        text
    }

    pub fn csv(&self, with_header: bool) -> Vec<u8> {
        let mut writer = csv::WriterBuilder::new().has_headers(with_header).from_writer(Vec::new());
        let mut row =
            Row { snapshot_diff: None, explanation: None, derivation: None, ..self.clone() };
        [&mut row.scenario].into_iter().chain(&mut row.reason).for_each(keep_as_text);
        writer.serialize(row).expect("a row has only plain fields");
        writer.into_inner().expect("writing to memory cannot fail")
    }
}

/// Marks a cell that a spreadsheet would run as a formula.
fn keep_as_text(cell: &mut String) {
    if cell.starts_with(['\t', '\r']) || cell.trim_start().starts_with(['=', '+', '-', '@']) {
        cell.insert(0, '\'');
    }
}

/// The titles of the columns, where there are enough to need them.
pub fn heading(first: &Row) -> String {
    match (first.strategy, first.milliseconds) {
        (None, _) => String::new(),
        (_, None) => "      verdict   strategy       holes  scenario\n".to_owned(),
        _ => "      verdict   strategy       holes  queries      time  scenario\n".to_owned(),
    }
}

pub fn summary(rows: &[Row]) -> String {
    let verdicts = |strategy: Option<&str>| {
        let tally = |verdict: &str| {
            let count = rows
                .iter()
                .filter(|row| (row.verdict, row.strategy) == (verdict, strategy))
                .count();
            (count > 0).then(|| format!("{count} {verdict}"))
        };
        let tallies = ["verified", "conflict", "unknown", "error"].into_iter().filter_map(tally);
        tallies.collect::<Vec<_>>().join(", ")
    };
    let judged = rows.first().and_then(|row| row.strategy);
    let count =
        |passed| rows.iter().filter(|row| (row.strategy, row.passed) == (judged, passed)).count();
    let mut text =
        format!("\n{} passed, {} failed ({})\n", count(true), count(false), verdicts(judged));
    let others = rows.iter().skip(1).take_while(|row| row.strategy != judged);
    for strategy in others.filter_map(|row| row.strategy) {
        text += &format!("{strategy}: {}\n", verdicts(Some(strategy)));
    }
    if rows.iter().any(|row| matches!(row.snapshot, Some("missing" | "changed"))) {
        text += "to accept the reports as they are now, add `--bless`\n";
    }
    text
}
