//! The total claim against the interpreter, on generated merges that can hang.
//!
//! It takes the same settings as the differential test, and runs with it.

use std::time::Duration;

use fastrand::Rng;
use rayon::prelude::*;

use super::differential::setting;
use super::{generate, oracle};
use crate::certificate::Certificate;
use crate::core::Program;
use crate::kernel::{self, Halt, Kernel, Settings, check_total};
use crate::lang::int::Int;
use crate::lang::interp::Input;
use crate::lang::scenario::Scenario;
use crate::solver;
use crate::verify::{Options, Verdict, check_refutation, verify};

/// A run that ends on a small input takes far fewer steps than the second. The first is a sieve.
const FUEL: [u64; 2] = [400, 20_000];

/// Each `$k` is filled with one of the choices at position `k`.
const TEMPLATES: [(&str, &[&[&str]]); 3] = [
    (
        "$0 i := $1; while ($2) { $3 $4 } $5",
        &[
            GUARDS,
            &["0", "0", "1", "d"],
            &["i < n", "i < n", "i != n", "i <= n", "i < n && v[i] != 2", "i < 3"],
            &[
                "",
                "",
                "if (v[i] == 1) { continue; }",
                "if (v[i] == 1) { break; }",
                "assume i != 2;",
                "if (v[i] == 1) { i++; continue; }",
                "assert i != 3;",
            ],
            &["i++;", "i++;", "i += 2;", "i += d;", "i := (i + 1) % 4;", "i++; n -= d;"],
            LAST_STATEMENTS,
        ],
    ),
    (
        "$0 i := n; while ($1) { j := 0; while ($2) { $3 } $4 } $5",
        &[
            GUARDS,
            &["i > 0", "i > 0", "i != 0", "i > d"],
            &["j < i", "j < d", "j != d", "j < 2"],
            &["j++;", "j++;", "j += 2;", "j += d;", "j++; if (v[j] == 1) { i--; }"],
            &["i--;", "i--;", "i -= j;", "i := i / 2;", "if (v[i] != 1) { i--; }"],
            LAST_STATEMENTS,
        ],
    ),
    (
        "proc down(k) { if ($1) { return 0; } $2 var r := down($3); return r + 1; } $0 i := down($4); $5",
        &[
            GUARDS,
            &["k <= 0", "k <= 0", "k == 0", "k < d"],
            &["", "", "assume k != 2;", "calls++;", "assert k != 3;"],
            &["k - 1", "k - 1", "k - 2", "k - d", "k / 2"],
            &["n", "n", "n + d", "n < 0 ? 0 : n"],
            LAST_STATEMENTS,
        ],
    ),
];
const GUARDS: &[&str] = &[
    "",
    "",
    "assume n >= 0;",
    "assume d > 0;",
    "if (d <= 0) { return 7; }",
    "if (n < 0) { n := 0; }",
    "assert n >= 0;",
];
const LAST_STATEMENTS: &[&str] = &[
    "out[0] := 1;",
    "out[0] := 1;",
    "out[0] := 1; out[1] := d;",
    "out[0] := 1; assume n != 4;",
    "out[0] := i;",
];

/// Each variant makes other choices in a place or two. The merge has both, and now and then its own.
fn scenario(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let (template, choices) = TEMPLATES[seed as usize % TEMPLATES.len()];
    let mut edits = |count: std::ops::RangeInclusive<usize>| -> Vec<(usize, &str)> {
        let places = Vec::from_iter((0..rng.usize(count)).map(|_| rng.usize(..choices.len())));
        places.into_iter().map(|at| (at, choices[at][rng.usize(..choices[at].len())])).collect()
    };
    let (of_base, of_a, of_b) = (edits(0..=4), edits(1..=2), edits(1..=2));
    let own = edits(0..=1).into_iter().filter(|_| seed.is_multiple_of(2));
    let of_merge = of_a.iter().chain(&of_b).copied().chain(own).collect();
    generate::merge_file(&[Vec::new(), of_a, of_b, of_merge].map(|edits| {
        (0..choices.len()).fold(format!("{template}\n"), |text, at| {
            let chosen = of_base.iter().chain(&edits).rfind(|edit| edit.0 == at);
            text.replace(&format!("${at}"), chosen.map_or(choices[at][0], |edit| edit.1))
        })
    }))
}

fn inputs() -> Vec<Input> {
    let scalars = (-2..=5).flat_map(|n| (-1..=2).flat_map(move |d| [(n, d); 2]));
    let with = |((n, d), mut input): ((i64, i64), Input)| {
        input.set_scalar("n".into(), Int::small(n));
        input.set_scalar("d".into(), Int::small(d));
        input
    };
    scalars.zip(oracle::small_inputs()).map(with).collect()
}

/// The verdict, or what is wrong with it. Its certificate is printed, read and checked afresh.
fn judge(text: &str, inputs: &[Input], options: &Options) -> Result<&'static str, String> {
    let scenario = Scenario::parse("generated.merge", text).map_err(|error| error.to_string())?;
    let outcome = verify(&scenario, options).map_err(|error| error.to_string())?;
    let is_broken_by =
        |input: &Input| FUEL.iter().all(|&fuel| oracle::is_not_total(&scenario, input, fuel));
    let (program, timeout) = (Program::of(&scenario), 10 * options.timeout);
    let settings = Settings { solver: options.solver.clone(), timeout, ..Settings::default() };
    let kernel = &mut Kernel::new(&program, &settings);
    let read = |it: &Certificate| {
        Certificate::parse("generated.proof", it.to_string()).map_err(|e| e.to_string())
    };
    let (name, checked) = match outcome.verdict() {
        Verdict::Verified(proof) => match inputs.iter().find(|input| is_broken_by(input)) {
            Some(input) => return Err(format!("total, though not on {input:?}")),
            None => ("holds", check_total(kernel, &read(proof.certificate())?).map(drop)),
        },
        Verdict::Conflict(conflict) => match conflict.refutation() {
            None => ("conflict", Ok(())),
            Some(_) if !is_broken_by(conflict.input()) => {
                return Err("its input shows nothing".into());
            }
            Some(refutation) => ("broken", check_refutation(kernel, &read(&refutation)?).map(drop)),
        },
        Verdict::Unknown(_) => ("unknown", Ok(())),
    };
    match checked {
        Ok(()) | Err(kernel::Error::Halted(Halt::OutOfTime)) => Ok(name),
        Err(error) => Err(format!("its certificate is refused: {error}")),
    }
}

#[test]
fn differential_test_of_the_total_claim() {
    let first: u64 = setting("MERGEPROOF_FIRST_SEED").unwrap_or(0);
    let seeds = Vec::from_iter(first..first + setting("MERGEPROOF_SCENARIOS").unwrap_or(36));
    let timeout = Duration::from_secs_f64(setting("MERGEPROOF_SECONDS").unwrap_or(3.0));
    let options =
        Options { timeout, total: true, solver: solver::for_tests(), ..Options::default() };
    let inputs = inputs();
    let run = |&seed: &u64| {
        let text = scenario(seed);
        let verdict = judge(&text, &inputs, &options);
        if verdict == Ok("unknown") {
            println!("seed {seed} is undecided\n{text}");
        }
        verdict.unwrap_or_else(|fault| panic!("seed {seed}: {fault}\n{text}"))
    };
    let verdicts: Vec<&str> = seeds.par_iter().with_max_len(1).map(run).collect();
    for name in ["holds", "broken", "conflict", "unknown"] {
        let count = verdicts.iter().filter(|&&verdict| verdict == name).count();
        println!("{count} {name}");
        let is_tested = count >= seeds.len() / 20 || matches!(name, "conflict" | "unknown");
        assert!(is_tested, "too few are {name} for that to be tested");
    }
}
