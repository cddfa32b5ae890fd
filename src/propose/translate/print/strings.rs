//! Escapes, and the frame of a heredoc.

use std::borrow::Cow;

use super::printer::Printer;
use crate::propose::source_map;
use crate::propose::translate::expr::Heredoc;
use crate::syntax::is_identifier;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Escapes {
    /// Between quotes.
    Backslash,
    /// In a heredoc, a JSON string or a template file, where a backslash stands for itself.
    TemplateOnly,
}

pub fn quoted(out: &mut Printer, text: &str) {
    out.push("\"");
    literal(out, text, Escapes::Backslash);
    out.push("\"");
}

/// The literal part of a template.
pub fn literal(out: &mut Printer, text: &str, escapes: Escapes) {
    let mut text = Cow::Borrowed(text);
    if text.contains('{') {
        text = text.replace("${", "$${").replace("%{", "%%{").into();
    }
    if escapes == Escapes::TemplateOnly {
        return out.push(&text);
    }
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '"' | '\\' => escaped.extend(['\\', character]),
            '\n' => escaped.push_str("\\n"),
            '\r' => escaped.push_str("\\r"),
            '\t' => escaped.push_str("\\t"),
            _ if character.is_control() => {
                escaped.push_str(&format!("\\u{:04x}", u32::from(character)))
            }
            _ => escaped.push(character),
        }
    }
    out.push(&escaped);
}

/// Puts the markers of `heredoc` around its printed lines.
pub fn heredoc(out: &mut Printer, heredoc: &Heredoc, lines: Printer) {
    let (body, mut mappings) = lines.finish();
    let marker = free_marker(&heredoc.marker, &body);
    let indent = heredoc.indent.as_deref().unwrap_or_default();
    let is_blank = |line: &str| line.trim().is_empty();
    // After `<<-`, 0.12 removes the indentation that all lines share, and 0.11 that of the closing marker.
    // The two agree only if some line has none of its own.
    let has_flush_line = body
        .lines()
        .any(|line| !is_blank(line) && !line.starts_with(char::is_whitespace));
    if heredoc.indent.is_some() && has_flush_line {
        let mut indented = String::new();
        for line in body.split_inclusive('\n') {
            if !is_blank(line) {
                indented.push_str(indent);
            }
            indented.push_str(line);
        }
        source_map::follow_layout(&mut mappings, &body, &indented);
        out.push(&format!("<<-{marker}\n"));
        out.append(&indented, mappings);
    } else {
        out.push(&format!("<<{marker}\n"));
        out.append(&body, mappings);
    }
    out.push(&format!("{indent}{marker}\n"));
}

/// The author's marker, or another if 0.12 rejects it or a line of `body` would end the heredoc.
fn free_marker(written: &str, body: &str) -> String {
    let (mut marker, mut attempts) = (written.to_owned(), 0);
    while !is_identifier(&marker) || body.lines().any(|line| line.trim() == marker) {
        attempts += 1;
        marker = "EOT".repeat(attempts);
    }
    marker
}
