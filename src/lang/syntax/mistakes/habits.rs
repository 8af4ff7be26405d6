//! Forms that other languages have and this one does not.

use super::scene::{Mistake, Scene};
use crate::lang::diagnostic::quote;
use crate::lang::syntax::token::Token;
use crate::lang::syntax::wording::closest;

const KEYWORDS: [&str; 12] = [
    "observe", "skip", "if", "else", "while", "for", "break", "continue", "return", "assume",
    "const", "proc",
];

/// `int x = 0;`, `int v[8];`, `int[] v`, `const int N = 1;` and `void f() {`.
pub(super) fn declaration(scene: &Scene) -> Option<Mistake> {
    let statement = &scene.stream.statement[..];
    let words = match statement {
        [first, _, rest @ ..] if first.token == Token::For => rest,
        [first, rest @ ..] if first.token == Token::Const => rest,
        _ => statement,
    };
    let first = words.first().filter(|first| first.token == Token::Name)?;
    let word = scene.text(first.span);
    let declares = match (words, scene.found?) {
        ([_], Token::Star) => is_type(word),
        ([_], name) if name.is_name() && !scene.starts_a_line() => {
            let next = scene.stream.peek();
            is_type(word)
                || (matches!(next, Some(Token::Equals | Token::Becomes))
                    && meant_keyword(word).is_none())
        }
        ([_, bracket], Token::CloseBracket) => bracket.token == Token::OpenBracket && is_type(word),
        _ => false,
    };
    if !declares {
        return None;
    }
    let word = quote(word);
    Some(if scene.stream.peek() == Some(Token::OpenParen) {
        Mistake::new(
            format!("{word} does not start a definition"),
            first.span,
            "write `proc` or `fn`",
        )
        .note("a procedure is `proc name(x) { ... }`, and a pure function is `fn name(x) = ...;`")
    } else {
        Mistake::new("there are no declarations or types", first.span, format!("remove {word}"))
            .note("every value is an integer, and a name needs no declaration: write `x := 0;`")
    })
}

fn is_type(word: &str) -> bool {
    const TYPES: &str = "int long short char bool boolean float double unsigned signed size_t void \
                         auto let val final static String string def function func procedure";
    TYPES.split(' ').any(|known| known == word)
}

fn meant_keyword(word: &str) -> Option<&'static str> {
    match word {
        "elif" | "elsif" | "elseif" => Some("else if"),
        _ => closest(word, KEYWORDS.into_iter().chain(["assert", "requires"]))
            .filter(|meant| *meant != word),
    }
}

/// A word that is used as a keyword would be: `elif (p) {`, `retrun x;`, `print x;`.
pub(super) fn foreign_keyword(scene: &Scene) -> Option<Mistake> {
    let statement = &scene.stream.statement;
    let first = statement.first().filter(|first| first.token == Token::Name)?;
    let heads_a_block = scene.found == Some(Token::OpenBrace)
        && statement.get(1).is_some_and(|second| second.token == Token::OpenParen)
        && scene.follows(Token::CloseParen);
    let stands_alone = statement.len() == 1
        && matches!(
            scene.found?,
            Token::Name | Token::Integer | Token::Text | Token::Semicolon | Token::OpenBrace
        );
    let word = scene.text(first.span);
    let fix = match (word, meant_keyword(word)) {
        _ if !heads_a_block && !stands_alone => return None,
        ("ensures", _) => "write `assert` at the end of the program".to_owned(),
        ("print", _) => "store the value in an output, as in `out[0] := x;`".to_owned(),
        ("switch", _) => "write a chain of `if` and `else if`".to_owned(),
        ("throw" | "try", _) => "model an exception as a flag and a `return`".to_owned(),
        (_, Some(keyword)) => format!("did you mean `{keyword}`?"),
        _ if heads_a_block => "to define a procedure, write `proc` before this".to_owned(),
        _ => return None,
    };
    Some(Mistake::new(format!("{} is not a keyword", quote(word)), first.span, fix))
}

pub(super) fn keyword_as_name(scene: &Scene) -> Option<Mistake> {
    let keyword = match scene.stream.statement[..] {
        [only] if matches!(scene.found?, Token::Becomes | Token::Equals) => only.span,
        [_, ..] if scene.expects("name") && !scene.expects(";") && !scene.starts_a_line() => {
            scene.span
        }
        _ => return None,
    };
    let word = scene.text(keyword);
    let fix = match word {
        "if" if scene.expects("integer") && keyword == scene.span => {
            "to choose a value, write `p ? x : y`"
        }
        _ => "choose another name",
    };
    KEYWORDS
        .contains(&word)
        .then(|| Mistake::new(format!("`{word}` is a keyword, not a name"), keyword, fix))
}

/// `p and q`, `not p`.
pub(super) fn word_operator(scene: &Scene) -> Option<Mistake> {
    const WORDS: [(&str, &str); 4] = [("and", "&&"), ("or", "||"), ("mod", "%"), ("div", "/")];
    let starts_a_statement = matches!(scene.stream.peek(), Some(Token::Becomes | Token::Equals));
    if !scene.expects("+") || scene.found != Some(Token::Name) || starts_a_statement {
        return None;
    }
    let previous = scene.previous()?.span;
    let (span, symbol) = match WORDS.iter().find(|(word, _)| *word == scene.text(scene.span)) {
        Some((_, symbol)) => (scene.span, *symbol),
        None if scene.text(previous) == "not" => (previous, "!"),
        None => return None,
    };
    let message = format!("`{}` is not an operator", scene.text(span));
    Some(Mistake::new(message, span, format!("write `{symbol}`")))
}

pub(super) fn misplaced_operator(scene: &Scene) -> Option<Mistake> {
    let (span, symbol) = (scene.span, scene.text(scene.span));
    let after_operand = scene.expects("+");
    let in_condition = || {
        let heads = |token| {
            matches!(
                token,
                Token::If
                    | Token::While
                    | Token::For
                    | Token::Assume
                    | Token::Assert
                    | Token::Requires
            )
        };
        scene.stream.statement.iter().any(|each| heads(each.token))
    };
    Some(match scene.found? {
        Token::Equals | Token::Becomes if after_operand && in_condition() => Mistake::new(
            format!("`{symbol}` assigns, and cannot stand in a condition"),
            span,
            "write `==` to compare",
        ),
        Token::Equals | Token::Becomes if after_operand => Mistake::new(
            format!("`{symbol}` assigns, and cannot stand in an expression"),
            span,
            "write `==` to compare",
        )
        .note("to assign twice, write two statements with `;` between them"),
        Token::Eq if scene.expects(":=") => Mistake::new(
            "`==` compares, and cannot stand as a statement",
            span,
            "write `:=` to assign",
        ),
        found if compares(found) && follows_a_comparison(scene) => {
            Mistake::new("comparisons cannot be chained", span, "this follows another comparison")
                .note("write `a < b && b < c`, or add parentheses")
        }
        Token::PlusPlus | Token::MinusMinus
            if scene.stream.statement.is_empty() || scene.follows(Token::Semicolon) =>
        {
            Mistake::new(
                format!("`{symbol}` stands after its name"),
                span,
                format!("write it as in `i{symbol}`"),
            )
        }
        Token::PlusPlus | Token::MinusMinus if after_operand || scene.expects("integer") => {
            let message = format!("`{symbol}` cannot stand in an expression");
            let mistake = Mistake::new(
                message,
                span,
                format!("make it a statement of its own, as in `i{symbol};`"),
            );
            if symbol == "--" {
                mistake.note("to subtract a negative value, add a space: `x - -1`")
            } else {
                mistake
            }
        }
        Token::Comma if scene.stream.open.last()?.bracket.token == Token::OpenBracket => {
            Mistake::new("each index has its own brackets", span, "write it as in `m[i][j]`")
        }
        Token::OpenParen if follows_a_field(scene) => {
            Mistake::new("there are no methods", span, "a field cannot be called")
                .note("pass the object as an argument, as in `size(p)`")
        }
        _ => return None,
    })
}

fn compares(token: Token) -> bool {
    matches!(token, Token::Lt | Token::Le | Token::Gt | Token::Ge | Token::Eq | Token::Ne)
}

fn follows_a_comparison(scene: &Scene) -> bool {
    scene.follows_an_operand() && scene.stream.statement.iter().any(|each| compares(each.token))
}

fn follows_a_field(scene: &Scene) -> bool {
    matches!(scene.stream.statement[..], [.., dot, _] if dot.token == Token::Dot)
}

/// `forall i :: p`, `forall i in v :: p` and `exists i in 0..n: p`.
pub(super) fn malformed_quantifier(scene: &Scene) -> Option<Mistake> {
    let (message, fix) = match scene.found {
        _ if scene.expects("in") => ("a quantifier needs a range", "add `in` and a range"),
        Some(Token::ColonColon | Token::Comma | Token::Colon) if scene.expects("..") => {
            ("a quantifier ranges over integers", "expected `..` and the end of the range")
        }
        Some(Token::Colon) if scene.expects("::") => ("a range ends at `::`", "write `::`"),
        _ => return None,
    };
    Some(
        Mistake::new(message, scene.span, fix)
            .note("write it as in `forall i in 0..n :: v[i] > 0`"),
    )
}

/// `3 := x;`. A literal can start a statement, but only before a dot.
pub(super) fn literal_as_statement(scene: &Scene) -> Option<Mistake> {
    let [first] = scene.stream.statement[..] else { return None };
    let message = format!("expected a statement, found {}", quote(scene.text(first.span)));
    matches!(first.token, Token::Integer | Token::Text | Token::True | Token::False)
        .then(|| Mistake::new(message, first.span, "expected a statement"))
}
