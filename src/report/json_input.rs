//! Reading an input back from JSON.

use serde_json::{Map, Value};

use crate::lang::int::Int;
use crate::lang::interp::{Input, InvalidInput, parse_name, parse_value};

/// Arities are only ever as large as a program's text allows.
const MAX_ARITY: usize = crate::lang::budget::MAX_FILE_BYTES as usize / 2;

/// Reads an `input` object, or takes the one in a whole JSON report: that of its conflict, or else
/// of its first warning that has one.
pub fn input_from_json(text: &str) -> Result<Input, InvalidInput> {
    let json: Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| InvalidInput(format!("it is not JSON: {error}")))?;
    let mut input = Input::default();
    for (section, members) in object(input_object(&json)?)? {
        let add = match section.as_str() {
            "scalars" => add_scalar,
            "arrays" => add_array,
            "functions" => add_function,
            other => return Err(InvalidInput::expected("scalars, arrays or functions", other)),
        };
        for (key, value) in object(members).map_err(|error| within(section, &error))? {
            add(&mut input, key, value).map_err(|error| within(section, &error))?;
        }
    }
    Ok(input)
}

fn input_object(json: &Value) -> Result<&Value, InvalidInput> {
    if json.get("verdict").is_none() && json.get("conflict").is_none() {
        return Ok(json.get("input").unwrap_or(json));
    }
    let warnings = json["warnings"].as_array().into_iter().flatten();
    let found = [&json["conflict"]].into_iter().chain(warnings).find_map(|part| part.get("input"));
    found.ok_or_else(|| InvalidInput("the report has no conflict, and so no input".to_owned()))
}

fn add_scalar(input: &mut Input, name: &str, value: &Value) -> Result<(), InvalidInput> {
    input.set_scalar(parse_name(name)?, integer(value)?);
    Ok(())
}

fn add_array(input: &mut Input, name: &str, cells: &Value) -> Result<(), InvalidInput> {
    let name = parse_name(name)?;
    for (key, value) in object(cells)? {
        match key.as_str() {
            "default" => input.set_array_default(name.clone(), integer(value)?),
            index => input.set_cell(name.clone(), parse_value(index)?, integer(value)?),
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
        let args: Vec<Int> =
            key.split(',').map(|arg| parse_value(arg.trim())).collect::<Result<_, _>>()?;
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
        for text in [huge, "q[*]=2", "q[-1]=0", "f(*,*)=0", "f(1,-2)=5", "f(*)=3", "c()=6"] {
            input.assign(text).unwrap();
        }
        assert_eq!(input_from_json(&super::super::json::input(&input).to_string()), Ok(input));
    }

    #[test]
    fn what_is_wrong_is_named() {
        for (text, cause) in [
            ("", "not JSON"),
            ("[]", "expected an object"),
            (r#"{"x": "1"}"#, "scalars, arrays or functions"),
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
