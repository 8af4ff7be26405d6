//! The parser's situation at a syntax error, and the message for it when no rule knows better.

use crate::lang::diagnostic::{Diagnostic, quote};
use crate::lang::source::Span;
use crate::lang::syntax::stream::Stream;
use crate::lang::syntax::token::{Lexeme, Token};

/// A syntax error, and where parsing can go on.
pub(crate) struct Mistake {
    pub(crate) diagnostic: Diagnostic,
    pub(crate) resume: Resume,
    /// Skipping an earlier mistake can cause this one, so it is reported only as a file's first.
    pub(crate) may_be_an_echo: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Resume {
    AtThisToken,
    AfterThisStatement,
    Never,
}

impl Mistake {
    pub(super) fn new(message: impl Into<String>, span: Span, label: impl Into<String>) -> Mistake {
        let diagnostic = Diagnostic::new(message).label(span, label);
        Mistake { diagnostic, resume: Resume::AfterThisStatement, may_be_an_echo: false }
    }

    pub(super) fn label(self, span: Span, text: impl Into<String>) -> Mistake {
        Mistake { diagnostic: self.diagnostic.label(span, text), ..self }
    }

    pub(super) fn note(self, text: impl Into<String>) -> Mistake {
        Mistake { diagnostic: self.diagnostic.note(text), ..self }
    }

    pub(super) fn resume(self, resume: Resume) -> Mistake {
        Mistake { resume, ..self }
    }

    pub(super) fn possible_echo(self) -> Mistake {
        Mistake { may_be_an_echo: true, ..self }
    }
}

/// The parser's situation when it stopped.
pub(super) struct Scene<'a, 'text> {
    pub(super) stream: &'a Stream<'text>,
    /// The terminals that could have come next, as the grammar spells them.
    pub(super) expected: &'a [String],
    /// `None` at the end of the text.
    pub(super) found: Option<Token>,
    /// The place of `found`, or else the end of the last token.
    pub(super) span: Span,
}

impl Scene<'_, '_> {
    pub(super) fn text(&self, span: Span) -> &str {
        &self.stream.text[span.range()]
    }

    pub(super) fn expects(&self, terminal: &str) -> bool {
        self.expected.iter().any(|each| each.trim_matches('"') == terminal)
    }

    pub(super) fn previous(&self) -> Option<Lexeme> {
        self.stream.previous
    }

    pub(super) fn follows(&self, token: Token) -> bool {
        self.previous().is_some_and(|previous| previous.token == token)
    }

    pub(super) fn follows_an_operand(&self) -> bool {
        self.previous().is_some_and(|previous| previous.token.ends_operand())
    }

    pub(super) fn starts_a_line(&self) -> bool {
        self.text(Span { end: self.span.start, ..self.stream.end_of_previous() }).contains('\n')
    }

    pub(super) fn found(&self) -> String {
        match self.found {
            Some(_) => quote(self.text(self.span)),
            None => "the end of the input".to_owned(),
        }
    }

    pub(super) fn unexpected(&self) -> Mistake {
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
        let marks = ["while", "=", "(", "{", "..", "::", ":", ",", ")", "]", ";"]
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
