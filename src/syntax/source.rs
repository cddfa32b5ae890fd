//! Files, places in them, and errors that point at a place.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// Excerpts of longer lines, such as those of minified JSON, are cut to this many bytes.
const EXCERPT_BYTES: usize = 400;

/// A range of bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    /// The empty span at `offset`.
    pub fn at(offset: usize) -> Self {
        Self::new(offset, offset)
    }

    /// The span from the start of this one to the end of `last`.
    pub fn to(self, last: Self) -> Self {
        Self::new(self.start, last.end)
    }

    pub fn contains(self, inner: Self) -> bool {
        self.start <= inner.start && inner.end <= self.end
    }

    /// The part of `text` that the span covers; empty if it lies outside.
    pub fn of(self, text: &str) -> &str {
        text.get(self.start..self.end).unwrap_or_default()
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        Self::new(range.start, range.end)
    }
}

/// A file's path and text.
pub struct SourceFile {
    pub path: PathBuf,
    pub text: String,
    line_starts: OnceLock<Vec<usize>>,
}

impl SourceFile {
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self {
            path: path.into(),
            text: text.into(),
            line_starts: OnceLock::new(),
        })
    }

    pub fn locate(self: &Arc<Self>, span: impl Into<Span>) -> Location {
        Location {
            file: Arc::clone(self),
            span: span.into(),
        }
    }

    pub fn name(&self) -> &str {
        self.path
            .file_name()
            .and_then(|name| name.to_str())
            .unwrap_or_default()
    }

    /// The line end that most of the file's lines have.
    pub fn line_end(&self) -> &'static str {
        let windows = self.text.matches("\r\n").count();
        if windows > 0 && windows * 2 > self.text.matches('\n').count() {
            "\r\n"
        } else {
            "\n"
        }
    }

    /// The number of the line that holds `offset`, from 1, and its bytes without the line feed.
    fn line_at(&self, offset: usize) -> (usize, Span) {
        let starts = self.line_starts.get_or_init(|| {
            std::iter::once(0)
                .chain(self.text.match_indices('\n').map(|(at, _)| at + 1))
                .collect()
        });
        let line = starts.partition_point(|&start| start <= offset);
        let end = starts.get(line).map_or(self.text.len(), |next| next - 1);
        (line, Span::new(starts[line - 1], end))
    }
}

impl fmt::Debug for SourceFile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.path.fmt(f)
    }
}

/// A place in a file. Cheap to make and clone: line and excerpt are looked up on demand.
#[derive(Clone)]
pub struct Location {
    pub file: Arc<SourceFile>,
    pub span: Span,
}

impl Location {
    /// A file or folder as a whole.
    pub fn whole(path: impl Into<PathBuf>) -> Self {
        SourceFile::new(path, "").locate(Span::at(0))
    }

    pub fn path(&self) -> &Path {
        &self.file.path
    }

    /// The line, from 1.
    pub fn line(&self) -> usize {
        self.file.line_at(self.span.start).0
    }

    /// The column in characters, from 1. Far into a very long line it counts bytes.
    pub fn column(&self) -> usize {
        let before = Span::new(self.file.line_at(self.span.start).1.start, self.span.start);
        let bytes = before.end - before.start;
        if bytes > EXCERPT_BYTES {
            bytes + 1
        } else {
            before.of(&self.file.text).chars().count() + 1
        }
    }

    /// The text that the span covers.
    pub fn text(&self) -> &str {
        self.span.of(&self.file.text)
    }

    /// The source line. Of a variable file, which may hold secrets, only the part before the value.
    pub fn excerpt(&self) -> &str {
        let text = &self.file.text;
        let line = self.file.line_at(self.span.start).1;
        let start = if self.span.start - line.start > EXCERPT_BYTES {
            self.span.start
        } else {
            line.start
        };
        let end = text.floor_char_boundary(line.end.min(start + EXCERPT_BYTES));
        let excerpt = Span::new(start, end).of(text).trim_end();
        if self.file.name().contains(".tfvars") {
            return excerpt
                .find(['=', ':', '{'])
                .map_or("", |value| &excerpt[..=value]);
        }
        excerpt
    }

    fn key(&self) -> (&std::ffi::OsStr, Span) {
        (self.path().as_os_str(), self.span)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.path().display())?;
        if self.file.text.is_empty() {
            Ok(())
        } else {
            write!(f, ":{}:{}", self.line(), self.column())
        }
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl PartialEq for Location {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Location {}

impl PartialOrd for Location {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Location {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.key().cmp(&other.key())
    }
}

/// Why a file cannot be read, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{location}: {message}")]
pub struct SyntaxError {
    pub location: Location,
    pub message: String,
}

impl SyntaxError {
    pub fn new(location: Location, message: impl Into<String>) -> Self {
        Self {
            location,
            message: message.into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_location_knows_its_line_column_and_excerpt() {
        let place = SourceFile::new("main.tf", "a = 1\r\né = 2\r\n").locate(10..11);
        assert_eq!(
            (place.line(), place.column(), place.excerpt(), place.text()),
            (2, 3, "é = 2", "=")
        );
        assert_eq!(place.file.line_end(), "\r\n");
    }

    #[test]
    fn excerpts_of_variable_files_show_no_value() {
        let file = SourceFile::new("prod.tfvars", "password = \"hunter2\"\nhunter2\n");
        assert_eq!(file.locate(0..8).excerpt(), "password =");
        assert_eq!(file.locate(22..23).excerpt(), "");
    }
}
