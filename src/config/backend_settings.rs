//! The names of the backends' settings, by what they are for.

use serde_json::{Map, Value};

use super::removed_settings;
use super::s3_settings::{self, ENDPOINTS, LOCK_FILE, LOCK_TABLE, RESPELLINGS};
use crate::secrets::is_secret_name;
use crate::version::Release;

/// The block of the `remote` backend that names its workspaces, by `name` or by `prefix`.
pub const WORKSPACES: &str = "workspaces";

/// A setting of one kind of backend.
pub struct SettingName<'a> {
    pub kind: String,
    pub name: &'a str,
}

/// Settings that name a file, which must still be found from another folder.
pub const FILE_SETTINGS: [&str; 22] = [
    "credentials",
    "shared_credentials_file",
    "ca_file",
    "cert_file",
    "key_file",
    "cacert_file",
    "cacert_path",
    "cert_path",
    "key_path",
    "cert",
    "config_path",
    "client_certificate_path",
    "client_id_file_path",
    "client_secret_file_path",
    "config_paths",
    "custom_ca_bundle",
    "encryption_key",
    "key_material",
    "oidc_token_file_path",
    "shared_config_files",
    "shared_credentials_files",
    "web_identity_token_file",
];

/// Settings that say how a state is reached or locked, and not which one it is. Secrets and files do not either.
const ACCESS_SETTINGS: [&str; 12] = [
    "acl",
    LOCK_TABLE,
    LOCK_FILE,
    "encrypt",
    "gzip",
    "kms_key_id",
    "lock",
    s3_settings::OLD_LOCK_TABLE,
    "max_retries",
    "profile",
    "region",
    "username",
];
/// Settings that name a state, in the backends that have them.
pub const PLACE_SETTINGS: [&str; 9] = [
    "bucket",
    "container",
    "container_name",
    "key",
    "name",
    "path",
    "prefix",
    "storage_account_name",
    "subpath",
];
/// Settings that name the server or the area that holds a state. One server can have several names, so these
/// never prove that two states differ.
pub const SERVER_SETTINGS: [&str; 10] = [
    "address",
    "conn_str",
    "datacenter",
    "endpoint",
    "hostname",
    "organization",
    "repo",
    "schema_name",
    "url",
    "workspace_key_prefix",
];
const OTHER_SETTINGS: [&str; 9] = [
    "environment",
    "lock_address",
    "lock_method",
    "project",
    "resource_group_name",
    "scheme",
    "unlock_address",
    "unlock_method",
    WORKSPACES,
];
pub const LOCAL_SETTINGS: [&str; 2] = ["path", "workspace_dir"];

/// Whether some backend has a setting of this name.
fn is_backend_setting(name: &str) -> bool {
    let lists: [&[&str]; 4] = [
        &PLACE_SETTINGS,
        &SERVER_SETTINGS,
        &OTHER_SETTINGS,
        &LOCAL_SETTINGS,
    ];
    lists.iter().any(|list| list.contains(&name))
        || !may_choose_the_state(name)
        || name == ENDPOINTS
        || name.ends_with("_endpoint")
        || name.ends_with("_id")
}

pub fn may_choose_the_state(name: &str) -> bool {
    let mut respelled = RESPELLINGS.iter().filter(|row| row.new != ENDPOINTS);
    let is_for_access = respelled.any(|row| row.old == name || row.new == name)
        || is_secret_name(name)
        || FILE_SETTINGS.contains(&name)
        || ACCESS_SETTINGS.contains(&name);
    PLACE_SETTINGS.contains(&name) || !is_for_access && !name.starts_with("skip_")
}

/// The settings in the one spelling in which they are compared and merged, whichever release they were written for.
pub fn in_common_spelling(kind: &str, values: &Map<String, Value>) -> Map<String, Value> {
    let mut values = s3_settings::flat(kind, values.clone());
    removed_settings::rename(kind, &mut values);
    if let Some(workspaces) = values.get_mut(WORKSPACES) {
        // 0.11 and JSON files have a list of one block.
        if let Some([only]) = workspaces.as_array().map(Vec::as_slice) {
            *workspaces = only.clone();
        }
        if let Value::Object(members) = workspaces {
            members.retain(|_, value| *value != "");
        }
    }
    values
}

/// Settings [`in_common_spelling`] as `release` takes them.
pub fn spelled_for(
    release: Release,
    kind: &str,
    values: &Map<String, Value>,
) -> Map<String, Value> {
    let mut values = values.clone();
    removed_settings::adapt_to(release, kind, &mut values);
    if kind == s3_settings::KIND {
        values = s3_settings::spelled_for(release, values);
    }
    values
}

/// The settings that say where a state is.
pub fn locating() -> impl Iterator<Item = &'static str> {
    PLACE_SETTINGS.into_iter().chain(SERVER_SETTINGS)
}

/// Those of them that a backend of this kind has. All of them, for a kind that is not known.
pub fn locating_in(kind: &str) -> Vec<&'static str> {
    match kind {
        "s3" => vec!["bucket", "key", "endpoint", "workspace_key_prefix"],
        "gcs" => vec!["bucket", "path", "prefix"],
        "azure" | "azurerm" => required_by(kind).to_vec(),
        "consul" => vec!["path", "address", "datacenter"],
        "local" => vec!["path"],
        _ => locating().collect(),
    }
}

/// The settings without which a backend of this kind cannot find a state.
pub fn required_by(kind: &str) -> &'static [&'static str] {
    match kind {
        "s3" => &["bucket", "key"],
        "gcs" | "oss" | "cos" => &["bucket"],
        "azure" | "azurerm" => &["storage_account_name", "container_name", "key"],
        "consul" | "etcd" | "manta" => &["path"],
        "artifactory" => &["repo", "subpath"],
        "atlas" => &["name"],
        "http" => &["address"],
        "pg" => &["conn_str"],
        "remote" => &["organization"],
        _ => &[],
    }
}

/// The backend settings among a file's values, if it is a file for `-backend-config`. One file may serve as
/// `-var-file` too, so the stack's variables do not count.
pub fn among(
    values: &Map<String, Value>,
    is_variable: impl Fn(&str) -> bool,
) -> Option<Map<String, Value>> {
    let others = || values.iter().filter(|(name, _)| !is_variable(name));
    // Other data has a `path` or a `key` too, but among names that no backend knows.
    let known = others().filter(|(name, _)| is_backend_setting(name));
    let copy = |(name, value): (&String, &Value)| (name.clone(), value.clone());
    (known.count() * 2 > others().count()).then(|| others().map(copy).collect())
}
