//! The canonical layout. Only the space between tokens changes, so the program cannot.

use std::path::Path;

use super::parse::{parse_program, parse_scenario};
use super::print::push_indent;
use super::single_source;
use super::token::{Lexemes, Token};
use crate::lang::budget::{MAX_FILE_BYTES, with_deep_stack};
use crate::lang::diagnostic::{Diagnostic, InputError};
use crate::lang::source::{self, FileId, Sources};

/// The canonical layout of a program or a scenario, with every comment kept.
///
/// The extension of `name`, `.imp` or `.merge`, says which it is. With any other, the text does.
///
/// ```
/// let text = mergeproof::syntax::format("abs.imp", "if(x<0){x:=-x;// flip\n}")?;
/// assert_eq!(text, "if (x < 0) {\n    x := -x; // flip\n}\n");
/// # Ok::<(), mergeproof::diagnostic::InputError>(())
/// ```
pub fn format(name: &str, text: impl AsRef<[u8]>) -> Result<String, InputError> {
    let (sources, file) = single_source(name, source::decode(text.as_ref()))?;
    let is_scenario = with_deep_stack(|| parse_either(&sources, file))
        .map_err(|errors| InputError::new(errors, sources.clone()))?;
    let formatted = lay_out(file, sources.text(file), is_scenario);
    if formatted.len() as u64 > MAX_FILE_BYTES {
        let limit = MAX_FILE_BYTES >> 20;
        let message = format!("formatting `{name}` would take it past the limit of {limit} MiB");
        return Err(Diagnostic::new(message).note("leave this file as it is").into());
    }
    Ok(formatted)
}

/// Reads a file and gives its canonical layout, or `None` if it has that already. Writes nothing.
pub fn format_file(path: impl AsRef<Path>) -> Result<Option<String>, InputError> {
    let name = path.as_ref().to_string_lossy();
    let bytes =
        source::read_bytes(path.as_ref()).map_err(|cause| Diagnostic::unreadable(&name, &cause))?;
    Ok(Some(format(&name, &bytes)?).filter(|formatted| formatted.as_bytes() != bytes))
}

/// Checks the syntax, and says whether the file is a scenario.
fn parse_either(sources: &Sources, file: FileId) -> Result<bool, Vec<Diagnostic>> {
    let as_program = || parse_program(sources, file).map(|_| false);
    let as_scenario = || parse_scenario(sources, file).map(|_| true);
    let first_place =
        |errors: &[Diagnostic]| errors.iter().filter_map(|error| error.spans().next()).min();
    match Path::new(sources.name(file)).extension().and_then(|extension| extension.to_str()) {
        Some("imp") => as_program(),
        Some("merge") => as_scenario(),
        // If it is neither, the reading that got further has the more useful errors.
        _ => as_program().or_else(|program| {
            as_scenario().map_err(|scenario| {
                if first_place(&scenario) > first_place(&program) { scenario } else { program }
            })
        }),
    }
}

fn lay_out(file: FileId, text: &str, is_scenario: bool) -> String {
    let mut layout = Layout { is_scenario, ..Layout::default() };
    let mut lexemes = Lexemes::new(file, text);
    let mut end = 0;
    // The next token that is no comment.
    let mut upcoming = None;
    while let Some(lexeme) = lexemes.next() {
        let range = lexeme.span.range();
        let line_breaks = text[end..range.start].matches('\n').count();
        end = range.end;
        if lexeme.token.is_comment() {
            let next = *upcoming.get_or_insert_with(|| {
                lexemes.clone().map(|each| each.token).find(|token| !token.is_comment())
            });
            layout.comment(lexeme.token, text[range].trim_end(), line_breaks, next);
        } else {
            upcoming = None;
            layout.token(lexeme.token, &text[range], line_breaks);
        }
    }
    if !layout.text.is_empty() {
        layout.text.push('\n');
    }
    layout.text
}

#[derive(Default)]
struct Layout {
    is_scenario: bool,
    text: String,
    /// For each open brace, whether it is the body of a `do`.
    blocks: Vec<bool>,
    parentheses: usize,
    /// The last token that is no comment.
    previous: Option<Token>,
    /// What that token is, where its spelling does not say.
    role: Role,
    /// The kind of the last comment since that token.
    comment: Option<Token>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Role {
    #[default]
    Plain,
    Prefix,
    SectionName,
    EndOfDoBody,
    InvariantKeyword,
}

impl Layout {
    fn between_sections(&self) -> bool {
        self.is_scenario && self.blocks.is_empty()
    }

    /// Whether `next` starts a statement, a section or the end of a block, and so a line.
    fn at_boundary(&self, next: Option<Token>) -> bool {
        match (self.previous, next) {
            (_, Some(Token::Else)) => false,
            (_, Some(Token::OpenBrace)) if self.between_sections() => false,
            (None | Some(Token::OpenBrace | Token::Hole), _) => true,
            (Some(Token::Semicolon), _) => self.parentheses == 0,
            (Some(Token::CloseBrace), _) => self.role != Role::EndOfDoBody,
            _ => self.role == Role::SectionName,
        }
    }

    fn comment(&mut self, kind: Token, text: &str, line_breaks: usize, next: Option<Token>) {
        let keeps_its_line =
            line_breaks > 0 && (kind == Token::LineComment || self.at_boundary(next));
        if keeps_its_line || self.comment == Some(Token::LineComment) {
            self.new_line(next, line_breaks > 1);
        } else if !self.text.is_empty() {
            self.text.push(' ');
        }
        self.text.push_str(text);
        self.comment = Some(kind);
    }

    fn token(&mut self, token: Token, text: &str, line_breaks: usize) {
        let at_boundary = self.at_boundary(Some(token));
        let role = match token {
            Token::CloseBrace if self.blocks.pop() == Some(true) => Role::EndOfDoBody,
            Token::Name if at_boundary && self.between_sections() => Role::SectionName,
            Token::Invariant if at_boundary && self.between_sections() => Role::InvariantKeyword,
            Token::Not => Role::Prefix,
            Token::Minus if !self.after_operand() => Role::Prefix,
            _ => Role::Plain,
        };
        if token == Token::CloseBrace && self.just_opened() {
            self.text.push(' ');
        } else if at_boundary || self.comment == Some(Token::LineComment) {
            self.new_line(Some(token), line_breaks > 1 && token != Token::CloseBrace);
        } else if self.needs_space(token) {
            self.text.push(' ');
        }
        self.text.push_str(text);
        match token {
            Token::OpenBrace => self.blocks.push(self.previous == Some(Token::Do)),
            Token::OpenParen => self.parentheses += 1,
            Token::CloseParen => self.parentheses -= 1,
            _ => {}
        }
        (self.previous, self.role, self.comment) = (Some(token), role, None);
    }

    fn just_opened(&self) -> bool {
        self.previous == Some(Token::OpenBrace) && self.comment.is_none()
    }

    fn after_operand(&self) -> bool {
        self.role != Role::InvariantKeyword && self.previous.is_some_and(Token::ends_operand)
    }

    fn needs_space(&self, token: Token) -> bool {
        use Token::*;
        match token {
            CloseParen | CloseBracket | Comma | Semicolon => false,
            _ if self.comment.is_some() => true,
            OpenBracket | PlusPlus | MinusMinus => false,
            OpenParen if self.after_operand() => false,
            // Two minus signs that touch would read as `--`.
            Minus if self.previous == Some(Minus) => true,
            _ => {
                self.role != Role::Prefix && !matches!(self.previous, Some(OpenParen | OpenBracket))
            }
        }
    }

    /// Starts a line. One that continues a statement gets an extra indent and no blank line.
    fn new_line(&mut self, next: Option<Token>, blank: bool) {
        if self.text.is_empty() {
            return;
        }
        let at_boundary = self.at_boundary(next);
        self.text.push_str(if blank && at_boundary && !self.just_opened() { "\n\n" } else { "\n" });
        let beside_brace =
            self.previous == Some(Token::CloseBrace) || next == Some(Token::OpenBrace);
        push_indent(&mut self.text, self.blocks.len() + usize::from(!at_boundary && !beside_brace));
    }
}
