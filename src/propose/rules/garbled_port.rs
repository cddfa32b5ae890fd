//! Ports that were printed as the character with their number as its code.

use std::sync::LazyLock;

use regex::Regex;

use crate::propose::check::{Check, Document, Fix, GraphContext, ModuleContext, Violation};
use crate::propose::{Example, Given, Rule};
use crate::syntax::{Edit, Location, Span};
use crate::version::Release;

pub static RULE: Rule = Rule {
    name: "garbled-port",
    since: Release::V0_12,
    is_routine: false,
    reason: "Go's `%q` prints a number as the character with that code, so port 9090 becomes \
             `'⎂'`. The correction changes a value, so it is only offered.",
    example: Example {
        before: "prometheus.io/port: '⎂'",
        after: Some("prometheus.io/port: '9090'"),
        given: &[
            Given::Accepted,
            Given::InFile("agent.yaml"),
            Given::File(
                "main.tf",
                r#"locals {
  agent = file("agent.yaml")
}
"#,
            ),
        ],
    },
};

pub const CHECKS: &[Check] = &[Check::Module(check_files), Check::Graph(check_states)];

/// A key, then a value that is one character beyond ASCII, or the escape of one.
static PORT: LazyLock<Regex> = LazyLock::new(|| {
    let key = r#"(?:(?:^|[^A-Za-z])(?:port|PORT)|Port)(?:[-_.][0-9A-Za-z_.-]*|[A-Z0-9][0-9A-Za-z]*)?\\*["']?[ \t]*[:=][ \t]*"#;
    let value = r#"(?<outer>\\*")?(?<value>'?(?<character>[^\x00-\x7f]|\\+u[0-9a-fA-F]{4})'?)(?:\\*"|\\n|[ \t]*(?:[,}#\r\n]|$))"#;
    Regex::new(&format!("{key}{value}")).expect("the pattern is valid")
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
        let replaced = match found.name("outer") {
            Some(_) => found.name("value")?,
            None => character,
        };
        let span = replaced.range().into();
        (128..=65_535)
            .contains(&port)
            .then_some(Garbled { span, port })
    };
    PORT.captures_iter(text).filter_map(garbled).collect()
}

fn check_files(context: &ModuleContext) -> Vec<Violation> {
    let mut documents = Vec::new();
    for file in &context.module.files {
        documents.push(context.files.unparsed(&file.source, &file.real_path));
    }
    if let Some(root) = context.root() {
        for file in &root.variable_files {
            documents.push(context.files.unparsed(&file.source, &file.real_path));
        }
    }
    for file in context.data_files() {
        documents.push(context.files.unparsed(&file.source, &file.source.path));
    }
    documents.iter().flat_map(check_file).collect()
}

/// Searches the author's text, so that an offer's id does not depend on any other fix.
fn check_file(document: &Document) -> Vec<Violation> {
    let authored = &document.on_disk;
    let found = garbled_in(&authored.text);
    if found.is_empty() {
        return Vec::new();
    }
    // The translation keeps the order of the values, though not their places.
    let present = garbled_in(&document.source.text);
    let mut violations = Vec::new();
    for (position, Garbled { span, port }) in found.iter().enumerate() {
        let mut fix = Fix::default();
        if present.len() == found.len() {
            let Garbled { span, port } = present[position];
            fix = Fix::edit(document, Edit::replace(span, port.to_string()));
        }
        let message = format!(
            "this port is the single character {}, whose code is {port}",
            span.of(&authored.text)
        );
        let remedy = format!(
            "A %q verb was given the number. Write {port}, and fix whatever generates this text."
        );
        violations
            .push(Violation::offered(&RULE, authored.locate(*span), message, fix).remedy(remedy));
    }
    violations
}

fn check_states(context: &GraphContext) -> Vec<Violation> {
    let mut violations = Vec::new();
    for (root, state) in context.inputs.states {
        for object in state.objects().filter(|object| !object.is_ascii()) {
            let address = &object.address;
            for (key, value) in object.attributes() {
                for Garbled { port, .. } in garbled_in(&format!("{key} = {value}")) {
                    let message = format!(
                        "in the state, {key} of {address} holds port {port} as a single character"
                    );
                    let remedy = format!(
                        "Write {port} where the value comes from. The next apply then corrects the resource."
                    );
                    violations.push(
                        Violation::note(&RULE, Location::whole(root), message)
                            .about(format!("{address}.{key}"))
                            .remedy(remedy),
                    );
                }
            }
        }
    }
    violations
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
