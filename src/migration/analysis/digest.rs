//! Sums up what one deployment's plans rest on, so that a change elsewhere in the estate leaves them current.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use super::model::Analysis;
use super::stack::Deployment;
use crate::config::Loading;
use crate::migration::{DeploymentId, Refresh};

/// It means nothing outside this process.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Digest {
    /// Of the files as they are on disk. A scan gives the same as an analysis that reads the states.
    pub files: u64,
    /// Of the proposed files, the variables, the state and its moves.
    pub rest: u64,
    /// Of the outputs in the states that it reads. `None` if one of those was not pulled.
    pub upstream: Option<u64>,
}

impl Digest {
    /// Whether something is known to have changed between the two.
    pub fn differs_from(&self, other: &Self) -> bool {
        let both_upstream = self.upstream.zip(other.upstream);
        (self.files, self.rest) != (other.files, other.rest)
            || both_upstream.is_some_and(|(own, other)| own != other)
    }
}

impl Analysis {
    pub fn digest(&self, id: &DeploymentId) -> Digest {
        let (Some(stack), Some(root)) = (self.stack(&id.stack), self.graph.root(&id.stack)) else {
            return Digest::default();
        };
        let (own, others): (Vec<_>, Vec<_>) = (root.variable_files.iter())
            .partition(|file| file.loading == Loading::Automatic || id.is_given(file));
        let mut unread: HashSet<&Path> = others.iter().map(|file| &*file.real_path).collect();
        // A file that several entries name is listed once for each.
        for file in own {
            unread.remove(&*file.real_path);
        }

        let (files, rest) = (&mut DefaultHasher::new(), &mut DefaultHasher::new());
        for (path, text) in self.files_of(stack) {
            if !unread.contains(path) {
                (path, text).hash(files);
            }
        }
        let entries = self
            .options
            .listed()
            .filter(|entry| entry.label == id.entry);
        for file in entries
            .flat_map(|entry| &entry.unit)
            .flat_map(|unit| &unit.read_files)
        {
            file.text.hash(files);
        }
        for change in self.changes_of(stack) {
            if !unread.contains(&*change.path) {
                (&change.path, &change.after).hash(rest);
            }
        }
        if let Some(deployment) = self.deployment(id) {
            let entry = deployment.entry();
            (&entry.var_files, &entry.vars, &entry.env).hash(rest);
            deployment.hash_state(rest);
        }
        let options = &self.options;
        (self.target, options.refresh == Refresh::Live).hash(rest);
        (&options.terraform, &options.decisions.provider_sources).hash(rest);
        format!("{:?}", options.upgrades).hash(rest);
        Digest {
            files: files.finish(),
            rest: rest.finish(),
            upstream: self.upstream_digest(id),
        }
    }

    fn upstream_digest(&self, id: &DeploymentId) -> Option<u64> {
        let mut hasher = DefaultHasher::new();
        for read in self.reads_of(id) {
            let upstream = self.deployment(read.upstream_id()?)?;
            format!("{:?}", upstream.state().outputs()).hash(&mut hasher);
        }
        Some(hasher.finish())
    }
}

impl Deployment {
    pub(in crate::migration) fn hash_state(&self, hasher: &mut impl Hasher) {
        self.snapshot.text.hash(hasher);
        format!("{:?}", self.moves.listed).hash(hasher);
    }
}
