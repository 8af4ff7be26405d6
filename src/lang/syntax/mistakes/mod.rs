//! Says what a syntax error is, in the user's terms, and how to mend it.

mod characters;
mod habits;
mod structure;

use super::stream::Stream;
use super::token::{Lexeme, Token};
use crate::lang::diagnostic::{Diagnostic, quote};
use crate::lang::source::Span;

pub(super) use characters::conflict_markers;

/// A syntax error, and where parsing can go on.
pub(super) struct Mistake {
    pub(super) diagnostic: Diagnostic,
    pub(super) resume: Resume,
    /// Skipping an earlier mistake can cause this one, so it is reported only as a file's first.
    pub(super) may_be_an_echo: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Resume {
    AtThisToken,
    AfterThisStatement,
    Never,
}

impl Mistake {
    fn new(message: impl Into<String>, span: Span, label: impl Into<String>) -> Mistake {
        let diagnostic = Diagnostic::new(message).label(span, label);
        Mistake { diagnostic, resume: Resume::AfterThisStatement, may_be_an_echo: false }
    }

    fn label(self, span: Span, text: impl Into<String>) -> Mistake {
        Mistake { diagnostic: self.diagnostic.label(span, text), ..self }
    }

    fn note(self, text: impl Into<String>) -> Mistake {
        Mistake { diagnostic: self.diagnostic.note(text), ..self }
    }

    fn resume(self, resume: Resume) -> Mistake {
        Mistake { resume, ..self }
    }

    fn possible_echo(self) -> Mistake {
        Mistake { may_be_an_echo: true, ..self }
    }
}

/// The parser's situation when it stopped.
struct Scene<'a, 'text> {
    stream: &'a Stream<'text>,
    /// The terminals that could have come next, as the grammar spells them.
    expected: &'a [String],
    /// `None` at the end of the text.
    found: Option<Token>,
    /// The place of `found`, or else the end of the last token.
    span: Span,
}

pub(super) fn explain(stream: &Stream, expected: &[String]) -> Mistake {
    let span = stream.current.map_or(stream.end_of_previous(), |current| current.span);
    let scene = Scene { stream, expected, found: stream.current.map(|each| each.token), span };
    let rules = [
        characters::bad_token,
        characters::foreign_operator,
        structure::outside_sections,
        structure::unclosed_section,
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

impl Scene<'_, '_> {
    fn text(&self, span: Span) -> &str {
        &self.stream.text[span.range()]
    }

    fn expects(&self, terminal: &str) -> bool {
        self.expected.iter().any(|each| each.trim_matches('"') == terminal)
    }

    fn previous(&self) -> Option<Lexeme> {
        self.stream.previous
    }

    fn follows(&self, token: Token) -> bool {
        self.previous().is_some_and(|previous| previous.token == token)
    }

    fn follows_an_operand(&self) -> bool {
        self.previous().is_some_and(|previous| previous.token.ends_operand())
    }

    fn starts_a_line(&self) -> bool {
        self.text(Span { end: self.span.start, ..self.stream.end_of_previous() }).contains('\n')
    }

    fn found(&self) -> String {
        match self.found {
            Some(_) => quote(self.text(self.span)),
            None => "the end of the input".to_owned(),
        }
    }

    fn unexpected(&self) -> Mistake {
        let wanted = self.wanted();
        let message = format!("expected {wanted}, found {}", self.found());
        let label = match self.previous().filter(|_| !self.stream.statement.is_empty()) {
            Some(previous) => {
                format!("expected {wanted} after {}", quote(self.text(previous.span)))
            }
            None => format!("expected {wanted}"),
        };
        Mistake::new(message, self.span, label)
    }

    /// The expected terminals, by the forms that they start.
    fn wanted(&self) -> String {
        if self.expects("skip") {
            return "a statement".to_owned();
        }
        if self.expects("++") {
            return "an assignment such as `:=`".to_owned();
        }
        let form = [("integer", "an expression"), ("name", "a name"), ("+", "an operator")]
            .into_iter()
            .find(|(terminal, _)| self.expects(terminal))
            .map(|(_, form)| form.to_owned());
        let marks = ["while", "=", "(", "{", ":", ",", ")", "]", ";"]
            .into_iter()
            .filter(|mark| self.expects(mark) && (*mark != "(" || form.is_none()))
            .map(quote);
        let wanted: Vec<String> = form.iter().cloned().chain(marks).collect();
        match &wanted[..] {
            [] => "nothing more".to_owned(),
            [only] => only.clone(),
            [others @ .., last] => format!("{} or {last}", others.join(", ")),
        }
    }
}
