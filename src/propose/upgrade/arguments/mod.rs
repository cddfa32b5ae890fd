//! The catalogue's changes of arguments and nested blocks, each as edits of one block.

mod ignore_changes;
mod layout;
mod rename;

use std::collections::{BTreeMap, HashSet};

use super::expression::{converted, edited_part, is_filled_text, mentions, operand, substitute};
use super::paths::{Nested, blocks_at, has, nested, parent_and_name};
use super::snippet::Snippet;
use crate::propose::check::{Document, indented};
use crate::propose::providers::changes::{Change, ToBlock};
use crate::syntax::hcl2::{Attribute, Block, Expr, Kind};
use crate::syntax::{Edit, Span};

/// Makes changes to one block.
pub struct Editor<'a> {
    pub snippet: &'a Snippet,
    /// The references, such as `var.name`, whose value may be null.
    pub nullable: &'a HashSet<String>,
}

impl Editor<'_> {
    /// No edits where the block does not have what changes, and `None` where it has it in a form that is not handled.
    pub fn edits(&self, change: &Change) -> Option<Vec<Edit>> {
        let mut edits = Vec::new();
        if let Change::RenameArgument(rename) = change {
            return self.rename(rename);
        }
        for path in change.paths() {
            let (parents, name) = parent_and_name(path);
            for block in blocks_at(self.snippet.block(), &parents) {
                edits.extend(self.edits_in(block, name, change)?);
            }
            match change {
                Change::RemoveArgument { only, .. } if only.is_empty() || !edits.is_empty() => {
                    edits.extend(self.ignore_instead(path, None));
                }
                Change::ArgumentToBlock(to) | Change::ListToBlocks(to) if to.block != name => {
                    let new = [&parents[..], &[&*to.block]].concat().join(".");
                    edits.extend(self.ignore_instead(path, Some(&new)));
                }
                _ => {}
            }
        }
        Some(edits)
    }

    fn edits_in(&self, block: &Block, name: &str, change: &Change) -> Option<Vec<Edit>> {
        let (document, body) = (self.document(), &block.body);
        Some(match (change, body.attribute(name)) {
            (Change::RemoveArgument { only, .. }, Some(argument)) => {
                let is_harmless =
                    only.is_empty() || only.iter().any(|value| value == self.text(&argument.value));
                Vec::from_iter(is_harmless.then(|| document.remove_from(block, argument)))
            }
            (Change::RemoveArgument { only, .. }, None) if only.is_empty() => self.remove_all(
                nested(body, name)
                    .iter()
                    .map(|inner| inner.whole.span())
                    .collect(),
            ),
            (
                Change::ConvertArgument {
                    value, literals, ..
                },
                Some(argument),
            ) => {
                let new = self.new_value(&argument.value, value.as_deref(), literals);
                Vec::from_iter(
                    (new != self.text(&argument.value))
                        .then(|| Edit::replace(argument.value.span, new)),
                )
            }
            (Change::KeepDefault { value, beside, .. }, None)
                if !has(body, name) && beside.iter().all(|other| has(body, other)) =>
            {
                self.add_argument(block, &format!("{name} = {value}"))
            }
            (Change::RequireBlock { .. }, None) if !has(body, name) => {
                document.add_lines(block.braces, &[String::new(), format!("{name} {{}}")])
            }
            (Change::ArgumentToBlock(to), Some(argument))
                if to.optional && ["\"\"", "null"].contains(&self.text(&argument.value)) =>
            {
                vec![document.remove_from(block, argument)]
            }
            // The order of blocks may count, so a further one goes after the others.
            (Change::ArgumentToBlock(to), Some(argument))
                if let Some(last) = nested(body, &to.block).pop()
                    && last.whole.span().start > argument.span().start =>
            {
                let margin = document.indent(last.whole.span().start);
                let lines: String = self
                    .to_block(argument, to)
                    .iter()
                    .map(|line| format!("\n{margin}{line}"))
                    .collect();
                vec![
                    document.remove(argument.span()),
                    Edit::insert(last.whole.span().end, format!("\n{lines}")),
                ]
            }
            (Change::ArgumentToBlock(to), Some(argument)) => {
                vec![self.replace(argument.span(), &self.to_block(argument, to))]
            }
            (Change::ListToBlocks(to), Some(argument)) => {
                let lines = self.to_blocks(argument, to);
                vec![if lines.is_empty() {
                    document.remove_from(block, argument)
                } else {
                    self.replace(argument.span(), &lines)
                }]
            }
            (Change::BlockToMap { .. }, None) => match &nested(body, name)[..] {
                [] => Vec::new(),
                [only] if only.content.body.blocks.is_empty() => {
                    let map = self.lifted(only, only.content.braces)?;
                    vec![Edit::replace(only.whole.span(), format!("{name} = {map}"))]
                }
                _ => return None,
            },
            _ => Vec::new(),
        })
    }

    /// The value that the text at `span` has in a block that stands at most once. Null if a `dynamic` one is absent.
    fn lifted(&self, inner: &Nested, span: Span) -> Option<String> {
        let source = self.snippet.text();
        let Some(for_each) = inner.for_each else {
            return Some(span.of(source).to_owned());
        };
        let text = with_element(source, inner, span, "item")?;
        Some(format!(
            "one([for item in {} : {text}])",
            self.text(for_each)
        ))
    }

    fn to_block(&self, argument: &Attribute, to: &ToBlock) -> Vec<String> {
        let lines = self.body_lines(to, self.text(&argument.value));
        let condition = match (&to.when, &argument.value.kind) {
            (_, Kind::Scalar(_) | Kind::Text(_)) => None,
            (Some(when), _) => Some(converted(when, self.text(&argument.value), true)),
            (None, _) => self.is_given(&argument.value).filter(|_| to.optional),
        };
        match condition {
            Some(condition) => dynamic_lines(&to.block, &format!("{condition} ? [1] : []"), lines),
            None => block_lines(&to.block, lines),
        }
    }

    fn to_blocks(&self, argument: &Attribute, to: &ToBlock) -> Vec<String> {
        let list = &argument.value;
        let has_comments = ["#", "//", "/*"]
            .iter()
            .any(|mark| self.text(list).contains(mark));
        if let Kind::List(elements) = &list.kind
            && !has_comments
            && elements
                .iter()
                .all(|element| !element.entries().is_empty() || element.as_text().is_some())
        {
            let block =
                |element: &Expr| block_lines(&to.block, self.body_lines(to, self.text(element)));
            return elements
                .iter()
                .map(block)
                .collect::<Vec<_>>()
                .join(&String::new());
        }
        let mut for_each = self.text(list).to_owned();
        if self.may_be_null(list) {
            for_each = format!("{0} == null ? [] : {0}", operand(&for_each));
        }
        dynamic_lines(
            &to.block,
            &for_each,
            self.body_lines(to, &format!("{}.value", to.block)),
        )
    }

    fn body_lines(&self, to: &ToBlock, value: &str) -> Vec<String> {
        let width = to.body.keys().map(String::len).max().unwrap_or(0);
        let values = to
            .body
            .iter()
            .map(|(name, template)| (name, converted(template, value, false)));
        values
            .map(|(name, value)| format!("{name:width$} = {value}"))
            .collect()
    }

    fn new_value(
        &self,
        value: &Expr,
        template: Option<&str>,
        literals: &BTreeMap<String, String>,
    ) -> String {
        let text = self.text(value);
        // 0.11's authors put booleans in quotes.
        let unquoted = value
            .as_text()
            .filter(|text| ["true", "false"].contains(text));
        match (
            literals.get(text).or_else(|| literals.get(unquoted?)),
            template,
        ) {
            (Some(new), _) => new.clone(),
            (None, Some(template)) if text != "null" => {
                converted(template, text, self.may_be_null(value))
            }
            (None, _) => text.to_owned(),
        }
    }

    /// The condition under which a string is neither null nor empty. `None` if it always is.
    pub fn is_given(&self, value: &Expr) -> Option<String> {
        let is_certain = match &value.kind {
            Kind::Call(call) => ["jsonencode", "file", "templatefile"].contains(&&*call.name.text),
            // Such a value may be unknown until an apply, and then cannot decide a `count`.
            Kind::Reference(root, _) => root.text == "data" || root.text.contains('_'),
            _ => is_filled_text(value),
        };
        let text = operand(self.text(value));
        match (is_certain, self.may_be_null(value)) {
            (true, _) => None,
            (false, true) => Some(format!("{text} != null && {text} != \"\"")),
            (false, false) => Some(format!("{text} != \"\"")),
        }
    }

    pub fn may_be_null(&self, value: &Expr) -> bool {
        let mut found = false;
        value.walk(&mut |expr| {
            found |= match &expr.kind {
                Kind::Scalar(scalar) => scalar.is_null(),
                Kind::Reference(root, _) => {
                    let words = expr.words();
                    words.get(1).is_some_and(|name| {
                        // The element of a `for_each` may hold anything.
                        name.text == "value"
                            || self
                                .nullable
                                .contains(&format!("{}.{}", root.text, name.text))
                    })
                }
                _ => false,
            }
        });
        found
    }

    fn document(&self) -> &Document {
        &self.snippet.0
    }

    fn text(&self, expr: &Expr) -> &str {
        self.document().text(expr.span)
    }
}

/// The text at `span`, in the content of a `dynamic` block, with `element` for its iterator's value. `None` if it
/// reads the iterator's key.
pub fn with_element(source: &str, inner: &Nested, span: Span, element: &str) -> Option<String> {
    let iterator = inner.iterator();
    let mut values = Vec::new();
    all_values(inner.content, &mut values);
    if values
        .iter()
        .any(|value| mentions(source, value, &format!("{iterator}.key")))
    {
        return None;
    }
    let word = format!("{iterator}.value");
    edited_part(
        source,
        span,
        values
            .iter()
            .flat_map(|value| substitute(source, value, &word, element))
            .collect(),
    )
}

fn all_values<'a>(block: &'a Block, values: &mut Vec<&'a Expr>) {
    values.extend(block.body.attributes.iter().map(|argument| &argument.value));
    for inner in &block.body.blocks {
        all_values(inner, values);
    }
}

fn block_lines(header: &str, body: Vec<String>) -> Vec<String> {
    let mut lines = vec![format!("{header} {{")];
    lines.extend(body.into_iter().map(indented));
    lines.push("}".to_owned());
    lines
}

fn dynamic_lines(name: &str, for_each: &str, content: Vec<String>) -> Vec<String> {
    let mut body = vec![format!("for_each = {for_each}"), String::new()];
    body.extend(block_lines("content", content));
    block_lines(&format!("dynamic \"{name}\""), body)
}
