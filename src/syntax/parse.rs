//! Runs the parser. LALRPOP's errors end here.

use lalrpop_util::{ParseError, lalrpop_mod};

use super::ast::Expr;
use super::build::Builder;
use super::parsed::{Body, Marks, Parsed, ScenarioFile};
use super::stream::Stream;
use super::token::Token;
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Sources, Span};

lalrpop_mod!(
    #[allow(clippy::all, unused_imports)]
    language
);

pub(crate) fn parse_program(
    sources: &Sources,
    file: FileId,
) -> Result<(Body, Marks), Vec<Diagnostic>> {
    match parse(sources, file, Token::StartProgram)? {
        (Parsed::Program(body), marks) if marks.holes.is_empty() => Ok((body, marks)),
        (_, marks) => Err(marks.holes.into_iter().map(misplaced_hole).collect()),
    }
}

pub(crate) fn parse_scenario(
    sources: &Sources,
    file: FileId,
) -> Result<(ScenarioFile, Marks), Vec<Diagnostic>> {
    match parse(sources, file, Token::StartScenario)? {
        (Parsed::Scenario(scenario), marks) => Ok((scenario, marks)),
        _ => unreachable!("the first token chooses what is parsed"),
    }
}

/// Parses a file that is one expression, whose names may end in `@` and a word.
pub(crate) fn parse_invariant(sources: &Sources, file: FileId) -> Result<Expr, Vec<Diagnostic>> {
    match parse(sources, file, Token::StartInvariant)? {
        (Parsed::Invariant(expr), _) => Ok(expr),
        _ => unreachable!("the first token chooses what is parsed"),
    }
}

pub(crate) fn misplaced_hole(hole: Span) -> Diagnostic {
    Diagnostic::new("a hole can stand only among the statements of a `shared` section")
        .label(hole, "write the statements that belong here")
}

fn parse(
    sources: &Sources,
    file: FileId,
    start: Token,
) -> Result<(Parsed, Marks), Vec<Diagnostic>> {
    let text = sources.text(file);
    let mut stream = Stream::new(file, text, start);
    let mut builder = Builder::new(file, text);
    let tokens = std::iter::once(Ok((0, start, 0))).chain(&mut stream);
    match language::FileParser::new().parse(&mut builder, tokens) {
        Ok(parsed) if builder.errors.is_empty() => {
            return Ok((parsed, Marks { holes: builder.holes, expectations: stream.expectations }));
        }
        Ok(_) => {}
        Err(ParseError::User { error }) => builder.errors.push(*error),
        Err(_) => {
            let span = stream
                .current
                .or(stream.previous)
                .map_or(Span { file, start: 0, end: 0 }, |at| at.span);
            builder.errors.push(Diagnostic::new("syntax error").label(span, "unexpected"));
        }
    }
    Err(builder.errors)
}

/// Whether the file parses as one program.
pub(crate) fn is_program(sources: &Sources, file: FileId) -> bool {
    parse_program(sources, file).is_ok()
}
