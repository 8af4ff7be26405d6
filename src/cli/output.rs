//! Writing to the terminal or a pipe. `println!` is not used, because it panics on a closed pipe.

use std::env;
use std::io::{self, ErrorKind, Write};
use std::sync::OnceLock;

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use clap::ValueEnum;
use serde::Serialize;

use super::signals;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Human,
    Json,
}

static WRITE_ERROR: OnceLock<io::Error> = OnceLock::new();

/// A reader that has gone away changes nothing: the exit status still gives the verdict.
pub fn print(text: impl AsRef<[u8]>) {
    signals::halt_if_interrupted();
    // The text has colour only if it should, and a merge must pass through byte for byte.
    let mut stdout = AutoStream::always(io::stdout().lock());
    if let Err(error) = stdout.write_all(text.as_ref()).and_then(|()| stdout.flush())
        && error.kind() != ErrorKind::BrokenPipe
    {
        let _ = WRITE_ERROR.set(error);
    }
}

pub fn print_json(object: &impl Serialize) {
    print(json_text(object));
}

pub fn json_text(object: &impl Serialize) -> String {
    serde_json::to_string_pretty(object).expect("every key is a string") + "\n"
}

pub fn eprint(text: &str) {
    signals::halt_if_interrupted();
    let _ = AutoStream::always(io::stderr()).write_all(text.as_bytes());
}

/// Why some output was lost, as to a full disk.
pub fn write_error() -> Option<&'static io::Error> {
    WRITE_ERROR.get()
}

pub fn stdout_colour() -> bool {
    wants_colour(&io::stdout())
}

pub fn stderr_colour() -> bool {
    wants_colour(&io::stderr())
}

fn wants_colour(stream: &impl RawStream) -> bool {
    // anstream takes any value for a yes, which would put colour into a script's pipe.
    let is_declined = env::var_os("CLICOLOR_FORCE").is_some_and(|value| value == "0");
    AutoStream::choice(stream) != ColorChoice::Never && (stream.is_terminal() || !is_declined)
}

/// The text with its control characters escaped, as a file's name may need.
pub fn printable(text: &str) -> String {
    let escape =
        |c: char| if c.is_control() { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(escape).collect()
}
