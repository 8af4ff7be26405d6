//! From the sections of a `.merge` file to four checked programs.

use crate::lang::diagnostic::{Diagnostic, MAX_ERRORS, quote};
use crate::lang::diff::{Edits, apply_edit};
use crate::lang::source::{FileId, Sources, Span};
use crate::lang::syntax::ast::Stmt;
use crate::lang::syntax::check::{Checked, check};
use crate::lang::syntax::parse::misplaced_hole;
use crate::lang::syntax::parsed::{SECTION_NAMES, ScenarioFile, Section};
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
    let (holes, strays): (Vec<Span>, Vec<Span>) = holes.iter().partition(|&&hole| {
        shared_body
            .and_then(|body| body.statements.first().zip(body.statements.last()))
            .is_some_and(|(first, last)| first.span.to(last.span).contains(hole))
    });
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

    let shared = shared.and_then(|mut shared| shared.blocks.pop()).map(|mut block| {
        headers.append(&mut block.node.headers);
        block.node.statements
    });
    let mut edits = Vec::new();
    let versions = all_four(sections.map(|section| {
        let (own, mut edit): (Vec<_>, Vec<Vec<Stmt>>) = section
            .blocks
            .into_iter()
            .map(|block| (block.node.headers, block.node.statements))
            .unzip();
        let body = match &shared {
            Some(shared) => apply_edit(shared, &edit),
            None => edit.pop(),
        };
        let body = body.expect("the blocks were counted above");
        edits.push(edit);
        check(&headers, own.into_iter().flatten().collect(), body)
    }))?;
    Ok((versions, shared.map(|shared| Edits { shared, edits })))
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
