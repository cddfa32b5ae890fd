//! Variable files. 0.11 merged a map's values in the files that it loads by itself, or else those in the named
//! files. 0.12 takes the last alone, so that file gets all the entries.

use std::collections::{BTreeMap, HashSet};

use super::comments::Comments;
use super::roles::{self, BlockKind};
use super::scope::Scope;
use super::{json, json_values, native, values};
use crate::config::{Loading, Root, VariableFile};
use crate::propose::translate::document::{JsonEdit, Statement};
use crate::propose::translate::expr::{Node, ObjectEntry, ObjectKey, TypedExpr};
use crate::propose::translate::findings::Findings;
use crate::propose::translate::infer::variables::{ParsedFile, VariableKind, by_name, maps};
use crate::propose::translate::sequence::Sequence;
use crate::propose::translate::types::{ExpectedType, StringMode};
use crate::propose::{Resolution, rules};
use crate::syntax::hcl1::Item;

/// A variable file, by its position among those of its root.
#[derive(Clone, Copy)]
pub struct Layer<'a> {
    pub root: &'a Root,
    pub position: usize,
}

pub fn lower_native(scope: Scope, layer: Layer) -> Sequence<Statement> {
    values::items(scope, &[scope.file.body], |item, group| {
        let inherited = inherited_entries(scope, item, layer, |earlier, items| {
            let key = ObjectKey::Constant {
                name: items[0].key.name.clone(),
                keeps_quotes: items[0].key.quoted,
            };
            let mut value = values::argument(earlier, items, ExpectedType::Stored);
            forget_source(&mut value);
            ObjectEntry {
                key,
                value,
                source: None,
            }
        });
        if inherited.is_empty() {
            return native::item(scope, BlockKind::Values, item, group);
        }
        let mut entries = values::object_entries(
            scope.with_strings(StringMode::Literal),
            &maps(group),
            ExpectedType::Stored,
        );
        for entry in inherited.into_values().rev() {
            entries.push_first(entry);
        }
        let name = roles::argument_name(scope, BlockKind::Values, item);
        values::is_first(item, group)
            .then(|| native::argument(name, TypedExpr::object(entries), item))
    })
}

pub fn lower_json(scope: Scope, layer: Layer) -> Vec<JsonEdit> {
    let mut edits = Vec::new();
    for item in &scope.file.body.items {
        scope.findings.point_at(item.key.span);
        let inherited = inherited_entries(scope, item, layer, |earlier, items| {
            json_values::literal(earlier, &items[items.len() - 1].unlabelled())
        });
        if let Some(map) = maps(&[item]).first() {
            json::insert(scope, map, inherited.into_iter().collect(), &mut edits);
        }
    }
    json::body(scope, BlockKind::Values, scope.file.body, &mut edits);
    edits
}

/// The entries that 0.11 merged into the map `item` from earlier files, by key. `lower` gets the scope of such a file.
fn inherited_entries<T>(
    scope: Scope,
    item: &Item,
    layer: Layer,
    lower: impl Fn(Scope, &[&Item]) -> T,
) -> BTreeMap<String, T> {
    let (name, mut inherited) = (item.key.name.as_str(), BTreeMap::new());
    if scope
        .variable(name)
        .is_none_or(|variable| variable.kind != VariableKind::Map)
    {
        return inherited;
    }
    let mut seen: HashSet<&str> = maps(&[item])
        .into_iter()
        .flat_map(|map| &map.items)
        .map(|entry| entry.key.name.as_str())
        .collect();
    for file in merged_files(scope, name, layer) {
        let (findings, comments) = (Findings::muted(file.source), Comments::of(&file));
        let earlier = Scope::new(
            scope.inference,
            &file,
            &findings,
            &comments,
            scope.requirements,
        )
        .with_strings(StringMode::Literal);
        // The entries get the line ends of the file that they are copied to.
        let earlier = Scope {
            has_crlf: scope.has_crlf,
            ..earlier
        };
        let settings: Vec<&Item> = file.body.all(name).collect();
        for (key, items) in maps(&settings).into_iter().rev().flat_map(by_name) {
            if seen.insert(key) {
                inherited.insert(key.to_owned(), lower(earlier, &items));
            }
        }
    }
    if !inherited.is_empty() {
        let message = format!(
            "0.11 merged {name} with its value in earlier files, and 0.12 takes only the last value"
        );
        let remedy = "The other entries are copied here. Mind that, if some are secret and this file is shared.";
        scope
            .findings
            .report(&rules::MAP_MERGE, Resolution::Automatic, &message, remedy);
    }
    inherited
}

/// The earlier files whose values of the map `name` belong in this one, the latest first.
fn merged_files<'a>(
    scope: Scope<'a>,
    name: &str,
    Layer { root, position }: Layer<'a>,
) -> Vec<ParsedFile<'a>> {
    let if_it_sets_map = |values: &'a VariableFile| {
        let file = scope.declarations().variable_file(root, values)?;
        file.body
            .get(name)
            .is_some()
            .then_some((&values.loading, file))
    };
    let own = &root.variable_files[position].loading;
    if let Loading::LaidOver(_) = own {
        let files = root.loaded_with(position).into_iter().rev();
        let mut files =
            files.filter_map(|file| if_it_sets_map(file).map(|(_, parsed)| (file, parsed)));
        let is_own = |file: &VariableFile| std::ptr::eq(file, &root.variable_files[position]);
        return match files.next() {
            Some((last, _)) if is_own(last) => files.map(|(_, parsed)| parsed).collect(),
            Some((last, _)) if last.loading == Loading::Automatic => {
                let message = format!(
                    "0.11 merged {name} with the value in the module's {}",
                    last.source.name()
                );
                let remedy =
                    "Write the whole map in the unit's file, and remove it from the module's.";
                scope
                    .findings
                    .report(&rules::MAP_MERGE, Resolution::Manual, &message, remedy);
                Vec::new()
            }
            _ => Vec::new(),
        };
    }
    let mut later = root.variable_files[position + 1..]
        .iter()
        .filter_map(if_it_sets_map);
    let mut merged = Vec::new();
    if *own == Loading::Automatic && later.any(|(loading, _)| *loading == Loading::Automatic) {
        return merged;
    }
    for (loading, file) in root.variable_files[..position]
        .iter()
        .rev()
        .filter_map(if_it_sets_map)
    {
        match (loading, own) {
            (Loading::Automatic, Loading::Automatic) => merged.push(file),
            (Loading::Named(earlier), Loading::Named(own)) if earlier.covers(own) => {
                merged.push(file)
            }
            (Loading::Named(earlier), Loading::Named(own)) if earlier.overlaps(own) => {
                let message = format!(
                    "0.11 merged {name} with the value in {}, in one workspace only",
                    file.source.name()
                );
                let remedy =
                    "Name that file last, or write the whole map in each workspace's file.";
                scope
                    .findings
                    .report(&rules::MAP_MERGE, Resolution::Manual, &message, remedy);
            }
            _ => {}
        }
    }
    merged
}

/// Removes the spans of an expression that is copied from another file.
fn forget_source(expr: &mut TypedExpr) {
    expr.source = None;
    if let Node::Object(entries) = expr.node_mut() {
        for entry in entries.nodes_mut() {
            entry.source = None;
        }
    }
    for child in expr.node_mut().children_mut() {
        forget_source(child);
    }
}
