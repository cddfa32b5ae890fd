//! Leads from places in the rewritten copy to the operator's own files.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use regex::{Captures, Regex};

use super::sandbox::COPY;
use crate::config::read_source;
use crate::migration::analysis::Analysis;
use crate::migration::disk;
use crate::migration::store::Store;
use crate::plan::Failure;
use crate::secrets::pattern;
use crate::syntax::{Location, SourceFile, Span};

/// A file and a line, with the columns of a range if Terraform gives them: `main.tf:3,5-9` or `main.tf:3,5-4,2`.
static PLACE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"([^\s:(]+\.tf(?:\.json)?):([0-9]+)(?:,[0-9]+(?:-[0-9]+(?:,[0-9]+)?)?)?")
});

/// Where a place in the copy below `base` comes from.
pub fn in_copy(analysis: &Analysis, base: &Path, location: &Location) -> Location {
    let copy = location
        .path()
        .canonicalize()
        .unwrap_or_else(|_| location.path().to_owned());
    let real = copy
        .strip_prefix(base)
        .map_or(copy.clone(), |inside| Path::new("/").join(inside));
    match analysis.proposal.trace(&real) {
        Some(trace) => trace.locate(location.span),
        None => SourceFile::new(real, location.file.text.clone()).locate(location.span),
    }
}

/// Makes the failure of a plan of the new files in the stack `dir` cite the operator's lines, and gives the place
/// at which it failed.
pub fn in_failure(analysis: &Analysis, dir: &Path, failure: &mut Failure) -> Option<Location> {
    let spelled = |location: &Location| disk::relative(dir, location.path()).display().to_string();
    let rewritten = |found: &Captures| {
        let location = of_line(analysis, dir, &found[1], found[2].parse().ok()?)?;
        Some(format!("{}:{}", spelled(&location), location.line()))
    };
    let (file, line) = failure.location.clone().unzip();
    let location = file
        .as_ref()
        .zip(line)
        .and_then(|(file, line)| of_line(analysis, dir, file, line));
    // The summary starts with the place, whose path may have blanks in it.
    let start = file
        .zip(line)
        .map(|(file, line)| format!("{file}:{line}"))
        .unwrap_or_default();
    let (mut start, rest) = match failure.summary.strip_prefix(&start) {
        Some(rest) => (start, rest),
        None => (String::new(), failure.summary.as_str()),
    };
    let rest = PLACE.replace_all(rest, |found: &Captures| {
        rewritten(found).unwrap_or_else(|| found[0].to_owned())
    });
    if let Some(location) = &location {
        failure.location = Some((spelled(location), location.line()));
        if !start.is_empty() {
            start = format!("{}:{}", spelled(location), location.line());
        }
    }
    failure.summary = outside_copy(dir, &(start + &rest));
    location
}

/// The text with each path in a copy of the stack `dir` as it is outside.
fn outside_copy(dir: &Path, text: &str) -> String {
    let scratch = Store::of(dir).path("scratch");
    match Regex::new(&format!(
        "{}/[^/]+/{COPY}",
        regex::escape(&scratch.to_string_lossy())
    )) {
        Ok(base) => base.replace_all(text, "").into_owned(),
        Err(_) => text.to_owned(),
    }
}

/// `None` for a file that only the proposal has, or whose change cannot be traced.
fn of_line(analysis: &Analysis, dir: &Path, file: &str, line: usize) -> Option<Location> {
    let real: PathBuf = dir.join(file).canonicalize().ok()?;
    if let Some(trace) = analysis.proposal.trace(&real) {
        return Some(trace.locate(telling_part(trace.text(), line)?));
    }
    if analysis
        .proposal
        .files
        .iter()
        .any(|change| change.path == real)
    {
        return None;
    }
    let source: Arc<SourceFile> = read_source(&real).ok()?;
    Some(source.locate(telling_part(&source.text, line)?))
}

/// The part of a line that tells best where it comes from: the start of an interpolation, which has a place of its
/// own even in a heredoc, or else all of it.
fn telling_part(text: &str, line: usize) -> Option<Span> {
    let mut lines = text.split_inclusive('\n');
    let before: usize = lines
        .by_ref()
        .take(line.checked_sub(1)?)
        .map(str::len)
        .sum();
    let own = lines.next()?;
    if let Some((_, inside)) = own.split_once("${")
        && let Some(first) = inside.chars().next()
    {
        let start = before + own.len() - inside.len();
        return Some(Span::new(start, start + first.len_utf8()));
    }
    let words = own.trim_start_matches([' ', '\t']);
    let start = before + own.len() - words.len();
    Some(Span::new(
        start,
        start + words.trim_end().trim_end_matches(',').len(),
    ))
}
