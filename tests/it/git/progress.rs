//! `mergeproof git` while git is in the middle of something.

use serde_json::json;

use super::repository::{BASE, Repository, with_fix_before};
use crate::support::{BINARY, Finished};

/// Both branches add one fix, and `HEAD` is an older merge that is right. With `clash`, another
/// file makes git stop.
fn before_a_wrong_merge(clash: bool) -> Repository {
    let repository = Repository::new(&[("p.imp", BASE), ("notes", "")]);
    repository.git("branch older");
    repository.commit("older", &[("other", "")]);
    let notes = if clash { "side" } else { "" };
    repository.commit("side", &[("p.imp", &with_fix_before("out[0]")), ("notes", notes)]);
    repository.commit("main", &[("p.imp", &with_fix_before("rate := ")), ("notes", "main")]);
    repository.git("merge older");
    repository.check(&[]).exits(0);
    repository
}

#[track_caller]
fn is_a_conflict_until_mended(repository: &Repository, operation: &str, commits: [&str; 3]) {
    let report = repository.check(&["--format=json"]).exits(1).json();
    let [base, a, b] = commits.map(|name| repository.id(name));
    assert_eq!(report["operation"], operation);
    assert_eq!(report["commits"], json!({ "base": base, "a": a, "b": b, "merge": null }));
    repository.0.write("p.imp", with_fix_before("y := "));
    repository.check(&[]).exits(0).says("in progress").says("1 .imp file to verify");
}

#[test]
fn a_squash_merge_is_verified() {
    for clash in [false, true] {
        let repository = before_a_wrong_merge(clash);
        repository.commit("side", &[]).git("checkout -q main");
        repository.try_git("merge --squash side");
        is_a_conflict_until_mended(&repository, "squash", ["side~2", "main", "side"]);
        repository.check(&["HEAD"]).exits(0);
    }
}

#[test]
fn a_cherry_pick_is_verified_also_in_a_linked_working_tree() {
    let repository = before_a_wrong_merge(true);
    repository.git("worktree add -q --detach linked");
    repository.try_git("-C linked cherry-pick side").exits(1);
    repository.check_in("linked", &[]).exits(1).says("the cherry-pick in progress");
    repository.check(&[]).exits(0);
    repository.try_git("cherry-pick side").exits(1);
    is_a_conflict_until_mended(&repository, "cherry-pick", ["side~", "main", "side"]);
}

#[test]
fn a_revert_is_verified_also_of_a_merge() {
    for mainline in ["", "-m 1"] {
        let repository = Repository::new(&[("p.imp", &with_fix_before("out[0]"))]);
        if mainline.is_empty() {
            repository.commit("main", &[("p.imp", BASE)]);
        } else {
            repository.commit("side", &[("p.imp", BASE)]).commit("main", &[]).git("merge side");
        }
        repository.commit("main", &[("p.imp", &with_fix_before("rate := "))]);
        repository.git(&format!("revert --no-commit {mainline} main~"));
        is_a_conflict_until_mended(&repository, "revert", ["main~", "main", "main~2"]);
    }
}

#[test]
fn a_rebase_step_that_stops_is_verified_until_it_is_committed() {
    for backend in ["--merge", "--apply"] {
        let repository = before_a_wrong_merge(true);
        repository.try_git(&format!("rebase {backend} main side")).exits(1);
        is_a_conflict_until_mended(&repository, "rebase", ["side~", "main", "side"]);
        repository.git("commit -qam resolved");
        repository.check(&[]).exits(2).says("committed already");
    }
}

#[cfg(unix)]
#[test]
fn a_rebase_step_that_is_being_edited_is_verified() {
    for clash in [false, true] {
        let repository = before_a_wrong_merge(clash);
        let mut git = repository.command("git");
        git.env("GIT_SEQUENCE_EDITOR", "sed -i.old s/^pick/edit/");
        Finished::of(git.args(["rebase", "-i", "main", "side"]));
        is_a_conflict_until_mended(&repository, "rebase", ["side~", "main", "side"]);
    }
}

#[test]
fn a_rebase_can_check_each_step_with_exec() {
    let repository = before_a_wrong_merge(false);
    let command = format!("'{BINARY}' git");
    let mut git = repository.command("git");
    Finished::of(git.args(["rebase", "--exec", &command, "main", "side"]))
        .exits(1)
        .says("lost-change");
    is_a_conflict_until_mended(&repository, "rebase", ["side~", "main", "side"]);
    repository.git("reset -q --hard main");
    repository.check(&[]).exits(2).says("not a copy");
}

/// The hook writes to `.git/report`.
#[cfg(unix)]
fn check_from_hook(repository: &Repository, hook: &str) {
    use std::os::unix::fs::PermissionsExt;
    let hook = format!(".git/hooks/{hook}");
    repository.0.write(&hook, format!("#!/bin/sh\nexec '{BINARY}' git >.git/report 2>&1\n"));
    std::fs::set_permissions(repository.0.path(&hook), PermissionsExt::from_mode(0o755)).unwrap();
}

#[cfg(unix)]
#[test]
fn a_cherry_pick_is_verified_before_its_commit_and_not_against_itself_after() {
    for (hook, words) in [("prepare-commit-msg", "lost-change"), ("post-commit", "error: ")] {
        let repository = before_a_wrong_merge(false);
        check_from_hook(&repository, hook);
        repository.try_git("cherry-pick side");
        let report = repository.read(".git/report");
        assert!(report.contains(words), "{report}");
    }
}

#[cfg(unix)]
#[test]
fn a_hook_gets_the_verdict_on_the_merge_that_git_is_making() {
    for (hook, status, heading) in
        [("pre-merge-commit", 1, "the merge in progress ("), ("post-merge", 0, "merge ")]
    {
        let repository = before_a_wrong_merge(false);
        repository.commit("main", &[("unrelated.imp", BASE)]);
        repository.0.write("unrelated.imp", "not yet a program");
        check_from_hook(&repository, hook);
        repository.try_git("merge side").exits(status);
        let report = repository.read(".git/report");
        assert!(report.starts_with(heading) && report.contains("lost-change"), "{report}");
        assert!(!report.contains("unrelated.imp"), "{report}");
    }
}

#[test]
fn what_git_does_not_record_is_refused_rather_than_answered_for_head() {
    for (commands, words) in [
        (&["cherry-pick --no-commit side"][..], "without recording"),
        (
            &[
                "checkout -q side~",
                "checkout side -- notes",
                "stash",
                "checkout -q main",
                "stash pop",
            ],
            "without recording",
        ),
        (&["format-patch -1 side --output=.git/patch", "am .git/patch"], "`git am`"),
        (&["checkout -q side", "cherry-pick -m 2 main"], "which parent"),
    ] {
        let repository = before_a_wrong_merge(true);
        commands.iter().for_each(|command| _ = repository.try_git(command));
        repository.check(&[]).exits(2).says(words);
        repository.check(&["main"]).exits(0);
    }
    let repository = before_a_wrong_merge(false);
    repository.git("branch third side~");
    repository.commit("third", &[("third", "")]).git("checkout -q main");
    repository.git("merge --squash side third");
    repository.check(&[]).exits(2).says("not of one branch");
}

#[test]
fn ordinary_staged_work_leaves_head_as_the_subject() {
    let repository = before_a_wrong_merge(false);
    repository.0.write("p.imp", BASE);
    repository.git("add p.imp");
    let report = repository.check(&["--format=json"]).exits(0).json();
    assert_eq!(report["commits"]["merge"], repository.id("HEAD"));
}
