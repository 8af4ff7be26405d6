//! `mergeproof run`.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use mergeproof::interp::Input;
use mergeproof::report::{Runs, Steps, input_from_json_bytes};
use mergeproof::scenario::Scenario;
use mergeproof::syntax::SourceProgram;

use super::options::OutputArgs;
use super::output::{self, Format};
use super::status::{Failure, Status};

const MAX_INPUT_MIB: u64 = 32;

#[derive(clap::Args)]
pub struct Args {
    /// One program, a .merge file, a scenario directory, or four files: BASE A B MERGE
    #[arg(required = true, value_name = "FILE")]
    paths: Vec<PathBuf>,
    #[arg(long, value_name = "NAME=VALUE")]
    #[arg(
        help = "Give a value: x=3, 'm[0][1]=7', '.next[1]=2', 'f(1,2)=5', or a default: 'q[*]=1'"
    )]
    set: Vec<String>,
    /// A JSON input object or a whole JSON report, or - for standard input. --set overrides it
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Make what is not given pseudo-random, rather than 0
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The steps after which a run counts as not finishing
    #[arg(long, value_name = "N", default_value_t = Runs::DEFAULT_FUEL)]
    fuel: u64,
    /// Also show each step and what it changes, and where the merge departs from what was due
    #[arg(long)]
    trace: bool,
    #[command(flatten)]
    outputs: OutputArgs,
    /// The form of the result
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    let runs = match input(&args).and_then(|input| interpret(&args, &input)) {
        Ok(runs) => runs,
        Err(failure) => return Ok(failure.report(args.format)),
    };
    for name in runs.unused_input() {
        output::eprint(&format!("warning: the input gives the {name}, which is never used\n"));
    }
    output::print(match args.format {
        Format::Human => runs.to_string(),
        Format::Json => runs.json(),
    });
    Ok(if runs.finished() { Status::Success } else { Status::Unknown })
}

fn interpret(args: &Args, input: &Input) -> Result<Runs, Failure> {
    let scenario = match &args.paths[..] {
        [path] if !path.is_dir() && path.extension().is_none_or(|ending| ending != "merge") => {
            match SourceProgram::load(path) {
                Ok(program) => return interpret_program(args, &program, input),
                // `verify` takes a scenario under any name, so its `run` command must as well.
                Err(error) if path.is_file() => Scenario::load(&args.paths).map_err(|_| error)?,
                Err(error) => return Err(error.into()),
            }
        }
        paths => Scenario::load(paths)?,
    };
    let scenario = args.outputs.apply(scenario)?;
    let runs = Runs::of_scenario(&scenario, input, args.fuel);
    Ok(if args.trace {
        runs.with_trace(Steps::of_scenario(&scenario, input, args.fuel))
    } else {
        runs
    })
}

fn interpret_program(args: &Args, program: &SourceProgram, input: &Input) -> Result<Runs, Failure> {
    if !args.outputs.words().is_empty() {
        let message = "--observe and --ignore need a scenario: give one program an `observe` line";
        return Err(Failure::Usage(message.to_owned()));
    }
    let runs = Runs::of_program(program, input, args.fuel);
    Ok(if args.trace {
        runs.with_trace(Steps::of_program(program, input, args.fuel))
    } else {
        runs
    })
}

fn input(args: &Args) -> Result<Input, Failure> {
    let mut input = args.seed.map(Input::seeded).unwrap_or_default();
    if let Some(path) = &args.input {
        let unusable = |cause: String| {
            Failure::Usage(format!("cannot use `{}` as the input: {cause}", path.display()))
        };
        let bytes = read(path).map_err(|error| unusable(error.to_string()))?;
        input.overlay(&input_from_json_bytes(&bytes).map_err(|error| unusable(error.to_string()))?);
    }
    for assignment in &args.set {
        input.assign(assignment).map_err(|error| Failure::Usage(format!("in --set: {error}")))?;
    }
    Ok(input)
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let source: Box<dyn Read> =
        if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let (mut bytes, limit) = (Vec::new(), MAX_INPUT_MIB << 20);
    if source.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(io::Error::other(format!(
            "it is larger than the limit of {MAX_INPUT_MIB} MiB"
        )));
    }
    Ok(bytes)
}
