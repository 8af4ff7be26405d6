//! One measurement: the wall-clock time of a whole process, and what that process reports.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use clap::{Args, ValueEnum};
use mergeproof::scenario::Scenario;
use mergeproof::solver::SolverChoice;
use mergeproof::verify::{Options, Strategy, verify};
use serde::{Deserialize, Serialize};

use crate::{Result, name, plain};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Method {
    /// Reading and checking the four files, and no more: the floor.
    Parse,
    Auto,
    Compositional,
    Product,
    /// Plain z3 on one unsimplified query, where there are no loops. Writing it is not timed.
    Z3,
}

#[derive(Args, Clone, Copy)]
pub struct Limits {
    /// Seconds allowed for one run.
    #[arg(long, default_value_t = 20, global = true)]
    pub timeout: u64,
    /// Report the median of this many runs. A run of over two seconds is not repeated.
    #[arg(long, default_value_t = 5, global = true)]
    pub runs: usize,
}

#[derive(Default, Deserialize, Serialize)]
pub struct Measurement {
    /// Absent for parsing alone.
    pub verdict: Option<String>,
    pub time: Duration,
    /// Of mergeproof itself, without its solver. Only Linux tells.
    pub peak_bytes: Option<usize>,
    pub holes: Option<usize>,
    pub queries: Option<usize>,
    pub query_bytes: Option<usize>,
}

impl Measurement {
    pub fn is_decided(&self) -> bool {
        self.verdict.as_deref() != Some("unknown")
    }
}

/// Measures a method on a scenario, unless it does not apply.
pub fn take(method: Method, scenario: &Path, limits: Limits) -> Result<Option<Measurement>> {
    if method == Method::Z3 {
        return plain_z3(scenario, limits);
    }
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["measure", &name(&method), "--timeout", &limits.timeout.to_string()]);
    let (time, output) = median_run(command.arg(scenario), limits)?;
    if !output.status.success() {
        return Err(
            format!("{}: {}", output.status, String::from_utf8_lossy(&output.stderr)).into()
        );
    }
    Ok(Some(Measurement { time, ..serde_json::from_slice(&output.stdout)? }))
}

/// The other half of [`take`].
pub fn in_child(method: Method, scenario: &Path, limits: Limits) -> Result<()> {
    let scenario = Scenario::load(&[scenario.to_owned()])?;
    let mut measurement = Measurement::default();
    let strategy = match method {
        Method::Auto => Some(Strategy::Auto),
        Method::Compositional => Some(Strategy::Compositional),
        Method::Product => Some(Strategy::Product),
        Method::Parse | Method::Z3 => None,
    };
    if let Some(strategy) = strategy {
        let mut options = Options::default();
        options.strategy = strategy;
        options.timeout = Duration::from_secs(limits.timeout);
        let outcome = verify(&scenario, &options)?;
        measurement.verdict = Some(outcome.verdict().name().to_owned());
        measurement.holes = Some(outcome.stats().holes);
        measurement.queries = Some(outcome.stats().solver_queries);
        measurement.query_bytes = Some(outcome.stats().query_bytes);
    }
    measurement.peak_bytes = peak_bytes();
    println!("{}", serde_json::to_string(&measurement)?);
    // Freeing the syntax trees is no part of parsing, and would flatter ratios to the floor.
    std::mem::forget(scenario);
    Ok(())
}

fn plain_z3(scenario: &Path, limits: Limits) -> Result<Option<Measurement>> {
    let Some(query) = plain::query(&Scenario::load(&[scenario.to_owned()])?) else {
        return Ok(None);
    };
    let file = tempfile::Builder::new().suffix(".smt2").tempfile()?;
    fs::write(&file, &query)?;
    let mut command = Command::new(SolverChoice::named("z3").locate()?);
    command.arg(format!("-T:{}", limits.timeout)).arg(file.path());
    let (time, output) = median_run(&mut command, limits)?;
    let verdict = match String::from_utf8_lossy(&output.stdout).trim() {
        "unsat" => "verified",
        "sat" => "conflict",
        // It prints nothing when it crashes, as it can on a very deep term.
        "unknown" | "timeout" | "" => "unknown",
        other => return Err(format!("z3 answered: {other}").into()),
    };
    Ok(Some(Measurement {
        verdict: Some(verdict.to_owned()),
        time,
        queries: Some(1),
        query_bytes: Some(query.len()),
        ..Measurement::default()
    }))
}

pub fn median_run(command: &mut Command, limits: Limits) -> Result<(Duration, Output)> {
    let mut runs = Vec::new();
    loop {
        let start = Instant::now();
        let output = command.output()?;
        let time = start.elapsed();
        runs.push((time, output));
        if runs.len() >= limits.runs || time > Duration::from_secs(2) {
            runs.sort_by_key(|(time, _)| *time);
            return Ok(runs.swap_remove(runs.len() / 2));
        }
    }
}

fn peak_bytes() -> Option<usize> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.trim().strip_suffix(" kB")?.parse::<usize>().ok()? * 1024)
}
