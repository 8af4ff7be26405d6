//! The total claim, and runs that never finish, for people.

use codespan_reporting::diagnostic::Diagnostic;

use super::conflict::title;
use super::json::recurrence;
use super::page::{Page, label};
use super::style::Tone;
use crate::certificate::Divergence;
use crate::kernel::{NeverFinishes, Proof};
use crate::lang::syntax::wording::count;
use crate::lang::version::Version;
use crate::verify::Verdict;
use crate::witness::Conflict;

/// More would not fit on a line.
const MOST_VALUES: usize = 8;

impl Page<'_> {
    /// One line under a verified merge. A claim that is broken has its warning too.
    pub(super) fn total(&mut self) {
        match &self.outcome.total {
            Some(Verdict::Verified(_)) => self.headline(
                "total",
                Tone::Good,
                "holds, so the merge finishes wherever it is due to",
            ),
            Some(Verdict::Conflict(_)) => self.headline("total", Tone::Bad, "broken"),
            Some(Verdict::Unknown(unknown)) => {
                self.paragraph(&format!("total: unknown, as {unknown}"))
            }
            None => {}
        }
    }

    /// A proof's lemmas about endings, as its file has them.
    pub(super) fn ending_lemmas(&mut self, proof: &Proof) {
        let text: String = proof.certificate().endings.iter().map(ToString::to_string).collect();
        if !text.is_empty() {
            let indented: String = text.lines().map(|line| format!("  {line}\n")).collect();
            self.section("why it is total:", &indented);
        }
    }

    /// Where each version stops that meets a false `assume`, or goes on for ever.
    pub(super) fn unfinished_runs(&mut self, conflict: &Conflict) {
        for version in Version::ALL {
            if let Some(span) = conflict.failed_assumption(version) {
                let note =
                    Diagnostic::note().with_message(format!("{} stops short", title(version)));
                self.diagnostic(&note.with_label(label(span, "this is false")));
            }
        }
        conflict.hangs().iter().for_each(|hang| self.hang(hang));
    }

    fn hang(&mut self, hang: &NeverFinishes) {
        let values = hang.state.iter().take(MOST_VALUES);
        let values: Vec<String> = values
            .map(|(name, value)| format!("{name} = {}", self.notation.brief(value)))
            .collect();
        let with =
            if values.is_empty() { String::new() } else { format!(", with {}", values.join(", ")) };
        let (period, facts) = recurrence(hang);
        let facts = (!facts.is_empty()).then(|| format!("`{}`", facts.join(" && ")));
        let (what, start, reason) = match (&hang.divergence, period, facts) {
            (Divergence::Call(_, call, _), _, facts) => (
                "this recursion never ends",
                format!("it starts at recursive call {call}{with}"),
                facts.map_or("every call makes another".to_owned(), |facts| {
                    format!("every call with {facts} makes another such call")
                }),
            ),
            (Divergence::Loop(_, trip, _), period, facts) => (
                "this loop never ends",
                format!("it is stuck from trip {trip}{with}"),
                match (period, facts) {
                    (Some(trips), _) => format!(
                        "all that its condition depends on is the same again after {}",
                        count(trips, "trip")
                    ),
                    (_, Some(facts)) => format!("each trip keeps its condition and {facts} true"),
                    _ => "each trip keeps its condition true".to_owned(),
                },
            ),
        };
        let note =
            Diagnostic::note().with_message(format!("{} runs for ever", title(hang.version)));
        self.diagnostic(&note.with_label(label(hang.span, what)).with_notes(vec![start, reason]));
    }
}
