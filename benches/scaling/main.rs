//! The benchmark: `cargo bench --features bench -- --help`.

mod endings;
mod families;
mod measure;
mod plain;
mod plot;
mod repository;
mod scenarios;
mod summary;
mod table;

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

use clap::{Args, Parser, Subcommand, ValueEnum};

use families::Family;
use measure::{Limits, Measurement, Method};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Times mergeproof on generated scenarios of growing size, and prints a Markdown table.
#[derive(Parser)]
struct Cli {
    #[command(subcommand)]
    mode: Option<Mode>,
    #[command(flatten)]
    sweep: Sweep,
    #[command(flatten)]
    limits: Limits,
    /// Cargo passes this.
    #[arg(long, hide = true, global = true)]
    bench: bool,
}

#[derive(Args)]
struct Sweep {
    /// The families to run [default: all].
    #[arg(long, value_delimiter = ',')]
    family: Vec<Family>,
    /// Lines a version; the depth for nested, and variables for wide [default: the family's].
    #[arg(long, value_delimiter = ',')]
    size: Vec<usize>,
    /// The methods to run [default: all].
    #[arg(long, value_delimiter = ',')]
    strategy: Vec<Method>,
    /// Run only the right merges, or only their broken twins.
    #[arg(long)]
    only: Option<Merge>,
    /// Where to write the plot of time against size.
    #[arg(long, default_value = concat!(env!("CARGO_TARGET_TMPDIR"), "/scaling.svg"))]
    plot: PathBuf,
}

#[derive(Subcommand)]
enum Mode {
    /// Measure each aim of docs/performance.md beside its baseline.
    Summary(summary::Summary),
    /// Time the whole `mergeproof verify` process against plain z3, on folders of `.merge` files.
    Scenarios {
        #[arg(required = true)]
        folders: Vec<PathBuf>,
    },
    /// Write one generated scenario as a directory of four `.imp` files.
    Dump {
        family: Family,
        size: usize,
        directory: PathBuf,
        /// Write the broken twin.
        #[arg(long)]
        broken: bool,
    },
    /// Take one measurement. Each has a process of its own, so that its peak memory is its own.
    #[command(hide = true)]
    Measure { method: Method, directory: PathBuf },
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Merge {
    Right,
    Broken,
}

impl Merge {
    fn expected_verdict(self) -> &'static str {
        match self {
            Merge::Right => "verified",
            Merge::Broken => "conflict",
        }
    }
}

/// One method on one generated scenario.
struct Row {
    family: Family,
    merge: Merge,
    size: usize,
    lines: usize,
    method: Method,
    measurement: Measurement,
}

fn main() -> Result<()> {
    let Cli { mode, sweep, limits, .. } = Cli::parse();
    match mode {
        None => sweep.run(limits),
        Some(Mode::Summary(summary)) => summary.run(limits),
        Some(Mode::Scenarios { folders }) => scenarios::list(&folders, limits),
        Some(Mode::Dump { family, size, directory, broken }) => {
            dump(family, size, if broken { Merge::Broken } else { Merge::Right }, &directory)?;
            Ok(())
        }
        Some(Mode::Measure { method, directory }) => measure::in_child(method, &directory, limits),
    }
}

impl Sweep {
    fn run(&self, limits: Limits) -> Result<()> {
        let mut rows = Vec::new();
        println!("{}", table::HEADER);
        for &family in given_or(&self.family, Family::value_variants()) {
            for &merge in given_or(self.only.as_slice(), Merge::value_variants()) {
                rows.extend(self.series(family, merge, limits)?);
            }
        }
        fs::write(&self.plot, plot::svg(&rows))?;
        eprintln!("The plot is in {}", self.plot.display());
        Ok(())
    }

    /// Every size of one family. A method stops at the first size that it cannot decide.
    fn series(&self, family: Family, merge: Merge, limits: Limits) -> Result<Vec<Row>> {
        let mut methods = given_or(&self.strategy, Method::value_variants()).to_vec();
        let mut rows = Vec::new();
        for &size in given_or(&self.size, family.sizes()) {
            let directory = tempfile::tempdir()?;
            let lines = dump(family, size, merge, directory.path())?;
            for method in methods.clone() {
                let Some(measurement) = measure::take(method, directory.path(), limits)? else {
                    continue;
                };
                let row = Row { family, merge, size, lines, method, measurement };
                println!("{}", table::line(&row));
                if !row.measurement.is_decided() {
                    methods.retain(|&other| other != method);
                } else if row
                    .measurement
                    .verdict
                    .as_deref()
                    .is_some_and(|verdict| verdict != merge.expected_verdict())
                {
                    return Err("the verdict in the last row is wrong".into());
                }
                rows.push(row);
            }
        }
        Ok(rows)
    }
}

fn given_or<'a, T>(given: &'a [T], default: &'a [T]) -> &'a [T] {
    if given.is_empty() { default } else { given }
}

/// The name of a family or a method on the command line.
fn name(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

/// Writes a generated scenario, and returns the number of lines in its base.
fn dump(family: Family, size: usize, merge: Merge, directory: &Path) -> Result<usize> {
    let mut versions = family.generate(size, merge);
    versions[3] += &format!("// expect: {}\n", merge.expected_verdict());
    fs::create_dir_all(directory)?;
    for (version, text) in mergeproof::Version::ALL.iter().zip(&versions) {
        fs::write(directory.join(format!("{version}.imp")), text)?;
    }
    Ok(versions[0].lines().count())
}
