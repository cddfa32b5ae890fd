//! What the releases of providers have changed, from `assets/changes/`. `docs/catalogue.md` describes the kinds.

use std::collections::{BTreeMap, HashMap};
use std::sync::OnceLock;

use serde::Deserialize;

use crate::state::Mode;
use crate::version::Version;

/// How the catalogue names the `provider` block.
pub const PROVIDER_BLOCK: &str = "provider";

macro_rules! files {
    ($($provider:literal: $($file:literal)*,)*) => {
        [$(ProviderFiles {
            provider: $provider,
            texts: &[$(include_str!(concat!("../../../assets/changes/", $file, ".toml"))),*],
            parsed: OnceLock::new(),
        }),*]
    };
}

static FILES: [ProviderFiles; 9] = files! {
    "archive": "archive",
    "aws": "aws-2" "aws-3" "aws-4" "aws-s3" "aws-5" "aws-6",
    "helm": "helm",
    "http": "http",
    "kubernetes": "kubernetes",
    "local": "local",
    "null": "null",
    "random": "random",
    "tls": "tls",
};

/// The files of one provider, which are parsed when it is first asked for.
struct ProviderFiles {
    provider: &'static str,
    texts: &'static [&'static str],
    parsed: OnceLock<Entries>,
}

struct Entries {
    /// By release, and then as they are written.
    all: Vec<Entry>,
    /// Positions in `all`.
    by_type: HashMap<String, Vec<usize>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    provider: String,
    changes: Vec<Entry>,
}

/// A change that a provider made to its own types.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    #[serde(skip)]
    pub provider: &'static str,
    pub release: Version,
    /// As [`type_key`] writes them.
    pub types: Vec<String>,
    pub change: Change,
    /// Empty for a change that is fixed.
    #[serde(default)]
    pub remedy: String,
}

/// Names are paths such as `rule.filter`, and may end at an argument or at a nested block. In expressions, `value`
/// stands for what the author wrote and `self` for the instance that is read.
#[derive(Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Change {
    RenameArgument(RenameArgument),
    RemoveArgument {
        names: Vec<String>,
        /// If there are any, only these values are removed.
        #[serde(default)]
        only: Vec<String>,
        read: Option<String>,
    },
    ArgumentToBlock(ToBlock),
    ListToBlocks(ToBlock),
    BlockToMap {
        names: Vec<String>,
    },
    /// Adds an empty block where there is none.
    RequireBlock {
        name: String,
    },
    RenameAttribute {
        from: String,
        read: String,
    },
    RenameType {
        to: String,
    },
    Split(Split),

    /// The attribute holds something else, and `read` gives what it held.
    KeepValue {
        name: String,
        read: String,
    },
    KeepDefault {
        name: String,
        value: String,
        /// It applies only where the same block has this argument.
        beside: Option<String>,
    },
    /// The argument needs another spelling of the same value.
    ConvertArgument {
        name: String,
        value: Option<String>,
        #[serde(default)]
        literals: BTreeMap<String, String>,
    },

    /// Gives its remedy to what the schemas show. Without names it is about the whole type.
    Explained {
        #[serde(default)]
        names: Vec<String>,
    },
    // These four are found without schemas, for providers that are too old to give one.
    RemovedType,
    RemovedArguments {
        names: Vec<String>,
    },
    RemovedAttributes {
        names: Vec<String>,
    },
    RequiredArguments {
        names: Vec<String>,
    },
    /// The arguments mean something else.
    ChangedArguments {
        names: Vec<String>,
        /// Values that are not concerned, also as the elements of a list.
        #[serde(default)]
        fine: Vec<String>,
    },
    /// The attributes hold something else.
    ChangedAttributes {
        names: Vec<String>,
    },
    /// Leaving the arguments out means something else.
    ChangedDefaults {
        names: Vec<String>,
        /// A block that has any of these is not concerned.
        #[serde(default)]
        unless: Vec<String>,
    },
    /// The type behaves otherwise.
    ChangedType,

    /// New arguments that the provider keeps in the state alone.
    StateOnly {
        names: Vec<String>,
    },
    /// The state had the SHA-1 of these, and has their text now.
    Hashed {
        names: Vec<String>,
    },
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RenameArgument {
    pub from: String,
    pub to: String,
    pub value: Option<String>,
    /// New texts for the values that are written just so.
    #[serde(default)]
    pub literals: BTreeMap<String, String>,
    pub read: Option<String>,
    /// It applies only where the same block has this argument too.
    pub beside: Option<String>,
    /// And only where that argument is written just so.
    pub equals: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ToBlock {
    pub from: String,
    pub block: String,
    pub body: BTreeMap<String, String>,
    /// An empty value means that there is no block.
    #[serde(default)]
    pub optional: bool,
    /// For a value that is computed, the condition under which there is a block.
    pub when: Option<String>,
}

/// An argument or block that has become a resource of its own.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Split {
    pub from: String,
    pub to: String,
    /// The new resource's argument that takes the id of the old one.
    pub link: String,
    /// The id to import it by. `{NAME}` stands for a stored attribute of the old resource.
    pub import: String,
    /// What is inside the block becomes the body of the new resource.
    #[serde(default)]
    pub unwrap: bool,
    /// There is a resource only while this argument of the block is true.
    pub when: Option<String>,
    /// The type of another split resource that has to be created first.
    pub after: Option<String>,
    /// The old resource's attributes that the new one has now.
    #[serde(default)]
    pub attributes: Vec<String>,
    /// Applied to the new resource.
    #[serde(default)]
    pub then: Vec<Change>,
}

impl Change {
    /// Whether it matters only to an upgrade that crosses its release, and so must not be made twice.
    pub fn needs_crossing(&self) -> bool {
        matches!(
            self,
            Self::KeepValue { .. } | Self::KeepDefault { .. } | Self::ConvertArgument { .. }
        )
    }

    /// The old paths that it is about. None for a change of the whole type.
    pub fn paths(&self) -> &[String] {
        match self {
            Self::RenameArgument(RenameArgument { from: name, .. })
            | Self::ArgumentToBlock(ToBlock { from: name, .. })
            | Self::ListToBlocks(ToBlock { from: name, .. })
            | Self::Split(Split { from: name, .. })
            | Self::RenameAttribute { from: name, .. }
            | Self::RequireBlock { name }
            | Self::KeepValue { name, .. }
            | Self::KeepDefault { name, .. }
            | Self::ConvertArgument { name, .. } => std::slice::from_ref(name),
            Self::RemoveArgument { names, .. }
            | Self::BlockToMap { names }
            | Self::Explained { names }
            | Self::RemovedArguments { names }
            | Self::RemovedAttributes { names }
            | Self::RequiredArguments { names }
            | Self::ChangedArguments { names, .. }
            | Self::ChangedAttributes { names }
            | Self::ChangedDefaults { names, .. }
            | Self::StateOnly { names }
            | Self::Hashed { names } => names,
            Self::RenameType { .. } | Self::RemovedType | Self::ChangedType => &[],
        }
    }
}

/// `TYPE`, or `data.TYPE`.
pub fn type_key(mode: Mode, type_name: &str) -> String {
    match mode {
        Mode::Managed => type_name.to_owned(),
        Mode::Data => format!("data.{type_name}"),
    }
}

fn entries(provider: &str) -> Option<&'static Entries> {
    let files = FILES.iter().find(|files| files.provider == provider)?;
    Some(files.parsed.get_or_init(|| {
        let mut all = Vec::new();
        for text in files.texts {
            let file: File = toml::from_str(text).expect("the embedded catalogue is valid");
            assert_eq!(file.provider, provider);
            all.extend(file.changes.into_iter().map(|entry| Entry {
                provider: files.provider,
                ..entry
            }));
        }
        all.sort_by(|a, b| a.release.cmp(&b.release));
        let mut by_type: HashMap<String, Vec<usize>> = HashMap::new();
        for (position, entry) in all.iter().enumerate() {
            for key in &entry.types {
                by_type.entry(key.clone()).or_default().push(position);
            }
        }
        Entries { all, by_type }
    }))
}

/// A provider's changes, oldest first.
pub fn all(provider: &str) -> &'static [Entry] {
    entries(provider).map_or(&[], |entries| &entries.all)
}

/// Those of one type, named as [`type_key`] does.
pub fn of_type(provider: &str, key: &str) -> Vec<&'static Entry> {
    let Some(entries) = entries(provider) else {
        return Vec::new();
    };
    let positions = entries.by_type.get(key).into_iter().flatten();
    positions.map(|position| &entries.all[*position]).collect()
}

pub(super) fn releases(provider: &str) -> impl Iterator<Item = &'static Version> + use<> {
    all(provider).iter().map(|entry| &entry.release)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_is_embedded_and_valid() {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/changes");
        let embedded: usize = FILES.iter().map(|files| files.texts.len()).sum();
        assert_eq!(std::fs::read_dir(folder).unwrap().count(), embedded);
        for files in &FILES {
            assert!(!all(files.provider).is_empty());
        }
    }

    #[test]
    fn modes_are_told_apart() {
        let requires_owners = |mode| {
            let entries = of_type("aws", &type_key(mode, "aws_ami"));
            entries
                .iter()
                .any(|entry| entry.change.paths() == ["owners"])
        };
        assert!(requires_owners(Mode::Data) && !requires_owners(Mode::Managed));
    }
}
