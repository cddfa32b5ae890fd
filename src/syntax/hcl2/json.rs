//! The JSON form. Only Terraform's own block types are told from arguments; a provider's stay objects.

use super::{Attribute, Block, Body, Expr, Kind, Name};
use crate::syntax::Span;
use crate::syntax::hcl1::{self, Key, Value};

pub(super) fn lower(file: &hcl1::Body) -> Body {
    body(file, "", true)
}

/// How many labels a block of type `kind` takes inside one of type `parent`.
fn label_count(parent: &str, kind: &str) -> Option<usize> {
    match (parent, kind) {
        ("", "resource" | "data") => Some(2),
        ("", "module" | "variable" | "output" | "provider")
        | ("terraform", "backend")
        | ("resource", "provisioner") => Some(1),
        ("", "locals" | "terraform" | "moved")
        | ("terraform", "required_providers" | "cloud")
        | ("resource" | "data", "lifecycle")
        | ("resource" | "provisioner", "connection") => Some(0),
        _ => None,
    }
}

fn body(source: &hcl1::Body, parent: &str, interpolates: bool) -> Body {
    let mut lowered = Body::default();
    for item in source.items.iter().filter(|item| item.key.name != "//") {
        let kind = item.key.name.as_str();
        let Some(labels) = label_count(parent, kind) else {
            lowered.attributes.push(Attribute {
                name: name(&item.key),
                value: expr(&item.value, interpolates),
            });
            continue;
        };
        lowered
            .blocks
            .extend(item.blocks(labels).into_iter().map(|block| Block {
                kind: name(&item.key),
                labels: block.labels.into_iter().map(name).collect(),
                braces: Span::new(block.body.span.start - 1, block.body.span.end + 1),
                body: body(
                    block.body,
                    kind,
                    interpolates && !matches!(kind, "variable" | "terraform"),
                ),
            }));
    }
    lowered
}

fn name(key: &Key) -> Name {
    Name {
        text: key.name.clone(),
        span: Span::new(key.span.start + 1, key.span.end - 1),
    }
}

fn expr(value: &Value, interpolates: bool) -> Expr {
    let kind = match &value.kind {
        hcl1::Kind::Bool(truth) => Kind::Scalar((*truth).into()),
        hcl1::Kind::Int(number) => Kind::Scalar((*number).into()),
        hcl1::Kind::Float(number) => Kind::Scalar((*number).into()),
        hcl1::Kind::Text(text) => {
            let template = || super::template(&text.value, &|span| text.in_file(span)).ok();
            let parsed = (interpolates && is_template(&text.value))
                .then(template)
                .flatten();
            parsed.map_or_else(|| Kind::Text(text.value.clone()), |template| template.kind)
        }
        hcl1::Kind::List(values) => Kind::List(
            values
                .iter()
                .map(|value| expr(value, interpolates))
                .collect(),
        ),
        hcl1::Kind::Object(object) => Kind::Object(
            object
                .items
                .iter()
                .map(|item| {
                    (
                        key(&item.key, interpolates),
                        expr(&item.value, interpolates),
                    )
                })
                .collect(),
        ),
    };
    Expr {
        span: value.span,
        kind,
    }
}

fn key(key: &Key, interpolates: bool) -> Expr {
    let inside = name(key).span;
    // Without escapes, offsets in the key are offsets in the file.
    let is_plain = inside.end - inside.start == key.name.len();
    let shift = |span: Span| Span::new(inside.start + span.start, inside.start + span.end);
    let parsed = (interpolates && is_plain && is_template(&key.name))
        .then(|| super::template(&key.name, &shift));
    let kind = parsed
        .and_then(Result::ok)
        .map_or_else(|| Kind::Text(key.name.clone()), |template| template.kind);
    Expr {
        span: key.span,
        kind,
    }
}

fn is_template(text: &str) -> bool {
    text.contains("${") || text.contains("%{")
}
