//! `install-driver`, and the driver under git.

use super::repository::{BASE, Repository, contents};
use crate::support::{BINARY, Finished, Sandbox};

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

#[test]
fn installing_twice_changes_nothing_and_keeps_what_was_there() {
    let repository = Repository::new(&[("deep/p.imp", BASE)]);
    repository.0.write(".git/info/attributes", "*.imp merge=mergeproof\n* merge=union");
    repository.configure("merge.mergeproof.driver", "mine %A");
    let install = || {
        let mut command = repository.command(BINARY);
        Finished::of(command.current_dir(repository.0.path("deep")).arg("install-driver")).exits(0)
    };
    install().says("merge.mergeproof.driver was: mine %A");
    let before = contents(&repository.0.path(""));
    assert!(!install().stdout.contains(" was: "));
    assert!(before == contents(&repository.0.path("")), "the repository has changed");
    assert!(repository.read(".git/info/attributes").contains("\n* merge=union\n"));
    repository.git("check-attr merge deep/p.imp").says("merge: mergeproof");
    assert_eq!(repository.git("status --short").stdout, "");

    let nowhere = Repository(Sandbox::with(&[]));
    Finished::of(nowhere.command(BINARY).arg("install-driver")).exits(2).says("no git repository");
}

#[test]
fn the_driver_is_named_plainly_when_it_is_on_the_path() {
    let repository = Repository::new(&[]);
    let (bin, rest) =
        (std::path::Path::new(BINARY).parent().unwrap(), std::env::var_os("PATH").unwrap());
    let path =
        std::env::join_paths([bin.to_owned()].into_iter().chain(std::env::split_paths(&rest)));
    Finished::of(repository.command(BINARY).env("PATH", path.unwrap()).arg("install-driver"))
        .exits(0);
    let driver = repository.git("config merge.mergeproof.driver").stdout;
    assert!(driver.starts_with("mergeproof merge %O %A %B -o %A "), "{driver}");
}

#[cfg(unix)]
#[test]
fn odd_paths_and_branch_names_reach_the_driver_as_text() {
    let (file, branch) = ("-it's $(touch ran) %A.imp", "it's$(touch${IFS}ran)");
    let repository = Repository::new(&[(file, "out[0] := 0;\n")]);
    let elsewhere = Sandbox::with(&[]);
    let program = elsewhere.path("it's 100%A");
    std::os::unix::fs::symlink(BINARY, &program).unwrap();
    mergeproof::git::install_driver(repository.0.path(""), program.to_str().unwrap()).unwrap();
    repository.git(&format!("branch {branch}"));
    repository
        .commit(branch, &[(file, "out[0] := 1;\n")])
        .commit("main", &[(file, "out[0] := 2;\n")]);
    repository.try_git(&format!("merge {branch}")).exits(1).says("no merge exists");
    let left = repository.read(file);
    // Before version 2.44, git gives a driver no labels.
    assert!(
        [branch, "theirs"].iter().any(|label| left.ends_with(&format!("> {label}\n"))),
        "{left}"
    );
    assert!(!repository.0.path("ran").exists());
}

#[test]
fn a_correction_survives_a_criss_cross_merge() {
    let program = |vat, rest: &[&str]| {
        format!("const VAT = {vat};\nnet := p;\nx := 0;\nout[0] := net;\n{}", rest.concat())
    };
    let (share, more) = ("out[1] := 100 - VAT;\n", "out[2] := q;\n");
    let repository = Repository::new(&[("p.imp", &program(20, &[]))]);
    repository.commit("side", &[("p.imp", &program(20, &[share]))]);
    repository.commit("main", &[("p.imp", &program(21, &[]))]).git("merge side");
    repository.git("checkout -q side");
    repository.git("merge main~");
    repository.commit("side", &[("p.imp", &program(20, &[share]))]);
    repository.commit("main", &[("p.imp", &program(21, &[share, more]))]);
    repository.with_driver().git("merge side");
    assert_eq!(repository.read("p.imp"), program(20, &[share, more]));
}

#[test]
fn merge_bases_that_conflict_stop_a_merge_only_if_the_sides_settled_them_differently() {
    let program = |rate, x, y| {
        format!("out[0] := {rate};\nskip;\nout[1] := {x};\nskip;\nskip;\nout[2] := {y};\n")
    };
    for (their_rate, has_recursive) in [(4, true), (4, false), (2, true), (2, false)] {
        let repository = Repository::new(&[("p.imp", &program(1, "0", "0"))]);
        repository.commit("side", &[("p.imp", &program(3, "0", "0"))]);
        repository
            .commit("main", &[("p.imp", &program(2, "0", "0"))])
            .try_git("merge side")
            .exits(1);
        repository.commit("main", &[("p.imp", &program(4, "x", "0"))]).git("checkout -q side");
        repository.try_git("merge main~").exits(1);
        repository.commit("side", &[("p.imp", &program(their_rate, "0", "y"))]).with_driver();
        if !has_recursive {
            repository.git("config --unset merge.mergeproof.recursive");
        }
        let merge = repository.try_git("merge main");
        if their_rate == 4 {
            merge.exits(0).says("verified");
            assert_eq!(repository.read("p.imp"), program(4, "x", "y"));
        } else {
            merge.exits(1);
            assert!(repository.read("p.imp").starts_with("<<<<<<<"));
        }
    }
}

#[test]
fn rerere_replays_a_resolution_also_beside_a_later_edit() {
    let program = |first, last| format!("out[0] := {first};\nskip;\nskip;\nout[1] := {last};\n");
    for (style, last) in [("merge", 0), ("merge", 7), ("diff3", 7)] {
        let repository = Repository::new(&[("p.imp", &program(1, 0))]);
        repository.with_driver().git("config rerere.enabled true");
        repository.configure("merge.conflictStyle", style);
        repository.commit("side", &[("p.imp", &program(2, 0))]);
        repository.commit("main", &[("p.imp", &program(3, 0))]).try_git("merge side").exits(1);
        repository.commit("main", &[("p.imp", &program(5, 0))]).git("reset -q --hard HEAD~");
        repository.commit("main", &[("p.imp", &program(3, last))]);
        repository.try_git("merge side").exits(1).says("previous resolution");
        assert_eq!(repository.read("p.imp"), program(5, last));
    }
}
