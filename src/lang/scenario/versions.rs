//! A scenario, and what can be asked of it.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use crate::lang::budget::with_deep_stack;
use crate::lang::diagnostic::{Diagnostic, InputError};
use crate::lang::diff::Edits;
use crate::lang::links::Links;
use crate::lang::source::{self, FileId, Sources, Span};
use crate::lang::syntax::ast::{Expr, ExprKind, Kind, Name, Program, is_field};
use crate::lang::syntax::check::{CallGraph, Checked};
use crate::lang::syntax::parse::parse_invariant;
use crate::lang::version::Version;

/// Base, two variants and their merge, parsed and checked, with the outputs to compare.
///
/// A clone is cheap: it shares the programs.
///
/// ```
/// use mergeproof::scenario::Scenario;
///
/// let text = "base { x := 0; }  a { x := 1; }  b { x := 0; }  merge { x := 1; }";
/// let mut scenario = Scenario::parse("flag.merge", text)?;
/// scenario.observe("x")?;
/// assert!(scenario.observe("y").is_err());
/// # Ok::<(), mergeproof::diagnostic::InputError>(())
/// ```
#[derive(Clone)]
pub struct Scenario {
    pub(super) versions: Arc<[Checked; 4]>,
    /// The shared program and the edits, if the file gave the versions in that form.
    pub(super) written_edits: Option<Arc<Edits>>,
    pub(super) outputs: Vec<(Name, Kind)>,
    pub(super) invariants: Vec<Hint>,
    /// The `// expect:` and `// total:` comments.
    pub(super) expectations: Vec<Span>,
    /// The number of files that hold the versions. Later ones hold added hints.
    pub(super) files: u32,
    pub(super) sources: Arc<Sources>,
}

/// An invariant that the user suggests. It is only parsed: its names may mean nothing.
pub(crate) struct Hint {
    pub(crate) text: String,
    pub(crate) expr: Expr,
}

impl Hint {
    /// The measures of a hint `decreases(..)`, which is about ranking functions.
    pub(crate) fn measures(&self) -> Option<&[Expr]> {
        match &self.expr.node {
            ExprKind::Call(name, args) if name.node.as_str() == "decreases" => Some(args),
            _ => None,
        }
    }
}

impl Clone for Hint {
    fn clone(&self) -> Hint {
        Hint { text: self.text.clone(), expr: with_deep_stack(|| self.expr.clone()) }
    }
}

impl Drop for Hint {
    fn drop(&mut self) {
        with_deep_stack(|| self.expr.node = ExprKind::Bool(true));
    }
}

impl Scenario {
    /// Suggests a loop invariant, such as `i@a == i@merge`. It is a candidate, and never trusted.
    /// One of the form `decreases(n - i, tries)` suggests measures for a ranking function.
    pub fn add_invariant(&mut self, text: &str) -> Result<(), InputError> {
        const NAME: &str = "<invariant>";
        let decoded = source::decode(text.as_bytes())
            .map_err(|cause| Diagnostic::unreadable(NAME, &cause))?;
        let mut sources = Sources::clone(&self.sources);
        let file = sources.add(NAME, decoded);
        let sources = Arc::new(sources);
        let expr = with_deep_stack(|| parse_invariant(&sources, file))
            .map_err(|errors| InputError::new(errors, sources.clone()))?;
        self.invariants.push(Hint { text: text.trim().to_owned(), expr });
        self.sources = sources;
        Ok(())
    }

    /// The same scenario, with other names for its files in reports.
    #[must_use]
    pub fn with_file_names(&self, rename: impl Fn(&str) -> String) -> Scenario {
        let mut sources = Sources::clone(&self.sources);
        for file in (0..self.files).map(FileId) {
            sources.rename(file, rename(self.sources.name(file)));
        }
        Scenario { sources: Arc::new(sources), ..self.clone() }
    }

    /// The number of lines in the scenario's files together.
    pub fn lines(&self) -> usize {
        (0..self.files).map(|file| self.sources.text(FileId(file)).lines().count()).sum()
    }

    /// One version's syntax tree: checked, and with its holes filled.
    pub fn program(&self, version: Version) -> &Program {
        &self.versions[version.index()].program
    }

    /// The version's own names, `out` always among them: no definitions, parameters or `var`s.
    pub fn kinds(&self, version: Version) -> &BTreeMap<Name, Kind> {
        &self.versions[version.index()].kinds
    }

    /// The text of a node of this scenario's trees, as it was written.
    pub fn source(&self, span: Span) -> Option<&str> {
        self.sources.get(span)
    }

    /// The file, line and column at which such a node starts. Both numbers count from 1.
    pub fn place(&self, span: Span) -> Option<(&str, usize, usize)> {
        self.sources.get(span)?;
        let (line, column) = self.sources.line_column(span);
        Some((self.sources.name(span.file), line, column))
    }

    /// Which of the version's definitions are recursive, and with which others.
    pub(crate) fn calls(&self, version: Version) -> &CallGraph {
        &self.versions[version.index()].calls
    }

    /// The names that hold objects.
    pub(crate) fn links(&self) -> Links {
        let with_fields =
            self.versions.iter().filter(|each| each.kinds.keys().any(|name| is_field(name)));
        Links::of(with_fields.map(|each| &each.program))
    }

    /// Where the version first uses one of its own names.
    pub(crate) fn first_use(&self, version: Version, name: &str) -> Option<Span> {
        self.versions[version.index()].first_uses.get(name).copied()
    }

    /// `out` first unless it is ignored, then the observed names, sorted.
    pub fn outputs(&self) -> &[(Name, Kind)] {
        &self.outputs
    }

    pub(crate) fn invariants(&self) -> &[Hint] {
        &self.invariants
    }

    /// Starts with the one `.merge` file, or the four programs in order.
    pub(crate) fn sources(&self) -> &Arc<Sources> {
        &self.sources
    }

    pub(super) fn refuse(&self, error: Diagnostic) -> InputError {
        InputError::new(vec![error], self.sources.clone())
    }
}

impl fmt::Debug for Scenario {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let files: Vec<_> = (0..self.files).map(|file| self.sources.name(FileId(file))).collect();
        f.debug_struct("Scenario")
            .field("files", &files)
            .field("outputs", &self.outputs)
            .finish_non_exhaustive()
    }
}
