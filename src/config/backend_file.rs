//! Files that choose or configure a backend.

use std::path::Path;

use super::files::{self, read_source};
use super::{Backend, legacy};
use crate::syntax::{SyntaxError, hcl1};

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
    let body = hcl1::parse(&source)?;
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

/// The settings in a file such as `-backend-config` takes.
pub fn read_settings(
    path: &Path,
) -> Result<serde_json::Map<String, serde_json::Value>, SyntaxError> {
    Ok(legacy::settings(
        &hcl1::parse(&read_source(path)?).map_err(files::explain)?,
    ))
}
