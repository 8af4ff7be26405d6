//! One checked program and its text.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::ast::{Kind, Name, Program};
use super::check::{Checked, check};
use super::parse::parse_program;
use crate::lang::budget::with_deep_stack;
use crate::lang::diagnostic::{Diagnostic, InputError};
use crate::lang::source::{self, FileId, Sources, Span, Unreadable};

/// One program that has been parsed and checked. `Display` prints it without its comments.
///
/// ```
/// use mergeproof::syntax::SourceProgram;
///
/// let program = SourceProgram::parse("double.imp", "out[0]=(x)*2; // twice")?;
/// assert_eq!(program.to_string(), "out[0] := x * 2;\n");
/// # Ok::<(), mergeproof::diagnostic::InputError>(())
/// ```
#[derive(Clone)]
pub struct SourceProgram {
    checked: Arc<Checked>,
    sources: Arc<Sources>,
}

impl SourceProgram {
    /// Parses the text or bytes of an `.imp` file. Diagnostics call it `name`.
    pub fn parse(name: &str, text: impl AsRef<[u8]>) -> Result<SourceProgram, InputError> {
        SourceProgram::from_source(name, source::decode(text.as_ref()))
    }

    /// Reads and parses a file, whatever its extension.
    pub fn load(path: impl AsRef<Path>) -> Result<SourceProgram, InputError> {
        let path = path.as_ref();
        SourceProgram::from_source(&path.to_string_lossy(), source::read(path))
    }

    fn from_source(
        name: &str,
        text: Result<String, Unreadable>,
    ) -> Result<SourceProgram, InputError> {
        let (sources, file) = single_source(name, text)?;
        let checked = with_deep_stack(|| {
            let (body, _) = parse_program(&sources, file)?;
            check(Vec::new(), body.headers, body.statements)
        });
        match checked {
            Ok(checked) => Ok(SourceProgram { checked: Arc::new(checked), sources }),
            Err(errors) => Err(InputError::new(errors, sources)),
        }
    }

    /// The syntax tree.
    pub fn ast(&self) -> &Program {
        &self.checked.program
    }

    /// The program's own names, `out` always among them: no definitions, parameters or `var`s.
    pub fn kinds(&self) -> &BTreeMap<Name, Kind> {
        &self.checked.kinds
    }

    /// The text of a node of this program's tree, as it was written.
    pub fn source(&self, span: Span) -> Option<&str> {
        self.sources.get(span)
    }

    /// Holds one file, `FileId(0)`.
    pub(crate) fn sources(&self) -> &Arc<Sources> {
        &self.sources
    }
}

pub(crate) fn single_source(
    name: &str,
    text: Result<String, Unreadable>,
) -> Result<(Arc<Sources>, FileId), InputError> {
    let mut sources = Sources::default();
    let file = sources.add(name, text.map_err(|cause| Diagnostic::unreadable(name, &cause))?);
    Ok((Arc::new(sources), file))
}

impl fmt::Display for SourceProgram {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self.ast(), f)
    }
}

impl fmt::Debug for SourceProgram {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.sources.name(FileId::default());
        f.debug_struct("SourceProgram").field("name", &name).finish_non_exhaustive()
    }
}
