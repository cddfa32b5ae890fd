//! Terraform's errors in plain words, from `assets/errors.toml`.

use std::fmt;
use std::sync::LazyLock;

use jiff::Timestamp;
use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::secrets::{Secrets, pattern};

/// The longest summary, in characters.
const MAX_SUMMARY: usize = 600;
/// The longest match of a known error that is added to the summary.
const MAX_TELLING: usize = 80;
/// How much of an output without any `Error` line makes the summary.
const LAST_LINES: usize = 6;
/// These start like an error, but are part of one or only announce one.
const NOT_HEADINGS: [&str; 2] = [
    "Error message:",
    "Error: Terraform encountered problems during initiali",
];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    /// Terraform's own first error on one line, with its file and line if it gives them.
    pub summary: String,
    /// That file, as Terraform spells it, and line.
    pub location: Option<(String, usize)>,
    pub cause: Option<String>,
    pub remedy: Option<String>,
    pub kind: FailureKind,
    /// Whether a plan without refresh is worth offering.
    pub without_refresh: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FailureKind {
    MissingVariables(Vec<String>),
    Locked(Lock),
    /// With the instance's address.
    PreventDestroy(String),
    /// With the provider's name, if Terraform gives it.
    IncompatiblePlugin(Option<String>),
    MissingProvider(String),
    LegacyProviderAddress(String),
    /// With the version that wrote it.
    NewerState(String),
    BadSignature,
    RequiredVersion,
    Credentials,
    Other,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lock {
    pub id: Option<String>,
    pub who: Option<String>,
    /// Such as `apply`.
    pub operation: Option<String>,
    pub created: Option<Timestamp>,
}

#[derive(Deserialize)]
struct Catalogue {
    error: Vec<Known>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Known {
    kind: Tag,
    patterns: Vec<String>,
    cause: String,
    remedy: String,
    #[serde(default)]
    without_refresh: bool,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Tag {
    MissingVariables,
    Locked,
    PreventDestroy,
    IncompatiblePlugin,
    MissingProvider,
    LegacyProviderAddress,
    NewerState,
    BadSignature,
    RequiredVersion,
    Credentials,
    Other,
}

static KNOWN: LazyLock<Vec<(Vec<Regex>, Known)>> = LazyLock::new(|| {
    let catalogue: Catalogue = toml::from_str(include_str!("../../assets/errors.toml"))
        .expect("the embedded catalogue is valid");
    let compile = |known: &Known| {
        known
            .patterns
            .iter()
            .map(|source| pattern(source))
            .collect()
    };
    catalogue
        .error
        .into_iter()
        .map(|known| (compile(&known), known))
        .collect()
});
static PLACE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^ *on (.+?) line ([0-9]+)[,:]"));
static PLACE_IN_0_11: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"Error (?:parsing|loading) (.+?): At ([0-9]+):"));
/// Source lines and the values of their expressions, which could be taken for Terraform's words.
static EXCERPT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^ +(?:[0-9]+:(?: |$)|[|├│]|with .*,$)"));
static WRAPPING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:\* [^ ]+: )?[0-9]+ error(?:s|\(s\))? occurred: "));

/// Explains the output, both streams, of a command that failed. What looks secret is masked; mask the
/// output first to hide learnt secrets too.
pub fn explain(output: &str) -> Failure {
    let output = Secrets::default().mask(output);
    let lines = without_warnings(&output);
    let (summary, location) = first_error(without_help(&lines));
    let words = own_words(&lines);
    let mut failure = Failure {
        summary,
        location,
        cause: None,
        remedy: None,
        kind: FailureKind::Other,
        without_refresh: false,
    };
    let Some((patterns, known)) = known_error(&words) else {
        return failure;
    };
    let mut names: Vec<String> = Vec::new();
    for name in patterns
        .iter()
        .flat_map(|one| one.captures_iter(&words))
        .filter_map(|found| found.name("name"))
    {
        if !names.iter().any(|known| known == name.as_str()) {
            names.push(name.as_str().to_owned());
        }
    }
    // The telling words may stand outside the first error, as `no suitable version installed` does.
    let telling = patterns
        .iter()
        .find_map(|one| one.find(&words))
        .map(|found| found.as_str());
    if let Some(telling) =
        telling.filter(|t| t.len() <= MAX_TELLING && !failure.summary.contains(t))
    {
        failure.summary = format!("{} ({telling})", failure.summary);
    }
    let lock = Lock::read(&lines);
    let name = match known.kind {
        Tag::Locked => lock.describe(Timestamp::now()),
        _ => names.first().cloned().unwrap_or_default(),
    };
    failure.cause = Some(known.cause.replace("$name", &name));
    failure.remedy = Some(known.remedy.replace("$name", &name));
    failure.without_refresh = known.without_refresh;
    failure.kind = match known.kind {
        Tag::MissingVariables => FailureKind::MissingVariables(names),
        Tag::Locked => FailureKind::Locked(lock),
        Tag::PreventDestroy => FailureKind::PreventDestroy(name),
        Tag::IncompatiblePlugin => FailureKind::IncompatiblePlugin(names.into_iter().next()),
        Tag::MissingProvider => FailureKind::MissingProvider(name),
        Tag::LegacyProviderAddress => FailureKind::LegacyProviderAddress(name),
        Tag::NewerState => FailureKind::NewerState(name),
        Tag::BadSignature => FailureKind::BadSignature,
        Tag::RequiredVersion => FailureKind::RequiredVersion,
        Tag::Credentials => FailureKind::Credentials,
        Tag::Other => FailureKind::Other,
    };
    failure
}

/// Terraform's own words, on one line.
fn own_words(lines: &[&str]) -> String {
    one_line(lines.iter().copied().filter(|line| !EXCERPT.is_match(line)))
}

fn known_error(words: &str) -> Option<&'static (Vec<Regex>, Known)> {
    KNOWN
        .iter()
        .find(|(all, _)| all.iter().any(|one| one.is_match(words)))
}

/// The lines before the help text with which 0.11 answers a bad option, or else the first line of that text.
fn without_help<'a>(lines: &'a [&'a str]) -> &'a [&'a str] {
    let is_usage = |line: &&str| line.starts_with("Usage: terraform ");
    match lines.iter().position(is_usage) {
        Some(start) => &lines[..start.max(1)],
        None => lines,
    }
}

/// The lines outside warnings, less the frame that 0.15 and later draw around a diagnostic.
fn without_warnings(output: &str) -> Vec<&str> {
    let mut in_warning = false;
    let unframed = output
        .lines()
        .map(|line| line.strip_prefix('│').map_or(line, |l| l.trim_prefix(' ')));
    let kept = unframed.filter(|line| {
        let is_frame = line.starts_with(['╷', '╵']);
        in_warning =
            line.starts_with("Warning:") || (in_warning && !is_frame && !line.starts_with("Error"));
        !in_warning && !is_frame
    });
    kept.collect()
}

fn first_error(lines: &[&str]) -> (String, Option<(String, usize)>) {
    let is_heading = |line: &&str| {
        (line.starts_with("Error") && !NOT_HEADINGS.iter().any(|start| line.starts_with(start)))
            || *line == "Missing required providers."
            || line.starts_with("panic: ")
    };
    let block: Vec<&str> = match lines.iter().position(is_heading) {
        Some(start) => {
            // The reason under such a heading may start with that word too, as `Error while installing` does.
            let has_label = |line: &str| line.starts_with("Error: ");
            let starts_next =
                |line: &&str| is_heading(line) && (has_label(line) || !has_label(lines[start]));
            let rest = lines[start + 1..]
                .iter()
                .copied()
                .take_while(|line| !starts_next(line));
            std::iter::once(lines[start]).chain(rest).collect()
        }
        None => {
            let said: Vec<&str> = lines
                .iter()
                .copied()
                .filter(|line| !line.trim().is_empty())
                .collect();
            said[said.len().saturating_sub(LAST_LINES)..].to_vec()
        }
    };
    let place = block.iter().find_map(|line| PLACE.captures(line));
    let said: Vec<&str> = block
        .iter()
        .copied()
        .filter(|l| !EXCERPT.is_match(l) && !PLACE.is_match(l))
        .collect();
    // The heading and the paragraph after it say what happened; later ones give general advice.
    let paragraphs = said
        .split(|line| line.trim().is_empty() || *line == "Lock Info:")
        .filter(|p| !p.is_empty());
    let is_advice = |text: &String| {
        text.starts_with("ID: ") || text.starts_with("Terraform acquires a state lock")
    };
    let mut paragraphs = paragraphs
        .map(|p| one_line(p.iter().copied()))
        .take_while(|text| !is_advice(text));
    let heading = paragraphs
        .next()
        .unwrap_or_else(|| "Terraform failed and said nothing".to_owned());
    let mut summary = heading.trim_prefix("Error: ").to_owned();
    if let Some(place) = &place {
        summary = format!("{}:{}: {summary}", &place[1], &place[2]);
    }
    if let Some(detail) = paragraphs.next() {
        summary = format!(
            "{summary}{} {detail}",
            if summary.ends_with(['.', ':']) {
                ""
            } else {
                "."
            }
        );
    }
    // A colon announces a list, or the reason.
    while summary.ends_with(':')
        && let Some(more) = paragraphs.next()
    {
        summary = format!("{summary} {more}");
    }
    let mut summary = WRAPPING.replace_all(&summary, "").replacen(": * ", ": ", 1);
    let place = place.or_else(|| block.iter().find_map(|line| PLACE_IN_0_11.captures(line)));
    if let Some((cut, _)) = summary.char_indices().nth(MAX_SUMMARY) {
        summary.replace_range(cut.., "…");
    }
    (
        summary,
        place.and_then(|place| Some((place[1].to_owned(), place[2].parse().ok()?))),
    )
}

fn one_line<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    lines
        .flat_map(str::split_whitespace)
        .collect::<Vec<_>>()
        .join(" ")
}

impl Lock {
    fn read(lines: &[&str]) -> Self {
        let field = |name: &str| {
            let info = lines
                .iter()
                .skip_while(|line| !line.ends_with("Lock Info:"));
            info.into_iter()
                .find_map(|line| line.trim().strip_prefix(name))
                .map(str::trim)
                .filter(|v| !v.is_empty())
        };
        // Go prints `2020-03-04 10:15:30.12 +0000 UTC`.
        let timestamp = |text: &str| match text.split(' ').collect::<Vec<_>>().as_slice() {
            [date, time, offset, ..] => format!("{date}T{time}{offset}").parse().ok(),
            _ => None,
        };
        Self {
            id: field("ID:").map(str::to_owned),
            who: field("Who:").map(str::to_owned),
            operation: field("Operation:")
                .map(|name| name.trim_start_matches("OperationType").to_lowercase()),
            created: field("Created:").and_then(timestamp),
        }
    }

    /// Such as ` by ana@build-7 (apply) for 2 hours; the lock's ID is 9c2f`.
    fn describe(&self, now: Timestamp) -> String {
        let age = self.created.map(|created| {
            let seconds = usize::try_from(now.duration_since(created).as_secs()).unwrap_or(0);
            let units = [(86_400, "day"), (3600, "hour"), (60, "minute")];
            let (length, unit) = units
                .into_iter()
                .find(|(length, _)| seconds >= *length)
                .unwrap_or((1, "second"));
            format!(" for {}", super::wording::counted(seconds / length, unit))
        });
        let parts = [
            self.who.as_ref().map(|who| format!(" by {who}")),
            self.operation
                .as_ref()
                .map(|operation| format!(" ({operation})")),
            age,
            self.id
                .as_ref()
                .map(|id| format!("; the lock's ID is {id}")),
        ];
        parts.into_iter().flatten().collect()
    }
}

impl fmt::Display for Failure {
    /// The summary, the cause and the remedy, each on its own line.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.summary)?;
        for sentence in [&self.cause, &self.remedy].into_iter().flatten() {
            write!(f, "\n{sentence}")?;
        }
        Ok(())
    }
}

impl std::error::Error for Failure {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_quotes_each_known_error_with_the_options_of_its_remedy() {
        let (quote, option) = (pattern("(?s)```text\n(.*?)```"), pattern("--[a-z-]+"));
        let mut missing: Vec<&str> = KNOWN.iter().map(|(_, known)| &*known.cause).collect();
        for section in include_str!("../../docs/errors.md").split("\n### ") {
            for found in quote.captures_iter(section) {
                let Some((_, known)) = known_error(&own_words(&without_warnings(&found[1]))) else {
                    continue;
                };
                missing.retain(|cause| *cause != known.cause);
                for name in option.find_iter(&known.remedy).map(|name| name.as_str()) {
                    assert!(section.contains(name), "{name} is missing in {section}");
                }
            }
        }
        assert!(missing.is_empty(), "docs/errors.md lacks {missing:#?}");
    }
}
