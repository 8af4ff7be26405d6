//! Proves that A's and B's versions of some code mean the same.
//!
//! The two are compared on their own, from any state and on every name, so that code on which no
//! output depends does not pass for equivalent.

use super::edit::{VARIANTS, file_of};
use super::tokens::{code, fresh_name, spelling};
use super::verifier::{Stop, Verifier};
use crate::lang::scenario::Scenario;
use crate::lang::syntax::ast::{DefinitionKind, Kind, Name};
use crate::lang::syntax::print;
use crate::lang::version::Version;
use crate::verify::{Verdict, WarningKind};

/// Compares statements of A with statements of B, each under its own variant's definitions.
pub(super) fn of_statements(
    verifier: &mut Verifier<'_>,
    scenario: &Scenario,
    statements: [&str; 2],
) -> Result<bool, Stop> {
    let words = statements.map(spelling);
    let has = |wanted: &str| words.iter().any(|words| words.contains(&wanted));
    // A proof says nothing of the inputs that an `assume` stops, and they are its whole meaning.
    if has("assume") {
        return Ok(false);
    }
    let texts = VARIANTS.map(|variant| scenario.sources().text(file_of(variant)));
    let fresh = fresh_name(&texts);
    let [a, b] = [0, 1].map(|side| {
        let mut body = statements[side].to_owned() + "\n";
        // Counters tell by which way the code was left.
        if has("break") || has("continue") {
            let trip = format!("{fresh}trip");
            body = format!("for ({trip} := 0; {trip} < 1; {trip}++) {{ {body}; {fresh}body++; }}");
        }
        if has("return") {
            body += &format!("; {fresh}end++;");
        }
        let definitions = scenario.program(VARIANTS[side]).definitions.values();
        definitions.map(|definition| print::definition(definition, 0)).collect::<String>() + &body
    });
    let Ok(mut both) = Scenario::from_texts([("a", &a), ("a", &a), ("a", &a), ("b", &b)]) else {
        return Ok(false);
    };

    // A counter that one variant brings in, and uses only here, is no part of the meaning.
    let is_temporary = |name: &Name, side: usize| {
        let uses = words[side].iter().filter(|word| name == **word).count();
        let others = [Version::Base, VARIANTS[1 - side]];
        uses > 1
            && others.iter().all(|&other| !scenario.kinds(other).contains_key(name))
            && code(texts[side]).filter(|word| name == word.text).count() == uses
    };
    let names = both.kinds(Version::A).iter().chain(both.kinds(Version::Merge));
    let compared: Vec<Name> = names
        .filter(|(_, kind)| !matches!(kind, Kind::Function(_)))
        .filter(|(name, _)| !is_temporary(name, 0) && !is_temporary(name, 1))
        .map(|(name, _)| name.clone())
        .collect();
    if compared.iter().any(|name| both.observe(name).is_err()) {
        return Ok(false);
    }
    let outcome = verifier.verify(&both)?;
    let says_nothing = |kind| {
        use WarningKind::{MergeDoesNotFinish, NoOutputs, Vacuous};
        matches!(kind, MergeDoesNotFinish | NoOutputs | Vacuous)
    };
    Ok(matches!(outcome.verdict(), Verdict::Verified(_))
        && !outcome.warnings().iter().any(|warning| says_nothing(warning.kind())))
}

/// Compares A's and B's definitions of a name, by a use with arbitrary arguments.
pub(super) fn of_definitions(
    verifier: &mut Verifier<'_>,
    scenario: &Scenario,
    name: &Name,
) -> Result<bool, Stop> {
    let definitions = VARIANTS.map(|variant| scenario.program(variant).definitions.get(name));
    let [Some(a), Some(b)] = definitions else { return Ok(false) };
    if [a, b].iter().any(|own| spelling(scenario.sources().slice(own.span)).contains(&"assume")) {
        return Ok(false);
    }
    let fresh = fresh_name(&VARIANTS.map(|variant| scenario.sources().text(file_of(variant))));
    let call = match &a.node {
        DefinitionKind::Const { .. } => name.to_string(),
        DefinitionKind::Fn { params, .. } | DefinitionKind::Proc { params, .. } => {
            let args: Vec<_> = (0..params.len()).map(|at| format!("{fresh}{at}")).collect();
            format!("{name}({})", args.join(", "))
        }
    };
    let statement = format!("{fresh}result := {call};");
    of_statements(verifier, scenario, [&statement; 2])
}
