//! What a report on a git merge says of its commits and files, around each file's verdict.

use std::borrow::Cow;
use std::path::Path;

use serde::Serialize;

use super::json::{Members, SCHEMA, printed};
use super::style::{Tone, paint};
use crate::lang::diagnostic::escape;
use crate::lang::syntax::wording::count;
use crate::lang::version::Version;
use crate::merge::git::{Merge, MergedFile, Operation, abbreviated};

/// The frame of a report on a [`Merge`]. A [`Report`](super::Report) gives each file's verdict.
#[derive(Clone, Copy, Debug)]
pub struct GitReport<'a>(&'a Merge);

#[derive(Serialize)]
struct FrameObject<'a> {
    schema: u32,
    operation: &'static str,
    commits: Members<'a, Option<&'a str>>,
    notes: Vec<String>,
    skipped: usize,
    files: Vec<FileObject<'a>>,
}

#[derive(Serialize)]
struct FileObject<'a> {
    path: Cow<'a, str>,
    paths: Members<'a, Option<Cow<'a, str>>>,
}

impl<'a> GitReport<'a> {
    /// The frame for `merge`.
    pub fn new(merge: &'a Merge) -> GitReport<'a> {
        GitReport(merge)
    }

    /// The lines that name the commits and count the files.
    pub fn heading(&self) -> String {
        let [base, a, b, merge] =
            Version::ALL.map(|version| self.0.commit(version).map(abbreviated));
        let subject = merge.map_or(self.0.operation().in_progress(), |id| format!("merge {id}"));
        let [base, a, b] = [base, a, b].map(|id| id.unwrap_or("none"));
        let mut text = format!("{subject} (base {base}, a {a}, b {b})\n");
        text.extend(self.notes().iter().map(|note| format!("note: {note}\n")));
        let files = count(self.0.files().len(), ".imp file");
        text + &format!(
            "{files} to verify; {} unchanged or taken from one side\n",
            self.0.trivial_files()
        )
    }

    /// The lines above one file's verdict.
    pub fn file_heading(&self, file: &MergedFile, colour: bool) -> String {
        let path = escape(&file.path().to_string_lossy());
        let mut text = paint(&format!("== {path}"), Tone::Heading, colour) + "\n";
        for version in Version::ALL {
            match file.path_in(version) {
                None => {
                    text += &format!("absent in {version}, which counts as the empty program\n")
                }
                Some(other) if other != file.path() => {
                    text += &format!("named {} in {version}\n", escape(&other.to_string_lossy()));
                }
                Some(_) => {}
            }
        }
        text
    }

    /// One JSON object and a newline. It has an entry under `files` for each of [`Merge::files`].
    pub fn json(&self) -> String {
        let file = |file: &'a MergedFile| FileObject {
            path: file.path().to_string_lossy(),
            paths: Members::by_version(|version| file.path_in(version).map(Path::to_string_lossy)),
        };
        printed(&FrameObject {
            schema: SCHEMA,
            operation: self.0.operation().name(),
            commits: Members::by_version(|version| self.0.commit(version)),
            notes: self.notes(),
            skipped: self.0.trivial_files(),
            files: self.0.files().iter().map(file).collect(),
        })
    }

    fn notes(&self) -> Vec<String> {
        match self.0.bases() {
            [] if !matches!(self.0.operation(), Operation::Merge | Operation::Squash) => {
                vec!["the commit that is applied has no parent, so base has no files".to_owned()]
            }
            [] => vec!["the parents have no common ancestor, so base has no files".to_owned()],
            [_] => Vec::new(),
            all @ [first, ..] => vec![format!(
                "there are {} merge bases ({}), and the verdicts hold for {}, which git lists first",
                all.len(),
                all.iter().map(|id| abbreviated(id)).collect::<Vec<_>>().join(", "),
                abbreviated(first),
            )],
        }
    }
}
