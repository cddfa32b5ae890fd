//! The catalogue's changes of arguments and nested blocks, each as edits of one block.

use std::collections::{BTreeMap, HashSet};

use super::expression::{converted, edited_part, is_filled_text, mentions, operand, substitute};
use super::paths::{Nested, blocks_at, has, nested, parent_and_name};
use super::snippet::{Snippet, with_comments};
use crate::propose::check::{Document, indented};
use crate::propose::providers::changes::{Change, RenameArgument, ToBlock};
use crate::syntax::hcl2::{Attribute, Block, Expr, Kind, TraversalStep};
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

    fn rename(&self, rename: &RenameArgument) -> Option<Vec<Edit>> {
        let (from, to): (Vec<&str>, Vec<&str>) = (
            rename.from.split('.').collect(),
            rename.to.split('.').collect(),
        );
        let shared = from
            .iter()
            .zip(&to)
            .take_while(|(a, b)| a == b)
            .count()
            .min(from.len() - 1)
            .min(to.len() - 1);
        let mut edits = Vec::new();
        for block in blocks_at(self.snippet.block(), &from[..shared]) {
            let is_wanted = |other: &String| match (block.body.get(other), &rename.equals) {
                (Some(value), Some(wanted)) => self.text(value) == wanted,
                (value, _) => value.is_some(),
            };
            if !rename.beside.as_ref().is_none_or(is_wanted) {
                continue;
            }
            edits.extend(match (&from[shared..], &to[shared..]) {
                ([old], [new]) => self.rename_in_place(block, old, new, rename)?,
                ([old], inner) => self.move_in(block, old, inner, rename)?,
                ([outer, old], [new]) => self.move_out(block, outer, old, new, rename)?,
                _ if has(&block.body, from[shared]) => return None,
                _ => Vec::new(),
            });
        }
        edits.extend(self.ignore_instead(&rename.from, Some(&rename.to)));
        Some(edits)
    }

    fn rename_in_place(
        &self,
        block: &Block,
        old: &str,
        new: &str,
        rename: &RenameArgument,
    ) -> Option<Vec<Edit>> {
        let mut edits = Vec::new();
        for inner in nested(&block.body, old) {
            edits.push(Edit::replace(inner.name.span, new));
            if inner.for_each.is_some() && inner.whole.body.get("iterator").is_none() {
                inner.content.body.walk(&mut |expr| {
                    if let Kind::Reference(root, _) = &expr.kind
                        && root.text == old
                    {
                        edits.push(Edit::replace(root.span, new));
                    }
                });
                // An enclosing or enclosed block of the new name would now hide the iterator, or be hidden by it.
                if !edits.is_empty() && self.snippet.text().contains(&format!("dynamic \"{new}\""))
                {
                    return None;
                }
            }
        }
        let Some(argument) = block.body.attribute(old) else {
            return Some(edits);
        };
        let value = self.new_value(&argument.value, rename.value.as_deref(), &rename.literals);
        if value == "null" {
            return Some(vec![self.document().remove_from(block, argument)]);
        }
        if old != new && has(&block.body, new) {
            return None;
        }
        edits.push(Edit::replace(argument.name.span, new));
        if value != self.text(&argument.value) {
            edits.push(Edit::replace(argument.value.span, value));
        }
        Some(edits)
    }

    /// `to` is a path of blocks, which are made where they are missing, and then the argument's new name.
    fn move_in(
        &self,
        block: &Block,
        old: &str,
        to: &[&str],
        rename: &RenameArgument,
    ) -> Option<Vec<Edit>> {
        let Some(argument) = block.body.attribute(old) else {
            return (old == to[0] || !has(&block.body, old)).then(Vec::new);
        };
        let (mut home, mut rest) = (block, to);
        while let [first, after @ ..] = rest
            && !after.is_empty()
        {
            match &nested(&home.body, first)[..] {
                [] => break,
                [only] if only.for_each.is_none() => (home, rest) = (only.content, after),
                _ => return None,
            }
        }
        let (name, missing) = rest.split_last()?;
        if missing.is_empty() && has(&home.body, name) {
            return None;
        }
        let value = self.new_value(&argument.value, rename.value.as_deref(), &rename.literals);
        if value == "null" {
            return Some(vec![self.document().remove_from(block, argument)]);
        }
        let source = self.snippet.text();
        let span = Span::new(
            argument.name.span.start,
            with_comments(source, argument.span()).end,
        );
        let mut lines = vec![format!(
            "{name} = {value}{}",
            &source[argument.value.span.end..span.end]
        )];
        for name in missing.iter().rev() {
            lines = block_lines(name, lines);
        }
        if std::ptr::eq(home, block) {
            return Some(vec![self.replace(span, &lines)]);
        }
        let mut edits = self.document().add_lines(home.braces, &lines);
        edits.push(self.document().remove(span));
        Some(edits)
    }

    fn move_out(
        &self,
        block: &Block,
        outer: &str,
        old: &str,
        new: &str,
        rename: &RenameArgument,
    ) -> Option<Vec<Edit>> {
        let all = nested(&block.body, outer);
        if all.iter().all(|inner| !has(&inner.content.body, old)) {
            return Some(Vec::new());
        }
        let [only] = &all[..] else { return None };
        let argument = only
            .content
            .body
            .attribute(old)
            .filter(|_| block.body.get(new).is_none())?;
        let value = match (only.for_each, &rename.value) {
            (None, template) => {
                self.new_value(&argument.value, template.as_deref(), &rename.literals)
            }
            (Some(_), None) => self.lifted(only, argument.value.span)?,
            (Some(_), Some(template)) => {
                converted(template, &self.lifted(only, argument.value.span)?, true)
            }
        };
        let source = self.snippet.text();
        let around = with_comments(source, argument.span());
        let (above, after) = (
            &source[around.start..argument.name.span.start],
            &source[argument.value.span.end..around.end],
        );
        let line = format!("{above}{new} = {value}{after}");
        let inner = &only.content.body;
        if inner.attributes.len() + inner.blocks.len() == 1 {
            return Some(vec![Edit::replace(only.whole.span(), line)]);
        }
        let margin = self.document().indent(only.whole.span().start);
        Some(vec![
            Edit::insert(only.whole.span().start, format!("{line}\n{margin}")),
            self.document().remove(around),
        ])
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

    /// The edits that make `ignore_changes` name `new` in place of the path `old`, or drop it.
    pub fn ignore_instead(&self, old: &str, new: Option<&str>) -> Vec<Edit> {
        let mut edits = Vec::new();
        let old: Vec<&str> = old.split('.').collect();
        for element in self.ignored() {
            let Kind::Reference(root, steps) = &element.kind else {
                continue;
            };
            let names = steps
                .iter()
                .filter_map(TraversalStep::name)
                .filter(|name| name.text.parse::<u64>().is_err());
            let names: Vec<_> = std::iter::once(root).chain(names).collect();
            if !names
                .iter()
                .map(|name| &*name.text)
                .take(old.len())
                .eq(old.iter().copied())
            {
                continue;
            }
            let last = names[old.len() - 1].span;
            match new.map(parent_and_name) {
                Some((parents, name)) if parents == old[..old.len() - 1] => {
                    edits.push(Edit::replace(last, name))
                }
                Some((parents, name)) => {
                    let path = [&parents[..], &[name]].concat().join("[0].");
                    edits.push(Edit::replace(root.span.to(last), path));
                }
                None => {
                    let rest = self.snippet.text()[element.span.end..]
                        .trim_start()
                        .strip_prefix(',');
                    let end = rest.map_or(element.span.end, |rest| {
                        self.snippet.text().len() - rest.len()
                    });
                    edits.push(self.document().remove(Span::new(element.span.start, end)));
                }
            }
        }
        edits
    }

    /// The elements of `ignore_changes`.
    pub fn ignored(&self) -> impl Iterator<Item = &Expr> {
        let lifecycles = self.snippet.block().body.blocks("lifecycle");
        lifecycles
            .filter_map(|block| block.body.get("ignore_changes"))
            .flat_map(Expr::elements)
    }

    /// The edits that remove several arguments or blocks, which may stand next to each other.
    pub fn remove_all(&self, spans: Vec<Span>) -> Vec<Edit> {
        let mut joined: Vec<Span> = Vec::new();
        for span in spans {
            match joined.last_mut() {
                Some(last) if self.snippet.text()[last.end..span.start].trim().is_empty() => {
                    *last = last.to(span)
                }
                _ => joined.push(span),
            }
        }
        joined
            .into_iter()
            .map(|span| self.document().remove(span))
            .collect()
    }

    /// Adds a line after the block's last argument, or else at its end.
    fn add_argument(&self, block: &Block, line: &str) -> Vec<Edit> {
        let source = self.snippet.text();
        match block.body.attributes.last() {
            Some(last) if block.braces.of(source).contains('\n') => {
                let margin = self.document().indent(last.name.span.start);
                vec![Edit::insert(
                    with_comments(source, last.span()).end,
                    format!("\n{margin}{line}"),
                )]
            }
            _ => self.document().add_lines(block.braces, &[line.to_owned()]),
        }
    }

    /// Puts blocks in the place of an argument, with a blank line between them and other arguments.
    fn replace(&self, span: Span, lines: &[String]) -> Edit {
        let source = self.snippet.text();
        let margin = self.document().indent(span.start);
        let line = |line: &String| {
            if line.is_empty() {
                String::new()
            } else {
                format!("{margin}{line}")
            }
        };
        let mut text = lines
            .iter()
            .map(line)
            .collect::<Vec<_>>()
            .join("\n")
            .trim_start()
            .to_owned();
        // A block on one line can hold no other.
        if source[..span.start].trim_end_matches(' ').ends_with('{') {
            let inner = text.replace('\n', "\n  ");
            let blanks = Span::new(
                source[..span.start].trim_end().len(),
                source.len() - source[span.end..].trim_start().len(),
            );
            return Edit::replace(blanks, format!("\n{margin}  {inner}\n{margin}"));
        }
        let above = source[..span.start]
            .trim_end_matches([' ', '\t'])
            .lines()
            .last()
            .unwrap_or_default()
            .trim();
        if !above.is_empty() && !above.ends_with('{') && !above.starts_with(['#', '/']) {
            let start = span.start - margin.len();
            text = format!("\n{margin}{text}");
            return Edit::replace(start..span.end, text + self.gap_below(span));
        }
        Edit::replace(span, text + self.gap_below(span))
    }

    fn gap_below(&self, span: Span) -> &'static str {
        let mut lines = self.snippet.text()[span.end..].lines().map(str::trim);
        match (lines.next(), lines.next()) {
            (Some(""), Some(below)) if !below.is_empty() && below != "}" => "\n",
            _ => "",
        }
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
