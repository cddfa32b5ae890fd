//! A file as a check sees it, and the edits that are tedious to spell out.

use std::path::Path;
use std::sync::Arc;

use super::{BodyEntry, Revision, json_members, native_lines};
use crate::syntax::hcl2::{Attribute, Block, Body, Expr};
use crate::syntax::{Edit, Location, OverlapError, SourceFile, Span, hcl1};

/// A file's present text with its tree. Cheap to clone.
#[derive(Clone)]
pub struct Document {
    pub body: Arc<Body>,
    /// The text that the spans of `body` and of edits refer to.
    pub source: Arc<SourceFile>,
    /// What the author wrote, under the path by which the module reaches it.
    pub on_disk: Arc<SourceFile>,
    pub real_path: Arc<Path>,
    pub revision: Arc<Revision>,
}

impl Document {
    pub(super) fn unparsed(
        on_disk: &Arc<SourceFile>,
        real_path: &Path,
        revision: Arc<Revision>,
    ) -> Self {
        Self {
            body: Arc::default(),
            source: Arc::clone(&revision.source),
            on_disk: Arc::clone(on_disk),
            real_path: real_path.into(),
            revision,
        }
    }

    /// The document with its tree, if it is valid in 0.12's syntax.
    pub fn parsed(mut self) -> Option<Self> {
        self.body = Arc::clone(self.revision.tree().ok()?);
        Some(self)
    }

    pub fn name(&self) -> &str {
        self.on_disk.name()
    }

    pub fn text(&self, span: Span) -> &str {
        span.of(&self.source.text)
    }

    /// The value of a plain string, or else the expression as it is written.
    pub fn string<'a>(&'a self, expr: &'a Expr) -> &'a str {
        expr.as_text().unwrap_or_else(|| self.text(expr.span))
    }

    pub fn is_json(&self) -> bool {
        hcl1::is_json(&self.source.text)
    }

    pub fn is_override(&self) -> bool {
        crate::config::is_override(self.name())
    }

    /// Whether the file is a link to one that other modules may use too.
    pub fn is_shared(&self) -> bool {
        self.real_path.parent() != self.on_disk.path.parent()
    }

    /// The place in the author's file that `span` came from.
    pub fn locate(&self, span: Span) -> Location {
        self.revision.locate(span, &self.on_disk)
    }

    /// What the edits make of the text. The document itself stays as it is.
    pub fn edited(&self, edits: Vec<Edit>) -> Result<Revision, OverlapError> {
        let is_terraform = self.name().ends_with(".tf") || self.name().ends_with(".tfvars");
        self.revision.edited(edits, is_terraform && !self.is_json())
    }

    /// The blanks that start the line of `offset`.
    pub fn indent(&self, offset: usize) -> &str {
        let text = &self.source.text;
        let line = &text[text[..offset].rfind('\n').map_or(0, |end| end + 1)..];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// The lines between a pair of braces, without the indentation of the first level inside them.
    pub fn lines_inside(&self, braces: Span) -> Vec<String> {
        let margin = format!("{}  ", self.indent(braces.start));
        let lines = self
            .text(Span::new(braces.start + 1, braces.end - 1))
            .trim()
            .lines();
        lines
            .map(|line| {
                line.strip_prefix(&margin)
                    .unwrap_or(line.trim_start())
                    .to_owned()
            })
            .collect()
    }

    /// The edits that add `entries` to the block or object in `braces`.
    pub fn add(&self, braces: Span, entries: &[BodyEntry]) -> Vec<Edit> {
        let inside = Span::new(braces.start + 1, braces.end - 1);
        let is_empty = self.text(inside).trim().is_empty();
        if !self.is_json() {
            let mut lines = native_lines(entries);
            if !is_empty && matches!(entries.first(), Some(BodyEntry::Block(..))) {
                lines.insert(0, String::new());
            }
            return self.add_lines(braces, &lines);
        }
        let (outer, line_end) = (self.indent(braces.start), self.source.line_end());
        let members = json_members(entries, &format!("{line_end}{outer}  "));
        if is_empty {
            vec![Edit::replace(inside, format!("{members}{line_end}{outer}"))]
        } else {
            vec![Edit::insert(inside.start, format!("{members},"))]
        }
    }

    /// The edits that add lines of native syntax before the closing brace. A one-line block is opened up.
    pub fn add_lines(&self, braces: Span, lines: &[String]) -> Vec<Edit> {
        let inside = Span::new(braces.start + 1, braces.end - 1);
        let (content, outer, line_end) = (
            self.text(inside),
            self.indent(braces.start),
            self.source.line_end(),
        );
        let line = |line: &String| {
            if line.is_empty() {
                line_end.to_owned()
            } else {
                format!("{line_end}{outer}  {line}")
            }
        };
        let added: String = lines.iter().map(line).collect();
        let tail = Span::new(inside.start + content.trim_end().len(), inside.end);
        let mut edits = vec![Edit::replace(tail, format!("{added}{line_end}{outer}"))];
        if !content.contains('\n') && !content.trim().is_empty() {
            let head = Span::new(inside.start, inside.end - content.trim_start().len());
            edits.push(Edit::replace(head, format!("{line_end}{outer}  ")));
        }
        edits
    }

    /// The edit that adds top-level blocks of native syntax at the end, after a blank line.
    pub fn append(&self, blocks: &str) -> Edit {
        let text = &self.source.text;
        let kept = text.trim_end().len();
        let gap = self.source.line_end().repeat(if kept == 0 { 0 } else { 2 });
        Edit::replace(Span::new(kept, text.len()), gap + blocks)
    }

    /// The edit that removes an argument from its block. A block with nothing else in it becomes `{}`.
    pub fn remove_from(&self, block: &Block, argument: &Attribute) -> Edit {
        let inside = self.text(block.braces).trim_matches(['{', '}']).trim();
        if inside == self.text(argument.span()) {
            Edit::replace(block.braces, "{}")
        } else {
            self.remove(argument.span())
        }
    }

    /// The edit that removes an argument or a block, with its line if nothing else is on it.
    pub fn remove(&self, span: Span) -> Edit {
        let text = &self.source.text;
        let (before, after) = (
            text[..span.start].trim_end_matches([' ', '\t']),
            &text[span.end..],
        );
        if self.is_json() {
            // A name's span leaves out its opening quote.
            let before = before.trim_end_matches('"').trim_end();
            return match after.trim_start().strip_prefix(',') {
                Some(rest) => Edit::replace(before.len()..text.len() - rest.len(), ""),
                None => Edit::replace(before.trim_end_matches(',').len()..span.end, ""),
            };
        }
        let mut rest = match after
            .trim_start_matches([' ', '\t', '\r'])
            .strip_prefix('\n')
        {
            Some(rest) if before.ends_with('\n') => rest,
            _ => {
                let end = text.len() - after.trim_start_matches([' ', '\t']).len();
                return Edit::replace(span.start..end, "");
            }
        };
        // A blank line goes too if it would be left next to another, or to a brace.
        let without_blank_line = before
            .strip_suffix("\r\n")
            .or(before.strip_suffix('\n'))
            .filter(|text| text.ends_with('\n'));
        let next_line = rest.lines().next().unwrap_or_default().trim();
        let mut start = before.len();
        if let Some(shorter) = without_blank_line {
            if matches!(next_line, "" | "}") {
                start = shorter.len();
            }
        } else if before.trim_end().ends_with('{')
            && next_line.is_empty()
            && let Some((_, below)) = rest.split_once('\n')
        {
            rest = below;
        }
        Edit::replace(start..text.len() - rest.len(), "")
    }
}
