//! Converts hcl-edit's tree to ours.

use hcl::edit::Span as Spanned;
use hcl::edit::expr::{Expression, ForExpr, ObjectKey, Traversal, TraversalOperator};
use hcl::edit::structure;
use hcl::edit::template::{Directive, Element, Template};
use serde_json::Value;

use super::tree::{Attribute, Block, Body, Call, Expr, For, Kind, Name, TraversalStep};
use crate::syntax::Span;

pub(super) struct Lowering<'a> {
    text: &'a str,
    /// The copy of `text` that was parsed.
    masked: &'a str,
    /// Turns a span of `text` into a span of its file.
    in_file: &'a dyn Fn(Span) -> Span,
    /// The variables of the enclosing `for` expressions.
    bound: Vec<String>,
}

fn span(node: &impl Spanned) -> Span {
    node.span().map(Span::from).unwrap_or_default()
}

impl<'a> Lowering<'a> {
    pub fn new(text: &'a str, masked: &'a str, in_file: &'a dyn Fn(Span) -> Span) -> Self {
        Self {
            text,
            masked,
            in_file,
            bound: Vec::new(),
        }
    }

    pub fn body(&mut self, body: &structure::Body) -> Body {
        let attribute = |a: &structure::Attribute| Attribute {
            name: self.name(span(&a.key)),
            value: self.expr(&a.value),
        };
        let attributes = body.attributes().map(attribute).collect();
        Body {
            attributes,
            blocks: body.blocks().map(|block| self.block(block)).collect(),
        }
    }

    fn block(&mut self, block: &structure::Block) -> Block {
        let header_end = block.labels.last().map_or(span(&block.ident), span).end;
        let rest = Span::new(header_end, span(block).end);
        Block {
            kind: self.name(span(&block.ident)),
            labels: block
                .labels
                .iter()
                .map(|label| self.name(span(label)))
                .collect(),
            braces: Span::new(
                rest.start + rest.of(self.text).find('{').unwrap_or(0),
                rest.end,
            ),
            body: self.body(&block.body),
        }
    }

    fn name(&self, span: Span) -> Name {
        let quotes = usize::from(span.of(self.text).starts_with('"'));
        let span = Span::new(span.start + quotes, span.end - quotes);
        Name {
            text: span.of(self.text).to_owned(),
            span: (self.in_file)(span),
        }
    }

    fn all<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expression>) -> Vec<Expr> {
        exprs.into_iter().map(|expr| self.expr(expr)).collect()
    }

    fn expr(&mut self, expr: &Expression) -> Expr {
        let at = span(expr);
        let kind = match expr {
            Expression::Null(_) => Kind::Scalar(Value::Null),
            Expression::Bool(truth) => Kind::Scalar(Value::Bool(**truth)),
            Expression::Number(number) => {
                Kind::Scalar(number.to_string().parse().unwrap_or_default())
            }
            Expression::String(value) => Kind::Text(self.unmasked(at, value, |written| {
                let original = hcl::edit::parser::parse_expr(written).ok()?;
                original.as_str().map(str::to_owned)
            })),
            Expression::Array(elements) => Kind::List(self.all(elements.iter())),
            Expression::Object(entries) => Kind::Object(
                entries
                    .iter()
                    .map(|(key, value)| (self.key(key), self.expr(value.expr())))
                    .collect(),
            ),
            Expression::StringTemplate(template) => self.template(template.iter()),
            Expression::HeredocTemplate(heredoc) => self.template(heredoc.template.iter()),
            Expression::Parenthesis(inner) => Kind::Parenthesized(self.expr(inner.inner()).into()),
            Expression::Variable(name) if self.bound.iter().any(|bound| bound == name.as_str()) => {
                Kind::Bound(name.as_str().to_owned())
            }
            Expression::Variable(_) => Kind::Reference(self.name(at), Vec::new()),
            Expression::Conditional(c) => {
                Kind::Conditional(self.all([&c.cond_expr, &c.true_expr, &c.false_expr]))
            }
            Expression::FuncCall(call) => {
                let first = call.name.namespace.first().unwrap_or(&call.name.name);
                let name = self.name(span(first).to(span(&call.name.name)));
                Kind::Call(
                    Call {
                        name,
                        arguments: self.all(call.args.iter()),
                        expands: call.args.expand_final(),
                    }
                    .into(),
                )
            }
            Expression::Traversal(traversal) => self.traversal(traversal),
            Expression::UnaryOp(operation) => Kind::Operation(self.all([&operation.expr])),
            Expression::BinaryOp(operation) => {
                Kind::Operation(self.all([&operation.lhs_expr, &operation.rhs_expr]))
            }
            Expression::ForExpr(each) => self.for_expr(each),
        };
        Expr {
            span: (self.in_file)(at),
            kind,
        }
    }

    /// The parsed `value`, unless masking changed the text at `at`: then `decode` reads the original text.
    fn unmasked(&self, at: Span, value: &str, decode: impl Fn(&str) -> Option<String>) -> String {
        match at.of(self.text) {
            written if written == at.of(self.masked) => value.to_owned(),
            written => decode(written).unwrap_or_default(),
        }
    }

    fn key(&mut self, key: &ObjectKey) -> Expr {
        match key {
            ObjectKey::Expression(expr) => self.expr(expr),
            ObjectKey::Ident(ident) => {
                let Name { text, span } = self.name(span(ident));
                Expr {
                    span,
                    kind: Kind::Text(text),
                }
            }
        }
    }

    fn traversal(&mut self, traversal: &Traversal) -> Kind {
        let base = self.expr(&traversal.expr);
        let step = |operator: &hcl::edit::Decorated<TraversalOperator>| match operator.value() {
            TraversalOperator::GetAttr(ident) => TraversalStep::Attribute(self.name(span(ident))),
            TraversalOperator::LegacyIndex(index) => {
                TraversalStep::Attribute(self.name(span(index)))
            }
            TraversalOperator::Index(key) => TraversalStep::Index(self.expr(key)),
            TraversalOperator::AttrSplat(_) | TraversalOperator::FullSplat(_) => {
                TraversalStep::Splat
            }
        };
        let steps = traversal.operators.iter().map(step).collect();
        match base.kind {
            Kind::Reference(root, _) => Kind::Reference(root, steps),
            _ => Kind::Traversal(base.into(), steps),
        }
    }

    fn for_expr(&mut self, each: &ForExpr) -> Kind {
        let intro = &each.intro;
        self.scoped(
            intro.key_var.as_deref(),
            &intro.value_var,
            &intro.collection_expr,
            |this| {
                let others = each
                    .key_expr
                    .iter()
                    .chain(each.cond.iter().map(|cond| &cond.expr));
                (this.expr(&each.value_expr), this.all(others))
            },
        )
    }

    fn scoped(
        &mut self,
        key_name: Option<&hcl::edit::Ident>,
        value_name: &hcl::edit::Ident,
        collection: &Expression,
        inside: impl FnOnce(&mut Self) -> (Expr, Vec<Expr>),
    ) -> Kind {
        let collection = self.expr(collection);
        let outer = self.bound.len();
        if let Some(key_name) = key_name {
            self.bound.push(key_name.as_str().to_owned());
        }
        self.bound.push(value_name.as_str().to_owned());
        let (value, others) = inside(self);
        self.bound.truncate(outer);
        Kind::For(
            For {
                value_name: value_name.as_str().to_owned(),
                collection,
                value,
                others,
            }
            .into(),
        )
    }

    pub fn template<'e>(&mut self, elements: impl Iterator<Item = &'e Element>) -> Kind {
        Kind::Template(elements.map(|element| self.element(element)).collect())
    }

    fn nested(&mut self, template: &Template) -> Expr {
        Expr {
            span: (self.in_file)(span(template)),
            kind: self.template(template.iter()),
        }
    }

    fn element(&mut self, element: &Element) -> Expr {
        let kind = match element {
            Element::Interpolation(interpolation) => return self.expr(&interpolation.expr),
            Element::Literal(value) => {
                Kind::Text(self.unmasked(span(element), value, |text| Some(text.to_owned())))
            }
            Element::Directive(directive) => match &**directive {
                Directive::If(branch) => {
                    let mut parts = vec![
                        self.expr(&branch.if_expr.cond_expr),
                        self.nested(&branch.if_expr.template),
                    ];
                    if let Some(other) = &branch.else_expr {
                        parts.push(self.nested(&other.template));
                    }
                    Kind::Conditional(parts)
                }
                Directive::For(each) => {
                    let each = &each.for_expr;
                    self.scoped(
                        each.key_var.as_deref(),
                        &each.value_var,
                        &each.collection_expr,
                        |this| (this.nested(&each.template), Vec::new()),
                    )
                }
            },
        };
        Expr {
            span: (self.in_file)(span(element)),
            kind,
        }
    }
}
