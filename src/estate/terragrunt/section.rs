//! Settings of either form as one tree of values, and the merging of an included file's tree.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::value;
use crate::syntax::{Location, SyntaxError};

/// Why a value is not known.
#[derive(Clone, Debug)]
pub enum Problem {
    Invalid(SyntaxError),
    /// It comes from the outputs of another unit, and no state has been read yet.
    NeedsOutputs(SyntaxError),
}

/// What stands in a file, or between a block's braces.
#[derive(Clone, Default)]
pub struct Section {
    pub settings: BTreeMap<String, Setting>,
    pub blocks: Vec<Block>,
}

#[derive(Clone)]
pub struct Setting {
    pub location: Location,
    /// A value that cannot be worked out matters only if a plan depends on it.
    pub value: Result<Value, Problem>,
}

#[derive(Clone)]
pub struct Block {
    pub kind: String,
    pub label: String,
    pub location: Location,
    pub section: Section,
}

/// How a unit's own settings combine with those that it includes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Merge {
    /// As 0.18 did it: the unit's `dependencies` replace the included ones.
    Old,
    Shallow,
    Deep,
}

impl Problem {
    pub fn at(location: &Location, message: impl Into<String>) -> Self {
        Self::Invalid(SyntaxError::new(location.clone(), message))
    }
}

impl From<SyntaxError> for Problem {
    fn from(error: SyntaxError) -> Self {
        Self::Invalid(error)
    }
}

impl From<Problem> for SyntaxError {
    fn from(problem: Problem) -> Self {
        let (Problem::Invalid(error) | Problem::NeedsOutputs(error)) = problem;
        error
    }
}

impl Setting {
    fn read<T>(&self, read: impl Fn(&Value) -> Result<T, String>) -> Result<T, Problem> {
        let value = self.value.as_ref().map_err(Problem::clone)?;
        read(value).map_err(|message| Problem::at(&self.location, message))
    }

    pub fn text(&self) -> Result<String, Problem> {
        self.read(value::text)
    }
}

impl Section {
    /// A setting that is there and is not null.
    pub fn get(&self, name: &str) -> Option<&Setting> {
        let setting = self.settings.get(name)?;
        (!matches!(setting.value, Ok(Value::Null))).then_some(setting)
    }

    pub fn text(&self, name: &str) -> Result<Option<String>, Problem> {
        self.get(name).map(Setting::text).transpose()
    }

    pub fn flag(&self, name: &str) -> Result<Option<bool>, Problem> {
        let setting = self.get(name);
        setting.map(|setting| setting.read(value::flag)).transpose()
    }

    pub fn texts(&self, name: &str) -> Result<Vec<String>, Problem> {
        match self.get(name) {
            Some(setting) => setting.read(value::texts),
            None => Ok(Vec::new()),
        }
    }

    pub fn map(&self, name: &str) -> Result<Map<String, Value>, Problem> {
        match self.get(name) {
            Some(setting) => setting.read(|value| value::map(value).cloned()),
            None => Ok(Map::new()),
        }
    }

    pub fn blocks<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Block> {
        self.blocks.iter().filter(move |block| block.kind == kind)
    }

    pub fn block<'a>(&'a self, kind: &'a str) -> Option<&'a Block> {
        self.blocks(kind).next()
    }

    /// Lays the settings of the file that includes this one over them.
    pub fn merge(&mut self, own: Self, merge: Merge) {
        for (name, mut setting) in own.settings {
            if let Some(included) = self.settings.remove(&name) {
                setting = merged_setting(&name, included, setting, merge);
            }
            self.settings.insert(name, setting);
        }
        for block in own.blocks {
            let is_namesake =
                |other: &&mut Block| other.kind == block.kind && other.label == block.label;
            let Some(included) = self.blocks.iter_mut().find(is_namesake) else {
                self.blocks.push(block);
                continue;
            };
            match (block.kind.as_str(), merge) {
                ("terraform", _) | ("dependency", Merge::Deep) => {
                    included.section.merge(block.section, merge);
                }
                ("dependencies", Merge::Shallow | Merge::Deep) => self.blocks.push(block),
                _ => *included = block,
            }
        }
    }

    /// `remote_state` and `generate` may also be written as arguments.
    pub fn turn_into_blocks(&mut self) {
        for kind in ["remote_state", "generate"] {
            let Some(setting) = self.get(kind).cloned() else {
                continue;
            };
            // One that is not known stays, and fails the unit.
            let Ok(Value::Object(map)) = setting.value else {
                continue;
            };
            self.settings.remove(kind);
            let by_label = match kind {
                "generate" => map,
                _ => Map::from_iter([(String::new(), map.into())]),
            };
            for (label, body) in by_label {
                let mut section = Self::default();
                for (name, value) in body.as_object().into_iter().flatten() {
                    let (location, value) = (setting.location.clone(), Ok(value.clone()));
                    section
                        .settings
                        .insert(name.clone(), Setting { location, value });
                }
                self.blocks.push(Block {
                    kind: kind.to_owned(),
                    label,
                    location: setting.location.clone(),
                    section,
                });
            }
        }
    }

    /// The tree as a value, as `read_terragrunt_config` and an exposed `include` give it. `settle` decides
    /// what becomes of a setting that is not known.
    pub fn to_value(&self, settle: &dyn Fn(Result<Value, Problem>) -> Value) -> Value {
        let mut object = Map::new();
        for (name, setting) in &self.settings {
            object.insert(name.clone(), settle(setting.value.clone()));
        }
        for block in &self.blocks {
            let value = block.section.to_value(settle);
            if block.label.is_empty() {
                object.insert(block.kind.clone(), value);
            } else if let Value::Object(by_label) = object
                .entry(&block.kind)
                .or_insert_with(|| Map::new().into())
            {
                by_label.insert(block.label.clone(), value);
            }
        }
        object.into()
    }
}

fn merged_setting(name: &str, included: Setting, own: Setting, merge: Merge) -> Setting {
    if merge == Merge::Old && own.value.as_ref().is_ok_and(|value| value == "") {
        return included;
    }
    if name != "inputs" && merge != Merge::Deep {
        return own;
    }
    let value = match (included.value, own.value) {
        (Err(problem @ Problem::Invalid(_)), _) | (_, Err(problem)) | (Err(problem), _) => {
            Err(problem)
        }
        (Ok(included), Ok(own)) if merge == Merge::Deep => Ok(merged_deeply(included, own)),
        (Ok(Value::Object(mut included)), Ok(Value::Object(own))) => {
            included.extend(own);
            Ok(included.into())
        }
        (_, own) => own,
    };
    Setting { value, ..own }
}

pub fn merged_deeply(base: Value, over: Value) -> Value {
    match (base, over) {
        (Value::Object(mut base), Value::Object(over)) => {
            for (key, value) in over {
                let earlier = base.remove(&key).unwrap_or_default();
                base.insert(key, merged_deeply(earlier, value));
            }
            base.into()
        }
        (Value::Array(base), Value::Array(over)) => [base, over].concat().into(),
        (_, over) => over,
    }
}
