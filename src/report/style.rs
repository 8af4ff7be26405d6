//! Colours, columns and quoting.

use std::borrow::Cow;

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

#[derive(Clone, Copy)]
pub(super) enum Tone {
    Good,
    Bad,
    Doubtful,
    Heading,
}

pub(super) fn paint(text: &str, tone: Tone, colour: bool) -> String {
    let style = match tone {
        Tone::Good => AnsiColor::Green.on_default().bold(),
        Tone::Bad => AnsiColor::Red.on_default().bold(),
        Tone::Doubtful => AnsiColor::Yellow.on_default().bold(),
        Tone::Heading => Style::new().bold(),
    };
    if colour { format!("{style}{text}{style:#}") } else { text.to_owned() }
}

/// Indented lines with aligned columns. Colour only in a row's last cell keeps them aligned.
pub(super) fn table(rows: &[Vec<String>]) -> String {
    let width = |column: usize| {
        let padded = rows.iter().filter(|row| column + 1 < row.len());
        padded.map(|row| row[column].width()).max().unwrap_or(0)
    };
    let widths: Vec<usize> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
    let line = |row: &Vec<String>| {
        let pad = |(cell, width): (&String, &usize)| {
            format!("  {cell}{}", " ".repeat(width.saturating_sub(cell.width())))
        };
        row.iter().zip(&widths).map(pad).collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

/// The word as a shell must be given it, after the command's name.
pub(super) fn shell_word(word: &str) -> Cow<'_, str> {
    let quoted = |text: &str| shlex::try_quote(text).expect("NUL is a control").into_owned();
    if !word.contains(char::is_control) {
        // There an `=` between plain words means nothing, and `x=0` reads best bare.
        let is_plain = word.split('=').all(|part| quoted(part) == part);
        return if is_plain { word.into() } else { quoted(word).into() };
    }
    // Quotes would hand a control character to the terminal as it is.
    let spelled = |character: char| match character.to_string() {
        text if character.is_control() => format!("$'{}'", text.as_bytes().escape_ascii()),
        text => quoted(&text),
    };
    word.chars().map(spelled).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_are_aligned_as_a_terminal_shows_them() {
        let rows = ["日本", "e\u{301}", "abc"].map(|cell| vec![cell.to_owned(), "|".to_owned()]);
        assert_eq!(table(&rows), "  日本  |\n  e\u{301}     |\n  abc   |\n");
    }

    #[test]
    fn a_shell_reads_a_word_back() {
        for word in ["", "x=0", "=x", "q[*]=1", "x=\"it's $HOME!\"", "~", "a b;`c`", "{a,b}"] {
            assert_eq!(shlex::split(&shell_word(word)).unwrap(), [word]);
        }
        assert_eq!(shell_word("x=-1"), "x=-1");
        assert_eq!(shell_word("a\u{1b} \n"), r"a$'\x1b'' '$'\n'");
    }
}
