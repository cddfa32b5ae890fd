//! Finds the places where a file uses values, and records what each requires. Literals use none, and are skipped.
//!
//! It must reach every expression that `lower::native` and `lower::json` reach. `lower::file` asserts that.

use super::inference::Inference;
use super::variables::{ParsedFile, by_name};
use crate::config::ConfigFile;
use crate::config::legacy::label_count;
use crate::propose::translate::findings::Findings;
use crate::propose::translate::lower::comments::Comments;
use crate::propose::translate::lower::overrides::Placements;
use crate::propose::translate::lower::roles::{self, BlockKind, Role};
use crate::propose::translate::lower::scope::{Placement, Scope};
use crate::propose::translate::lower::{dynamic, json_values, templates, values};
use crate::propose::translate::types::RequirementLog;
use crate::syntax::hcl1::{Body, Item, Kind, Value};

pub fn record(inference: &Inference, log: &RequirementLog, config: &ConfigFile, file: &ParsedFile) {
    let (findings, comments) = (Findings::muted(file.source), Comments::of(file));
    let scope = Scope::new(inference, file, &findings, &comments, log);
    templates::lower_files(scope);
    let placements = Placements::of(file.module, config);
    let stays_json = file.stays_json();
    for item in &file.body.items {
        let labels = label_count(&item.key.name);
        if item.key.name == "atlas" || stays_json && labels.is_none() || !interpolates(item) {
            continue;
        }
        for block in item.blocks(labels.unwrap_or(0)) {
            let top = placements.place(scope, block);
            let (scope, kind) = (scope.in_block(&top), BlockKind::of_top_block(scope, &top));
            if stays_json && top.placement != Placement::Misplaced {
                json_body(scope, kind, top.block.body);
            } else {
                native_body(scope, kind, top.block.body);
            }
        }
    }
}

fn native_body<'a>(scope: Scope<'a>, kind: BlockKind<'a>, body: &Body) {
    for group in by_name(body).values() {
        if !group.iter().any(|item| interpolates(item)) {
            continue;
        }
        for (position, item) in group.iter().enumerate() {
            match roles::of(scope, kind, item, group) {
                Role::Argument(expected, strings) if position == 0 && strings.interpolates() => {
                    values::argument(scope.with_strings(strings), group, expected);
                }
                Role::Blocks { labels: 0, kind } => {
                    native_blocks(scope, kind, item, &item.unlabelled())
                }
                Role::Blocks { labels, kind } => {
                    for block in item.blocks(labels) {
                        native_body(scope, kind, block.body);
                    }
                }
                Role::Provisioners => {
                    for block in item.blocks(1) {
                        native_body(scope, BlockKind::provisioner(&block), block.body);
                    }
                }
                Role::Argument(..) | Role::Meta(_) | Role::Inert => {}
            }
        }
    }
}

fn native_blocks<'a>(scope: Scope<'a>, kind: BlockKind<'a>, item: &Item, value: &Value) {
    match (&value.kind, kind) {
        (Kind::Object(body), _) => native_body(scope, kind, body),
        (Kind::List(elements), _) => {
            for element in elements {
                native_blocks(scope, kind, item, element);
            }
        }
        (_, BlockKind::Nested(Some(schema))) => {
            dynamic::lower(scope, &item.key.name, value, schema);
        }
        _ => {
            values::unconverted(scope, value);
        }
    }
}

fn json_body<'a>(scope: Scope<'a>, kind: BlockKind<'a>, body: &Body) {
    for item in body.items.iter().filter(|item| interpolates(item)) {
        match roles::of(scope, kind, item, &[item]) {
            Role::Argument(expected, strings) if strings.interpolates() => json_values::edit(
                scope.with_strings(strings),
                &item.value,
                expected,
                &mut Vec::new(),
            ),
            Role::Blocks { labels, kind } => {
                if dynamic::lower_json(scope, kind, item).is_none() {
                    for block in item.blocks(labels) {
                        json_body(scope, kind, block.body);
                    }
                }
            }
            Role::Provisioners => {
                for block in item.blocks(1) {
                    json_body(scope, BlockKind::provisioner(&block), block.body);
                }
            }
            Role::Argument(..) | Role::Meta(_) | Role::Inert => {}
        }
    }
}

/// Whether any string in the item, keys included, may have an interpolation.
fn interpolates(item: &Item) -> bool {
    item.key.name.contains('$')
        || item.labels.iter().any(|label| label.name.contains('$'))
        || value_interpolates(&item.value)
}

fn value_interpolates(value: &Value) -> bool {
    match &value.kind {
        Kind::Text(text) => text.template.is_some(),
        Kind::List(elements) => elements.iter().any(value_interpolates),
        Kind::Object(body) => body.items.iter().any(interpolates),
        Kind::Bool(_) | Kind::Int(_) | Kind::Float(_) => false,
    }
}
