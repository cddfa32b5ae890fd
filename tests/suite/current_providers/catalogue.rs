//! Checks `assets/changes` against the schemas of the real providers.

use std::collections::{BTreeMap, BTreeSet};

use tfuplift::internals::Version;

use super::*;

/// What an argument, attribute or block is like.
#[derive(Default, PartialEq)]
struct Member {
    shape: &'static str,
    is_required: bool,
    is_read_only: bool,
    is_deprecated: bool,
}

/// By type as the catalogue names it, and by path. The empty path is the type itself.
type Schema = BTreeMap<String, BTreeMap<String, Member>>;

fn schema(name: &str, version: &str) -> Schema {
    let stack = Stack::new(&[]);
    let required =
        format!("terraform {{\n  required_providers {{\n    {name} = \"{version}\"\n  }}\n}}\n");
    init(
        stack.write("main.tf", required),
        Tf::V1_15,
        &[&format!("{name}@{version}")],
    );
    let all = stack
        .terraform(Tf::V1_15, &["providers", "schema", "-json"])
        .exits(0)
        .json();
    let own = &all["provider_schemas"][format!("registry.terraform.io/hashicorp/{name}")];
    let mut blocks = vec![("provider".to_owned(), &own["provider"])];
    for (prefix, kind) in [("", "resource_schemas"), ("data.", "data_source_schemas")] {
        blocks.extend(fields(&own[kind]).map(|(name, schema)| (format!("{prefix}{name}"), schema)));
    }
    let mut schema = Schema::new();
    for (key, whole) in blocks {
        let itself = Member {
            is_deprecated: whole["block"]["deprecated"] == true,
            ..Member::default()
        };
        let members = schema
            .entry(key)
            .or_insert([(String::new(), itself)].into());
        add_block(&whole["block"], "", members);
    }
    schema
}

fn fields(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn add_block(block: &Value, prefix: &str, members: &mut BTreeMap<String, Member>) {
    for (name, attribute) in fields(&block["attributes"]) {
        let member = Member {
            shape: add_type(&attribute["type"], &format!("{prefix}{name}."), members),
            is_required: attribute["required"] == true,
            is_read_only: attribute["required"] != true && attribute["optional"] != true,
            is_deprecated: attribute["deprecated"] == true,
        };
        members.insert(format!("{prefix}{name}"), member);
    }
    for (name, nested) in fields(&block["block_types"]) {
        add_block(&nested["block"], &format!("{prefix}{name}."), members);
        let member = Member {
            shape: "blocks",
            is_required: nested["min_items"].as_u64() > Some(0),
            is_read_only: false,
            is_deprecated: nested["block"]["deprecated"] == true,
        };
        members.insert(format!("{prefix}{name}"), member);
    }
}

/// Gives the shape. Scalars convert to one another, and so do lists and sets.
fn add_type(ty: &Value, prefix: &str, members: &mut BTreeMap<String, Member>) -> &'static str {
    match ty[0].as_str() {
        Some("list" | "set") if ty[1][0] == "object" => {
            for (name, field) in fields(&ty[1][1]) {
                let shape = add_type(field, &format!("{prefix}{name}."), members);
                members.insert(
                    format!("{prefix}{name}"),
                    Member {
                        shape,
                        ..Member::default()
                    },
                );
            }
            "blocks"
        }
        Some("list" | "set") => "list",
        None if ty.is_string() => "scalar",
        _ => "map",
    }
}

/// Each entry of a provider's files.
fn entries(provider: &str) -> Vec<Value> {
    let mut entries = Vec::new();
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/changes")).unwrap() {
        let file: Value =
            toml::from_str(&std::fs::read_to_string(file.unwrap().path()).unwrap()).unwrap();
        if file["provider"] == provider {
            entries.extend(file["changes"].as_array().unwrap().clone());
        }
    }
    entries
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
}

/// The old paths that a change names, or the empty one.
fn paths(change: &Value) -> Vec<&str> {
    let paths: Vec<&str> = texts(&change["names"])
        .chain(change["from"].as_str())
        .chain(change["name"].as_str())
        .collect();
    if paths.is_empty() { vec![""] } else { paths }
}

/// The differences between two releases that break a configuration, and with `is_last` those that draw a warning.
fn differences(old: &Schema, new: &Schema, is_last: bool) -> Vec<(String, String)> {
    let mut found = Vec::new();
    for (key, before) in old {
        let Some(after) = new.get(key) else {
            found.push((key.clone(), String::new()));
            continue;
        };
        let is_new_block = |path: &str| {
            path.rsplit_once('.')
                .is_some_and(|(parent, _)| !before.contains_key(parent))
        };
        for path in before
            .keys()
            .chain(after.keys())
            .filter(|path| *path != "id" && !is_new_block(path))
        {
            let breaks = match (before.get(path), after.get(path)) {
                (Some(old), Some(new)) => {
                    old.shape != new.shape
                        || new.is_read_only && !old.is_read_only && !is_in_attribute(before, path)
                        || new.is_required && !old.is_required
                        || new.is_deprecated && is_last
                }
                (None, Some(new)) => new.is_required,
                (_, None) => true,
            };
            if breaks {
                found.push((key.clone(), path.clone()));
            }
        }
    }
    found
}

/// The fields of an attribute's objects do not say whether they can be set.
fn is_in_attribute(members: &BTreeMap<String, Member>, path: &str) -> bool {
    path.match_indices('.')
        .any(|(end, _)| members[&path[..end]].is_read_only)
}

#[track_caller]
fn assert_covers(provider: &str, versions: &[&str]) {
    let schemas: Vec<(Version, Schema)> = versions
        .iter()
        .map(|version| (version.parse().unwrap(), schema(provider, version)))
        .collect();
    let (entries, mut covered, mut faults) = (entries(provider), BTreeSet::new(), BTreeSet::new());
    let has = |schema: &Schema, key: &str, path: &str| {
        schema
            .get(key)
            .is_some_and(|members| members.contains_key(path))
    };
    for entry in &entries {
        let (change, release) = (
            &entry["change"],
            entry["release"]
                .as_str()
                .unwrap()
                .parse::<Version>()
                .unwrap(),
        );
        let kind = change["kind"].as_str().unwrap();
        let covers = !kind.starts_with("changed")
            && !["state-only", "hashed", "keep-value"].contains(&kind)
            && change["only"].is_null();
        // The first schema is from after the oldest entries.
        let Some((_, then)) = schemas
            .iter()
            .find(|(version, _)| *version >= release && release > schemas[0].0)
        else {
            continue;
        };
        for key in texts(&entry["types"]) {
            for path in paths(change) {
                if !schemas.iter().any(|(_, schema)| has(schema, key, path)) {
                    faults.insert(format!("no schema has {key} {path}"));
                }
                covered.extend(covers.then_some((key, path)));
            }
            let mode = if key.starts_with("data.") {
                "data."
            } else {
                ""
            };
            let exists = match (kind, change["to"].as_str()) {
                ("rename-argument", Some(to)) => has(then, key, to) || !then.contains_key(key),
                (_, Some(to)) => then.contains_key(&format!("{mode}{to}")),
                _ => true,
            };
            if !exists {
                faults.insert(format!("{key}: {release} does not have {}", change["to"]));
            }
        }
    }
    for (position, pair) in schemas.windows(2).enumerate() {
        for (key, path) in differences(&pair[0].1, &pair[1].1, position + 2 == schemas.len()) {
            let mut around = path
                .match_indices('.')
                .map(|(end, _)| &path[..end])
                .chain([&*path, ""]);
            if !around.any(|path| covered.contains(&(&*key, path))) {
                faults.insert(format!("no entry for {key} {path} in {}", pair[1].0));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn every_change_of_aws_has_a_fix_or_a_remedy() {
    assert_covers("aws", &["2.70.0", "3.74.1", "4.67.0", "5.100.0", "6.46.0"]);
}

#[test]
fn every_change_of_the_other_providers_has_a_fix_or_a_remedy() {
    assert_covers("archive", &["1.3.0", "2.8.0"]);
    assert_covers("external", &["1.2.0", "2.4.0"]);
    assert_covers("http", &["1.2.0", "3.6.0"]);
    assert_covers("kubernetes", &["1.13.3", "2.38.0", "3.1.0"]);
    assert_covers("local", &["1.4.0", "2.9.0"]);
    assert_covers("null", &["2.1.2", "3.3.0"]);
    assert_covers("random", &["2.3.0", "3.9.0"]);
    assert_covers("tls", &["2.2.0", "4.3.0"]);
}
