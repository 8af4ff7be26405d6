//! Whenever the driver succeeds, the merge has each variant's edits, and nothing else.
//!
//! Base's lines are all different, so the lines alone tell what became of an edit.

use std::collections::BTreeMap;

use fastrand::Rng;
use mergeproof::integrate::{Variants, merge};
use mergeproof::verify::Options;

use crate::support::for_tests;

const CASES: u64 = 500;
/// Lines that either variant may add, so that both sometimes do.
const COMMON: [&str; 4] = ["x++;", "seen := 1;", "// Checked.", "out[9] := y;"];

/// A line that has this number in it, as no other does. Outputs depend on only some such lines.
fn line(number: usize, rng: &mut Rng) -> String {
    let [target, source] = [(); 2].map(|()| ["x", "y", "u", "limit", "K"][rng.usize(..5)]);
    match rng.u8(..7) {
        0 => format!("// Note {number}."),
        1 | 2 => format!("out[{number}] := {source};"),
        3 => format!("{} += {number};", target.to_lowercase()),
        _ => format!("{} := {source} + {number};", target.to_lowercase()),
    }
}

fn base(rng: &mut Rng) -> Vec<String> {
    let mut lines: Vec<_> = (10..rng.usize(14..20)).map(|number| line(number, rng)).collect();
    let start = rng.usize(..lines.len());
    lines.insert(rng.usize(start + 1..=lines.len()), "}".to_owned());
    lines.insert(start, ["if (c > 0) {", "for (i := 0; i < 3; i++) {"][rng.usize(..2)].to_owned());
    lines.insert(0, "const K = 1;".to_owned());
    lines
}

/// Base with a few lines added, changed, removed or moved. New numbers start at `fresh`.
fn variant(base: &[String], fresh: usize, rng: &mut Rng) -> Vec<String> {
    let mut lines = base.to_vec();
    for number in fresh..fresh + rng.usize(1..4) {
        let (at, gap) = (rng.usize(1..lines.len()), rng.usize(1..lines.len()));
        let is_plain = !lines[at].contains(['{', '}']);
        match rng.u8(..9) {
            0 => lines[0] = format!("const K = {number};"),
            1 if is_plain => drop(lines.remove(at)),
            2 if is_plain => {
                let moved = lines.remove(at);
                lines.insert(gap, moved);
            }
            3 | 4 if is_plain => {
                lines[at] = lines[at].replace(';', &format!(" + {number};")).replace("++ +", " +=")
            }
            5 if !lines.iter().any(|line| line == COMMON[fresh / 1_000]) => {
                lines.insert(gap, COMMON[fresh / 1_000].to_owned());
            }
            _ => lines.insert(gap, line(number, rng)),
        }
    }
    lines
}

#[test]
fn a_merge_that_the_driver_gives_has_every_edit() {
    let mut options = Options::default();
    (options.solver, options.timeout) = (for_tests(), 12 * options.timeout);
    let (mut merged, mut duplicates) = (0, 0);
    for seed in 0..CASES {
        let rng = &mut Rng::with_seed(seed);
        let (base, fresh) = (base(rng), 1_000 * rng.usize(..COMMON.len()));
        let (a, b) = (variant(&base, fresh + 100, rng), variant(&base, fresh + 200, rng));
        let texts = [&base, &a, &b].map(|lines| lines.join("\n") + "\n");
        let variants = Variants::new(texts.each_ref().map(|text| ("file", text.as_str())));
        let integration = merge(&variants, &options).unwrap().keeping_every_edit();
        let Some(file) = integration.merged() else { continue };
        let result = str::from_utf8(file).unwrap();
        let context = format!("seed {seed}:\n{}\n{result}", texts.join("\n"));

        let mut counts = BTreeMap::<&str, [usize; 4]>::new();
        for (version, text) in [&texts[0], &texts[1], &texts[2], result].iter().enumerate() {
            text.lines().for_each(|line| counts.entry(line).or_default()[version] += 1);
        }
        for (line, [base, a, b, merge]) in counts {
            // What both add is there once.
            assert_eq!(merge, if a == base { b } else { a }, "`{line}` in {context}");
        }
        merged += 1;
        duplicates += integration.edits_left_out();
    }
    assert!(merged > CASES / 4 && duplicates > 0, "{merged} merged, {duplicates} duplicates");
}
