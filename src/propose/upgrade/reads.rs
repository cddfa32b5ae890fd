//! Rewrites the reading of an attribute, so that it gives the value that it gave before.

use super::course::Subject;
use super::expression::{fill, is_atomic};
use super::members::{Inside, Shape};
use super::objects::Read;
use super::paths::parent_and_name;
use crate::propose::check::{Document, quoted};
use crate::propose::providers::changes::{Change, Entry};
use crate::syntax::Edit;

/// The variable of a `for` that takes the place of a splat.
const ELEMENT: &str = "item";

#[derive(Default)]
pub struct Kept {
    pub edits: Vec<Edit>,
    pub made: Vec<&'static Entry>,
    /// The attribute that was a list and is a set now.
    pub listed: Option<String>,
}

pub fn keep_read(document: &Document, read: &Read, subject: &Subject) -> Kept {
    let mut kept = Kept::default();
    let own = format!("self.{}", read.path[0].text);
    let mut template = own.clone();
    for entry in subject.due() {
        let before = template.clone();
        for (name, new) in new_reads(&entry.change) {
            template = fill(&template, &format!("self.{name}"), &new);
        }
        let inner = renamed_inside(read, &entry.change);
        if template != before || inner.is_some() {
            kept.made.push(entry);
            kept.edits.extend(inner);
        }
    }
    let source = &document.source.text;
    let has_list = source[..read.whole.start].trim_end().ends_with("tolist(");
    match became_set(read, subject)
        .filter(|_| !has_list && subject.upgrade.from < *subject.upgrade.to)
    {
        Some(0) => {
            template = format!("tolist({template})");
            kept.listed = Some(read.path[0].text.clone());
        }
        Some(depth)
            if read.splat.is_none()
                && !source[read.whole.start..read.path[depth].span.start].contains('*') =>
        {
            kept.edits.extend([
                Edit::insert(read.whole.start, "tolist("),
                Edit::insert(read.path[depth].span.end, ")"),
            ]);
            kept.listed = Some(read.path[depth].text.clone());
        }
        _ => {}
    }
    if template != own {
        kept.edits.extend(edits(document, read, &template));
    }
    kept
}

/// Each top-level attribute that the change touches, with the expression for its old value.
fn new_reads(change: &Change) -> Vec<(&str, String)> {
    match change {
        Change::RenameAttribute { from: name, read } | Change::KeepValue { name, read } => {
            vec![(name, read.clone())]
        }
        Change::RemoveArgument {
            names,
            read: Some(read),
            ..
        } => names.iter().map(|name| (&**name, read.clone())).collect(),
        Change::RenameArgument(rename) if !rename.from.contains('.') => match &rename.read {
            Some(read) => vec![(&rename.from, read.clone())],
            None if rename.value.is_none() && !rename.to.contains('.') => {
                vec![(&rename.from, format!("self.{}", rename.to))]
            }
            None => Vec::new(),
        },
        _ => Vec::new(),
    }
}

/// The edit for an argument of a nested block that has only a new name.
fn renamed_inside(read: &Read, change: &Change) -> Option<Edit> {
    let Change::RenameArgument(rename) = change else {
        return None;
    };
    let ((parents, old), (new_parents, new)) =
        (parent_and_name(&rename.from), parent_and_name(&rename.to));
    let name = read.path.get(parents.len())?;
    let is_it = name.text == old
        && read
            .path
            .iter()
            .zip(&parents)
            .all(|(step, parent)| step.text == *parent);
    (is_it && !parents.is_empty() && parents == new_parents && rename.value.is_none())
        .then(|| Edit::replace(name.span, new))
}

/// The position in the read's path of a list that has become a set.
fn became_set(read: &Read, subject: &Subject) -> Option<usize> {
    let (mut old, mut new) = (
        Inside::Block(subject.old_schema()?),
        Inside::Block(subject.new_schema()?),
    );
    for (depth, name) in read.path.iter().enumerate() {
        let (before, after) = (old.get(&name.text)?, new.get(&name.text)?);
        if (before.shape, after.shape) == (Shape::List, Shape::Set) {
            return Some(depth);
        }
        (old, new) = (before.inside?, after.inside?);
    }
    None
}

/// The instance's own text stays where it is, since it may hold further reads.
fn edits(document: &Document, read: &Read, template: &str) -> Vec<Edit> {
    let source = &document.source.text;
    let is_traversal = |steps: &str| steps.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if let Some(name) = template
        .strip_prefix("self.")
        .filter(|steps| is_traversal(steps))
    {
        return vec![Edit::replace(read.step, format!(".{name}"))];
    }
    let is_whole_value = source[..read.whole.start].trim_end().ends_with(" =")
        && read.step.end == read.whole.end
        && source[read.whole.end..].starts_with(['\r', '\n']);
    let template = if is_atomic(template) || is_whole_value {
        template.to_owned()
    } else {
        format!("({template})")
    };
    let mut edits = if let Some(splat) = read.splat {
        let element = fill(&template, "self", ELEMENT);
        vec![
            Edit::insert(read.whole.start, format!("[for {ELEMENT} in ")),
            Edit::replace(read.step, format!(" : {element}")),
            Edit::insert(splat.end, "]"),
        ]
    } else if let Some((opening, closing)) = template.split_once("self") {
        let instance = &source[read.whole.start..read.step.start];
        vec![
            Edit::insert(read.whole.start, opening),
            Edit::replace(read.step, closing.replace("self.", &format!("{instance}."))),
        ]
    } else {
        vec![Edit::replace(read.whole.start..read.step.end, template)]
    };
    if document.is_json() {
        for edit in &mut edits {
            let string = quoted(&edit.text);
            edit.text = string[1..string.len() - 1].to_owned();
        }
    }
    edits
}
