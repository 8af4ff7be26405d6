//! Formatting a file.

use std::path::Path;

use super::layout::lay_out;
use super::parse::{parse_program, parse_scenario};
use super::program::single_source;
use crate::lang::budget::{MAX_FILE_BYTES, with_deep_stack};
use crate::lang::diagnostic::{Diagnostic, InputError};
use crate::lang::source::{self, FileId, Sources};

/// The canonical layout of a program or a scenario, with every comment kept.
///
/// The extension of `name`, `.imp` or `.merge`, says which it is. With any other, the text does.
///
/// ```
/// let text = mergeproof::syntax::format("abs.imp", "if(x<0){x:=-x;// flip\n}")?;
/// assert_eq!(text, "if (x < 0) {\n    x := -x; // flip\n}\n");
/// # Ok::<(), mergeproof::diagnostic::InputError>(())
/// ```
pub fn format(name: &str, text: impl AsRef<[u8]>) -> Result<String, InputError> {
    let (sources, file) = single_source(name, source::decode(text.as_ref()))?;
    let is_scenario = with_deep_stack(|| parse_either(&sources, file))
        .map_err(|errors| InputError::new(errors, sources.clone()))?;
    let formatted = lay_out(file, sources.text(file), is_scenario);
    if formatted.len() as u64 > MAX_FILE_BYTES {
        let limit = MAX_FILE_BYTES >> 20;
        let message = format!("formatting `{name}` would take it past the limit of {limit} MiB");
        return Err(Diagnostic::new(message).note("leave this file as it is").into());
    }
    Ok(formatted)
}

/// Reads a file and gives its canonical layout, or `None` if it has that already. Writes nothing.
pub fn format_file(path: impl AsRef<Path>) -> Result<Option<String>, InputError> {
    let name = path.as_ref().to_string_lossy();
    let bytes =
        source::read_bytes(path.as_ref()).map_err(|cause| Diagnostic::unreadable(&name, &cause))?;
    Ok(Some(format(&name, &bytes)?).filter(|formatted| formatted.as_bytes() != bytes))
}

/// Checks the syntax, and says whether the file is a scenario.
fn parse_either(sources: &Sources, file: FileId) -> Result<bool, Vec<Diagnostic>> {
    let as_program = || parse_program(sources, file).map(|_| false);
    let as_scenario = || parse_scenario(sources, file).map(|_| true);
    let first_place =
        |errors: &[Diagnostic]| errors.iter().filter_map(|error| error.spans().next()).min();
    match Path::new(sources.name(file)).extension().and_then(|extension| extension.to_str()) {
        Some("imp") => as_program(),
        Some("merge") => as_scenario(),
        // If it is neither, the reading that got further has the more useful errors.
        _ => as_program().or_else(|program| {
            as_scenario().map_err(|scenario| {
                if first_place(&scenario) > first_place(&program) { scenario } else { program }
            })
        }),
    }
}
