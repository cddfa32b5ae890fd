//! An expression together with its file and its module.

use std::sync::LazyLock;

use regex::Regex;

use crate::config::Module;
use crate::propose::check::{Document, Fix};
use crate::secrets::pattern;
use crate::syntax::hcl2::{Body, Expr, Kind};
use crate::syntax::{Edit, Location, Span};

#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub module: &'a Module,
    /// A configuration file, or a template. The tree of a template's document is empty.
    pub document: &'a Document,
    pub expr: &'a Expr,
}

impl<'a> Place<'a> {
    /// Another expression of the same file.
    pub fn with(self, expr: &'a Expr) -> Self {
        Self { expr, ..self }
    }

    /// Tells it from every other expression that is loaded.
    pub fn id(self) -> *const Expr {
        self.expr
    }

    pub fn text(self) -> &'a str {
        self.document.text(self.expr.span)
    }

    pub fn location(self) -> Location {
        self.document.locate(self.expr.span)
    }

    pub fn children(self) -> Vec<Self> {
        let children = self.expr.children();
        children.into_iter().map(|child| self.with(child)).collect()
    }

    /// What is inside any parentheses, and any string that is one interpolation.
    pub fn inner(self) -> Self {
        match &self.expr.kind {
            Kind::Parenthesized(inner) => self.with(inner).inner(),
            Kind::Template(parts) if parts.len() == 1 && parts[0].as_text().is_none() => {
                self.with(&parts[0]).inner()
            }
            _ => self,
        }
    }

    /// The function that it calls. Its [`Self::children`] are then the arguments.
    pub fn function(self) -> Option<&'a str> {
        match &self.expr.kind {
            Kind::Call(call) => Some(&call.name.text),
            _ => None,
        }
    }

    /// Whether it is a call with `...` after the last argument.
    pub fn expands(self) -> bool {
        matches!(&self.expr.kind, Kind::Call(call) if call.expands)
    }

    /// The sign of an operation, such as `==`. Its [`Self::children`] are then the operands.
    pub fn operator(self) -> Option<&'a str> {
        static SIGN: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r"^(?:\s|\\[nrt]|#.*|//.*|/\*(?s:.*?)\*/)*([=!<>]=|&&|\|\||[-+*/%<>!])")
        });
        let Kind::Operation(operands) = &self.expr.kind else {
            return None;
        };
        let gap = match &operands[..] {
            [left, right] => left.span.end..right.span.start,
            _ => self.expr.span.start..operands.first()?.span.start,
        };
        let found = SIGN.captures(self.document.source.text.get(gap)?)?;
        Some(found.get(1)?.as_str())
    }

    /// Its value, if it is a literal number, with or without quotes.
    pub fn number(self) -> Option<f64> {
        let inner = self.inner();
        match &inner.expr.kind {
            Kind::Scalar(value) => value.as_f64(),
            Kind::Text(text) => text.parse().ok().filter(|number: &f64| number.is_finite()),
            Kind::Operation(operands) if operands.len() == 1 && inner.operator() == Some("-") => {
                Some(-inner.with(&operands[0]).number()?)
            }
            _ => None,
        }
    }

    /// The edits that put text before and after it.
    pub fn wrapped(self, before: &str, after: &str) -> Vec<Edit> {
        let Span { start, end } = self.expr.span;
        vec![Edit::insert(start, before), Edit::insert(end, after)]
    }

    /// `text` in quotes, as an expression of its file has to spell them.
    pub fn quoted(self, text: &str) -> String {
        if self.document.is_json() {
            format!("\\\"{text}\\\"")
        } else {
            format!("\"{text}\"")
        }
    }

    /// The edits, with a comment above the argument that holds the expression. JSON and templates take none.
    pub fn explained(self, mut edits: Vec<Edit>, comment: &str) -> Fix {
        let document = self.document;
        if !document.is_json() {
            for start in entry_starts(&document.body, self.expr.span)
                .into_iter()
                .rev()
            {
                let indent = document.indent(start);
                let line = start.saturating_sub(indent.len());
                let before = document.source.text.get(..line).unwrap_or_default();
                if before.ends_with('\n') && document.text(Span::new(line, start)) == indent {
                    let line_end = document.source.line_end();
                    edits.insert(
                        0,
                        Edit::insert(line, format!("{indent}# {comment}{line_end}")),
                    );
                    break;
                }
            }
        }
        Fix::edits(document, edits)
    }
}

/// The starts of the argument and of the objects' entries that hold `span`, outer ones first.
fn entry_starts(body: &Body, span: Span) -> Vec<usize> {
    if let Some(block) = body.blocks.iter().find(|block| block.braces.contains(span)) {
        return entry_starts(&block.body, span);
    }
    let mut attributes = body.attributes.iter();
    let Some(argument) = attributes.find(|argument| argument.value.span.contains(span)) else {
        return Vec::new();
    };
    let mut starts = vec![argument.name.span.start];
    let mut outer = Some(&argument.value);
    while let Some(expr) = outer
        && expr.span != span
        && !matches!(expr.kind, Kind::Template(_))
    {
        let entry = expr
            .entries()
            .iter()
            .find(|(_, value)| value.span.contains(span));
        starts.extend(entry.map(|(key, _)| key.span.start));
        outer = expr
            .children()
            .into_iter()
            .find(|child| child.span.contains(span));
    }
    starts
}
