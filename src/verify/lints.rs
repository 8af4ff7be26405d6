//! The warnings that need no run: signs that the scenario does not say what its author meant.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::outcome::{Warning, WarningKind};
use crate::certificate::Keep;
use crate::core::{Block, Names, Stmt};
use crate::effort::proving::MAX_SUSPECTS;
use crate::kernel::slice;
use crate::lang::syntax::ast::{Kind, Name};
use crate::lang::version::Version;
use crate::tactics::Goal;

pub(super) fn check(goal: &mut Goal<'_>) -> Vec<Warning> {
    let (program, mut warnings) = (goal.program, Vec::new());
    if program.outputs.iter().any(|output| program.is_assigned(output.slot)) {
        warnings.extend(
            [Version::A, Version::B].into_iter().filter_map(|variant| inert_edit(goal, variant)),
        );
    } else {
        let message = "no version writes an output, so any merge is conflict-free: assign to `out`, or `observe` a name";
        warnings.push(Warning {
            kind: WarningKind::NoOutputs,
            message: message.to_owned(),
            place: None,
            input: None,
        });
    }
    let written = goal.program.names.slots().filter(|(slot, _)| program.is_assigned(*slot));
    let written = written.filter_map(|(_, start)| start.input_name());
    warnings.extend(suspect_names(goal, &written.collect()));
    warnings
}

/// The variant's code differs from base's, and the part that reaches an output does not.
fn inert_edit(goal: &mut Goal<'_>, variant: Version) -> Option<Warning> {
    let program = goal.program;
    let code = |version: Version| &program.versions[version.index()];
    let visible = |version| without_private_assignments(code(version), &program.names);
    if goal.kernel.is_seen_to_differ(Version::Base, variant)
        || Stmt::same_block(&visible(Version::Base), &visible(variant))
    {
        return None;
    }
    let reaching = |version: Version| -> Option<Block> {
        let wanted = program.outputs.iter().map(|output| output.slot.of(version));
        slice(code(version), &program.names, wanted, Keep::Assumes, goal.deadline()).ok()
    };
    if !Stmt::same_block(&reaching(Version::Base)?, &reaching(variant)?) {
        return None;
    }
    let mut holes = goal.edits.edits[0].iter().zip(&goal.edits.edits[variant.index()]);
    let edited =
        holes.find(|(base, own)| base != own).and_then(|(base, own)| own.first().or(base.first()));
    Some(Warning {
        kind: WarningKind::EditReachesNoOutput,
        message: format!(
            "the edit of {variant} cannot affect any output: is an `observe` missing?"
        ),
        place: edited
            .map(|stmt| (stmt.span, format!("no output depends on what {variant} changes here"))),
        input: None,
    })
}

/// A call sets its result, its flags and its parameters, used or not. None can be observed, so
/// they do not make an edit.
fn without_private_assignments(code: &[Stmt], names: &Names) -> Block {
    let inner = |block| without_private_assignments(block, names);
    let kept = code.iter().filter_map(|stmt| match stmt {
        Stmt::Assign(var, _) if names.start(var.slot()).input_name().is_none() => None,
        Stmt::If(cond, yes, no) => Some(vec![Stmt::If(cond.clone(), inner(yes), inner(no))]),
        Stmt::Loop(repeat) => {
            Some(vec![repeat.with(repeat.cond.clone(), inner(&repeat.body)).into()])
        }
        other => Some(vec![other.clone()]),
    });
    kept.flatten().collect()
}

fn suspect_names(goal: &Goal<'_>, written: &BTreeSet<&Name>) -> Vec<Warning> {
    let mut uses: BTreeMap<&Name, Vec<(Version, Kind)>> = BTreeMap::new();
    for version in Version::ALL {
        for (name, kind) in goal.program.scenario.kinds(version) {
            uses.entry(name).or_default().push((version, *kind));
        }
    }
    let warning = |version, name, message, label: &str| Warning {
        kind: WarningKind::SuspectName,
        message,
        place: goal.program.scenario.first_use(version, name).map(|span| (span, label.to_owned())),
        input: None,
    };
    // A name in a procedure that is never called is neither read nor written.
    let names = &goal.program.names;
    let variables: FxHashSet<&Name> =
        names.slots().filter_map(|(_, start)| start.input_name()).collect();
    let is_reached = |name: &Name, kind| match kind {
        Kind::Function(arity) => names.find_function(name, arity).is_some(),
        Kind::Scalar | Kind::Array(_) => variables.contains(name),
    };
    let mut warnings = Vec::new();
    let lone = uses.iter().filter(|(name, uses)| {
        uses.len() == 1 && !written.contains(*name) && is_reached(name, uses[0].1)
    });
    for (name, own) in lone.take(MAX_SUSPECTS) {
        let (version, kind) = own[0];
        let similar = |(other, theirs): &(&&Name, &Vec<(Version, Kind)>)| {
            theirs.iter().any(|used| used.1 == kind) && look_alike(name, other)
        };
        if let Some((other, _)) = uses.iter().find(similar) {
            let message = format!(
                "only {version} reads `{name}`, and nothing writes it: did you mean `{other}`?"
            );
            warnings.push(warning(version, name, message, "this is an input of its own"));
        }
    }
    for (name, uses) in &uses {
        let mut arities = uses.iter().filter_map(|&(version, kind)| {
            if let Kind::Function(arity) = kind { Some((version, arity)) } else { None }
        });
        if let Some((first, arity)) = arities.next()
            && let Some((version, other)) = arities.find(|used| used.1 != arity)
        {
            let message = format!(
                "`{name}` has arity {arity} in {first} and {other} in {version}, so they are unrelated functions"
            );
            warnings.push(warning(version, name, message, "the number of arguments differs here"));
        }
    }
    warnings
}

/// One slip of the hand apart. Short names and numbered ones are near each other by design.
fn look_alike(name: &str, other: &str) -> bool {
    let letters = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
    name != other
        && name.len().abs_diff(other.len()) <= 2
        && name.len().max(other.len()) >= 4
        && letters(name) != letters(other)
        && strsim::osa_distance(&name.to_lowercase(), &other.to_lowercase()) <= 1 + name.len() / 12
}
