//! State formats 3 and 4, addresses, and moves as edits of the JSON.
//!
//! Both formats are read into one list of entries. Whatever a move does not touch stays raw JSON, so
//! attributes and unknown fields are written back as they were read.

mod address;
mod format3;
mod format4;
mod json;
mod moves;
mod object;
mod provider;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use sha2::Sha256;

pub use address::{Address, AddressError, Key, Mode, ModulePath, ModuleStep};
use json::{Fields, Patched};
pub use moves::{MoveError, Moves};
use object::Dependencies;
pub use object::{Object, flatten};
pub use provider::{ProviderName, ProviderRef};

use crate::syntax::is_identifier;
use crate::version::{Release, Version, parse_version};

/// States beyond this size are refused before they are read.
pub const MAX_BYTES: u64 = 1 << 30;
/// States nested deeper than this are refused.
pub const MAX_DEPTH: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    /// Written by Terraform 0.7 to 0.11.
    V3,
    /// Written by Terraform 0.12 and later.
    V4,
}

#[derive(Debug, thiserror::Error)]
pub enum StateError {
    #[error("it is cut short at line {0}; restore it from a backup")]
    Truncated(usize),
    #[error(
        "it starts with a byte-order mark, which Terraform cannot read; save it as plain UTF-8"
    )]
    ByteOrderMark,
    #[error(
        "it is saved as UTF-16, as PowerShell's `>` does, which Terraform cannot read; save it as UTF-8"
    )]
    Utf16,
    #[error("it is not a Terraform state: {0}")]
    Foreign(String),
    #[error("it has format {0}, which only Terraform 0.11 can convert")]
    Ancient(u64),
    #[error("it has format {0}, which is newer than this tfuplift knows")]
    Future(u64),
    #[error("OpenTofu has encrypted it, and tfuplift works only on states that are not encrypted")]
    Encrypted,
    #[error("it is larger than the limit of 1 GiB")]
    TooLarge,
    #[error("it is nested deeper than the limit of {MAX_DEPTH} levels")]
    TooDeep,
}

impl From<serde_json::Error> for StateError {
    /// Leaves out serde's own words for a wrong type, since they quote the value.
    fn from(error: serde_json::Error) -> Self {
        match error.classify() {
            serde_json::error::Category::Eof => Self::Truncated(error.line()),
            serde_json::error::Category::Data => {
                Self::Foreign("a field is missing or has another type".into())
            }
            _ => Self::Foreign(error.to_string()),
        }
    }
}

#[derive(Clone, Debug)]
pub struct State {
    format: Format,
    serial: i64,
    lineage: String,
    written_by: Option<Version>,
    outputs: Arc<BTreeMap<String, Output>>,
    /// The top-level fields, less those that hold resources.
    header: Fields,
    /// Format 3's modules, less their resources.
    modules: Vec<(ModulePath, Fields)>,
    entries: Vec<Entry>,
}

/// A format 3 resource entry or a format 4 instance.
#[derive(Clone)]
struct Entry {
    address: Address,
    provider: Arc<str>,
    json: json::Piece,
    /// Format 4's fields of the enclosing resource.
    resource: Option<Arc<Fields>>,
    /// Set where a move has changed those in `json`.
    dependencies: Option<Box<Dependencies>>,
    /// Worked out once, and shared with moved copies.
    contents: Arc<OnceLock<Vec<Content>>>,
}

impl Entry {
    fn dependencies(&self) -> Dependencies {
        self.dependencies
            .as_deref()
            .cloned()
            .unwrap_or_else(|| serde_json::from_str(self.json.get()).unwrap_or_default())
    }

    /// The fields that differ from the stored ones.
    fn patches(&self) -> impl Iterator<Item = (&'static str, Box<RawValue>)> {
        let lists = self.dependencies.iter().flat_map(|new| {
            [
                ("depends_on", &new.depends_on),
                ("dependencies", &new.dependencies),
            ]
        });
        lists.filter_map(|(name, list)| Some((name, json::raw(list.as_ref()?))))
    }
}

impl fmt::Debug for Entry {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.address.fmt(f)
    }
}

/// An output of the root module.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Output {
    #[serde(default)]
    pub sensitive: bool,
    #[serde(default)]
    pub value: Value,
}

/// A digest of what a state holds. Layout, serial and lineage do not count.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint(String);

impl State {
    pub fn parse(bytes: &[u8]) -> Result<Self, StateError> {
        Self::parse_text(&Self::text_of(bytes.to_vec())?)
    }

    /// The bytes as text, if they are within the limits.
    pub fn text_of(bytes: Vec<u8>) -> Result<Arc<String>, StateError> {
        json::check_limits(&bytes)?;
        String::from_utf8(bytes)
            .map(Arc::new)
            .map_err(|_| StateError::Foreign("it is not UTF-8 text".into()))
    }

    /// Reads what [`Self::text_of`] gave, and shares it.
    pub fn parse_text(text: &Arc<String>) -> Result<Self, StateError> {
        let mut header: BTreeMap<String, &RawValue> = serde_json::from_str(text)?;
        let format = match json::field::<u64>(&header, "version")? {
            Some(3) => Format::V3,
            Some(4) => Format::V4,
            Some(old @ (1 | 2)) => return Err(StateError::Ancient(old)),
            Some(new @ 5..) => return Err(StateError::Future(new)),
            None if header.contains_key("encrypted_data") => return Err(StateError::Encrypted),
            _ => return Err(StateError::Foreign("it has no format version".into())),
        };
        let mut state = Self {
            format,
            serial: json::field(&header, "serial")?.unwrap_or(0),
            lineage: json::field(&header, "lineage")?.unwrap_or_default(),
            written_by: json::field::<String>(&header, "terraform_version")?
                .and_then(|v| parse_version(&v)),
            ..Self::empty()
        };
        match format {
            Format::V3 => format3::read(text, &mut header, &mut state)?,
            Format::V4 => format4::read(text, &mut header, &mut state)?,
        }
        state.header = json::owned(header);
        Ok(state)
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

    /// Compact JSON. Terraform 0.11 reads any layout but its own as one serial higher.
    pub fn to_json(&self) -> Vec<u8> {
        let writer = self
            .written_by
            .as_ref()
            .map(|version| ("terraform_version", json::raw(version)));
        let version = json::raw(&if self.format == Format::V3 { 3 } else { 4 });
        let set = [
            ("version", version),
            ("serial", json::raw(&self.serial)),
            ("lineage", json::raw(&self.lineage)),
        ];
        let header = Patched::of(json::borrowed(&self.header), set.into_iter().chain(writer));
        let size = self
            .entries
            .iter()
            .map(|entry| entry.json.get().len())
            .sum();
        match self.format {
            Format::V3 => json::document(&header.with("modules", format3::write(self)), size),
            Format::V4 => json::document(&header.with("resources", format4::write(self)), size),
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

    pub fn written_by(&self) -> Option<Version> {
        self.written_by.clone()
    }

    /// The oldest release that plans against this state.
    pub fn release(&self) -> Release {
        let oldest = if self.format == Format::V3 {
            Release::V0_11
        } else {
            Release::V0_12
        };
        let from_tofu = |entry: &Entry| entry.provider.contains(Release::Tofu.registry());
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

    /// Whether a module or provider alias has a name that keeps 0.12 from loading the whole state.
    pub fn has_unspellable_paths(&self) -> bool {
        let is_spellable = |entry: &Entry| {
            let provider = ProviderRef::parse(&entry.provider, &entry.address.type_name);
            let modules = entry.address.module.names().chain(provider.module.names());
            modules.chain(provider.alias.as_deref()).all(is_identifier)
        };
        !self.entries.iter().all(is_spellable)
            || !self
                .listed_modules()
                .flat_map(ModulePath::names)
                .all(is_identifier)
    }

    pub fn fingerprint(&self) -> Fingerprint {
        let placed = |(entry, content): (&Entry, &Content)| {
            digest(&(&entry.address, &entry.provider, content))
        };
        let mut objects: Vec<Digest> = self.contents().map(placed).collect();
        objects.sort_unstable();
        let outputs: Vec<_> = self
            .outputs
            .iter()
            .map(|(name, output)| (name, &output.value, output.sensitive))
            .collect();
        let modules: BTreeSet<_> = self
            .listed_modules()
            .filter(|path| !path.is_root())
            .collect();
        // Without resources, no binary's pull tells a fenced format 3 from format 4.
        let layout = (!self.entries.is_empty()).then_some((self.format, modules));
        let whole = digest(&(layout, self.release() > Release::V0_11, objects, outputs));
        Fingerprint(whole.iter().map(|byte| format!("{byte:02x}")).collect())
    }

    /// The first object that `after` does not hold unchanged where `moves` sends it, or holds besides.
    pub fn first_lost(&self, moves: &Moves, after: &Self) -> Option<Address> {
        let mut balance: BTreeMap<(Address, &Digest), i64> = BTreeMap::new();
        for (entry, (content, _)) in self.contents() {
            *balance
                .entry((moves.destination(&entry.address), content))
                .or_default() += 1;
        }
        for (entry, (content, _)) in after.contents() {
            *balance.entry((entry.address.clone(), content)).or_default() -= 1;
        }
        balance
            .into_iter()
            .find(|(_, count)| *count != 0)
            .map(|((address, _), _)| address)
    }

    /// A digest of each object's content, with its entry.
    fn contents(&self) -> impl Iterator<Item = (&Entry, &Content)> {
        let digests = |entry: &Entry| {
            self.objects_of(entry)
                .iter()
                .map(|object| (digest(&object.content()), digest(&object.private())))
                .collect()
        };
        let contents: Vec<_> = self
            .entries
            .par_iter()
            .map(|entry| entry.contents.get_or_init(|| digests(entry)))
            .collect();
        self.entries
            .iter()
            .zip(contents)
            .flat_map(|(entry, contents)| contents.iter().map(move |content| (entry, content)))
    }

    fn objects_of<'a>(&self, entry: &'a Entry) -> Vec<Object<'a>> {
        match self.format {
            Format::V3 => format3::objects(entry),
            Format::V4 => format4::objects(entry),
        }
    }

    /// A copy in which every stored mention of the folder `from` names `to`. For rehearsals only.
    pub fn relocated(&self, from: &str, to: &str) -> Self {
        let (from, to) = (json::escaped(from), json::escaped(to));
        let mut state = self.clone();
        for entry in state
            .entries
            .iter_mut()
            .filter(|entry| entry.json.get().contains(&from))
        {
            if let Ok(json) = RawValue::from_string(entry.json.get().replace(&from, &to)) {
                (entry.json, entry.contents) = (
                    json::Piece::new(Box::<str>::from(json).into()),
                    Arc::default(),
                );
            }
        }
        state
    }
}

/// The digests of an object, and of what its provider keeps with it.
type Content = (Digest, Digest);
type Digest = [u8; 32];

fn digest(value: &impl Serialize) -> Digest {
    <Sha256 as sha2::Digest>::digest(json::raw(value).get()).into()
}

#[cfg(test)]
mod tests;
