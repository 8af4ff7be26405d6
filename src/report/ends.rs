//! How a run ended, in words.

use crate::lang::budget::MAX_VALUE_BITS;
use crate::lang::diagnostic::escape;
use crate::lang::interp::{End, Run};
use crate::lang::source::{Sources, Span};
use crate::lang::syntax::ast::{ExprKind, Program};

/// The name in JSON, and the place.
pub(super) fn name_and_place(end: End) -> (&'static str, Option<Span>) {
    match end {
        End::Finished => ("finished", None),
        End::AssertFailed(span) => ("assert-failed", Some(span)),
        End::AssumeFailed(span) => ("assume-failed", Some(span)),
        End::OutOfFuel(span) => ("out-of-fuel", Some(span)),
        End::ValueTooLarge => ("value-too-large", None),
        End::OutOfTime => ("out-of-time", None),
    }
}

/// What follows the program's title, for a run with this much fuel that does not finish.
pub(super) fn sentence(
    program: &Program,
    run: &Run,
    fuel: u64,
    sources: &Sources,
) -> Option<String> {
    let why = match run.end {
        End::Finished => return None,
        End::AssertFailed(_) => "an `assert` is false".to_owned(),
        End::AssumeFailed(span) if program.requires.iter().any(|line| line.span == span) => {
            "a `requires` is false".to_owned()
        }
        End::AssumeFailed(_) => "an `assume` is false".to_owned(),
        End::OutOfFuel(_) if run.steps < fuel => {
            "it ran out of fuel at the limit on the depth of recursion, in the call".to_owned()
        }
        End::OutOfFuel(span) => {
            format!("it ran out of fuel (see --fuel) in the {}", repeated_form(program, span))
        }
        End::ValueTooLarge => format!("a value grew past {MAX_VALUE_BITS} bits"),
        End::OutOfTime => "it ran out of time".to_owned(),
    };
    let place = name_and_place(run.end).1.map_or(String::new(), |span| {
        let (line, column) = sources.line_column(span);
        format!(" at {}:{line}:{column}", escape(sources.name(span.file)))
    });
    let verb = if run.end.finishes_or_fails() { "fails" } else { "does not finish" };
    Some(format!("{verb}: {why}{place}"))
}

/// What the span of an [`End::OutOfFuel`] is the span of.
fn repeated_form(program: &Program, span: Span) -> &'static str {
    let mut is_loop = false;
    program.each_statement(&mut |stmt| is_loop |= stmt.span == span);
    let mut form = if is_loop { "loop" } else { "recursive call" };
    program.each_expr(&mut |expr| {
        if expr.span == span && matches!(expr.node, ExprKind::Quantified(_)) {
            form = "quantifier";
        }
    });
    form
}
