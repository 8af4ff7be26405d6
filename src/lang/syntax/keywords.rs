//! Tells the words that are keywords only where they start their form from ordinary names.
//!
//! One token of lookahead cannot tell `assert (p) && q;` from a call, so the grammar is not asked to.

use super::token::{Lexeme, Lexemes, Token};

/// Every token of a text, with `assert`, `requires`, `forall`, `exists`, `in`, `then` and `do`
/// given their roles.
#[derive(Clone)]
pub(super) struct Keywords<'a> {
    lexemes: Lexemes<'a>,
    /// The same, from the beginning.
    all: Lexemes<'a>,
    text: &'a str,
    /// The token that says what the text is.
    start: Token,
    /// The last two tokens that are no comments, latest first.
    previous: [Option<Token>; 2],
    /// The first token of the present statement.
    head: Option<Token>,
    parentheses: usize,
    braces: usize,
    /// Whether the text has `proc assert`, and `proc requires`, once that is asked.
    has_procedure: [Option<bool>; 2],
}

impl<'a> Keywords<'a> {
    pub(super) fn new(lexemes: Lexemes<'a>, text: &'a str, start: Token) -> Keywords<'a> {
        Keywords {
            all: lexemes.clone(),
            lexemes,
            text,
            start,
            previous: [None; 2],
            head: None,
            parentheses: 0,
            braces: 0,
            has_procedure: [None; 2],
        }
    }

    /// The tokens to come, without comments and without their roles.
    pub(super) fn ahead(&self) -> impl Iterator<Item = Token> {
        self.lexemes.clone().map(|lexeme| lexeme.token).filter(|token| !token.is_comment())
    }

    fn at_statement_start(&self) -> bool {
        use Token::*;
        match self.previous[0] {
            None => self.start != StartInvariant,
            Some(Semicolon) => self.parentheses == 0,
            Some(token) => matches!(token, OpenBrace | CloseBrace | Hole),
        }
    }

    fn role(&mut self, word: &str) -> Option<Token> {
        use Token::*;
        let after_operand = self.previous[0].is_some_and(Token::ends_operand);
        let before_block = |words: &Self| words.ahead().next() == Some(OpenBrace);
        match word {
            "assert" => self.starts_a_check(word).then_some(Assert),
            "requires" => self.starts_a_check(word).then_some(Requires),
            "forall" => self.binds_a_name().then_some(Forall),
            "exists" => self.binds_a_name().then_some(Exists),
            "in" if after_operand => {
                matches!(self.previous[1], Some(Forall | Exists | Comma)).then_some(In)
            }
            "then" if after_operand => before_block(self).then_some(Then),
            "do" if matches!(self.head, Some(If | Else | While)) => {
                Some(if after_operand { WhileDo } else { Name })
            }
            _ => None,
        }
    }

    fn binds_a_name(&self) -> bool {
        let mut ahead = self.ahead();
        // In `if exists then {`, the second name is a keyword.
        ahead.next().is_some_and(Token::is_name) && ahead.next() != Some(Token::OpenBrace)
    }

    /// Whether this `assert` or `requires` is the keyword.
    fn starts_a_check(&mut self, word: &str) -> bool {
        use Token::*;
        // There a `;` is missing, and the message should say only that.
        let after_statement =
            matches!(self.previous[0], Some(Name | Integer | CloseParen | CloseBracket));
        if !self.at_statement_start() && !after_statement {
            return false;
        }
        let next = self.ahead().next();
        match next {
            Some(OpenParen) => !(self.may_be_a_call(word) && self.arguments_end_the_statement()),
            Some(Integer | Text | True | False | Not | Minus | Forall | Exists) => true,
            _ => next.is_some_and(Token::is_name),
        }
    }

    fn may_be_a_call(&mut self, word: &str) -> bool {
        if self.start == Token::StartScenario && self.braces == 0 {
            return false;
        }
        *self.has_procedure[usize::from(word == "requires")].get_or_insert_with(|| {
            let mut after_proc = false;
            self.all.clone().filter(|lexeme| !lexeme.token.is_comment()).any(|lexeme| {
                std::mem::replace(&mut after_proc, lexeme.token == Token::Proc)
                    && &self.text[lexeme.span.range()] == word
            })
        })
    }

    fn arguments_end_the_statement(&self) -> bool {
        use Token::*;
        let (mut ahead, mut depth) = (self.ahead(), 0);
        ahead.by_ref().find(|&token| {
            depth += i32::from(token == OpenParen) - i32::from(token == CloseParen);
            depth == 0 || matches!(token, Semicolon | OpenBrace | CloseBrace)
        });
        matches!(ahead.next(), None | Some(Semicolon | CloseBrace))
    }
}

impl Iterator for Keywords<'_> {
    type Item = Lexeme;

    #[inline]
    fn next(&mut self) -> Option<Lexeme> {
        let mut lexeme = self.lexemes.next()?;
        if lexeme.token.is_comment() {
            return Some(lexeme);
        }
        if self.at_statement_start() {
            self.head = Some(lexeme.token);
        }
        match lexeme.token {
            Token::Name | Token::Do => {
                let text = self.text;
                lexeme.token = self.role(&text[lexeme.span.range()]).unwrap_or(lexeme.token);
            }
            Token::OpenParen => self.parentheses += 1,
            Token::CloseParen => self.parentheses = self.parentheses.saturating_sub(1),
            Token::OpenBrace => (self.parentheses, self.braces) = (0, self.braces + 1),
            Token::CloseBrace => {
                (self.parentheses, self.braces) = (0, self.braces.saturating_sub(1))
            }
            _ => {}
        }
        self.previous = [Some(lexeme.token), self.previous[0]];
        Some(lexeme)
    }
}
