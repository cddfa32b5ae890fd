//! What looks secret without having been learnt.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{MASK, pattern};

/// A name that ends in one of these words is a secret's.
const SECRET_ENDINGS: &[&str] = &[
    "apikey",
    "accesskey",
    "credential",
    "credentials",
    "passphrase",
    "passwd",
    "password",
    "passwords",
    "privatekey",
    "secret",
    "secretkey",
    "secrets",
    "token",
    "tokens",
];
const SECRET_WORDS: &[&str] = &["pass", "psk", "pw", "pwd"];
/// The words that make a `key` secret. Alone it is as likely to be a path or a tag's name.
const KEY_KINDS: &[&str] = &[
    "access",
    "account",
    "admin",
    "api",
    "app",
    "application",
    "auth",
    "client",
    "encryption",
    "license",
    "master",
    "preshared",
    "primary",
    "priv",
    "private",
    "secondary",
    "secret",
    "shared",
    "signing",
    "ssl",
    "tls",
];
/// Words that only say in which form a value is given.
const FORMS: &[&str] = &[
    "b64",
    "base64",
    "content",
    "data",
    "hash",
    "json",
    "openssh",
    "pem",
    "plaintext",
    "raw",
    "string",
    "value",
];
/// Tokens that only make a request repeatable, or name a setting.
const HARMLESS_TOKENS: &[&str] = &["creation", "http", "idempotency", "next", "unexpected"];

/// Whether a value stored under this attribute, variable or flag name is likely to be secret.
pub fn is_secret_name(name: &str) -> bool {
    let mut spaced = String::with_capacity(name.len() + 4);
    let mut after_lowercase = false;
    for character in name.chars() {
        if !character.is_ascii_alphabetic() || (after_lowercase && character.is_ascii_uppercase()) {
            spaced.push(' ');
        }
        spaced.extend(character.is_ascii_alphabetic().then(|| character.to_ascii_lowercase()));
        after_lowercase = character.is_ascii_lowercase();
    }
    let is_form = |word: &&str| FORMS.iter().any(|form| form.trim_end_matches("64") == *word);
    let mut words = spaced.split_ascii_whitespace().rev().skip_while(is_form);
    match (words.next(), words.next().unwrap_or_default()) {
        (Some("key" | "keys"), kind) => KEY_KINDS.contains(&kind),
        (Some("token" | "tokens"), kind) => !HARMLESS_TOKENS.contains(&kind),
        (Some("connection"), _) => spaced.trim_end().ends_with("string"),
        (Some(last), _) => {
            SECRET_WORDS.contains(&last) || SECRET_ENDINGS.iter().any(|end| last.ends_with(end))
        }
        (None, _) => false,
    }
}

/// Whether a value mixes cases and digits as generated secrets do.
pub fn is_random(value: &str) -> bool {
    let kinds = [char::is_ascii_lowercase, char::is_ascii_uppercase, char::is_ascii_digit];
    kinds.iter().all(|kind| value.chars().any(|character| kind(&character)))
}

const QUOTED: &str = r#""(?:[^"\\\n]|\\.)*""#;

/// Each has the secret as a whole, or as its one group.
static SHAPES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?-u:\b)(?:AKIA|ASIA)[0-9A-Z]{16}(?-u:\b)",
        r"|(?-u:\b)(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|AIza|dop_v1_)[0-9A-Za-z_-]{20,}",
        r"|(?-u:\b)eyJ[0-9A-Za-z_-]{10,}\.[0-9A-Za-z_-]{10,}\.[0-9A-Za-z_-]{10,}",
        r"|[0-9A-Za-z]{14}\.atlasv1\.[0-9A-Za-z_-]{20,}",
        r#"|://[^ \t\r\n/:@"]*:([^ \t\r\n/"]+)@"#,
        r"|https?://([0-9A-Za-z_-]{20,})@",
        r"|(?:Bearer|Authorization: Basic) ([0-9A-Za-z._~+/=-]{16,})",
    ))
});
/// To the end marker, or in an excerpt for as long as the text could be a key's.
static PRIVATE_KEY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:((?s:.)*?)-----END |((?:[0-9A-Za-z+/=\\]{16,}|[ \t\r\n+-])*))",
    )
});
static BASE64: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:[0-9A-Za-z+/=]|\\[nr]){4,}"));
/// A line of a PEM or OpenSSH key that is shown without its first line.
static KEY_LINE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)(?:^|[ \t])[+-]?([0-9A-Za-z+/]{64}(?:[0-9A-Za-z+/]{6})?)[ \t\r]*$"));
/// The name and the sign of `name = `, `"name": ` and `NAME=`.
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"([0-9A-Za-z_.-]*(?i-u:pass|pw|psk|secret|token|key|credential|connection)[0-9A-Za-z_.-]*)\\?["']?([ \t]*[=:][ \t]*)"#,
    )
});
static LITERAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r#"^(?:({QUOTED}|\\"[^"\n]*?\\"|'[^'\n]*')(?: [=-]> ({QUOTED}))?|([^ \t\r\n"'&;,<(\[{{$][^ \t\r\n"'&;]*))"#
    ))
});
static VARIABLE_DEFAULT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r#"variable[ \t]+"?([0-9A-Za-z_-]+)"?[ \t]*\{{(?:[^{{}}"]|{QUOTED})*?default[ \t]*=[ \t]*({QUOTED})"#
    ))
});

/// The ranges that look secret. None spans lines.
pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    for found in SHAPES.captures_iter(text) {
        let secret = found.iter().flatten().last().filter(|secret| !is_placeholder(secret.as_str()));
        ranges.extend(secret.map(|secret| secret.range()));
    }
    if text.contains("PRIVATE KEY") {
        for body in PRIVATE_KEY.captures_iter(text).filter_map(|found| found.get(1).or(found.get(2))) {
            ranges.extend(BASE64.find_iter(body.as_str()).map(|line| shifted(line.range(), body.start())));
        }
    }
    let key_lines = KEY_LINE.captures_iter(text).filter_map(|found| found.get(1));
    ranges.extend(key_lines.filter(|line| is_random(line.as_str())).map(|line| line.range()));
    if text.contains("default") {
        let defaults = VARIABLE_DEFAULT.captures_iter(text).filter(|found| is_secret_name(&found[1]));
        ranges.extend(defaults.filter_map(|found| inside_quotes(text, found.get(2)?.range())));
    }
    assignments(text, &mut ranges);
    ranges
}

fn assignments(text: &str, ranges: &mut Vec<Range<usize>>) {
    for found in ASSIGNMENT.captures_iter(text).filter(|found| is_secret_name(&found[1])) {
        let (name, start) = (found.get_match().start(), found.get_match().end());
        let Some(literal) = LITERAL.captures(&text[start..]) else { continue };
        let quoted = [literal.get(1), literal.get(2)].into_iter().flatten();
        ranges.extend(quoted.filter_map(|value| inside_quotes(text, shifted(value.range(), start))));
        let Some(bare) = literal.get(3).filter(|bare| !is_placeholder(bare.as_str())) else { continue };
        // Unquoted, it is a literal in `NAME=value` and on a line of YAML. In HCL it is a reference.
        let is_yaml = || {
            let starts_line = text[..name].trim_end_matches([' ', '\t', '-', '+']).chars().next_back();
            let ends_line = text[start + bare.end()..].trim_start_matches([' ', '\t', '\r']).chars().next();
            found[2].starts_with(':') && [starts_line, ends_line].iter().all(|c| c.is_none_or(|c| c == '\n'))
        };
        if &found[2] == "=" || is_yaml() {
            ranges.push(shifted(bare.range(), start));
        }
    }
}

/// The content of a quoted literal, unless it is a placeholder.
fn inside_quotes(text: &str, quoted: Range<usize>) -> Option<Range<usize>> {
    let width = if text[quoted.clone()].starts_with('\\') { 2 } else { 1 };
    Some(quoted.start + width..quoted.end - width).filter(|inside| !is_placeholder(&text[inside.clone()]))
}

/// An interpolation is code, which the operator has to be able to read in a diff.
fn is_placeholder(value: &str) -> bool {
    let is_code = (value.starts_with("${") && (value.ends_with('}') || value.rfind("${") > value.rfind('}')))
        || ["var.", "local.", "module.", "data."].iter().any(|scope| value.starts_with(scope));
    is_code || matches!(value, "" | "true" | "false" | "null" | MASK)
}

fn shifted(range: Range<usize>, by: usize) -> Range<usize> {
    range.start + by..range.end + by
}
