//! `mergeproof git` and the merge driver, against real git.

mod clones;
mod driver;
mod progress;
mod repository;

use std::fs;

use serde_json::json;

use self::repository::{BASE, Repository, contents, with_fix_before};
use crate::support::{Sandbox, snapshot};

#[test]
fn a_clean_merge_commit_that_is_wrong_is_a_conflict() {
    let repository = Repository::duplicate_fix("total.imp", "");
    snapshot("git/conflict", &repository.check(&[]).exits(1).stdout);
    repository.check_in(".git", &[]).exits(1);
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
fn renames_are_followed_past_the_limit_of_a_diff() {
    let other = |name: &str| format!("// {name}\n").repeat(9);
    let repository =
        Repository::new(&[("old.imp", BASE), ("p.txt", &other("p")), ("q.txt", &other("q"))]);
    repository.git("config diff.renameLimit 1");
    repository.git("config merge.renameLimit 100");
    repository.git("rm -q old.imp p.txt q.txt");
    repository.commit("main", &[("new.imp", &with_fix_before("rate := ")), ("r.txt", &other("r"))]);
    repository.commit("side", &[("old.imp", &with_fix_before("out[0]"))]).git("merge main");
    assert_eq!(repository.verdicts(1), ["new.imp conflict"]);
    repository.check(&[]).says("named old.imp in base").says("both A and B");
}

#[cfg(unix)]
#[test]
fn files_are_read_as_a_checkout_would_give_them() {
    for options in ["", "--no-commit"] {
        let repository = Repository::new(&[]);
        repository
            .configure("filter.secret.clean", "grep -v debug | tr 'a-z:' 'n-za-m#' | sed 's/^/!/'");
        repository.configure("filter.secret.smudge", "sed 's/^!//' | tr 'a-z#' 'n-za-m:'");
        repository.commit("main", &[(".gitattributes", "*.imp filter=secret\n"), ("p.imp", BASE)]);
        repository.git("branch -f side");
        repository.commit("side", &[("p.imp", &format!("{BASE}out[1] := 1;\n"))]);
        repository.commit("main", &[("p.imp", &with_fix_before("rate := "))]);
        repository.git(&format!("merge side {options}"));
        assert!(repository.git("cat-file blob HEAD:p.imp").stdout.contains("!engr #= 3;"));
        repository.0.write("p.imp", repository.read("p.imp") + "out[9] := debug; \n// unstaged\n");
        let before = contents(&repository.0.path(""));
        assert_eq!(repository.verdicts(0), ["p.imp verified"]);
        assert!(before == contents(&repository.0.path("")), "the repository has changed");
    }
}

#[test]
fn many_files_keep_their_own_contents_and_their_order() {
    let names: Vec<_> = (0..300).map(|n| format!("{n:03}.imp")).collect();
    let repository = Repository::new(&[]);
    names.iter().for_each(|name| repository.0.write(name, BASE));
    repository.commit("main", &[]).git("branch -f side");
    repository.commit("side", &[]).commit("main", &[]).git("merge --no-commit --no-ff side");
    let is_wrong = |n: usize| n % 7 == 3;
    for (n, name) in names.iter().enumerate() {
        let text = if is_wrong(n) { with_fix_before("y := ") } else { BASE.to_owned() };
        repository.0.write(name, text + &"// more than a pipe holds\n".repeat(n + 1));
    }
    let verdict = |n| format!("{n:03}.imp {}", if is_wrong(n) { "conflict" } else { "verified" });
    assert_eq!(repository.verdicts(1), (0..300).map(verdict).collect::<Vec<_>>());
}
