//! How often `mergeproof merge` and `git merge-file` give a right merge, where one is known to exist.

use std::collections::BTreeMap;
use std::fs;

use mergeproof::syntax::SourceProgram;

use crate::support::{Finished, Sandbox, project_path, snapshot};

const DIRECTORIES: [&str; 3] = ["examples/paper", "tests/scenarios/real", "tests/scenarios/wild"];
const FILES: [&str; 3] = ["base.imp", "a.imp", "b.imp"];

/// The text before the sections of a `.merge` file, and each section's name and blocks.
fn sections(text: &str) -> (String, Vec<(&str, Vec<&str>)>) {
    let (mut headers, mut sections) = (String::new(), Vec::<(_, Vec<_>)>::new());
    let (mut depth, mut start, mut offset) = (0, 0, 0);
    for line in text.split_inclusive('\n') {
        let code = line.split("//").next().unwrap();
        match code.split([' ', '{', '\n']).next().unwrap() {
            name @ ("shared" | "base" | "a" | "b" | "merge") if depth == 0 => {
                sections.push((name, Vec::new()))
            }
            _ if sections.is_empty() => headers += if code.trim().is_empty() { "" } else { line },
            _ => {}
        }
        for (at, brace) in code.match_indices(['{', '}']) {
            depth += if brace == "{" { 1 } else { -1 };
            match (brace, depth, sections.last_mut()) {
                ("{", 1, _) => start = offset + at + 1,
                ("}", 0, Some((_, blocks))) => blocks.push(&text[start..offset + at]),
                _ => {}
            }
        }
        offset += line.len();
    }
    (headers, sections)
}

/// Base, A and B as files. Whole programs keep their comments and layout, on which a textual
/// merge depends. Those in the paper's form get a line for each statement.
fn variants(text: &str) -> [String; 3] {
    let (headers, sections) = sections(text);
    let blocks =
        |wanted| sections.iter().find(|(name, _)| *name == wanted).map(|(_, blocks)| blocks);
    ["base", "a", "b"].map(|version| {
        let own = blocks(version).unwrap();
        let Some(shared) = blocks("shared") else {
            return format!("{headers}{}\n", own[0].trim_end());
        };
        let shared = shared[0].replace("<?HOLE?>", "<?>");
        let filled = own.iter().fold(shared, |program, entry| program.replacen("<?>", entry, 1));
        without_layout(&(headers.clone() + &filled))
    })
}

fn without_layout(text: &str) -> String {
    SourceProgram::parse("version", text).unwrap().to_string()
}

/// What git's merge is, and what ours is.
fn both_merges(texts: &[String; 3]) -> (&'static str, &'static str) {
    let sandbox = Sandbox::with(&[0, 1, 2].map(|v| (FILES[v], texts[v].as_str())));
    let verdict =
        |file| sandbox.run(&["verify", FILES[0], FILES[1], FILES[2], file, "--timeout=120"]).status;
    let textual = Finished::of(sandbox.program("git").args([
        "merge-file",
        "-p",
        FILES[1],
        FILES[0],
        FILES[2],
    ]));
    sandbox.write("git.imp", &textual.stdout);
    let gits = match (textual.status, verdict("git.imp")) {
        (Some(0), Some(0)) => "verified",
        (Some(0), Some(3)) => "unknown",
        (Some(0), _) => "wrong",
        _ => "conflicts",
    };
    let run = sandbox.run(&[
        "merge",
        FILES[0],
        FILES[1],
        FILES[2],
        "-o",
        "ours.imp",
        "--format=json",
        "--timeout=120",
    ]);
    let report = run.json();
    let Some(left_out) = report["left_out"].as_array() else {
        assert_eq!(report["verdict"], "unknown", "a right merge exists: {report:#}");
        return (gits, "stopped");
    };
    assert_eq!((run.status, verdict("ours.imp")), (Some(0), Some(0)));
    let is_duplicate = |edit: &serde_json::Value| {
        edit["message"].as_str().is_some_and(|why| why.ends_with("adds the same code"))
    };
    match &left_out[..] {
        [] => (gits, "every edit kept"),
        edits if edits.iter().all(is_duplicate) => (gits, "duplicate left out"),
        _ => (gits, "edit left out"),
    }
}

#[test]
fn each_known_merge_is_made_or_stopped_as_recorded() {
    let mut scenarios = Vec::new();
    for directory in DIRECTORIES {
        for entry in fs::read_dir(project_path(directory)).unwrap() {
            let path = entry.unwrap().path();
            let text = fs::read_to_string(&path).unwrap();
            let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
            scenarios.push((name, text.contains("// expect: verified"), variants(&text)));
        }
    }
    scenarios.sort();
    let programs = |texts: &[String; 3]| texts.each_ref().map(|text| without_layout(text));
    let solvable: Vec<_> =
        scenarios.iter().filter(|each| each.1).map(|each| programs(&each.2)).collect();
    scenarios.retain(|(_, _, texts)| solvable.contains(&programs(texts)));

    // A scenario and its twin usually have the very same base, A and B.
    let mut known = BTreeMap::new();
    let mut result =
        |texts: &[String; 3]| *known.entry(texts.clone()).or_insert_with(|| both_merges(texts));
    let results: Vec<_> = scenarios.iter().map(|(name, _, texts)| (name, result(texts))).collect();
    let row = |name: &str, gits: &str, ours: &str| format!("{name:48}{gits:16}{ours}\n");
    let mut table = row("scenario", "git merge-file", "mergeproof merge");
    table.extend(results.iter().map(|(name, (gits, ours))| row(name, gits, ours)));
    snapshot("merge/counts", &table);
}
