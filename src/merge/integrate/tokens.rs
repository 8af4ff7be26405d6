//! Source text as tokens that keep their spacing, and the merge of two edits to one statement.

use rustc_hash::FxHashMap;

use super::lines::origins;

/// The most tokens that are blended, since that takes time quadratic in the differences.
const MAX_BLENDED: usize = 4_000;

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    /// The white space before it.
    space: &'a str,
    pub(super) text: &'a str,
    pub(super) start: usize,
}

impl Token<'_> {
    pub(super) fn is_comment(&self) -> bool {
        self.text.starts_with("//") || self.text.starts_with("/*")
    }

    pub(super) fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

/// Splits any part of a program that parses. Unlike the lexer's, these tokens include comments.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let rest = text[at..].trim_start();
        let start = text.len() - rest.len();
        let token = Token { space: &text[at..start], text: &rest[..token_length(rest)?], start };
        at = token.end();
        Some(token)
    })
}

fn token_length(rest: &str) -> Option<usize> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let first = rest.chars().next()?;
    let length = match rest.as_bytes() {
        [b'/', b'/', ..] => rest.find(['\n', '\r']),
        [b'/', b'*', ..] => rest[2..].find("*/").map(|end| end + 4),
        [b'"', literal @ ..] => {
            let mut escaped = false;
            let closes = |&byte: &u8| {
                let closes = byte == b'"' && !escaped;
                escaped = byte == b'\\' && !escaped;
                closes
            };
            literal.iter().position(closes).map(|end| end + 2)
        }
        [b':' | b'+' | b'-' | b'*' | b'<' | b'>' | b'=' | b'!', b'=', ..] => Some(2),
        [one @ (b'+' | b'-' | b'&' | b'|'), two, ..] if one == two => Some(2),
        _ if is_word(first) => rest.find(|c| !is_word(c)),
        _ => Some(first.len_utf8()),
    };
    Some(length.unwrap_or(rest.len()))
}

/// The tokens that are not comments.
pub(super) fn code(text: &str) -> impl Iterator<Item = Token<'_>> {
    tokens(text).filter(|token| !token.is_comment())
}

/// Whether two texts differ only in comments and layout.
pub(super) fn same_code(left: &str, right: &str) -> bool {
    left == right || code(left).map(|token| token.text).eq(code(right).map(|token| token.text))
}

/// The three-way merge of base, A and B token by token, if no token is changed by both.
/// Where both insert at one place, A's tokens come first.
pub(super) fn blend(texts: [&str; 3]) -> Option<String> {
    let sides = texts.map(|text| tokens(text).take(MAX_BLENDED + 1).collect::<Vec<_>>());
    if sides.iter().any(|side| side.len() > MAX_BLENDED) {
        return None;
    }
    // Each token becomes a line that holds its number, for the line merger.
    let (mut numbers, mut numbered) = (FxHashMap::default(), Vec::new());
    let [base, a, b] = sides.each_ref().map(|side| {
        let lines = side.iter().map(|token| {
            let number = numbers.entry(token.text).or_insert_with(|| {
                numbered.push(*token);
                numbered.len() - 1
            });
            format!("{number}\n")
        });
        lines.collect::<String>()
    });
    let marked = diffy::merge(&base, &a, &b).unwrap_or_else(|marked| marked);
    let (mut merged, mut in_base) = (String::new(), false);
    for line in marked.split_inclusive('\n') {
        match line.as_bytes()[0] {
            b'0'..=b'9' if in_base => return None,
            b'0'..=b'9' => merged.push_str(line),
            marker => in_base = marker == b'|',
        }
    }

    let [in_base, in_a, in_b] =
        [(&base, &sides[0]), (&a, &sides[1]), (&b, &sides[2])].map(|(lines, side)| {
            origins(lines, &merged).into_iter().map(|at| Some(side[at?])).collect::<Vec<_>>()
        });
    let (mut text, mut after_line_comment) = (String::new(), false);
    for (at, number) in merged.lines().enumerate() {
        let (base, a, b) = (in_base[at], in_a[at], in_b[at]);
        let a_keeps_spacing = base.zip(a).is_some_and(|(base, a)| base.space == a.space);
        let token = if a_keeps_spacing { b.or(a) } else { a.or(b) };
        let token = token.unwrap_or(numbered[number.parse::<usize>().ok()?]);
        if after_line_comment && !token.space.contains('\n') {
            text.push('\n');
        }
        text.extend([token.space, token.text]);
        after_line_comment = token.text.starts_with("//");
    }
    let [base, a, b] = texts.map(|text| &text[text.trim_end().len()..]);
    let ending = changed([base, a, b]);
    text.push_str(if after_line_comment && !ending.contains('\n') { "\n" } else { ending });
    Some(text)
}

/// Of base's, A's and B's, the one that a variant changed. A's if both did.
pub(super) fn changed<T: PartialEq>([base, a, b]: [T; 3]) -> T {
    if a == base { b } else { a }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_to_different_tokens_blend() {
        let blended = blend(["x := f(p, q);", "x := f(p + 1, q);", "x := f(p, /* now */ r);"]);
        assert_eq!(blended.as_deref(), Some("x := f(p + 1, /* now */ r);"));
        let blended = blend(["observe x;", "observe x, y;", "observe x, z;"]);
        assert_eq!(blended.as_deref(), Some("observe x, y, z;"));
    }

    #[test]
    fn edits_to_one_token_do_not() {
        assert_eq!(blend(["x := 0;", "x := 1;", "x := 2;"]), None);
    }

    #[test]
    fn a_text_literal_hides_what_looks_like_a_comment() {
        let all: Vec<_> = tokens(r#"x:="a\"//\\"; // é"#).map(|token| token.text).collect();
        assert_eq!(all, ["x", ":=", r#""a\"//\\""#, ";", "// é"]);
    }
}
