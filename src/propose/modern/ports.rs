//! Ports that were printed as the character with their number as its code.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::Subject;
use super::document::Document;
use crate::config::{ModuleOrigin, read_source};
use crate::propose::{Draft, Finding, Inputs, Resolution, rules};
use crate::syntax::{Edit, Location, SourceFile, Span};

/// Larger files are archives and images, not manifests.
const MAX_READ_BYTES: u64 = 4 << 20;

/// A key, then a value that is one character beyond ASCII, or the escape of one.
static PORT: LazyLock<Regex> = LazyLock::new(|| {
    let key = r#"(?:(?:^|[^A-Za-z])(?:port|PORT)|Port)(?:[-_.][0-9A-Za-z_.-]*|[A-Z0-9][0-9A-Za-z]*)?\\*["']?[ \t]*[:=][ \t]*"#;
    let value = r#"(?<outer>\\*")?(?<value>'?(?<character>[^\x00-\x7f]|\\+u[0-9a-fA-F]{4})'?)(?:\\*"|\\n|[ \t]*(?:[,}#\r\n]|$))"#;
    Regex::new(&format!("{key}{value}")).expect("the pattern is valid")
});

/// A path that a file function is given, or any string that starts in the module's folder.
static PATH: LazyLock<Regex> = LazyLock::new(|| {
    let function = r#"(?<function>[a-z]*file)[a-z0-9]*\(\s*\\?"(?:\$\{path\.(?<base>[a-z]+)\}/)?"#;
    let pattern = format!(
        r#"(?:{function}|"\$\{{path\.module\}}/)(?<path>(?:[^"$\\\n]|\$\{{[^"}}\n]*\}})+)\\?""#
    );
    Regex::new(&pattern).expect("the pattern is valid")
});

struct Garbled {
    /// What the number replaces.
    span: Span,
    port: u32,
}

fn garbled_in(text: &str) -> Vec<Garbled> {
    if text.is_ascii() && !text.contains("\\u") {
        return Vec::new();
    }
    let garbled = |found: regex::Captures| {
        let character = found.name("character")?;
        let port = match character.as_str().split_once('u') {
            Some((_, digits)) => u32::from_str_radix(digits, 16).ok()?,
            None => character.as_str().chars().next()?.into(),
        };
        // Inside double quotes, the single ones came with the character.
        let span = if found.name("outer").is_some() {
            found.name("value")?
        } else {
            character
        }
        .range()
        .into();
        (128..=65_535)
            .contains(&port)
            .then_some(Garbled { span, port })
    };
    PORT.captures_iter(text).filter_map(garbled).collect()
}

pub(super) fn correct(subject: Subject, draft: &mut Draft) {
    let configuration = subject
        .module
        .files
        .iter()
        .map(|file| (Arc::clone(&file.source), file.real_path.clone()));
    let variables = subject
        .root()
        .into_iter()
        .flat_map(|root| &root.variable_files);
    let read = files_read(subject, "")
        .into_iter()
        .filter_map(|path| Some((read_source(&path).ok()?, path)));
    let files = configuration
        .chain(variables.map(|file| (Arc::clone(&file.source), file.real_path.clone())))
        .chain(read);
    for (source, real_path) in files {
        let mut accepted = Vec::new();
        for Garbled { span, port } in garbled_in(&source.text) {
            let message = format!(
                "this port is the single character {}, whose code is {port}",
                span.of(&source.text)
            );
            let finding = Finding::new(&rules::GARBLED_PORT, Resolution::Offered, source.locate(span), message)
                .remedy(format!(
                    "A %q verb was given the number. Write {port}, and fix whatever generates this text."
                ));
            accepted.push(
                subject
                    .inputs
                    .decisions
                    .accepted_fixes
                    .contains(&finding.id),
            );
            draft.report(finding);
        }
        if accepted.contains(&true)
            && (subject.module.origin == ModuleOrigin::Local || subject.inputs.decisions.vendor)
        {
            let present = SourceFile::new(
                &source.path,
                draft.changed(&real_path).unwrap_or(&source.text),
            );
            // The rewrite keeps the order of the values, though not their places.
            let found = garbled_in(&present.text);
            let is_unchanged = found.len() == accepted.len();
            let chosen = found
                .into_iter()
                .zip(accepted)
                .filter(|(_, accepted)| *accepted && is_unchanged);
            let edits = chosen
                .map(|(garbled, _)| Edit::replace(garbled.span, garbled.port.to_string()))
                .collect();
            Document::unparsed(present, &source, real_path).save(edits, draft);
        }
    }
}

/// The real paths of the files that a module gives to a function whose name ends in `function`.
/// An interpolation in a file's name matches any text.
pub(super) fn files_read(subject: Subject, function: &str) -> BTreeSet<PathBuf> {
    let Subject { stack, module, .. } = subject;
    let mut paths = BTreeSet::new();
    let texts = module
        .files
        .iter()
        .map(|file| file.text())
        .filter(|text| text.contains("file") || text.contains("path."));
    for found in texts.flat_map(|text| PATH.captures_iter(text)) {
        let part = |name| found.name(name).map_or("", |part| part.as_str());
        if !part("function").ends_with(function) {
            continue;
        }
        if part("function").is_empty() || part("base") == "module" {
            paths.extend(matching(&module.dir, &found["path"]));
            continue;
        }
        let callers = stack
            .roots
            .iter()
            .filter(|root| root.instances.iter().any(|(_, id)| *id == module.id));
        paths.extend(callers.flat_map(|root| matching(&root.dir, &found["path"])));
    }
    let is_small = |path: &PathBuf| {
        path.metadata()
            .is_ok_and(|file| file.is_file() && file.len() <= MAX_READ_BYTES)
    };
    paths
        .into_iter()
        .filter(is_small)
        .filter_map(|path| path.canonicalize().ok())
        .collect()
}

fn matching(base: &Path, written: &str) -> Vec<PathBuf> {
    let (Some((start, _)), Some((_, end))) = (written.split_once("${"), written.rsplit_once('}'))
    else {
        return vec![base.join(written)];
    };
    let (folder, start) = start.rsplit_once('/').unwrap_or(("", start));
    let fits = |name: &str| {
        name.starts_with(start) && name.ends_with(end) && !(start.is_empty() && end.is_empty())
    };
    let entries = std::fs::read_dir(base.join(folder))
        .into_iter()
        .flatten()
        .flatten();
    entries
        .filter(|entry| entry.file_name().to_str().is_some_and(fits))
        .map(|entry| entry.path())
        .collect()
}

pub(super) fn report_states(inputs: &Inputs, draft: &mut Draft) {
    for (root, state) in inputs.states {
        for object in state.objects().filter(|object| !object.is_ascii()) {
            for (key, value) in object.attributes() {
                for Garbled { port, .. } in garbled_in(&format!("{key} = {value}")) {
                    let message = format!(
                        "in the state, {key} of {} holds port {port} as a single character",
                        object.address
                    );
                    let finding = Finding::new(
                        &rules::GARBLED_PORT,
                        Resolution::Note,
                        Location::whole(root),
                        message,
                    );
                    let remedy = format!(
                        "Write {port} where the value comes from. The next apply then corrects the resource."
                    );
                    draft.report(
                        finding
                            .about(format_args!("{}.{key}", object.address))
                            .remedy(remedy),
                    );
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_lone_character_after_a_port_key_is_garbled() {
        for (text, expected) in [
            ("prometheus.io/port: '⎂'\n", Some(("⎂", 9090))),
            ("\"prometheus.io/port\" = \"'⎂'\"", Some(("'⎂'", 9090))),
            ("containerPort: ᾐ # web\r\n", Some(("ᾐ", 8080))),
            (
                r#"{\"port_tls\":\"'\\u20fb'\"}"#,
                Some((r"'\\u20fb'", 8443)),
            ),
            ("HTTP_PORT=ƻ", Some(("ƻ", 443))),
            ("support: '✓'", None),
            ("portion = \"½\"", None),
            ("port = \"Århus\"", None),
            ("port = \"港口\"", None),
            ("port: '🚢'", None),
        ] {
            let found = garbled_in(text);
            assert_eq!(
                found
                    .first()
                    .map(|garbled| (garbled.span.of(text), garbled.port)),
                expected,
                "{text}"
            );
        }
    }
}
