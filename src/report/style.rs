//! Colours, columns and quoting.

use std::borrow::Cow;

#[derive(Clone, Copy)]
pub(super) enum Tone {
    Good,
    Bad,
    Doubtful,
    Heading,
}

pub(super) fn paint(text: &str, tone: Tone, colour: bool) -> String {
    let code = match tone {
        Tone::Good => "1;32",
        Tone::Bad => "1;31",
        Tone::Doubtful => "1;33",
        Tone::Heading => "1",
    };
    if colour { format!("\x1b[{code}m{text}\x1b[0m") } else { text.to_owned() }
}

/// Indented lines with aligned columns. Colour only in a row's last cell keeps them aligned.
pub(super) fn table(rows: &[Vec<String>]) -> String {
    let width = |column: usize| {
        let padded = rows.iter().filter(|row| column + 1 < row.len());
        padded.map(|row| row[column].chars().count()).max().unwrap_or(0)
    };
    let widths: Vec<usize> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
    let line = |row: &Vec<String>| {
        let pad = |(cell, width): (&String, &usize)| {
            format!("  {cell}{}", " ".repeat(width.saturating_sub(cell.chars().count())))
        };
        row.iter().zip(&widths).map(pad).collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

/// The word as a POSIX shell must be given it.
pub(super) fn shell_word(word: &str) -> Cow<'_, str> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-+=./,:@".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.into();
    }
    let escape = |c: char| match c {
        '\'' => r"'\''".to_owned(),
        _ if c.is_control() => {
            let bytes: String = c.to_string().bytes().map(|b| format!("\\x{b:02x}")).collect();
            format!("'$'{bytes}''")
        }
        _ => c.to_string(),
    };
    format!("'{}'", word.chars().map(escape).collect::<String>()).into()
}
