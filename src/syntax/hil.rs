//! HIL, the language between `${` and `}` in 0.11.

use strum::VariantArray;

use super::Span;
use super::fault::{Fault, MAX_NESTING};

/// How many operators one interpolation may hold; each can add a level to the tree.
const MAX_OPERATORS: usize = 256;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Template {
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    /// Text with its escapes resolved.
    Literal(String),
    Interpolation(Expr),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Bool(bool),
    Int(i64),
    Float(f64),
    Quoted(Template),
    /// A dotted name such as `aws_instance.web.*.id`, which HIL reads as one word.
    Name(String),
    /// A name and the key in brackets after it.
    Index(Box<Expr>, Box<Expr>),
    Call(String, Vec<Expr>),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    Conditional(Box<[Expr; 3]>),
    Parenthesized(Box<Expr>),
}

/// The parser tries them in this order, so `<=` must come before `<`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub enum Operator {
    Or,
    And,
    Equal,
    NotEqual,
    AtMost,
    AtLeast,
    Less,
    Greater,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Operator {
    pub fn sign(self) -> &'static str {
        match self {
            Self::Or => "||",
            Self::And => "&&",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::AtMost => "<=",
            Self::AtLeast => ">=",
            Self::Less => "<",
            Self::Greater => ">",
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "%",
        }
    }

    /// Higher binds tighter. The order is the same in 0.12.
    pub fn precedence(self) -> u8 {
        match self {
            Self::Or => 1,
            Self::And => 2,
            Self::Equal | Self::NotEqual => 3,
            Self::AtMost | Self::AtLeast | Self::Less | Self::Greater => 4,
            Self::Add | Self::Subtract => 5,
            Self::Multiply | Self::Divide | Self::Remainder => 6,
        }
    }

    /// The operator that `text` starts with.
    fn at_start_of(text: &str) -> Option<Self> {
        let mut operators = Self::VARIANTS.iter().copied();
        operators.find(|operator| text.starts_with(operator.sign()))
    }
}

impl Template {
    /// The expression, if the template is one interpolation and nothing else.
    pub fn sole(&self) -> Option<&Expr> {
        if let [Part::Interpolation(expr)] = self.parts.as_slice() {
            Some(expr)
        } else {
            None
        }
    }

    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.parts.iter().filter_map(|part| match part {
            Part::Interpolation(expr) => Some(expr),
            Part::Literal(_) => None,
        })
    }

    /// Visits every expression, outer ones first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        for expr in self.expressions() {
            expr.walk(visit);
        }
    }
}

impl Expr {
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        match &self.kind {
            ExprKind::Quoted(template) => template.walk(visit),
            ExprKind::Index(left, right) | ExprKind::Binary(_, left, right) => {
                left.walk(visit);
                right.walk(visit);
            }
            ExprKind::Call(_, arguments) => {
                for argument in arguments {
                    argument.walk(visit);
                }
            }
            ExprKind::Conditional(parts) => {
                for part in parts.iter() {
                    part.walk(visit);
                }
            }
            ExprKind::Negate(inner) | ExprKind::Not(inner) | ExprKind::Parenthesized(inner) => {
                inner.walk(visit)
            }
            ExprKind::Bool(_) | ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::Name(_) => {}
        }
    }
}

pub fn parse(text: &str) -> Result<Template, Fault> {
    Parser {
        text,
        at: 0,
        depth: 0,
        operators: 0,
    }
    .template(false)
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    operators: usize,
}

impl<'a> Parser<'a> {
    /// Skips blanks, and gives the text that is left.
    fn rest(&mut self) -> &'a str {
        let rest = self.text[self.at..].trim_start_matches([' ', '\t', '\r', '\n']);
        self.at = self.text.len() - rest.len();
        rest
    }

    fn eat(&mut self, sign: char) -> bool {
        let before = self.at;
        let found = self.rest().starts_with(sign);
        self.at = if found { self.at + 1 } else { before };
        found
    }

    fn expect(&mut self, sign: char) -> Result<(), Fault> {
        self.rest();
        if self.eat(sign) {
            Ok(())
        } else {
            Fault::at(self.at, format!("expected {sign} in this interpolation"))
        }
    }

    fn template(&mut self, quoted: bool) -> Result<Template, Fault> {
        let start = self.at;
        let mut parts = Vec::new();
        let mut literal = String::new();
        loop {
            let rest = &self.text[self.at..];
            let plain = rest
                .find(|c| c == '$' || quoted && matches!(c, '"' | '\\'))
                .unwrap_or(rest.len());
            literal.push_str(&rest[..plain]);
            self.at += plain;
            let (character, length) = match &rest.as_bytes()[plain..] {
                [b'$', b'{', ..] => {
                    if !literal.is_empty() {
                        parts.push(Part::Literal(std::mem::take(&mut literal)));
                    }
                    self.at += 2;
                    // The limit on operators holds for each outermost interpolation.
                    if !quoted {
                        self.operators = 0;
                    }
                    parts.push(Part::Interpolation(self.expression()?));
                    self.expect('}')?;
                    continue;
                }
                [b'$', b'$', ..] => ('$', 2),
                [b'$', ..] => ('$', 1),
                [b'\\', b'n', ..] => ('\n', 2),
                [b'\\', escaped @ (b'"' | b'\\'), ..] => (char::from(*escaped), 2),
                [b'\\', ..] => {
                    return Fault::at(self.at, r#"inside ${…}, 0.11 knows only \n, \" and \\"#);
                }
                [] if quoted => return Fault::at(start, "this string has no closing quote"),
                _ => break,
            };
            literal.push(character);
            self.at += length;
        }
        if quoted {
            self.at += 1;
        }
        if !literal.is_empty() {
            parts.push(Part::Literal(literal));
        }
        parts.shrink_to_fit();
        Ok(Template { parts })
    }

    fn nested(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Result<Expr, Fault>,
    ) -> Result<Expr, Fault> {
        if self.depth >= MAX_NESTING {
            return Fault::too_deep(self.at);
        }
        self.depth += 1;
        let expr = parse(self);
        self.depth -= 1;
        expr
    }

    fn expression(&mut self) -> Result<Expr, Fault> {
        self.nested(|parser| {
            let condition = parser.binary(1)?;
            if !parser.eat('?') {
                return Ok(condition);
            }
            let yes = parser.expression()?;
            parser.expect(':')?;
            let no = parser.expression()?;
            let span = condition.span.to(no.span);
            Ok(Expr {
                span,
                kind: ExprKind::Conditional(Box::new([condition, yes, no])),
            })
        })
    }

    fn binary(&mut self, min_precedence: u8) -> Result<Expr, Fault> {
        let mut left = self.term()?;
        loop {
            let operator = match Operator::at_start_of(self.rest()) {
                Some(operator) if operator.precedence() >= min_precedence => operator,
                _ => return Ok(left),
            };
            self.operators += 1;
            if self.operators > MAX_OPERATORS {
                return Fault::at(
                    self.at,
                    format!("this interpolation has over {MAX_OPERATORS} operators"),
                );
            }
            self.at += operator.sign().len();
            let right = self.binary(operator.precedence() + 1)?;
            let span = left.span.to(right.span);
            left = Expr {
                span,
                kind: ExprKind::Binary(operator, Box::new(left), Box::new(right)),
            };
        }
    }

    fn term(&mut self) -> Result<Expr, Fault> {
        let rest = self.rest();
        let start = self.at;
        let kind = if self.eat('(') {
            let inner = self.expression()?;
            self.expect(')')?;
            ExprKind::Parenthesized(Box::new(inner))
        } else if self.eat('"') {
            ExprKind::Quoted(self.template(true)?)
        } else if self.eat('-') {
            ExprKind::Negate(Box::new(self.nested(Self::term)?))
        } else if self.eat('!') {
            ExprKind::Not(Box::new(self.nested(Self::term)?))
        } else if rest.starts_with(|c: char| c.is_ascii_digit()) {
            self.number(rest)?
        } else if rest.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            self.named(rest)?
        } else {
            return Fault::at(start, "expected an expression in this interpolation");
        };
        Ok(Expr {
            span: Span::new(start, self.at),
            kind,
        })
    }

    fn number(&mut self, rest: &str) -> Result<ExprKind, Fault> {
        let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
        let whole = digits(rest);
        let fraction = rest[whole..].strip_prefix('.').map_or(0, digits);
        let length = if fraction > 0 {
            whole + 1 + fraction
        } else {
            whole
        };
        let text = &rest[..length];
        let kind = if fraction > 0 {
            text.parse().ok().map(ExprKind::Float)
        } else {
            text.parse().ok().map(ExprKind::Int)
        };
        let Some(kind) = kind else {
            return Fault::at(self.at, "this number is too large");
        };
        self.at += text.len();
        Ok(kind)
    }

    fn named(&mut self, rest: &str) -> Result<ExprKind, Fault> {
        let mut previous = ' ';
        let end = rest.find(|c: char| {
            let inside =
                c.is_alphanumeric() || matches!(c, '_' | '-' | '.') || (previous, c) == ('.', '*');
            previous = c;
            !inside
        });
        let name = &rest[..end.unwrap_or(rest.len())];
        let span = Span::new(self.at, self.at + name.len());
        self.at = span.end;
        if let Ok(truth) = name.parse() {
            return Ok(ExprKind::Bool(truth));
        }
        if self.eat('(') {
            let mut arguments = Vec::new();
            while !self.rest().starts_with(')') {
                arguments.push(self.expression()?);
                if !self.eat(',') {
                    break;
                }
            }
            self.expect(')')?;
            return Ok(ExprKind::Call(name.to_owned(), arguments));
        }
        let kind = ExprKind::Name(name.to_owned());
        if !self.eat('[') {
            return Ok(kind);
        }
        let key = self.expression()?;
        self.expect(']')?;
        Ok(ExprKind::Index(
            Box::new(Expr { span, kind }),
            Box::new(key),
        ))
    }
}
