//! Makes text safe for a terminal, and for a recording that others will see.

use std::borrow::Cow;
use std::net::{Ipv4Addr, Ipv6Addr};
use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::pattern::pattern;

/// Shows control characters and direction overrides as escapes such as `\x1b`, line ends and tabs included.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_hidden = |c: char| {
        c.is_control()
            || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(is_hidden) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for character in text.chars() {
        match character {
            '\t' | '\n' | '\r' => shown.extend(character.escape_default()),
            _ if !is_hidden(character) => shown.push(character),
            _ if character.is_ascii() => {
                shown.push_str(&format!("\\x{:02x}", u32::from(character)))
            }
            _ => shown.extend(character.escape_unicode()),
        }
    }
    Cow::Owned(shown)
}

static IDENTIFYING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?<host>(?-u:\b)(?:ip|ec2)(?:-[0-9]{1,3}){4}(?-u:\b))",
        // These two stay. Parts of them would pass for an account or an address.
        r"|(?<arn>arn:[a-z-]+:[a-z0-9-]+:[a-z0-9-]*:)",
        r"|(?<uuid>[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})",
        r"|(?<v4>[0-9]+(?:\.[0-9]+){3,})",
        r"|(?<v6>(?-u:\b)[0-9A-Fa-f]{1,4}(?::[0-9A-Fa-f]{0,4}){1,6}:(?:[0-9A-Fa-f]{1,4}(?-u:\b))?)",
        r"|(?<account>(?-u:\b)[0-9]{12}(?-u:\b))",
    ))
});

/// Hides AWS account ids, IP addresses and the home folder, for `--redact`.
pub fn redact<'t>(text: &'t str, home: Option<&Path>) -> Cow<'t, str> {
    let hidden = IDENTIFYING.replace_all(text, |found: &Captures| {
        let whole = &found[0];
        let is = |kind| found.name(kind).is_some();
        if is("account") {
            "XXXXXXXXXXXX".to_owned()
        } else if is("host") {
            whole.split('-').next().unwrap_or_default().to_owned() + "-x-x-x-x"
        } else if whole.parse().is_ok_and(|ip: Ipv4Addr| !ip.is_unspecified()) {
            "x.x.x.x".to_owned()
        } else if whole.parse::<Ipv6Addr>().is_ok() {
            "x:x::x".to_owned()
        } else {
            whole.to_owned()
        }
    });
    let home = home
        .and_then(Path::to_str)
        .map(|home| home.trim_end_matches('/'))
        .unwrap_or_default();
    if home.is_empty() || !hidden.contains(home) {
        return hidden;
    }
    let mut parts = hidden.split(home);
    let mut shown = parts.next().unwrap_or_default().to_owned();
    for rest in parts {
        // `/home/ana` is not the home folder in `/home/anatole`.
        let continues = rest.starts_with(|c: char| c.is_alphanumeric() || matches!(c, '-' | '_'));
        shown.push_str(if continues { home } else { "~" });
        shown.push_str(rest);
    }
    Cow::Owned(shown)
}
