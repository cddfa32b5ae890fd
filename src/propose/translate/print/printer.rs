//! The text so far, and where each part of it comes from.

use crate::propose::source_map::Mapping;
use crate::syntax::Span;
use crate::version::Release;

pub struct Printer {
    pub target: Release,
    text: String,
    mappings: Vec<Mapping>,
    /// The offset after the last `${` of a template.
    interpolation_start: Option<usize>,
}

impl Printer {
    pub fn new(target: Release) -> Self {
        Self {
            target,
            text: String::new(),
            mappings: Vec::new(),
            interpolation_start: None,
        }
    }

    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// Adds text that another printer has made.
    pub fn append(&mut self, text: &str, mappings: impl IntoIterator<Item = Mapping>) {
        for mut mapping in mappings {
            mapping.translated.start += self.text.len();
            mapping.translated.end += self.text.len();
            self.mappings.push(mapping);
        }
        self.push(text);
    }

    /// Records that what `print` adds comes from `source`.
    pub fn mapped(&mut self, source: Option<Span>, print: impl FnOnce(&mut Self)) {
        let Some(original) = source else {
            return print(self);
        };
        let position = self.mappings.len();
        self.mappings.push(Mapping {
            translated: Span::at(self.text.len()),
            original,
        });
        print(self);
        self.mappings[position].translated.end = self.text.len();
    }

    pub fn open_interpolation(&mut self) {
        self.push("${");
        self.interpolation_start = Some(self.text.len());
    }

    pub fn is_at_interpolation_start(&self) -> bool {
        self.interpolation_start == Some(self.text.len())
    }

    pub fn is_after_line_end(&self) -> bool {
        self.text.ends_with('\n')
    }

    /// Ends the present line, if one is begun.
    pub fn end_line(&mut self) {
        if !self.text.is_empty() && !self.is_after_line_end() {
            self.push("\n");
        }
    }

    pub fn finish(self) -> (String, Vec<Mapping>) {
        (self.text, self.mappings)
    }

    pub fn into_text(self) -> String {
        self.text
    }
}
