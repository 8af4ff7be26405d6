//! Missing and unbalanced punctuation.

use super::scene::{Mistake, Resume, Scene};
use crate::lang::diagnostic::quote;
use crate::lang::syntax::parsed::SECTION_NAMES;
use crate::lang::syntax::token::Token;

pub(super) fn outside_sections(scene: &Scene) -> Option<Mistake> {
    // `invariant` is expected at the start of an item, and as a name wherever `var` is too.
    if !scene.expects("invariant") || scene.expects("var") || scene.found? == Token::CloseBrace {
        return None;
    }
    let unknown_name = scene.previous().filter(|previous| {
        previous.token == Token::Name && !SECTION_NAMES.contains(&scene.text(previous.span))
    });
    let span = unknown_name.map_or(scene.span, |name| name.span);
    let message = format!("expected a section, found {}", quote(scene.text(span)));
    let mistake = Mistake::new(message, span, "this is outside every section")
        .note("statements stand inside a section, as in `base { ... }`")
        .note("only definitions, `observe`, `requires` and `invariant` stand before the sections");
    Some(mistake.possible_echo())
}

/// `base { ... a {`.
pub(super) fn unclosed_section(scene: &Scene) -> Option<Mistake> {
    let [name] = scene.stream.statement[..] else { return None };
    if scene.found? != Token::OpenBrace || !SECTION_NAMES.contains(&scene.text(name.span)) {
        return None;
    }
    let section = quote(scene.text(name.span));
    let mistake = match scene.stream.open.last() {
        Some(open) => Mistake::new(
            format!("missing `}}` before the section {section}"),
            name.span,
            "add `}` before this",
        )
        .label(open.bracket.span, "this is still open")
        .possible_echo(),
        None => Mistake::new(
            format!("expected one program, found the section {section}"),
            name.span,
            "sections belong in a scenario",
        )
        .note("give a scenario as the only path, in a file whose name ends in `.merge`"),
    };
    Some(mistake.resume(Resume::Never))
}

pub(super) fn missing_brackets(scene: &Scene) -> Option<Mistake> {
    let statement = &scene.stream.statement;
    let previous = scene.previous()?;
    if previous.token == Token::For {
        let fix = "write it as in `for (i := 0; i < n; i++) { ... }`";
        return Some(Mistake::new("missing parentheses after `for`", scene.span, fix));
    }
    if !scene.expects("{") || scene.expects("skip") || scene.expects(":=") {
        return None;
    }
    let owner = statement.iter().rfind(|each| {
        matches!(each.token, Token::If | Token::Else | Token::While | Token::For | Token::Proc)
    })?;
    let keyword = scene.text(owner.span);
    let fix = match scene.text(scene.span) {
        "then" if owner.token == Token::While => return Some(wrong_word(scene, "do")),
        "do" if owner.token == Token::If => return Some(wrong_word(scene, "then")),
        "then" => "put what follows this in `{ }`, even if it is one statement",
        ";" => "remove this `;`, and put the body in `{ }`",
        "begin" | ":" => "remove this, and put the body in `{ }`",
        _ => "put the body in `{ }`, even if it is one statement",
    };
    Some(Mistake::new(format!("missing braces around the body of `{keyword}`"), scene.span, fix))
}

fn wrong_word(scene: &Scene, right: &str) -> Mistake {
    let message = format!("expected `{right}` or `{{`, found {}", scene.found());
    Mistake::new(message, scene.span, format!("write `{right}`"))
}

pub(super) fn missing_semicolon(scene: &Scene) -> Option<Mistake> {
    use Token::*;
    let ends_here = match scene.found {
        None => false,
        Some(
            Hole | Assert | Requires | If | While | For | Skip | Break | Continue | Return | Assume,
        ) => true,
        Some(token) if token.is_name() || token == Observe => {
            scene.starts_a_line() || matches!(scene.stream.peek(), Some(Becomes | Equals))
        }
        Some(_) => false,
    };
    if !ends_here
        || !scene.expects(";")
        || scene.stream.statement.is_empty()
        || scene.stream.in_for_header()
    {
        return None;
    }
    let previous = scene.previous()?.span;
    let message = format!("missing `;` after {}", quote(scene.text(previous)));
    Some(
        Mistake::new(message, scene.stream.end_of_previous(), "add `;` here")
            .resume(Resume::AtThisToken),
    )
}

pub(super) fn unbalanced(scene: &Scene) -> Option<Mistake> {
    let innermost = scene.stream.open.last().map(|open| open.bracket);
    let closer = innermost.map(|bracket| match bracket.token {
        Token::OpenParen => ")",
        Token::OpenBracket => "]",
        _ => "}",
    });
    let can_close = closer.is_some_and(|closer| scene.expects(closer));
    let between_statements = scene.stream.statement.is_empty();
    Some(match scene.found {
        Some(Token::Else) if between_statements => Mistake::new(
            "`else` without an `if`",
            scene.span,
            "this must come straight after the `}` of an `if`",
        )
        .possible_echo(),
        Some(Token::CloseBrace)
            if innermost.is_none() && (between_statements || scene.follows_an_operand()) =>
        {
            Mistake::new("unmatched `}`", scene.span, "remove it, or add the `{` that it closes")
                .possible_echo()
        }
        Some(Token::CloseParen | Token::CloseBracket)
            if matches!(closer, None | Some("}")) && scene.follows_an_operand() =>
        {
            Mistake::new(
                format!("unmatched {}", scene.found()),
                scene.span,
                "remove it, or add the bracket that it closes",
            )
        }
        None if closer == Some("}") && can_close => {
            Mistake::new("missing `}`", innermost?.span, "this is never closed")
                .label(scene.span, "the file ends here")
                .possible_echo()
        }
        None
        | Some(
            Token::Semicolon
            | Token::OpenBrace
            | Token::CloseBrace
            | Token::CloseParen
            | Token::CloseBracket,
        ) if can_close && closer != Some("}") => {
            let closer = closer?;
            Mistake::new(
                format!("missing `{closer}`"),
                scene.stream.end_of_previous(),
                format!("add `{closer}` here"),
            )
            .label(innermost?.span, "to close this")
        }
        _ => return None,
    })
}
