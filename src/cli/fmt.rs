//! `mergeproof fmt`.

use std::path::{Path, PathBuf};

use mergeproof::syntax::format_file;

use super::output::{self, Format};
use super::status::{Failure, Status};
use super::write;

#[derive(clap::Args)]
pub struct Args {
    /// Programs (.imp) and scenarios (.merge)
    #[arg(required = true, value_name = "FILE")]
    paths: Vec<PathBuf>,
    /// Change nothing: list the files that would change, and exit 1 if there are any
    #[arg(long)]
    check: bool,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    let statuses = args.paths.iter().map(|path| {
        format_one(path, args.check).unwrap_or_else(|failure| failure.report(Format::Human))
    });
    Ok(statuses.fold(Status::Success, Status::max))
}

fn format_one(path: &Path, check: bool) -> Result<Status, Failure> {
    let Some(formatted) = format_file(path)? else {
        return Ok(Status::Success);
    };
    let name = output::printable(&path.to_string_lossy());
    if check {
        output::print(format!("would reformat {name}\n"));
        return Ok(Status::Negative);
    }
    // Writing to a pipe that has just been read would wait for ever.
    if !path.is_file() {
        return Err(Failure::Usage(format!("cannot rewrite `{name}`: it is not a regular file")));
    }
    write::atomically(path, formatted.as_bytes())?;
    output::print(format!("reformatted {name}\n"));
    Ok(Status::Success)
}
