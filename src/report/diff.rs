//! The difference that a proposal makes to a file.

use std::time::Duration;

use similar::{ChangeTag, InlineChangeMode, InlineChangeOptions, TextDiff};

use super::Cleaner;
use super::clean::visible;
use crate::propose::FileChange;

const CONTEXT_LINES: usize = 3;
/// After this long the diff is made coarser instead of later.
const PATIENCE: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Hunk,
    Same,
    Removed,
    Added,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DiffLine {
    pub mark: Mark,
    /// Its number in the old file if it is removed, else in the new one.
    pub number: Option<usize>,
    /// The text, in parts that did or did not change.
    pub parts: Vec<(bool, String)>,
}

/// Masked and printable, with the changed words marked.
pub fn lines(file: &FileChange, cleaner: &Cleaner) -> Vec<DiffLine> {
    let [before, after] =
        [&file.before, &file.after].map(|text| cleaner.masked(text.as_deref().unwrap_or_default()));
    let diff = TextDiff::configure()
        .timeout(PATIENCE)
        .diff_lines(&before, &after);
    // Whole words would mark all of `"${a.b}"`, where only the wrapping goes.
    let marks = *InlineChangeOptions::new()
        .mode(InlineChangeMode::Chars)
        .semantic_cleanup(true);
    let mut lines = Vec::new();
    for hunk in diff
        .unified_diff()
        .context_radius(CONTEXT_LINES)
        .iter_hunks()
    {
        lines.push(DiffLine {
            mark: Mark::Hunk,
            number: None,
            parts: vec![(false, hunk.header().to_string())],
        });
        for change in hunk
            .ops()
            .iter()
            .flat_map(|operation| diff.iter_inline_changes_with_options(operation, marks))
        {
            let mark = match change.tag() {
                ChangeTag::Equal => Mark::Same,
                ChangeTag::Delete => Mark::Removed,
                ChangeTag::Insert => Mark::Added,
            };
            let parts = change
                .iter_strings_lossy()
                .map(|(changed, text)| (changed, visible(text.trim_end_matches(['\r', '\n']))));
            let number = change
                .new_index()
                .or(change.old_index())
                .map(|index| index + 1);
            lines.push(DiffLine {
                mark,
                number,
                parts: parts.collect(),
            });
        }
    }
    lines
}

/// As `diff -u` prints it, less secrets and control characters other than tabs and line ends.
pub fn unified(file: &FileChange, cleaner: &Cleaner) -> String {
    let [before, after] =
        [&file.before, &file.after].map(|text| cleaner.masked(text.as_deref().unwrap_or_default()));
    let name = |text: &Option<String>| {
        if text.is_some() {
            cleaner.path(&file.path)
        } else {
            "/dev/null".to_owned()
        }
    };
    let diff = TextDiff::configure()
        .timeout(PATIENCE)
        .diff_lines(&before, &after);
    let text = diff
        .unified_diff()
        .context_radius(CONTEXT_LINES)
        .header(&name(&file.before), &name(&file.after))
        .to_string();
    let line = |line: &str| {
        let body = line
            .strip_suffix("\r\n")
            .or(line.strip_suffix('\n'))
            .unwrap_or(line);
        body.split('\t').map(visible).collect::<Vec<_>>().join("\t") + &line[body.len()..]
    };
    text.split_inclusive('\n').map(line).collect()
}

impl Mark {
    pub fn sign(self) -> &'static str {
        match self {
            Self::Hunk | Self::Same => " ",
            Self::Removed => "-",
            Self::Added => "+",
        }
    }
}
