//! Clones that lack some of the history, or some of the files.

use super::repository::{BASE, Repository, with_fix_before};
use crate::support::Finished;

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
fn a_shallow_clone_that_sees_only_an_older_base_is_refused() {
    let repository = Repository::new(&[("p.imp", BASE)]);
    for old in ["old-main", "old-side"] {
        repository.git(&format!("branch {old} main"));
        repository.commit(old, &[(old, "")]);
    }
    repository.commit("main", &[("p.imp", &with_fix_before("y := "))]).git("branch -f side");
    repository.commit("side", &[("p.imp", BASE)]);
    for branch in ["side", "main"] {
        (0..5).for_each(|_| _ = repository.commit(branch, &[]));
        repository.git(&format!("merge old-{branch}"));
    }
    repository.git("merge -s ours side");
    repository.check(&[]).exits(1).says("loses B's change");
    for (depth, status, words) in [(4, 2, "may hide the true merge base"), (9, 1, "loses B's")] {
        repository.git(&format!("clone -q --no-local --depth {depth} . clone-{depth}"));
        repository.check_in(&format!("clone-{depth}"), &[]).exits(status).says(words);
    }
}

#[cfg(unix)]
#[test]
fn a_partial_clone_is_told_how_to_fetch_what_it_lacks() {
    let repository = Repository::duplicate_fix("total.imp", "");
    repository.git("config uploadpack.allowFilter true");
    for (clone, filter) in [("no-blobs", "blob:none"), ("no-trees", "tree:0")] {
        repository.git(&format!("clone -q --no-local --filter={filter} . {clone}"));
        let refusal = repository.check_in(clone, &[]).exits(2).says("this partial clone lacks");
        let advice = refusal.stderr.split('`').nth(1).unwrap();
        let mut shell = repository.command("sh");
        Finished::of(shell.current_dir(repository.0.path(clone)).args(["-c", advice])).exits(0);
        repository.check_in(clone, &[]).exits(1).says("lost-change");
    }
}
