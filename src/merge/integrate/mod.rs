//! Building a merge from base, A and B.
//!
//! `weave` turns the three texts into a space of candidates, `search` walks it, and `judge` says
//! which may be given. No proof rests on any of this: a candidate is text, and is given only if
//! that text is verified.

mod census;
mod clashes;
mod comments;
mod dependence;
mod edit;
mod encoding;
mod equivalence;
mod fillings;
mod incompatibility;
mod items;
mod judge;
mod outcome;
mod pairing;
mod samples;
mod search;
mod semicolons;
mod settle;
mod slices;
mod space;
#[cfg(test)]
mod tests;
mod textual;
mod tokens;
mod variants;
mod verifier;
mod weave;

use std::time::Instant;

pub(crate) use edit::{Action, Clash, Edit, LeftOut, THREE};
pub(crate) use judge::Judged;
pub use outcome::Integration;
pub(crate) use outcome::{Resolution, Textual};
pub use textual::{ConflictStyle, Markers};
pub use variants::Variants;
pub use verifier::Error;

use self::edit::Fault;
use self::judge::{CANDIDATE, Judge, Merged};
use self::semicolons::Unterminated;
use self::space::Spliced;
use self::verifier::{Stats, Stop, Verifier};
use crate::effort::merging::ASIDE;
use crate::lang::budget::{Deadline, with_deep_stack};
use crate::lang::diagnostic::InputError;
use crate::lang::scenario::Scenario;
use crate::lang::version::Version;
use crate::tactics::Tactic;
use crate::verify::{Options, Warning, WarningKind, brief_search};

/// Looks for a merge that is verified and does not stop finishing, within `options.timeout`.
///
/// It tries the textual merge first, and then candidates spliced from the variants' text. Of
/// those it prefers the one that keeps the most edits. It never chooses between two edits that
/// cannot both be kept, unless it proves that they mean the same.
///
/// ```
/// use mergeproof::integrate::{Variants, merge};
///
/// let variants = Variants::new([
///     ("base.imp", "out[0] := x; out[1] := y;"),
///     ("a.imp", "out[0] := x + 1; out[1] := y;"),
///     ("b.imp", "out[0] := x; out[1] := 2 * y;"),
/// ]);
/// let integration = merge(&variants, &Default::default())?;
/// assert_eq!(integration.merged(), Some(&b"out[0] := x + 1; out[1] := 2 * y;"[..]));
/// # Ok::<(), mergeproof::integrate::Error>(())
/// ```
pub fn merge(variants: &Variants, options: &Options) -> Result<Integration, Error> {
    merge_with(variants, options, |_| Ok(()))
}

/// As [`merge`], and calls `prepare` on each candidate's scenario to set outputs and invariants.
pub fn merge_with(
    variants: &Variants,
    options: &Options,
    prepare: impl Fn(&mut Scenario) -> Result<(), InputError>,
) -> Result<Integration, Error> {
    with_deep_stack(|| integrate(variants, options, &prepare))
}

fn integrate(
    variants: &Variants,
    options: &Options,
    prepare: &dyn Fn(&mut Scenario) -> Result<(), InputError>,
) -> Result<Integration, Error> {
    let (started, deadline) = (Instant::now(), Deadline::after(options.timeout));
    // The files are checked as saved, and with no merge, so that each mistake is reported once.
    let [base, a, b] = [0, 1, 2].map(|v| (variants.names[v].as_str(), &variants.files[v][..]));
    Scenario::from_texts([base, a, b, ("", &[])]).map_err(Error::Input)?;
    let written = variants.texts().expect("the three files have just been decoded");
    let texts = written.each_ref().map(|text| semicolons::completed(text));
    let with_merge = |candidate: &str| {
        let [base, a, b] = [0, 1, 2].map(|v| (variants.names[v].as_str(), texts[v].as_str()));
        let mut scenario = Scenario::from_texts([base, a, b, (CANDIDATE, candidate)])?;
        prepare(&mut scenario).map(|()| scenario)
    };
    let scenario = with_merge(&texts[1]).map_err(Error::Input)?;

    let verifier = Verifier { options, deadline, stats: Stats::default() };
    let clean = textual::merge_lines(written.each_ref().map(String::as_str));
    let unterminated = Unterminated::in_texts([&written[1], &written[2]]);
    let mut attempt = Attempt {
        judge: Judge::new(verifier, &scenario, &with_merge, unterminated),
        textual: if clean.is_some() { Textual::Undecided } else { Textual::Conflicts },
        found: None,
        fault: None,
    };
    let stop = attempt.run(clean.as_deref()).err();
    let resolution = attempt.resolution(stop, variants)?;
    let stats = Stats { elapsed: started.elapsed(), ..attempt.judge.verifier.stats };
    let textual = match (&resolution, attempt.textual) {
        (Resolution::Incompatible(..) | Resolution::Clash(_), Textual::Undecided) => Textual::Wrong,
        (_, textual) => textual,
    };
    Ok(Integration { scenario: scenario.clone(), resolution, textual, stats })
}

/// What has been learnt so far. It outlasts a [`Stop`].
struct Attempt<'a> {
    judge: Judge<'a>,
    textual: Textual,
    found: Option<Merged>,
    /// What is wrong with the plainest candidate.
    fault: Option<Fault>,
}

impl Attempt<'_> {
    fn run(&mut self, clean: Option<&str>) -> Result<(), Stop> {
        let scenario = self.judge.scenario;
        clashes::in_definitions(&mut self.judge.verifier, scenario)?;
        self.judge.samples.add_random().map_err(Stop::Incompatible)?;
        if let Some(clean) = clean {
            self.textual = self.try_textual(clean)?;
            if self.found.as_ref().is_some_and(|found| found.left_out.is_empty()) {
                return Ok(());
            }
        }
        let space = weave::weave(&mut self.judge.verifier, scenario)?;
        let Spliced { text: plainest, omissions, .. } = space.splice(&space.first());
        clashes::in_candidate(&mut self.judge.verifier, scenario, &plainest, omissions.is_empty())?;

        let mut starts = vec![space.first(), space.only(&[Version::A]), space.only(&[Version::B])];
        if self.judge.trial(&plainest)?.1.is_some() {
            // The dependence graphs can be quadratic, and the other candidates do not need them.
            let Verifier { deadline, options, .. } = self.judge.verifier;
            let programs = THREE.map(|version| scenario.program(version));
            let union =
                slices::integrate(&space, programs, deadline.within(options.timeout / ASIDE));
            starts.extend(union.ok().flatten());
        }
        search::search(&space, starts, &mut self.judge, &mut self.found)?;
        if self.found.is_none() {
            self.fault = self.judge.trial(&plainest)?.1;
            if let Some(join) = space.joins.first().filter(|_| self.judge.undecided.is_none()) {
                return Err(Stop::Clash(join.clash.clone()));
            }
        }
        Ok(())
    }

    fn try_textual(&mut self, clean: &str) -> Result<Textual, Stop> {
        clashes::in_candidate(&mut self.judge.verifier, self.judge.scenario, clean, true)?;
        if self.judge.trial(clean)?.1.is_none() {
            self.found = self.judge.prove(clean)?;
        }
        Ok(match &self.found {
            Some(found) if found.left_out.is_empty() && found.text() == clean => Textual::Verified,
            None if self.judge.undecided.is_some() => Textual::Undecided,
            _ => Textual::Wrong,
        })
    }

    fn resolution(&mut self, stop: Option<Stop>, variants: &Variants) -> Result<Resolution, Error> {
        let (scenario, deadline) = (self.judge.scenario, self.judge.verifier.deadline);
        let (clash, stop) = match (stop, self.found.take()) {
            (Some(stop @ Stop::Incompatible(_)), _) => (None, Some(stop)),
            (Some(Stop::Clash(clash)), _) => {
                // There is no merge either way, so a better reason is not worth a long wait.
                let verifier = &mut self.judge.verifier;
                verifier.deadline = deadline.within(verifier.options.timeout / ASIDE);
                (Some(clash), self.incompatibility(&brief_search()))
            }
            (_, Some(mut merged)) => {
                merged.judged.outcome.warnings.extend(merged.left_out.iter().map(warning));
                let file = variants.encoding().encode(merged.text());
                return Ok(Resolution::Merged(Box::new(merged), file));
            }
            (None, None) => (None, self.incompatibility(&self.judge.verifier.options.tactics())),
            (stop, None) => (None, stop),
        };
        Ok(match (stop, clash) {
            (Some(Stop::Incompatible(conflict)), clash) => {
                Resolution::Incompatible(conflict.shrunk(scenario, deadline), clash)
            }
            (_, Some(clash)) => Resolution::Clash(clash),
            (Some(Stop::Failed(error)), _) => return Err(error),
            (Some(Stop::Vacuous), _) => Resolution::Vacuous,
            (stop, _) => Resolution::NoneFound {
                out_of_time: stop.is_some(),
                fault: self.fault.take(),
                undecided: self.judge.undecided.take().map(Box::new),
            },
        })
    }

    fn incompatibility(&mut self, tactics: &[Box<dyn Tactic>]) -> Option<Stop> {
        let sampled = self.judge.samples.add_random().map_err(Stop::Incompatible);
        sampled.and_then(|()| self.judge.look_for_incompatibility(tactics)).err()
    }
}

fn warning(left_out: &LeftOut) -> Warning {
    let place = Some((left_out.edit.span, left_out.edit.label()));
    Warning { kind: WarningKind::EditLeftOut, message: left_out.to_string(), place, input: None }
}
