//! `yamldecode`, whose idea of a number changed in 0.13 and in 1.10.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::difference::{Difference, Remedy, Scope};
use super::today::release;
use super::yaml_scalars::{Scalar, untyped_scalars};
use crate::config::DataFile;
use crate::propose::check::{Document, Fix};
use crate::propose::values::Place;
use crate::secrets::pattern;
use crate::syntax::hcl2::Kind;
use crate::syntax::{Edit, Span};
use crate::version::Release;

/// A text that is decoded.
struct Yaml {
    document: Document,
    text: String,
    position: Position,
    /// Whether nothing but `yamldecode` reads it, so that it may be spelled otherwise.
    is_only_decoded: bool,
}

/// Where a text stands in its document.
enum Position {
    /// Byte for byte, from this offset on.
    From(usize),
    /// In this string, which may have escapes.
    Quoted(Span),
}

pub fn differences<'a>(scope: Scope<'a>, call: Place<'a>) -> Vec<Difference> {
    if call.function() != Some("yamldecode") {
        return Vec::new();
    }
    let reach = scope
        .crosses(Release::V0_13)
        .or(scope.crosses(release(1, 10)));
    let (Some(reach), [argument]) = (reach, &call.children()[..]) else {
        return Vec::new();
    };
    let origins = scope.definitions.origins(*argument);
    let (mut texts, mut is_all_seen) = (Vec::new(), !origins.is_open);
    for origin in origins.places {
        match origin.function() {
            Some("file" | "templatefile") => is_all_seen &= add_files(scope, origin, &mut texts),
            // These put every text in quotes.
            Some("yamlencode" | "jsonencode") => {}
            _ => match literal(origin, origin.id() == argument.id()) {
                Some(yaml) => texts.push(yaml),
                None => is_all_seen = false,
            },
        }
    }
    let mut found = Vec::new();
    for yaml in &texts {
        let scalars = untyped_scalars(&yaml.text);
        is_all_seen &= scalars.is_some();
        found.extend(
            scalars
                .iter()
                .flatten()
                .filter_map(|scalar| of_scalar(scope, yaml, scalar)),
        );
    }
    if !is_all_seen {
        let message = "yamldecode reads some numbers differently in 0.13 and again in 1.10, and not all of this YAML can be seen";
        let remedy = Remedy::Check(
            "Look in it for values without quotes such as 1_000, 0x10, 0o17 and 0b11.",
        );
        found.push(Difference::new(call.location(), reach, message, remedy).shown_if(false));
    }
    found
}

/// Adds the files that a call may read, and tells whether they are all known.
fn add_files<'a>(scope: Scope<'a>, call: Place<'a>, texts: &mut Vec<Yaml>) -> bool {
    let Some(path) = call.children().first().copied() else {
        return false;
    };
    let origins = scope.definitions.origins(path);
    let mut is_all_seen = !origins.is_open;
    for origin in origins.places {
        let all = || origin.module.data_files.iter();
        let mut files: Vec<&DataFile> =
            all().filter(|file| file.is_named_by(origin.expr)).collect();
        if files.is_empty() {
            is_all_seen = false;
            files.extend(all().filter(|file| file.is_listed_yaml()));
        }
        for file in files {
            let document = scope
                .context
                .files
                .unparsed(&file.source, &file.source.path);
            let mut text = document.source.text.clone();
            if call.function() == Some("templatefile") {
                text = without_interpolations(&text);
            }
            // Modules are checked side by side, so each edits only the files that it names.
            let is_only_decoded =
                origin.module.id == scope.context.module.id && is_only_decoded(scope, file);
            texts.push(Yaml {
                document,
                position: Position::From(0),
                text,
                is_only_decoded,
            });
        }
    }
    is_all_seen
}

fn is_only_decoded(scope: Scope, file: &DataFile) -> bool {
    let everywhere = scope
        .context
        .graph
        .modules
        .iter()
        .flat_map(|module| &module.data_files);
    everywhere
        .filter(|other| other.source.path == file.source.path)
        .all(DataFile::is_only_decoded)
}

fn literal(place: Place, is_only_decoded: bool) -> Option<Yaml> {
    let (written, whole) = (place.text(), place.expr.span);
    let (text, position) = match &place.expr.kind {
        Kind::Template(_) if written.starts_with("<<") => {
            let lines = Span::new(written.find('\n')?, written.rfind('\n')? + 1);
            (
                without_interpolations(lines.of(written)),
                Position::From(whole.start + lines.start),
            )
        }
        Kind::Text(text) => (text.clone(), Position::Quoted(whole)),
        Kind::Template(parts) => (
            parts
                .iter()
                .map(|part| part.as_text().unwrap_or("x"))
                .collect(),
            Position::Quoted(whole),
        ),
        _ => return None,
    };
    Some(Yaml {
        document: place.document.clone(),
        text,
        position,
        is_only_decoded,
    })
}

/// A template as YAML with the same offsets: letters stand for an interpolation, and blanks for a directive.
fn without_interpolations(template: &str) -> String {
    static PART: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"[$%]\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"));
    let masked = PART.replace_all(template, |found: &Captures| {
        let filler = if found[0].starts_with('$') { "x" } else { " " };
        filler.repeat(found[0].len())
    });
    masked.into_owned()
}

fn of_scalar(scope: Scope, yaml: &Yaml, scalar: &Scalar) -> Option<Difference> {
    let target = scope.context.inputs.target;
    let (was_number, reach) = scope
        .today
        .differing(target, |reader| scalar.is_number_in(reader))?;
    let (message, kept, advice) = if was_number {
        (
            "a number today, and as text",
            scalar.as_decimal(),
            "Write it as a plain decimal number",
        )
    } else {
        (
            "text today, and as a number",
            Some(format!("\"{}\"", scalar.value)),
            "Put it in quotes",
        )
    };
    let span = match yaml.position {
        Position::From(start) => Span::new(start + scalar.span.start, start + scalar.span.end),
        Position::Quoted(string) => string,
    };
    let remedy = match kept {
        Some(kept)
            if yaml.is_only_decoded
                && !scalar.is_block
                && yaml.document.text(span) == scalar.value =>
        {
            let fix = Fix::edit(&yaml.document, Edit::replace(span, kept));
            Remedy::Edit(
                fix.into(),
                "Written so that every release reads today's value.",
            )
        }
        _ => Remedy::ByHand(format!(
            "{advice}, if whatever else reads this text allows that."
        )),
    };
    let message = format!("yamldecode reads this as {message} in {target}");
    Some(Difference::new(
        yaml.document.locate(span),
        reach,
        message,
        remedy,
    ))
}
