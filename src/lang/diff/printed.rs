//! The diff as text, in the paper's form of a `.merge` file.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use super::edits::Edits;
use super::ndiff::diff_programs;
use crate::lang::budget::{Deadline, with_deep_stack};
use crate::lang::diagnostic::escape;
use crate::lang::source::FileId;
use crate::lang::syntax::ast::{Definition, Name, Program, Stmt};
use crate::lang::syntax::{SourceProgram, print};
use crate::lang::version::Version;

/// The n-way diff of some programs: a shared program with holes, and an edit for each.
///
/// It ignores comments and layout. For four programs it displays as a valid `.merge` file.
///
/// ```
/// use mergeproof::{diff::Diff, syntax::SourceProgram};
///
/// let old = SourceProgram::parse("old.imp", "while (i < n) { s += i; i++; }")?;
/// let new = SourceProgram::parse("new.imp", "while (i < n) { s += 2 * i; i++; }")?;
/// let diff = Diff::of(&[old, new]);
/// assert_eq!(diff.holes(), 1);
/// assert!(diff.to_string().contains("v2 { s += 2 * i; }"));
/// # Ok::<(), mergeproof::diagnostic::InputError>(())
/// ```
#[derive(Clone)]
pub struct Diff {
    text: String,
    edits: Arc<Edits>,
}

impl Diff {
    /// Compares any number of programs. The edits of four are named `base`, `a`, `b` and `merge`,
    /// and otherwise `v1`, `v2` and so on.
    pub fn of(programs: &[SourceProgram]) -> Diff {
        let legend = programs.iter().enumerate().map(|(position, program)| {
            let file = escape(program.sources().name(FileId::default()));
            format!("// {}: {file}\n", section_name(position, programs.len()))
        });
        let programs: Vec<_> = programs.iter().map(SourceProgram::ast).collect();
        with_deep_stack(|| {
            let edits = diff_programs(&programs, Deadline::NEVER).expect("there is no deadline");
            Diff::after(legend.collect(), &programs, edits)
        })
    }

    /// The number of holes in the shared program.
    pub fn holes(&self) -> usize {
        self.edits.holes()
    }

    /// The statements that all the programs share, with a `StmtKind::Hole` where they differ.
    pub fn shared(&self) -> &[Stmt] {
        &self.edits.shared
    }

    /// The procedures that all the programs have, with holes where their bodies differ. These
    /// holes come before those of [`Diff::shared`].
    pub fn shared_procedures(&self) -> &[Definition] {
        &self.edits.procedures
    }

    /// An edit for each program, in order. An edit is the statements that go in each hole, in the
    /// order in which the holes are written.
    pub fn edits(&self) -> impl ExactSizeIterator<Item = &[Vec<Stmt>]> {
        self.edits.edits.iter().map(Vec::as_slice)
    }

    /// The diff of these programs, printed after the lines in `text`.
    pub(crate) fn after(mut text: String, programs: &[&Program], mut edits: Edits) -> Diff {
        let (common, own) = headers(programs, &edits.procedures);
        if edits.holes() == 0 && own.iter().any(|headers| !headers.is_empty()) {
            edits.add_leading_hole();
        }
        text += &format!("{common}shared {{\n");
        text.extend(edits.procedures.iter().map(|procedure| print::definition(procedure, 1)));
        text += &format!("{}}}\n", print::statements(&edits.shared, 1));
        for (position, (edit, own)) in edits.edits.iter().zip(own).enumerate() {
            text += &section(&section_name(position, programs.len()), own, edit);
        }
        Diff { text, edits: Arc::new(edits) }
    }
}

impl fmt::Debug for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Diff").field("text", &self.text).field("holes", &self.holes()).finish()
    }
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

fn section_name(position: usize, count: usize) -> String {
    match count {
        4 => Version::ALL[position].name().to_owned(),
        _ => format!("v{}", position + 1),
    }
}

/// The lines before the statements that all programs have, and the rest of each one's. Neither
/// has the procedures that are printed `with_holes`.
fn headers(programs: &[&Program], with_holes: &[Definition]) -> (String, Vec<String>) {
    let observe_alike = programs.windows(2).all(|pair| pair[0].observed == pair[1].observed);
    let with_holes: BTreeSet<&Name> = with_holes.iter().map(|each| &each.name().node).collect();
    let alike_at = |at: &usize| {
        let first = programs.first().and_then(|first| first.requires.get(*at));
        first.is_some() && programs.iter().all(|program| program.requires.get(*at) == first)
    };
    let common_requirements = (0..).take_while(alike_at).count();
    let in_all = |name: &Name, definition: &Definition| {
        programs.iter().all(|program| program.definitions.get(name) == Some(definition))
    };
    let lines = |program: &Program, common: bool, indent: usize| {
        let observed = if observe_alike == common { &program.observed[..] } else { &[] };
        let mut text = print::observed(observed, indent);
        let (first, rest) = program.requires.split_at(common_requirements);
        let requires = if common { first } else { rest };
        text.extend(requires.iter().map(|line| print::requirement(line, indent)));
        let definitions = program.definitions.iter();
        let definitions =
            definitions.filter(|(n, d)| !with_holes.contains(n) && in_all(n, d) == common);
        text.extend(definitions.map(|(_, definition)| print::definition(definition, indent)));
        text
    };
    let common = programs.first().map(|first| lines(first, true, 0)).unwrap_or_default();
    (common, programs.iter().map(|program| lines(program, false, 1)).collect())
}

/// An edit, with a block for each hole. Its own `headers` start the first block.
fn section(name: &str, mut headers: String, edit: &[Vec<Stmt>]) -> String {
    let margin = " ".repeat(name.len() + 1);
    let blocks = edit.iter().map(|entry| {
        let lines = std::mem::take(&mut headers) + &print::statements(entry, 1);
        match lines.lines().count() {
            0 => "{ }".to_owned(),
            1 => format!("{{ {} }}", lines.trim()),
            _ => {
                let lines = lines.split_inclusive('\n').flat_map(|line| [&margin, line]);
                format!("{{\n{}{margin}}}", lines.collect::<String>())
            }
        }
    });
    let blocks = blocks.collect::<Vec<_>>().join(&format!("\n{margin}"));
    format!("{name} {blocks}").trim_end().to_owned() + "\n"
}
