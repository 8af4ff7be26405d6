//! The tokens of any text are in order, whole characters, and leave out nothing but space.

#![no_main]

// The lexer is private to the library, so it is compiled here too, over these two types.
#[allow(dead_code)]
#[path = "../../src/lang/syntax/token.rs"]
mod token;

mod lang {
    pub mod source {
        pub type FileId = ();

        #[derive(Clone, Copy, Debug)]
        #[allow(dead_code)]
        pub struct Span {
            pub file: FileId,
            pub start: u32,
            pub end: u32,
        }
    }
}

fn is_space(text: &str) -> bool {
    text.chars().all(|each| each.is_whitespace() || "\u{200b}\u{2060}\u{feff}".contains(each))
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let mut end = 0;
    for lexeme in token::Lexemes::new((), &text) {
        let range = lexeme.span.start as usize..lexeme.span.end as usize;
        assert!(is_space(&text[end..range.start]));
        end = range.end;
        assert!(!text[range].is_empty());
    }
    assert!(is_space(&text[end..]));
});
