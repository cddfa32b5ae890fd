//! The difference that a proposal makes to a file, and that a plan makes to a text.

use std::time::Duration;

use serde_json::Value as Json;
use similar::{ChangeTag, InlineChangeMode, InlineChangeOptions, TextDiff};

use super::clean::visible;
use super::{Cleaner, words};
use crate::plan::{AttributeChange, Shown, decoded_user_data};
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
    /// Its number in the old file, unless it is added.
    pub old_number: Option<usize>,
    /// The text, in parts that did or did not change.
    pub parts: Vec<(bool, String)>,
}

/// Masked and printable, with the changed words marked.
pub fn lines(file: &FileChange, cleaner: &Cleaner) -> Vec<DiffLine> {
    let [before, after] =
        [&file.before, &file.after].map(|text| cleaner.masked(text.as_deref().unwrap_or_default()));
    between(&before, &after)
}

/// The lines of a value that is JSON, user data or any text of several lines. `None` for any other value, and where
/// the lines do not show the difference.
pub fn of_attribute(change: &AttributeChange, cleaner: &Cleaner) -> Option<Vec<DiffLine>> {
    let [before, after] = [&change.before, &change.after].map(|shown| match shown {
        Shown::Text(value) => readable(&change.path, value, cleaner),
        Shown::Absent | Shown::Unknown | Shown::Sensitive => String::new(),
    });
    let has_lines = |text: &String| text.trim_end().contains('\n');
    if !has_lines(&before) && !has_lines(&after) {
        return None;
    }
    Some(between(&before, &after)).filter(|lines| !lines.is_empty())
}

/// A change as lines of text: a diff below its name if [`of_attribute`] has one, and else both values.
pub fn attribute_text(change: &AttributeChange, cleaner: &Cleaner) -> Vec<String> {
    let (Shown::Text(_), Shown::Text(_), Some(lines)) =
        (&change.before, &change.after, of_attribute(change, cleaner))
    else {
        let mut lines = vec![cleaner.line(&words::change(change))];
        if change.is_hashed_user_data() {
            lines.push(format!("  {}", words::HASHED_USER_DATA));
        }
        return lines;
    };
    let heading = format!("{}:{}", cleaner.name(&change.path), words::forcing(change));
    let line = |line: &DiffLine| format!("  {}{}", line.mark.sign(), line.text());
    [heading]
        .into_iter()
        .chain(lines.iter().map(line))
        .collect()
}

/// Decodes user data and lays out JSON. Each form is masked, since each hides secrets that show in another.
fn readable(path: &str, value: &str, cleaner: &Cleaner) -> String {
    let masked = cleaner.masked(value);
    let text = match decoded_user_data(path, &masked) {
        Some(text) => cleaner.masked(&text),
        None => masked,
    };
    match serde_json::from_str(&text) {
        Ok(json @ (Json::Array(_) | Json::Object(_))) => cleaner.masked(&format!("{json:#}\n")),
        _ => text,
    }
}

/// Compares two masked texts.
fn between(before: &str, after: &str) -> Vec<DiffLine> {
    let diff = TextDiff::configure()
        .timeout(PATIENCE)
        .diff_lines(before, after);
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
            old_number: None,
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
                old_number: change.old_index().map(|index| index + 1),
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

impl DiffLine {
    pub fn text(&self) -> String {
        self.parts.iter().map(|(_, text)| text.as_str()).collect()
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    fn text(path: &str, before: &str, after: &str) -> Vec<String> {
        let change = AttributeChange {
            path: path.into(),
            before: Shown::Text(before.into()),
            after: Shown::Text(after.into()),
            forces_replacement: false,
        };
        attribute_text(&change, &Cleaner::default())
    }

    #[test]
    fn a_hash_of_user_data_is_said_to_be_one() {
        let [before, after] = ["a", "b"].map(|digit| digit.repeat(40));
        assert!(text("user_data", &before, &after)[1].contains("These are hashes"));
        assert_eq!(text("commit", &before, &after).len(), 1);
    }

    #[test]
    fn json_and_user_data_are_compared_by_line() {
        let policy = text(
            "policy",
            r#"{"b":1,"a":["get"]}"#,
            r#"{"a": ["*"], "b": 1}"#,
        );
        assert_eq!(policy[4..6], ["  -    \"get\"", "  +    \"*\""]);
        assert_eq!(policy.len(), 9);
        let script = text("user_data", "c2V0IC1lCnVwIDEK", "c2V0IC1lCnVwIDIK");
        assert_eq!(script[2..], ["   set -e", "  -up 1", "  +up 2"]);
        // Lines that look alike must not pass for no change.
        assert_eq!(
            text("policy", "[1]", "[ 1 ]"),
            [r#"policy: "[1]" → "[ 1 ]""#]
        );
    }
}
