//! Files and blocks in the native syntax.

use super::additions::{self, Addition};
use super::meta_arguments::{self, MetaValue};
use super::overrides::Placements;
use super::roles::{self, BlockKind, Role};
use super::scope::{Placement, Scope, TopBlock};
use super::{dynamic, values, variable_locals};
use crate::config::legacy::label_count;
use crate::propose::rules;
use crate::propose::translate::document::{Finish, Label, Statement};
use crate::propose::translate::expr::{Node, ObjectEntry, ObjectKey, TypedExpr};
use crate::propose::translate::sequence::Sequence;
use crate::propose::translate::types::Shape;
use crate::syntax::Span;
use crate::syntax::hcl1::{Block, Body, Item, Kind, Value};

/// A configuration file. Blocks that cannot stay in it are added to `moved`.
pub fn file<'a>(
    scope: Scope<'a>,
    placements: &Placements<'a>,
    moved: &mut Vec<Statement>,
    finish: Finish,
) -> Sequence<Statement> {
    // The blocks come first, so that a moved one takes the comments above it along.
    let (mut statements, mut previous_end) = (Vec::new(), 0);
    for item in &scope.file.body.items {
        scope.findings.point_at(item.key.span);
        let mut kept = Vec::new();
        if item.key.name == "atlas" {
            scope.findings.changed(
                &rules::UNSUPPORTED,
                "0.12 has no atlas block, which only `terraform push` read",
            );
            kept.push(scope.comments.comment_out(item.span()));
        } else {
            for block in item.blocks(label_count(&item.key.name).unwrap_or(0)) {
                let top = placements.place(scope, block);
                if top.placement == Placement::Misplaced {
                    let comments = scope.comments.above(previous_end, item.span());
                    moved.push(top_block(scope, &top).below(comments));
                } else {
                    kept.push(finish(top_block(scope, &top)));
                }
            }
        }
        statements.push(Statement::several(kept));
        previous_end = item.value.span.end;
    }
    let mut statements = statements.into_iter();
    values::items(scope, &[scope.file.body], |_, _| {
        statements.next().flatten()
    })
}

/// A top-level block, and the local value that goes with it.
pub fn top_block(scope: Scope, top: &TopBlock) -> Statement {
    let scope = scope.in_block(top);
    let mut labels = labels(&top.block);
    if let (Some(label), Some(name)) = (labels.last_mut(), scope.new_label()) {
        label.name = name.to_owned();
    }
    let lower_block = || {
        block(
            scope,
            top.block.item,
            labels,
            BlockKind::of_top_block(scope, top),
            top.block.body,
        )
    };
    // Comments inside a default go to whichever is lowered first.
    let moves_default = scope
        .variable(top.first_label())
        .is_some_and(|variable| variable.moves_default(scope.file));
    let (declaration, local) = if moves_default {
        let local = variable_locals::lower(scope, top);
        (lower_block(), local)
    } else {
        (lower_block(), variable_locals::lower(scope, top))
    };
    match local {
        Some(local) => Statement::Several(vec![declaration, local.into_statement()]),
        None => declaration,
    }
}

fn labels(block: &Block) -> Vec<Label> {
    block
        .labels
        .iter()
        .map(|label| Label {
            name: label.name.clone(),
            source: Some(label.span),
        })
        .collect()
}

fn block<'a>(
    scope: Scope<'a>,
    written: &Item,
    labels: Vec<Label>,
    kind: BlockKind<'a>,
    body: &Body,
) -> Statement {
    scope.findings.point_at(written.key.span);
    if written.assigned && !scope.file.is_json {
        scope.findings.tally(
            &rules::BLOCK_OR_ARGUMENT,
            "places that gain or lose the = before a {",
        );
    }
    let mut statements = values::items(scope, &[body], |inner, group| {
        item(scope, kind, inner, group)
    });
    scope.findings.point_at(written.key.span);
    if let Some(alias) = additions::alias(scope, kind, body) {
        statements.push_first(Statement::argument("alias", TypedExpr::string(&alias)));
    }
    match additions::of(scope, kind, body) {
        Some(Addition::Type(constraint)) => {
            statements.push_first(Statement::argument("type", constraint))
        }
        Some(Addition::Host(host)) => statements.push_first(Statement::argument("host", host)),
        Some(Addition::Connection { host }) => {
            let body = Sequence::one_per_line([Statement::argument("host", host)]);
            statements.push_last(Statement::block("connection", body).set_apart());
        }
        Some(Addition::Overridden(names)) => {
            for name in names {
                statements.push_last(Statement::Argument {
                    name,
                    value: TypedExpr::word("null"),
                    note: Some("Set in an override file."),
                    source: None,
                });
            }
        }
        None => {}
    }
    Statement::Block {
        kind: written.key.name.clone(),
        labels,
        body: statements,
        source: Some(written.span()),
    }
}

/// One of the `group` of items that share a name. `None` leaves it out.
pub fn item<'a>(
    scope: Scope<'a>,
    kind: BlockKind<'a>,
    item: &Item,
    group: &[&Item],
) -> Option<Statement> {
    let value = match roles::of(scope, kind, item, group) {
        Role::Inert => return Some(scope.comments.comment_out(item.span())),
        Role::Provisioners => return labelled_blocks(scope, item, 1, BlockKind::provisioner),
        Role::Blocks { labels: 0, kind } => {
            return nested_blocks(scope, item, &item.unlabelled(), kind);
        }
        Role::Blocks { labels, kind } => return labelled_blocks(scope, item, labels, |_| kind),
        Role::Argument(..) if !values::is_first(item, group) => return None,
        Role::Argument(expected, strings) => {
            values::argument(scope.with_strings(strings), group, expected)
        }
        Role::Meta(argument) => {
            let value = meta_arguments::lower(scope, argument, item, group);
            if !values::is_first(item, group) {
                return None;
            }
            meta_value(scope, value, item, group).written_at(item.value.span)
        }
    };
    Some(argument(
        roles::argument_name(scope, kind, item),
        value,
        item,
    ))
}

pub fn argument(name: String, value: TypedExpr, written: &Item) -> Statement {
    Statement::Argument {
        name,
        value,
        note: None,
        source: Some(written.span()),
    }
}

fn meta_value(scope: Scope, value: MetaValue, item: &Item, group: &[&Item]) -> TypedExpr {
    let unquoted = match value {
        MetaValue::String(text) => return TypedExpr::string(&text),
        MetaValue::EmptyMap => return TypedExpr::object(Sequence::default()),
        MetaValue::Expression(value) => return value,
        MetaValue::Word(word) => word,
        MetaValue::Words(words) => word_list(scope, &item.value, words),
        MetaValue::Providers(pairs) => {
            let bodies: Vec<&Body> = group
                .iter()
                .filter_map(|item| item.value.as_object())
                .collect();
            let mut pairs = pairs.into_iter();
            TypedExpr::object(values::items(scope, &bodies, |pair, _| {
                let (name, value) = pairs.next()?;
                Some(ObjectEntry {
                    key: ObjectKey::Provider(name),
                    value,
                    source: Some(pair.span()),
                })
            }))
        }
    };
    scope.findings.tally(
        &rules::QUOTED_KEYWORD,
        "keywords, types and references in quotes",
    );
    unquoted
}

fn word_list(scope: Scope, list: &Value, words: Vec<Vec<TypedExpr>>) -> TypedExpr {
    let (mut sequence, mut end) = (Sequence::default(), list.span.start);
    for (element, words) in list.elements().iter().zip(words) {
        sequence.push_gap(scope.comments.gap(end, element.span.start));
        for word in words {
            sequence.push(word);
        }
        end = element.span.end;
    }
    sequence.close(scope.comments.gap(end, list.span.end));
    TypedExpr::new(Node::List(sequence), Shape::unknown())
}

fn labelled_blocks<'a>(
    scope: Scope<'a>,
    item: &Item,
    label_count: usize,
    kind_of: impl Fn(&Block) -> BlockKind<'a>,
) -> Option<Statement> {
    let lower =
        |written: &Block| block(scope, item, labels(written), kind_of(written), written.body);
    Statement::several(item.blocks(label_count).iter().map(lower).collect())
}

/// The blocks that an object, a list of them or an interpolation stands for.
fn nested_blocks<'a>(
    scope: Scope<'a>,
    item: &Item,
    value: &Value,
    kind: BlockKind<'a>,
) -> Option<Statement> {
    match (&value.kind, kind) {
        (Kind::Object(body), _) => Some(block(scope, item, Vec::new(), kind, body)),
        (Kind::List(elements), _) => {
            if elements.is_empty() {
                scope.findings.changed(
                    &rules::BLOCK_OR_ARGUMENT,
                    "an empty list of blocks is written as no block",
                );
            }
            let (mut blocks, mut end) = (Vec::new(), value.span.start);
            for element in elements {
                let comments = scope.comments.remaining(Span::new(end, element.span.start));
                let inner = nested_blocks(scope, item, element, kind)
                    .unwrap_or(Statement::Several(Vec::new()));
                blocks.push(inner.below(comments));
                end = element.span.end;
            }
            Statement::several(blocks).map(Statement::set_apart)
        }
        (_, BlockKind::Nested(Some(schema))) => Some(
            dynamic::lower(scope, &item.key.name, value, schema)
                .into_statement(Some(item.span()))
                .set_apart(),
        ),
        _ => Some(argument(
            item.key.name.clone(),
            values::unconverted(scope, value),
            item,
        )),
    }
}
