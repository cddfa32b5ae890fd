//! A whole state: reading it, asking about it and writing it.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::address::{Address, ModulePath};
use super::contents::Output;
use super::entry::StateEntry;
use super::error::{StateError, check_limits};
use super::json::{self, Fields, Patched};
use super::object::Object;
use super::provider::ProviderRef;
use super::{format3, format4};
use crate::syntax::is_identifier;
use crate::version::{Release, Version, parse_version};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    /// Written by Terraform 0.7 to 0.11.
    V3,
    /// Written by Terraform 0.12 and later.
    V4,
}

#[derive(Clone, Debug)]
pub struct State {
    pub(super) format: Format,
    serial: i64,
    lineage: String,
    written_by: Option<Version>,
    outputs: Arc<BTreeMap<String, Output>>,
    /// The top-level fields, without those that hold resources.
    header: Fields,
    /// Format 3's modules, without their resources.
    pub(super) modules: Vec<(ModulePath, Fields)>,
    pub(super) entries: Vec<StateEntry>,
}

impl State {
    pub fn parse(bytes: &[u8]) -> Result<Self, StateError> {
        Self::parse_text(&Self::text_of(bytes.to_vec())?)
    }

    /// The bytes as text, if they are within the limits.
    pub fn text_of(bytes: Vec<u8>) -> Result<Arc<String>, StateError> {
        check_limits(&bytes)?;
        String::from_utf8(bytes)
            .map(Arc::new)
            .map_err(|_| StateError::Foreign("it is not UTF-8 text".into()))
    }

    /// Parses what [`Self::text_of`] gave. The state shares the text instead of copying it.
    pub fn parse_text(text: &Arc<String>) -> Result<Self, StateError> {
        let mut header: BTreeMap<String, &RawValue> = serde_json::from_str(text)?;
        let format = match json::checked_field::<u64>(&header, "version")? {
            Some(3) => Format::V3,
            Some(4) => Format::V4,
            Some(old @ (1 | 2)) => return Err(StateError::Ancient(old)),
            Some(new @ 5..) => return Err(StateError::Future(new)),
            None if header.contains_key("encrypted_data") => return Err(StateError::Encrypted),
            _ => return Err(StateError::Foreign("it has no format version".into())),
        };
        let serial = json::checked_field(&header, "serial")?.unwrap_or(0);
        let lineage = json::checked_field(&header, "lineage")?.unwrap_or_default();
        let writer: Option<String> = json::checked_field(&header, "terraform_version")?;
        let contents = match format {
            Format::V3 => format3::read(text, &mut header)?,
            Format::V4 => format4::read(text, &mut header)?,
        };
        Ok(Self {
            format,
            serial,
            lineage,
            written_by: writer.as_deref().and_then(parse_version),
            outputs: Arc::new(contents.outputs),
            header: json::owned(header),
            modules: contents.modules,
            entries: contents.entries,
        })
    }

    /// A state that holds nothing.
    pub fn empty() -> Self {
        Self {
            format: Format::V3,
            serial: 0,
            lineage: String::new(),
            written_by: None,
            outputs: Arc::default(),
            header: Fields::new(),
            modules: Vec::new(),
            entries: Vec::new(),
        }
    }

    /// Compact JSON. Terraform 0.11 adds one to the serial when it reads a state that is not laid out as it would write it.
    pub fn to_json(&self) -> Vec<u8> {
        let version = if self.format == Format::V3 { 3 } else { 4 };
        let mut set = vec![
            ("version", json::raw(&version)),
            ("serial", json::raw(&self.serial)),
            ("lineage", json::raw(&self.lineage)),
        ];
        if let Some(writer) = &self.written_by {
            set.push(("terraform_version", json::raw(writer)));
        }
        let header = Patched::of(json::borrowed(&self.header), set);
        let size = self
            .entries
            .iter()
            .map(|entry| entry.json.get().len())
            .sum();
        match self.format {
            Format::V3 => {
                let modules = format3::write(&self.modules, &self.entries);
                json::document(&header.with("modules", modules), size)
            }
            Format::V4 => {
                let resources = format4::write(&self.entries);
                json::document(&header.with("resources", resources), size)
            }
        }
    }

    pub fn format(&self) -> Format {
        self.format
    }

    pub fn serial(&self) -> i64 {
        self.serial
    }

    pub fn lineage(&self) -> &str {
        &self.lineage
    }

    /// The oldest release that can plan with this state.
    pub fn release(&self) -> Release {
        let oldest = if self.format == Format::V3 {
            Release::V0_11
        } else {
            Release::V0_12
        };
        let from_tofu = |entry: &StateEntry| entry.provider.contains(Release::Tofu.registry());
        if self.entries.iter().any(from_tofu) {
            return Release::Tofu;
        }
        self.written_by
            .as_ref()
            .map_or(oldest, Release::of)
            .max(oldest)
    }

    /// Whether this is a format 3 state that 0.11 refuses to plan against.
    pub fn is_fenced(&self) -> bool {
        self.format == Format::V3 && self.release() > Release::V0_11
    }

    pub fn with_writer(self, version: Version) -> Self {
        Self {
            written_by: Some(version),
            ..self
        }
    }

    pub fn with_position(self, lineage: &str, serial: i64) -> Self {
        Self {
            lineage: lineage.to_owned(),
            serial,
            ..self
        }
    }

    pub fn outputs(&self) -> &BTreeMap<String, Output> {
        &self.outputs
    }

    /// Gives an output of a format 4 state another type or sensitivity. Its value stays.
    pub fn redeclare_output(&mut self, name: &str, ty: Value, sensitive: bool) {
        let stored =
            json::field::<BTreeMap<String, Fields>>(&json::borrowed(&self.header), "outputs");
        if let Ok(Some(mut stored)) = stored
            && let Some(fields) = stored.get_mut(name)
            && let Some(output) = Arc::make_mut(&mut self.outputs).get_mut(name)
        {
            fields.insert("type".to_owned(), json::raw(&ty));
            fields.insert("sensitive".to_owned(), json::raw(&sensitive));
            (output.ty, output.sensitive) = (ty, sensitive);
            self.header.insert("outputs".to_owned(), json::raw(&stored));
        }
    }

    /// Every stored object, deposed ones and data sources included.
    pub fn objects(&self) -> impl Iterator<Item = Object<'_>> {
        self.entries.iter().flat_map(|entry| self.objects_of(entry))
    }

    /// The address and provider string of every entry. Cheaper than `objects`.
    pub fn addresses(&self) -> impl Iterator<Item = (&Address, &str)> {
        self.entries
            .iter()
            .map(|entry| (&entry.address, &*entry.provider))
    }

    /// The modules that format 3 lists, empty ones included.
    pub fn listed_modules(&self) -> impl Iterator<Item = &ModulePath> {
        self.modules.iter().map(|(path, _)| path)
    }

    pub fn holds_nothing(&self) -> bool {
        self.entries.is_empty() && self.outputs.is_empty()
    }

    /// Whether no provider has refreshed any object since the state was converted from format 3.
    pub fn is_all_flat(&self) -> bool {
        self.format == Format::V3 || self.entries.iter().all(format4::is_flat)
    }

    /// Whether any object is still as 0.11 stored it.
    pub fn has_flat(&self) -> bool {
        self.entries
            .iter()
            .any(|entry| self.format == Format::V3 || format4::is_flat(entry))
    }

    /// Whether a module or provider alias has a name that keeps 0.12 from loading the whole state.
    pub fn has_invalid_names(&self) -> bool {
        let has_valid_names = |entry: &StateEntry| {
            let provider = ProviderRef::parse(&entry.provider, &entry.address.type_name);
            let modules = entry.address.module.names().chain(provider.module.names());
            modules.chain(provider.alias.as_deref()).all(is_identifier)
        };
        !self.entries.iter().all(has_valid_names)
            || !self
                .listed_modules()
                .flat_map(ModulePath::names)
                .all(is_identifier)
    }

    pub(super) fn objects_of<'a>(&self, entry: &'a StateEntry) -> Vec<Object<'a>> {
        match self.format {
            Format::V3 => format3::objects(entry),
            Format::V4 => format4::objects(entry),
        }
    }

    /// A copy in which every stored mention of the folder `from` names `to`. For rehearsals only.
    pub fn relocated(&self, from: &str, to: &str) -> Self {
        let from = json::escaped(from);
        let to = json::escaped(to);
        let mut state = self.clone();
        for entry in &mut state.entries {
            if entry.json.get().contains(&from)
                && let Ok(json) = RawValue::from_string(entry.json.get().replace(&from, &to))
            {
                entry.json = json::SharedJson::new(Box::<str>::from(json).into());
                entry.digests = Arc::default();
            }
        }
        state
    }
}
