//! Finds secrets in a text by their shape, or by the name that they are assigned to.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::names::{is_descriptive_name, is_secret_name};
use super::pattern::pattern;
use super::placeholder::is_placeholder;
use super::values::is_random;

const QUOTED: &str = r#""(?:[^"\\\n]|\\.)*""#;

/// Known forms of tokens and URLs. The secret is the alternative's group if it has one, or else the whole match.
static SHAPES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?-u:\b)(?:AKIA|ASIA)[0-9A-Z]{16}(?-u:\b)",
        r"|(?-u:\b)(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|AIza|dop_v1_)[0-9A-Za-z_-]{20,}",
        r"|(?-u:\b)eyJ[0-9A-Za-z_-]{10,}\.[0-9A-Za-z_-]{10,}\.[0-9A-Za-z_-]{10,}",
        r"|[0-9A-Za-z]{14}\.atlasv1\.[0-9A-Za-z_-]{20,}",
        r#"|://[^ \t\r\n/:@"]*:([^ \t\r\n/"]+)@"#,
        r"|https?://([0-9A-Za-z_-]{20,})@",
        r"|(?-u:\b)(?:[rs]k_(?:live|test)_|whsec_|sk-(?:ant|proj)-|xapp-|glrt-|dckr_pat_|shp(?:at|ca|ss)_)[0-9A-Za-z_-]{20,}",
        r"|(?-u:\b)(?:hv[bs]\.|ya29\.|GOCSPX-|NRAK-|pypi-AgE|AGE-SECRET-KEY-)[0-9A-Za-z_-]{20,}",
        r"|(?-u:\b)(?:npm_[0-9A-Za-z]{36}|SG\.[0-9A-Za-z_-]{20,}\.[0-9A-Za-z_-]{20,})",
        r"|(?:hooks\.slack\.com/[a-z]+|discord(?:app)?\.com/api/webhooks|\.office(?:365)?\.com/webhook(?:b2)?",
        r"|hooks\.zapier\.com/hooks/catch|hooks\.chime\.aws/incomingwebhooks|events\.pagerduty\.com/integration)",
        r"/([0-9A-Za-z][0-9A-Za-z/@_-]{7,})",
        r"|api\.telegram\.org/bot([0-9]+:[0-9A-Za-z_-]+)",
        r"|/hooks/([0-9A-Za-z]{26,})",
        r"|[?&](?:auth|code|key|sig|[Ss]ignature|X-(?:Amz|Goog)-Signature)=([0-9A-Za-z%+_=-]{16,})",
        r"|(?:Bearer|Authorization: Basic) ([0-9A-Za-z._~+/=-]{16,}|[A-Za-z]{0,15}[0-9][0-9A-Za-z._~+/=-]{3,})",
        r#"|[0-9A-Za-z_]:([^ \t\r\n"@]+)@(?:tcp|unix)\("#,
    ))
});
/// A key's body, up to the end marker. If the marker is missing, for as long as the text looks like a key.
static PRIVATE_KEY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:((?s:.)*?)-----END |((?:[0-9A-Za-z+/=\\]{16,}|[ \t\r\n+-])*))",
    )
});
static BASE64: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:[0-9A-Za-z+/=]|\\[nr]){4,}"));
/// A line of a PEM or OpenSSH key that is shown without its first line.
static KEY_LINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)(?:^|[ \t])[+-]?([0-9A-Za-z+/]{64}(?:[0-9A-Za-z+/]{6})?)[ \t\r]*$")
});
/// The name and the sign of `name = `, `"name": ` and `NAME=`.
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"([0-9A-Za-z_.-]*(?i-u:pass|pw|psk|secret|token|key|cred|auth|connection|dsn|hook|slack|teams|discord|signed|sas)[0-9A-Za-z_.-]*)\\?["']?([ \t]*[=:][ \t]*)"#,
    )
});
static LITERAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r#"^(?:({QUOTED}|\\"[^"\n]*?\\"|'[^'\n]*')(?: [=-]> ({QUOTED}))?|([^ \t\r\n"'&;,<(\[{{$][^ \t\r\n"'&;]*))"#
    ))
});
/// The next piece of a map or list of literals: a bracket, a key with its sign, or a value.
static PIECE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"^[ \t\r\n,#]*(?:(?<open>[\[{{])|(?<close>[\]}}])|(?<word>{QUOTED}|[0-9A-Za-z_.-]+)(?<sign>[ \t]*[=:])?)"
    ))
});
static VARIABLE_DEFAULT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r#"variable[ \t]+"?([0-9A-Za-z_-]+)"?[ \t]*\{{(?:[^{{}}"]|{QUOTED})*?default[ \t]*=?[ \t]*({QUOTED}|[\[{{])"#
    ))
});

/// The ranges that look secret. None spans lines.
pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    for found in SHAPES.captures_iter(text) {
        // The last group that matched; group 0 is the whole match.
        if let Some(secret) = found.iter().flatten().last()
            && !is_placeholder(secret.as_str())
        {
            ranges.push(secret.range());
        }
    }
    if text.contains("PRIVATE KEY") {
        private_keys(text, &mut ranges);
    }
    for found in KEY_LINE.captures_iter(text) {
        if let Some(line) = found.get(1)
            && is_random(line.as_str())
        {
            ranges.push(line.range());
        }
    }
    if text.contains("default") {
        defaults(text, &mut ranges);
    }
    assignments(text, &mut ranges);
    ranges
}

fn private_keys(text: &str, ranges: &mut Vec<Range<usize>>) {
    for found in PRIVATE_KEY.captures_iter(text) {
        if let Some(body) = found.get(1).or(found.get(2)) {
            for line in BASE64.find_iter(body.as_str()) {
                ranges.push(shifted(line.range(), body.start()));
            }
        }
    }
}

fn defaults(text: &str, ranges: &mut Vec<Range<usize>>) {
    let secret = VARIABLE_DEFAULT
        .captures_iter(text)
        .filter(|found| is_secret_name(&found[1]));
    for default in secret.filter_map(|found| found.get(2)) {
        if !default.as_str().starts_with('"') {
            collection(text, default.start(), ranges);
        } else if let Some(inside) = inside_quotes(text, default.range()) {
            ranges.push(inside);
        }
    }
}

fn assignments(text: &str, ranges: &mut Vec<Range<usize>>) {
    let mut read_until = 0;
    for found in ASSIGNMENT
        .captures_iter(text)
        .filter(|found| is_secret_name(&found[1]))
    {
        let name_start = found.get_match().start();
        let start = found.get_match().end();
        if start >= read_until && text[start..].starts_with(['[', '{']) {
            read_until = collection(text, start, ranges);
        }
        let Some(literal) = LITERAL.captures(&text[start..]) else {
            continue;
        };
        for quoted in [literal.get(1), literal.get(2)].into_iter().flatten() {
            if let Some(inside) = inside_quotes(text, shifted(quoted.range(), start)) {
                ranges.push(inside);
            }
        }
        let Some(bare) = literal.get(3).filter(|bare| !is_placeholder(bare.as_str())) else {
            continue;
        };
        // Unquoted, it is a literal in `NAME=value` and on a line of YAML. In HCL it is a reference.
        let sign = &found[2];
        let value = shifted(bare.range(), start);
        if sign == "=" || (sign.starts_with(':') && fills_line(text, name_start..value.end)) {
            ranges.push(value);
        }
    }
}

/// Whether `range` is a line of YAML: only the `-` or `+` of a list or a diff comes before it, and only a comment
/// or an interpolation after it.
fn fills_line(text: &str, range: Range<usize>) -> bool {
    let before = text[..range.start].trim_end_matches([' ', '\t', '-', '+']);
    let after = text[range.end..].trim_start_matches([' ', '\t', '\r']);
    (before.is_empty() || before.ends_with('\n'))
        && (after.is_empty() || after.starts_with(['\n', '#']) || after.starts_with("${"))
}

/// Adds the strings of the map or list that opens at `start`, and returns how far it was read. This is for
/// what no parser reads: comments, heredocs, broken files and Terraform's messages.
fn collection(text: &str, start: usize, ranges: &mut Vec<Range<usize>>) -> usize {
    let mut at = start;
    let mut depth = 0;
    let mut key = "";
    while let Some(piece) = PIECE.captures(&text[at..]) {
        match piece.name("word") {
            Some(word) if piece.name("sign").is_some() => key = word.as_str(),
            Some(word) if word.as_str().starts_with('"') => {
                if let Some(inside) = inside_quotes(text, shifted(word.range(), at))
                    && !is_descriptive_name(key)
                {
                    ranges.push(inside);
                }
            }
            // A bare word starts an expression, whose strings may be keys to look up and not secrets.
            Some(word) if word.as_str().parse::<serde_json::Value>().is_err() => break,
            Some(_) => {}
            None if piece.name("open").is_some() => depth += 1,
            None => depth -= 1,
        }
        at += piece.get_match().end();
        if depth == 0 {
            break;
        }
    }
    at
}

/// The content of a quoted literal, unless it is a placeholder.
fn inside_quotes(text: &str, quoted: Range<usize>) -> Option<Range<usize>> {
    let width = if text[quoted.clone()].starts_with('\\') {
        2
    } else {
        1
    };
    Some(quoted.start + width..quoted.end - width)
        .filter(|inside| !is_placeholder(&text[inside.clone()]))
}

fn shifted(range: Range<usize>, by: usize) -> Range<usize> {
    range.start + by..range.end + by
}
