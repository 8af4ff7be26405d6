//! Permutations, joins and chases that the kernel accepts, held against the interpreter.

use fastrand::Rng;

use super::{Subject, kernel};
use crate::certificate::{
    Chase, Claim, Formula, Leaf, Lemma, LoopName, Pairing, Permutation, Relation, Reshape, Rule,
};
use crate::kernel::Product;
use crate::lang::budget::Deadline;
use crate::lang::version::Version::{Base, Merge};
use crate::testing::generate::merge_file;

/// The first choice in three cases of four, since one odd part is enough to be refused.
fn mostly<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[if random.u8(..4) > 0 { 0 } else { random.usize(..choices.len()) }]
}

fn work(random: &mut Rng) -> String {
    let mut statement = || {
        let places =
            ["v[i]", "v[j]", "t[i][j]", "t[i - 1][j + 1]", "t[i][j - 1]", "v[i + 1]", "x", "y"];
        let [target, source] = [(); 2].map(|()| places[random.usize(..places.len())]);
        let (target, update) = (mostly(random, &[target, target, "j", "n"]), random.bool());
        let value = mostly(random, &["f(i, j)", source, source, "e"]);
        let assignment = format!("{target} {} {value};", if update { "+=" } else { ":=" });
        if random.u8(..5) == 0 { format!("if (g(i, j)) {{ {assignment} }}") } else { assignment }
    };
    format!("{} {}", statement(), statement())
}

fn header(random: &mut Rng, own: &str) -> String {
    let start = mostly(random, &["0", "1", "i", "j", "x"]);
    let bound = mostly(random, &[if own == "i" { "n" } else { "m" }, "i", "e", "v[0]", "3"]);
    format!("for ({own} := {start}; {own} < {bound}; {own} += {})", mostly(random, &["1", "2"]))
}

fn between(random: &mut Rng) -> &'static str {
    mostly(random, &["", "e := i + 1;", "e := m;", "x := 0;", "e := j;", "y := v[1];"])
}

fn subject(code: &str) -> Subject {
    Subject::of(&format!(
        "observe i, j, e, x, y, v, t;\n{}",
        merge_file(&[(); 4].map(|()| code.to_owned()))
    ))
}

#[test]
fn a_permutation_that_is_accepted_keeps_every_variable() {
    let mut accepted = [0, 0];
    for seed in 0..400 {
        let (random, is_nest) = (&mut Rng::with_seed(seed), seed % 2 == 0);
        let (outer, gap) = (header(random, "i"), between(random));
        let (code, how) = if is_nest {
            let inner = header(random, "j");
            (
                format!("{outer} {{ {gap} {inner} {{ {} }} }}", work(random)),
                Permutation::Interchange,
            )
        } else {
            let (own, first) = (mostly(random, &["i", "j"]), work(random));
            let second = header(random, own);
            (
                format!("{outer} {{ {first} }} {gap} {second} {{ {} }}", work(random)),
                Permutation::Fuse,
            )
        };
        let subject =
            subject(&format!("{code} e += 0; x += 0; y += 0; j += 0; v[x] += 0; t[x][y] += 0;"));
        let step = |version| Rule::Permute(LoopName { version, number: 1, copy: 1 }, how);
        let claims = vec![Claim::new(Relation::Equal(Base, Merge), Vec::new())];
        let lemma = Lemma::new(claims, vec![step(Base), step(Merge)], Leaf::Identical);
        let mut kernel = kernel(&subject.program);
        if kernel.accept(&lemma).is_ok() {
            accepted[usize::from(is_nest)] += 1;
            let goal = kernel.subgoal(&lemma.claims, &lemma.steps).unwrap();
            for seen in subject.finished(12) {
                subject.assert_computes(
                    &seen,
                    &goal.names,
                    &goal.code[0],
                    &[Base],
                    &subject.program.outputs,
                );
            }
        }
    }
    assert!(accepted.iter().all(|&count| count >= 10), "{accepted:?}");
}

#[test]
fn a_join_that_is_accepted_keeps_every_variable() {
    let mut accepted = 0;
    for seed in 0..300 {
        let random = &mut Rng::with_seed(seed);
        let [first, second] = [("x", "n"), ("y", "m")].map(|(own, bound)| {
            let local = mostly(random, &["e := i;", "", "if (g(i, i)) { e := 1; }", "e += 1;"]);
            let read = mostly(random, &["i", "e", "x", "v[i]"]);
            let code = format!(
                "for (i := 0; i < {bound}; i++) {{ {local} {own} := f({own}, {read}); }} {}",
                mostly(random, &["", "v[0] := i;", "assume i != 2;", "j := e;"])
            );
            (0..random.u8(..3)).fold(code, |code, _| {
                let cond = mostly(random, &[&format!("{own} > 0"), "n > m", "e"]).to_owned();
                match random.bool() {
                    true => format!("if ({cond}) {{ {own}--; {code} }} else {{ j := 1; }}"),
                    false => format!("if ({cond}) {{ {own} := 7; }} else {{ {code} {own}++; }}"),
                }
            })
        });
        let gap = between(random);
        let subject =
            subject(&format!("{first} {gap} {second} e += 0; j += 0; v[x] += 0; t[x][y] += 0;"));
        let step = Rule::Reshape(LoopName { version: Base, number: 1, copy: 1 }, Reshape::Join);
        let claims = [Claim::new(Relation::Equal(Base, Merge), Vec::new())];
        let Ok(goal) = kernel(&subject.program).subgoal(&claims, &[step]) else { continue };
        accepted += 1;
        for seen in subject.finished(12) {
            let outputs = &subject.program.outputs;
            subject.assert_computes(&seen, &goal.names, &goal.code[0], &[Base], outputs);
        }
    }
    assert!((100..280).contains(&accepted), "{accepted}");
}

#[test]
fn a_chase_that_is_accepted_keeps_every_variable() {
    let mut accepted = 0;
    for seed in 0..400 {
        let random = &mut Rng::with_seed(seed);
        let [first, second, third] = [(); 3].map(|()| work(random));
        let subject = subject(&format!(
            "for (i := 0; i < n; i++) {{ {first} }} e := 2 * e + x; y++;
             if (m > 1) {{ for (i := 0; i < m; i++) {{ {second} for (j := 0; j < 2; j++) {{ {third} }} }} }}
             v[x] += 0; t[x][y] += 0;"
        ));
        let mut names =
            Vec::from_iter((1..=3).flat_map(|number| {
                [Base, Merge].map(|version| LoopName { version, number, copy: 1 })
            }));
        random.shuffle(&mut names);
        let mut pairings = Vec::from_iter(names.iter().map(|&name| Pairing::of(vec![name])));
        let cond = Formula::parse(mostly(random, &["true", "i@base < i@merge"])).unwrap();
        let chase = Chase { chasing: names[random.usize(..6)], trips: random.usize(1..3), cond };
        pairings[random.usize(..6)].chases.push(chase);
        let claims = [Claim::new(Relation::Equal(Base, Merge), Vec::new())];
        let goal = kernel(&subject.program).subgoal(&claims, &[]).unwrap();
        let Ok(product) = Product::build(&goal, &pairings, Deadline::NEVER) else { continue };
        accepted += 1;
        for seen in subject.finished(8) {
            subject.assert_computes(
                &seen,
                product.names(),
                product.code(),
                &[Base, Merge],
                &subject.program.outputs,
            );
        }
    }
    assert!(accepted >= 40, "{accepted}");
}
