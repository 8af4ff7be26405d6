//! Text that is no token of the language.

use super::scene::{Mistake, Resume, Scene};
use crate::lang::diagnostic::{Diagnostic, MAX_ERRORS, quote};
use crate::lang::source::Span;
use crate::lang::syntax::stream::Stream;
use crate::lang::syntax::token::Token;

const INTEGERS_ONLY: &str =
    "every value is an integer: scale the quantity, as in cents for dollars";
const NO_BITS: &str = "there are no bit operations";

/// If the parser stopped on a line of git's, an error for that conflict and for each later one.
pub(crate) fn conflict_markers(stream: &Stream) -> Option<Vec<Diagnostic>> {
    let stop = stream.current?.span;
    let start = stream.text[..stop.start as usize].rfind('\n').map_or(0, |end| end + 1);
    let rest = &stream.text[start..];
    if !["<<<<<<<", "|||||||", "=======", ">>>>>>>"]
        .iter()
        .any(|mark| rest.trim_start().starts_with(mark))
    {
        return None;
    }
    let mut offset = start as u32;
    let lines = rest.split('\n').filter_map(|line| {
        let span = Span { start: offset, end: offset + line.len() as u32, ..stop };
        offset = span.end + 1;
        (span.start as usize == start || line.starts_with("<<<<<<<")).then_some(span)
    });
    let errors = lines.take(MAX_ERRORS).map(|line| {
        Diagnostic::new("unresolved git conflict marker")
            .label(line, "resolve the conflict, and delete the marker lines")
            .note("`mergeproof merge BASE A B` can look for a resolution")
    });
    Some(errors.collect())
}

pub(super) fn bad_token(scene: &Scene) -> Option<Mistake> {
    let (span, text) = (scene.span, scene.text(scene.span));
    Some(match scene.found? {
        Token::UnclosedComment => Mistake::new(
            "this comment is never closed",
            Span { end: span.start + 2, ..span },
            "add `*/` where it should end",
        )
        .resume(Resume::Never),
        Token::UnclosedText => {
            let resume =
                if text.contains(['{', '}']) { Resume::Never } else { Resume::AfterThisStatement };
            Mistake::new("this text is never closed", span, "add `\"` before the end of the line")
                .note(r"write `\n` for a line break within a text")
                .resume(resume)
        }
        Token::MalformedNumber => malformed_number(span, text),
        Token::Dot
            if scene.stream.text[span.end as usize..].starts_with(|c: char| c.is_ascii_digit()) =>
        {
            Mistake::new("there are no fractions", span, "write a whole number").note(INTEGERS_ONLY)
        }
        Token::QualifiedName => Mistake::new(
            format!("{} can stand only in an invariant", quote(text)),
            span,
            "remove `@` and the version",
        ),
        Token::Stray => stray(scene, text.chars().next()?),
        _ => return None,
    })
}

fn malformed_number(span: Span, text: &str) -> Mistake {
    let message = format!("{} is not a decimal integer", quote(text));
    let suffix = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let radix = match suffix.as_bytes() {
        [b'.', ..] => {
            return Mistake::new(message, span, "write a whole number").note(INTEGERS_ONLY);
        }
        [b'x' | b'X', ..] => Some(16),
        [b'b' | b'B', ..] => Some(2),
        _ => None,
    };
    match radix.and_then(|radix| u128::from_str_radix(&suffix[1..], radix).ok()) {
        Some(value) if text.starts_with('0') => {
            Mistake::new(message, span, format!("write `{value}`"))
        }
        _ => Mistake::new(message, span, "write a number with the digits 0 to 9 only")
            .note("a name cannot start with a digit, and a product needs `*`"),
    }
}

/// The language's spelling of a symbol from a paper or a word processor.
fn plain_spelling(symbol: char) -> Option<String> {
    const FULL_WIDTH_OFFSET: u32 = 0xFEE0;
    let plain = match symbol {
        '⩽' | '≦' => "<=",
        '⩾' | '≧' => ">=",
        '≡' => "==",
        '‐'..='―' => "-",
        '·' | '⋅' | '∗' => "*",
        '÷' | '∕' | '⁄' => "/",
        '⟹' | '→' | '⊃' => "==>",
        '∷' => "::",
        '…' | '‥' => "..",
        '←' => ":=",
        '∶' => ":",
        '“' | '”' | '„' | '‘' | '’' | '«' | '»' => "\"",
        '\u{37e}' => ";",
        '⊤' => "true",
        '⊥' => "false",
        '！'..='～' => {
            return char::from_u32(u32::from(symbol) - FULL_WIDTH_OFFSET).map(String::from);
        }
        _ => return None,
    };
    Some(plain.to_owned())
}

fn stray(scene: &Scene, character: char) -> Mistake {
    let code = format!("U+{:04X}", u32::from(character));
    let shown = match character {
        '`' => "a backquote".to_owned(),
        '!'..='~' => format!("`{character}`"),
        _ if character.is_control() => format!("the control character {code}"),
        _ => format!("`{character}` ({code})"),
    };
    let mistake =
        |fix: &str| Mistake::new(format!("{shown} is not part of the language"), scene.span, fix);
    if let Some(plain) = plain_spelling(character) {
        return mistake(&format!("write `{plain}`"));
    }
    let rest = &scene.stream.text[scene.span.end as usize..];
    match character {
        '`' if rest.starts_with("``") => {
            mistake("remove this Markdown fence").resume(Resume::Never)
        }
        '\u{1b}' if rest.starts_with('[') => mistake("this starts a terminal colour code")
            .note("save the text again with colours turned off")
            .resume(Resume::Never),
        '&' if !scene.follows_an_operand() => mistake("there are no addresses or references")
            .note("a procedure can assign the program's names directly"),
        '&' => mistake(NO_BITS)
            .note("for the low bits, write `x % 2` in place of `x & 1`, or `x % 256` for `x & 255`")
            .note("for any other mask, use a function such as `bit_and(x, y)`")
            .note("to join two conditions, write `&&`, which gives only 0 or 1"),
        '|' => mistake(NO_BITS)
            .note("use a function such as `bit_or(x, y)`, or `+` where no bit is in both")
            .note("to join two conditions, write `||`, which gives only 0 or 1"),
        '^' => mistake("there are no bit operations or powers")
            .note("use a function such as `xor(x, y)` or `pow(x, n)`, or write out the product"),
        '~' => mistake(NO_BITS).note("`~x` is `-x - 1`, and the opposite of a condition is `!p`"),
        '#' => mistake("a comment starts with `//`")
            .note("for a named constant, write `const NAME = 1;`"),
        '\'' | '`' => mistake("a text stands in double quotes, as in `\"a\"`"),
        _ if character.is_alphabetic() || character == '$' => {
            mistake("a name has only ASCII letters, digits and `_`")
        }
        _ if character.is_control() => mistake("remove it")
            .note("if this file is binary, check the path")
            .resume(Resume::Never),
        _ => mistake("remove it"),
    }
}

/// An operator of another language, which reads here as two tokens.
pub(super) fn foreign_operator(scene: &Scene) -> Option<Mistake> {
    const OPERATORS: [(&str, &str); 18] = [
        ("<==>", "write `(p != 0) == (q != 0)`"),
        ("<=>", "write `(p != 0) == (q != 0)`"),
        ("..=", "a range leaves out its end: write `lo..hi + 1`"),
        ("...", "write `lo..hi`, which leaves out `hi`"),
        ("===", "write `==`"),
        ("!==", "write `!=`"),
        ("<>", "write `!=`"),
        ("=<", "write `<=`"),
        ("=>", "write `>=` to compare, or `p ==> q` for \"p implies q\""),
        (": =", "write `:=`, with no space"),
        ("<-", "write `:=`"),
        ("/=", "write `x := x / y`, or `!=` to compare"),
        ("%=", "write `x := x % y`"),
        ("<<", "multiply by a power of two"),
        (">>", "divide by a power of two"),
        ("**", "write out the product, or use a function such as `pow(x, n)`"),
        ("->", "write `p.x` for a field, or `p ==> q` for \"p implies q\""),
        ("*/", "comments do not nest: the first `*/` ends one"),
    ];
    scene.found?;
    let starts =
        scene.previous().map(|previous| previous.span.start).into_iter().chain([scene.span.start]);
    starts.flat_map(|start| OPERATORS.map(|operator| (start, operator))).find_map(
        |(start, (operator, fix))| {
            let span = Span { start, end: start + operator.len() as u32, ..scene.span };
            let matches = span.end > scene.span.start
                && scene.stream.text.get(span.range()) == Some(operator);
            matches.then(|| Mistake::new(format!("there is no operator `{operator}`"), span, fix))
        },
    )
}
