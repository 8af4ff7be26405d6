//! `--stable`, and the names of saved queries.

use std::fs;

use crate::scenarios::{OUT_OF_REACH, RESPELLED, TWICE};
use crate::support::{Finished, Sandbox, project_path};

#[test]
fn no_format_has_times_counts_or_absolute_paths() {
    let sandbox = Sandbox::with(&[("suite/twice.merge", TWICE), ("suite/s.merge", RESPELLED)]);
    let root = sandbox.path("suite");
    for (command, formats) in
        [("verify", &["human", "json"][..]), ("test", &["human", "json", "csv"])]
    {
        for format in formats {
            let path = if command == "test" { root.clone() } else { root.join("twice.merge") };
            let mut run = sandbox.command(&[command, "--stable", "--format", format]);
            let text = Finished::of(run.arg(path)).says("suite/twice.merge").stdout;
            for word in ["milliseconds", " ms ", "queries", "query_bytes", "/suite"] {
                assert!(!text.contains(word), "{word} in {text}");
            }
        }
    }
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let sandbox = Sandbox::with(&[]);
    let run = |jobs| {
        let mut test = sandbox.command(&["test", "--stable", "--explain", "--format=json", jobs]);
        Finished::of(test.arg(project_path("examples/paper"))).exits(0).stdout
    };
    assert_eq!(run("-j1"), run("-j7"));
}

#[test]
fn the_same_thread_wins_each_race() {
    let sandbox = Sandbox::with(&[]);
    for name in ["reorder-brighten-by-columns", "split-sum-from-both-ends"] {
        let path = project_path("tests/scenarios/frontier").join(name).with_extension("merge");
        let run = || {
            let mut verify = sandbox.command(&["verify", "--stable", "--proof=-", "--timeout=120"]);
            Finished::of(verify.arg(&path)).exits(0).stdout
        };
        let (alone, (first, second)) = (run(), rayon::join(run, run));
        assert_eq!([&first, &second], [&alone; 2]);
    }
}

#[test]
fn a_report_at_the_time_limit_does_not_tell_how_far_the_search_got() {
    let sandbox = Sandbox::with(&[("s.merge", OUT_OF_REACH)]);
    let run =
        |limit| sandbox.run(&["verify", "s.merge", "--stable", "--explain", limit]).exits(3).stdout;
    assert_eq!(run("--timeout=0"), run("--timeout=0.3"));
}

/// A solver that is slow to start overruns the effort of its first query, as on a busy machine.
#[cfg(unix)]
#[test]
fn a_slow_solver_gives_the_report_of_a_quick_one() {
    use std::os::unix::fs::PermissionsExt;

    let sandbox = Sandbox::with(&[("s.merge", RESPELLED)]);
    let solver = crate::support::solver_path();
    let slow = format!("./slow-{}", solver.file_name().unwrap().display());
    let script = format!(
        "#!/bin/sh\n[ -e started ] || {{ touch started; sleep 60; }}\nexec '{}' \"$@\"\n",
        solver.display()
    );
    sandbox.write(&slow, script);
    fs::set_permissions(sandbox.path(&slow), fs::Permissions::from_mode(0o755)).unwrap();
    let verify = ["verify", "s.merge", "--stable", "--explain", "--format=json"];
    let slowly = sandbox.run(&[&verify[..], &["--solver", &slow, "--emit-smt=q"]].concat());
    assert_eq!(slowly.exits(0).stdout, sandbox.run(&verify).exits(0).stdout);
    assert!(sandbox.path("q/second-run").is_dir());
}

#[cfg(unix)]
#[test]
fn a_slow_second_solver_does_not_change_the_proof() {
    use std::os::unix::fs::PermissionsExt;

    let scenario = project_path("tests/scenarios/relational/chain-contains-then-index.merge");
    let sandbox = Sandbox::with(&[("s.merge", &fs::read_to_string(scenario).unwrap())]);
    let solver = crate::support::solver_path();
    let slow = format!("./slow-{}", solver.file_name().unwrap().display());
    let script =
        format!("#!/bin/sh\nmkdir first 2>&- || sleep 1\nexec '{}' \"$@\"\n", solver.display());
    sandbox.write(&slow, script);
    fs::set_permissions(sandbox.path(&slow), fs::Permissions::from_mode(0o755)).unwrap();
    let verify = ["verify", "s.merge", "--stable", "--proof=-", "--timeout=120"];
    let slowly = sandbox.run(&[&verify[..], &["--solver", &slow]].concat());
    assert_eq!(slowly.exits(0).stdout, sandbox.run(&verify).exits(0).stdout);
}

#[test]
fn a_saved_query_is_named_after_its_obligation() {
    let sandbox = Sandbox::with(&[]);
    let mut verify = sandbox.command(&["verify", "--strategy=compositional", "--emit-smt=q"]);
    Finished::of(verify.arg(project_path("examples/paper/trigger-actions.merge"))).exits(0);
    let files = fs::read_dir(sandbox.path("q")).unwrap();
    let mut names: Vec<_> =
        files.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    let (first, last) = (&names[0], &names[names.len() - 1]);
    assert!(first.starts_with("query-0001-conflict-free-for-"), "{names:?}");
    assert!(first.ends_with("-guess-loops-1-consecution.smt2"), "{names:?}");
    assert!(last.ends_with("-postcondition.smt2") && !last.contains("guess"), "{names:?}");
}
