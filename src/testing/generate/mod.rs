//! Seeded generators of source text. They share no code with the parser or the printer.

mod change;
mod formal;
mod forms;
mod random;
mod rewrite;
mod tree;

use fastrand::Rng;
use proptest::prelude::{Strategy, any};

pub(crate) use self::forms::Forms;
use self::random::Generator;
use self::tree::{Program, Stmt, Target};

/// The scalar that rare conditions test. No generated program assigns it.
pub(crate) const RARE_NAME: &str = "k";
/// The value of [`RARE_NAME`], or of a cell of `v`, at which a rare condition holds.
pub(crate) const RARE_VALUE: i64 = 10_044;

/// A valid program. Most of its runs on small inputs finish.
pub(crate) fn program(seed: u64) -> String {
    program_with(seed, Forms::default())
}

/// As [`program`], with these forms too.
pub(crate) fn program_with(seed: u64, forms: Forms) -> String {
    text(&Generator::new(seed, forms).program(3..=7), forms)
}

fn text(program: &Program, forms: Forms) -> String {
    let text = program.to_string();
    if forms.notation { forms::in_paper_notation(&text) } else { text }
}

/// Base, A, B and the merge, in that order. Some are conflict-free and some are not.
pub(crate) fn scenario(seed: u64) -> [String; 4] {
    scenario_with(seed, Forms::default())
}

/// As [`scenario`], with these forms too.
pub(crate) fn scenario_with(seed: u64, forms: Forms) -> [String; 4] {
    let mut generator = Generator::new(seed, forms);
    let base = generator.program(2..=4);
    let rng = &mut generator.rng;
    let targets = base.targets();
    let of_a = Edit::several(rng, &targets);
    let mut of_b = Edit::several(rng, &targets);
    if rng.u8(..10) == 0 {
        of_b.push(of_a[0]);
    }

    let mut of_merge = of_a.clone();
    of_merge.extend(of_b.iter().filter(|edit| !of_a.contains(edit)));
    let victim = rng.usize(..of_merge.len());
    match rng.u8(..12) {
        0 => drop(of_merge.remove(victim)),
        1 => of_merge.push(of_merge[victim]),
        2 => of_merge.push(Edit::new(rng, &targets, Effect::RareChange)),
        3 => of_merge.push(Edit::new(rng, &targets, Effect::Change)),
        4..=7 => of_merge.push(Edit::new(rng, &targets, Effect::Rewrite)),
        _ => {}
    }
    if forms.assertions && rng.u8(..6) == 0 {
        of_merge.push(Edit::new(rng, &targets, Effect::NewAssertion));
    }
    // A may define the recursive function anew. The merge mostly follows it.
    let mut sum_or = |same, odds| {
        base.sum.and_then(|_| if rng.u8(..odds) == 0 { rng.choice(formal::SUMS) } else { same })
    };
    let sum_of_a = sum_or(base.sum, 2);
    let sum_of_merge = sum_or(sum_of_a, 4);
    let versions =
        [(Vec::new(), base.sum), (of_a, sum_of_a), (of_b, base.sum), (of_merge, sum_of_merge)];
    versions.map(|(edits, sum)| {
        let mut version = Program { sum, ..base.clone() };
        for edit in edits {
            version.replace(edit.target, &|stmt| edit.apply(stmt, forms));
        }
        text(&version, forms)
    })
}

/// [`program`] for proptest, with some forms of formal examples. A seed does not shrink.
pub(crate) fn programs() -> impl Strategy<Value = String> {
    any::<u64>().no_shrink().prop_map(|seed| program_with(seed, Forms::some(seed)))
}

/// [`scenario`] for proptest, with some forms of formal examples. A seed does not shrink.
pub(crate) fn scenarios() -> impl Strategy<Value = [String; 4]> {
    any::<u64>().no_shrink().prop_map(|seed| scenario_with(seed, Forms::some(seed)))
}

/// Four generated versions as the text of a `.merge` file.
pub(crate) fn merge_file(versions: &[String; 4]) -> String {
    let sections = crate::Version::ALL.iter().zip(versions);
    sections.map(|(version, text)| format!("{version} {{\n{text}}}\n")).collect()
}

/// A generated program with every name but `out` changed, and their alphabetical order reversed.
pub(crate) fn renamed(text: &str) -> String {
    const KEPT: [&str; 24] = [
        "observe", "skip", "if", "else", "while", "for", "break", "continue", "return", "assume",
        "true", "false", "const", "fn", "proc", "var", "do", "out", "assert", "requires", "forall",
        "exists", "in", "then",
    ];
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let mirror = |c: char| match c {
        'a'..='z' => char::from(b'z' - (c as u8 - b'a')),
        _ => c,
    };
    let mut result = String::new();
    let mut in_text = false;
    for piece in text.split_inclusive(|c| !is_word(c)) {
        let word = piece.trim_end_matches(|c| !is_word(c));
        if in_text || KEPT.contains(&word) || !word.starts_with(char::is_alphabetic) {
            result += piece;
        } else {
            result.extend(word.chars().map(mirror));
            result += "_";
            result += &piece[word.len()..];
        }
        in_text ^= piece.ends_with('"');
    }
    result
}

/// What an edit does to the meaning of the statement that it replaces.
#[derive(Clone, Copy, PartialEq)]
enum Effect {
    Rewrite,
    Change,
    RareChange,
    NewOutput,
    NewAssertion,
}

/// An edit that can be replayed on any version, which is how the merge combines them.
#[derive(Clone, Copy, PartialEq)]
struct Edit {
    target: Target,
    effect: Effect,
    seed: u64,
}

impl Edit {
    fn new(rng: &mut Rng, targets: &[Target], effect: Effect) -> Edit {
        Edit { target: targets[rng.usize(..targets.len())], effect, seed: rng.u64(..) }
    }

    fn several(rng: &mut Rng, targets: &[Target]) -> Vec<Edit> {
        let edit = |rng: &mut Rng| {
            let effect = match rng.u8(..10) {
                0..=2 => Effect::Rewrite,
                3..=6 => Effect::Change,
                7..=8 => Effect::RareChange,
                _ => Effect::NewOutput,
            };
            Edit::new(rng, targets, effect)
        };
        (0..rng.u8(1..=2)).map(|_| edit(rng)).collect()
    }

    fn apply(self, stmt: Stmt, forms: Forms) -> Vec<Stmt> {
        let mut generator = Generator::for_edit(self.seed, forms);
        match self.effect {
            Effect::Rewrite => generator.rewrite(stmt),
            Effect::Change => generator.change(stmt, self.target.in_loop),
            Effect::RareChange => generator.rare_change(stmt, self.target.in_loop),
            Effect::NewAssertion => vec![generator.assertion(), stmt],
            Effect::NewOutput => generator.new_output(stmt),
        }
    }
}
