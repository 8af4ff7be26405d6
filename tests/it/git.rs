//! `mergeproof git` and the merge driver, against real git.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;

use crate::support::{BINARY, Finished, Sandbox, snapshot};

const BASE: &str =
    "// The total.\nrate := 3;\ntotal := price * rate;\ny := 0;\nout[0] := x + total;\n";

fn with_fix_before(line: &str) -> String {
    BASE.replace(line, &format!("x++;\n{line}"))
}

struct Repository(Sandbox);

impl Repository {
    /// With one commit on `main`, from which `side` branches.
    fn new(files: &[(&str, &str)]) -> Repository {
        let repository = Repository(Sandbox::with(&[]));
        repository.git("init -q -b main");
        repository.commit("main", files).git("branch side");
        repository
    }

    /// Both branches add one fix in different places, and git has merged them.
    fn duplicate_fix(path: &str, merge_options: &str) -> Repository {
        let repository = Repository::new(&[(path, BASE)]);
        repository.commit("side", &[(path, &with_fix_before("out[0]"))]);
        repository.commit("main", &[(path, &with_fix_before("rate := "))]);
        repository.git(&format!("merge side {merge_options}"));
        repository
    }

    fn command(&self, program: &str) -> Command {
        let mut command = self.0.program(program);
        for inherited in ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"] {
            command.env_remove(inherited);
        }
        command.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
        command.env("GIT_CEILING_DIRECTORIES", self.0.path("").parent().unwrap());
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), "test")
                .env(format!("GIT_{role}_EMAIL"), "test@example.org");
            command.env(format!("GIT_{role}_DATE"), "2020-01-01T00:00:00Z");
        }
        command
    }

    fn try_git(&self, words: &str) -> Finished {
        Finished::of(self.command("git").args(words.split_whitespace()))
    }

    #[track_caller]
    fn git(&self, words: &str) -> Finished {
        self.try_git(words).exits(0)
    }

    fn commit(&self, branch: &str, files: &[(&str, &str)]) -> &Repository {
        if self.git("branch --show-current").stdout.trim() != branch {
            self.git(&format!("checkout -q {branch}"));
        }
        files.iter().for_each(|(name, text)| self.0.write(name, text));
        self.git("add -A");
        self.git(&format!("commit -q --allow-empty -m {branch}"));
        self
    }

    fn check_in(&self, directory: &str, args: &[&str]) -> Finished {
        Finished::of(self.command(BINARY).current_dir(self.0.path(directory)).arg("git").args(args))
    }

    fn check(&self, args: &[&str]) -> Finished {
        self.check_in("", args)
    }

    /// Each file's path and verdict.
    #[track_caller]
    fn verdicts(&self, status: i32) -> Vec<String> {
        let report = self.check(&["--format=json"]).exits(status).json();
        let files = report["files"].as_array().unwrap().iter();
        files
            .map(|f| format!("{} {}", f["path"].as_str().unwrap(), f["verdict"].as_str().unwrap()))
            .collect()
    }

    fn with_driver(&self) -> &Repository {
        let driver = format!("'{BINARY}' merge %O %A %B -o %A --name %P");
        Finished::of(self.command("git").args(["config", "merge.mergeproof.driver", &driver]))
            .exits(0);
        self.0.write(".git/info/attributes", "*.imp merge=mergeproof\n");
        self
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.0.path(path)).unwrap()
    }
}

fn contents(path: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| contents(&entry.unwrap().path())).collect(),
        Err(_) => BTreeMap::from([(path.to_owned(), fs::read(path).unwrap())]),
    }
}

#[test]
fn a_clean_merge_commit_that_is_wrong_is_a_conflict() {
    let repository = Repository::duplicate_fix("total.imp", "");
    snapshot("git/conflict", &repository.check(&[]).exits(1).stdout);
    repository.commit("main", &[]);
    let report = repository.check(&["HEAD~", "--format=json"]).exits(1).json();
    assert_eq!(report["verdict"], "conflict");
    assert_eq!(report["commits"]["b"], repository.git("rev-parse side").stdout.trim());
    assert_eq!(report["files"][0]["conflict"]["lost"], json!(["a", "b"]));
}

#[test]
fn the_working_tree_is_the_candidate_of_a_merge_in_progress() {
    let repository = Repository::duplicate_fix("deep/total.imp", "--no-commit");
    repository.check_in("deep", &[]).exits(1).says("the merge in progress").says("deep/total.imp");
    repository.0.write("deep/total.imp", with_fix_before("y := "));
    let before = contents(&repository.0.path(""));
    assert_eq!(repository.verdicts(0), ["deep/total.imp verified"]);
    assert!(before == contents(&repository.0.path("")), "the repository has changed");
    fs::remove_file(repository.0.path("deep/total.imp")).unwrap();
    repository.check(&[]).exits(1).says("absent in merge");
}

#[test]
fn unresolved_markers_are_an_error_in_their_file_only() {
    let repository = Repository::new(&[("p.imp", "out[0] := 0;\n"), ("q.imp", BASE)]);
    repository.commit(
        "side",
        &[("p.imp", "out[0] := 1;\n"), ("q.imp", &format!("{BASE}out[1] := 1;\n"))],
    );
    repository
        .commit("main", &[("p.imp", "out[0] := 2;\n"), ("q.imp", &with_fix_before("rate := "))]);
    repository.try_git("merge side").exits(1);
    assert_eq!(repository.verdicts(2), ["p.imp error", "q.imp verified"]);
    repository.check(&[]).says("conflict marker").says("1 verified, 1 error");
}

#[test]
fn files_of_one_side_are_skipped_and_those_that_only_the_merge_changed_are_not() {
    let files = [("ours.imp", "x++;"), ("gone.imp", "y++;"), ("evil.imp", BASE), ("notes.txt", "")];
    let repository = Repository::new(&files);
    repository.commit("side", &[("added.imp", "not even a program")]).git("rm -q gone.imp");
    repository.commit("side", &[]).commit("main", &[("ours.imp", "x--;")]).git("merge side");
    assert_eq!(repository.verdicts(0), [""; 0]);
    repository.0.write("evil.imp", with_fix_before("y := "));
    repository.0.write("smuggled.imp", "out[7] := 7;");
    repository.0.write("notes.txt", "changed");
    repository.git("add -A");
    repository.git("commit -q --amend --no-edit");
    assert_eq!(repository.verdicts(1), ["evil.imp conflict", "smuggled.imp conflict"]);
}

#[test]
fn a_file_that_both_add_has_an_empty_base() {
    let repository = Repository::new(&[]);
    repository.commit("side", &[("new.imp", "out[0] := 1;\n")]);
    repository.commit("main", &[("new.imp", "out[1] := 2;\n")]).with_driver().git("merge side");
    assert_eq!(repository.read("new.imp"), "out[1] := 2;\nout[0] := 1;\n");
    repository.check(&[]).exits(0).says("absent in base");
}

#[test]
fn renames_are_followed() {
    for options in ["", "--no-commit"] {
        let repository = Repository::new(&[("old.imp", BASE)]);
        repository.git("mv old.imp new.imp");
        repository.commit("main", &[("new.imp", &with_fix_before("rate := "))]);
        repository.commit("side", &[("old.imp", &with_fix_before("out[0]"))]);
        repository.git(&format!("merge main {options}"));
        assert_eq!(repository.verdicts(1), ["new.imp conflict"]);
        repository.check(&[]).says("named old.imp in base");
    }
    let repository = Repository::duplicate_fix("old.imp", "--no-commit");
    repository.git("mv old.imp moved.imp");
    assert_eq!(repository.verdicts(1), ["moved.imp conflict"]);
}

#[cfg(unix)]
#[test]
fn odd_file_names_are_read_and_shown_safely() {
    let name = "-a \"b\"\t\n*é\x1b[2J:.imp";
    for options in ["", "--no-commit"] {
        let repository = Repository::duplicate_fix(name, options);
        assert_eq!(repository.verdicts(1), [format!("{name} conflict")]);
        assert!(!repository.check(&[]).stdout.contains('\x1b'));
    }
}

#[test]
fn what_is_not_a_merge_of_two_is_refused_with_the_reason() {
    let nowhere = Repository(Sandbox::with(&[]));
    nowhere.check(&[]).exits(2).says("no git repository");
    let repository = Repository::new(&[("p.imp", BASE)]);
    repository.check(&[]).exits(2).says("`HEAD` is not a merge commit");
    assert_eq!(repository.check(&["nope", "--format=json"]).exits(2).json()["verdict"], "error");
    repository.git("branch third");
    for branch in ["side", "third", "main"] {
        repository.commit(branch, &[(branch, "")]);
    }
    repository.git("merge --no-commit side third");
    repository.check(&[]).exits(2).says("the merge in progress is an octopus merge of 3 parents");
    repository.commit("main", &[]).check(&[]).exits(2).says("`HEAD` is an octopus merge");
}

#[test]
fn a_shallow_clone_is_told_what_it_lacks() {
    let repository = Repository::duplicate_fix("total.imp", "");
    for (depth, status, words) in
        [(1, 2, "the parents of"), (2, 2, "the merge base"), (3, 1, "lost-change")]
    {
        repository.git(&format!("clone -q --no-local --depth {depth} . clone-{depth}"));
        repository.check_in(&format!("clone-{depth}"), &[]).exits(status).says(words);
    }
}

#[test]
fn several_merge_bases_or_none_are_pointed_out() {
    let repository = Repository::new(&[("p.imp", BASE)]);
    repository.commit("side", &[("s", "")]).commit("main", &[("m", "")]).git("merge side");
    repository.git("checkout -q side");
    repository.git("merge main~");
    repository.git("merge main");
    repository.check(&[]).exits(0).says("there are 2 merge bases");

    repository.git("checkout -q --orphan unrelated");
    repository.commit("unrelated", &[]).git("merge --allow-unrelated-histories main");
    repository.check(&[]).exits(0).says("no common ancestor");
}

#[test]
fn the_driver_repairs_a_merge_that_git_gets_wrong() {
    let repository = Repository::duplicate_fix("total.imp", "--no-commit");
    repository.git("merge --abort");
    repository.with_driver().git("merge side").says("b:total.imp");
    assert_eq!(repository.read("total.imp").matches("x++").count(), 1);
    assert_eq!(repository.verdicts(0), ["total.imp verified"]);
}

#[test]
fn the_driver_leaves_markers_when_it_has_no_merge() {
    for ours in ["out[0] := 2;\n", "out[0] := 2 oops\n"] {
        let repository = Repository::new(&[("p.imp", "out[0] := 0;\n")]);
        repository
            .commit("side", &[("p.imp", "out[0] := 1;\n")])
            .commit("main", &[("p.imp", ours)]);
        repository.with_driver().try_git("merge side").exits(1);
        assert_eq!(repository.git("status --short").stdout, "UU p.imp\n");
        let left = repository.read("p.imp");
        assert!(
            ["<<<<<<<", ours, "out[0] := 1;\n"].iter().all(|part| left.contains(part)),
            "{left}"
        );
    }
}
