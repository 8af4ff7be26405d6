//! A solver's replies.

use std::fmt;
use std::io::{BufRead, Bytes};
use std::iter::Peekable;

/// Limits that keep a babbling solver from exhausting the stack or the memory.
const MAX_DEPTH: usize = 2_000;
const MAX_REPLY_BYTES: usize = 64 << 20;

/// An s-expression. A string keeps its quotes, and a quoted symbol loses its bars.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Sexp {
    Atom(String),
    List(Vec<Sexp>),
}

impl Sexp {
    pub(crate) fn atom(&self) -> Option<&str> {
        match self {
            Sexp::Atom(atom) => Some(atom),
            Sexp::List(_) => None,
        }
    }

    pub(crate) fn list(&self) -> Option<&[Sexp]> {
        match self {
            Sexp::Atom(_) => None,
            Sexp::List(items) => Some(items),
        }
    }
}

impl fmt::Display for Sexp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Sexp::Atom(atom) => f.write_str(atom),
            Sexp::List(items) => {
                f.write_str("(")?;
                for (position, item) in items.iter().enumerate() {
                    write!(f, "{}{item}", if position == 0 { "" } else { " " })?;
                }
                f.write_str(")")
            }
        }
    }
}

/// Reads s-expressions as they arrive.
pub(super) struct Reader<R: BufRead> {
    bytes: Peekable<Bytes<R>>,
    reply_bytes: usize,
}

/// Why there is no next s-expression.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Stop {
    Closed,
    /// Completes "the solver printed ...".
    Malformed(&'static str),
}

impl<R: BufRead> Reader<R> {
    pub(super) fn new(source: R) -> Reader<R> {
        Reader { bytes: source.bytes().peekable(), reply_bytes: 0 }
    }

    pub(super) fn read(&mut self) -> Result<Sexp, Stop> {
        self.reply_bytes = 0;
        let mut open: Vec<Vec<Sexp>> = Vec::new();
        loop {
            let complete = match self.byte()? {
                byte if byte.is_ascii_whitespace() => continue,
                b';' => {
                    self.until(b'\n')?;
                    continue;
                }
                b'(' if open.len() == MAX_DEPTH => {
                    return Err(Stop::Malformed("a reply that is nested too deeply"));
                }
                b'(' => {
                    open.push(Vec::new());
                    continue;
                }
                b')' => Sexp::List(open.pop().ok_or(Stop::Malformed("an unmatched `)`"))?),
                b'|' => Sexp::Atom(self.until(b'|')?),
                b'"' => Sexp::Atom(self.string()?),
                first => Sexp::Atom(self.word(first)?),
            };
            match open.last_mut() {
                Some(list) => list.push(complete),
                None => return Ok(complete),
            }
        }
    }

    fn byte(&mut self) -> Result<u8, Stop> {
        self.reply_bytes += 1;
        if self.reply_bytes > MAX_REPLY_BYTES {
            return Err(Stop::Malformed("a reply of over 64 MiB"));
        }
        self.bytes.next().and_then(Result::ok).ok_or(Stop::Closed)
    }

    fn peek(&mut self) -> Option<u8> {
        self.bytes.peek()?.as_ref().ok().copied()
    }

    fn until(&mut self, end: u8) -> Result<String, Stop> {
        let mut text = Vec::new();
        loop {
            match self.byte()? {
                byte if byte == end => return Ok(String::from_utf8_lossy(&text).into_owned()),
                byte => text.push(byte),
            }
        }
    }

    /// SMT-LIB writes a quote within a string as two.
    fn string(&mut self) -> Result<String, Stop> {
        let mut text = format!("\"{}\"", self.until(b'"')?);
        while self.peek() == Some(b'"') {
            self.byte()?;
            text += &self.until(b'"')?;
            text.push('"');
        }
        Ok(text)
    }

    fn word(&mut self, first: u8) -> Result<String, Stop> {
        let mut text = vec![first];
        while self.peek().is_some_and(|b| !b.is_ascii_whitespace() && !b"();\"".contains(&b)) {
            text.push(self.byte()?);
        }
        Ok(String::from_utf8_lossy(&text).into_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replies_are_split_at_the_top_level() {
        let text = "sat ; note\n((|x y| (- 1))\n (z 2))(error \"a \"\"(\"\" b\")\n(open";
        let mut reader = Reader::new(text.as_bytes());
        for expected in ["sat", "((x y (- 1)) (z 2))", "(error \"a \"(\" b\")"] {
            assert_eq!(reader.read().unwrap().to_string(), expected);
        }
        assert_eq!(reader.read(), Err(Stop::Closed));
    }

    #[test]
    fn nonsense_is_refused() {
        for text in [")".to_owned(), "(".repeat(100_000)] {
            assert!(matches!(Reader::new(text.as_bytes()).read(), Err(Stop::Malformed(_))));
        }
    }
}
