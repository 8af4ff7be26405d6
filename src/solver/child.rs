//! Child processes that do not outlive their use.

use std::collections::BTreeMap;
use std::io;
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

struct Registry {
    children: BTreeMap<u64, Child>,
    started: u64,
    closed: bool,
}

fn registry() -> MutexGuard<'static, Registry> {
    static REGISTRY: Mutex<Registry> =
        Mutex::new(Registry { children: BTreeMap::new(), started: 0, closed: false });
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Kills every running solver, and lets no other start.
///
/// Call this before exiting while a verification is under way, as on Ctrl-C. Solvers run in their
/// own process groups, so the terminal's signal does not reach them.
pub fn stop_all() {
    let mut registry = registry();
    registry.closed = true;
    while let Some((_, child)) = registry.children.pop_first() {
        kill(child);
    }
}

/// A running program. Dropping this kills it.
pub(super) struct Supervised(u64);

pub(super) struct Pipes {
    pub(super) stdin: ChildStdin,
    pub(super) stdout: ChildStdout,
    pub(super) stderr: ChildStderr,
}

impl Supervised {
    pub(super) fn spawn(command: &mut Command) -> io::Result<(Supervised, Pipes)> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // A solver may be a wrapper script, whose own children must die with it.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);

        // Spawning under the lock leaves no moment at which `stop_all` would miss the child.
        let mut registry = registry();
        if registry.closed {
            return Err(io::Error::other("all solvers have been stopped"));
        }
        let mut child = command.spawn()?;
        let pipes = Pipes {
            stdin: child.stdin.take().expect("stdin is piped"),
            stdout: child.stdout.take().expect("stdout is piped"),
            stderr: child.stderr.take().expect("stderr is piped"),
        };
        registry.started += 1;
        let key = registry.started;
        registry.children.insert(key, child);
        Ok((Supervised(key), pipes))
    }

    /// Kills and reaps the program. One that had already exited keeps its own status.
    pub(super) fn stop(&self) -> Option<ExitStatus> {
        let mut registry = registry();
        kill(registry.children.remove(&self.0)?)
    }
}

impl Drop for Supervised {
    fn drop(&mut self) {
        self.stop();
    }
}

/// Killing fails only for what is dead already.
fn kill(mut child: Child) -> Option<ExitStatus> {
    #[cfg(unix)]
    {
        use nix::sys::signal::{Signal, killpg};
        let _ = killpg(nix::unistd::Pid::from_raw(child.id().cast_signed()), Signal::SIGKILL);
    }
    let _ = child.kill();
    child.wait().ok()
}
