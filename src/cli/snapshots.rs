//! `test --snapshots`: each scenario's stable report, kept in a file.
//!
//! A scenario is known by its path from the directory that holds the snapshot directory. So its
//! snapshot is the same from wherever the tests are run, and when only some of them are.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use similar::TextDiff;
use walkdir::WalkDir;

use super::output::printable;
use super::status::Failure;
use super::{stable, write};

const ENDING: &str = "snap";
/// Stands for `..` in a snapshot's path, which must stay inside the directory.
const PARENT: &str = "__";

#[derive(Clone)]
pub struct Snapshots {
    directory: PathBuf,
    root: PathBuf,
    blesses: bool,
}

/// How a report compares with its snapshot. A text is a unified diff.
#[derive(Clone)]
pub enum Comparison {
    Same,
    Missing(PathBuf),
    Changed(String),
    Written,
}

impl Comparison {
    pub fn name(&self) -> &'static str {
        match self {
            Comparison::Same => "same",
            Comparison::Missing(_) => "missing",
            Comparison::Changed(_) => "changed",
            Comparison::Written => "written",
        }
    }

    pub fn is_mismatch(&self) -> bool {
        matches!(self, Comparison::Missing(_) | Comparison::Changed(_))
    }
}

impl Snapshots {
    pub fn new(directory: &Path, blesses: bool) -> Result<Snapshots, Failure> {
        if directory.exists() && !directory.is_dir() {
            let path = directory.display();
            return Err(Failure::Usage(format!("`--snapshots {path}` is not a directory")));
        }
        let whole = stable::resolved(directory);
        let root = whole.parent().unwrap_or(&whole).to_owned();
        Ok(Snapshots { directory: stable::relative(directory), root, blesses })
    }

    /// The name that a file has in every snapshot.
    pub fn name(&self, path: &Path) -> String {
        let path = stable::relative_to(path, &self.root);
        path.iter().map(OsStr::to_string_lossy).collect::<Vec<_>>().join("/")
    }

    fn file(&self, scenario: &Path) -> PathBuf {
        let way = stable::relative_to(scenario, &self.root);
        let parts = way.components().filter_map(|part| match part {
            Component::Normal(name) => Some(name),
            Component::ParentDir => Some(OsStr::new(PARENT)),
            Component::CurDir => Some(OsStr::new(".")),
            Component::Prefix(_) | Component::RootDir => None,
        });
        let mut name = OsString::from(parts.collect::<PathBuf>());
        name.extend([".", ENDING].map(OsStr::new));
        self.directory.join(name)
    }

    /// Whether the scenario that this file would belong to exists, tested in this run or not.
    fn is_owned(&self, file: &Path) -> bool {
        let way = file.strip_prefix(&self.directory).unwrap_or(file).with_extension("");
        let way: PathBuf =
            way.iter().map(|part| if part == PARENT { OsStr::new("..") } else { part }).collect();
        let scenario = self.root.join(way);
        file.extension() == Some(ENDING.as_ref())
            && (scenario.is_file() || scenario.join("merge.imp").is_file())
    }

    pub fn compare(&self, scenario: &Path, report: &str) -> Result<Comparison, Failure> {
        let file = self.file(scenario);
        let failure = |verb: &str, error| {
            Failure::Usage(format!("cannot {verb} `{}`: {error}", file.display()))
        };
        let kept = match fs::read(&file) {
            Ok(bytes) => Some(as_reported(&bytes)),
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => return Err(failure("read", error)),
        };
        let fresh = as_reported(report.as_bytes());
        Ok(match kept {
            Some(kept) if kept == fresh => Comparison::Same,
            _ if self.blesses => {
                let parent = file.parent().unwrap_or(&self.directory);
                fs::create_dir_all(parent).map_err(|error| failure("write", error))?;
                write::atomically(&file, report.as_bytes())?;
                Comparison::Written
            }
            Some(kept) => {
                let (diff, name) = (TextDiff::from_lines(&kept, &fresh), file.display());
                let diff = diff.unified_diff().header(&name.to_string(), "now").to_string();
                Comparison::Changed(diff.lines().map(|line| printable(line) + "\n").collect())
            }
            None => Comparison::Missing(file),
        })
    }

    /// The files that belong to no scenario. They are never removed. Hidden ones are passed over.
    pub fn unowned(&self) -> Vec<String> {
        let walk = WalkDir::new(&self.directory).min_depth(1).sort_by_file_name().into_iter();
        let shown = walk.filter_entry(|it| !it.file_name().as_encoded_bytes().starts_with(b"."));
        let files = shown.flatten().filter(|it| !it.file_type().is_dir());
        files
            .filter(|it| !self.is_owned(it.path()))
            .map(|it| it.path().display().to_string())
            .collect()
    }
}

/// Undoes what editors and git do to a text file: a byte order mark, and the ends of lines.
fn as_reported(bytes: &[u8]) -> String {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    text.trim_end().lines().map(|line| line.trim_end().to_owned() + "\n").collect()
}
