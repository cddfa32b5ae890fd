//! String values: quoted, heredoc and JSON.

use crate::syntax::Span;
use crate::syntax::fault::Fault;
use crate::syntax::hil::{self, Template};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Quoting {
    Quoted,
    Heredoc { marker: String, indented: bool },
}

#[derive(Clone, Debug)]
pub struct Text {
    /// The string as HCL reads it: escapes are resolved, interpolations are not.
    pub value: String,
    pub quoting: Quoting,
    /// The value read as interpolations, if it has a `$`. Spans count bytes of `value`.
    pub template: Option<Result<Template, Fault>>,
    /// Pairs of an offset in `value` and its offset in the file. The bytes up to the next pair are consecutive in both.
    anchors: Vec<(usize, usize)>,
}

impl Text {
    /// A string without escapes that starts at `offset` in its file, such as a template file's text.
    pub fn at(offset: usize, text: &str) -> Self {
        let mut builder = TextBuilder::default();
        builder.push(offset, text);
        builder.finish(Quoting::Quoted)
    }

    /// Where a part of `value` stands in the file.
    pub fn in_file(&self, span: Span) -> Span {
        // Translates `offset` with the anchor that covers the byte at `byte`.
        let translate = |offset: usize, byte: usize| {
            let following = self.anchors.partition_point(|anchor| anchor.0 <= byte);
            let anchor = self.anchors.get(following.saturating_sub(1));
            anchor.map_or(offset, |(value, file)| file + offset - value)
        };
        let last = span.end.saturating_sub(1).max(span.start);
        Span::new(translate(span.start, span.start), translate(span.end, last))
    }
}

/// Collects a string's bytes and remembers where each came from.
#[derive(Default)]
pub(super) struct TextBuilder {
    bytes: Vec<u8>,
    anchors: Vec<(usize, usize)>,
}

impl TextBuilder {
    pub fn push(&mut self, offset: usize, bytes: impl AsRef<[u8]>) {
        let length = self.bytes.len();
        if self
            .anchors
            .last()
            .is_none_or(|(value, file)| file + length - value != offset)
        {
            self.anchors.push((length, offset));
        }
        self.bytes.extend_from_slice(bytes.as_ref());
    }

    /// Pushes text from the file. 0.11 reads CRLF as LF.
    pub fn push_lines(&mut self, mut offset: usize, text: &str) {
        for (position, piece) in text.split("\r\n").enumerate() {
            if position > 0 {
                self.push(offset - 1, "\n");
            }
            self.push(offset, piece);
            offset += piece.len() + 2;
        }
    }

    pub fn is_text(&self) -> bool {
        std::str::from_utf8(&self.bytes).is_ok()
    }

    pub fn finish(self, quoting: Quoting) -> Text {
        let value = String::from_utf8(self.bytes).unwrap_or_default();
        let template = value.contains('$').then(|| hil::parse(&value));
        Text {
            value,
            quoting,
            template,
            anchors: self.anchors,
        }
    }
}

/// Reads the quoted string that opens at `start`. Gives its bytes and the offset after it.
pub(super) fn quoted(source: &str, start: usize) -> Result<(TextBuilder, usize), Fault> {
    let bytes = source.as_bytes();
    let mut builder = TextBuilder::default();
    let mut at = start + 1;
    loop {
        let rest = &bytes[at..];
        let plain = rest
            .iter()
            .position(|b| matches!(b, b'"' | b'\\' | b'$' | b'\n'))
            .unwrap_or(rest.len());
        builder.push(at, &rest[..plain]);
        at += plain;
        match &bytes[at..] {
            [b'"', ..] if builder.is_text() => return Ok((builder, at + 1)),
            [b'"', ..] => {
                return Fault::at(start, "the escapes in this string do not spell UTF-8 text");
            }
            [b'$', b'{', ..] => {
                let end = interpolation_end(bytes, at)?;
                builder.push_lines(at, &source[at..end]);
                at = end;
            }
            [b'$', ..] => {
                builder.push(at, "$");
                at += 1;
            }
            [b'\\', ..] => at = escape(source, at, &mut builder)?,
            _ => return Fault::at(start, "this string has no closing quote"),
        }
    }
}

/// HCL finds the end of `${` by counting braces, even those inside quotes.
fn interpolation_end(bytes: &[u8], start: usize) -> Result<usize, Fault> {
    let mut depth = 0;
    for (at, byte) in bytes.iter().enumerate().skip(start) {
        match byte {
            b'{' => depth += 1,
            b'}' if depth == 1 => return Ok(at + 1),
            b'}' => depth -= 1,
            _ => {}
        }
    }
    Fault::at(start, "this interpolation has no closing brace")
}

fn escape(source: &str, at: usize, builder: &mut TextBuilder) -> Result<usize, Fault> {
    let number = |skip: usize, length: usize, radix: u32| {
        let digits = source
            .get(at + skip..at + skip + length)
            .filter(|digits| !digits.starts_with('+'))?;
        Some((u32::from_str_radix(digits, radix).ok()?, skip + length))
    };
    let byte = |(code, length)| Some((vec![u8::try_from(code).ok()?], length));
    let character = |(code, length)| Some((char::from_u32(code)?.to_string().into_bytes(), length));
    let decoded = match source.as_bytes().get(at + 1) {
        Some(b'x') => number(2, 2, 16).and_then(byte),
        Some(b'0'..=b'7') => number(1, 3, 8).and_then(byte),
        Some(b'u') => number(2, 4, 16).and_then(character),
        Some(b'U') => number(2, 8, 16).and_then(character),
        Some(b'a') => Some((vec![0x07], 2)),
        Some(b'b') => Some((vec![0x08], 2)),
        Some(b'f') => Some((vec![0x0c], 2)),
        Some(b'n') => Some((vec![b'\n'], 2)),
        Some(b'r') => Some((vec![b'\r'], 2)),
        Some(b't') => Some((vec![b'\t'], 2)),
        Some(b'v') => Some((vec![0x0b], 2)),
        Some(&itself @ (b'\\' | b'"')) => Some((vec![itself], 2)),
        _ => None,
    };
    let Some((bytes, length)) = decoded else {
        return Fault::at(
            at,
            "this is not an escape that Terraform knows; write \\\\ for a backslash",
        );
    };
    builder.push(at, bytes);
    Ok(at + length)
}

/// Reads the heredoc that opens at `start`. Gives it and the offset after its closing marker.
pub(super) fn heredoc(source: &str, start: usize) -> Result<(Text, usize), Fault> {
    let mut lines = source[start..]
        .split_inclusive('\n')
        .scan(start, |offset, line| {
            *offset += line.len();
            let content = line.strip_suffix('\n').map(|line| line.trim_suffix('\r'));
            Some((*offset - line.len(), content?))
        });
    let opening = lines
        .next()
        .and_then(|(_, line)| line.strip_prefix("<<"))
        .unwrap_or_default();
    let marker = opening.trim_prefix('-');
    let indented = marker.len() < opening.len();
    if marker.ends_with([' ', '\t']) {
        return Fault::at(
            start,
            "this line ends with a space or tab, which Terraform rejects after a heredoc's marker",
        );
    }
    if marker.is_empty() || !marker.chars().all(|c| c.is_alphanumeric() || c == '_') {
        return Fault::at(start, "a heredoc opens with <<MARKER at the end of a line");
    }
    let mut content = Vec::new();
    // The marker closes the heredoc at the end of any line, whatever stands before it.
    let (last_offset, last) = loop {
        match lines.next() {
            Some((offset, line)) if line.len() >= opening.len() && line.ends_with(marker) => {
                break (offset, &line[..line.len() - marker.len()]);
            }
            Some(line) => content.push(line),
            None => return Fault::at(start, format!("no line ends this heredoc with {marker}")),
        }
    };
    let unindent = indented && content.iter().all(|(_, line)| line.starts_with(last));
    let skipped = if unindent { last.len() } else { 0 };
    let mut builder = TextBuilder::default();
    for (offset, line) in content {
        builder.push(offset + skipped, &line[skipped..]);
        builder.push(offset + line.len(), "\n");
    }
    if !indented {
        builder.push(last_offset, last);
    } else if !unindent {
        // 0.11 drops one byte too many here; it is a blank unless text stands before the marker.
        let kept = &last[..last.floor_char_boundary(last.len().saturating_sub(1))];
        builder.push(last_offset, kept.trim_end_matches([' ', '\t']));
    }
    let quoting = Quoting::Heredoc {
        marker: marker.to_owned(),
        indented,
    };
    Ok((
        builder.finish(quoting),
        last_offset + last.len() + marker.len(),
    ))
}
