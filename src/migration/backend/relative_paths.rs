//! Makes the paths in a backend's settings and environment absolute.
//!
//! The operator's Terraform runs in the stack's folder, and ours opens the backend in a scratch folder.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use regex::{Captures, Regex};
use serde_json::{Map, Value};

use crate::config::backend_settings::FILE_SETTINGS;
use crate::estate::EstateEntry;
use crate::migration::Context;

/// How the names of most variables that hold a path end.
const PATH_ENDINGS: [&str; 9] = [
    "_FILE",
    "_PATH",
    "_DIR",
    "_CA_BUNDLE",
    "_CACERT",
    "_CAPATH",
    "_CERT",
    "_CREDENTIALS",
    "_KEY_MATERIAL",
];
const OTHER_PATH_VARIABLES: [&str; 11] = [
    "CLOUDSDK_CONFIG",
    "CONSUL_CLIENT_KEY",
    "GOOGLE_ENCRYPTION_KEY",
    "HOME",
    "OS_KEY",
    "PGPASSFILE",
    "PGSERVICEFILE",
    "PGSSLCERT",
    "PGSSLKEY",
    "PGSSLROOTCERT",
    "TERRAFORM_CONFIG",
];
/// Variables that hold several paths, with colons between them.
const PATH_LIST_VARIABLES: [&str; 3] = ["KUBECONFIG", "KUBE_CONFIG_PATHS", "SSL_CERT_DIR"];

const ESCAPED_IN_URL: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

/// A setting of a PostgreSQL connection string that names a file, and its value.
static SSL_FILE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"((?:^|[?&\s])ssl(?:rootcert|cert|key)\s*=\s*)(?:'([^']*)'|([^&\s]+))")
        .expect("a valid pattern")
});

impl Context {
    /// For the commands that open an entry's backend in a scratch folder.
    pub(in crate::migration) fn for_backend(&self, entry: &EstateEntry) -> Self {
        let mut context = self.for_entry(entry);
        let mut changed = Vec::new();
        for (name, value) in context.runner.environment().vars() {
            let (Some(name), Some(value)) = (name.to_str(), value.to_str()) else {
                continue;
            };
            let paths = if PATH_LIST_VARIABLES.contains(&name) {
                value.split(':').collect()
            } else if is_path_variable(name) {
                vec![value]
            } else {
                continue;
            };
            let found = |path: &&str| absolute(entry, path).unwrap_or((*path).to_owned());
            let new = Vec::from_iter(paths.iter().map(found)).join(":");
            if new != value {
                changed.push((name.to_owned(), new));
            }
        }
        context.runner = context.runner.with_variables(&changed);
        context
    }
}

fn is_path_variable(name: &str) -> bool {
    OTHER_PATH_VARIABLES.contains(&name) || PATH_ENDINGS.iter().any(|end| name.ends_with(end))
}

/// Rewrites the settings that name a file, also inside lists and nested blocks.
pub fn make_absolute(entry: &EstateEntry, kind: &str, values: &mut Map<String, Value>) {
    for (name, value) in values {
        in_value(entry, kind, name, value);
    }
}

fn in_value(entry: &EstateEntry, kind: &str, name: &str, value: &mut Value) {
    match value {
        Value::Object(members) => make_absolute(entry, kind, members),
        Value::Array(items) => {
            for item in items {
                in_value(entry, kind, name, item);
            }
        }
        Value::String(text) if name == "conn_str" => *text = in_connection_string(entry, text),
        Value::String(text) => {
            let is_path = match (kind, name) {
                // In other backends, `key` names the state.
                ("swift", "key") => true,
                // A bare name is looked for on the PATH.
                ("kubernetes", "command") => text.contains('/'),
                _ => FILE_SETTINGS.contains(&name),
            };
            if is_path && let Some(path) = absolute(entry, text) {
                *text = path;
            }
        }
        _ => {}
    }
}

/// A connection string less its certificates and keys, which have no part in saying which state is meant.
pub fn without_ssl_files(connection: &str) -> Cow<'_, str> {
    SSL_FILE.replace_all(connection, "$1")
}

/// The string is a URL or a list of keywords, and each has its own escapes.
fn in_connection_string(entry: &EstateEntry, text: &str) -> String {
    let is_url = text.starts_with("postgres://") || text.starts_with("postgresql://");
    let replace = |found: &Captures| {
        let written = found.get(2).or(found.get(3));
        let Some(path) = written.and_then(|path| absolute(entry, path.as_str())) else {
            return found[0].to_owned();
        };
        if is_url {
            format!(
                "{}{}",
                &found[1],
                utf8_percent_encode(&path, ESCAPED_IN_URL)
            )
        } else {
            let path = path.replace('\\', r"\\").replace('\'', r"\'");
            format!("{}'{path}'", &found[1])
        }
    };
    SSL_FILE.replace_all(text, replace).into_owned()
}

/// `None` unless `text` is the relative path of something that exists. Many of these settings take contents too.
fn absolute(entry: &EstateEntry, text: &str) -> Option<String> {
    if text.is_empty() || Path::new(text).is_absolute() {
        return None;
    }
    // Terragrunt lays a unit's files over those of its module.
    let places = [entry.folder(), &entry.stack].map(|folder| folder.join(text));
    let path: PathBuf = places.into_iter().find(|path| path.exists())?;
    Some(path.to_str()?.to_owned())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::terraform::{Environment, Runner};

    /// A stack in a folder whose name needs escapes, with the files `a` and `sub/b`.
    fn stack() -> (tempfile::TempDir, EstateEntry, String) {
        let top = tempfile::tempdir().unwrap();
        let dir = top.path().join("it's 1");
        std::fs::create_dir_all(dir.join("sub")).unwrap();
        for file in ["a", "sub/b"] {
            std::fs::write(dir.join(file), "").unwrap();
        }
        let text = dir.display().to_string();
        (top, EstateEntry::unlisted(&dir), text)
    }

    #[test]
    fn only_settings_that_name_an_existing_file_change() {
        let (_top, entry, dir) = stack();
        let (a, b) = (format!("{dir}/a"), format!("{dir}/sub/b"));
        let in_url = a.replace('\'', "%27").replace(' ', "%20");
        let quoted = a.replace('\'', r"\'");
        #[rustfmt::skip]
        let cases = [
            ("gcs", json!({"prefix": "a", "credentials": "{}", "encryption_key": "a"}),
                json!({"prefix": "a", "credentials": "{}", "encryption_key": a})),
            ("manta", json!({"key_material": "a", "path": "a"}), json!({"key_material": a, "path": "a"})),
            ("swift", json!({"key": "a", "cert": ""}), json!({"key": a, "cert": ""})),
            ("s3", json!({"key": "a", "shared_config_files": ["a", "~/c"], "role": {"web_identity_token_file": "sub/b"}}),
                json!({"key": "a", "shared_config_files": [a, "~/c"], "role": {"web_identity_token_file": b}})),
            ("kubernetes", json!({"exec": [{"command": "a"}, {"command": "sub/b"}]}),
                json!({"exec": [{"command": "a"}, {"command": b}]})),
            ("pg", json!({"conn_str": "postgres://h/a?sslrootcert=a&sslkey=/k"}),
                json!({"conn_str": format!("postgres://h/a?sslrootcert={in_url}&sslkey=/k")})),
            ("pg", json!({"conn_str": "dbname=a sslcert='a' sslkey = a"}),
                json!({"conn_str": format!("dbname=a sslcert='{quoted}' sslkey = '{quoted}'")})),
        ];
        for (kind, mut values, wanted) in cases {
            make_absolute(&entry, kind, values.as_object_mut().unwrap());
            assert_eq!(values, wanted);
        }
    }

    #[test]
    fn only_variables_that_name_an_existing_file_change() {
        let (_top, mut entry, dir) = stack();
        entry.env = vec![("AWS_CONFIG_FILE".into(), "sub/b".into())];
        let environment = Environment::default()
            .with("AWS_PROFILE", "a")
            .with("GOOGLE_CREDENTIALS", "{}")
            .with("KUBECONFIG", "a:/c:missing");
        let context = Context::new(Runner::new(environment)).for_backend(&entry);
        for (name, wanted) in [
            ("AWS_CONFIG_FILE", format!("{dir}/sub/b")),
            ("AWS_PROFILE", "a".to_owned()),
            ("GOOGLE_CREDENTIALS", "{}".to_owned()),
            ("KUBECONFIG", format!("{dir}/a:/c:missing")),
        ] {
            assert_eq!(context.runner.environment().get(name).unwrap(), &*wanted);
        }
    }
}
