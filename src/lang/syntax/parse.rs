//! Runs the parser. LALRPOP's errors end here.

use lalrpop_util::{ParseError, lalrpop_mod};

use super::ast::{Expr, Ident};
use super::build::Builder;
use super::parsed::{Body, Marks, Parsed, SECTION_NAMES, ScenarioFile};
use super::stream::Stream;
use super::token::Token;
use super::wording::closest;
use super::{mistakes, recover};
use crate::lang::diagnostic::{Diagnostic, MAX_ERRORS, quote};
use crate::lang::source::{FileId, Sources, Span};

lalrpop_mod!(
    #[allow(clippy::all, unused_imports)]
    language
);

pub(crate) type Parse<T> = Result<T, Vec<Diagnostic>>;

pub(crate) fn parse_program(sources: &Sources, file: FileId) -> Parse<(Body, Marks)> {
    match parse(sources, whole(sources, file), Token::StartProgram)? {
        (Parsed::Program(body), marks) if marks.holes.is_empty() => Ok((body, marks)),
        (_, marks) => Err(marks.holes.into_iter().take(MAX_ERRORS).map(misplaced_hole).collect()),
    }
}

/// Every section of the result has one of the [`SECTION_NAMES`].
pub(crate) fn parse_scenario(sources: &Sources, file: FileId) -> Parse<(ScenarioFile, Marks)> {
    let (Parsed::Scenario(scenario), marks) =
        parse(sources, whole(sources, file), Token::StartScenario)?
    else {
        unreachable!("the first token chooses what is parsed");
    };
    let names = scenario.sections.iter().map(|section| &section.name);
    let unknown = names.filter(|name| !SECTION_NAMES.contains(&name.as_str()));
    let errors: Vec<_> = unknown.take(MAX_ERRORS).map(unknown_section).collect();
    if errors.is_empty() { Ok((scenario, marks)) } else { Err(errors) }
}

/// Parses a file that is one expression, whose names may end in `@` and a word.
pub(crate) fn parse_invariant(sources: &Sources, file: FileId) -> Parse<Expr> {
    parse_invariant_in(sources, whole(sources, file))
}

/// Parses one such expression out of a part of a file, which starts and ends between characters.
/// The tree's spans and the errors' are places in that file.
pub(crate) fn parse_invariant_in(sources: &Sources, part: Span) -> Parse<Expr> {
    let (Parsed::Invariant(expr), _) = parse(sources, part, Token::StartInvariant)? else {
        unreachable!("the first token chooses what is parsed");
    };
    Ok(expr)
}

pub(crate) fn misplaced_hole(hole: Span) -> Diagnostic {
    Diagnostic::new("a hole can stand only in a `shared` section")
        .label(hole, "write the statements that belong here")
}

fn unknown_section(name: &Ident) -> Diagnostic {
    let fix = match closest(name, SECTION_NAMES.into_iter()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => "rename it".to_owned(),
    };
    Diagnostic::new(format!("unknown section {}", quote(name)))
        .label(name.span, fix)
        .note("the sections are `base`, `a`, `b`, `merge` and, with holes, `shared`")
}

fn whole(sources: &Sources, file: FileId) -> Span {
    Span { file, start: 0, end: sources.text(file).len() as u32 }
}

type Stop = ParseError<u32, Token, Box<Diagnostic>>;

fn run(stream: &mut Stream, builder: &mut Builder) -> Result<Parsed, Stop> {
    let start = std::iter::once(Ok((stream.extent.start, stream.start, stream.extent.start)));
    language::FileParser::new().parse(builder, start.chain(stream))
}

fn parse(sources: &Sources, extent: Span, start: Token) -> Parse<(Parsed, Marks)> {
    let (file, text) = (extent.file, sources.text(extent.file));
    let mut stream = Stream::new(extent, text, start);
    let mut builder = Builder::new(file, text);
    match run(&mut stream, &mut builder) {
        Ok(parsed) if builder.errors.is_empty() => {
            return Ok((parsed, Marks { holes: builder.holes, expectations: stream.expectations }));
        }
        Ok(_) => {}
        Err(stop) => builder.errors.extend(syntax_errors(file, stream, stop)),
    }
    Err(builder.errors)
}

/// Explains the error at which the parser stopped, and those in the rest of the text.
fn syntax_errors(file: FileId, mut stream: Stream, mut stop: Stop) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    for _ in 0..2 * MAX_ERRORS {
        let expected = match stop {
            ParseError::UnrecognizedToken { expected, .. }
            | ParseError::UnrecognizedEof { expected, .. } => expected,
            ParseError::InvalidToken { .. } | ParseError::ExtraToken { .. } => Vec::new(),
            ParseError::User { error } => {
                errors.push(*error);
                break;
            }
        };
        if let Some(markers) = mistakes::conflict_markers(&stream) {
            errors.extend(markers);
            break;
        }
        let mistake = mistakes::explain(&stream, &expected);
        if errors.is_empty() || !mistake.may_be_an_echo {
            errors.push(mistake.diagnostic);
        }
        let Some(resumed) = recover::resumed(stream, mistake.resume) else { break };
        stream = resumed;
        // This builder sees made-up blocks, so its own complaints are not to be trusted.
        let mut builder = Builder::new(file, stream.text);
        match run(&mut stream, &mut builder) {
            Ok(_) => break,
            Err(next) => stop = next,
        }
    }
    errors
}
