//! Any bytes are refused with an error that is safe to print, or are a proof that survives printing.

#![no_main]

use mergeproof::certificate::Certificate;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match Certificate::parse("p.proof", bytes) {
        Ok(certificate) => {
            let printed = certificate.to_string();
            assert_eq!(Certificate::parse("p.proof", &printed).unwrap().to_string(), printed);
        }
        Err(error) => {
            let text = error.to_string();
            assert!(text.starts_with("error: "));
            assert!(!text.contains(|each: char| each.is_control() && each != '\n' && each != '\t'));
        }
    }
});
