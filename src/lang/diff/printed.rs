//! The diff as text, in the paper's form of a `.merge` file.

use std::fmt;

use super::ndiff;
use crate::lang::budget::{Deadline, with_deep_stack};
use crate::lang::diagnostic::escape;
use crate::lang::source::FileId;
use crate::lang::syntax::ast::{Definition, Ident, Name, Program, Stmt};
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
#[derive(Clone, Debug)]
pub struct Diff {
    text: String,
    holes: usize,
}

impl Diff {
    /// Compares any number of programs. The edits of four are named `base`, `a`, `b` and `merge`,
    /// and otherwise `v1`, `v2` and so on.
    pub fn of(programs: &[SourceProgram]) -> Diff {
        let legend = programs.iter().enumerate().map(|(position, program)| {
            let file = escape(program.sources().name(FileId::default()));
            format!("// {}: {file}\n", section_name(position, programs.len()))
        });
        Diff::after(legend.collect(), &programs.iter().map(SourceProgram::ast).collect::<Vec<_>>())
    }

    /// The number of holes in the shared program.
    pub fn holes(&self) -> usize {
        self.holes
    }

    /// The diff, printed after the lines in `text`.
    pub(crate) fn after(mut text: String, programs: &[&Program]) -> Diff {
        with_deep_stack(|| {
            let bodies: Vec<_> = programs.iter().map(|program| program.body.as_slice()).collect();
            let mut diff = ndiff(&bodies, Deadline::NEVER).expect("there is no deadline");
            let (common, own) = headers(programs);
            if diff.holes() == 0 && own.iter().any(|headers| !headers.is_empty()) {
                diff.add_leading_hole();
            }
            text += &format!("{common}shared {{\n{}}}\n", print::statements(&diff.shared, 1));
            for (position, (edit, own)) in diff.edits.iter().zip(own).enumerate() {
                text += &section(&section_name(position, programs.len()), own, edit);
            }
            Diff { text, holes: diff.holes() }
        })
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

/// The `observe` line and definitions that all programs have, and the rest of each one's.
fn headers(programs: &[&Program]) -> (String, Vec<String>) {
    let observe_alike = programs.windows(2).all(|pair| pair[0].observed == pair[1].observed);
    let in_all = |name: &Name, definition: &Definition| {
        programs.iter().all(|program| program.definitions.get(name) == Some(definition))
    };
    let lines = |program: &Program, common: bool, indent: usize| {
        let observed: &[Ident] = if observe_alike == common { &program.observed } else { &[] };
        let names: Vec<_> = observed.iter().map(|name| name.as_str()).collect();
        let mut text = match names.is_empty() {
            true => String::new(),
            false => format!("{}observe {};\n", "    ".repeat(indent), names.join(", ")),
        };
        let definitions = program.definitions.iter().filter(|(n, d)| in_all(n, d) == common);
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
