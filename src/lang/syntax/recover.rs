//! Finds where to go on after a syntax error, so that one run reports several.
//!
//! The grammar has no error productions. The parser starts afresh instead, on made-up tokens that
//! reopen the enclosing blocks, followed by the rest of the text. No brace is ever skipped.

use super::mistakes::Resume;
use super::stream::Stream;
use super::token::{Lexeme, Token};

/// The stream for the next run of the parser, if there is text left for one.
pub(super) fn resumed(mut stream: Stream<'_>, resume: Resume) -> Option<Stream<'_>> {
    let mut blocks: Vec<(Lexeme, Option<Token>)> = stream
        .open
        .iter()
        .filter(|open| open.bracket.token == Token::OpenBrace)
        .map(|open| (open.bracket, open.after))
        .collect();
    let stop = stream.current?;
    let unread = match resume {
        Resume::AtThisToken => Some(stop),
        Resume::AfterThisStatement => skip_statement(&mut stream, &mut blocks)?,
        Resume::Never => return None,
    };

    let in_scenario = match stream.start {
        Token::StartInvariant => return None,
        start => start == Token::StartScenario,
    };
    let mut queued = Vec::new();
    for (depth, (brace, after)) in blocks.into_iter().enumerate() {
        // An `if`, because an `else` may follow its end.
        let header: &[Token] = match after {
            _ if in_scenario && depth == 0 => &[Token::Name],
            Some(Token::Do) => &[Token::Do],
            _ => &[Token::If, Token::OpenParen, Token::True, Token::CloseParen],
        };
        queued.extend(header.iter().map(|&token| Lexeme { token, ..brace }).chain([brace]));
    }
    queued.extend(unread);
    queued.reverse();
    Some(stream.restarted(queued))
}

/// Skips past the next `;` or `{`, or up to the next `}`, which it then gives back.
fn skip_statement(
    stream: &mut Stream,
    blocks: &mut Vec<(Lexeme, Option<Token>)>,
) -> Option<Option<Lexeme>> {
    let mut in_for = stream.statement.first().is_some_and(|first| first.token == Token::For);
    let mut after = stream.previous.map(|previous| previous.token);
    let mut lexeme = stream.current?;
    loop {
        match lexeme.token {
            Token::For => in_for = true,
            Token::Semicolon if !in_for => return Some(None),
            Token::CloseBrace => return Some((!blocks.is_empty()).then_some(lexeme)),
            Token::OpenBrace => {
                blocks.push((lexeme, after));
                return Some(None);
            }
            _ => {}
        }
        after = Some(lexeme.token);
        lexeme = stream.read()?;
    }
}
