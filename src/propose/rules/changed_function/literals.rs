//! Functions that changed only for rare arguments. They are reported where the files hold such an argument.

use std::sync::LazyLock;

use regex::Regex;

use super::difference::{Difference, Remedy, Scope};
use super::today::release;
use crate::propose::check::Fix;
use crate::propose::values::Place;
use crate::secrets::pattern;
use crate::syntax::{Edit, is_identifier};
use crate::version::Release;

/// A time that Go reads, but RFC 3339 does not allow.
static LOOSE_TIME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^\d{4}-\d\d-\d\dT(\d:|.*[-+](2[4-9]|[3-9]\d):\d\d$|.*[-+]\d\d:[6-9]\d$)")
});

pub fn difference<'a>(scope: Scope<'a>, call: Place<'a>) -> Option<Difference> {
    let (function, arguments) = (call.function()?, call.children());
    let definitions = scope.definitions;
    let may_be = |argument: &Place<'a>, test: fn(&str) -> bool| {
        definitions.known_texts(*argument).into_iter().any(test)
    };
    let holds_control = || {
        let parts = definitions.ingredients(call).into_iter();
        parts
            .filter_map(|part| part.expr.as_text())
            .any(|text| text.contains(['\u{8}', '\u{c}']))
    };
    let has_odd_key = |variables: &Place<'a>| {
        let origins = definitions.origins(*variables).places;
        let entries = origins.iter().flat_map(|origin| origin.expr.entries());
        entries
            .filter_map(|(key, _)| key.as_text())
            .any(|key| !is_identifier(key))
    };
    let (since, message, advice) = match (function, &arguments[..]) {
        ("formatdate", [_, time]) | ("timeadd", [time, _])
            if may_be(time, |time| LOOSE_TIME.is_match(time)) =>
        {
            (
                release(1, 6),
                "refuses a time that is not strictly RFC 3339 from 1.6 on",
                "Write the hour with two digits, and an offset below 24:00.",
            )
        }
        ("formatdate", [format, _]) => return closing_literal(scope, call, *format),
        ("cidrnetmask", [prefix]) if may_be(prefix, |prefix| prefix.contains(':')) => (
            release(1, 2),
            "refuses an IPv6 prefix from 1.2 on",
            "Write the mask out.",
        ),
        ("fileset", [_, glob]) if may_be(glob, |glob| glob.contains("[!")) => (
            Release::Tofu,
            "takes `[!` for \"none of these\" in OpenTofu",
            "Move the `!` to the end of the brackets, or write `[^` if that is meant.",
        ),
        ("templatefile", [_, variables]) if has_odd_key(variables) => (
            Release::V0_13,
            "refuses a variable whose name is no identifier from 0.13 on",
            "Remove the variable, which the template cannot read.",
        ),
        ("jsonencode" | "format" | "formatlist", [first, ..])
            if (function == "jsonencode"
                || may_be(first, |verbs| verbs.contains("%q") || verbs.contains("%#v")))
                && holds_control() =>
        {
            (
                release(1, 8),
                r"writes a backspace as \b and a form feed as \f from 1.8 on",
                r"If the text must stay, use replace() to restore \u0008 and \u000c.",
            )
        }
        _ => return None,
    };
    let (message, remedy) = (
        format!("{function} {message}"),
        Remedy::ByHand(advice.into()),
    );
    Some(Difference::new(
        call.location(),
        scope.crosses(since)?,
        message,
        remedy,
    ))
}

/// Before 0.14, `formatdate` drops a quoted literal at the end of its format.
fn closing_literal<'a>(scope: Scope<'a>, call: Place<'a>, format: Place<'a>) -> Option<Difference> {
    let reach = scope.crosses(release(0, 14))?;
    let formats = scope.definitions.known_texts(format);
    let literal = formats.into_iter().find_map(literal_at_end)?;
    let written = format.text().trim_end_matches(['"', '\\']);
    // With another literal before it, that one would come to stand at the end.
    let remedy = match written.strip_suffix(literal) {
        Some(kept) if format.expr.as_text().is_some() && !kept.ends_with('\'') => {
            let start = format.expr.span.start;
            let edit = Edit::replace(start + kept.len()..start + written.len(), "");
            Remedy::Edit(
                Fix::edit(call.document, edit).into(),
                "Removed the literal, which was never printed.",
            )
        }
        _ => Remedy::ByHand(
            "Remove the literal, or write it after the call if it should be printed.".into(),
        ),
    };
    let message = "from 0.14 on, formatdate prints the quoted literal that ends this format";
    Some(Difference::new(call.location(), reach, message, remedy))
}

fn literal_at_end(format: &str) -> Option<&str> {
    // Two quotes stand for one, inside a literal and outside.
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| pattern(r"''|'(?:[^']|'')+'|[^']+"));
    let last = TOKEN.find_iter(format).last()?;
    (last.end() == format.len() && last.len() > 2 && last.as_str().starts_with('\''))
        .then_some(last.as_str())
}
