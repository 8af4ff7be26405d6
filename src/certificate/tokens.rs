//! The words of a proof file. Its formulas go to the language's own parser.

use logos::Logos;

use crate::lang::diagnostic::{Diagnostic, quote};
use crate::lang::source::{FileId, Span};

/// The version of the format that is written, and the latest that is read.
pub(super) const FORMAT: usize = 1;

#[derive(Logos, Clone, Copy, Debug, PartialEq)]
#[logos(skip r"\s+")]
#[logos(skip(r"//[^\n]*", allow_greedy = true))]
#[logos(skip r"/\*([^*]|\*+[^*/])*\*+/")]
pub(super) enum Token {
    #[regex(r"\.?[A-Za-z_][A-Za-z0-9_]*(@[A-Za-z0-9_]*)?")]
    #[token("conflict-free")]
    Word,
    #[regex("[0-9]+")]
    Number,
    // A text or a comment that is not closed is one token, or each later one would be scanned too.
    #[regex(r#""([^"\\\n]|\\.)*["\\]?"#)]
    #[regex(r"/\*([^*]|\*+[^*/])*\**")]
    #[regex(r#"==|:=|[^\sA-Za-z0-9_]"#, priority = 0)]
    Sign,
}

pub(super) type Read<T> = Result<T, Vec<Diagnostic>>;

/// The tokens of a file, one ahead.
pub(super) struct Cursor<'a> {
    lexer: logos::Lexer<'a, Token>,
    file: FileId,
    /// `None` at the end of the file.
    pub(super) token: Option<Token>,
    pub(super) previous: Span,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(file: FileId, text: &'a str) -> Cursor<'a> {
        let previous = Span { file, start: 0, end: 0 };
        let mut cursor = Cursor { lexer: Token::lexer(text), file, token: None, previous };
        cursor.advance();
        cursor
    }

    pub(super) fn text(&self) -> &'a str {
        if self.token.is_some() { self.lexer.slice() } else { "" }
    }

    pub(super) fn span(&self) -> Span {
        let range = self.lexer.span();
        Span { file: self.file, start: range.start as u32, end: range.end as u32 }
    }

    pub(super) fn advance(&mut self) -> &'a str {
        let text = self.text();
        self.previous = self.span();
        self.token = self.lexer.next().map(|token| token.unwrap_or(Token::Sign));
        text
    }

    pub(super) fn accept(&mut self, text: &str) -> bool {
        self.text() == text && self.advance() == text
    }

    pub(super) fn expect(&mut self, text: &str) -> Read<()> {
        if self.accept(text) { Ok(()) } else { self.wanted(&quote(text)) }
    }

    pub(super) fn wanted<T>(&self, what: &str) -> Read<T> {
        let (found, span) = match self.token {
            Some(_) if self.text().starts_with("/*") => {
                let opening = Span { end: self.span().start + 2, ..self.span() };
                ("a comment that is never closed".to_owned(), opening)
            }
            Some(_) => (quote(self.text()), self.span()),
            None => ("the end of the file".to_owned(), self.previous),
        };
        let error = Diagnostic::new(format!("expected {what}, found {found}"));
        Err(vec![error.label(span, format!("expected {what}"))])
    }
}
