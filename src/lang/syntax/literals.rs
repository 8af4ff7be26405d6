//! The grammar's actions for integers and texts.

use super::ast::{Expr, ExprKind, Spanned};
use super::build::{Builder, Deep};
use crate::lang::budget::MAX_LITERAL_DIGITS;
use crate::lang::diagnostic::{Diagnostic, quote};
use crate::lang::int::Int;
use crate::lang::source::Span;

impl Builder<'_> {
    pub(crate) fn integer(&mut self, start: u32, end: u32) -> Deep<Expr> {
        let span = self.span(start, end);
        let value = if self.fits(span, span.range().len(), "digits") {
            self.text[span.range()].parse().unwrap_or_default()
        } else {
            Int::ZERO
        };
        Deep::leaf(Spanned { node: ExprKind::Int(value), span })
    }

    pub(crate) fn text(&mut self, start: u32, end: u32) -> Deep<Expr> {
        let mut value = String::new();
        let mut rest = &self.text[start as usize + 1..end as usize - 1];
        while let Some((plain, escaped)) = rest.split_once('\\') {
            value.push_str(plain);
            let mut characters = escaped.chars();
            match characters.next() {
                Some('n') => value.push('\n'),
                Some('t') => value.push('\t'),
                Some(itself @ ('"' | '\\')) => value.push(itself),
                _ => {
                    let before = |rest: &str| end - 1 - rest.len() as u32;
                    let span = self.span(before(escaped) - 1, before(characters.as_str()));
                    let escape = &self.text[span.range()];
                    self.report(|| {
                        Diagnostic::new(format!("unknown escape {} in a text", quote(escape)))
                            .label(span, r"write `\\` for a backslash")
                            .note(r#"the escapes are `\"`, `\\`, `\n` and `\t`"#)
                    });
                }
            }
            rest = characters.as_str();
        }
        value.push_str(rest);
        self.fits(self.span(start, end), value.len(), "bytes");
        Deep::leaf(self.at(start, ExprKind::Text(value.into()), end))
    }

    fn fits(&mut self, literal: Span, length: usize, unit: &str) -> bool {
        let fits = length <= MAX_LITERAL_DIGITS;
        if !fits {
            self.report(|| {
                Diagnostic::new(format!(
                    "a literal is over the limit of {MAX_LITERAL_DIGITS} {unit}"
                ))
                .label(literal, format!("this has {length} {unit}"))
                .note("use a shorter value, or a name that stands for any value")
            });
        }
        fits
    }
}
