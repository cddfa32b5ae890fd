//! Variables, and the items that give a value to a variable, local value or output.
//!
//! A variable's value can come from files and environments that we never see. So two of 0.11's habits are kept in
//! the configuration, by a local value that every reference then reads in place of the variable:
//!
//! - A map that was given to a stack was merged into the default.
//! - A bare `true` in a file became "1", while `true` from `-var` or `TF_VAR_` stayed "true".

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use crate::config::{Module, Usage};
use crate::propose::translate::types::{ExpectedType, FileId, StringMode, ValueSite};
use crate::syntax::SourceFile;
use crate::syntax::hcl1::{Body, Item, Value};

/// A parsed file, and the module whose names it uses.
#[derive(Clone, Copy)]
pub struct ParsedFile<'a> {
    pub module: &'a Module,
    pub source: &'a Arc<SourceFile>,
    pub real_path: &'a Path,
    pub id: FileId,
    pub body: &'a Body,
    /// 0.11 knew JSON by its first character.
    pub is_json: bool,
}

impl ParsedFile<'_> {
    /// 0.12 knows JSON by the file's name.
    pub fn is_named_json(&self) -> bool {
        self.source.name().ends_with(".json")
    }

    pub fn stays_json(&self) -> bool {
        self.is_json && self.is_named_json()
    }
}

/// The items of one name that give something its value.
#[derive(Clone)]
pub struct Assignment<'a> {
    pub file: ParsedFile<'a>,
    /// At least one.
    pub items: Vec<&'a Item>,
    pub strings: StringMode,
}

impl<'a> Assignment<'a> {
    pub fn new(file: ParsedFile<'a>, items: Vec<&'a Item>, strings: StringMode) -> Option<Self> {
        (!items.is_empty()).then_some(Self {
            file,
            items,
            strings,
        })
    }

    pub fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self.items[0], other.items[0])
    }

    /// The value, if it is one string.
    pub fn text(&self) -> Option<&str> {
        self.items.last()?.value.as_str()
    }
}

pub struct Variable<'a> {
    pub kind: VariableKind,
    /// The first module that declares it. Several do if they link to one file.
    pub module: &'a Module,
    /// Receives what is required of its elements, while nothing else says of what kind those are.
    pub elements: ValueSite,
    /// Receives what is required of the bare booleans that it may be given.
    pub booleans: ValueSite,
    pub default: Option<Assignment<'a>>,
    /// The values of `--var` and `TF_VAR_`.
    pub given: Vec<&'a str>,
    /// How the modules that declare it are used.
    pub usage: Usage,
    /// For a map, whether any file may refer to it.
    pub is_read: bool,
    /// The name of its local value, should it need one.
    pub local_name: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum VariableKind {
    /// Without a type. 0.12 keeps the type of what it is given.
    Scalar,
    String,
    List,
    Map,
}

impl VariableKind {
    pub fn expected_type(self) -> ExpectedType<'static> {
        match self {
            Self::Scalar | Self::String => ExpectedType::Stored,
            Self::List => ExpectedType::StoredList,
            Self::Map => ExpectedType::StoredMap,
        }
    }
}

impl Variable<'_> {
    /// Whether 0.11 merged a given map into entries of the default, and that matters. It did so only in a stack's root.
    pub fn merges_default(&self) -> bool {
        let Some(default) = &self.default else {
            return false;
        };
        self.kind == VariableKind::Map
            && self.usage != Usage::Module
            && self.is_read
            && maps(&default.items).iter().any(|map| !map.items.is_empty())
    }

    /// Whether the default's entries leave the declaration in `file` for the local value, so that they stand once.
    /// A module's callers, and files that are in 0.12's dialect already, still read the variable itself.
    pub fn moves_default(&self, file: &ParsedFile) -> bool {
        self.merges_default()
            && self.usage == Usage::Stack
            && !file.is_json
            && file.module.files.iter().all(|file| file.legacy.is_some())
    }
}

/// The objects among the values of `items`, or in their lists.
pub fn maps<'i>(items: &[&'i Item]) -> Vec<&'i Body> {
    items
        .iter()
        .flat_map(|item| item.value.elements())
        .filter_map(Value::as_object)
        .collect()
}

pub fn by_name(body: &Body) -> BTreeMap<&str, Vec<&Item>> {
    let mut groups: BTreeMap<&str, Vec<&Item>> = BTreeMap::new();
    for item in &body.items {
        groups.entry(&item.key.name).or_default().push(item);
    }
    groups
}
