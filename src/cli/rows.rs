//! The result of one scenario under `test`, in each format.

use anstyle::AnsiColor;
use serde::Serialize;

use super::output::printable;
use super::status::Status;

/// Every field is always present, as CSV needs.
#[derive(Clone, Serialize)]
pub struct Row {
    pub scenario: String,
    /// Absent when the scenario could not be read.
    pub expected: Option<String>,
    pub verdict: &'static str,
    pub kind: Option<&'static str>,
    pub passed: bool,
    pub lines: usize,
    pub holes: usize,
    pub solver_queries: usize,
    pub milliseconds: u64,
    pub warnings: usize,
    /// Why the verdict is `unknown` or `error`.
    pub reason: Option<String>,
    #[serde(skip)]
    pub status: Status,
    /// The full report, when the row alone would not say enough.
    #[serde(skip)]
    pub report: String,
}

impl Row {
    /// The row of a scenario that has no verdict.
    pub fn failed(scenario: String, verdict: &'static str, reason: String, status: Status) -> Row {
        Row {
            scenario,
            expected: None,
            verdict,
            kind: None,
            passed: false,
            lines: 0,
            holes: 0,
            solver_queries: 0,
            milliseconds: 0,
            warnings: 0,
            reason: Some(reason),
            status,
            report: String::new(),
        }
    }

    pub fn human(&self, colour: bool) -> String {
        let (mark, hue) =
            if self.passed { ("ok  ", AnsiColor::Green) } else { ("FAIL", AnsiColor::Red) };
        let style = if colour { hue.on_default().bold() } else { anstyle::Style::new() };
        let mark = format!("{style}{mark}{style:#}");
        let (Row { verdict, milliseconds, .. }, name) = (self, printable(&self.scenario));
        let mut text = format!("{mark}  {verdict:8}  {milliseconds:5} ms  {name}");
        match self.warnings {
            0 => {}
            1 => text += " (1 warning)",
            many => text += &format!(" ({many} warnings)"),
        }
        if let (Status::Negative, Some(expected)) = (self.status, &self.expected) {
            text += &format!(": expected {expected}");
        }
        text.push('\n');
        let details =
            self.reason.as_ref().filter(|_| self.report.is_empty()).unwrap_or(&self.report);
        for line in details.trim_end().lines() {
            text += format!("      {line}").trim_end();
            text.push('\n');
        }
        text
    }

    pub fn csv(&self, with_header: bool) -> Vec<u8> {
        let mut writer = csv::WriterBuilder::new().has_headers(with_header).from_writer(Vec::new());
        let mut row = self.clone();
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

pub fn summary(rows: &[Row]) -> String {
    let tally = |verdict: &str| {
        let count = rows.iter().filter(|row| row.verdict == verdict).count();
        (count > 0).then(|| format!("{count} {verdict}"))
    };
    let verdicts: Vec<String> =
        ["verified", "conflict", "unknown", "error"].into_iter().filter_map(tally).collect();
    let passed = rows.iter().filter(|row| row.passed).count();
    format!("\n{passed} passed, {} failed ({})\n", rows.len() - passed, verdicts.join(", "))
}
