//! Renames an argument or a block, and moves an argument into or out of a nested block.

use super::{Editor, block_lines};
use crate::propose::providers::changes::RenameArgument;
use crate::propose::upgrade::expression::converted;
use crate::propose::upgrade::paths::{blocks_at, has, nested};
use crate::propose::upgrade::snippet::with_comments;
use crate::syntax::hcl2::{Block, Kind};
use crate::syntax::{Edit, Span};

impl Editor<'_> {
    pub(super) fn rename(&self, rename: &RenameArgument) -> Option<Vec<Edit>> {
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
}
