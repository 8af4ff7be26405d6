//! Which names are compared.

use std::collections::BTreeMap;

use super::versions::Scenario;
use crate::lang::diagnostic::{Diagnostic, InputError, MAX_ERRORS, quote};
use crate::lang::source::Span;
use crate::lang::syntax::ast::{Kind, Name, OUT};
use crate::lang::syntax::check::{Checked, kind_name};
use crate::lang::syntax::wording::closest;
use crate::lang::version::Version;

impl Scenario {
    /// Adds an output, as an `observe` line would.
    pub fn observe(&mut self, name: &str) -> Result<(), InputError> {
        let kind = kind_of(&self.versions, name, None).map_err(|error| self.refuse(error))?;
        if let Err(position) =
            self.outputs.binary_search_by_key(&rank(name), |(each, _)| rank(each))
        {
            self.outputs.insert(position, (name.into(), kind));
        }
        Ok(())
    }

    /// Drops an output, which may be `out`. A name that no version uses is an error.
    pub fn ignore(&mut self, name: &str) -> Result<(), InputError> {
        if !self.versions.iter().any(|version| version.kinds.contains_key(name)) {
            let error =
                Diagnostic::new(format!("cannot ignore {}: no version uses it", quote(name)));
            let outputs = self.outputs.iter().map(|(output, _)| output.as_str());
            return Err(self.refuse(error.note(suggestion(name, outputs))));
        }
        self.outputs.retain(|(output, _)| output != name);
        Ok(())
    }
}

fn rank(name: &str) -> (bool, &str) {
    (name != OUT, name)
}

/// `out`, then the names on the versions' `observe` lines.
pub(super) fn declared(versions: &[Checked; 4]) -> Result<Vec<(Name, Kind)>, Vec<Diagnostic>> {
    let mut observed = BTreeMap::from([(rank(OUT), None)]);
    for name in versions.iter().flat_map(|version| &version.program.observed) {
        observed.entry(rank(name)).or_insert(Some(name.span));
    }
    let (mut outputs, mut errors) = (Vec::new(), Vec::new());
    for ((_, name), span) in observed {
        match kind_of(versions, name, span) {
            Ok(kind) => outputs.push((name.into(), kind)),
            Err(error) => errors.push(error),
        }
        if errors.len() == MAX_ERRORS {
            break;
        }
    }
    if errors.is_empty() { Ok(outputs) } else { Err(errors) }
}

/// The one kind of a name that can be observed.
fn kind_of(
    versions: &[Checked; 4],
    name: &str,
    observed_at: Option<Span>,
) -> Result<Kind, Diagnostic> {
    let refuse = |cause: &str| {
        let error = Diagnostic::new(format!("cannot observe {}: {cause}", quote(name)));
        observed_at.into_iter().fold(error, |error, span| error.label(span, "observed here"))
    };
    if name == OUT {
        return Ok(Kind::Array(1));
    }
    let mut first: Option<(Kind, Span, String)> = None;
    for (version, checked) in Version::ALL.into_iter().zip(versions) {
        if let Some(definition) = checked.program.definitions.get(name) {
            return Err(refuse(&format!("it is {}", definition.described()))
                .label(definition.name().span, "defined here")
                .note("assign its value to a name, and observe that"));
        }
        let (Some(&kind), Some(&span)) = (checked.kinds.get(name), checked.first_uses.get(name))
        else {
            continue;
        };
        let role = format!("{} in `{version}`", kind_name(kind));
        match (&first, kind) {
            (_, Kind::Function(_)) => {
                return Err(refuse("it is a function")
                    .label(span, role)
                    .note("assign the value of a call to a name, and observe that"));
            }
            (Some((other, other_span, other_role)), _) if *other != kind => {
                return Err(refuse("its kind differs between versions")
                    .label(*other_span, other_role)
                    .label(span, role)
                    .note("an output has one kind in all four versions: rename one of the two"));
            }
            (Some(_), _) => {}
            (None, _) => first = Some((kind, span, role)),
        }
    }
    first.map(|(kind, ..)| kind).ok_or_else(|| {
        let names = versions.iter().flat_map(|version| version.kinds.keys()).map(Name::as_str);
        refuse("no version uses it").note(suggestion(name, names))
    })
}

fn suggestion<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> String {
    match closest(name, known) {
        Some(meant) => format!("did you mean {}?", quote(meant)),
        None => "check the spelling, or leave the name out".to_owned(),
    }
}
