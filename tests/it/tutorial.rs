//! Runs the commands of `docs/tutorial.md`, and compares what they print.

use crate::support::{Sandbox, project_path};

/// Whether the lines are as shown, where a line `...` stands for any number of them.
fn fits(shown: &[&str], printed: &[&str]) -> bool {
    match shown.split_first() {
        None => printed.is_empty(),
        Some((first, rest)) if first.trim() == "..." => {
            (0..=printed.len()).any(|skipped| fits(rest, &printed[skipped..]))
        }
        Some((first, rest)) => printed.first() == Some(first) && fits(rest, &printed[1..]),
    }
}

/// A block that starts with `// NAME` is that file. In a `console` block, `$` starts a command.
fn follow(page: &str, sandbox: &Sandbox) -> usize {
    let mut commands = 0;
    for block in page.split("```").skip(1).step_by(2) {
        let (language, text) = block.split_once('\n').unwrap();
        if let Some((name, _)) = text.strip_prefix("// ").and_then(|rest| rest.split_once('\n')) {
            sandbox.write(name, text);
        }
        for session in text.split("$ mergeproof ").skip(1).filter(|_| language == "console") {
            let (command, shown) = session.split_once('\n').unwrap();
            let mut words = shlex::split(command).unwrap();
            words.extend(
                ["explain", "check"].contains(&&*words[0]).then(|| "--timeout=120".to_owned()),
            );
            let run = sandbox.run(&words.iter().map(String::as_str).collect::<Vec<_>>());
            let [shown, printed] =
                [shown, &run.stdout].map(|it| it.trim_end().lines().collect::<Vec<_>>());
            assert!(fits(&shown, &printed), "mergeproof {command}\n{}{}", run.stdout, run.stderr);
            commands += 1;
        }
    }
    commands
}

#[test]
fn the_tutorial_prints_what_it_shows() {
    let page = std::fs::read_to_string(project_path("docs/tutorial.md")).unwrap();
    assert_eq!(follow(&page, &Sandbox::with(&[])), page.matches("\n$ ").count());
}

#[test]
fn the_readmes_derivation_is_real() {
    let page = std::fs::read_to_string(project_path("README.md")).unwrap();
    let path = "examples/paper/trigger-actions.merge";
    let sandbox = Sandbox::with(&[(path, &std::fs::read_to_string(project_path(path)).unwrap())]);
    let block = page.split("```").find(|block| block.contains("$ mergeproof explain")).unwrap();
    assert_eq!(follow(&format!("```{block}```"), &sandbox), 1);
}

#[test]
fn only_a_line_of_dots_stands_for_other_lines() {
    assert!(fits(&["a", "  ...", "d"], &["a", "b", "c", "d"]));
    assert!(!fits(&["a", "d"], &["a", "b", "d"]) && !fits(&["...", "c"], &["a", "b"]));
}
