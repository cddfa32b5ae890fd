//! One version of a file's text.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::origin::{Origin, Replacements, Translation};
use crate::syntax::hcl2::{self, Body};
use crate::syntax::{Edit, OverlapError, SourceFile, Span, SyntaxError, apply_edits, hcl1, layout};

pub struct Revision {
    pub source: Arc<SourceFile>,
    /// Parsed on first use.
    tree: OnceLock<Result<Arc<Body>, SyntaxError>>,
    origin: Origin,
    /// The top-level blocks that the last edits touched, if the rest of the text is known to be valid.
    edited_blocks: Option<String>,
}

impl Revision {
    /// A file as its author wrote it, or a new one.
    pub fn first(source: Arc<SourceFile>) -> Self {
        Self {
            source,
            tree: OnceLock::new(),
            origin: Origin::default(),
            edited_blocks: None,
        }
    }

    /// What the translation from 0.11 wrote, with the tree if it made one.
    pub fn translated(path: &Path, text: &str, tree: Option<Arc<Body>>) -> Self {
        let mut revision = Self::first(SourceFile::new(path, text));
        let translation = Translation::new(Arc::clone(&revision.source));
        revision.origin.translation = Some(Arc::new(translation));
        if let Some(tree) = tree {
            revision.tree = OnceLock::from(Ok(tree));
        }
        revision
    }

    /// The next revision. With `keeps_layout`, a text that was clean under `terraform fmt` stays so.
    pub fn edited(&self, edits: Vec<Edit>, keeps_layout: bool) -> Result<Self, OverlapError> {
        let old = &self.source.text;
        let mut text = apply_edits(old, edits.clone())?;
        let edited_blocks = self.blocks_around(&edits).map(|blocks| {
            let unchanged_end = old.len() - blocks.end;
            text[blocks.start..text.len() - unchanged_end].to_owned()
        });
        let mut origin = self.origin.clone();
        origin.rounds.push(Arc::new(Replacements::of_edits(&edits)));
        if keeps_layout && formatted(old) == *old {
            let laid_out = formatted(&text);
            origin
                .rounds
                .push(Arc::new(Replacements::of_layout(&text, &laid_out)));
            text = laid_out;
        }
        Ok(Self {
            source: SourceFile::new(&self.source.path, text),
            tree: OnceLock::new(),
            origin,
            edited_blocks,
        })
    }

    /// The whole top-level blocks that hold all of `edits`, if this text is known to be valid native syntax.
    fn blocks_around(&self, edits: &[Edit]) -> Option<Span> {
        let blocks = &self.tree.get()?.as_ref().ok()?.blocks;
        if hcl1::is_json(&self.source.text) {
            return None;
        }
        let start = edits.iter().map(|edit| edit.span.start).min()?;
        let end = edits.iter().map(|edit| edit.span.end).max()?;
        let first = blocks.iter().rfind(|block| block.span().start <= start)?;
        let last = blocks.iter().find(|block| block.span().end >= end)?;
        Some(first.span().to(last.span()))
    }

    pub fn is_translated(&self) -> bool {
        self.origin.translation.is_some()
    }

    pub fn tree(&self) -> Result<&Arc<Body>, &SyntaxError> {
        self.tree
            .get_or_init(|| hcl2::parse(&self.source).map(Arc::new))
            .as_ref()
    }

    /// Why the text is invalid, if a check has found that or a fix has made it so.
    pub fn error(&self) -> Option<&SyntaxError> {
        if let Some(parsed) = self.tree.get() {
            return parsed.as_ref().err();
        }
        // One edit in a huge file should not cost another parse of all of it.
        let is_valid = |blocks: &str| hcl2::parse(&SourceFile::new("", blocks)).is_ok();
        if self.origin.rounds.is_empty() || self.edited_blocks.as_deref().is_some_and(is_valid) {
            return None;
        }
        self.tree().err()
    }

    /// The span of `authored`, the file on disk, that a span of this text came from.
    pub fn trace(&self, span: Span, authored: &str) -> Span {
        self.origin.trace(span, authored)
    }
}

/// The text indented and aligned, with each line's end as it is.
fn formatted(text: &str) -> String {
    let laid_out = layout::format(&text.replace("\r\n", "\n"));
    let ends = text
        .split_inclusive('\n')
        .map(|line| &line[line.trim_end_matches(['\r', '\n']).len()..]);
    laid_out
        .lines()
        .zip(ends)
        .flat_map(|(line, end)| [line, end])
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_that_breaks_the_syntax_is_noticed() {
        let text = "a {}\nb {\n  x = 1\n}\nc {}\n";
        let revision = Revision::first(SourceFile::new("main.tf", text));
        revision.tree().unwrap();
        let breaks = |old: &str, new: &str| {
            let start = text.find(old).unwrap();
            let edit = Edit::replace(start..start + old.len(), new);
            revision.edited(vec![edit], true).unwrap().error().is_some()
        };
        assert!(!breaks("1", "[2]") && !breaks("c {}\n", ""));
        assert!(breaks("1", "[2") && breaks("c {}\n", "c {"));
    }
}
