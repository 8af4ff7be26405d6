//! `mergeproof merge`, which also serves as a git merge driver.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use clap::ValueHint;
use mergeproof::integrate::{self, ConflictStyle, Integration, Markers, Variants};
use mergeproof::report::MergeReport;
use same_file::is_same_file;

use super::options::VerifyArgs;
use super::output::{self, Format};
use super::status::{Failure, Status};
use super::supervise::{self, Stopped};
use super::{stable, write};

#[derive(clap::Args)]
pub struct Args {
    /// The common ancestor
    base: PathBuf,
    /// The first variant
    a: PathBuf,
    /// The second variant
    b: PathBuf,
    /// Write the merge here, or to standard output for `-`. With none to give, write the textual
    /// merge with conflict markers
    #[arg(long, short, value_name = "FILE", value_hint = ValueHint::FilePath)]
    output: Option<PathBuf>,
    /// What the report calls the file, for a merge driver's %P
    #[arg(long, value_name = "PATH", allow_hyphen_values = true)]
    name: Option<OsString>,
    /// As a merge driver, when -o names A, accept a verified merge that leaves out an edit
    #[arg(long)]
    allow_left_out: bool,
    #[command(flatten)]
    markers: MarkerArgs,
    /// The form of the report
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    #[command(flatten)]
    verify: VerifyArgs,
}

#[derive(clap::Args)]
struct MarkerArgs {
    /// The length of conflict markers, for a merge driver's %L
    #[arg(long, value_name = "N", default_value = "7")]
    marker_size: u16,
    /// Base's label on conflict markers, for a merge driver's %S
    #[arg(long, value_name = "LABEL", allow_hyphen_values = true)]
    base_label: Option<OsString>,
    /// A's label on conflict markers, for a merge driver's %X
    #[arg(long, value_name = "LABEL", allow_hyphen_values = true)]
    a_label: Option<OsString>,
    /// B's label on conflict markers, for a merge driver's %Y
    #[arg(long, value_name = "LABEL", allow_hyphen_values = true)]
    b_label: Option<OsString>,
}

impl MarkerArgs {
    fn markers(&self) -> Markers {
        let mut markers = Markers::default();
        markers.style = configured_conflict_style();
        // As in git, a size of 0 is the default.
        if self.marker_size > 0 {
            markers.size = self.marker_size.into();
        }
        let given = [(&self.base_label, "%S"), (&self.a_label, "%X"), (&self.b_label, "%Y")];
        for (label, (given, placeholder)) in markers.labels.iter_mut().zip(given) {
            // Before version 2.44, git passes these placeholders on as they are.
            if let Some(given) = given.as_ref().filter(|given| *given != placeholder) {
                *label = given.to_string_lossy().into_owned();
            }
        }
        markers
    }
}

/// Git has no placeholder for this, so a driver has to ask.
fn configured_conflict_style() -> ConflictStyle {
    let answer = Command::new("git").args(["config", "--get", "merge.conflictStyle"]).output();
    match answer.map(|answer| answer.stdout).unwrap_or_default().trim_ascii() {
        b"diff3" => ConflictStyle::Diff3,
        b"zdiff3" => ConflictStyle::ZealousDiff3,
        _ => ConflictStyle::Merge,
    }
}

impl Args {
    /// The file that `-o` names, unless that is standard output.
    fn output_file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| path.as_os_str() != "-")
    }

    /// Git commits what a driver gives, whatever its warnings, so a driver must not lose an edit.
    fn must_keep_every_edit(&self) -> bool {
        // Opening a pipe to compare it would block.
        let is_a = |path: &Path| {
            path.is_file() && self.a.is_file() && is_same_file(path, &self.a).unwrap_or(true)
        };
        !self.allow_left_out && self.output_file().is_some_and(is_a)
    }
}

pub fn run(args: Args) -> Result<Status, Failure> {
    merge(&args).or_else(|failure| Ok(failure.report(args.format)))
}

fn merge(args: &Args) -> Result<Status, Failure> {
    let [base, a, b] = [&args.base, &args.a, &args.b].map(|path| args.verify.solver.path(path));
    let mut variants = Variants::load(&[base, a, b].each_ref())?;
    if let Some(name) = &args.name {
        variants = variants.named(&name.to_string_lossy());
    }
    let mut result = search(variants.clone(), &args.verify);
    if args.must_keep_every_edit() {
        result = result.map(|finished| finished.map(Integration::keeping_every_edit));
    }
    let integration = result.as_ref().ok().and_then(|finished| finished.as_ref().ok());
    let merged = integration.and_then(Integration::merged);
    // Whatever went wrong, a merge driver must leave both variants' work in its output.
    let marked = || variants.with_markers(&args.markers.markers());
    match (args.output_file(), merged) {
        (Some(path), Some(merged)) => write::atomically(path, merged)?,
        (Some(path), None) => write::atomically(path, &marked())?,
        (None, _) if args.format == Format::Json => {}
        (None, Some(merged)) => output::print(merged),
        (None, None) if args.output.is_some() => output::print(marked()),
        (None, None) => {}
    }

    let status = match &result {
        Ok(finished) => report(finished, args),
        Err(failure) => failure.report(args.format),
    };
    if let (Some(path), None, Format::Human) = (args.output_file(), merged, args.format) {
        let name = args.name.as_deref().unwrap_or(path.as_os_str());
        let name = output::printable(&name.to_string_lossy());
        output::eprint(&format!("\nleft the textual merge in `{name}`, with conflict markers\n"));
    }
    Ok(status)
}

fn search(variants: Variants, args: &VerifyArgs) -> Result<Result<Integration, Stopped>, Failure> {
    let (options, args) = (args.prepare()?, args.clone());
    let finished = supervise::within(&options, true, move |clock| {
        integrate::merge_with(&variants, &clock.options(), |scenario| {
            *scenario = args.apply(scenario.clone())?;
            Ok(())
        })
    });
    match finished {
        Ok(Ok(integration)) => Ok(Ok(integration)),
        Ok(Err(integrate::Error::Input(error))) => Err(error.into()),
        Ok(Err(integrate::Error::Verify(error))) => Err(error.into()),
        Ok(Err(other)) => Err(Failure::Usage(other.to_string())),
        Err(stopped) => Ok(Err(stopped)),
    }
}

/// With no file to write, standard output is the merge's, and the report goes to standard error.
fn report(finished: &Result<Integration, Stopped>, args: &Args) -> Status {
    let human = |colour| match finished {
        Ok(integration) => MergeReport::new(integration).human(colour),
        Err(stopped) => format!("no merge found: {stopped}\n"),
    };
    let json = |text: String| {
        output::print(if args.verify.solver.stable { stable::json(&text) } else { text })
    };
    match (args.format, finished) {
        (Format::Json, Ok(integration)) => json(MergeReport::new(integration).json()),
        (Format::Json, Err(stopped)) => json(output::json_text(&stopped.json())),
        (Format::Human, _) if args.output_file().is_some() => {
            output::print(human(output::stdout_colour()))
        }
        (Format::Human, _) => output::eprint(&human(output::stderr_colour())),
    }
    let outcome = finished.as_ref().ok().and_then(Integration::verification);
    outcome.map_or(Status::Negative, |outcome| args.verify.status(outcome))
}
