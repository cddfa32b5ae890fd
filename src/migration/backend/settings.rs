//! Where a stack's state is: the backend block, what `init` cached, and `--backend-config`.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::kind::BackendKind;
use super::relative_paths::{self, without_ssl_files};
use crate::config::backend_settings::{
    self, LOCAL_SETTINGS, PLACE_SETTINGS, SettingName, WORKSPACES, in_common_spelling,
    may_choose_the_state,
};
use crate::config::removed_settings::{self, Removal};
use crate::config::s3_settings::{self, LOCK_FILE, LOCK_TABLE, Spelling};
use crate::config::{self, Backend};
use crate::estate::EstateEntry;
use crate::migration::{Context, Error, UsageError, disk, locate};
use crate::secrets::is_secret_name;
use crate::syntax::Location;
use crate::version::Release;

#[derive(Clone)]
pub struct Settings {
    pub kind: BackendKind,
    /// The settings that say where the state is and that neither the backend block nor an estate gives. With other
    /// values for them, the same files serve other states.
    pub open: Vec<String>,
    /// There is a backend block, but nothing gives it any setting.
    pub is_blank: bool,
    /// The settings that come from outside the module's block, by their old names, and how they are written there. Of
    /// a backend other than S3, only those that some release rejects.
    pub given: BTreeMap<String, Spelling>,
    /// Of the backend block, or of what Terragrunt has in its place.
    pub location: Option<Location>,
    /// See [`in_common_spelling`].
    values: Map<String, Value>,
}

#[derive(Default, Deserialize)]
struct Cache {
    backend: Option<Cached>,
    /// Where 0.8 and earlier kept it.
    remote: Option<Cached>,
}

#[derive(Deserialize)]
struct Cached {
    #[serde(rename = "type", default)]
    kind: String,
    #[serde(default)]
    config: Value,
}

impl Settings {
    /// Refuses a `--backend-config` that no backend would take, since the wrong state would be read without it.
    pub fn refuse_unusable(
        root: &Path,
        block: Option<&Backend>,
        given: &[String],
    ) -> Result<(), Error> {
        let Some(block) = block else {
            if given.is_empty() {
                return Ok(());
            }
            return Err(UsageError::NoBackendBlock(root.to_owned()).into());
        };
        if BackendKind::of(Some(block)).is_local()
            && let Some(name) = read_given(root, given)?
                .keys()
                .find(|name| !LOCAL_SETTINGS.contains(&name.as_str()))
        {
            return Err(UsageError::UnknownLocalSetting(name.clone()).into());
        }
        Ok(())
    }

    /// `options` are the values of `--backend-config`, which add to those of the entry.
    pub fn resolve(
        entry: &EstateEntry,
        block: Option<&Backend>,
        options: &[String],
        context: &Context,
    ) -> Result<Self, Error> {
        let (root, context) = (&*entry.stack, &context.for_entry(entry));
        let given = &[&entry.backend_config, options].concat();
        let of_unit = entry
            .unit
            .as_ref()
            .map(|unit| unit.backend(block))
            .transpose()?;
        let of_module = block;
        let block = of_unit.as_ref().map_or(block, Option::as_ref);
        let cache_path = cache_path(root, context);
        // What `init` cached is for whichever deployment it was last run for.
        let cached = if entry.backend_config.is_empty() && entry.folder() == root {
            read_cache(&cache_path)?
        } else {
            None
        };
        let kind = BackendKind::of(block);
        if let Some(cached) = &cached
            && BackendKind::from(cached.kind.as_str()) != kind
        {
            return Err(Error::BackendKindsDiffer {
                cache: cache_path,
                cached: cached.kind.clone(),
                declared: kind.to_string(),
            });
        }
        let kind_name = kind.to_string();
        let flat = |values: &Map<String, Value>| in_common_spelling(&kind_name, values);
        let settings_of = |block: Option<&Backend>| {
            block
                .map(|block| block.settings.clone())
                .unwrap_or_default()
        };
        Self::refuse_unusable(root, block, given)?;
        let (declared, mut given) = (settings_of(block), read_given(root, given)?);
        // As they are written, in the order in which later ones win.
        let mut sources = vec![declared.clone(), given.clone()];
        let of_options = given.clone();
        removed_settings::drop_overruled(&kind_name, &mut given, &declared);
        let (declared, given) = (flat(&declared), flat(&given));
        let mut values = declared.clone();
        if let Some(Value::Object(written)) = cached.map(|cached| without_nulls(cached.config)) {
            let mut cached = flat(&written);
            if kind.is_s3() {
                drop_outdated(&mut cached, &declared);
            }
            sources.insert(0, written);
            for (name, value) in cached {
                let disputed = declared
                    .get(&name)
                    .is_some_and(|declared| differ(&name, declared, &value));
                if disputed && !given.contains_key(&name) {
                    return Err(Error::BackendSettingsDiffer(name));
                }
                values.entry(name).or_insert(value);
            }
        }
        for (name, value) in &given {
            context
                .secrets
                .learn_setting(name, value.as_str().unwrap_or_default());
        }
        values.extend(given.clone());
        let mut from_outside = BTreeMap::new();
        if kind.is_s3() {
            let own = flat(&settings_of(of_module));
            from_outside = spellings_in(&sources);
            from_outside.retain(|name, _| {
                given.contains_key(name) || values.contains_key(name) && !own.contains_key(name)
            });
        }
        for row in Removal::all_of(&kind_name) {
            let own = settings_of(of_module);
            let is_own = own.contains_key(row.name)
                || row.new_name().is_some_and(|new| own.contains_key(new));
            let is_given = of_options.contains_key(row.name)
                || !is_own && sources.iter().any(|source| source.contains_key(row.name));
            // What Terragrunt gives and can be changed first has a finding of its own.
            if entry.unit.is_some() && row.can_be_replaced_first() {
                from_outside.remove(row.name);
            } else if is_given {
                from_outside.insert(row.name.to_owned(), Spelling::Old);
            }
        }
        let listed = flat(&read_given(root, &entry.backend_config)?);
        let mut open = Vec::new();
        for (name, value) in &values {
            if !may_choose_the_state(name) || removed_settings::is_for_access(&kind_name, name) {
                continue;
            }
            let own = listed.get(name).or(declared.get(name));
            if own.is_some_and(|own| differ(name, own, value)) && !entry.label.is_empty() {
                return Err(UsageError::OverridesEntry(entry.label.clone()).into());
            }
            if own.is_none_or(|own| differ(name, own, value)) {
                open.push(name.clone());
            }
        }
        let is_blank = block.is_some() && values.is_empty() && entry.state.is_none();
        for (name, value) in &values {
            if let Some(text) = value.as_str().filter(|_| is_secret_name(name)) {
                context.secrets.learn(text);
            }
        }
        relative_paths::make_absolute(entry, &kind_name, &mut values);
        if let Some(file) = &entry.state {
            if !kind.is_local() {
                return Err(UsageError::StateOfRemote(kind.to_string()).into());
            }
            values.insert("path".into(), file.to_string_lossy().into());
        }
        if kind.is_local() {
            for (name, default) in [
                ("path", "terraform.tfstate"),
                ("workspace_dir", "terraform.tfstate.d"),
            ] {
                let set = values
                    .get(name)
                    .and_then(Value::as_str)
                    .filter(|path| !path.is_empty());
                values.insert(
                    name.into(),
                    root.join(set.unwrap_or(default)).to_string_lossy().into(),
                );
            }
        }
        Ok(Self {
            kind,
            open,
            is_blank,
            given: from_outside,
            location: block.map(|block| block.location.clone()),
            values,
        })
    }

    /// A local backend whose states lie in `folder`.
    pub fn local_in(folder: &Path) -> Self {
        let path = |name: &str| Value::from(folder.join(name).to_string_lossy());
        let values = [
            ("path".to_owned(), path("default.json")),
            ("workspace_dir".to_owned(), path("workspaces")),
        ];
        Self::of(BackendKind::Local, values.into_iter().collect())
    }

    pub(super) fn of(kind: BackendKind, values: Map<String, Value>) -> Self {
        Self {
            kind,
            open: Vec::new(),
            is_blank: false,
            given: BTreeMap::new(),
            location: None,
            values,
        }
    }

    /// A local backend whose default workspace is this one's `workspace`.
    pub(super) fn only(&self, workspace: &str) -> Self {
        let path = (
            "path".to_owned(),
            Value::from(self.state_file(workspace).to_string_lossy()),
        );
        Self {
            values: Map::from_iter([path]),
            ..self.clone()
        }
    }

    pub fn is_local(&self) -> bool {
        self.kind.is_local()
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.kind == other.kind && self.values == other.values
    }

    /// The names of those in [`Self::given`] that are written in this spelling.
    pub fn given_in(&self, spelling: Spelling) -> impl Iterator<Item = SettingName<'_>> {
        let given = self.given.iter().filter(move |(_, own)| **own == spelling);
        given.map(|(name, _)| SettingName {
            kind: self.kind.to_string(),
            name,
        })
    }

    /// Makes it hold the locks that another block for the same state names, besides its own.
    pub fn add_locks_of(&mut self, block: &Backend) {
        for name in [LOCK_TABLE, LOCK_FILE] {
            if let Some(value) = block.settings.get(name) {
                self.values.entry(name).or_insert(value.clone());
            }
        }
    }

    /// Whether it has a lock that this release cannot take.
    pub(super) fn has_lock_beyond(&self, release: Release) -> bool {
        s3_settings::has_lock_file(&self.values) && !s3_settings::LOCKING.has_new(release)
    }

    /// Why this release may only read: it would push without any of the backend's locks.
    pub(super) fn refusal_to_push(&self, release: Release) -> Option<String> {
        let is_unlocked =
            self.has_lock_beyond(release) && !s3_settings::has_lock_table(&self.values);
        is_unlocked.then(|| {
            format!("{release} lacks {LOCK_FILE}, and no {LOCK_TABLE} gives it another lock.")
        })
    }

    pub(super) fn value(&self, name: &str) -> Option<&Value> {
        self.values.get(name)
    }

    pub(super) fn text(&self, name: &str) -> Option<&str> {
        self.value(name)?.as_str()
    }

    /// The `name` or the `prefix` of the `remote` backend's workspaces.
    pub(super) fn of_workspaces(&self, name: &str) -> Option<&str> {
        self.value(WORKSPACES)?.get(name)?.as_str()
    }

    /// The settings that name the state.
    pub fn place(&self) -> impl Iterator<Item = (&str, &str)> {
        PLACE_SETTINGS
            .into_iter()
            .filter_map(|name| Some((name, self.values.get(name)?.as_str()?)))
    }

    /// Whether `init` in `root` would open another state if it were given `values` too.
    pub fn is_led_elsewhere_by(&self, root: &Path, values: &Map<String, Value>) -> bool {
        let values = in_common_spelling(&self.kind.to_string(), values);
        if let Some((own, given)) = self.value(WORKSPACES).zip(values.get(WORKSPACES))
            && differ(WORKSPACES, own, given)
        {
            return true;
        }
        backend_settings::locating().any(|name| {
            let Some(given) = values.get(name).and_then(Value::as_str) else {
                return false;
            };
            match self.values.get(name).and_then(Value::as_str) {
                Some(own) if self.is_local() => {
                    disk::resolve(root, given.as_ref()) != disk::resolve(root, own.as_ref())
                }
                Some(own) if name == "conn_str" => {
                    without_ssl_files(given) != without_ssl_files(own)
                }
                Some(own) => given != own,
                // These have defaults, which another value replaces.
                None => matches!(name, "schema_name" | "workspace_key_prefix"),
            }
        })
    }

    /// A path setting of the local backend.
    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.values
            .get(name)
            .and_then(Value::as_str)
            .unwrap_or_default()
            .into()
    }

    /// In the spelling that this release takes.
    fn values_for(&self, release: Release) -> Map<String, Value> {
        backend_settings::spelled_for(release, &self.kind.to_string(), &self.values)
    }

    pub fn configuration(&self, release: Release) -> String {
        configuration(&self.kind.to_string(), &self.values_for(release))
    }

    /// The same settings as a file for `init -backend-config`.
    pub fn values_json(&self, release: Release) -> String {
        Value::from(self.values_for(release)).to_string()
    }
}

/// Without the values, which may be credentials.
impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.kind)
    }
}

/// A `.tf.json` file that holds a backend alone, in a form that every version reads.
pub fn configuration(kind: &str, values: &Map<String, Value>) -> String {
    json!({"terraform": [{"backend": [{kind: values}]}]}).to_string()
}

fn cache_path(root: &Path, context: &Context) -> PathBuf {
    let data_dir = context.runner.environment().data_dir(root);
    data_dir.join("terraform.tfstate")
}

/// The file in which the operator's last `init` left the backend's settings, and those settings.
pub fn cached_settings(root: &Path, context: &Context) -> Option<(PathBuf, Map<String, Value>)> {
    let path = cache_path(root, context);
    match without_nulls(read_cache(&path).ok()??.config) {
        Value::Object(values) => Some((path, values)),
        _ => None,
    }
}

/// The kind of backend that `init` has configured in a data folder.
pub fn configured_kind(data_dir: &Path) -> Result<Option<BackendKind>, Error> {
    Ok(read_cache(&data_dir.join("terraform.tfstate"))?.map(|cached| cached.kind.as_str().into()))
}

fn read_cache(path: &Path) -> Result<Option<Cached>, Error> {
    let Some(bytes) = disk::read_if_present(path)?.filter(|bytes| !bytes.is_empty()) else {
        return Ok(None);
    };
    let cache: Cache = serde_json::from_slice(&bytes).map_err(|error| Error::State {
        place: path.display().to_string(),
        source: error.into(),
    })?;
    Ok([cache.backend, cache.remote]
        .into_iter()
        .flatten()
        .find(|cached| !cached.kind.is_empty()))
}

fn read_given(root: &Path, given: &[String]) -> Result<Map<String, Value>, Error> {
    let mut values = Map::new();
    for item in given {
        match item.split_once('=') {
            Some((name, value)) => {
                let name = name.trim();
                values.insert(name.to_owned(), config::read_setting(name, value));
            }
            None => values.extend(config::read_settings(&locate(root, item.as_ref()))?),
        }
    }
    Ok(values)
}

/// How each S3 setting is spelled in the last of `sources` that has it, by its old name.
fn spellings_in(sources: &[Map<String, Value>]) -> BTreeMap<String, Spelling> {
    let mut spellings = BTreeMap::new();
    for source in sources {
        for (name, _) in in_common_spelling(s3_settings::KIND, source) {
            let spelling = if source.contains_key(&name) {
                Spelling::Old
            } else {
                Spelling::New
            };
            spellings.insert(name, spelling);
        }
    }
    spellings
}

/// Takes out of the cached S3 settings what a commit or an undo has taken out of the block since the last `init`.
fn drop_outdated(cached: &mut Map<String, Value>, declared: &Map<String, Value>) {
    s3_settings::drop_idle(cached);
    let locks = |values: &Map<String, Value>| {
        (
            s3_settings::has_lock_table(values),
            s3_settings::has_lock_file(values),
        )
    };
    match (locks(cached), locks(declared)) {
        ((true, false), (false, true)) => cached.remove(LOCK_TABLE),
        ((false, true), (true, false)) => cached.remove(LOCK_FILE),
        _ => None,
    };
}

/// Compares as Terraform's loose typing does: `true` is `"true"`. The only nested block that is compared is the one
/// that names a state.
fn differ(name: &str, a: &Value, b: &Value) -> bool {
    if name == WORKSPACES {
        return a != b;
    }
    let text = |value: &Value| match value {
        Value::Array(_) | Value::Object(_) => None,
        Value::String(text) if text == "true" => Some("1".to_owned()),
        Value::String(text) if text == "false" => Some("0".to_owned()),
        Value::String(text) => Some(text.clone()),
        Value::Bool(flag) => Some(u8::from(*flag).to_string()),
        other => Some(other.to_string()),
    };
    text(a).zip(text(b)).is_some_and(|(a, b)| a != b)
}

/// 0.12 caches every setting, unset ones as null, which 0.11 rejects.
fn without_nulls(value: Value) -> Value {
    match value {
        Value::Object(fields) => fields
            .into_iter()
            .filter(|(_, v)| !v.is_null())
            .map(|(name, v)| (name, without_nulls(v)))
            .collect(),
        Value::Array(items) => items.into_iter().map(without_nulls).collect(),
        scalar => scalar,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_path_of_a_certificate_does_not_choose_the_state() {
        let values = |text: &str| Map::from_iter([("conn_str".to_owned(), text.into())]);
        let own = Settings::of(
            "pg".into(),
            values("postgres://h/a?sslrootcert=/app/ca.pem"),
        );
        let leads_elsewhere = |text| own.is_led_elsewhere_by("/app".as_ref(), &values(text));
        assert!(!leads_elsewhere("postgres://h/a?sslrootcert=ca.pem"));
        assert!(leads_elsewhere("postgres://h/b?sslrootcert=ca.pem"));
    }
}
