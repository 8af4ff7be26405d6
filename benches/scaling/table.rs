//! The Markdown table.

use std::time::Duration;

use crate::{Merge, Row, name};

pub const HEADER: &str = "\
| family | size | lines | method | verdict | time | peak memory | holes | queries | query size |
|---|--:|--:|---|---|--:|--:|--:|--:|--:|";

pub fn line(row: &Row) -> String {
    let Row { family, merge, size, lines, method, measurement } = row;
    let cells = [
        Some(name(family) + if *merge == Merge::Broken { ", broken" } else { "" }),
        Some(size.to_string()),
        Some(lines.to_string()),
        Some(name(method)),
        measurement.verdict.clone(),
        Some(time(measurement.time)),
        measurement.peak_bytes.map(bytes),
        measurement.holes.map(|holes| holes.to_string()),
        measurement.queries.map(|queries| queries.to_string()),
        measurement.query_bytes.map(bytes),
    ];
    format!("| {} |", cells.map(Option::unwrap_or_default).join(" | "))
}

pub fn time(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds if seconds < 0.1 => format!("{:.1} ms", seconds * 1e3),
        seconds => format!("{seconds:.2} s"),
    }
}

fn bytes(count: usize) -> String {
    match count {
        ..0x400 => format!("{count} B"),
        0x400..0x10_0000 => format!("{:.1} KiB", count as f64 / 1024.0),
        _ => format!("{:.1} MiB", count as f64 / 1024.0 / 1024.0),
    }
}
