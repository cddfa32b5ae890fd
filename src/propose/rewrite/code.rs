//! Expressions in 0.12's syntax, each with what is known of its value.

use std::fmt::Write;

use super::shape::{Old, Scalar, Shape, Traits};
use crate::syntax::hil::Operator;
use crate::syntax::is_identifier;
use crate::version::Release;

/// How tightly an expression holds together. The binary operators lie between these.
const CONDITIONAL: u8 = 0;
const UNARY: u8 = 7;
const TERM: u8 = 8;

#[derive(Clone, Debug)]
pub struct Code {
    /// Ends in a line feed if it is a heredoc.
    pub text: String,
    binding: u8,
    pub shape: Shape,
    /// Of a literal, its text in 0.11.
    pub constant: Option<String>,
    /// Of a string, its parts.
    pub pieces: Option<Vec<Piece>>,
}

#[derive(Clone, Debug)]
pub enum Piece {
    Literal(String),
    Interpolation(String),
}

impl Code {
    pub fn term(text: impl Into<String>, shape: Shape) -> Self {
        Self {
            text: text.into(),
            binding: TERM,
            shape,
            constant: None,
            pieces: None,
        }
    }

    pub fn call<'a>(
        function: &str,
        arguments: impl IntoIterator<Item = &'a Self>,
        shape: Shape,
    ) -> Self {
        let arguments: Vec<&str> = arguments
            .into_iter()
            .map(|argument| argument.text.as_str())
            .collect();
        Self::term(format!("{function}({})", arguments.join(", ")), shape)
    }

    pub fn string(text: &str) -> Self {
        Self::template(vec![Piece::Literal(text.to_owned())], Traits::of_text(text))
    }

    pub fn template(pieces: Vec<Piece>, traits: Traits) -> Self {
        let constant = match pieces.as_slice() {
            [] => Some(String::new()),
            [Piece::Literal(text)] => Some(text.clone()),
            _ => None,
        };
        let code = Self::term(quoted(&pieces), Shape::scalar(Old::Text, traits));
        Self {
            constant,
            pieces: Some(pieces),
            ..code
        }
    }

    pub fn int(number: i64) -> Self {
        Self::number(number.to_string(), Old::Int, number as f64)
    }

    pub fn float(number: f64) -> Self {
        Self::number(number.to_string(), Old::Float, number)
    }

    fn number(text: String, old: Old, number: f64) -> Self {
        let code = Self::term(&text, Shape::scalar(old, Traits::of_number(number)));
        Self {
            constant: Some(text),
            binding: if number < 0.0 { UNARY } else { TERM },
            ..code
        }
    }

    pub fn bool(truth: bool) -> Self {
        Self {
            constant: Some(truth.to_string()),
            ..Self::term(truth.to_string(), bool_shape())
        }
    }

    /// A bare `true` or `false` in HCL, which 0.11 stored as "1" or "0".
    pub fn flag(truth: bool) -> Self {
        let code = Self::term(truth.to_string(), Shape::scalar(Old::Text, Traits::FLAG));
        Self {
            constant: Some(u8::from(truth).to_string()),
            ..code
        }
    }

    pub fn binary(operator: Operator, left: &Self, right: &Self, shape: Shape) -> Self {
        let binding = operator.precedence();
        let text = format!(
            "{} {} {}",
            left.binding_at(binding),
            operator.sign(),
            right.binding_at(binding + 1)
        );
        Self {
            binding,
            ..Self::term(text, shape)
        }
    }

    /// Negated, with the blank that `terraform fmt` wants there before 0.14.
    pub fn not(&self, target: Release) -> Self {
        let sign = if target <= Release::V0_13 { "! " } else { "!" };
        Self {
            binding: UNARY,
            ..Self::term(format!("{sign}{}", self.binding_at(TERM)), bool_shape())
        }
    }

    pub fn conditional(condition: &Self, yes: &Self, no: &Self, shape: Shape) -> Self {
        let inner = |code: &Self| code.binding_at(CONDITIONAL + 1);
        let text = format!("{} ? {} : {}", inner(condition), inner(yes), no.text);
        Self {
            binding: CONDITIONAL,
            ..Self::term(text, shape)
        }
    }

    /// In parentheses, unless it needs none anywhere.
    pub fn grouped(self) -> Self {
        Self {
            text: self.binding_at(TERM),
            binding: TERM,
            ..self
        }
    }

    pub fn is_term(&self) -> bool {
        self.binding == TERM
    }

    /// Followed by an index or an attribute.
    pub fn then(&self, step: &str, shape: Shape) -> Self {
        Self::term(self.binding_at(TERM) + step, shape)
    }

    fn binding_at(&self, least: u8) -> String {
        if self.binding < least {
            format!("({})", self.text)
        } else {
            self.text.clone()
        }
    }

    pub fn scalar(&self) -> Scalar {
        self.shape.to_scalar()
    }

    pub fn traits(&self) -> Traits {
        self.scalar().traits
    }

    pub fn old(&self) -> Old {
        self.scalar().old
    }

    /// The same expression, which 0.11 takes for another type.
    pub fn taken_for(self, old: Old) -> Self {
        Self {
            shape: Shape::Scalar(Scalar {
                old,
                ..self.scalar()
            }),
            ..self
        }
    }

    /// The same expression after 0.11 has made it text, as it does with all that is not a list or map.
    pub fn printed(self) -> Self {
        if matches!(self.shape, Shape::Scalar(_)) {
            self.taken_for(Old::Text)
        } else {
            self
        }
    }

    /// As the key of an object.
    pub fn as_key(&self) -> String {
        if self.pieces.is_some() {
            self.text.clone()
        } else {
            format!("({})", self.text)
        }
    }

    pub fn with_shape(self, shape: Shape) -> Self {
        Self { shape, ..self }
    }

    /// As the body of a template in which backslashes mean nothing: a JSON string or a template file.
    pub fn unquoted(&self) -> String {
        match &self.pieces {
            Some(pieces) => unquoted(pieces),
            None => format!("${{{}}}", self.text),
        }
    }
}

pub fn bool_shape() -> Shape {
    Shape::scalar(Old::Bool, Traits::BOOL)
}

/// A key of an object, bare where 0.12 reads that as the same string.
pub fn object_key(name: &str, quoted: bool) -> String {
    let is_bare =
        !quoted && is_identifier(name) && !matches!(name, "for" | "null" | "true" | "false");
    if is_bare {
        name.to_owned()
    } else {
        Code::string(name).text
    }
}

/// `.name`, or an index where that is no identifier.
pub fn attribute_step(name: &str) -> String {
    if is_identifier(name) {
        format!(".{name}")
    } else {
        format!("[{}]", Code::string(name).text)
    }
}

pub fn unquoted(pieces: &[Piece]) -> String {
    let mut out = String::new();
    write_template(pieces, &mut out, |out, text| out.push_str(text));
    out
}

fn quoted(pieces: &[Piece]) -> String {
    let mut out = String::from('"');
    write_template(pieces, &mut out, |out, text| {
        for character in text.chars() {
            match character {
                '"' | '\\' => out.extend(['\\', character]),
                '\n' => out.push_str("\\n"),
                '\r' => out.push_str("\\r"),
                '\t' => out.push_str("\\t"),
                _ if character.is_control() => drop(write!(out, "\\u{:04x}", u32::from(character))),
                _ => out.push(character),
            }
        }
    });
    out + "\""
}

fn write_template(pieces: &[Piece], out: &mut String, push: impl Fn(&mut String, &str)) {
    for (position, piece) in pieces.iter().enumerate() {
        match piece {
            // `terraform fmt` takes a leading minus sign for a subtraction.
            Piece::Interpolation(text) if text.starts_with('-') => {
                out.extend(["${- ", &text[1..], "}"])
            }
            Piece::Interpolation(text) => out.extend(["${", text, "}"]),
            Piece::Literal(text) => {
                // A dollar sign before an interpolation would escape it.
                let kept = if position + 1 < pieces.len() {
                    text.trim_end_matches('$')
                } else {
                    text
                };
                if kept.contains('{') {
                    push(out, &kept.replace("${", "$${").replace("%{", "%%{"));
                } else {
                    push(out, kept);
                }
                if kept.len() < text.len() {
                    out.extend(["${\"", &text[kept.len()..], "\"}"]);
                }
            }
        }
    }
}
