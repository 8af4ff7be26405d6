//! Any text is refused with a message that is safe to print, or read as an input.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Err(error) = mergeproof::report::input_from_json(&String::from_utf8_lossy(bytes)) {
        let message = error.to_string();
        assert!(!message.is_empty() && !message.contains(char::is_control));
    }
});
