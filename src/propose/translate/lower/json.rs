//! Files and blocks in JSON, which are edited in place.

use super::additions::{self, Addition};
use super::meta_arguments::{self, MetaValue};
use super::overrides::Placements;
use super::roles::{self, BlockKind, Role};
use super::scope::{Placement, Scope, TopBlock};
use super::variable_locals::{self, VariableLocal};
use super::{dynamic, json_values, native};
use crate::config::legacy::label_count;
use crate::propose::rules;
use crate::propose::translate::document::{Json, JsonEdit, Statement};
use crate::propose::translate::types::{Schema, StringMode};
use crate::syntax::Span;
use crate::syntax::hcl1::{Block, Body, Item, Key, Kind, Value};

/// What the top-level blocks of a file give.
#[derive(Default)]
struct TopBlocks {
    edits: Vec<JsonEdit>,
    moved: Vec<Statement>,
    locals: Vec<VariableLocal>,
}

/// A member of an object, or an element of a list.
struct JsonMember {
    span: Span,
    stays: bool,
}

/// A configuration file. Blocks that cannot stay in it are added to `moved`, in the native syntax.
pub fn file<'a>(
    scope: Scope<'a>,
    placements: &Placements<'a>,
    moved: &mut Vec<Statement>,
) -> Vec<JsonEdit> {
    let (mut all, mut members) = (TopBlocks::default(), Vec::new());
    for item in &scope.file.body.items {
        let stays = item.key.name != "atlas"
            && top_blocks(scope, placements, item, &[], &item.value, &mut all);
        members.push(JsonMember {
            span: item.span(),
            stays,
        });
    }
    let mut edits = all.edits;
    prune(&members, &mut edits);
    let locals: Vec<(String, Json)> = all
        .locals
        .into_iter()
        .map(VariableLocal::into_json)
        .collect();
    if let Some(block) = scope.file.body.blocks("locals", 0).next() {
        insert(scope, block.body, locals, &mut edits);
    } else if !locals.is_empty() {
        insert(
            scope,
            scope.file.body,
            vec![("locals".to_owned(), Json::Object(locals))],
            &mut edits,
        );
    }
    moved.extend(all.moved);
    edits
}

/// Descends through the labels of a block type. Says whether anything of `value` stays.
fn top_blocks<'a>(
    scope: Scope<'a>,
    placements: &Placements<'a>,
    item: &'a Item,
    labels: &[&'a Key],
    value: &'a Value,
    all: &mut TopBlocks,
) -> bool {
    let mut members = Vec::new();
    match &value.kind {
        Kind::Object(body) if Some(labels.len()) == label_count(&item.key.name) => {
            let top = placements.place(
                scope,
                Block {
                    item,
                    labels: labels.to_vec(),
                    body,
                },
            );
            return top_block(scope, &top, all);
        }
        Kind::Object(body) => {
            for inner in &body.items {
                let stays = top_blocks(
                    scope,
                    placements,
                    item,
                    &[labels, &[&inner.key]].concat(),
                    &inner.value,
                    all,
                );
                members.push(JsonMember {
                    span: inner.span(),
                    stays,
                });
            }
        }
        Kind::List(elements) => {
            for element in elements {
                let stays = top_blocks(scope, placements, item, labels, element, all);
                members.push(JsonMember {
                    span: element.span,
                    stays,
                });
            }
        }
        _ => {}
    }
    let stays = members.iter().any(|member| member.stays);
    if stays {
        prune(&members, &mut all.edits);
    }
    stays
}

/// Says whether the block stays.
fn top_block(scope: Scope, top: &TopBlock, all: &mut TopBlocks) -> bool {
    if top.placement == Placement::Misplaced {
        all.moved.push(native::top_block(scope, top));
        return false;
    }
    let scope = scope.in_block(top);
    if let (Some(label), Some(name)) = (top.block.labels.last(), scope.new_label()) {
        rename(label, name, &mut all.edits);
    }
    body(
        scope,
        BlockKind::of_top_block(scope, top),
        top.block.body,
        &mut all.edits,
    );
    if let Some(local) = variable_locals::lower(scope, top) {
        all.locals.push(local);
    }
    true
}

pub fn body<'a>(scope: Scope<'a>, kind: BlockKind<'a>, body: &Body, edits: &mut Vec<JsonEdit>) {
    let mut members = Vec::new();
    for inner in &body.items {
        members.push(JsonMember {
            span: inner.span(),
            stays: item(scope, kind, inner, edits),
        });
    }
    let host = |host| ("host".to_owned(), Json::Interpolation(host));
    let mut added = match additions::of(scope, kind, body) {
        Some(Addition::Type(constraint)) => vec![("type".to_owned(), Json::Word(constraint))],
        Some(Addition::Host(value)) => vec![host(value)],
        Some(Addition::Connection { host: value }) => {
            vec![("connection".to_owned(), Json::Object(vec![host(value)]))]
        }
        Some(Addition::Overridden(names)) => {
            names.into_iter().map(|name| (name, Json::Null)).collect()
        }
        None => Vec::new(),
    };
    if let Some(alias) = additions::alias(scope, kind, body) {
        added.push(("alias".to_owned(), Json::String(alias)));
    }
    // In JSON an argument of objects is never read as blocks, so each object needs every attribute.
    if let BlockKind::Nested(Some(schema @ Schema::Object(_))) = kind {
        for name in schema.settable() {
            if body.get(name).is_none() {
                added.push((name.to_owned(), Json::Null));
            }
        }
    }
    insert(scope, body, added, edits);
    prune(&members, edits);
}

/// Says whether the item stays.
fn item<'a>(scope: Scope<'a>, kind: BlockKind<'a>, item: &Item, edits: &mut Vec<JsonEdit>) -> bool {
    scope.findings.point_at(item.key.span);
    let value = &item.value;
    match roles::of(scope, kind, item, &[item]) {
        Role::Inert => return false,
        Role::Argument(_, StringMode::Prose) => {}
        Role::Argument(expected, strings) => {
            json_values::edit(scope.with_strings(strings), value, expected, edits)
        }
        Role::Meta(argument) => edits.push(JsonEdit::Replace(
            value.span,
            meta_value(meta_arguments::lower(scope, argument, item, &[item])),
        )),
        Role::Provisioners => {
            for block in item.blocks(1) {
                body(scope, BlockKind::provisioner(&block), block.body, edits);
            }
        }
        Role::Blocks { labels, kind } => {
            if let Some(blocks) = dynamic::lower_json(scope, kind, item) {
                edits.push(JsonEdit::ReplaceMember(item.span(), "dynamic", blocks));
                return true;
            }
            let needs_list = matches!(kind, BlockKind::Nested(Some(Schema::Object(_))))
                && value.as_object().is_some();
            if needs_list {
                edits.push(JsonEdit::OpenList(value.span.start));
            }
            for block in item.blocks(labels) {
                body(scope, kind, block.body, edits);
            }
            if needs_list {
                edits.push(JsonEdit::CloseList(value.span.end));
            }
        }
    }
    rename(&item.key, &roles::argument_name(scope, kind, item), edits);
    true
}

fn meta_value(value: MetaValue) -> Json {
    match value {
        MetaValue::String(text) => Json::String(text),
        MetaValue::EmptyMap => Json::Object(Vec::new()),
        MetaValue::Expression(value) => Json::Interpolation(value),
        MetaValue::Word(word) => Json::Word(word),
        MetaValue::Words(words) => {
            Json::Array(words.into_iter().flatten().map(Json::Word).collect())
        }
        MetaValue::Providers(pairs) => Json::Object(
            pairs
                .into_iter()
                .map(|(name, word)| (name, Json::Word(word)))
                .collect(),
        ),
    }
}

fn rename(key: &Key, name: &str, edits: &mut Vec<JsonEdit>) {
    if key.name != name {
        edits.push(JsonEdit::Replace(key.span, Json::String(name.to_owned())));
    }
}

/// Adds members at the start of an object.
pub fn insert(scope: Scope, body: &Body, members: Vec<(String, Json)>, edits: &mut Vec<JsonEdit>) {
    if members.is_empty() {
        return;
    }
    scope
        .findings
        .tally(&rules::BLOCK_OR_ARGUMENT, "JSON objects that get more keys");
    let first_member = body.items.first().map(|item| item.key.span.start);
    edits.push(JsonEdit::Insert {
        start: body.span.start,
        first_member,
        members,
    });
}

/// Removes the members that do not stay, with their commas.
fn prune(members: &[JsonMember], edits: &mut Vec<JsonEdit>) {
    let last_kept = members.iter().rposition(|member| member.stays);
    for (position, member) in members.iter().enumerate() {
        if member.stays {
            continue;
        }
        let removed = if last_kept > Some(position) {
            Span::new(member.span.start, members[position + 1].span.start)
        } else if position > 0 {
            Span::new(members[position - 1].span.end, member.span.end)
        } else {
            member.span
        };
        edits.push(JsonEdit::Remove(removed));
    }
}
