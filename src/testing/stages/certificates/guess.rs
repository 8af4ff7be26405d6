//! Random lemmas that speak of what a goal has, and that claim far too much.

use fastrand::Rng;

use crate::certificate::{
    Chase, Choice, Claim, Definition, Formula, Keep, Leaf, Lemma, LoopName, Pairing, Permutation,
    Relation, Reshape, Rule, Value, Variable, Wait,
};
use crate::core::{Loop, Names, Sort, Stmt, Var, each_statement, outermost_loops, written};
use crate::kernel::{Kernel, Subgoal, numbered_statements, writers};
use crate::lang::version::Version;

pub(super) fn lemma(kernel: &mut Kernel<'_>, random: &mut Rng) -> Lemma {
    let program = kernel.program();
    let relation = match random.usize(..6) {
        5 => Relation::Refines { old: Version::ALL[random.usize(..3)], new: Version::Merge },
        4 => Relation::ConflictFree,
        other => Relation::Equal(Version::ALL[other % 3], Version::Merge),
    };
    // One claim for each output, so that a rejection names the output.
    let share = random.u8(1..=4);
    let outputs = program.outputs.iter().filter(|_| random.u8(..4) < share);
    let claim = |slot| Claim::new(relation, vec![Variable::of(&program.names, slot)]);
    let claims: Vec<Claim> = outputs.map(|output| claim(output.slot)).collect();

    let mut steps = Vec::new();
    for _ in 0..random.usize(..7) {
        let goal = kernel.subgoal(&claims, &steps).unwrap();
        steps.extend(step(&goal, steps.is_empty(), random));
        if kernel.subgoal(&claims, &steps).is_err() {
            steps.pop();
        }
    }
    let goal = kernel.subgoal(&claims, &steps).unwrap();
    let leaf = match random.u8(..8) {
        0 | 7 if goal.versions.len() == 2 => {
            steps.push(Rule::Slice(Keep::Assumes));
            Leaf::Identical
        }
        1..=3 => Leaf::Execute(choices(&goal, random)),
        _ => {
            let blocks = goal.versions.iter().map(|own| &*goal.code[own.index()]).collect();
            let mut pairings = Vec::new();
            pair(&goal.names, blocks, random, &mut pairings);
            chase(&mut pairings, random);
            Leaf::Product(pairings)
        }
    };
    Lemma::new(claims, steps, leaf)
}

fn step(goal: &Subgoal<'_>, is_first: bool, random: &mut Rng) -> Option<Rule> {
    let version = *random.choice(&goal.versions)?;
    if is_first && random.u8(..3) == 0 {
        let count = numbered_statements(&goal.program.scenario.program(version).body).len();
        let first = random.usize(1..=count.max(1));
        let run = first..=first + random.usize(..3) / 2;
        return Some(Rule::Summarise(
            goal.versions.iter().map(|&own| (own, run.clone())).collect(),
        ));
    }
    let how = match random.u8(..9) {
        8 => return Some(Rule::Unfold(random.usize(..3))),
        0 => return Some(Rule::Slice(Keep::Assumes)),
        1 => return random.choice([Keep::Assumes, Keep::Termination]).map(Rule::Slice),
        2 => Reshape::Peel(random.usize(..3)),
        3 => Reshape::Follow(random.usize(..3)),
        4 => Reshape::Sink(random.usize(..2)),
        _ => Reshape::Join,
    };
    let mut loops = Vec::new();
    each_statement(&goal.code[version.index()], &mut |stmt| {
        if let Stmt::Loop(repeat) = stmt {
            loops.extend(repeat.name());
        }
    });
    let name = random.choice(loops)?;
    Some(match random.u8(..8) {
        0 => Rule::Permute(name, Permutation::Interchange),
        1 => Rule::Permute(name, Permutation::Fuse),
        _ => Rule::Reshape(LoopName { copy: 1, ..name }, how),
    })
}

/// Has any paired loop chase any pairing, wherever the two stand.
fn chase(pairings: &mut [Pairing], random: &mut Rng) {
    let loops: Vec<LoopName> = pairings.iter().flat_map(|own| own.loops.clone()).collect();
    for pairing in pairings {
        let Some(&chasing) = random.choice(&loops).filter(|_| random.u8(..3) == 0) else {
            continue;
        };
        let lags = format!("i@{} < i@{}", chasing.version, pairing.loops[0].version);
        let cond = Formula::parse(if random.bool() { &lags } else { "true" }).unwrap();
        pairing.chases.push(Chase { chasing, trips: random.usize(..4), cond });
    }
}

fn choices(goal: &Subgoal<'_>, random: &mut Rng) -> Vec<Choice> {
    let (mut choices, mut values) = (Vec::new(), Vec::<Value>::new());
    for &version in &goal.versions {
        let code = &goal.code[version.index()];
        let writers = writers(code, &written(code).into_iter().collect());
        for var in written(code) {
            let variable = Variable::of(&goal.names, var.slot());
            for writer in 1..=writers[&var].len() {
                let value = Value { variable: variable.clone(), version, writer };
                // Mostly the like value of another version, which may well be equal.
                let earlier = match random.u8(..8) {
                    0 => random.choice(&values),
                    1 | 2 => {
                        values.iter().find(|own| (&own.variable, own.writer) == (&variable, writer))
                    }
                    _ => None,
                };
                choices.extend(earlier.map(|own| Choice::Equate(value.clone(), own.clone())));
                values.push(value);
            }
        }
        for repeat in outermost_loops(code).into_iter().filter(|repeat| !repeat.follows) {
            for var in written(&repeat.body) {
                let choice = if random.u8(..3) == 0 { Choice::Reverse } else { Choice::Fold };
                choices.push(choice(repeat.name().unwrap(), Variable::of(&goal.names, var.slot())));
            }
        }
    }
    choices
}

/// Pairs the blocks' loops from the front, and now and then passes one by.
fn pair(names: &Names, blocks: Vec<&[Stmt]>, random: &mut Rng, pairings: &mut Vec<Pairing>) {
    let mut queues: Vec<_> = blocks.iter().map(|own| outermost_loops(own).into_iter()).collect();
    while queues.iter().any(|queue| queue.len() > 0) {
        let fronts = queues.iter_mut().filter(|_| random.u8(..8) > 0);
        let loops: Vec<&Loop> = fronts.filter_map(Iterator::next).collect();
        if loops.iter().any(|own| !own.follows) && random.u8(..8) > 0 {
            pairings.push(pairing(names, &loops, random));
            pair(names, loops.iter().map(|own| &*own.body).collect(), random, pairings);
        }
    }
}

fn pairing(names: &Names, loops: &[&Loop], random: &mut Rng) -> Pairing {
    let mut pairing = Pairing::of(loops.iter().filter_map(|own| own.name()).collect());
    let mut vars: Vec<Var> = loops.iter().flat_map(|own| written(&own.body)).collect();
    // A field is not spelt as other arrays are.
    vars.retain(|var| !names.name(var.slot()).0.starts_with('.'));
    let is_array = |var: Var| names.sort(var.slot()) == Sort::Array;
    let value = |var: Var, tag: &str| {
        let whole = names.spell(var.slot(), &format!("@{tag}{}", var.version()));
        if is_array(var) { whole + "[k@all]" } else { whole }
    };
    let formula = |text: String| Formula::parse(&text).unwrap();
    for (at, &var) in vars.iter().enumerate() {
        let own = value(var, "");
        let twin = vars[..at].iter().find(|other| other.slot() == var.slot());
        match twin.or_else(|| random.choice(&vars)) {
            Some(&other) if is_array(var) == is_array(other) && random.bool() => {
                pairing.definitions.push(Definition {
                    variable: Variable::of(names, var.slot()),
                    version: var.version(),
                    is_array: is_array(var),
                    value: formula(names.spell_var(other)),
                });
            }
            other => {
                pairing.facts.extend(other.map(|&x| formula(format!("{own} == {}", value(x, "")))))
            }
        }
        let old = value(var, "old_");
        let facts = [
            format!("{own} >= {old}"),
            format!("{own} == {old} || {own} <= n@input"),
            format!("k@all < i@{} || {own} == {old}", var.version()),
            format!("{own} == {old} || n@input > {}", random.u8(..3)),
        ];
        pairing.facts.extend(random.choice(facts).filter(|_| random.bool()).map(formula));
    }
    for &waiting in pairing.loops.iter().filter(|_| vars.len() > 1) {
        let [low, high] = [(); 2].map(|()| value(vars[random.usize(..vars.len())], ""));
        let cond = formula(format!("{low} <= {high}").replace("k@all", "0"));
        pairing.waits.extend((random.u8(..6) == 0).then_some(Wait { waiting, cond }));
    }
    pairing
}
