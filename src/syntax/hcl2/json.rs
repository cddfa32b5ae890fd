//! The JSON form. Only Terraform's own block types are read as blocks; a provider's blocks stay objects.

use super::template;
use super::tree::{Attribute, Block, Body, Expr, Kind, Name};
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
        let interpolates_inside = interpolates && !matches!(kind, "variable" | "terraform");
        for block in item.blocks(labels) {
            lowered.blocks.push(Block {
                kind: name(&item.key),
                labels: block.labels.into_iter().map(name).collect(),
                braces: Span::new(block.body.span.start - 1, block.body.span.end + 1),
                body: body(block.body, kind, interpolates_inside),
            });
        }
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
        hcl1::Kind::Text(text) => string(&text.value, interpolates, &|span| text.in_file(span)),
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
    Expr {
        span: key.span,
        kind: string(&key.name, interpolates && is_plain, &shift),
    }
}

/// A template if `text` may be one and parses as one; otherwise plain text.
fn string(text: &str, interpolates: bool, in_file: &dyn Fn(Span) -> Span) -> Kind {
    if interpolates
        && (text.contains("${") || text.contains("%{"))
        && let Ok(template) = template::parse(text, in_file)
    {
        return template.kind;
    }
    Kind::Text(text.to_owned())
}
