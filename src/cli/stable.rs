//! What `--stable` takes out of a report: times, counts of work, and where the files happen to be.

use std::path::{self, Component, Path, PathBuf};

use serde_json::Value;

use super::output;

/// The members of `stats` that are not a property of the scenario or the proof.
const WORK: [&str; 5] =
    ["solver_queries", "query_bytes", "milliseconds", "candidates", "verifications"];

/// A JSON report without those members.
pub fn json(report: &str) -> String {
    let Ok(mut object) = serde_json::from_str::<Value>(report) else { return report.to_owned() };
    if let Some(Value::Object(stats)) = object.get_mut("stats") {
        stats.retain(|name, _| !WORK.contains(&name.as_str()));
    }
    output::json_text(&object)
}

/// The path as seen from the current directory.
pub fn relative(path: &Path) -> PathBuf {
    if path.is_relative() { path.to_owned() } else { relative_to(path, Path::new(".")) }
}

/// The path as seen from `directory`. It stays as it is where there is no way, as to another drive.
pub fn relative_to(path: &Path, directory: &Path) -> PathBuf {
    match pathdiff::diff_paths(resolved(path), resolved(directory)) {
        Some(way) if way.as_os_str().is_empty() => Component::CurDir.as_os_str().into(),
        way => way.unwrap_or_else(|| path.to_owned()),
    }
}

/// An absolute path with no links among its directories. A file keeps its own name.
pub fn resolved(path: &Path) -> PathBuf {
    let path = path::absolute(path).unwrap_or_else(|_| path.to_owned());
    match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) if !path.is_dir() => resolved(parent).join(name),
        _ => path.canonicalize().unwrap_or(path),
    }
}
