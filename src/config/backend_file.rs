//! Files that choose or configure a backend.

use std::path::Path;

use super::files::{self, read_source};
use super::{Backend, legacy, load, s3_settings};
use crate::syntax::{SourceFile, SyntaxError, hcl1};

/// What a file that may choose a backend holds.
pub enum BackendFile {
    /// A `terraform` block that is copied into place, as `backend.tf.prod` has.
    Block(Backend),
    Settings(serde_json::Map<String, serde_json::Value>),
}

pub fn read_backend_file(path: &Path) -> Result<BackendFile, SyntaxError> {
    let source = read_source(path)?;
    if let Ok((_, outline)) = legacy::read(&source)
        && let Some(backend) = outline.backend
    {
        return Ok(BackendFile::Block(backend));
    }
    let body = hcl1::parse(&source).map_err(files::explain)?;
    Ok(BackendFile::Settings(legacy::settings(&body)))
}

/// The backend block in a configuration file of either dialect.
pub fn backend_in(source: &std::sync::Arc<crate::syntax::SourceFile>) -> Option<Backend> {
    let outline = legacy::read(source).map(|(_, outline)| outline);
    outline
        .or_else(|_| super::modern::read(source))
        .ok()?
        .backend
}

/// The backend block of the module in `dir`, if it names a DynamoDB table.
pub fn backend_with_table(dir: &Path) -> Option<Backend> {
    let backend = load::files_with(dir, &["backend", "_table"])
        .outline
        .backend;
    backend.filter(|backend| {
        backend
            .settings
            .keys()
            .any(|name| s3_settings::names_lock_table(name))
    })
}

/// The value of `-backend-config NAME=TEXT`, which is an expression for a setting that takes an object or a list.
pub fn read_setting(name: &str, text: &str) -> serde_json::Value {
    if s3_settings::is_structured(name)
        && text.trim_start().starts_with(['{', '['])
        && let Ok(body) = hcl1::parse(&SourceFile::new(name, format!("{name} = {text}\n")))
        && let Some(value) = legacy::settings(&body).remove(name)
    {
        return value;
    }
    text.into()
}

/// The settings in a file such as `-backend-config` takes.
pub fn read_settings(
    path: &Path,
) -> Result<serde_json::Map<String, serde_json::Value>, SyntaxError> {
    Ok(legacy::settings(
        &hcl1::parse(&read_source(path)?).map_err(files::explain)?,
    ))
}
