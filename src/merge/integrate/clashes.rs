//! Edits that cannot both be kept although they may be far apart in the text: two bodies for one
//! definition, two values for one name, and a move and a removal of one statement.

use std::collections::{BTreeMap, BTreeSet};

use super::census::{Census, Occurrence};
use super::dependence::{Effects, Location};
use super::edit::{Clash, Edit, THREE, VARIANTS, quoted};
use super::verifier::{Stop, Verifier};
use super::{equivalence, incompatibility};
use crate::lang::scenario::Scenario;
use crate::lang::syntax::SourceProgram;
use crate::lang::syntax::ast::{Definition, DefinitionKind, Name, StmtKind};
use crate::lang::version::Version;
use crate::verify::Verdict;

/// Such as "the constant `LIMIT`".
pub(super) fn subject(definition: &Definition) -> String {
    let kind = definition.described().trim_start_matches("a ");
    format!("the {kind} `{}`", definition.name().node)
}

fn between_definitions(any: &Definition, [base, a, b]: [Option<&Definition>; 3]) -> Clash {
    let edit = |variant, own| Edit::new(variant, [base, own].map(|each| Some(each?.span.range())));
    Clash { subject: subject(any), edits: [edit(Version::A, a), edit(Version::B, b)] }
}

/// Stops at a definition that the variants change in different ways. Their edits to a procedure
/// that all three have are left to be merged statement by statement.
pub(super) fn in_definitions(verifier: &mut Verifier<'_>, scenario: &Scenario) -> Result<(), Stop> {
    let all = THREE.map(|version| &scenario.program(version).definitions);
    for (name, definition) in BTreeMap::from_iter(all[1].iter().chain(all[2])) {
        let [base, a, b] = all.map(|definitions| definitions.get(name));
        let is_procedure = |own: Option<&Definition>| {
            own.is_some_and(|own| matches!(own.node, DefinitionKind::Proc { .. }))
        };
        let is_settled =
            a == base || b == base || a == b || [base, a, b].into_iter().all(is_procedure);
        if !is_settled && !equivalence::of_definitions(verifier, scenario, name)? {
            return Err(Stop::Clash(between_definitions(definition, [base, a, b])));
        }
    }
    Ok(())
}

/// Stops at a clash that shows in a candidate, such as the textual merge.
pub(super) fn in_candidate(
    verifier: &mut Verifier<'_>,
    scenario: &Scenario,
    candidate: &str,
    has_every_edit: bool,
) -> Result<(), Stop> {
    let Ok(program) = SourceProgram::parse("", candidate) else { return Ok(()) };
    let census = Census::new(scenario, program.ast(), verifier.deadline)?;
    in_assignments(verifier, scenario, &census)?;
    let clash = undone_removal(scenario, &census).or_else(|| kept_definition(scenario, &census));
    clash.filter(|_| has_every_edit).map_or(Ok(()), |clash| Err(Stop::Clash(clash)))
}

/// To the text, a move is a removal and an addition, so it brings back what the other removed.
fn undone_removal(scenario: &Scenario, census: &Census<'_>) -> Option<Clash> {
    let (remover, old) = census.undone_removal()?;
    let [a, b] = VARIANTS.map(|variant| match variant == remover {
        true => Some(Edit::new(variant, [Some(old.stmt.span.range()), None])),
        false => census.addition(variant, old),
    });
    Some(Clash { subject: quoted(scenario.sources().slice(old.stmt.span)), edits: [a?, b?] })
}

/// The same for a definition.
fn kept_definition(scenario: &Scenario, census: &Census<'_>) -> Option<Clash> {
    census.candidate.definitions.keys().find_map(|name| {
        let [base, a, b] = THREE.map(|version| scenario.program(version).definitions.get(name));
        (a.is_none() || b.is_none()).then_some(between_definitions(base?, [base, a, b]))
    })
}

/// Stops where one variant's assignment replaces the other's before it is read. The candidate
/// then has the text of both, and the effect of only one.
fn in_assignments(
    verifier: &mut Verifier<'_>,
    scenario: &Scenario,
    census: &Census<'_>,
) -> Result<(), Stop> {
    let mut compatible: BTreeSet<Name> =
        scenario.outputs().iter().map(|(name, _)| name.clone()).collect();
    for Overwrite { name, pair, is_certain } in overwrites(census) {
        let [a, b] = [0, 1].map(|side| census.addition(VARIANTS[side], pair[side]));
        let (Some(a), Some(b)) = (a, b) else { continue };
        let can_both_stay = if is_certain {
            let statements = [a, b].map(|edit| scenario.sources().slice(edit.span));
            equivalence::of_statements(verifier, scenario, statements)?
        } else {
            !compatible.insert(name.clone()) || never_differ(verifier, scenario, &name)?
        };
        if !can_both_stay {
            return Err(Stop::Clash(Clash { subject: format!("`{name}`"), edits: [a, b] }));
        }
    }
    Ok(())
}

struct Overwrite<'a> {
    name: Name,
    /// A's assignment and B's.
    pair: [&'a Occurrence<'a>; 2],
    /// Whether the later one replaces the earlier one whenever that runs.
    is_certain: bool,
}

fn overwrites<'a>(census: &'a Census<'a>) -> Vec<Overwrite<'a>> {
    let mut unread = BTreeMap::<Name, BTreeMap<_, (Version, &Occurrence<'_>)>>::new();
    let (mut found, mut body) = (Vec::new(), None);
    for own in census.statements() {
        // What is written before a jump, or in a procedure, may be read anywhere.
        let jumps =
            matches!(own.stmt.node, StmtKind::Break | StmtKind::Continue | StmtKind::Return(_));
        if jumps || (own.parent.is_none() && body.replace(own.block) != Some(own.block)) {
            unread.clear();
        }
        let is_assignment = matches!(own.stmt.node, StmtKind::Assign(_) | StmtKind::Var { .. });
        let author = census.author(own).filter(|_| is_assignment);
        if author.is_none() && unread.is_empty() {
            continue;
        }
        let Effects { reads, writes, .. } = Effects::of(own.stmt, census.candidate);
        reads.iter().for_each(|(name, _)| _ = unread.remove(name));
        let Some(author) = author else { continue };
        for ((name, index), overwrites) in writes {
            // A count or a sum takes in what was there, and loses nothing.
            if reads.iter().any(|read: &Location| read.0 == name) {
                continue;
            }
            let earlier = unread.entry(name.clone()).or_default().insert(index, (author, own));
            if let Some((_, earlier)) = earlier.filter(|(other, _)| *other != author) {
                let pair = if author == Version::A { [own, earlier] } else { [earlier, own] };
                let is_certain = overwrites && earlier.block == own.block;
                found.push(Overwrite { name, pair, is_certain });
            }
        }
    }
    found
}

/// Whether it is proved that no input has A and B leave different new values in a name.
fn never_differ(
    verifier: &mut Verifier<'_>,
    scenario: &Scenario,
    name: &Name,
) -> Result<bool, Stop> {
    // What is private to a procedure has no final value.
    let Some(&kind) = scenario.kinds(Version::A).get(name) else { return Ok(true) };
    let Ok(test) = incompatibility::scenario(scenario, &[(name.clone(), kind)]) else {
        return Ok(false);
    };
    Ok(matches!(verifier.verify(&test)?.verdict(), Verdict::Verified(_)))
}
