//! One side of the comparison, and what its expressions read of resources.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::literal::{self, Stored};
use super::objects::{Instance, Objects};
use crate::config::remote_state::REMOTE_STATE;
use crate::config::schema::Type;
use crate::config::{Dialect, Schemas};
use crate::migration::rehearsal::expressions::{Expression, Modules};
use crate::migration::rehearsal::planner::Planner;
use crate::migration::rehearsal::sandbox::UsedCopy;
use crate::secrets::{is_secret_name, secret_attributes};
use crate::state::{Address, Key, Mode, ModulePath};

/// Today's files with today's binary, or the new files with the target.
pub struct Side<'a> {
    pub planner: Planner<'a>,
    pub copy: &'a UsedCopy,
    /// The stack's folder in the copy.
    pub folder: PathBuf,
    pub dialect: Dialect,
    pub modules: &'a Modules,
    pub objects: Objects<'a>,
    pub schemas: &'a Schemas,
}

/// An expression to evaluate.
#[derive(Clone)]
pub struct Probe<'a> {
    pub module: ModulePath,
    /// The instance that gives `self`, `count` and `each` their values.
    pub instance: Option<Address>,
    pub expression: &'a Expression,
}

/// What a value is made from.
#[derive(Clone, Default)]
pub struct Reads {
    pub secret: bool,
    pub folder: bool,
    /// A stand-in or another stack's output, on which an expression may fail for no fault of its own.
    pub inexact_value: bool,
    pub data_sources: BTreeSet<Address>,
}

impl Reads {
    pub fn add(&mut self, other: &Self) {
        self.secret |= other.secret;
        self.folder |= other.folder;
        self.inexact_value |= other.inexact_value;
        self.data_sources.extend(other.data_sources.iter().cloned());
    }
}

impl Side<'_> {
    /// An expression for a reference to a resource, which goes on with the words `rest`. For 0.11 it stands for the
    /// whole reference, and later for the resource alone.
    pub fn resource_value(
        &self,
        resource: &Address,
        rest: &[&str],
        reads: &mut Reads,
    ) -> Option<String> {
        let declared = self.modules.resource(resource)?;
        if resource.mode == Mode::Data {
            reads.data_sources.insert(resource.clone());
        }
        let instances: Vec<_> = self.objects.of_resource(resource).collect();
        // A data source is missing from the state until it has been read.
        reads.inexact_value |= resource.mode == Mode::Data && instances.is_empty();
        let at = |index| Address {
            key: Some(Key::Index(index)),
            ..resource.clone()
        };
        if self.dialect == Dialect::Legacy {
            return match rest {
                ["count"] => Some(instances.len().to_string()),
                ["*", path @ ..] => {
                    let values = instances
                        .iter()
                        .map(|(_, one)| self.value(resource, one, path, reads));
                    Some(format!(
                        "list({})",
                        values.collect::<Option<Vec<_>>>()?.join(", ")
                    ))
                }
                [first, path @ ..] => match first.parse() {
                    Ok(index) => self.instance_value(&at(index), path, reads),
                    Err(_) => self.instance_value(&at(0), rest, reads),
                },
                [] => None,
            };
        }
        if !declared.has_count && declared.for_each.is_none() {
            return self.instance_value(&at(0), rest, reads);
        }
        let is_index = |word: &str| word == "*" || word.parse::<u64>().is_ok();
        let path = rest
            .split_first()
            .filter(|(first, _)| is_index(first))
            .map_or(&[][..], |(_, path)| path);
        let (mut listed, mut named) = (Vec::new(), Vec::new());
        for (key, instance) in instances {
            let value = self.value(resource, instance, path, reads)?;
            match key {
                Key::Index(_) => listed.push(value),
                Key::Name(name) => named.push((name.as_str(), value)),
            }
        }
        Some(if declared.has_count {
            literal::tuple(listed)
        } else {
            literal::object(named)
        })
    }

    /// As [`Self::resource_value`], for one instance.
    pub fn instance_value(
        &self,
        address: &Address,
        path: &[&str],
        reads: &mut Reads,
    ) -> Option<String> {
        self.value(address, self.objects.get(address)?, path, reads)
    }

    /// For 0.11 the value at `path`, and later an object that has the attribute with which `path` starts.
    fn value(
        &self,
        resource: &Address,
        instance: &Instance,
        path: &[&str],
        reads: &mut Reads,
    ) -> Option<String> {
        let flat = instance.attributes();
        let schema = self.schemas.resource(resource.mode, &resource.type_name);
        let name = path.first().copied().filter(|name| *name != "*");
        let is_remote_state = resource.type_name == REMOTE_STATE;
        let stored = match (self.dialect, name) {
            (Dialect::Legacy, _) => Stored::at(&flat, &path.join(".")),
            // 0.11 stored the outputs beside the arguments.
            (_, Some("outputs")) if is_remote_state => {
                Stored::at(&flat, "outputs").or_else(|| Stored::at(&flat, ""))
            }
            (_, name) => Stored::at(&flat, name.unwrap_or_default()),
        };
        let secrets = &self.planner.scope.context.secrets;
        let attribute = name.and_then(|name| schema?.attributes.get(name));
        reads.inexact_value |= instance.is_stand_in() || is_remote_state;
        reads.secret |= attribute.is_some_and(|attribute| attribute.sensitive)
            || is_secret_name(&path.join("."))
            || secret_attributes(&resource.type_name)
                .any(|secret| name.is_none_or(|name| name == secret))
            || stored
                .iter()
                .flat_map(Stored::texts)
                .any(|text| secrets.mask(text) != text);
        if self.dialect == Dialect::Legacy {
            return stored?.for_0_11();
        }
        let whole = schema
            .map(|schema| schema.implied_type())
            .unwrap_or_default();
        let Some(name) = name else {
            return Some(stored?.typed(&whole));
        };
        let ty = if let Type::Object(fields) = &whole {
            fields.get(name)
        } else {
            None
        };
        let value = match stored {
            Some(stored) => stored.typed(ty.unwrap_or(&Type::Dynamic)),
            None if ty.is_some() && !instance.is_stand_in() => {
                // A refresh may fill it in.
                reads.inexact_value = true;
                "null".to_owned()
            }
            None => return None,
        };
        Some(literal::object([(name, value)]))
    }
}
