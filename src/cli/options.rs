//! The arguments that several commands share.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, ValueEnum, ValueHint};
use mergeproof::diagnostic::InputError;
use mergeproof::scenario::Scenario;
use mergeproof::solver::SolverChoice;
use mergeproof::verify::{self, Options, Outcome, Verdict};

use super::stable;
use super::status::{Failure, Status};

#[derive(Args, Clone)]
pub struct ScenarioArgs {
    /// A .merge file, a scenario directory, or four files: BASE A B MERGE
    #[arg(required = true, value_name = "SCENARIO")]
    pub paths: Vec<PathBuf>,
}

#[derive(Args, Clone)]
pub struct OutputArgs {
    /// Add an output
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub observe: Vec<String>,
    /// Drop an output
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub ignore: Vec<String>,
}

impl OutputArgs {
    pub fn apply(&self, mut scenario: Scenario) -> Result<Scenario, InputError> {
        self.observe.iter().try_for_each(|name| scenario.observe(name))?;
        self.ignore.iter().try_for_each(|name| scenario.ignore(name))?;
        Ok(scenario)
    }

    /// These arguments, as they were given.
    pub fn words(&self) -> Vec<String> {
        let observed = self.observe.iter().flat_map(|name| ["--observe", name]);
        let ignored = self.ignore.iter().flat_map(|name| ["--ignore", name]);
        observed.chain(ignored).map(str::to_owned).collect()
    }
}

#[derive(Args, Clone)]
pub struct SolverArgs {
    /// Wall-clock limit for one scenario, at which the verdict is unknown
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    #[arg(allow_negative_numbers = true)]
    timeout: Duration,
    /// The solver to use [env: MERGEPROOF_SOLVER]
    #[arg(long, value_name = "z3|cvc5|PATH")]
    solver: Option<PathBuf>,
    /// If no solver is found, install the pinned Z3 first, with pip
    #[arg(long)]
    install_solver: bool,
    /// Write every query as a stand-alone .smt2 file, with the answer that it got
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    emit_smt: Option<PathBuf>,
    /// Print the same on every run: no times, no counts of solver work, and relative paths
    #[arg(long)]
    pub stable: bool,
}

impl SolverArgs {
    /// The path as reports are to show it.
    pub fn path(&self, given: &Path) -> PathBuf {
        if self.stable { stable::relative(given) } else { given.to_owned() }
    }

    pub fn paths(&self, given: &[PathBuf]) -> Vec<PathBuf> {
        given.iter().map(|path| self.path(path)).collect()
    }

    /// Installs the solver now if that was asked for, so that it takes none of the time limit.
    pub fn prepare(&self) -> Result<Options, Failure> {
        let mut options = Options::default();
        (options.timeout, options.stable) = (self.timeout, self.stable);
        options.emit_smt.clone_from(&self.emit_smt);
        options.solver = self.solver.as_ref().map(SolverChoice::named).unwrap_or_default();
        if self.install_solver && options.solver.locate().is_err() {
            let installing = options.solver.clone().or_install();
            super::supervise::announce("installing Z3 with pip", || installing.locate())?;
        }
        Ok(options)
    }
}

// All the options of `verify` but `--format`, whose choices differ between commands.
#[derive(Args, Clone)]
pub struct VerifyArgs {
    /// The method: everything, the paper's algorithm, or its baseline with no summaries
    #[arg(long, value_enum, default_value = "auto")]
    strategy: Strategy,
    #[command(flatten)]
    pub outputs: OutputArgs,
    /// A candidate loop invariant, such as 'i@a == i@base + 1', or 'decreases(n - i)'. It is checked, never trusted
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    invariant: Vec<String>,
    /// Go on after a conflict, and give a verdict for each output name
    #[arg(long)]
    all_outputs: bool,
    /// Make the total claim the verdict: the merge must also finish wherever it is due to
    #[arg(long)]
    pub total: bool,
    /// Exit 3 for a verified merge that has warnings
    #[arg(long)]
    deny_warnings: bool,
    /// Sketch the proof: holes, summaries, loop alignments and invariants
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    pub solver: SolverArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Strategy {
    Auto,
    Compositional,
    Product,
}

impl VerifyArgs {
    pub fn prepare(&self) -> Result<Options, Failure> {
        let mut options = self.solver.prepare()?;
        options.strategy = match self.strategy {
            Strategy::Auto => verify::Strategy::Auto,
            Strategy::Compositional => verify::Strategy::Compositional,
            Strategy::Product => verify::Strategy::Product,
        };
        options.all_outputs = self.all_outputs;
        options.total = self.total;
        options.explain = self.explain;
        Ok(options)
    }

    /// Applies `--observe`, `--ignore` and `--invariant`.
    pub fn apply(&self, scenario: Scenario) -> Result<Scenario, InputError> {
        let mut scenario = self.outputs.apply(scenario)?;
        self.invariant.iter().try_for_each(|text| scenario.add_invariant(text))?;
        Ok(scenario)
    }

    pub fn status(&self, outcome: &Outcome) -> Status {
        match outcome.verdict() {
            Verdict::Verified(_) if self.deny_warnings && !outcome.warnings().is_empty() => {
                Status::Unknown
            }
            Verdict::Verified(_) => Status::Success,
            Verdict::Conflict(_) => Status::Negative,
            Verdict::Unknown(_) => Status::Unknown,
        }
    }
}

fn seconds(text: &str) -> Result<Duration, String> {
    match text.parse::<f64>() {
        Ok(seconds) if seconds >= 0.0 => {
            Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
        }
        _ => Err("expected a number of seconds, such as 10 or 0.5".to_owned()),
    }
}
