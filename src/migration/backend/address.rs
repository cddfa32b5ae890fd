//! Where a backend keeps a workspace's state, as people write it. Credentials are never part of it.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::settings::Settings;
use crate::migration::disk;
use crate::migration::id::DEFAULT_WORKSPACE;

/// One `name=value` of a PostgreSQL connection string.
static KEYWORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(\w+)\s*=\s*('(?:\\.|[^'\\])*'|(?:\\.|\S)*)").expect("a valid pattern")
});

impl Settings {
    /// Such as `s3://bucket/key`. A local file is relative to `stack`.
    pub fn address(&self, stack: &Path, workspace: &str) -> String {
        if self.is_local() {
            let file = disk::resolve(stack, &self.state_file(workspace));
            return disk::relative(stack, &file).display().to_string();
        }
        let or = |name: &str, default: &'static str| self.text(name).unwrap_or(default);
        let get = |name: &str| or(name, "");
        let named = Some(workspace).filter(|name| *name != DEFAULT_WORKSPACE);
        let suffix = |mark: &str| named.map_or(String::new(), |name| format!("{mark}{name}"));
        let (kind, folder) = (self.kind.to_string(), named.unwrap_or_default());
        match kind.as_str() {
            "s3" => {
                let prefix = named.map_or("", |_| or("workspace_key_prefix", "env:"));
                url("s3", &[get("bucket"), prefix, folder, get("key")])
            }
            "gcs" if named.is_none() && !get("path").is_empty() => {
                url("gs", &[get("bucket"), get("path")])
            }
            "gcs" => url("gs", &[get("bucket"), get("prefix"), workspace]) + ".tfstate",
            "azure" | "azurerm" => {
                let parts = ["storage_account_name", "container_name", "key"].map(get);
                url(&kind, &parts) + &suffix("env:")
            }
            "consul" => url(&kind, &[&server(get("address")), get("path")]) + &suffix("-env:"),
            "oss" | "cos" => {
                let prefix = or("prefix", if kind == "oss" { "env:" } else { "" });
                let key = or("key", "terraform.tfstate");
                url(&kind, &[get("bucket"), prefix, folder, key])
            }
            "remote" | "cloud" => {
                let host = server(or("hostname", "app.terraform.io"));
                joined(&[&host, get("organization"), &self.remote_name(workspace)])
            }
            "http" => {
                let scheme = get("address").split_once("://").unwrap_or((&kind, "")).0;
                url(scheme, &[&server(get("address"))])
            }
            "pg" => {
                let schema = or("schema_name", "terraform_remote_state");
                url(&kind, &[&database(get("conn_str")), schema, workspace])
            }
            "kubernetes" => {
                let secret = format!("tfstate-{workspace}-{}", get("secret_suffix"));
                url(&kind, &[or("namespace", "default"), &secret])
            }
            "artifactory" => url(&kind, &[&server(get("url")), get("repo"), get("subpath")]),
            "etcdv3" => url(&kind, &[&format!("{}{workspace}", get("prefix"))]),
            _ => {
                let parts = self.place().map(|(_, value)| value).chain([folder]);
                url(&kind, &Vec::from_iter(parts))
            }
        }
    }

    /// The name that the service has for a workspace.
    fn remote_name(&self, workspace: &str) -> String {
        let text = |name: &str| self.of_workspaces(name);
        match text("name") {
            Some(name) => name.to_owned(),
            None => format!("{}{workspace}", text("prefix").unwrap_or_default()),
        }
    }
}

fn url(scheme: &str, parts: &[&str]) -> String {
    format!("{scheme}://{}", joined(parts))
}

fn joined(parts: &[&str]) -> String {
    let trimmed = parts.iter().map(|part| part.trim_matches('/'));
    Vec::from_iter(trimmed.filter(|part| !part.is_empty())).join("/")
}

/// The host and path of a URL, without its user, password and query.
fn server(url: &str) -> String {
    let url = url.split(['?', '#']).next().unwrap_or_default();
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
    joined(&[authority.rsplit('@').next().unwrap_or_default(), path])
}

/// The host and database of a PostgreSQL connection string, which is a URL or a list of keywords.
fn database(connection: &str) -> String {
    if connection.starts_with("postgres://") || connection.starts_with("postgresql://") {
        return server(connection);
    }
    let get = |name: &str| {
        let found = KEYWORD
            .captures_iter(connection)
            .filter(|one| &one[1] == name);
        let value = found.last().and_then(|one| one.get(2));
        value.map_or("", |value| value.as_str().trim_matches('\''))
    };
    match get("port") {
        "" => joined(&[get("host"), get("dbname")]),
        port => joined(&[&format!("{}:{port}", get("host")), get("dbname")]),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::config::backend_settings::in_common_spelling;

    #[test]
    fn an_address_has_the_workspaces_own_key_and_no_secret() {
        #[rustfmt::skip]
        let cases = [
            ("s3", json!({"bucket": "b", "key": "a/k", "secret_key": "x"}), "default", "s3://b/a/k"),
            ("s3", json!({"bucket": "b", "key": "k"}), "prod", "s3://b/env:/prod/k"),
            ("s3", json!({"bucket": "b", "key": "k", "workspace_key_prefix": ""}), "prod", "s3://b/prod/k"),
            ("gcs", json!({"bucket": "b", "prefix": "p/"}), "default", "gs://b/p/default.tfstate"),
            ("azurerm", json!({"storage_account_name": "s", "container_name": "c", "key": "k"}), "prod", "azurerm://s/c/kenv:prod"),
            ("consul", json!({"address": "u:pw@h:8500", "path": "p"}), "prod", "consul://h:8500/p-env:prod"),
            ("remote", json!({"organization": "o", "workspaces": [{"prefix": "app-"}]}), "prod", "app.terraform.io/o/app-prod"),
            ("remote", json!({"organization": "o", "workspaces": {"name": "w"}}), "default", "app.terraform.io/o/w"),
            ("http", json!({"address": "https://u:p@w@h/s/a?token=t&m=a@b"}), "default", "https://h/s/a"),
            ("pg", json!({"conn_str": "postgres://u:pw@h/db?password=pw"}), "prod", "pg://h/db/terraform_remote_state/prod"),
            ("pg", json!({"conn_str": "host=h port=1 dbname=db password='a host=pw'", "schema_name": "s"}), "default", "pg://h:1/db/s/default"),
            ("swift", json!({"container": "c", "password": "pw"}), "prod", "swift://c/prod"),
            ("local", json!({"path": "/repo/app/../states/a.tfstate"}), "default", "../states/a.tfstate"),
        ];
        for (kind, values, workspace, expected) in cases {
            let settings = Settings::of(
                kind.into(),
                in_common_spelling(kind, values.as_object().unwrap()),
            );
            assert_eq!(settings.address("/repo/app".as_ref(), workspace), expected);
        }
    }
}
