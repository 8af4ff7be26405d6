//! Saves queries as files that are named after what they ask.

use std::cell::RefCell;
use std::path::PathBuf;
use std::{fmt, io};

/// Leaves room for the number and the ending within any file system's limit.
const MAX_NAME: usize = 120;

pub(super) struct Emitter {
    directory: PathBuf,
    /// What is being worked on, and the obligation within it.
    title: RefCell<[String; 2]>,
}

impl Emitter {
    pub(super) fn new(directory: PathBuf) -> Emitter {
        Emitter { directory, title: RefCell::default() }
    }

    pub(super) fn set_topic(&self, topic: impl fmt::Display) {
        self.title.replace([topic.to_string(), String::new()]);
    }

    pub(super) fn set_obligation(&self, obligation: impl fmt::Display) {
        self.title.borrow_mut()[1] = obligation.to_string();
    }

    pub(super) fn write(&self, number: usize, script: &str) -> Result<(), (PathBuf, io::Error)> {
        let [topic, obligation] = self.title.borrow().each_ref().map(|part| hyphenated(part));
        let topic = &topic[..topic.len().min(MAX_NAME.saturating_sub(obligation.len()))];
        let name = hyphenated(&format!("query {number:04} {topic} {obligation}"));
        let path = self.directory.join(name + ".smt2");
        let written =
            std::fs::create_dir_all(&self.directory).and_then(|()| std::fs::write(&path, script));
        written.map_err(|error| (path, error))
    }
}

fn hyphenated(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-").to_lowercase()
}
