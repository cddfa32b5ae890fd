//! A Markdown document under way. All text passes through the cleaner, and loses the paths of this machine.

use std::fmt::Display;

use super::markdown;
use super::places::Places;
use crate::migration::history::History;
use crate::report::Cleaner;

/// How every runbook starts.
pub const TITLE: &str = "# Upgrade to";

pub struct Page<'a> {
    blocks: Vec<String>,
    cleaner: &'a Cleaner,
    pub places: Places,
}

impl<'a> Page<'a> {
    pub fn new(history: &History, cleaner: &'a Cleaner) -> Self {
        let title = history
            .last_report()
            .map(|last| format!("{TITLE} {}", last.target));
        Self {
            blocks: Vec::from_iter(title),
            cleaner,
            places: Places::of(history),
        }
    }

    pub fn finish(self) -> String {
        self.blocks.join("\n\n") + "\n"
    }

    /// Adds text that is Markdown already.
    pub fn block(&mut self, markdown: impl Into<String>) {
        self.blocks.push(markdown.into());
    }

    /// Adds a paragraph.
    pub fn say(&mut self, sentences: impl Display) {
        self.block(self.prose(sentences));
    }

    /// The items are Markdown. Adds nothing if there are none.
    pub fn list(&mut self, items: Vec<String>) {
        if !items.is_empty() {
            self.block(format!("- {}", items.join("\n- ")));
        }
    }

    /// Adds a list of sentences.
    pub fn bullets(&mut self, sentences: impl IntoIterator<Item = impl Display>) {
        self.list(sentences.into_iter().map(|one| self.prose(one)).collect());
    }

    pub fn table<const N: usize>(&mut self, header: [&str; N], rows: Vec<[String; N]>) {
        if !rows.is_empty() {
            self.block(markdown::table(header, rows));
        }
    }

    pub fn commands(&mut self, lines: &[impl AsRef<str>]) {
        let lines = lines.iter().map(|line| self.cleaner.name(line.as_ref()));
        self.block(markdown::fenced("sh", &Vec::from_iter(lines).join("\n")));
    }

    pub fn output(&mut self, text: &str) {
        let text = self.cleaner.lines(&self.places.without_paths(text));
        self.block(markdown::fenced("text", &text));
    }

    /// A name, which holds no secret, as a code span.
    pub fn code(&self, name: impl Display) -> String {
        markdown::code_span(&self.name(name))
    }

    /// Anything else as a code span.
    pub fn value(&self, text: &str) -> String {
        markdown::code_span(&self.cleaner.line(&self.places.without_paths(text)))
    }

    pub fn prose(&self, text: impl Display) -> String {
        markdown::prose(&self.name(text))
    }

    /// Code spans with commas between them.
    pub fn codes(&self, names: impl IntoIterator<Item = impl Display>) -> String {
        Vec::from_iter(names.into_iter().map(|name| self.code(name))).join(", ")
    }

    /// What the command line would print of a report.
    pub fn printed(&self, print: impl Fn(&Cleaner) -> String) -> String {
        anstream::adapter::strip_str(&print(self.cleaner)).to_string()
    }

    fn name(&self, text: impl Display) -> String {
        self.cleaner
            .name(&self.places.without_paths(&text.to_string()))
    }
}
