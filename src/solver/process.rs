//! A conversation with one solver process.

use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use super::child::{Pipes, Supervised};
use super::choice::SolverChoice;
use super::error::{SolverError, excerpt};
use super::sexp::{Reader, Sexp, Stop};
use crate::lang::budget::Deadline;

/// How often a wait looks at its deadline, which another thread can bring forward.
const POLL: Duration = Duration::from_millis(4);

/// The solvers whose command lines and options we know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    Z3,
    Cvc5,
}

/// A running solver. Threads do all the reading and writing, so that no call here can block past
/// its deadline. Dropping this kills the solver.
pub(crate) struct Process {
    program: PathBuf,
    dialect: Dialect,
    child: Supervised,
    commands: Sender<String>,
    replies: Receiver<Result<Sexp, Stop>>,
    stderr: Receiver<String>,
    timed_out: bool,
}

impl Process {
    /// Starts the solver, which also stops by itself soon after `deadline` should we be killed.
    pub(crate) fn start(choice: &SolverChoice, deadline: Deadline) -> Result<Process, SolverError> {
        let program = choice.locate()?;
        Process::spawn(&program, deadline)
            .map_err(|error| SolverError::broken(&program, format!("cannot be started: {error}")))
    }

    fn spawn(program: &Path, deadline: Deadline) -> io::Result<Process> {
        let dialect = dialect_of(program, deadline)?;
        let (child, Pipes { mut stdin, stdout, stderr }) =
            Supervised::spawn(Command::new(program).args(arguments(dialect, deadline)))?;

        let (commands, to_write) = mpsc::channel::<String>();
        // A failed write means that the solver has died, which the reader reports.
        thread::Builder::new()
            .spawn(move || to_write.iter().try_for_each(|text| stdin.write_all(text.as_bytes())))?;

        let (read, replies) = mpsc::sync_channel(64);
        thread::Builder::new().spawn(move || {
            let mut reader = Reader::new(BufReader::new(stdout));
            loop {
                let reply = reader.read();
                let last = reply.is_err();
                if read.send(reply).is_err() || last {
                    break;
                }
            }
        })?;

        let (program, stderr) = (program.to_owned(), first_words(stderr)?);
        Ok(Process { program, dialect, child, commands, replies, stderr, timed_out: false })
    }

    pub(crate) fn dialect(&self) -> Dialect {
        self.dialect
    }

    /// Sends the commands and reads so many replies. `None` means that the deadline passed: the
    /// process has been killed, and gives `None` from then on.
    pub(crate) fn exchange(
        &mut self,
        commands: &str,
        replies: usize,
        deadline: Deadline,
    ) -> Result<Option<Vec<Sexp>>, SolverError> {
        if self.timed_out {
            return Ok(None);
        }
        let _ = self.commands.send(format!("{commands}\n"));
        let mut received = Vec::with_capacity(replies);
        while received.len() < replies {
            match self.replies.recv_timeout(POLL) {
                Err(RecvTimeoutError::Timeout) if deadline.check().is_ok() => {}
                // Z3 prints this on reaching its own hard limit, and exits.
                Ok(Ok(reply)) if reply.atom() == Some("timeout") => return Ok(self.time_out()),
                Err(RecvTimeoutError::Timeout) => return Ok(self.time_out()),
                Ok(Ok(reply)) if is_error(&reply) => {
                    return Err(self.broken("reported an error", &reply.to_string()));
                }
                Ok(Ok(reply)) => received.push(reply),
                Ok(Err(Stop::Malformed(what))) => return Err(self.broken("printed nonsense", what)),
                Ok(Err(Stop::Closed)) | Err(RecvTimeoutError::Disconnected) => {
                    return Err(self.death());
                }
            }
        }
        Ok(Some(received))
    }

    /// The error for a well-formed reply that is not what the command calls for.
    pub(crate) fn unexpected(&self, reply: &Sexp) -> SolverError {
        self.broken("gave an unexpected reply", &reply.to_string())
    }

    fn time_out(&mut self) -> Option<Vec<Sexp>> {
        self.child.stop();
        self.timed_out = true;
        None
    }

    fn broken(&self, what: &str, words: &str) -> SolverError {
        self.child.stop();
        SolverError::broken(&self.program, format!("{what}: {}", excerpt(words)))
    }

    fn death(&self) -> SolverError {
        let status = self.child.stop().map(|status| format!(" ({status})")).unwrap_or_default();
        let what = format!("died without answering{status}");
        match self.stderr.recv_timeout(Duration::from_millis(100)) {
            Ok(words) if !words.trim().is_empty() => self.broken(&what, &words),
            _ => SolverError::broken(&self.program, what),
        }
    }
}

fn is_error(reply: &Sexp) -> bool {
    reply.list().and_then(<[Sexp]>::first).and_then(Sexp::atom) == Some("error")
}

fn arguments(dialect: Dialect, deadline: Deadline) -> Vec<String> {
    // Z3 keeps the limit as milliseconds in 32 bits.
    let seconds = deadline.remaining().map(|left| left.as_secs().min(2_000_000) + 2);
    let (flags, limit) = match dialect {
        Dialect::Z3 => (["-in", "-smt2"], seconds.map(|seconds| format!("-T:{seconds}"))),
        Dialect::Cvc5 => (
            ["--incremental", "--lang=smt2"],
            seconds.map(|seconds| format!("--tlimit={seconds}000")),
        ),
    };
    flags.into_iter().map(str::to_owned).chain(limit).collect()
}

/// Goes by the file's name, or else by what the program says of its version.
fn dialect_of(program: &Path, deadline: Deadline) -> io::Result<Dialect> {
    let mentioned = |text: &str| {
        let text = text.to_lowercase();
        let dialects = [("cvc5", Dialect::Cvc5), ("z3", Dialect::Z3)];
        dialects.into_iter().find(|(name, _)| text.contains(name)).map(|(_, dialect)| dialect)
    };
    if let Some(dialect) = mentioned(&program.file_name().unwrap_or_default().to_string_lossy()) {
        return Ok(dialect);
    }
    let (_child, Pipes { stdin, stdout, .. }) =
        Supervised::spawn(Command::new(program).arg("--version"))?;
    drop(stdin);
    let patience = deadline.remaining().unwrap_or(Duration::MAX);
    let version = first_words(stdout)?.recv_timeout(patience).unwrap_or_default();
    Ok(mentioned(&version).unwrap_or(Dialect::Z3))
}

/// Sends the start of what comes down the pipe, and discards the rest so that it never fills.
fn first_words(mut pipe: impl Read + Send + 'static) -> io::Result<Receiver<String>> {
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || {
        let mut start = Vec::new();
        let _ = pipe.by_ref().take(4096).read_to_end(&mut start);
        let _ = sender.send(String::from_utf8_lossy(&start).into_owned());
        io::copy(&mut pipe, &mut io::sink())
    })?;
    Ok(receiver)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::solver::choice::for_tests;

    fn start() -> Process {
        Process::start(&for_tests(), Deadline::NEVER).unwrap()
    }

    #[test]
    fn more_commands_than_a_pipe_holds_do_not_deadlock() {
        let commands = "(echo \"a reply long enough to fill the pipe\")\n".repeat(20_000);
        let replies = start().exchange(&commands, 20_000, Deadline::NEVER).unwrap().unwrap();
        assert_eq!(replies.len(), 20_000);
    }

    #[test]
    fn a_rejected_assertion_is_fatal() {
        let commands = "(set-logic ALL)(assert undeclared)(check-sat)";
        let error = start().exchange(commands, 1, Deadline::NEVER).unwrap_err();
        assert!(error.to_string().contains("undeclared"), "{error}");
    }

    #[test]
    fn a_process_that_timed_out_gives_no_stale_reply() {
        let mut process = start();
        assert_eq!(process.exchange("", 1, Deadline::after(Duration::ZERO)).unwrap(), None);
        assert_eq!(process.exchange("(check-sat)", 1, Deadline::NEVER).unwrap(), None);
    }
}
