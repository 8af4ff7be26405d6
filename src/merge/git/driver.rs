//! Makes `mergeproof merge` a repository's merge driver.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::command::Repository;
use super::error::{Cause, Error};

/// Git quotes the path and the labels for the shell itself, and the rest never need it.
const ARGUMENTS: &str =
    "merge %O %A %B -o %A --name %P --marker-size %L --base-label %S --a-label %X --b-label %Y";
const ATTRIBUTE: &str = "*.imp merge=mergeproof";

/// What [`install_driver`] set up.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Driver {
    /// Each key of the repository's configuration, and its value.
    pub settings: Vec<(&'static str, String)>,
    /// Each key that had another value, and that value.
    pub replaced: Vec<(&'static str, String)>,
    /// The line that chooses the driver.
    pub attribute: &'static str,
    /// The file that has that line.
    pub attributes_file: PathBuf,
}

/// Has the repository that holds `directory` merge `.imp` files with `program`, which is the name
/// or path of `mergeproof`. It changes no tracked file, and a second call changes nothing.
pub fn install_driver(directory: impl AsRef<Path>, program: &str) -> Result<Driver, Error> {
    let repository = Repository::containing(directory.as_ref())?;
    let program = shlex::try_quote(program).map_err(|error| Cause::Failed {
        command: "config".into(),
        complaint: error.to_string(),
    })?;
    let settings = vec![
        // Git rejects a driver that lacks a command, so that is written first.
        ("merge.mergeproof.driver", format!("{} {ARGUMENTS}", program.replace('%', "%%"))),
        ("merge.mergeproof.name", "verified merge of .imp programs".to_owned()),
        // Git merges several merge bases into one, and goes on whatever comes of it. The driver
        // could leave out an edit there, or stop, and the final merge would have a wrong base.
        ("merge.mergeproof.recursive", "text".to_owned()),
    ];
    let mut replaced = Vec::new();
    for (key, value) in &settings {
        let old = repository.ask(&["config", "--local", "--get-all", key])?;
        repository.run(&["config", "--local", "--replace-all", key, value])?;
        replaced.extend(old.into_iter().filter(|old| old != value).map(|old| (*key, old)));
    }
    let attributes_file = repository.locate(&["--git-path", "info/attributes"])?;
    let is_overridden = repository.is_in_working_tree()?
        && repository.ask(&["check-attr", "merge", "any.imp"])? != ["any.imp: merge: mergeproof"];
    add_attribute(&attributes_file, is_overridden)
        .map_err(|error| Cause::Unwritable(attributes_file.clone(), error))?;
    let attributes_file = fs::canonicalize(&attributes_file).unwrap_or(attributes_file);
    Ok(Driver { settings, replaced, attribute: ATTRIBUTE, attributes_file })
}

/// Appends the line, unless it is there and no later line overrides it.
fn add_attribute(path: &Path, is_overridden: bool) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut file = File::options().read(true).append(true).create(true).open(path)?;
    let mut old = Vec::new();
    file.read_to_end(&mut old)?;
    let mut lines = old.split(|&byte| byte == b'\n');
    if !is_overridden && lines.any(|line| line.trim_ascii() == ATTRIBUTE.as_bytes()) {
        return Ok(());
    }
    let line_end = if old.is_empty() || old.ends_with(b"\n") { "" } else { "\n" };
    file.write_all(format!("{line_end}{ATTRIBUTE}\n").as_bytes())
}
