//! Writing to the terminal or a pipe. `println!` is not used, because it panics on a closed pipe.

use std::env;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::sync::OnceLock;

use clap::ValueEnum;

use super::status::Status;
use super::supervise;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Human,
    Json,
}

static WRITE_ERROR: OnceLock<io::Error> = OnceLock::new();

/// A reader that has gone away changes nothing: the exit status still gives the verdict.
pub fn print(text: impl AsRef<[u8]>) {
    supervise::halt_if_interrupted();
    let mut stdout = io::stdout().lock();
    if let Err(error) = stdout.write_all(text.as_ref()).and_then(|()| stdout.flush())
        && error.kind() != ErrorKind::BrokenPipe
    {
        let _ = WRITE_ERROR.set(error);
    }
}

pub fn print_json(json: &serde_json::Value) {
    print(format!("{json:#}\n"));
}

pub fn eprint(text: &str) {
    supervise::halt_if_interrupted();
    let _ = io::stderr().write_all(text.as_bytes());
}

/// Output that was lost, as to a full disk, must not pass for success.
pub fn with_write_errors(status: Status) -> Status {
    let Some(error) = WRITE_ERROR.get() else { return status };
    eprint(&format!("error: cannot write to standard output: {error}\n"));
    Status::BadInput
}

pub fn stdout_colour() -> bool {
    wants_colour(&io::stdout())
}

pub fn stderr_colour() -> bool {
    wants_colour(&io::stderr())
}

fn wants_colour(stream: &impl IsTerminal) -> bool {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
    let is_forced = variable("CLICOLOR_FORCE").is_some_and(|value| value != "0");
    let is_capable = || stream.is_terminal() && variable("TERM").is_none_or(|term| term != "dumb");
    variable("NO_COLOR").is_none() && (is_forced || is_capable())
}

/// The text with its control characters escaped, as a file's name may need.
pub fn printable(text: &str) -> String {
    let escape =
        |c: char| if c.is_control() { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(escape).collect()
}
