//! Any bytes are refused with an error that is safe to print, or survive printing and formatting.

#![no_main]

use mergeproof::diagnostic::InputError;
use mergeproof::scenario::Scenario;
use mergeproof::syntax::{SourceProgram, format};

fn check_error(error: InputError) {
    assert!(!error.diagnostics().is_empty());
    let text = error.to_string();
    assert!(text.starts_with("error: "));
    assert!(!text.contains(|each: char| each.is_control() && each != '\n' && each != '\t'));
}

fn formatted(name: &str, bytes: &[u8]) -> String {
    let once = format(name, bytes).unwrap();
    assert_eq!(format(name, &once).unwrap(), once);
    once
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let print = |text: &[u8]| SourceProgram::parse("p.imp", text).map(|each| each.to_string());
    match print(bytes) {
        Ok(printed) => {
            assert_eq!(print(printed.as_bytes()).unwrap(), printed);
            assert_eq!(print(formatted("p.imp", bytes).as_bytes()).unwrap(), printed);
        }
        Err(error) => check_error(error),
    }
    match Scenario::parse("s.merge", bytes) {
        Ok(scenario) => {
            Scenario::parse("s.merge", formatted("s.merge", bytes)).unwrap();
            scenario.expectation().err().into_iter().for_each(check_error);
        }
        Err(error) => check_error(error),
    }
});
