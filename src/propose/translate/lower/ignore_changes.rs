//! In 0.11 each entry of `ignore_changes` is a prefix of flat attribute names. In 0.12 it is the path of one value.

use std::collections::HashSet;

use super::references;
use super::scope::Scope;
use crate::config::schema::Type;
use crate::propose::rules;
use crate::propose::translate::expr::{Step, TypedExpr};
use crate::propose::translate::infer::variables::maps;
use crate::propose::translate::types::{Member, Schema, Shape};
use crate::syntax::hcl1::{Body, Item, Value};
use crate::syntax::is_identifier;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum PathStep<'a> {
    Name(&'a str),
    Position(&'a str),
    MapKey(&'a str),
}

type AttributePath<'a> = Vec<PathStep<'a>>;

/// The paths for each entry, or `None` if all changes are ignored.
pub fn lower(scope: Scope, entries: &[Value]) -> Option<Vec<Vec<TypedExpr>>> {
    if entries
        .iter()
        .any(|entry| matches!(entry.as_str(), Some("*" | "")))
    {
        return None;
    }
    let schema = scope
        .resource()
        .and_then(|resource| scope.declarations().schema(scope.module(), resource));
    let body = scope.top_block.map(|top| top.block.body);
    let (mut lowered, mut seen) = (Vec::new(), HashSet::new());
    for entry in entries {
        scope.findings.point_at(entry.span);
        let prefix = entry.as_str().unwrap_or_default();
        let mut paths = paths(scope, prefix, schema, body);
        let as_written: AttributePath = prefix.split('.').map(PathStep::Name).collect();
        if paths != [as_written] || !prefix.split('.').all(is_identifier) {
            scope.findings.changed(
                &rules::IGNORE_CHANGES,
                "0.11 ignored the flat attributes that start with this text",
            );
        }
        paths.retain(|path| seen.insert(path.clone()));
        lowered.push(
            paths
                .iter()
                .filter_map(|path| Some(reference(path)?.written_at(entry.span)))
                .collect(),
        );
    }
    Some(lowered)
}

fn reference(path: &[PathStep]) -> Option<TypedExpr> {
    let [PathStep::Name(first), rest @ ..] = path else {
        return None;
    };
    let mut reference = TypedExpr::word(*first);
    for step in rest {
        let step = match *step {
            PathStep::Name(name) => Step::Attribute(name.to_owned()),
            PathStep::Position(digits) => Step::position(digits),
            PathStep::MapKey(key) => Step::Index(TypedExpr::string(key)),
        };
        reference = reference.then(step, Shape::unknown());
    }
    Some(reference)
}

/// The paths in a block that `prefix` covered. Each starts with a name.
fn paths<'a>(
    scope: Scope,
    prefix: &'a str,
    schema: Option<Schema>,
    body: Option<&'a Body>,
) -> Vec<AttributePath<'a>> {
    let items = body.map_or(&[][..], |body| &body.items);
    let exists = |name: &str| match schema {
        _ if !is_identifier(name) => false,
        Some(schema @ Schema::Provided(_)) => schema.member(name).is_some(),
        _ => true,
    };
    let Some((name, rest)) = prefix.split_once('.') else {
        let is_meta = |name: &str| {
            matches!(
                name,
                "connection" | "count" | "depends_on" | "lifecycle" | "provider" | "provisioner"
            )
        };
        let mut names = vec![prefix];
        names.extend(items.iter().map(|item| item.key.name.as_str()));
        names.retain(|name| name.starts_with(prefix) && exists(name) && !is_meta(name));
        names.dedup();
        return names
            .into_iter()
            .map(|name| vec![PathStep::Name(name)])
            .collect();
    };
    if !exists(name) {
        return Vec::new();
    }
    let named: Vec<&Item> = items.iter().filter(|item| item.key.name == name).collect();
    let member = schema.and_then(|schema| schema.member(name));
    let shape = schema
        .and_then(|schema| schema.shape_of(name))
        .unwrap_or_default();
    let mut paths = paths_in_member(scope, rest, member, &shape, &maps(&named));
    for path in &mut paths {
        path.insert(0, PathStep::Name(name));
    }
    paths
}

/// The paths that `prefix` covered inside an argument or blocks, whose objects are `bodies`.
fn paths_in_member<'a>(
    scope: Scope,
    prefix: &'a str,
    member: Option<Member>,
    shape: &Shape,
    bodies: &[&'a Body],
) -> Vec<AttributePath<'a>> {
    let whole_member = vec![AttributePath::new()];
    let (index, inner) = prefix.split_once('.').unwrap_or((prefix, ""));
    let is_position =
        references::is_digits(index) && !matches!(member, Some(Member::Argument(Type::Map(_))));
    match member {
        _ if prefix.is_empty() => whole_member,
        // The number of elements alone, and a star, which stood for itself, never hid a change.
        _ if matches!(index, "%" | "#" | "*") => Vec::new(),
        _ if is_position && (matches!(shape, Shape::Set(_)) || references::is_set_hash(index)) => {
            scope.findings.doubt(
                &rules::IGNORE_CHANGES,
                "0.12 cannot name one element of a set, so it ignores them all",
            );
            whole_member
        }
        _ if is_position && inner.is_empty() => vec![vec![PathStep::Position(index)]],
        _ if is_position => {
            let schema = match member {
                Some(Member::Blocks { schema, .. }) => Some(schema),
                _ => None,
            };
            let body = index
                .parse()
                .ok()
                .and_then(|position: usize| bodies.get(position).copied());
            let mut paths = paths(scope, inner, schema, body);
            for path in &mut paths {
                path.insert(0, PathStep::Position(index));
            }
            paths
        }
        Some(Member::Blocks { .. }) if shape.is_list() => Vec::new(),
        Some(Member::Blocks { .. }) => vec![vec![PathStep::Name(prefix)]],
        Some(Member::Argument(ty)) if !matches!(ty, Type::Map(_)) => Vec::new(),
        _ => {
            let mut paths = vec![vec![PathStep::MapKey(prefix)]];
            for item in bodies.iter().flat_map(|map| &map.items) {
                if item.key.name.starts_with(prefix) && item.key.name != prefix {
                    paths.push(vec![PathStep::MapKey(&item.key.name)]);
                }
            }
            paths
        }
    }
}
