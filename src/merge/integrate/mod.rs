//! Building a merge from base, A and B.
//!
//! Nothing here is trusted: a candidate is text, and is given only if that text is verified.

mod clash;
mod dependence;
mod encoding;
mod fillings;
mod items;
mod judge;
mod outcome;
mod pairing;
mod remarks;
mod samples;
mod search;
mod settle;
mod slices;
mod space;
#[cfg(test)]
mod tests;
mod textual;
mod tokens;
mod variants;
mod weave;

use std::time::Instant;

pub(crate) use judge::Judged;
pub use outcome::{Error, Integration};
pub(crate) use outcome::{Resolution, Textual};
pub(crate) use space::{Action, Edit};
pub use textual::{ConflictStyle, Markers};
pub use variants::Variants;

use self::judge::{Effort, Judge, Stop, Trio};
use self::samples::{Errors, Samples};
use self::search::{Found, search};
use self::weave::{Numbers, weave};
use crate::lang::budget::{Deadline, with_deep_stack};
use crate::lang::diagnostic::InputError;
use crate::lang::scenario::Scenario;
use crate::lang::source::FileId;
use crate::lang::version::Version;
use crate::verify::Options;

type Prepare<'a> = &'a dyn Fn(&mut Scenario) -> Result<(), InputError>;

/// Looks for a merge that is verified and does not stop finishing, within `options.timeout`.
///
/// It tries the textual merge first, and then candidates spliced from the variants' text. Of
/// those it prefers the one that keeps the most edits.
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
    prepare: Prepare<'_>,
) -> Result<Integration, Error> {
    let (started, deadline) = (Instant::now(), Deadline::after(options.timeout));
    // The files are checked as saved, and with no merge, so that each mistake is reported once.
    let [base, a, b] = [0, 1, 2].map(|v| (variants.names[v].as_str(), &variants.files[v][..]));
    Scenario::from_texts([base, a, b, ("", &[])]).map_err(Error::Input)?;
    let texts = variants.texts().expect("the three files have just been decoded");
    let trio =
        Trio { names: &variants.names, texts: texts.each_ref().map(String::as_str), prepare };
    let scenario = trio.with(&texts[1]).map_err(Error::Input)?;

    let (samples, effort) = (Samples::new(&scenario, deadline), Effort::default());
    let mut judge = Judge {
        trio: &trio,
        samples,
        options,
        deadline,
        effort,
        undecided: None,
        submitted: Default::default(),
    };
    let clean = textual::merge_lines(trio.texts);
    let mut textual = if clean.is_some() { Textual::Undecided } else { Textual::Conflicts };
    let mut found = None;
    let stop = (|| {
        judge.samples.add_random().map_err(Stop::Incompatible)?;
        if let Some(clean) = &clean {
            textual = try_textual(clean, &mut judge, &mut found)?;
        }
        try_spliced(&scenario, &mut judge, &mut found)
    })();

    let resolution = match (stop.err(), found) {
        (Some(Stop::Incompatible(conflict)), _) => {
            textual = if clean.is_some() { Textual::Wrong } else { textual };
            let conflict = conflict.shrunk(&scenario, deadline);
            Resolution::Incompatible(scenario.clone(), conflict)
        }
        (_, Some(Found { judged, left_out })) => {
            let text = judged.scenario.sources().text(FileId(Version::Merge.index() as u32));
            let file = variants.encoding().encode(text);
            Resolution::Merged { file, judged: Box::new(judged), left_out }
        }
        (Some(Stop::Failed(error)), None) => return Err(error),
        (stop, None) => {
            let undecided = judge.undecided.map(Box::new);
            Resolution::NoneFound { out_of_time: stop.is_some(), undecided }
        }
    };
    Ok(Integration { resolution, textual, effort: judge.effort, elapsed: started.elapsed() })
}

/// The candidate, if it is verified. It must keep every edit.
fn try_whole(candidate: &str, judge: &mut Judge<'_>) -> Result<Option<Found>, Stop> {
    if judge.errors(candidate)? != Errors::default() {
        return Ok(None);
    }
    Ok(judge.prove(candidate)?.map(|judged| Found { judged, left_out: Vec::new() }))
}

fn try_textual(
    clean: &str,
    judge: &mut Judge<'_>,
    found: &mut Option<Found>,
) -> Result<Textual, Stop> {
    *found = try_whole(clean, judge)?;
    Ok(match (found, &judge.undecided) {
        (Some(_), _) => Textual::Verified,
        (None, Some(_)) => Textual::Undecided,
        (None, None) => Textual::Wrong,
    })
}

fn try_spliced(
    scenario: &Scenario,
    judge: &mut Judge<'_>,
    found: &mut Option<Found>,
) -> Result<(), Stop> {
    let programs = [Version::Base, Version::A, Version::B].map(|version| scenario.program(version));
    for numbers in [Numbers::AsWritten, Numbers::OffByOne] {
        if found.is_some() {
            break;
        }
        if numbers == Numbers::OffByOne {
            judge.look_for_incompatibility(scenario)?;
        }
        let space = weave(judge.trio.texts, programs, numbers, judge.deadline)?;
        let plainest = space.splice(&space.first());
        if numbers == Numbers::AsWritten && plainest.left_out.is_empty() {
            *found = try_whole(&plainest.text, judge)?;
            if found.is_some() {
                break;
            }
        }
        let mut starts = vec![space.first(), space.only(&[Version::A]), space.only(&[Version::B])];
        // The dependence graphs can be quadratic, and the other candidates do not need them.
        let share = judge.deadline.within(judge.options.timeout / 10);
        starts.extend(slices::integrate(&space, programs, share).ok().flatten());
        search(&space, starts, judge, found)?;
    }
    Ok(())
}
