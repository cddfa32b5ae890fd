//! Variable files. 0.11 merged a map's values in the files that it loads by itself, or else those in the named
//! files. 0.12 takes the last alone, so that file gets all the entries.

use std::collections::HashSet;

use super::code::object_key;
use super::json::JsonWriter;
use super::knowledge::by_name;
use super::role::Context;
use super::value::Want;
use super::variables::VariableKind;
use super::writer::{Input, Reading, Writer};
use crate::config::{Loading, Root};
use crate::propose::{Resolution, rules};
use crate::syntax::Edit;
use crate::syntax::hcl1::{Body, Item, Value};

/// A variable file, by its position among those of its root.
#[derive(Clone, Copy)]
pub struct Layer<'a> {
    pub root: &'a Root,
    pub position: usize,
}

impl<'a> Writer<'a> {
    pub fn native_values(&mut self, body: &Body, layer: Layer<'a>) -> String {
        let entries = self.items(&[body], |writer, item, group| {
            let inherited = writer.inherited(item, layer, |writer, items| {
                let key = &items[0].key;
                format!(
                    "{} = {}",
                    object_key(&key.name, key.quoted),
                    writer.argument(items, Want::Stored).text
                )
            });
            if inherited.is_empty() {
                return writer.native_item(Context::Values, item, group);
            }
            let (mut entries, _) = writer.reading_as(Reading::Literal, |w| {
                w.object_entries(&maps(group), Want::Stored)
            });
            inherited
                .into_iter()
                .rev()
                .for_each(|(_, entry)| entries.push_first(entry));
            let name = writer.item_name(Context::Values, item);
            std::ptr::eq(item, group[0]).then(|| format!("{name} = {}", entries.object()))
        });
        entries.lines("")
    }

    pub fn json_values(&mut self, body: &Body, layer: Layer<'a>) -> Vec<Edit> {
        let mut json = JsonWriter {
            writer: self,
            edits: Vec::new(),
        };
        for item in &body.items {
            json.writer.at = item.key.span;
            let inherited = json.writer.inherited(item, layer, |writer, items| {
                writer
                    .literal_json(&items[items.len() - 1].unlabelled())
                    .to_string()
            });
            maps(&[item])
                .into_iter()
                .take(1)
                .for_each(|map| json.insert(map, inherited.iter().cloned()));
        }
        json.body(Context::Values, body);
        json.edits
    }

    /// The entries that 0.11 merged into the map `item` from earlier files.
    fn inherited(
        &mut self,
        item: &Item,
        Layer { root, position }: Layer<'a>,
        write: impl Fn(&mut Writer<'a>, &[&'a Item]) -> String,
    ) -> Vec<(&'a str, String)> {
        let (know, name) = (self.know, item.key.name.as_str());
        if know
            .variable(root.module, name)
            .is_none_or(|variable| variable.kind != VariableKind::Map)
        {
            return Vec::new();
        }
        let setting = |position: usize| {
            let input = know.variable_file(root, &root.variable_files[position])?;
            let items: Vec<&Item> = input.body.all(name).collect();
            (!items.is_empty()).then_some((&root.variable_files[position].loading, input, items))
        };
        let own = &root.variable_files[position].loading;
        let mut later = (position + 1..root.variable_files.len()).filter_map(setting);
        if *own == Loading::Automatic && later.any(|(loading, ..)| *loading == Loading::Automatic) {
            return Vec::new();
        }
        let mut layers: Vec<(Input, Vec<&Item>)> = Vec::new();
        for (loading, input, items) in (0..position).rev().filter_map(setting) {
            match (loading, own) {
                (Loading::Named { workspace: Some(_) }, Loading::Named { workspace: None }) => self
                    .report(
                        &rules::MAP_MERGE,
                        Resolution::Manual,
                        format!(
                            "0.11 merged {name} with the value in {}, in one workspace only",
                            input.source.name()
                        ),
                        "Name that file last, or write the whole map in each workspace's file.",
                    ),
                (Loading::Automatic, Loading::Automatic)
                | (Loading::Named { workspace: None }, Loading::Named { .. }) => {
                    layers.push((input, items))
                }
                (Loading::Named { .. }, _) if loading == own => layers.push((input, items)),
                _ => {}
            }
        }
        let own_maps = maps(&[item]);
        let mut seen: HashSet<&str> = own_maps
            .iter()
            .flat_map(|map| &map.items)
            .map(|item| item.key.name.as_str())
            .collect();
        let mut inherited = Vec::new();
        for (input, items) in layers {
            let mut writer = Writer::new(know, input);
            writer.reading = Reading::Literal;
            let entries = maps(&items)
                .into_iter()
                .rev()
                .flat_map(by_name)
                .filter(|(key, _)| seen.insert(key));
            inherited.extend(entries.map(|(key, items)| (key, write(&mut writer, &items))));
        }
        if !inherited.is_empty() {
            self.report(
                &rules::MAP_MERGE,
                Resolution::Automatic,
                format!(
                    "0.11 merged {name} with its value in earlier files, and 0.12 takes only the last value"
                ),
                "The other entries are copied here. Mind that, if some are secret and this file is shared.",
            );
        }
        inherited.sort();
        inherited
    }
}

pub fn maps<'i>(items: &[&'i Item]) -> Vec<&'i Body> {
    items
        .iter()
        .flat_map(|item| item.value.elements())
        .filter_map(Value::as_object)
        .collect()
}
