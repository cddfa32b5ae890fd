//! One version of a file's text.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::origin::{Origin, Replacements, Translation};
use crate::syntax::hcl2::{self, Body};
use crate::syntax::{Edit, OverlapError, SourceFile, Span, SyntaxError, apply_edits, layout};

pub struct Revision {
    pub source: Arc<SourceFile>,
    /// Parsed on first use.
    tree: OnceLock<Result<Arc<Body>, SyntaxError>>,
    origin: Origin,
}

impl Revision {
    /// A file as its author wrote it, or a new one.
    pub fn first(source: Arc<SourceFile>) -> Self {
        Self {
            source,
            tree: OnceLock::new(),
            origin: Origin::default(),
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
        })
    }

    pub fn is_translated(&self) -> bool {
        self.origin.translation.is_some()
    }

    /// Whether a fix has changed the text.
    pub fn is_edited(&self) -> bool {
        !self.origin.rounds.is_empty()
    }

    pub fn tree(&self) -> Result<&Arc<Body>, &SyntaxError> {
        self.tree
            .get_or_init(|| hcl2::parse(&self.source).map(Arc::new))
            .as_ref()
    }

    /// Why the text cannot be parsed, if that has been tried.
    pub fn known_error(&self) -> Option<&SyntaxError> {
        self.tree.get()?.as_ref().err()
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
