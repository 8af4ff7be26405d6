//! The canonical layout. Only the space between tokens changes, so the program cannot.

use super::columns::{Alignment, padded};
use super::keywords::Keywords;
use super::print::push_indent;
use super::token::{Lexeme, Lexemes, Token};
use crate::lang::source::FileId;

pub(super) fn lay_out(file: FileId, text: &str, is_scenario: bool) -> String {
    let start = if is_scenario { Token::StartScenario } else { Token::StartProgram };
    let mut lexemes = Keywords::new(Lexemes::new(file, text), text, start);
    let mut layout = Layout { is_scenario, ..Layout::default() };
    if is_scenario {
        layout.alignment = Alignment::of(text, lexemes.clone());
    }
    let mut end = 0;
    // The next token that is no comment.
    let mut upcoming = None;
    while let Some(lexeme) = lexemes.next() {
        let range = lexeme.span.range();
        let line_breaks = text[end..range.start].matches('\n').count();
        end = range.end;
        if lexeme.token.is_comment() {
            let next = *upcoming.get_or_insert_with(|| lexemes.ahead().next());
            layout.comment(lexeme.token, text[range].trim_end(), line_breaks, next);
        } else {
            upcoming = None;
            layout.token(lexeme, &text[range], line_breaks);
        }
    }
    if !layout.text.is_empty() {
        layout.text.push('\n');
    }
    padded(&layout.text, &layout.rows)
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
    alignment: Alignment,
    /// For each row of aligned edits so far, where its name and its blocks start in `text`.
    rows: Vec<Vec<usize>>,
    /// Whether the present section is such a row, or a stack of blocks.
    in_row: bool,
    in_stack: bool,
    /// Whether the present block of an edit stays on one line.
    on_one_line: bool,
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
            (_, Some(Token::Else)) | (Some(Token::CloseBrace), Some(Token::Semicolon)) => false,
            (_, None | Some(Token::CloseBrace)) => true,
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

    fn token(&mut self, Lexeme { token, span }: Lexeme, text: &str, line_breaks: usize) {
        let at_boundary = self.at_boundary(Some(token));
        let (is_outermost, opens) = (self.between_sections(), token == Token::OpenBrace);
        if is_outermost && !opens {
            self.in_row = self.alignment.rows.contains(&span.start);
            self.in_stack = self.alignment.stacks.contains(&span.start);
            self.rows.extend(self.in_row.then(Vec::new));
        }
        let role = match token {
            Token::CloseBrace if self.blocks.pop() == Some(true) => Role::EndOfDoBody,
            Token::Name if at_boundary && self.between_sections() => Role::SectionName,
            Token::Invariant if at_boundary && self.between_sections() => Role::InvariantKeyword,
            Token::Not => Role::Prefix,
            Token::Minus if !self.after_operand() => Role::Prefix,
            _ => Role::Plain,
        };
        let is_stacked = is_outermost && opens && self.in_stack;
        if (token == Token::CloseBrace && self.just_opened()) || (at_boundary && self.on_one_line) {
            self.text.push(' ');
        } else if at_boundary || is_stacked || self.comment == Some(Token::LineComment) {
            self.new_line(Some(token), line_breaks > 1 && token != Token::CloseBrace);
        } else if self.needs_space(token) {
            self.text.push(' ');
        }
        if let Some(row) = self.rows.last_mut().filter(|_| is_outermost && self.in_row) {
            row.push(self.text.len());
        }
        if self.between_sections() {
            self.on_one_line = self.alignment.one_line_blocks.contains(&span.start);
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
            OpenBracket | PlusPlus | MinusMinus | DotDot => false,
            OpenParen | Dot if self.after_operand() => false,
            // Two minus signs that touch would read as `--`.
            Minus if self.previous == Some(Minus) => true,
            _ => {
                self.role != Role::Prefix
                    && !matches!(self.previous, Some(OpenParen | OpenBracket | Dot | DotDot))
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
        let is_stacked = self.in_stack
            && (!self.blocks.is_empty()
                || next == Some(Token::OpenBrace)
                || next == Some(Token::CloseBrace));
        let extra = usize::from(!at_boundary && !beside_brace) + usize::from(is_stacked);
        push_indent(&mut self.text, self.blocks.len() + extra);
    }
}
