//! Schemas that are read off the state, for types whose provider is not installed.

use std::collections::{BTreeMap, HashMap};

use crate::config::remote_state::REMOTE_STATE;
use crate::config::schema::Block;
use crate::config::schema::{Attribute, NestedBlock, Nesting, Type};
use crate::propose::Inputs;
use crate::state::Mode;
use crate::syntax::hcl1::parse_int;

/// How many objects of a type, and elements of a list, are looked at.
const SAMPLES: usize = 8;
/// Blocks are not followed below a flat attribute name of this length.
const LONGEST_PREFIX: usize = 500;

/// What the states show of types that have no known schema, and of other stacks' outputs.
#[derive(Default)]
pub struct Evidence {
    types: HashMap<String, (usize, Block)>,
    remote_outputs: HashMap<String, (usize, Block)>,
}

impl Evidence {
    pub fn gather(inputs: &Inputs) -> Self {
        let mut evidence = Self::default();
        for object in inputs.states.iter().flat_map(|(_, state)| state.objects()) {
            let address = object.address;
            let (samples, block) = if address.type_name == REMOTE_STATE {
                evidence
                    .remote_outputs
                    .entry(address.name.clone())
                    .or_default()
            } else if inputs
                .schemas
                .resource(address.mode, &address.type_name)
                .is_none()
            {
                evidence
                    .types
                    .entry(key(address.mode, &address.type_name))
                    .or_default()
            } else {
                continue;
            };
            *samples += 1;
            if *samples <= SAMPLES {
                observe(block, &object.attributes(), "");
            }
        }
        evidence
    }

    pub fn of_type(&self, mode: Mode, type_name: &str) -> Option<&Block> {
        self.types
            .get(&key(mode, type_name))
            .map(|(_, block)| block)
    }

    /// The outputs that the `terraform_remote_state` of this name has read.
    pub fn remote_outputs(&self, name: &str) -> Option<&Block> {
        self.remote_outputs.get(name).map(|(_, block)| block)
    }
}

fn key(mode: Mode, type_name: &str) -> String {
    if mode == Mode::Data {
        format!("data.{type_name}")
    } else {
        type_name.to_owned()
    }
}

/// Adds to `block` what the flat attributes under `prefix` show.
fn observe(block: &mut Block, flat: &BTreeMap<String, String>, prefix: &str) {
    for (name, value) in below(flat, prefix) {
        let ty = match name.split_once('.') {
            None if matches!(value, "true" | "false") => Type::Bool,
            None if parse_int(value).is_some_and(|number| number.to_string() == value)
                && name != "id" =>
            {
                Type::Number
            }
            None => Type::String,
            Some((_, "%")) => Type::Map(Type::Dynamic.into()),
            Some((name, "#")) => match observe_list(block, flat, prefix, name) {
                Some(ty) => ty,
                None => continue,
            },
            Some(_) => continue,
        };
        let name = name.split('.').next().unwrap_or(name);
        let is_flat_map = || {
            below(flat, &format!("{prefix}{name}."))
                .all(|(key, _)| !key.ends_with(".%") && !key.ends_with(".#"))
        };
        let ty = if matches!(ty, Type::Map(_)) && is_flat_map() {
            Type::Map(Type::String.into())
        } else {
            ty
        };
        let known = block.attributes.get(name).map(|attribute| &attribute.ty);
        if known.is_none() || ty == Type::String || known == Some(&Type::List(Type::Dynamic.into()))
        {
            block.attributes.insert(
                name.to_owned(),
                Attribute {
                    ty,
                    optional: true,
                    ..Attribute::default()
                },
            );
        }
    }
}

/// The type of the list `name`, or `None` once it is recorded as nested blocks.
fn observe_list(
    block: &mut Block,
    flat: &BTreeMap<String, String>,
    prefix: &str,
    name: &str,
) -> Option<Type> {
    let prefix = format!("{prefix}{name}.");
    let mut indexes: Vec<_> = below(flat, &prefix)
        .filter(|(key, _)| *key != "#")
        .map(|(key, _)| key)
        .collect();
    let element = match indexes.first().map(|first| first.split_once('.')) {
        None => return Some(Type::List(Type::Dynamic.into())),
        Some(None) => Type::String,
        Some(Some((_, "%"))) => Type::Map(Type::String.into()),
        Some(Some((_, "#"))) => Type::List(Type::Dynamic.into()),
        Some(Some(_)) => {
            let nesting = if indexes[0].starts_with("0.") {
                Nesting::List
            } else {
                Nesting::Set
            };
            let empty = || NestedBlock {
                nesting,
                block: Block::default(),
                min_items: 0,
                max_items: None,
            };
            let nested = block
                .block_types
                .entry(name.to_owned())
                .or_insert_with(empty);
            for key in indexes.iter_mut() {
                *key = key.split('.').next().unwrap_or(key);
            }
            indexes.dedup();
            if prefix.len() < LONGEST_PREFIX {
                for index in indexes.into_iter().take(SAMPLES) {
                    observe(&mut nested.block, flat, &format!("{prefix}{index}."));
                }
            }
            block.attributes.remove(name);
            return None;
        }
    };
    Some(if indexes[0].starts_with('0') {
        Type::List(element.into())
    } else {
        Type::Set(element.into())
    })
}

/// The attributes whose keys start with `prefix`, without it.
fn below<'f>(
    flat: &'f BTreeMap<String, String>,
    prefix: &str,
) -> impl Iterator<Item = (&'f str, &'f str)> {
    flat.range(prefix.to_owned()..)
        .map_while(move |(key, value)| Some((key.strip_prefix(prefix)?, value.as_str())))
}
