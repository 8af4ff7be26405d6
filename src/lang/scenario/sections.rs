//! From the sections of a `.merge` file to four checked programs.

use std::collections::BTreeSet;

use crate::lang::diagnostic::{Diagnostic, MAX_ERRORS, quote};
use crate::lang::diff::{Edits, apply_edit, count_holes};
use crate::lang::source::{FileId, Sources, Span};
use crate::lang::syntax::ast::{DefinitionKind, Ident, Spanned, Stmt};
use crate::lang::syntax::check::{Checked, check};
use crate::lang::syntax::parse::misplaced_hole;
use crate::lang::syntax::parsed::{Header, SECTION_NAMES, ScenarioFile, Section};
use crate::lang::syntax::wording::count;
use crate::lang::version::Version;

const LAYOUT: &str =
    "a scenario has four sections: `base { ... } a { ... } b { ... } merge { ... }`";

/// Also gives the shared program and the edits, if the file is in that form.
pub(super) fn versions(
    sources: &Sources,
    file: FileId,
    parsed: ScenarioFile,
    holes: &[Span],
) -> Result<([Checked; 4], Option<Edits>), Vec<Diagnostic>> {
    let ScenarioFile { mut headers, sections, .. } = parsed;
    let (sections, shared) = by_name(sources, file, sections)?;

    let shared_body = shared.as_ref().and_then(|shared| shared.blocks.first());
    let (holes, strays): (Vec<Span>, Vec<Span>) =
        holes.iter().partition(|&&hole| shared_body.is_some_and(|body| body.span.contains(hole)));
    let mut errors: Vec<_> = strays.into_iter().take(MAX_ERRORS).map(misplaced_hole).collect();
    match &shared {
        Some(shared) if shared.blocks.len() != 1 => errors.push(not_one_block(shared)),
        Some(_) => {
            errors.extend(sections.iter().filter_map(|edit| wrong_block_count(edit, &holes)))
        }
        None => {
            errors.extend(sections.iter().filter(|each| each.blocks.len() != 1).map(not_one_block))
        }
    }
    if !errors.is_empty() {
        return Err(errors);
    }

    let parts = sections.map(|section| {
        let blocks =
            section.blocks.into_iter().map(|block| (block.node.headers, block.node.statements));
        let (own, entries): (Vec<_>, Vec<Vec<Stmt>>) = blocks.unzip();
        (own.into_iter().flatten().collect::<Vec<_>>(), entries)
    });
    let Some(mut shared) = shared.and_then(|mut shared| shared.blocks.pop()) else {
        let whole = |(own, mut body): (_, Vec<_>)| check(headers.clone(), own, body.remove(0));
        return Ok((all_four(parts.map(whole))?, None));
    };
    headers.append(&mut shared.node.headers);
    let mut edits = Vec::new();
    let versions = all_four(parts.map(|(own, edit)| {
        let version = filled(headers.clone(), &shared.statements, own, &edit);
        edits.push(edit);
        version
    }))?;
    let procedures = headers.into_iter().filter_map(|Spanned { node, span }| match node {
        Header::Define(node) if has_holes(&node) => Some(Spanned { node, span }),
        _ => None,
    });
    let edits = Edits { procedures: procedures.collect(), shared: shared.node.statements, edits };
    Ok((versions, Some(edits)))
}

fn has_holes(definition: &DefinitionKind) -> bool {
    matches!(definition, DefinitionKind::Proc { body, .. } if count_holes(body) > 0)
}

/// The version that an edit gives. It has an entry for each hole.
fn filled(
    mut headers: Vec<Spanned<Header>>,
    shared: &[Stmt],
    own: Vec<Spanned<Header>>,
    mut edit: &[Vec<Stmt>],
) -> Result<Checked, Vec<Diagnostic>> {
    let mut fill = |body: &[Stmt]| {
        let entries = edit.split_off(..count_holes(body));
        entries.and_then(|entries| apply_edit(body, entries)).expect("the blocks were counted")
    };
    let own_names: BTreeSet<&str> = own
        .iter()
        .filter_map(|header| match &header.node {
            Header::Define(definition) => Some(definition.name().as_str()),
            _ => None,
        })
        .collect();
    for header in &mut headers {
        if let Header::Define(DefinitionKind::Proc { name, body, .. }) = &mut header.node
            && count_holes(body) > 0
        {
            if own_names.contains(name.as_str()) {
                return Err(vec![replaced_holes(name)]);
            }
            body.node = fill(body);
        }
    }
    check(headers, own, fill(shared))
}

fn replaced_holes(procedure: &Ident) -> Diagnostic {
    Diagnostic::new(format!("{} has holes, and an edit defines it again", quote(procedure)))
        .label(procedure.span, "each edit fills the holes of this procedure")
        .note("remove the edit's own definition, or give each version its own")
}

/// The sections of the four versions, and `shared` if it is there.
fn by_name(
    sources: &Sources,
    file: FileId,
    sections: Vec<Section>,
) -> Result<([Section; 4], Option<Section>), Vec<Diagnostic>> {
    let Some(last) = sections.last() else {
        let cause =
            if sources.text(file).trim().is_empty() { "is empty" } else { "has no sections" };
        return Err(vec![
            Diagnostic::new(format!("`{}` {cause}", sources.name(file))).note(LAYOUT),
        ]);
    };
    let end = last.blocks.last().map_or(last.name.span, |block| block.span);
    let end = Span { start: end.end, ..end };

    let mut errors = Vec::new();
    let mut slots: [Option<Section>; 5] = Default::default();
    for section in sections {
        let name = &section.name;
        let slot = SECTION_NAMES.iter().position(|known| name.node == *known);
        match &mut slots[slot.expect("the parser refuses other names")] {
            Some(_) if errors.len() == MAX_ERRORS => {}
            Some(first) => errors.push(
                Diagnostic::new(format!("the section {} appears twice", quote(name)))
                    .label(name.span, "rename or remove this one")
                    .label(first.name.span, "it first appears here"),
            ),
            slot => *slot = Some(section),
        }
    }
    for version in Version::ALL {
        if slots[version.index()].is_none() {
            errors.push(
                Diagnostic::new(format!("the section `{version}` is missing"))
                    .label(end, format!("add `{version} {{ ... }}`"))
                    .note(LAYOUT),
            );
        }
    }
    match slots {
        [Some(base), Some(a), Some(b), Some(merge), shared] if errors.is_empty() => {
            Ok(([base, a, b, merge], shared))
        }
        _ => Err(errors),
    }
}

fn not_one_block(section: &Section) -> Diagnostic {
    let (name, blocks) = (&section.name, count(section.blocks.len(), "block"));
    let error =
        Diagnostic::new(format!("the section {} has {blocks}, but needs exactly one", quote(name)))
            .label(
                name.span,
                format!("write `{} {{ ... }}` with the whole program inside", name.node),
            );
    if name.node == "shared" {
        return error;
    }
    error.note("a section is an edit, with a block for each hole, only beside a `shared` section")
}

fn wrong_block_count(edit: &Section, holes: &[Span]) -> Option<Diagnostic> {
    let (name, given) = (quote(&edit.name), edit.blocks.len());
    let error = Diagnostic::new(format!(
        "the edit {name} has {}, but the shared program has {}",
        count(given, "block"),
        count(holes.len(), "hole"),
    ))
    .note("an edit has one block for each hole, in order; `{ }` leaves a hole empty");
    match (holes.get(given), edit.blocks.get(holes.len())) {
        (Some(&hole), _) => Some(
            error
                .label(edit.name.span, format!("add {}", count(holes.len() - given, "block")))
                .label(hole, format!("{name} has no block for this hole")),
        ),
        (_, Some(extra)) => Some(error.label(extra.span, "no hole is left for this block")),
        (None, None) => None,
    }
}

/// The four values, or the errors of all that failed.
pub(super) fn all_four<T>(
    results: [Result<T, Vec<Diagnostic>>; 4],
) -> Result<[T; 4], Vec<Diagnostic>> {
    match results {
        [Ok(base), Ok(a), Ok(b), Ok(merge)] => Ok([base, a, b, merge]),
        results => Err(results.into_iter().filter_map(Result::err).flatten().collect()),
    }
}
