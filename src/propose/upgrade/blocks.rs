//! Makes all the changes that are due in one top-level block.

use std::collections::HashSet;

use super::arguments::Editor;
use super::course::Subject;
use super::differences::is_valid;
use super::paths::{has, is_left_out, written};
use super::snippet::{Snippet, line_edits};
use super::split::split;
use crate::propose::check::Document;
use crate::propose::providers::changes::{Change, Entry};
use crate::syntax::Edit;
use crate::syntax::hcl2::Block;

#[derive(Default)]
pub struct Applied {
    pub edits: Vec<Edit>,
    pub made: Vec<&'static Entry>,
    /// Those that are due, but that the block's form keeps from being made.
    pub left: Vec<&'static Entry>,
}

/// `others` are the blocks that override this one, or that it overrides. `taken` are the module's resources as
/// `TYPE.NAME`, and `nullable` is as in [`Editor`].
pub fn upgrade_block(
    document: &Document,
    block: &Block,
    subject: &Subject,
    others: &[&Block],
    taken: &HashSet<String>,
    nullable: &HashSet<String>,
) -> Applied {
    let mut applied = Applied::default();
    let text = document.text(block.span());
    let mut due = subject.due();
    due.retain(|entry| match &entry.change {
        Change::KeepDefault { name, .. } => {
            !document.is_override()
                && others
                    .iter()
                    .all(|other| written(&other.body, name).is_empty())
        }
        Change::KeepValue { .. } | Change::RenameAttribute { .. } => false,
        _ => entry.remedy.is_empty(),
    });
    // Parsing a block again is worth it only if it has something that changes.
    let may_change = |entry: &&Entry| {
        let has_name = |path: &String| {
            path.rsplit('.')
                .next()
                .is_some_and(|name| text.contains(name))
        };
        matches!(entry.change, Change::KeepDefault { .. })
            || entry.change.paths().iter().any(has_name)
    };
    if !due.iter().any(may_change) {
        return applied;
    }
    let Some(mut snippet) = Snippet::parse(text).filter(|_| !document.is_json()) else {
        due.retain(|entry| is_missed(&entry.change, block));
        applied.left = due;
        return applied;
    };
    let (mut resources, mut new_types) = (Vec::new(), Vec::new());
    for entry in due {
        let editor = Editor {
            snippet: &snippet,
            nullable,
        };
        let mut resource = None;
        let edits = match &entry.change {
            Change::Split(how)
                if others.is_empty()
                    && !taken.contains(&format!("{}.{}", how.to, block.label(1))) =>
            {
                let parted = split(&editor, how, &new_types).filter(|parted| {
                    parted
                        .resource
                        .as_ref()
                        .is_none_or(|new| is_valid(&new.0, new.block(), &subject.retyped(&how.to)))
                });
                parted.map(|parted| {
                    resource = parted.resource.map(|new| (&*how.to, new));
                    parted.edits
                })
            }
            Change::Split(_) => None,
            change => editor.edits(change),
        };
        if edits.as_ref().is_some_and(Vec::is_empty) {
            continue;
        }
        let Some(edited) = edits.and_then(|edits| snippet.edited(edits)) else {
            applied.left.push(entry);
            continue;
        };
        snippet = edited;
        applied.made.push(entry);
        if let Some((type_name, new)) = resource {
            new_types.push(type_name);
            resources.push(new);
        }
    }
    if !applied.made.is_empty() {
        let texts: Vec<&str> = std::iter::once(&snippet)
            .chain(&resources)
            .map(Snippet::text)
            .collect();
        applied.edits = line_edits(document, block.span(), &texts.join("\n"));
    }
    applied
}

/// Whether a block that cannot be edited is in need of the change.
fn is_missed(change: &Change, block: &Block) -> bool {
    match change {
        Change::KeepDefault { name, beside, .. } => {
            is_left_out(&block.body, name) && beside.iter().all(|other| has(&block.body, other))
        }
        _ => change
            .paths()
            .iter()
            .any(|path| !written(&block.body, path).is_empty()),
    }
}
