//! The JSON form of HCL 1, with spans and repeated keys, which serde_json does not keep.

use super::number;
use super::text::{Quoting, Text, TextBuilder};
use super::tree::{Body, Item, Key, Kind, Value};
use crate::syntax::Span;
use crate::syntax::fault::{Fault, MAX_NESTING};

pub(super) fn parse(source: &str) -> Result<Body, Fault> {
    let mut parser = Parser { source, at: 0 };
    match (parser.value(0)?.kind, parser.peek()) {
        (Kind::Object(body), None) => Ok(body),
        _ => Fault::at(parser.at, "expected the end of the JSON document here"),
    }
}

struct Parser<'a> {
    source: &'a str,
    at: usize,
}

impl Parser<'_> {
    fn peek(&mut self) -> Option<u8> {
        self.at = self.source.len() - self.source[self.at..].trim_start().len();
        self.source.as_bytes().get(self.at).copied()
    }

    fn expect(&mut self, wanted: u8) -> Result<(), Fault> {
        if self.peek() != Some(wanted) {
            return Fault::at(self.at, format!("expected {} here", char::from(wanted)));
        }
        self.at += 1;
        Ok(())
    }

    /// The members up to `close`. 0.11 lets a comma follow the last one.
    fn members<T>(
        &mut self,
        close: u8,
        mut member: impl FnMut(&mut Self) -> Result<T, Fault>,
    ) -> Result<Vec<T>, Fault> {
        self.at += 1;
        let mut members = Vec::new();
        while self.peek() != Some(close) {
            members.push(member(self)?);
            if self.peek() != Some(close) {
                self.expect(b',')?;
            }
        }
        self.at += 1;
        Ok(members)
    }

    fn item(&mut self, depth: usize) -> Result<Item, Fault> {
        self.peek();
        let start = self.at;
        let key = Key {
            name: self.string()?.value,
            span: Span::new(start, self.at),
            quoted: true,
        };
        self.expect(b':')?;
        Ok(Item {
            key,
            labels: Vec::new(),
            assigned: true,
            value: self.value(depth)?,
        })
    }

    fn value(&mut self, depth: usize) -> Result<Value, Fault> {
        let first = self.peek();
        let start = self.at;
        let kind = match first {
            _ if depth >= MAX_NESTING => return Fault::too_deep(start),
            Some(b'"') => Kind::Text(self.string()?),
            Some(b'[') => Kind::List(self.members(b']', |parser| parser.value(depth + 1))?),
            Some(b'{') => {
                let items = self.members(b'}', |parser| parser.item(depth + 1))?;
                Kind::Object(Body {
                    span: Span::new(start + 1, self.at - 1),
                    items,
                    comments: Vec::new(),
                })
            }
            _ => {
                let rest = &self.source[start..];
                let end = rest.find(|c: char| !c.is_ascii_alphanumeric() && !"+-.".contains(c));
                self.at += end.unwrap_or(rest.len());
                match &self.source[start..self.at] {
                    "true" => Kind::Bool(true),
                    "false" => Kind::Bool(false),
                    // 0.11 reads null as the empty string.
                    "null" => Kind::Text(TextBuilder::default().finish(Quoting::Quoted)),
                    "" => return Fault::at(start, "expected a JSON value here"),
                    digits => number::parse(digits, start)?,
                }
            }
        };
        Ok(Value {
            span: Span::new(start, self.at),
            kind,
        })
    }

    fn string(&mut self) -> Result<Text, Fault> {
        let start = self.at;
        self.expect(b'"')?;
        let mut builder = TextBuilder::default();
        loop {
            let rest = &self.source[self.at..];
            let plain = rest.find(['"', '\\', '\n']).unwrap_or(rest.len());
            builder.push(self.at, &rest[..plain]);
            self.at += plain;
            let length = match &rest.as_bytes()[plain..] {
                [b'"', ..] => break,
                // The first half of a surrogate pair, which is decoded together with the second.
                [
                    b'\\',
                    b'u',
                    b'd' | b'D',
                    b'8' | b'9' | b'a' | b'b' | b'A' | b'B',
                    ..,
                ] => 12,
                [b'\\', b'u', ..] => 6,
                [b'\\', ..] => 2,
                _ => return Fault::at(start, "this string has no closing quote"),
            };
            let escape = self.source.get(self.at..self.at + length).unwrap_or("\\");
            let Ok(decoded) = serde_json::from_str::<String>(&format!("\"{escape}\"")) else {
                return Fault::at(self.at, "this is not a JSON escape");
            };
            builder.push(self.at, decoded);
            self.at += length;
        }
        self.at += 1;
        Ok(builder.finish(Quoting::Quoted))
    }
}
