//! The short form of a derivation, for `--explain`: the holes, and the choices of each lemma.

use super::tree::{Derivation, Step};
use super::words::listed;

/// A longer list ends with a count of the rest.
const MAX_LINES: usize = 40;

/// A line of the sketch, with the lines indented under it.
#[derive(Clone, Debug)]
pub(crate) struct Line {
    pub(crate) text: String,
    pub(crate) details: Vec<Line>,
}

fn line(text: String) -> Line {
    Line { text, details: Vec::new() }
}

fn heading(text: String, details: impl IntoIterator<Item = Line>) -> Line {
    let mut details = Vec::from_iter(details);
    if details.len() > MAX_LINES + 1 {
        let rest = details.split_off(MAX_LINES).len();
        details.push(line(format!("and {rest} more")));
    }
    Line { text, details }
}

pub(crate) fn sketch(Derivation { diff, conclusion }: &Derivation) -> Vec<Line> {
    let hole = |hole: &Step| {
        let edits = hole.code.iter().map(|code| {
            let text = if code.text.is_empty() { "(nothing)" } else { &code.text };
            line(format!("{}: {text}", listed(&code.versions)))
        });
        heading(hole.text.clone(), edits)
    };
    let holes = heading(diff.text.replacen('t', "T", 1) + ".", diff.premises.iter().map(hole));
    std::iter::once(holes).chain(conclusion.premises.iter().map(lemma)).collect()
}

fn lemma(lemma: &Step) -> Line {
    let steps = lemma.steps();
    let shared =
        steps.iter().filter(|step| step.rule == "summary").flat_map(|step| &step.summaries);
    let shared =
        heading("shared code is summarised as".to_owned(), shared.map(|it| line(format!("{it};"))));
    let mut details = Vec::from_iter(Some(shared).filter(|shared| !shared.details.is_empty()));
    let leaf = lemma.premises.last().map_or("", |leaf| leaf.rule);
    details.extend(steps.into_iter().filter_map(|step| choice(step, leaf)));
    let text = match leaf {
        _ if lemma.rule == "ending" => {
            return heading(format!("By `{leaf}`, {}.", lemma.text), details);
        }
        "identical" => "Versions with the same code agree:",
        "execute" => {
            "By rewriting, with each loop summarised by the slice that each variable depends on:"
        }
        "product" => {
            let versions =
                lemma.premises.last().map(|leaf| listed(&leaf.versions)).unwrap_or_default();
            return heading(format!("By the product of {versions}, {}.", lemma.text), details);
        }
        _ => return heading(format!("It is proved that {}.", lemma.text), details),
    };
    details.extend(lemma.text.split("; ").map(|claim| line(claim.to_owned())));
    heading(text.to_owned(), details)
}

/// A step that search chose. The others follow from the code.
fn choice(step: &Step, leaf: &str) -> Option<Line> {
    let firsts: Vec<usize> = step.lines.iter().map(|lines| lines.first).collect();
    let place = format!("line{} {}", if firsts.len() == 1 { "" } else { "s" }, listed(&firsts));
    Some(match step.rule {
        "loops" if step.hints.is_empty() => {
            line(format!("at {place}, {}, with no invariant", step.text))
        }
        "loops" => heading(
            format!("at {place}, {}, under the invariant", step.text),
            step.hints.iter().cloned().map(line),
        ),
        "calls" => {
            let given = step.before.iter().map(|fact| line(format!("given {fact}")));
            let ensures = step.after.iter().map(|fact| line(format!("ensures {fact}")));
            heading(format!("at {place}, {}, by induction", step.text), given.chain(ensures))
        }
        "loop-summary" if leaf != "execute" => line(format!("the loop at {place} is summarised")),
        "lemma" | "ending" | "summarise" | "slice" | "identical" | "execute" | "product"
        | "shared" | "statements" | "hole" | "summary" | "loop-summary" | "if" | "else"
        | "fold" | "induction" => return None,
        _ if firsts.is_empty() => line(step.text.clone()),
        _ => line(format!("at {place}, {}", step.text)),
    })
}
