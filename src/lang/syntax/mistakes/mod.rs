//! Says what a syntax error is, in the user's terms, and how to mend it.

mod characters;
mod habits;
mod scene;
mod structure;

use super::stream::Stream;
use scene::{Mistake, Scene};

pub(super) use characters::conflict_markers;
pub(super) use scene::Resume;

pub(super) fn explain(stream: &Stream, expected: &[String]) -> Mistake {
    let span = stream.current.map_or(stream.end_of_previous(), |current| current.span);
    let scene = Scene { stream, expected, found: stream.current.map(|each| each.token), span };
    let rules = [
        characters::bad_token,
        characters::foreign_operator,
        structure::outside_sections,
        structure::unclosed_section,
        habits::literal_as_statement,
        habits::malformed_quantifier,
        habits::declaration,
        habits::foreign_keyword,
        habits::keyword_as_name,
        habits::word_operator,
        habits::misplaced_operator,
        structure::missing_brackets,
        structure::missing_semicolon,
        structure::unbalanced,
    ];
    rules.iter().find_map(|rule| rule(&scene)).unwrap_or_else(|| scene.unexpected())
}
