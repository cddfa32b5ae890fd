//! Quoted strings and heredocs.

use super::code::{Code, Piece, unquoted};
use super::shape::{Shape, Traits};
use super::writer::{Reading, Writer};
use crate::propose::rules;
use crate::syntax::hcl1::{Quoting, Text};
use crate::syntax::hil::{Part, Template};
use crate::syntax::{Span, is_identifier};

/// A heredoc of up to this many lines becomes a quoted string where it cannot stay as it is.
const SHORT_LINES: usize = 3;

impl Writer<'_> {
    /// The string `text`, which stands at `span`.
    pub fn string(&mut self, text: &Text, span: Span) -> Code {
        let mut code = match &text.template {
            Some(Ok(template)) if self.reading != Reading::Literal => self.template(text, template),
            _ => Code::string(&text.value),
        };
        if std::mem::take(&mut self.holds_template) {
            code = self.inner_template(code);
        }
        let written = span.of(&self.source.text);
        if text.value.contains("%{") || text.value.contains("$$") {
            self.tally(&rules::ESCAPES, "strings with $$ or %{");
        }
        match &text.quoting {
            Quoting::Heredoc { marker, indented } if !self.is_json => {
                self.heredoc(code, marker, *indented, written)
            }
            // The author's escapes stay where 0.12 reads them alike.
            Quoting::Quoted
                if written.contains("\\u") && !self.is_json && has_portable_escapes(written) =>
            {
                code.text = written.to_owned();
                code
            }
            _ => code,
        }
    }

    pub fn template(&mut self, text: &Text, template: &Template) -> Code {
        if let Some(expr) = template.sole() {
            self.tally(&rules::INTERPOLATION, "strings that are one interpolation");
            return self.expression(text, expr).printed();
        }
        let outer = std::mem::replace(&mut self.one_line, true);
        let (mut pieces, mut traits) = (Vec::new(), Traits::ANY_TEXT);
        for part in &template.parts {
            let code = match part {
                Part::Literal(literal) => {
                    traits |= Traits::of_text(literal) & Traits::NON_ASCII;
                    push_piece(&mut pieces, Piece::Literal(literal.clone()));
                    continue;
                }
                Part::Interpolation(expr) => self.expression(text, expr),
            };
            let code = self.as_text(code);
            traits |= code.traits() & Traits::NON_ASCII;
            match code.pieces {
                Some(inner) => inner
                    .into_iter()
                    .for_each(|piece| push_piece(&mut pieces, piece)),
                None => pieces.push(Piece::Interpolation(code.text)),
            }
        }
        self.one_line = outer;
        match pieces.as_slice() {
            [Piece::Literal(literal)] => Code::string(literal),
            // 0.12 would hand on the value of a lone interpolation without making it text.
            [Piece::Interpolation(text)] => Code::term(format!("tostring({text})"), Shape::text()),
            _ => Code::template(pieces, traits),
        }
    }

    /// A heredoc with the value of the quoted string `code`, or that string where it is the plainer.
    fn heredoc(&mut self, code: Code, marker: &str, indented: bool, written: &str) -> Code {
        let Some(pieces) = &code.pieces else {
            return code;
        };
        let body = unquoted(pieces);
        let (lines, tail) = body.split_at(body.rfind('\n').map_or(0, |end| end + 1));
        let may_call = self.reading != Reading::Literal;
        let is_long = may_call && lines.lines().count() > SHORT_LINES;
        if self.has_crlf && !self.is_prose {
            self.changed(
                &rules::HEREDOC,
                "0.11 read this heredoc's CRLF line ends as LF",
            );
            return if is_long {
                joined_lines(pieces, &code)
            } else {
                code
            };
        }
        let is_marker =
            |marker: &str| is_identifier(marker) && body.lines().all(|line| line.trim() != marker);
        let spare = (1..).map(|length| "EOT".repeat(length));
        let marker = [marker.to_owned()]
            .into_iter()
            .chain(spare)
            .find(|marker| is_marker(marker))
            .unwrap_or_default();
        let closing = written.rsplit('\n').next().unwrap_or_default();
        let indent = &closing[..closing.len() - closing.trim_start().len()];
        let document = |lines: &str| {
            // 0.12 removes the indentation that all lines share, and 0.11 that of the closing marker.
            let is_blank = |line: &str| line.trim().is_empty();
            if !indented
                || lines
                    .lines()
                    .all(|line| is_blank(line) || line.starts_with(char::is_whitespace))
            {
                return format!(
                    "<<{marker}\n{lines}{}{marker}\n",
                    if indented { indent } else { "" }
                );
            }
            let shifted = lines
                .split_inclusive('\n')
                .flat_map(|line| [if is_blank(line) { "" } else { indent }, line]);
            format!(
                "<<-{marker}\n{}{indent}{marker}\n",
                shifted.collect::<String>()
            )
        };
        let text = if tail.is_empty() || self.is_prose && tail.trim().is_empty() {
            document(lines)
        } else {
            self.changed(
                &rules::HEREDOC,
                "0.11 kept what stands before the closing marker, without a line end",
            );
            match tail.trim().is_empty() {
                _ if !is_long => return code,
                true => format!(
                    "format({}, {})",
                    Code::string(&format!("%s{tail}")).text,
                    document(lines)
                ),
                false => format!("trimsuffix({}, \"\\n\")", document(&format!("{body}\n"))),
            }
        };
        let mut heredoc = Code::term(text, code.shape);
        heredoc.constant = code.constant;
        heredoc
    }
}

fn push_piece(pieces: &mut Vec<Piece>, piece: Piece) {
    match (pieces.last_mut(), piece) {
        (Some(Piece::Literal(last)), Piece::Literal(next)) => last.push_str(&next),
        (_, Piece::Literal(next)) if next.is_empty() => {}
        (_, piece) => pieces.push(piece),
    }
}

/// The lines of a string as a list, which means the same whatever line ends the file has.
fn joined_lines(pieces: &[Piece], whole: &Code) -> Code {
    let mut lines = vec![Vec::new()];
    for piece in pieces {
        let parts = match piece {
            Piece::Literal(text) => text
                .split('\n')
                .map(|part| Piece::Literal(part.to_owned()))
                .collect(),
            other => vec![other.clone()],
        };
        for (position, part) in parts.into_iter().enumerate() {
            lines.extend((position > 0).then(Vec::new));
            lines
                .last_mut()
                .into_iter()
                .for_each(|line| push_piece(line, part.clone()));
        }
    }
    let lines: String = lines
        .into_iter()
        .map(|line| Code::template(line, Traits::STRING).text + ",\n")
        .collect();
    Code::term(format!("join(\"\\n\", [\n{lines}])"), whole.shape.clone())
}

fn has_portable_escapes(written: &str) -> bool {
    let is_portable = |escape: &str| escape.starts_with(['n', 'r', 't', 'u', 'U', '"']);
    !written.contains(['$', '%'])
        && written
            .replace("\\\\", "")
            .split('\\')
            .skip(1)
            .all(is_portable)
}
