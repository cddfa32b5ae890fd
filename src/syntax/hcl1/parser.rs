//! The native form of HCL 1.

use super::number;
use super::text::{self, Quoting};
use super::tree::{Body, Item, Key, Kind, Value};
use crate::syntax::Span;
use crate::syntax::fault::{Fault, MAX_NESTING};

pub(super) fn parse(source: &str) -> Result<Body, Fault> {
    let mut parser = Parser {
        source,
        at: 0,
        comments: Vec::new(),
    };
    let body = parser.body(0)?;
    match parser.peek()? {
        None => Ok(Body {
            comments: parser.comments,
            ..body
        }),
        Some(_) => Fault::at(parser.at, "this brace closes nothing"),
    }
}

struct Parser<'a> {
    source: &'a str,
    at: usize,
    comments: Vec<Span>,
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        &self.source[self.at..]
    }

    /// The next character after blanks and comments.
    fn peek(&mut self) -> Result<Option<char>, Fault> {
        loop {
            self.take_while(|c| matches!(c, ' ' | '\t' | '\r' | '\n'));
            let start = self.at;
            let rest = self.rest();
            if rest.starts_with('#') || rest.starts_with("//") {
                let comment = self.take_while(|c| c != '\n');
                // The rest of such a file would count as part of its first comment.
                if comment.trim_end().contains('\r') && !self.source.contains('\n') {
                    return Fault::at(start, "this line ends with CR alone");
                }
            } else if let Some(comment) = rest.strip_prefix("/*") {
                let Some(length) = comment.find("*/") else {
                    return Fault::at(self.at, "this comment has no closing */");
                };
                self.at += length + 4;
            } else {
                return Ok(rest.chars().next());
            }
            self.comments.push(Span::new(start, self.at));
        }
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|c| !wanted(c)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    fn eat(&mut self, wanted: char) -> Result<bool, Fault> {
        let found = self.peek()? == Some(wanted);
        if found {
            self.at += 1;
        }
        Ok(found)
    }

    fn word(&mut self) -> &'a str {
        self.take_while(|c| c.is_alphanumeric() || matches!(c, '_' | '-' | '.'))
    }

    fn body(&mut self, depth: usize) -> Result<Body, Fault> {
        let start = self.at;
        let mut items = Vec::new();
        while !matches!(self.peek()?, None | Some('}')) {
            items.push(self.item(depth)?);
            self.eat(',')?;
        }
        items.shrink_to_fit();
        Ok(Body {
            span: Span::new(start, self.at),
            items,
            comments: Vec::new(),
        })
    }

    fn item(&mut self, depth: usize) -> Result<Item, Fault> {
        let key = self.key("expected a name here")?;
        let assigned = self.eat('=')?;
        let mut labels = Vec::new();
        while !assigned && self.peek()? != Some('{') {
            labels.push(self.key("expected = or { here")?);
        }
        Ok(Item {
            key,
            labels,
            assigned,
            value: self.value(depth)?,
        })
    }

    fn key(&mut self, expectation: &str) -> Result<Key, Fault> {
        let first = self.peek()?;
        let start = self.at;
        let name = match first {
            Some('"') => self.quoted()?.value,
            Some(c) if c.is_alphabetic() || c == '_' => self.word().to_owned(),
            _ => return Fault::at(start, expectation),
        };
        Ok(Key {
            span: Span::new(start, self.at),
            name,
            quoted: first == Some('"'),
        })
    }

    fn quoted(&mut self) -> Result<text::Text, Fault> {
        let (builder, end) = text::quoted(self.source, self.at)?;
        self.at = end;
        Ok(builder.finish(Quoting::Quoted))
    }

    fn value(&mut self, depth: usize) -> Result<Value, Fault> {
        let first = self.peek()?;
        let start = self.at;
        let kind = match first {
            _ if depth >= MAX_NESTING => return Fault::too_deep(start),
            Some('"') => Kind::Text(self.quoted()?),
            Some('<') => {
                let (text, end) = text::heredoc(self.source, start)?;
                self.at = end;
                Kind::Text(text)
            }
            Some('{') => {
                self.at += 1;
                let body = self.body(depth + 1)?;
                if !self.eat('}')? {
                    return Fault::at(start, "this brace is never closed");
                }
                Kind::Object(body)
            }
            Some('[') => self.list(depth + 1)?,
            Some('0'..='9' | '-' | '.') => self.number()?,
            _ => match self.word() {
                "true" => Kind::Bool(true),
                "false" => Kind::Bool(false),
                _ => {
                    return Fault::at(
                        start,
                        "expected a value here; 0.11 needs quotes around text",
                    );
                }
            },
        };
        Ok(Value {
            span: Span::new(start, self.at),
            kind,
        })
    }

    fn list(&mut self, depth: usize) -> Result<Kind, Fault> {
        self.at += 1;
        let mut values = Vec::new();
        let mut needs_comma = false;
        while !self.eat(']')? {
            if self.eat(',')? {
                needs_comma = false;
            } else if needs_comma {
                return Fault::at(self.at, "expected a comma or ] here");
            } else {
                let value = self.value(depth)?;
                needs_comma = !matches!(value.kind, Kind::List(_));
                values.push(value);
            }
        }
        Ok(Kind::List(values))
    }

    fn number(&mut self) -> Result<Kind, Fault> {
        let start = self.at;
        self.at += 1;
        let rest = self.take_while(|c| c.is_ascii_hexdigit() || matches!(c, '.' | 'x' | 'X'));
        if rest.ends_with(['e', 'E']) && self.rest().starts_with(['+', '-']) {
            self.at += 1;
            self.take_while(|c| c.is_ascii_digit());
        }
        number::parse(&self.source[start..self.at], start)
    }
}
