//! The tokens. Text that is no part of the language is a token too, so the parser can explain it.

use logos::{Lexer, Logos};

use crate::lang::source::{FileId, Span};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\n\x0B\x0C\u{A0}\u{2000}-\u{200B}\u{202F}\u{205F}\u{2060}\u{3000}\u{FEFF}]+")]
#[rustfmt::skip]
pub(crate) enum Token {
    #[regex("[A-Za-z_][A-Za-z0-9_]*")] Name,
    /// `i@a`, which only an invariant may hold.
    #[regex("[A-Za-z_][A-Za-z0-9_]*@[A-Za-z0-9_]*")] QualifiedName,
    #[regex("[0-9]+")] Integer,
    #[token("\"", text_literal)] Text,

    #[token("observe")] Observe,
    #[token("skip")] Skip,
    #[token("if")] If,
    #[token("else")] Else,
    #[token("while")] While,
    #[token("for")] For,
    #[token("break")] Break,
    #[token("continue")] Continue,
    #[token("return")] Return,
    #[token("assume")] Assume,
    #[token("true")] True,
    #[token("false")] False,

    // The grammar also takes each of these six as a name.
    #[token("const")] Const,
    #[token("fn")] Fn,
    #[token("proc")] Proc,
    #[token("var")] Var,
    #[token("do")] Do,
    #[token("invariant")] Invariant,

    // These words are read as names, and `Keywords` gives them their roles.
    Assert,
    Requires,
    Then,
    /// The `do` of `while p do { ... }`.
    WhileDo,
    #[token("∀")] Forall,
    #[token("∃")] Exists,
    #[token("∈")] In,

    #[token("(")] OpenParen,
    #[token(")")] CloseParen,
    #[token("[")] OpenBracket,
    #[token("]")] CloseBracket,
    #[token("{")] OpenBrace,
    #[token("}")] CloseBrace,
    #[token(",")] Comma,
    #[token(";")] Semicolon,
    #[token("<?>")] #[token("<?HOLE?>")] Hole,

    #[token(":=")] #[token("≔")] Becomes,
    #[token("=")] Equals,
    #[token("+=")] PlusEquals,
    #[token("-=")] #[token("−=")] MinusEquals,
    #[token("*=")] #[token("×=")] StarEquals,
    #[token("++")] PlusPlus,
    #[token("--")] MinusMinus,

    #[token("!")] #[token("¬")] Not,
    #[token("*")] #[token("×")] Star,
    #[token("/")] Slash,
    #[token("%")] Percent,
    #[token("+")] Plus,
    #[token("-")] #[token("−")] Minus,
    #[token("<")] Lt,
    #[token("<=")] #[token("≤")] Le,
    #[token(">")] Gt,
    #[token(">=")] #[token("≥")] Ge,
    #[token("==")] Eq,
    #[token("!=")] #[token("≠")] Ne,
    #[token("&&")] #[token("∧")] And,
    #[token("||")] #[token("∨")] Or,
    #[token("==>")] #[token("⇒")] Implies,
    #[token("?")] Question,
    #[token(":")] Colon,
    #[token("::")] ColonColon,
    #[token(".")] Dot,
    #[token("..")] DotDot,

    #[token("//", line_comment)] LineComment,
    #[token("/*", block_comment)] BlockComment,

    /// `1.5`, `0x1F`, `1e9` or `2nd`.
    #[regex(r"[0-9]+([A-Za-z_]|\.[0-9])[A-Za-z0-9_]*")] MalformedNumber,
    UnclosedText,
    UnclosedComment,
    Stray,

    // The parser is told what to read by a first token that no text spells.
    StartProgram,
    StartScenario,
    StartInvariant,
}

impl Token {
    pub(crate) fn is_name(self) -> bool {
        use Token::*;
        matches!(self, Name | Const | Fn | Proc | Var | Do | Invariant)
    }

    pub(crate) fn ends_operand(self) -> bool {
        use Token::*;
        self.is_name()
            || matches!(
                self,
                QualifiedName | Integer | Text | True | False | CloseParen | CloseBracket
            )
    }

    pub(crate) fn is_comment(self) -> bool {
        matches!(self, Token::LineComment | Token::BlockComment)
    }
}

/// A token and its place.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lexeme {
    pub(crate) token: Token,
    pub(crate) span: Span,
}

/// Every token of a text, comments included.
#[derive(Clone)]
pub(crate) struct Lexemes<'a> {
    lexer: Lexer<'a, Token>,
    file: FileId,
}

impl<'a> Lexemes<'a> {
    pub(crate) fn new(file: FileId, text: &'a str) -> Lexemes<'a> {
        Lexemes { lexer: Token::lexer(text), file }
    }

    /// Passes over this many bytes.
    pub(super) fn after(mut self, bytes: usize) -> Lexemes<'a> {
        self.lexer.bump(bytes);
        self
    }
}

impl Iterator for Lexemes<'_> {
    type Item = Lexeme;

    #[inline]
    fn next(&mut self) -> Option<Lexeme> {
        let token = self.lexer.next()?.unwrap_or(Token::Stray);
        let range = self.lexer.span();
        let span = Span { file: self.file, start: range.start as u32, end: range.end as u32 };
        Some(Lexeme { token, span })
    }
}

fn line_comment(lexer: &mut Lexer<Token>) {
    let rest = lexer.remainder();
    lexer.bump(rest.find('\n').unwrap_or(rest.len()));
}

fn block_comment(lexer: &mut Lexer<Token>) -> Token {
    let rest = lexer.remainder();
    let end = rest.find("*/");
    lexer.bump(end.map_or(rest.len(), |end| end + 2));
    if end.is_some() { Token::BlockComment } else { Token::UnclosedComment }
}

fn text_literal(lexer: &mut Lexer<Token>) -> Token {
    let mut escaped = false;
    let rest = lexer.remainder();
    let end = rest.bytes().position(|byte| {
        let ends = byte == b'\n' || (byte == b'"' && !escaped);
        escaped = byte == b'\\' && !escaped;
        ends
    });
    let end = end.unwrap_or(rest.len());
    let closed = rest[end..].starts_with('"');
    lexer.bump(end + usize::from(closed));
    if closed { Token::Text } else { Token::UnclosedText }
}
