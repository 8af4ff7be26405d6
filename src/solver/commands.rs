//! SMT-LIB commands, built with easy-smt.
//!
//! Its `Context` gets no solver. One that has a solver cannot be interrupted, and panics on an
//! error reply, so we own the process and read its replies ourselves.

use easy_smt::{Context, ContextBuilder, SExpr};

pub(super) fn context() -> Context {
    ContextBuilder::new().build().expect("a context without a solver does no I/O")
}

pub(super) fn call(smt: &Context, head: &str, args: &[SExpr]) -> SExpr {
    smt.list([&[smt.atom(head)], args].concat())
}

/// A command, as a line of text.
pub(super) fn line(smt: &Context, head: &str, args: &[SExpr]) -> String {
    format!("{}\n", smt.display(call(smt, head, args)))
}

/// A command that is made of atoms.
pub(super) fn command(atoms: &[&str]) -> String {
    thread_local!(static SMT: Context = context());
    SMT.with(|smt| {
        let args: Vec<SExpr> = atoms[1..].iter().map(|&atom| smt.atom(atom)).collect();
        line(smt, atoms[0], &args)
    })
}
