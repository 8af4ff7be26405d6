//! Values and inputs in the user's notation.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use crate::lang::diagnostic::escape;
use crate::lang::int::Int;
use crate::lang::interp::Slot;
use crate::lang::syntax::ast::{ExprKind, Program};
use crate::lang::syntax::print;

/// Shows a value as text when the programs have that text as a literal. Any other value is a
/// number, even if it happens to spell something: 321 is rarely meant as `"A"`.
pub(crate) struct Notation<'a> {
    programs: Vec<&'a Program>,
    literals: OnceCell<FxHashSet<&'a str>>,
}

impl<'a> Notation<'a> {
    pub(crate) fn new(programs: impl IntoIterator<Item = &'a Program>) -> Notation<'a> {
        Notation { programs: programs.into_iter().collect(), literals: OnceCell::new() }
    }

    /// As `--set` reads it.
    pub(crate) fn exact(&self, value: &Int) -> String {
        match self.text(value).filter(|text| !text.is_empty()) {
            Some(text) => print::text(&text),
            None => value.to_string(),
        }
    }

    /// For reading only: a long value is clipped.
    pub(crate) fn brief(&self, value: &Int) -> String {
        if self.text(value).is_some_and(|text| text.is_empty()) {
            return "1 (\"\")".to_owned();
        }
        clip(&self.exact(value))
    }

    /// For reading only.
    pub(crate) fn brief_slot(&self, slot: &Slot) -> String {
        clip(&self.slot(slot))
    }

    /// As `--set` reads it.
    pub(crate) fn slot(&self, slot: &Slot) -> String {
        match slot {
            Slot::Scalar(name) => name.to_string(),
            Slot::ArrayDefault(name) => format!("{name}[*]"),
            Slot::Cell(name, indices) => {
                let indices: Vec<String> = indices.iter().map(|index| self.exact(index)).collect();
                format!("{name}[{}]", indices.join("]["))
            }
            Slot::FunctionDefault(name, arity) => {
                format!("{name}({})", vec!["*"; *arity].join(","))
            }
            Slot::Call(name, args) => {
                let args: Vec<String> = args.iter().map(|arg| self.exact(arg)).collect();
                format!("{name}({})", args.join(","))
            }
        }
    }

    fn text(&self, value: &Int) -> Option<String> {
        let text = value.to_text()?;
        let literals = self.literals.get_or_init(|| {
            let mut literals = FxHashSet::default();
            for program in &self.programs {
                program.each_expr(&mut |expr| {
                    if let ExprKind::Text(text) = &expr.node {
                        literals.insert(&**text);
                    }
                });
            }
            literals
        });
        (is_printable(&text) && literals.contains(text.as_str())).then_some(text)
    }
}

/// Whether a text, once quoted, can go to a terminal as it is.
pub(crate) fn is_printable(text: &str) -> bool {
    let quoted = print::text(text);
    escape(&quoted) == quoted
}

fn clip(text: &str) -> String {
    let characters: Vec<char> = text.chars().collect();
    match characters.len() {
        ..=100 => text.to_owned(),
        length => {
            let (start, end) = (&characters[..30], &characters[length - 20..]);
            let (start, end) = (String::from_iter(start), String::from_iter(end));
            format!("{start}...({} more)...{end}", length - 50)
        }
    }
}
