//! Giving an input its values in the notation of `--set`.

use std::fmt;

use super::input::{Input, Slot};
use crate::lang::budget::MAX_VALUE_BITS;
use crate::lang::int::Int;
use crate::lang::syntax::ast::Name;

/// The text does not describe an input. Displays as the reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InvalidInput(pub(crate) String);

impl fmt::Display for InvalidInput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for InvalidInput {}

impl InvalidInput {
    pub(crate) fn expected(what: &str, found: &str) -> InvalidInput {
        let start: String = found.chars().take(40).collect();
        let rest = if start.len() < found.len() { "..." } else { "" };
        InvalidInput(format!("expected {what}, found `{}{rest}`", start.escape_debug()))
    }
}

impl Input {
    /// An input in which whatever is not given is pseudo-random, from -4 to 10.
    pub fn seeded(seed: u64) -> Input {
        Input::random(seed, (-4..=10).map(Int::small).collect())
    }

    /// Gives one value: `x=3`, `q[0]=7`, `m[1][2]=7`, `.next[3]=4`, `f(1,2)=5`, or `q[*]=1` and
    /// `f(*,*)=1` for all the entries that are not given.
    ///
    /// A value, index or argument may be `true`, `false` or a `"text"`.
    pub fn assign(&mut self, assignment: &str) -> Result<(), InvalidInput> {
        let [target, value] = split_outside_texts(assignment, '=')[..] else {
            return Err(InvalidInput::expected("NAME=VALUE, such as x=3 or q[0]=7", assignment));
        };
        // `x := 3` is how the language itself would say it.
        self.set(parse_slot(target.trim_end_matches(':').trim())?, parse_value(value)?);
        Ok(())
    }

    /// Takes every value that `other` gives.
    pub fn overlay(&mut self, other: &Input) {
        other.entries().into_iter().for_each(|(slot, value)| self.set(slot, value));
    }
}

fn parse_slot(target: &str) -> Result<Slot, InvalidInput> {
    let (name, rest) = target.split_at(target.find(['[', '(']).unwrap_or(target.len()));
    let inside = |open, close| Some(rest.strip_prefix(open)?.strip_suffix(close)?.trim());
    if let Some(indices) = inside('[', ']') {
        return parse_cell(parse_array_name(name.trim())?, indices);
    }
    if let Some((object, field)) = name.split_once('.').filter(|_| rest.is_empty()) {
        let how = "a field of an integer, such as 3.next or .next[3]";
        let object = parse_value(object).map_err(|_| InvalidInput::expected(how, target))?;
        return Ok(Slot::Cell(parse_array_name(&format!(".{field}"))?, vec![object]));
    }
    let name = parse_name(name.trim())?;
    match inside('(', ')') {
        _ if rest.is_empty() => Ok(Slot::Scalar(name)),
        Some("") => Ok(Slot::FunctionDefault(name, 0)),
        Some(args) => match split_outside_texts(args, ',') {
            args if args.iter().all(|arg| *arg == "*") => {
                Ok(Slot::FunctionDefault(name, args.len()))
            }
            args => {
                Ok(Slot::Call(name, args.into_iter().map(parse_value).collect::<Result<_, _>>()?))
            }
        },
        None => Err(InvalidInput::expected("a name, NAME[INDEX] or NAME(ARGS)", target)),
    }
}

/// `indices` is what stands between the first `[` and the last `]`.
fn parse_cell(name: Name, indices: &str) -> Result<Slot, InvalidInput> {
    let parts = split_outside_texts(indices, ']').into_iter();
    let parts = parts.map(|part| part.strip_prefix('[').unwrap_or(part));
    let indices: Vec<&str> = parts.flat_map(|part| split_outside_texts(part, ',')).collect();
    if indices.iter().all(|index| *index == "*") {
        return Ok(Slot::ArrayDefault(name));
    }
    Ok(Slot::Cell(name, indices.into_iter().map(parse_value).collect::<Result<_, _>>()?))
}

/// A name, or that of a field with its dot.
pub(crate) fn parse_array_name(text: &str) -> Result<Name, InvalidInput> {
    parse_name(text.strip_prefix('.').unwrap_or(text)).map(|_| text.into())
}

pub(crate) fn parse_name(text: &str) -> Result<Name, InvalidInput> {
    let is_name = text.starts_with(|first: char| !first.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_name { Ok(text.into()) } else { Err(InvalidInput::expected("a name", text)) }
}

pub(crate) fn parse_value(text: &str) -> Result<Int, InvalidInput> {
    // A decimal digit holds over three bits, so no run can compute with more of them.
    if text.len() as u64 > MAX_VALUE_BITS / 3 {
        return Err(InvalidInput::expected("a shorter value", text));
    }
    let value = match text {
        "true" | "false" => Some(Int::from(text == "true")),
        _ if text.starts_with('"') => unquote(text).map(|text| Int::from_text(&text)),
        _ => text.parse().ok(),
    };
    value.ok_or_else(|| InvalidInput::expected("an integer, true, false or a \"text\"", text))
}

fn unquote(literal: &str) -> Option<String> {
    let mut characters = literal.strip_prefix('"')?.strip_suffix('"')?.chars();
    let mut text = String::new();
    while let Some(character) = characters.next() {
        text.push(match character {
            '"' => return None,
            '\\' => match characters.next()? {
                'n' => '\n',
                't' => '\t',
                itself @ ('"' | '\\') => itself,
                _ => return None,
            },
            other => other,
        });
    }
    Some(text)
}

pub(crate) fn split_outside_texts(text: &str, separator: char) -> Vec<&str> {
    let (mut in_text, mut escaped) = (false, false);
    let splits_here = move |character| {
        in_text ^= character == '"' && !escaped;
        escaped = in_text && character == '\\' && !escaped;
        character == separator && !in_text
    };
    text.split(splits_here).map(str::trim).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_sets_its_slot() {
        let mut input = Input::default();
        for text in ["x := -3", "q[*]=1", "q[-2] = true", "f(*,*)=4", r#"f(1, "a,\"=")=5"#, "c()=6"]
        {
            input.assign(text).unwrap();
        }
        let (q, f) = (Name::new("q"), Name::new("f"));
        assert_eq!(input.scalar(&Name::new("x")), Int::small(-3));
        assert_eq!(input.cell(&q, &Int::small(9)), Int::ONE);
        assert_eq!(input.call(&f, &[Int::ONE, Int::from_text("a,\"=")]), Int::small(5));
        assert_eq!(input.call(&f, &[Int::ONE, Int::ONE]), Int::small(4));
        assert_eq!(input.call(&f, &[Int::ONE]), Int::ZERO);
        assert_eq!(input.call(&Name::new("c"), &[]), Int::small(6));
    }

    #[test]
    fn a_grid_and_a_field_have_two_spellings_each() {
        let given = |texts: [&str; 3]| {
            let mut input = Input::default();
            texts.into_iter().for_each(|text| input.assign(text).unwrap());
            input
        };
        let input = given([r#"m[1] ["]["]=7"#, "m[*][*]=2", ".next[3]=4"]);
        assert_eq!(input, given([r#"m[1,"]["]=7"#, "m[*]=2", "3.next=4"]));
        assert_eq!(
            input.cell_at(&Name::new("m"), &[Int::ONE, Int::from_text("][")]),
            Int::small(7)
        );
        assert_eq!(input.cell(&Name::new(".next"), &Int::small(3)), Int::small(4));
    }

    #[test]
    fn malformed_assignments_are_refused() {
        for text in [
            "",
            "x",
            "=1",
            "x=",
            "1x=2",
            "x=1.5",
            "q[=1",
            "q[]=1",
            "f(*,1)=2",
            "x=\"",
            "x=1=2",
            "p.f=1",
            ".f=1",
            "m[*][1]=2",
        ] {
            assert!(Input::default().assign(text).is_err(), "{text}");
        }
    }
}
