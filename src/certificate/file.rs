//! Reads a proof file: its header, and then its lemmas of each kind.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::read::Reader;
use super::root::{Certificate, Origin};
use super::tokens::{Cursor, FORMAT, Read};
use crate::lang::budget::with_deep_stack;
use crate::lang::diagnostic::{Diagnostic, InputError};
use crate::lang::source::{self, Unreadable};
use crate::lang::syntax::single_source;

impl Certificate {
    /// Parses the text or bytes of a proof file. Diagnostics call it `name`.
    pub fn parse(name: &str, text: impl AsRef<[u8]>) -> Result<Certificate, InputError> {
        read(name, source::decode(text.as_ref()))
    }

    /// Reads and parses a proof file.
    pub fn load(path: impl AsRef<Path>) -> Result<Certificate, InputError> {
        read(&path.as_ref().to_string_lossy(), source::read(path.as_ref()))
    }
}

fn read(name: &str, text: Result<String, Unreadable>) -> Result<Certificate, InputError> {
    let (sources, file) = single_source(name, text)?;
    let at = Cursor::new(file, sources.text(file));
    let mut reader = Reader { sources: &sources, at, lemma: 0, spans: FxHashMap::default() };
    match with_deep_stack(|| reader.file()) {
        Ok(certificate) => {
            let origin = Origin { spans: reader.spans, sources: sources.clone() };
            Ok(Certificate { origin: Some(Arc::new(origin)), ..certificate })
        }
        Err(errors) => Err(InputError::new(errors, sources.clone())),
    }
}

impl Reader<'_> {
    fn file(&mut self) -> Read<Certificate> {
        if !(self.at.accept("mergeproof") && self.at.accept("proof")) {
            let error = Diagnostic::new("this is not a proof file")
                .label(self.at.span(), format!("expected `mergeproof proof {FORMAT}`"));
            return Err(vec![error.note("`mergeproof verify SCENARIO --proof FILE` writes one")]);
        }
        let format = self.number()?;
        if format != FORMAT {
            let error =
                Diagnostic::new(format!("this mergeproof cannot read proof format {format}"));
            return Err(vec![error.label(self.at.previous, format!("it reads format {FORMAT}"))]);
        }
        let mut all = Certificate::default();
        while !["", "show", "refute"].contains(&self.at.text()) {
            all.lemmas.push(self.lemma()?);
            self.lemma += 1;
        }
        while self.at.accept("show") {
            all.endings.push(self.ending_lemma()?);
            self.lemma += 1;
        }
        all.refutation = self.at.accept("refute").then(|| self.refutation()).transpose()?;
        match (self.at.token, &all.refutation) {
            (None, _) => Ok(all),
            (_, None) => self.at.wanted("`show`, which comes after every `prove`"),
            _ => self.at.wanted("the end of the file"),
        }
    }
}
