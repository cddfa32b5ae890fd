//! A file's present text with its tree, and the way back from it to the file on disk.

use std::cell::OnceCell;
use std::path::PathBuf;
use std::sync::Arc;

use similar::{Algorithm, DiffOp};

use crate::config::ConfigFile;
use crate::propose::{Draft, Finding, Resolution, Rule, rules};
use crate::syntax::hcl2::{self, Body};
use crate::syntax::{Edit, Location, SourceFile, Span, apply_edits, hcl1, layout};

pub(super) struct Document {
    pub body: Arc<Body>,
    pub source: Arc<SourceFile>,
    on_disk: Arc<SourceFile>,
    real_path: PathBuf,
    /// For each line of `source`, the line of `on_disk` that it came from.
    origins: OnceCell<Vec<Span>>,
}

/// Something to add between a pair of braces.
#[derive(Clone)]
pub(super) enum Entry {
    /// A name and a value, which is written the same in both forms.
    Value(String, String),
    Object(String, Vec<Entry>),
    Block(String, Vec<Entry>),
}

impl Document {
    pub fn open(file: &ConfigFile, draft: &mut Draft) -> Option<Self> {
        let source = match draft.changed(&file.real_path) {
            Some(text) => SourceFile::new(file.path(), text),
            None => Arc::clone(&file.source),
        };
        let mut document = Self::unparsed(source, &file.source, file.real_path.clone());
        let known = draft.trees.get(&file.real_path).cloned();
        match known.map_or_else(|| hcl2::parse(&document.source).map(Arc::new), Ok) {
            Ok(body) => document.body = body,
            Err(error) => {
                let message = format!(
                    "once rewritten, this is not valid for 0.12: {}",
                    error.message
                );
                draft.report(document.finding(
                    &rules::UNREADABLE,
                    Resolution::Manual,
                    error.location.span,
                    message,
                ));
                return None;
            }
        }
        Some(document)
    }

    pub fn unparsed(
        source: Arc<SourceFile>,
        on_disk: &Arc<SourceFile>,
        real_path: PathBuf,
    ) -> Self {
        Self {
            body: Arc::default(),
            source,
            on_disk: Arc::clone(on_disk),
            real_path,
            origins: OnceCell::new(),
        }
    }

    pub fn text(&self, span: Span) -> &str {
        span.of(&self.source.text)
    }

    pub fn is_json(&self) -> bool {
        hcl1::is_json(&self.source.text)
    }

    pub fn is_override(&self) -> bool {
        crate::config::is_override(self.source.name())
    }

    /// Whether the file is a link to one that other modules may use too.
    pub fn is_shared(&self) -> bool {
        self.real_path.parent() != self.source.path.parent()
    }

    pub fn finding(
        &self,
        rule: &'static Rule,
        fix: Resolution,
        span: Span,
        message: impl Into<String>,
    ) -> Finding {
        Finding::new(rule, fix, self.locate(span), message)
    }

    /// The place on disk that `span` came from. If the text has changed since, that is its line.
    pub fn locate(&self, span: Span) -> Location {
        if Arc::ptr_eq(&self.source, &self.on_disk) {
            return self.on_disk.locate(span);
        }
        let origins = self
            .origins
            .get_or_init(|| origins(&self.on_disk.text, &self.source.text));
        let line = origins
            .get(self.source.locate(span).line() - 1)
            .copied()
            .unwrap_or_default();
        let (written, wanted) = (line.of(&self.on_disk.text), self.text(span));
        self.on_disk.locate(match written.find(wanted) {
            Some(at) => Span::new(line.start + at, line.start + at + wanted.len()),
            None => Span::new(line.end - written.trim_start().len(), line.end),
        })
    }

    /// Applies the edits. A file that was clean under `terraform fmt` stays so.
    pub fn save(&self, edits: Vec<Edit>, draft: &mut Draft) {
        if edits.is_empty() {
            return;
        }
        let old = &self.source.text;
        let is_native = !self.is_json()
            && [".tf", ".tfvars"]
                .iter()
                .any(|end| self.source.name().ends_with(end));
        match apply_edits(old, edits) {
            Ok(text) => {
                let text = if is_native && formatted(old) == *old {
                    formatted(&text)
                } else {
                    text
                };
                draft.write(&self.real_path, Some(&self.on_disk.text), text);
            }
            Err(overlap) => {
                draft.report(self.finding(
                    &rules::UNREADABLE,
                    Resolution::Manual,
                    overlap.0,
                    "two changes collide here",
                ));
            }
        }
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
    pub fn add(&self, braces: Span, entries: &[Entry]) -> Vec<Edit> {
        let mut lines = Vec::new();
        if !self.is_json() {
            let is_filled = !self
                .text(Span::new(braces.start + 1, braces.end - 1))
                .trim()
                .is_empty();
            let starts_block = matches!(entries.first(), Some(Entry::Block(..)));
            lines.extend((is_filled && starts_block).then(String::new));
            lines.extend(native_lines(entries));
            return self.add_lines(braces, &lines);
        }
        let inside = Span::new(braces.start + 1, braces.end - 1);
        let (outer, line_end) = (self.indent(braces.start), self.source.line_end());
        let members = json_members(entries, &format!("{line_end}{outer}  "));
        vec![if self.text(inside).trim().is_empty() {
            Edit::replace(inside, format!("{members}{line_end}{outer}"))
        } else {
            Edit::insert(inside.start, format!("{members},"))
        }]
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
        let Some(rest) = after
            .trim_start_matches([' ', '\t', '\r'])
            .strip_prefix('\n')
            .filter(|_| before.ends_with('\n'))
        else {
            return Edit::replace(
                span.start..text.len() - after.trim_start_matches([' ', '\t']).len(),
                "",
            );
        };
        // A blank line goes too if it would be left next to another, or to a brace.
        let without_blank = before
            .strip_suffix("\r\n")
            .or(before.strip_suffix('\n'))
            .filter(|text| text.ends_with('\n'));
        let next = rest.lines().next().unwrap_or_default().trim();
        let start = without_blank
            .filter(|_| matches!(next, "" | "}"))
            .unwrap_or(before)
            .len();
        let is_first = without_blank.is_none() && before.trim_end().ends_with('{');
        let rest = rest
            .split_once('\n')
            .filter(|_| is_first && next.is_empty())
            .map_or(rest, |(_, below)| below);
        Edit::replace(start..text.len() - rest.len(), "")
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

pub(super) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// The entries in native syntax, aligned.
pub(super) fn native_lines(entries: &[Entry]) -> Vec<String> {
    let mut lines = Vec::new();
    let is_value = |entry: &Entry| matches!(entry, Entry::Value(..));
    for run in entries.chunk_by(|entry, next| is_value(entry) && is_value(next)) {
        let names = run
            .iter()
            .map(|(Entry::Value(name, _) | Entry::Object(name, _) | Entry::Block(name, _))| name);
        let width = names.map(|name| name.chars().count()).max().unwrap_or(0);
        for entry in run {
            let (opening, inner) = match entry {
                Entry::Value(name, value) => {
                    lines.push(format!("{name:width$} = {value}"));
                    continue;
                }
                Entry::Object(name, inner) => (format!("{name} = {{"), inner),
                Entry::Block(name, inner) => {
                    lines.extend((!lines.is_empty()).then(String::new));
                    (format!("{name} {{"), inner)
                }
            };
            lines.push(opening);
            let indented = |line: String| {
                if line.is_empty() {
                    line
                } else {
                    format!("  {line}")
                }
            };
            lines.extend(native_lines(inner).into_iter().map(indented));
            lines.push("}".to_owned());
        }
    }
    lines
}

/// `margin` starts each line.
pub(super) fn json_members(entries: &[Entry], margin: &str) -> String {
    let member = |entry: &Entry| match entry {
        Entry::Value(name, value) => format!("{margin}{}: {value}", quoted(name)),
        Entry::Object(name, inner) | Entry::Block(name, inner) => {
            format!(
                "{margin}{}: {{{}{margin}}}",
                quoted(name),
                json_members(inner, &format!("{margin}  "))
            )
        }
    };
    entries.iter().map(member).collect::<Vec<_>>().join(",")
}

/// Pairs lines by their first words, which a rewrite mostly leaves alone.
fn origins(old: &str, new: &str) -> Vec<Span> {
    fn first_words(text: &str) -> Vec<&str> {
        text.split('\n')
            .map(|line| {
                line.split([' ', '\t', '\r', '"', '='])
                    .find(|word| !word.is_empty())
                    .unwrap_or("")
            })
            .collect()
    }
    let mut start = 0;
    let mut next_line = |line: &str| {
        start += line.len() + 1;
        Span::new(start - line.len() - 1, start - 1)
    };
    let lines: Vec<Span> = old.split('\n').map(&mut next_line).collect();
    let deadline = std::time::Instant::now() + std::time::Duration::from_secs(2);
    let steps = similar::capture_diff_slices_deadline(
        Algorithm::Myers,
        &first_words(old),
        &first_words(new),
        Some(deadline),
    );
    let sources = |step: &DiffOp| {
        let (from, count) = (step.old_range(), step.new_range().len());
        (0..count).map(move |offset| (from.start + offset).min(from.end.saturating_sub(1)))
    };
    steps
        .iter()
        .flat_map(sources)
        .filter_map(|line| lines.get(line).copied())
        .collect()
}
