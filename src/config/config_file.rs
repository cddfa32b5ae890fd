//! One file of a module, and the dialect that it is written in.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::files;
use crate::syntax::{SourceFile, hcl1};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dialect {
    /// 0.11.
    Legacy,
    /// 0.12 and later.
    Modern,
}

/// A `.tf` or `.tf.json` file.
#[derive(Clone, Debug)]
pub struct ConfigFile {
    /// Its path in the module's folder, and its text.
    pub source: Arc<SourceFile>,
    /// Where it really is, if the path is a link.
    pub real_path: PathBuf,
    /// Its tree, if it is in 0.11's dialect.
    pub legacy: Option<Arc<hcl1::Body>>,
}

impl ConfigFile {
    pub fn path(&self) -> &Path {
        &self.source.path
    }

    pub fn text(&self) -> &str {
        &self.source.text
    }

    pub fn dialect(&self) -> Dialect {
        if self.legacy.is_some() {
            Dialect::Legacy
        } else {
            Dialect::Modern
        }
    }

    pub fn is_json(&self) -> bool {
        hcl1::is_json(self.text())
    }

    pub fn is_override(&self) -> bool {
        files::is_override(self.source.name())
    }
}
