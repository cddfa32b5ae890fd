//! The Terraform binaries that are installed, and which one has which role.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::context::Context;
use super::error::Error;
use super::step::Step;
use crate::terraform::{self, Binary, Installer, Runner, Source};
use crate::version::{Release, Version};

/// The first 0.11 whose `state push` takes the lock.
const FIRST_LOCKING_PUSH: Version = Version::new(0, 11, 12);

#[derive(Clone, Debug)]
pub struct Binaries {
    chosen: Vec<Binary>,
    /// Searched for only when a role has no chosen binary.
    found: Arc<OnceLock<Vec<Binary>>>,
    runner: Runner,
}

impl Binaries {
    pub fn new(paths: &[PathBuf], context: &Context) -> Result<Self, Error> {
        let chosen = paths
            .par_iter()
            .map(|path| terraform::identify(&context.runner, path));
        let runner = context.runner.with_cancel(terraform::Cancel::new());
        Ok(Self {
            chosen: chosen.collect::<Result<_, _>>()?,
            found: Arc::default(),
            runner,
        })
    }

    fn found(&self) -> &[Binary] {
        if let Some(found) = self.found.get() {
            return found;
        }
        // The search runs on the thread pool, so it must not hold the lock of the cell.
        let found = terraform::discover(&self.runner).binaries;
        self.found.get_or_init(|| found)
    }

    /// Every binary, oldest first.
    pub fn all(&self) -> Vec<Binary> {
        let others = self
            .found()
            .iter()
            .filter(|found| self.chosen.iter().all(|chosen| chosen.path != found.path));
        let mut all: Vec<Binary> = self.chosen.iter().chain(others).cloned().collect();
        all.sort_by_key(|binary| (binary.release, binary.version.clone()));
        all
    }

    pub fn find(&self, release: Release) -> Option<&Binary> {
        terraform::best_for(&self.chosen, release)
            .or_else(|| terraform::best_for(self.found(), release))
    }

    pub fn need(&self, release: Release) -> Result<&Binary, Error> {
        self.find(release).ok_or(Error::NeedsBinary(release))
    }

    /// The binary that may push a state of this release.
    pub fn pusher(&self, release: Release) -> Result<&Binary, Error> {
        let binary = self.need(release)?;
        if binary.version < FIRST_LOCKING_PUSH {
            Err(Error::PushesUnlocked(binary.version.clone()))
        } else {
            Ok(binary)
        }
    }

    /// One binary for each release from `oldest` on, oldest first.
    pub fn at_least(&self, oldest: Release) -> impl Iterator<Item = &Binary> {
        // Looking further costs a search, so the two usual roles are tried before it.
        let usual = [Release::V0_11, Release::V0_12].into_iter();
        let later = std::iter::once_with(|| {
            let mut releases: Vec<_> = self
                .all()
                .iter()
                .map(|b| b.release)
                .filter(|r| *r > Release::V0_12)
                .collect();
            releases.dedup();
            releases
        })
        .flatten();
        usual
            .chain(later)
            .filter(move |release| *release >= oldest)
            .filter_map(|release| self.find(release))
    }
}

/// An installer that reports its progress as steps.
pub fn installer(source: Source, context: &Context) -> Installer {
    let listener = context.clone();
    Installer::new(&context.runner)
        .source(source)
        .on_progress(move |progress| listener.step(Step::Install(progress)))
}
