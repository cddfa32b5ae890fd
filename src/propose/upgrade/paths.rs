//! Finds what a block has written at a path such as `rule.filter.prefix`, through `dynamic` blocks too.

use crate::syntax::Span;
use crate::syntax::hcl2::{Attribute, Block, Body, Expr, Name, TraversalStep};

/// A nested block, whether it is written plainly or as a `dynamic` one.
#[derive(Clone, Copy)]
pub struct Nested<'a> {
    pub whole: &'a Block,
    pub name: &'a Name,
    /// The block that has its arguments.
    pub content: &'a Block,
    /// Of a `dynamic` block.
    pub for_each: Option<&'a Expr>,
}

impl<'a> Nested<'a> {
    pub fn of(whole: &'a Block) -> Self {
        match (whole.labels.first(), whole.body.blocks("content").next()) {
            (Some(name), Some(content)) if whole.kind.text == "dynamic" => Self {
                whole,
                name,
                content,
                for_each: whole.body.get("for_each"),
            },
            _ => Self {
                whole,
                name: &whole.kind,
                content: whole,
                for_each: None,
            },
        }
    }

    /// The name by which the content of a `dynamic` block reads its element.
    pub fn iterator(&self) -> String {
        self.whole
            .body
            .get("iterator")
            .map_or(self.name.text.clone(), Expr::dotted)
    }
}

/// The nested blocks of this name.
pub fn nested<'a>(body: &'a Body, name: &str) -> Vec<Nested<'a>> {
    let all = body.blocks.iter().map(Nested::of);
    all.filter(|nested| nested.name.text == name).collect()
}

/// The blocks that have the arguments at `path`. An empty path gives `block` itself.
pub fn blocks_at<'a>(block: &'a Block, path: &[&str]) -> Vec<&'a Block> {
    let Some((first, rest)) = path.split_first() else {
        return vec![block];
    };
    let inner = nested(&block.body, first).into_iter();
    inner
        .flat_map(|nested| blocks_at(nested.content, rest))
        .collect()
}

/// The arguments at a dotted path.
pub fn arguments_at<'a>(block: &'a Block, path: &str) -> Vec<&'a Attribute> {
    let (parents, name) = parent_and_name(path);
    blocks_at(block, &parents)
        .into_iter()
        .filter_map(|block| block.body.attribute(name))
        .collect()
}

/// The steps of a path before its last, and the last.
pub fn parent_and_name(path: &str) -> (Vec<&str>, &str) {
    let mut steps: Vec<&str> = path.split('.').collect();
    let name = steps.pop().unwrap_or_default();
    (steps, name)
}

pub fn has(body: &Body, name: &str) -> bool {
    body.get(name).is_some() || !nested(body, name).is_empty()
}

/// The place of the last name of `path`, wherever it is written. JSON has nested blocks as objects.
pub fn written(body: &Body, path: &str) -> Vec<Span> {
    let (first, rest) = split_first(path);
    let mut found = Vec::new();
    if let Some(attribute) = body.attribute(first) {
        match rest {
            Some(rest) => written_in_value(&attribute.value, rest, &mut found),
            None => found.push(attribute.name.span),
        }
    }
    for inner in nested(body, first) {
        match rest {
            Some(rest) => found.extend(written(&inner.content.body, rest)),
            None => found.push(inner.name.span),
        }
    }
    found
}

/// Whether the block that would have `path` is there, and does not have it.
pub fn is_left_out(body: &Body, path: &str) -> bool {
    let is_written = |path: &str| !written(body, path).is_empty();
    !is_written(path)
        && path
            .rsplit_once('.')
            .is_none_or(|(parent, _)| is_written(parent))
}

fn written_in_value(value: &Expr, path: &str, found: &mut Vec<Span>) {
    let (first, rest) = split_first(path);
    for (key, value) in value.elements().iter().flat_map(Expr::entries) {
        match rest {
            _ if key.as_text() != Some(first) => {}
            Some(rest) => written_in_value(value, rest, found),
            None => found.push(key.span),
        }
    }
}

fn split_first(path: &str) -> (&str, Option<&str>) {
    path.split_once('.')
        .map_or((path, None), |(first, rest)| (first, Some(rest)))
}

/// The names among a traversal's steps, without the indexes that are written as `.0`.
pub fn names_in(steps: &[TraversalStep]) -> impl Iterator<Item = &Name> {
    steps
        .iter()
        .filter_map(TraversalStep::name)
        .filter(|name| name.text.parse::<u64>().is_err())
}
