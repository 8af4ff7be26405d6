//! A block's last `;` may be left out, but code that is spliced in after it needs it.
//!
//! So the three texts are woven with every `;`, and a merge leaves out again those that it can.

use rustc_hash::FxHashSet;

use super::tokens::{Word, code};
use crate::lang::syntax::token::Token;

/// The text with a `;` wherever one was left out.
pub(super) fn completed(text: &str) -> String {
    let (mut result, mut at) = (String::new(), 0);
    for last in last_clauses(text).iter().filter(|last| last.semicolon.is_none()) {
        result.extend([&text[at..last.end], ";"]);
        at = last.end;
    }
    result + &text[at..]
}

/// The code after which some authors left out the `;`.
pub(super) struct Unterminated<'a>(FxHashSet<Vec<&'a str>>);

impl<'a> Unterminated<'a> {
    pub(super) fn in_texts(texts: [&'a str; 2]) -> Self {
        let clauses = texts.into_iter().flat_map(last_clauses);
        Unterminated(
            clauses.filter(|last| last.semicolon.is_none()).map(|last| last.words).collect(),
        )
    }

    /// The candidate without the `;` after such code, where that code is still last.
    pub(super) fn restored(&self, candidate: String) -> String {
        if self.0.is_empty() {
            return candidate;
        }
        let (mut result, mut at) = (String::new(), 0);
        let clauses = last_clauses(&candidate).into_iter();
        for semicolon in
            clauses.filter_map(|last| last.semicolon.filter(|_| self.0.contains(&last.words)))
        {
            result += &candidate[at..semicolon];
            at = semicolon + 1;
        }
        result + &candidate[at..]
    }
}

/// What stands last in a block or a file, if that is no block.
struct LastClause<'a> {
    words: Vec<&'a str>,
    /// Where the words end.
    end: usize,
    semicolon: Option<usize>,
}

fn last_clauses(text: &str) -> Vec<LastClause<'_>> {
    let (mut found, mut clause, mut semicolon) = (Vec::new(), Vec::<Word<'_>>::new(), None);
    for word in code(text).map(Some).chain([None]) {
        let token = word.map_or(Token::CloseBrace, |word| word.token);
        if let Some(last) = clause.last().filter(|_| token == Token::CloseBrace) {
            let words = clause.iter().map(|word| word.text).collect();
            found.push(LastClause { words, end: last.range().end, semicolon });
        }
        if semicolon.take().is_some() || matches!(token, Token::OpenBrace | Token::CloseBrace) {
            clause.clear();
        }
        match token {
            Token::Semicolon => semicolon = word.map(|word| word.start),
            Token::OpenBrace | Token::CloseBrace => {}
            _ => clause.extend(word),
        }
    }
    found
}
