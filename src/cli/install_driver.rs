//! `mergeproof install-driver`.

use std::{env, fs};

use mergeproof::git::install_driver;

use super::output::{self, printable};
use super::status::{Failure, Status};

const NAME: &str = "mergeproof";

pub fn run() -> Result<Status, Failure> {
    let program = program()?;
    let driver = install_driver(".", &program).map_err(|e| Failure::Usage(e.to_string()))?;
    let mut lines = vec!["git now merges .imp files with mergeproof in this repository".to_owned()];
    lines.extend(driver.settings.iter().map(|(key, value)| format!("  {key} = {value}")));
    lines.push(format!("  {}: {}", driver.attributes_file.display(), driver.attribute));
    lines.extend(driver.replaced.iter().map(|(key, old)| format!("note: {key} was: {old}")));
    if program != NAME {
        lines.push("note: this program is not on the PATH, so run this again if it moves".into());
    }
    output::print(lines.iter().map(|line| printable(line) + "\n").collect::<String>());
    Ok(Status::Success)
}

/// Its name if the `PATH` leads here, and else its path. A driver that git cannot start leaves one
/// side's file with no markers in it.
fn program() -> Result<String, Failure> {
    let this = env::current_exe()
        .map_err(|error| Failure::Usage(format!("cannot find this program's own path: {error}")))?;
    let on_path = which::which(NAME).ok().and_then(|path| fs::canonicalize(path).ok());
    if on_path.is_some() && on_path == fs::canonicalize(&this).ok() {
        return Ok(NAME.to_owned());
    }
    this.into_os_string().into_string().map_err(|_| {
        Failure::Usage("this program's path is not UTF-8: put it on the PATH first".to_owned())
    })
}
