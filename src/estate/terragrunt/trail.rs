//! Which files were read for a unit. That is known even where the reading fails.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::files::World;
use super::unknown::Unknowns;
use crate::syntax::{SourceFile, SyntaxError};

#[derive(Default)]
pub struct Trail {
    pub files: RefCell<BTreeMap<PathBuf, Arc<SourceFile>>>,
    pub includes: RefCell<Vec<PathBuf>>,
    pub unknowns: Unknowns,
}

impl Trail {
    pub fn read(&self, path: &Path, world: &World) -> Result<Arc<SourceFile>, SyntaxError> {
        let file = world.read(path)?;
        let mut files = self.files.borrow_mut();
        files.insert(path.to_owned(), file.clone());
        Ok(file)
    }

    pub fn include(&self, path: &Path) {
        self.includes.borrow_mut().push(path.to_owned());
    }
}
