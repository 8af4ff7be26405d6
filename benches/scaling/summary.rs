//! Each aim of `docs/performance.md`, measured beside its baseline.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, ValueEnum};

use crate::families::Family;
use crate::measure::{self, Limits, Method};
use crate::scenarios::{Timed, merge_files, right_merges};
use crate::table::time;
use crate::{Merge, Result, dump, endings, given_or, name, repository};

/// The command line's default, in seconds.
const USUAL_LIMIT: u64 = 10;
/// A run of a few milliseconds varies a lot, and costs little to repeat.
const MORE_RUNS: usize = 5;

#[derive(Args)]
pub struct Summary {
    /// The rows to measure [default: all].
    #[arg(long, value_delimiter = ',')]
    rows: Vec<Aim>,
    /// Folders with models of real merges.
    #[arg(long, num_args = 1.., default_values = ["tests/scenarios/real", "tests/scenarios/wild"])]
    real: Vec<PathBuf>,
    /// Folders with merges of loops. Each gets a row.
    #[arg(long, num_args = 1..)]
    #[arg(default_values = ["tests/scenarios/loops", "tests/scenarios/frontier"])]
    loops: Vec<PathBuf>,
    /// A list of scenarios that stay unknown, one a line, with paths from the list's folder.
    #[arg(long, default_value = "tests/scenarios/known-failures.txt")]
    unknown: PathBuf,
    /// Lines a version of the long programs.
    #[arg(long, default_value_t = 100_000)]
    lines: usize,
    /// The files of the merge commit.
    #[arg(long, default_value_t = 2_000)]
    files: usize,
}

#[derive(Clone, Copy, ValueEnum)]
enum Aim {
    /// Models of real merges, against plain z3.
    Real,
    /// The total claim, against all the work on the right merges of `--real` and `--loops`.
    Total,
    /// The 90th percentile of proving right merges of loops, against the median.
    Loops,
    /// Scenarios that stay unknown, against the time limit.
    Unknown,
    /// Long programs, against parsing them.
    Long,
    /// `git` against `test`.
    Git,
    /// `compositional` on a chain of loops, against a tenth of that chain.
    Compositional,
}

impl Summary {
    pub fn run(&self, limits: Limits) -> Result<()> {
        println!("| work | time | baseline | its time | ratio |\n|---|--:|---|--:|--:|");
        let usual = Limits { timeout: USUAL_LIMIT, ..limits };
        for aim in given_or(&self.rows, Aim::value_variants()) {
            match aim {
                Aim::Real => self.real(Limits { runs: MORE_RUNS * limits.runs, ..usual }),
                Aim::Total => self.total(),
                Aim::Loops => self.loops.iter().try_for_each(|folder| loops(folder, usual)),
                Aim::Unknown => self.unknown(Limits { runs: 1, ..usual }),
                Aim::Long => self.long(limits),
                Aim::Git => self.git(limits),
                Aim::Compositional => self.compositional(limits),
            }?;
        }
        Ok(())
    }

    fn real(&self, limits: Limits) -> Result<()> {
        let (mut own, mut peers) = (Vec::new(), Vec::new());
        for path in merge_files(&self.real)? {
            let timed = Timed::of(&path, limits)?;
            if let Some(peer) = timed.plain_z3(limits)? {
                own.push(timed.time);
                peers.push(peer);
            }
        }
        let work = format!("{} models of real merges with no loops, geometric mean", own.len());
        row(&work, geometric_mean(&own), "plain Z3", geometric_mean(&peers));
        Ok(())
    }

    fn total(&self) -> Result<()> {
        let paths = right_merges(&[&self.real[..], &self.loops].concat())?;
        let times = paths.iter().map(|path| endings::time_and_whole(path));
        let times = times.collect::<Result<Vec<_>>>()?;
        let [part, whole] = [0, 1].map(|at| times.iter().map(|pair| pair[at]).sum());
        let work = format!("the total claim on {} right merges, summed", paths.len());
        row(&work, part, "all the work on them", whole);
        Ok(())
    }

    fn unknown(&self, limits: Limits) -> Result<()> {
        let (list, mut times) = (fs::read_to_string(&self.unknown)?, Vec::new());
        for line in list.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let timed = Timed::of(&self.unknown.with_file_name(line), limits)?;
            times.extend(timed.is_unknown().then_some(timed.time));
        }
        times.sort_unstable();
        for (which, percent) in [("median", 50), ("slowest", 100)] {
            let Some(&time) = percentile(&times, percent) else { break };
            let work = format!("{} scenarios that stay unknown, {which}", times.len());
            row(&work, time, "the limit", Duration::from_secs(limits.timeout));
        }
        Ok(())
    }

    fn long(&self, limits: Limits) -> Result<()> {
        for &family in Family::value_variants().iter().filter(|own| own.unit() == "lines") {
            let [auto, parse] =
                generated(family, self.lines, [Method::Auto, Method::Parse], limits)?;
            row(&format!("{} lines of {}", self.lines, name(&family)), auto, "parsing them", parse);
        }
        Ok(())
    }

    fn git(&self, limits: Limits) -> Result<()> {
        let [git, test] = repository::git_and_test(self.files, limits)?;
        row(&format!("`git` on {} small files", self.files), git, "`test` on them", test);
        Ok(())
    }

    fn compositional(&self, limits: Limits) -> Result<()> {
        let time = |lines| generated(Family::Loops, lines, [Method::Compositional], limits);
        let ([long], [short]) = (time(self.lines / 10)?, time(self.lines / 100)?);
        let work = format!("`compositional` on {} lines of loops", self.lines / 10);
        row(&work, long, &format!("on {} lines", self.lines / 100), short);
        Ok(())
    }
}

/// A merge that is not proved counts as taking the whole limit.
fn loops(folder: &Path, limits: Limits) -> Result<()> {
    let (mut times, mut proved) = (Vec::new(), 0);
    for path in right_merges(&[folder])? {
        let timed = Timed::of(&path, limits)?;
        let is_proved = timed.verdict == "verified";
        proved += usize::from(is_proved);
        times.push(if is_proved { timed.time } else { Duration::from_secs(limits.timeout) });
    }
    times.sort_unstable();
    if let (Some(&high), Some(&median)) = (percentile(&times, 90), percentile(&times, 50)) {
        let (count, folder) = (times.len(), folder.file_name().unwrap_or_default().display());
        let work = format!("{count} right merges in `{folder}` ({proved} proved), 90th percentile");
        row(&work, high, "the median", median);
    }
    Ok(())
}

/// The time of each method on a right merge. It is an error if one does not prove it.
fn generated<const N: usize>(
    family: Family,
    size: usize,
    methods: [Method; N],
    limits: Limits,
) -> Result<[Duration; N]> {
    let (directory, mut times) = (tempfile::tempdir()?, [Duration::ZERO; N]);
    dump(family, size, Merge::Right, directory.path())?;
    for (method, time) in methods.into_iter().zip(&mut times) {
        let taken = measure::take(method, directory.path(), limits)?;
        let proved = taken.filter(|own| own.verdict.as_deref().is_none_or(|it| it == "verified"));
        let failure = || format!("{} did not prove {} at {size}", name(&method), name(&family));
        *time = proved.ok_or_else(failure)?.time;
    }
    Ok(times)
}

fn row(work: &str, own: Duration, baseline: &str, theirs: Duration) {
    let ratio = match own.div_duration_f64(theirs) {
        small if small < 0.5 => format!("1/{:.1}", small.recip()),
        ratio => format!("{ratio:.1}"),
    };
    println!("| {work} | {} | {baseline} | {} | {ratio} |", time(own), time(theirs));
}

/// By nearest rank.
fn percentile(sorted: &[Duration], percent: usize) -> Option<&Duration> {
    sorted.get((sorted.len() * percent).div_ceil(100).checked_sub(1)?)
}

fn geometric_mean(times: &[Duration]) -> Duration {
    let logarithms: f64 = times.iter().map(|time| time.as_secs_f64().ln()).sum();
    Duration::try_from_secs_f64((logarithms / times.len() as f64).exp()).unwrap_or_default()
}
