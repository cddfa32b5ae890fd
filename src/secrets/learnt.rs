//! Remembers the secrets that were seen, and masks them in any text.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use aho_corasick::AhoCorasick;
use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};

use super::detect;
use super::names::{is_descriptive_name, is_secret_name};
use super::placeholder::MASK;
use super::values::{is_public, looks_generated};

/// Masking anything shorter would hide ordinary text. Such a value is hidden only under its own name.
const MIN_LENGTH: usize = 4;
/// From this length on, a secret is also masked inside a longer word.
const DISTINCTIVE_LENGTH: usize = 8;
/// Up to this length, lower-case letters alone may be an ordinary word.
const LONGEST_WORD: usize = 10;
/// Fewer characters of base64 could match other text by chance.
const SHORTEST_CORE: usize = 6;

/// The secrets met so far. Clones share them.
#[derive(Clone, Default)]
pub struct Secrets(Arc<RwLock<Learnt>>);

#[derive(Default)]
struct Learnt {
    values: HashMap<String, MatchScope>,
    /// The settings that [`Secrets::learn_secret_setting`] was told of.
    setting_names: HashSet<String>,
    /// Built on the first `mask` after something new was learnt.
    searcher: OnceLock<Option<(AhoCorasick, Vec<MatchScope>)>>,
}

/// Where a learnt value is masked.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum MatchScope {
    WholeWord,
    Anywhere,
}

impl Secrets {
    pub fn learn(&self, value: &str) {
        let is_multiline = value.trim().contains('\n');
        let mut learnt = self.write();
        for line in value.lines().map(str::trim) {
            if is_worth_masking(line, is_multiline) {
                learnt.add(line, MatchScope::of(line));
            }
        }
        if is_worth_masking(value, false) {
            learnt.add_copies(value);
        }
    }

    /// Learns the value of a `--var` or `--backend-config` if its name or its shape is a secret's.
    pub fn learn_setting(&self, name: &str, value: &str) {
        if looks_like_secret_setting(name, value) {
            self.learn(value);
        }
        self.learn_source(value);
    }

    /// Notes that a setting is used as a secret. Its value may be too short to be recognised as one.
    pub fn learn_secret_setting(&self, name: &str) {
        self.write().setting_names.insert(name.to_owned());
    }

    /// Whether the value of a `--var` or `--backend-config` is a secret or holds one, by its name, its shape
    /// or its use. Uses are known once the stack has been analysed.
    pub fn is_secret_setting(&self, name: &str, value: &str) -> bool {
        looks_like_secret_setting(name, value)
            || self.mask(value) != value
            || self.read().setting_names.contains(name)
    }

    /// Learns what looks secret in a whole file, so that it is masked in any excerpt of it too.
    pub fn learn_source(&self, text: &str) {
        for range in detect::find(text) {
            self.learn(&text[range]);
        }
    }

    /// Replaces what was learnt, and what looks secret, with [`MASK`]. The number of lines stays the same.
    pub fn mask<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let mut ranges = detect::find(text);
        let learnt = self.read();
        let Some((searcher, scopes)) = learnt.searcher.get_or_init(|| learnt.build()) else {
            // There are too many secrets to search for, so the whole text is hidden.
            return Cow::Borrowed(MASK);
        };
        for found in searcher.find_overlapping_iter(text) {
            if scopes[found.pattern()] == MatchScope::Anywhere || is_whole_word(text, found.range())
            {
                ranges.push(found.range());
            }
        }
        if ranges.is_empty() {
            return Cow::Borrowed(text);
        }
        ranges.sort_by_key(|range| range.start);
        let mut masked = String::new();
        let mut end = 0;
        for range in ranges {
            if range.start > end || masked.is_empty() {
                masked.push_str(&text[end..range.start]);
                masked.push_str(MASK);
            }
            end = end.max(range.end);
        }
        Cow::Owned(masked + &text[end..])
    }

    fn read(&self) -> RwLockReadGuard<'_, Learnt> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, Learnt> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }
}

impl MatchScope {
    fn of(line: &str) -> Self {
        if is_distinctive(line) {
            Self::Anywhere
        } else {
            Self::WholeWord
        }
    }
}

impl Learnt {
    /// Adds a secret in capitals and in base64.
    fn add_copies(&mut self, value: &str) {
        let scope = MatchScope::of(value);
        self.add(&BASE64_STANDARD_NO_PAD.encode(value), scope);
        self.add(&value.to_uppercase(), scope);
        // A script in base64 may have an ordinary word for other reasons, so that counts only as in `user:password`.
        let is_word = scope == MatchScope::WholeWord && value.chars().all(char::is_alphabetic);
        let start = if is_word { ":" } else { "" };
        for core in base64_cores(&format!("{start}{value}")) {
            if core.len() >= SHORTEST_CORE {
                self.add(&core, MatchScope::Anywhere);
            }
        }
    }

    /// Adds every spelling of one line of a secret.
    fn add(&mut self, line: &str, scope: MatchScope) {
        for spelling in spellings(line) {
            if self
                .values
                .get(&spelling)
                .is_none_or(|known| *known < scope)
            {
                self.values.insert(spelling, scope);
                self.searcher = OnceLock::new();
            }
        }
    }

    fn build(&self) -> Option<(AhoCorasick, Vec<MatchScope>)> {
        Some((
            AhoCorasick::new(self.values.keys()).ok()?,
            self.values.values().copied().collect(),
        ))
    }
}

impl fmt::Debug for Secrets {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Secrets")
    }
}

fn looks_like_secret_setting(name: &str, value: &str) -> bool {
    !is_public(value)
        && (is_secret_name(name) || (looks_generated(value) && !is_descriptive_name(name)))
}

/// Whether to mask `line` even inside a longer word. A password such as `postgres` is also part of many names.
fn is_distinctive(line: &str) -> bool {
    let is_plain_word =
        line.len() <= LONGEST_WORD && line.bytes().all(|byte| byte.is_ascii_lowercase());
    line.len() >= DISTINCTIVE_LENGTH && !is_plain_word
}

/// `is_part` says that the secret has several lines. Then lines such as `}`, `done` or a PEM header are
/// not masked, because other text has them too.
fn is_worth_masking(line: &str, is_part: bool) -> bool {
    let is_structure = || {
        line.starts_with("-----")
            || !line.contains(char::is_alphanumeric)
            || (line.len() < DISTINCTIVE_LENGTH
                && line.chars().all(|c| c.is_alphabetic() || c == ':'))
    };
    let is_keyword = matches!(
        line,
        "true" | "false" | "null" | "none" | "sensitive" | MASK
    );
    !(line.len() < MIN_LENGTH || is_keyword || (is_part && is_structure()))
}

/// What base64 makes of a value inside a longer text, such as `user:password`. It encodes three bytes at a time, so
/// there are three ways, and each leaves out the characters that the value shares with its neighbours.
fn base64_cores(value: &str) -> [String; 3] {
    [0, 1, 2].map(|before| {
        let encoded = BASE64_STANDARD_NO_PAD.encode(" ".repeat(before) + value);
        // A character holds six bits.
        encoded[(before * 8).div_ceil(6)..(before + value.len()) * 8 / 6].to_owned()
    })
}

/// A line as it is, and as JSON, Go, HCL, a shell and a URL would write it.
fn spellings(line: &str) -> Vec<String> {
    if line
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
    {
        return vec![line.to_owned()];
    }
    let json = serde_json::Value::from(line).to_string();
    let quoted = &json[1..json.len() - 1];
    let in_url = line.bytes().map(|byte| match byte {
        b'-' | b'_' | b'.' | b'~' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => {
            char::from(byte).to_string()
        }
        _ => format!("%{byte:02X}"),
    });
    let in_shell = shlex::try_quote(line).unwrap_or_default();
    vec![
        line.to_owned(),
        quoted.to_owned(),
        quoted
            .replace('<', "\\u003c")
            .replace('>', "\\u003e")
            .replace('&', "\\u0026"),
        quoted.replace("${", "$${").replace("%{", "%%{"),
        line.replace('\'', r"'\''"),
        if in_shell.contains(line) || in_shell.is_empty() {
            line.to_owned()
        } else {
            in_shell.into_owned()
        },
        in_url.collect(),
    ]
}

/// Whether `range` is a whole word of `text`. An address or a host name counts as one word.
fn is_whole_word(text: &str, range: Range<usize>) -> bool {
    let continues = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_');
    let before = &text[..range.start];
    let before = before.trim_suffix('.');
    let after = &text[range.end..];
    let after = after.trim_prefix('.');
    // In a quoted value, the letter of `\n` is not part of the word that follows.
    (!before.ends_with(continues) || before.ends_with("\\n")) && !after.starts_with(continues)
}
