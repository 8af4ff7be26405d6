//! The tokens as the parser gets them, with enough context kept to explain an error and resume.

use super::build::too_deep;
use super::keywords::Keywords;
use super::parsed::SECTION_NAMES;
use super::token::{Lexeme, Lexemes, Token};
use crate::lang::budget::MAX_NESTING;
use crate::lang::diagnostic::Diagnostic;
use crate::lang::source::Span;

/// The grammar's actions measure nesting exactly, but only once a form is complete. This looser
/// bound on unfinished forms keeps the parser's stack small until then.
const MAX_UNFINISHED: usize = 6 * MAX_NESTING;

/// A bracket of any shape that is not closed yet.
#[derive(Clone, Copy)]
pub(super) struct Open {
    pub(super) bracket: Lexeme,
    /// The token before it.
    pub(super) after: Option<Token>,
    /// The number of unfinished forms before it, and just inside it.
    outside: usize,
    inside: usize,
    parentheses: usize,
}

pub(super) struct Stream<'a> {
    pub(super) text: &'a str,
    pub(super) start: Token,
    /// The part of the file that is read. `text` ends where it does.
    pub(super) extent: Span,
    lexemes: Keywords<'a>,
    /// Tokens to give before any more of the text, last first.
    queued: Vec<Lexeme>,
    /// The token that the parser is looking at. `None` at the end.
    pub(super) current: Option<Lexeme>,
    pub(super) previous: Option<Lexeme>,
    /// The tokens of this statement before `current`.
    pub(super) statement: Vec<Lexeme>,
    /// The brackets that are open before `current`.
    pub(super) open: Vec<Open>,
    /// The line comments that start with `expect:` or `total:`.
    pub(super) expectations: Vec<Span>,
    /// Brackets, `?`, `==>`, quantifiers and `else` that still wait for their end.
    unfinished: usize,
    /// The length of the present run of `-` and `!`.
    prefixes: usize,
    /// Whether any quantifier has been read.
    has_quantifier: bool,
}

impl<'a> Stream<'a> {
    pub(super) fn new(extent: Span, text: &'a str, start: Token) -> Stream<'a> {
        let text = &text[..extent.end as usize];
        let lexemes = Lexemes::new(extent.file, text).after(extent.start as usize);
        Stream {
            text,
            start,
            extent,
            lexemes: Keywords::new(lexemes, text, start),
            queued: Vec::new(),
            current: None,
            previous: None,
            statement: Vec::new(),
            open: Vec::new(),
            expectations: Vec::new(),
            unfinished: 0,
            prefixes: 0,
            has_quantifier: false,
        }
    }

    /// A fresh stream that gives `queued`, last first, and then what this one has not read.
    pub(super) fn restarted(self, queued: Vec<Lexeme>) -> Stream<'a> {
        Stream { lexemes: self.lexemes, queued, ..Stream::new(self.extent, self.text, self.start) }
    }

    /// The token after `current`.
    pub(super) fn peek(&self) -> Option<Token> {
        self.lexemes.ahead().next()
    }

    pub(super) fn end_of_previous(&self) -> Span {
        let end = self.previous.map_or(self.extent.start, |previous| previous.span.end);
        Span { start: end, end, ..self.extent }
    }

    pub(super) fn in_for_header(&self) -> bool {
        self.open.last().is_some_and(|open| {
            open.bracket.token == Token::OpenParen && open.after == Some(Token::For)
        })
    }

    fn in_quantifier_head(&self) -> bool {
        self.lexemes.clone().filter(|next| !next.token.is_comment()).nth(1).map(|next| next.token)
            == Some(Token::In)
    }

    fn in_invariant(&self) -> bool {
        let outside_sections =
            self.open.first().is_none_or(|open| open.bracket.token != Token::OpenBrace);
        // Bare section names end in no punctuation, so they count as part of the statement.
        let is_keyword = |lexeme: &Lexeme| lexeme.token == Token::Invariant;
        let first = self
            .statement
            .iter()
            .take(SECTION_NAMES.len() + 1)
            .find(|each| each.token != Token::Name);
        match self.start {
            Token::StartScenario => outside_sections && first.is_some_and(is_keyword),
            start => start == Token::StartInvariant,
        }
    }

    /// Records a token that the parser has accepted.
    #[inline]
    fn accept(&mut self, lexeme: Lexeme) -> Result<(), Diagnostic> {
        let after = self.previous.replace(lexeme).map(|previous| previous.token);
        let prefixes = std::mem::take(&mut self.prefixes);
        let inside = |open: &[Open]| open.last().map_or(0, |open| open.inside);
        match lexeme.token {
            Token::Minus | Token::Not => self.prefixes = prefixes + 1,
            Token::Question | Token::Else | Token::Implies => self.unfinished += 1,
            Token::Forall | Token::Exists => {
                self.unfinished += prefixes + 1;
                self.has_quantifier = true;
            }
            // The comma between two of a quantifier's names ends nothing.
            Token::Comma if self.has_quantifier && self.in_quantifier_head() => {}
            Token::Semicolon | Token::Comma => self.unfinished = inside(&self.open),
            Token::If if after != Some(Token::Else) => self.unfinished = inside(&self.open),
            Token::OpenParen | Token::OpenBracket | Token::OpenBrace => {
                let nests = lexeme.token == Token::OpenParen
                    && !matches!(after, Some(Token::If | Token::While | Token::For));
                let parentheses =
                    self.open.last().map_or(0, |open| open.parentheses) + usize::from(nests);
                if parentheses > MAX_NESTING {
                    return Err(too_deep(lexeme.span));
                }
                let (outside, inside) = (self.unfinished, self.unfinished + prefixes + 1);
                self.unfinished = inside;
                self.open.push(Open { bracket: lexeme, after, outside, inside, parentheses });
            }
            Token::CloseParen | Token::CloseBracket | Token::CloseBrace => {
                self.unfinished = self.open.pop().map_or(0, |open| open.outside);
            }
            _ => {}
        }
        match lexeme.token {
            Token::Semicolon if self.in_for_header() => self.statement.push(lexeme),
            Token::Semicolon | Token::OpenBrace | Token::CloseBrace | Token::Hole => {
                self.statement.clear();
            }
            _ => self.statement.push(lexeme),
        }
        if self.unfinished + self.prefixes > MAX_UNFINISHED {
            return Err(too_deep(lexeme.span));
        }
        Ok(())
    }

    #[inline]
    pub(super) fn read(&mut self) -> Option<Lexeme> {
        if let Some(lexeme) = self.queued.pop() {
            return Some(lexeme);
        }
        loop {
            let lexeme = self.lexemes.next()?;
            match lexeme.token {
                Token::LineComment => {
                    let comment = self.text[lexeme.span.range()].trim_start_matches('/');
                    if ["expect:", "total:"].iter().any(|key| comment.trim_start().starts_with(key))
                    {
                        self.expectations.push(lexeme.span);
                    }
                }
                Token::BlockComment => {}
                Token::QualifiedName if self.in_invariant() => {
                    return Some(Lexeme { token: Token::Name, ..lexeme });
                }
                _ => return Some(lexeme),
            }
        }
    }
}

impl Iterator for Stream<'_> {
    type Item = Result<(u32, Token, u32), Box<Diagnostic>>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        if let Some(accepted) = self.current.take()
            && let Err(error) = self.accept(accepted)
        {
            return Some(Err(Box::new(error)));
        }
        self.current = self.read();
        self.current.map(|Lexeme { token, span }| Ok((span.start, token, span.end)))
    }
}
