//! The places in the repository that read a stack's outputs through `terraform_remote_state`.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::stack::{OpenedBackend, Stack};
use crate::config::Repository;
use crate::config::remote_state::{self, OutputUse, StateRead};
use crate::migration::disk;
use crate::syntax::Location;

/// Every use of another state's outputs in the repository.
#[derive(Debug, Default)]
pub struct Readers(Vec<(PathBuf, StateRead)>);

impl Readers {
    pub fn find(repository: &Repository) -> Self {
        let folders = repository.folders.par_iter();
        let reads = folders.flat_map_iter(|(dir, _)| {
            remote_state::reads_in(dir)
                .into_iter()
                .map(|read| (dir.clone(), read))
        });
        Self(reads.collect())
    }

    /// Each read with the folder of its module.
    pub(super) fn all(&self) -> impl Iterator<Item = &(PathBuf, StateRead)> {
        self.0.iter()
    }

    /// The places that may read this output of the stack's state, each as `file:line` from the stack's folder.
    pub fn of(&self, stack: &Stack, output: &str) -> Vec<String> {
        let reads = self
            .0
            .iter()
            .filter(|(dir, read)| may_read(dir, read, stack));
        let uses = reads.flat_map(|(_, read)| &read.uses);
        let is_of_output = |used: &&OutputUse| used.name.as_ref().is_none_or(|name| name == output);
        let place = |at: &Location| {
            format!(
                "{}:{}",
                disk::relative(&stack.dir, at.path()).display(),
                at.line()
            )
        };
        let mut places: Vec<String> = uses
            .filter(is_of_output)
            .map(|used| place(&used.location))
            .collect();
        places.dedup();
        places
    }
}

/// A read counts unless what is written out shows that it is of another state.
pub(super) fn may_read(reader: &Path, read: &StateRead, stack: &Stack) -> bool {
    if !read.backend.may_be(&stack.backend_kind.to_string()) {
        return false;
    }
    let mut backends = stack.backends.iter();
    !stack.is_state_known() || backends.any(|backend| may_read_backend(reader, read, backend))
}

fn may_read_backend(reader: &Path, read: &StateRead, backend: &OpenedBackend) -> bool {
    let settings = &backend.settings;
    if !settings.is_local() {
        let differs = |(name, value): (&str, &str)| {
            read.config
                .get(name)
                .is_some_and(|given| !given.may_be(value))
        };
        // Another workspace of the same stack can be read by its full key.
        return !settings
            .place()
            .any(|(name, value)| differs((name, value)) && !ends_in(read, name, value));
    }
    let Some(path) = read.config.get("path") else {
        return true;
    };
    let file = disk::resolve(reader, path.ending().trim_start_matches('/').as_ref());
    let file = path
        .literal()
        .filter(|path| path.starts_with('/'))
        .map_or(file, PathBuf::from);
    // A path that leads nowhere from here may be meant from the folder of a caller.
    let Ok(file) = file.canonicalize() else {
        return true;
    };
    let is_own = |name: &str| {
        settings
            .state_file(name)
            .canonicalize()
            .is_ok_and(|own| own == file)
    };
    !file.is_file() || backend.workspaces.iter().any(|name| is_own(name))
}

fn ends_in(read: &StateRead, name: &str, value: &str) -> bool {
    read.config
        .get(name)
        .is_some_and(|given| given.ending().ends_with(&format!("/{value}")))
}
