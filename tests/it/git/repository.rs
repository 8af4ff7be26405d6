//! A scratch repository.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{BINARY, Finished, Sandbox};

pub const BASE: &str =
    "// The total.\nrate := 3;\ntotal := price * rate;\ny := 0;\nout[0] := x + total;\n";

pub fn with_fix_before(line: &str) -> String {
    BASE.replace(line, &format!("x++;\n{line}"))
}

pub struct Repository(pub Sandbox);

impl Repository {
    /// With one commit on `main`, from which `side` branches.
    pub fn new(files: &[(&str, &str)]) -> Repository {
        let repository = Repository(Sandbox::with(&[]));
        repository.git("init -q -b main");
        repository.commit("main", files).git("branch side");
        repository
    }

    /// Both branches add one fix in different places, and git has merged them.
    pub fn duplicate_fix(path: &str, merge_options: &str) -> Repository {
        let repository = Repository::new(&[(path, BASE)]);
        repository.commit("side", &[(path, &with_fix_before("out[0]"))]);
        repository.commit("main", &[(path, &with_fix_before("rate := "))]);
        repository.git(&format!("merge side {merge_options}"));
        repository
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = self.0.program(program);
        for inherited in ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"] {
            command.env_remove(inherited);
        }
        command.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
        command.env("GIT_EDITOR", "true").env_remove("GIT_NO_LAZY_FETCH");
        command.env("GIT_CEILING_DIRECTORIES", self.0.path("").parent().unwrap());
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), "test")
                .env(format!("GIT_{role}_EMAIL"), "test@example.org");
            command.env(format!("GIT_{role}_DATE"), "2020-01-01T00:00:00Z");
        }
        command
    }

    pub fn try_git(&self, words: &str) -> Finished {
        Finished::of(self.command("git").args(words.split_whitespace()))
    }

    #[track_caller]
    pub fn git(&self, words: &str) -> Finished {
        self.try_git(words).exits(0)
    }

    pub fn commit(&self, branch: &str, files: &[(&str, &str)]) -> &Repository {
        if self.git("branch --show-current").stdout.trim() != branch {
            self.git(&format!("checkout -q {branch}"));
        }
        files.iter().for_each(|(name, text)| self.0.write(name, text));
        self.git("add -A");
        self.git(&format!("commit -q --allow-empty -m {branch}"));
        self
    }

    pub fn check_in(&self, directory: &str, args: &[&str]) -> Finished {
        Finished::of(self.command(BINARY).current_dir(self.0.path(directory)).arg("git").args(args))
    }

    pub fn check(&self, args: &[&str]) -> Finished {
        self.check_in("", args)
    }

    /// Each file's path and verdict.
    #[track_caller]
    pub fn verdicts(&self, status: i32) -> Vec<String> {
        let report = self.check(&["--format=json"]).exits(status).json();
        let files = report["files"].as_array().unwrap().iter();
        files
            .map(|f| format!("{} {}", f["path"].as_str().unwrap(), f["verdict"].as_str().unwrap()))
            .collect()
    }

    pub fn configure(&self, key: &str, value: &str) {
        Finished::of(self.command("git").args(["config", key, value])).exits(0);
    }

    pub fn id(&self, name: &str) -> String {
        self.git(&format!("rev-parse {name}")).stdout.trim().to_owned()
    }

    pub fn with_driver(&self) -> &Repository {
        Finished::of(self.command(BINARY).arg("install-driver")).exits(0);
        self
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.0.path(path)).unwrap()
    }
}

pub fn contents(path: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| contents(&entry.unwrap().path())).collect(),
        Err(_) => BTreeMap::from([(path.to_owned(), fs::read(path).unwrap())]),
    }
}
