//! One version of a file's text.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use crate::propose::replacements::Replacements;
use crate::propose::source_map::{SourceMap, Trace, TraceStart};
use crate::syntax::hcl2::{self, Body};
use crate::syntax::{
    Edit, Location, OverlapError, SourceFile, Span, SyntaxError, apply_edits, hcl1, layout,
};

pub struct Revision {
    pub source: Arc<SourceFile>,
    /// Parsed on first use.
    tree: OnceLock<Result<Arc<Body>, SyntaxError>>,
    /// If the text was translated from 0.11, what the translation wrote and its map.
    translation: Option<(Arc<SourceFile>, Arc<SourceMap>)>,
    /// The edits and layouts since then, in order.
    rounds: Vec<Arc<Replacements>>,
    /// The top-level blocks that the last edits touched, if the rest of the text is known to be valid.
    edited_blocks: Option<String>,
}

impl Revision {
    /// A file as its author wrote it, or a new one.
    pub fn first(source: Arc<SourceFile>) -> Self {
        Self {
            source,
            tree: OnceLock::new(),
            translation: None,
            rounds: Vec::new(),
            edited_blocks: None,
        }
    }

    /// What the translation from 0.11 wrote, with the tree if it made one.
    pub fn translated(
        path: &Path,
        text: &str,
        tree: Option<Arc<Body>>,
        map: Arc<SourceMap>,
    ) -> Self {
        let mut revision = Self::first(SourceFile::new(path, text));
        revision.translation = Some((Arc::clone(&revision.source), map));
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
        let mut rounds = self.rounds.clone();
        rounds.push(Arc::new(Replacements::of_edits(&edits)));
        if keeps_layout && formatted(old) == *old {
            let laid_out = formatted(&text);
            rounds.push(Arc::new(Replacements::of_layout(&text, &laid_out)));
            text = laid_out;
        }
        Ok(Self {
            source: SourceFile::new(&self.source.path, text),
            tree: OnceLock::new(),
            translation: self.translation.clone(),
            rounds,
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
        self.translation.is_some()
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
        if self.rounds.is_empty() || self.edited_blocks.as_deref().is_some_and(is_valid) {
            return None;
        }
        self.tree().err()
    }

    /// The place that a span of this text came from. `on_disk` is the file as its author wrote it.
    pub fn locate(&self, span: Span, on_disk: &Arc<SourceFile>) -> Location {
        self.trace(on_disk).locate(span)
    }

    pub fn trace(&self, on_disk: &Arc<SourceFile>) -> Trace {
        Trace {
            source: Arc::clone(&self.source),
            start: match self.translation.clone() {
                Some((translated, map)) => TraceStart::Translated(translated, map),
                None => TraceStart::Authored(Arc::clone(on_disk)),
            },
            rounds: self.rounds.clone(),
        }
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
