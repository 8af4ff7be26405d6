//! An input as JSON, written and read back.

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::lang::diagnostic::escape;
use crate::lang::int::Int;
use crate::lang::interp::{
    Input, InvalidInput, Slot, parse_array_name, parse_name, parse_value, split_outside_texts,
};
use crate::lang::source::to_text;

/// Arities are only ever as large as a program's text allows.
const MAX_ARITY: usize = crate::lang::budget::MAX_FILE_BYTES as usize / 2;
/// Serde quotes what it finds in full.
const MAX_MESSAGE_CHARS: usize = 200;

/// Each section maps a name to its value, or to its table of values.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object")]
pub(super) struct InputObject {
    scalars: Map<String, Value>,
    arrays: Map<String, Value>,
    functions: Map<String, Value>,
}

/// The parts of a report that can hold an input.
#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object")]
struct Holder {
    verdict: Option<IgnoredAny>,
    input: Option<InputObject>,
    conflict: Option<Box<Holder>>,
    warnings: Vec<Holder>,
}

/// Reads an `input` object, or takes the one in a whole JSON report: that of its conflict, or else
/// of its first warning that has one.
pub fn input_from_json(text: &str) -> Result<Input, InvalidInput> {
    let text = text.trim_start_matches('\u{feff}');
    let object = match parse(text)? {
        Holder { verdict: None, conflict: None, input: Some(object), .. } => object,
        Holder { verdict: None, conflict: None, .. } => parse(text)?,
        Holder { conflict, warnings, .. } => {
            let mut parts = conflict.map(|part| *part).into_iter().chain(warnings);
            let none = || InvalidInput("the report has no conflict, and so no input".to_owned());
            parts.find_map(|part| part.input).ok_or_else(none)?
        }
    };
    object.to_input()
}

/// As [`input_from_json`], for a file in any encoding that a program may have.
pub fn input_from_json_bytes(bytes: &[u8]) -> Result<Input, InvalidInput> {
    // A shell that appends a line end to UTF-16 leaves half a character.
    input_from_json(to_text(bytes).text.trim_end_matches(char::REPLACEMENT_CHARACTER))
}

fn parse<T: DeserializeOwned>(text: &str) -> Result<T, InvalidInput> {
    // Serde would take a list for the fields in order.
    if text.trim_start().starts_with('[') {
        return Err(InvalidInput::expected("an object", text.trim()));
    }
    serde_json::from_str(text).map_err(|error| {
        let message: String = error.to_string().chars().take(MAX_MESSAGE_CHARS).collect();
        let message = escape(&message).replace('\t', " ");
        InvalidInput(if error.is_data() { message } else { format!("it is not JSON: {message}") })
    })
}

impl InputObject {
    pub(super) fn new(input: &Input) -> InputObject {
        let mut object = InputObject::default();
        let InputObject { scalars, arrays, functions } = &mut object;
        for (slot, value) in input.entries() {
            let (tables, table, key) = match slot {
                Slot::Scalar(name) => {
                    scalars.insert(name.to_string(), value.to_string().into());
                    continue;
                }
                Slot::ArrayDefault(name) => (&mut *arrays, name.to_string(), "default".to_owned()),
                Slot::Cell(name, indices) => (&mut *arrays, name.to_string(), key(&indices)),
                Slot::FunctionDefault(name, arity) => {
                    (&mut *functions, format!("{name}/{arity}"), "default".to_owned())
                }
                Slot::Call(name, args) => {
                    (&mut *functions, format!("{name}/{}", args.len()), key(&args))
                }
            };
            let table = tables.entry(table).or_insert_with(|| Value::from_iter([("default", "0")]));
            table[key] = value.to_string().into();
        }
        object
    }

    fn to_input(&self) -> Result<Input, InvalidInput> {
        type Add = fn(&mut Input, &str, &Value) -> Result<(), InvalidInput>;
        let sections: [(_, _, Add); 3] = [
            ("scalars", &self.scalars, add_scalar),
            ("arrays", &self.arrays, add_array),
            ("functions", &self.functions, add_function),
        ];
        let mut input = Input::default();
        for (section, members, add) in sections {
            for (key, value) in members {
                add(&mut input, key, value).map_err(|error| within(section, &error))?;
            }
        }
        Ok(input)
    }
}

/// The indices of a cell, or the arguments of a call.
pub(super) fn key(parts: &[Int]) -> String {
    parts.iter().map(Int::to_string).collect::<Vec<_>>().join(",")
}

fn parse_key(key: &str) -> Result<Vec<Int>, InvalidInput> {
    split_outside_texts(key, ',').into_iter().map(parse_value).collect()
}

fn add_scalar(input: &mut Input, name: &str, value: &Value) -> Result<(), InvalidInput> {
    input.set_scalar(parse_name(name)?, integer(value)?);
    Ok(())
}

fn add_array(input: &mut Input, name: &str, cells: &Value) -> Result<(), InvalidInput> {
    let name = parse_array_name(name)?;
    for (key, value) in object(cells)? {
        match key.as_str() {
            "default" => input.set_array_default(name.clone(), integer(value)?),
            indices => input.set_cell_at(name.clone(), parse_key(indices)?, integer(value)?),
        }
    }
    Ok(())
}

fn add_function(input: &mut Input, signature: &str, table: &Value) -> Result<(), InvalidInput> {
    let parts = signature.split_once('/');
    let parts = parts.and_then(|(name, arity)| Some((name, arity.parse::<usize>().ok()?)));
    let Some((name, arity @ ..=MAX_ARITY)) = parts else {
        return Err(InvalidInput::expected("a name and an arity, such as f/2", signature));
    };
    let name = parse_name(name)?;
    for (key, value) in object(table)? {
        if key == "default" {
            input.set_function_default(name.clone(), arity, integer(value)?);
            continue;
        }
        let args = parse_key(key)?;
        if args.len() != arity {
            return Err(InvalidInput::expected(&format!("the arguments of {name}/{arity}"), key));
        }
        input.set_call(name.clone(), args, integer(value)?);
    }
    Ok(())
}

fn object(value: &Value) -> Result<&Map<String, Value>, InvalidInput> {
    value.as_object().ok_or_else(|| InvalidInput::expected("an object", &value.to_string()))
}

/// A JSON number is accepted while it is exact.
fn integer(value: &Value) -> Result<Int, InvalidInput> {
    match value {
        Value::String(text) => parse_value(text),
        Value::Bool(truth) => Ok(Int::from(*truth)),
        _ => value
            .as_i64()
            .map(Int::small)
            .ok_or_else(|| InvalidInput::expected("an integer in a string", &value.to_string())),
    }
}

fn within(section: &str, error: &InvalidInput) -> InvalidInput {
    InvalidInput(format!("in `{section}`: {error}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_input_survives_being_written_and_read() {
        let mut input = Input::default();
        let huge = "x=-123456789012345678901234567890";
        for text in [
            huge,
            "q[*]=2",
            "q[-1]=0",
            "f(*,*)=0",
            "f(1,-2)=5",
            "f(*)=3",
            "c()=6",
            "m[*]=0",
            "m[1][-2]=3",
            ".next[*]=0",
            ".next[1]=2",
        ] {
            input.assign(text).unwrap();
        }
        let written = serde_json::to_string(&InputObject::new(&input)).unwrap();
        assert_eq!(input_from_json(&written), Ok(input));
    }

    #[test]
    fn a_file_may_have_any_encoding_that_a_program_may() {
        let text = "\u{feff}{\"scalars\": {\"x\": \"\\\"é\\\"\"}}\r\n";
        let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        let latin1 = text.chars().skip(1).map(|character| character as u8).collect();
        let mut input = Input::default();
        input.assign("x=\"é\"").unwrap();
        for bytes in [text.into(), [&little[2..], b"\n"].concat(), little, big, latin1] {
            assert_eq!(input_from_json_bytes(&bytes).as_ref(), Ok(&input));
        }
    }

    #[test]
    fn what_is_wrong_is_named() {
        for (text, cause) in [
            ("", "not JSON"),
            ("[]", "expected an object"),
            (r#"{"x": "1"}"#, "one of `scalars`, `arrays`, `functions` at line 1"),
            (r#"{"\u001b": "1"}"#, "unknown field `␛`"),
            (r#"{"scalars": {"x": 1.5}}"#, "1.5"),
            (r#"{"scalars": {"\u001b": "1"}}"#, r"\u{1b}"),
            (r#"{"arrays": {"q": {"first": "1"}}}"#, "first"),
            (r#"{"functions": {"f": {}}}"#, "arity"),
            (r#"{"functions": {"f/99999999999": {"default": "1"}}}"#, "arity"),
            (r#"{"functions": {"f/2": {"1": "1"}}}"#, "arguments of f/2"),
            (r#"{"verdict": "verified"}"#, "no conflict"),
        ] {
            let error = input_from_json(text).unwrap_err().to_string();
            assert!(error.contains(cause), "{text}: {error}");
        }
    }
}
