//! The ways to make a [`Scenario`].

use std::panic::resume_unwind;
use std::path::Path;
use std::sync::Arc;
use std::thread;

use super::outputs;
use super::sections::{self, all_four};
use super::versions::{Hint, Scenario};
use crate::lang::budget::with_deep_stack;
use crate::lang::diagnostic::{Diagnostic, InputError};
use crate::lang::diff::Edits;
use crate::lang::source::{self, FileId, Sources, Span, Unreadable};
use crate::lang::syntax::check::{Checked, check};
use crate::lang::syntax::parse::{Parse, parse_program, parse_scenario};
use crate::lang::syntax::single_source;
use crate::lang::syntax::wording::count;
use crate::lang::version::Version;

const FORMS: &str = "a scenario is a `.merge` file, four files in the order BASE A B MERGE,\n\
                     or a directory that holds `base.imp`, `a.imp`, `b.imp` and `merge.imp`";

/// A file of more bytes than this is parsed on a thread of its own.
const WORTH_A_THREAD: usize = 64 << 10;

/// What a file or four files give, before the outputs are worked out.
struct Parts {
    versions: [Checked; 4],
    edits: Option<Edits>,
    invariants: Vec<Hint>,
    expectations: Vec<Span>,
}

impl Scenario {
    /// Parses the text or bytes of a `.merge` file, in either form. Diagnostics call it `name`.
    pub fn parse(name: &str, text: impl AsRef<[u8]>) -> Result<Scenario, InputError> {
        Scenario::from_one(name, source::decode(text.as_ref()))
    }

    /// Parses four programs, each with a name for diagnostics: base, A, B and the merge.
    pub fn from_texts(
        versions: [(impl AsRef<str>, impl AsRef<[u8]>); 4],
    ) -> Result<Scenario, InputError> {
        Scenario::from_four(
            versions.map(|(name, text)| (name.as_ref().to_owned(), source::decode(text.as_ref()))),
        )
    }

    /// Reads one `.merge` file, one scenario directory, or four files: base, A, B and the merge.
    pub fn load(paths: &[impl AsRef<Path>]) -> Result<Scenario, InputError> {
        let read = |path: &Path| (path.to_string_lossy().into_owned(), source::read(path));
        match paths {
            [directory] if directory.as_ref().is_dir() => {
                let directory = directory.as_ref();
                let paths = Version::ALL.map(|version| directory.join(format!("{version}.imp")));
                if paths.iter().all(|path| matches!(path.try_exists(), Ok(false))) {
                    let message =
                        format!("the directory `{}` is not a scenario", directory.display());
                    return Err(Diagnostic::new(message).note(FORMS).into());
                }
                Scenario::from_four(paths.map(|path| read(&path)))
            }
            [file] => {
                let (name, text) = read(file.as_ref());
                Scenario::from_one(&name, text)
            }
            [base, a, b, merge] => {
                Scenario::from_four([base, a, b, merge].map(|path| read(path.as_ref())))
            }
            _ => {
                let message =
                    format!("expected one path or four, found {}", count(paths.len(), "path"));
                Err(Diagnostic::new(message).note(FORMS).into())
            }
        }
    }

    fn from_one(name: &str, text: Result<String, Unreadable>) -> Result<Scenario, InputError> {
        let (sources, file) = single_source(name, text)?;
        Scenario::assemble(sources, 1, |sources| {
            let (mut parsed, marks) = parse_scenario(sources, file).map_err(|errors| {
                if parse_program(sources, file).is_err() {
                    return errors;
                }
                vec![
                    Diagnostic::new(format!("`{name}` is one program, not a scenario")).note(FORMS),
                ]
            })?;
            let invariants = std::mem::take(&mut parsed.invariants)
                .into_iter()
                .map(|hint| Hint { text: sources.slice(hint.span).to_owned(), expr: hint.node })
                .collect();
            let (versions, edits) = sections::versions(sources, file, parsed, &marks.holes)?;
            Ok(Parts { versions, edits, invariants, expectations: marks.expectations })
        })
    }

    fn from_four(files: [(String, Result<String, Unreadable>); 4]) -> Result<Scenario, InputError> {
        let mut sources = Sources::default();
        let files = files.map(|(name, text)| match text {
            Ok(text) => Ok(sources.add(&name, text)),
            Err(cause) => Err(vec![Diagnostic::unreadable(&name, &cause)]),
        });
        Scenario::assemble(Arc::new(sources), 4, |sources| {
            let [base, a, b, (merge, expectations)] = all_four(parse_programs(sources, files))?;
            let versions = [base.0, a.0, b.0, merge];
            Ok(Parts { versions, edits: None, invariants: Vec::new(), expectations })
        })
    }

    fn assemble(
        sources: Arc<Sources>,
        files: u32,
        parse: impl FnOnce(&Sources) -> Result<Parts, Vec<Diagnostic>>,
    ) -> Result<Scenario, InputError> {
        let assembled = with_deep_stack(|| {
            let Parts { versions, edits, invariants, expectations } = parse(&sources)?;
            let outputs = outputs::declared(&versions)?;
            let (versions, sources) = (Arc::new(versions), sources.clone());
            let written_edits = edits.map(Arc::new);
            Ok(Scenario {
                versions,
                written_edits,
                outputs,
                invariants,
                expectations,
                files,
                sources,
            })
        });
        assembled.map_err(|errors| InputError::new(errors, sources))
    }
}

/// Checks each file that could be read, and finds its `// expect:` comments.
fn parse_programs(
    sources: &Sources,
    files: [Parse<FileId>; 4],
) -> [Parse<(Checked, Vec<Span>)>; 4] {
    let parse = |file| {
        with_deep_stack(|| {
            let (body, marks) = parse_program(sources, file)?;
            Ok((check(Vec::new(), body.headers, body.statements)?, marks.expectations))
        })
    };
    thread::scope(|scope| {
        let started = files.map(|file| {
            let file = file?;
            let is_large = sources.text(file).len() > WORTH_A_THREAD;
            let spawn = || thread::Builder::new().spawn_scoped(scope, move || parse(file)).ok();
            Ok((file, is_large.then(spawn).flatten()))
        });
        started.map(|started: Parse<_>| match started? {
            (_, Some(thread)) => thread.join().unwrap_or_else(|panic| resume_unwind(panic)),
            (file, None) => parse(file),
        })
    })
}
