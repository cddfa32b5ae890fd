//! What a check can see.

use std::collections::HashSet;
use std::path::PathBuf;

use super::{Document, Wiring, WorkingFiles};
use crate::config::{DataFile, Dialect, Module, ModuleGraph, ModuleId, ModuleOrigin, Root};
use crate::propose::{Inputs, KindChange, Names, kops};
use crate::state::State;
use crate::version::Release;

/// One module, as the fixes so far have left it.
#[derive(Clone, Copy)]
pub struct ModuleContext<'a> {
    pub graph: &'a ModuleGraph,
    pub inputs: &'a Inputs<'a>,
    pub names: &'a Names<'a>,
    /// As its author wrote it. Its outline has the names from before any rename.
    pub module: &'a Module,
    pub files: &'a WorkingFiles<'a>,
    pub wiring: &'a Wiring,
    /// Those that earlier checks have made in this module.
    pub kind_changes: &'a [KindChange],
}

/// All modules, once each has been checked.
#[derive(Clone, Copy)]
pub struct GraphContext<'a> {
    pub graph: &'a ModuleGraph,
    pub inputs: &'a Inputs<'a>,
    pub names: &'a Names<'a>,
    pub files: &'a WorkingFiles<'a>,
    pub wiring: &'a Wiring,
    /// The downloaded modules that the target cannot use as they are.
    pub needs_changes: &'a HashSet<ModuleId>,
}

impl<'a> GraphContext<'a> {
    pub fn module(&self, module: &'a Module) -> ModuleContext<'a> {
        ModuleContext {
            graph: self.graph,
            inputs: self.inputs,
            names: self.names,
            module,
            files: self.files,
            wiring: self.wiring,
            kind_changes: &[],
        }
    }
}

impl<'a> ModuleContext<'a> {
    /// The module's configuration files. One that cannot be parsed is left out, and the driver reports it.
    pub fn documents(&self) -> Vec<Document> {
        self.files.parsed(&self.module.files, |_| true)
    }

    /// Those of them that kOps does not generate.
    pub fn own_documents(&self) -> Vec<Document> {
        self.files
            .parsed(&self.module.files, |document| !self.is_generated(document))
    }

    /// Whether the next `kops update` replaces the file.
    pub fn is_generated(&self, document: &Document) -> bool {
        kops::FILE_NAMES.contains(&document.name()) && self.is_kops_cluster()
    }

    /// Those of them that hold any of `words`, which spares parsing the others.
    pub fn documents_with(&self, words: &[&str]) -> Vec<Document> {
        self.files.parsed(&self.module.files, |document| {
            words.iter().any(|word| document.source.text.contains(word))
        })
    }

    /// The path for a new file of the module: `STEM.tf`, or that with a number.
    pub fn unused_path(&self, stem: &str) -> PathBuf {
        let (mut name, mut number) = (format!("{stem}.tf"), 1);
        while self.module.entries.contains(&name) {
            number += 1;
            name = format!("{stem}_{number}.tf");
        }
        self.module.dir.join(name)
    }

    /// The text files that the module reads, such as templates.
    pub fn data_files(&self) -> &'a [DataFile] {
        &self.module.data_files
    }

    /// Whether its author wrote it for 0.11. Its documents hold the translation.
    pub fn is_legacy(&self) -> bool {
        self.module.dialect == Dialect::Legacy
    }

    /// Whether the module is on its way to a later release. If not, only what the target rejects is edited.
    pub fn is_being_upgraded(&self) -> bool {
        self.is_legacy()
            || self.inputs.target > Release::V0_12
                && self.module.origin == ModuleOrigin::Local
                && self.inputs.is_behind(self.module)
    }

    /// Whether it is a module of the operator's, in a stack whose providers they want upgraded.
    pub fn has_provider_upgrade(&self) -> bool {
        self.module.origin == ModuleOrigin::Local
            && self.inputs.providers.is_upgraded(&self.module.dir)
    }

    pub fn is_kops_cluster(&self) -> bool {
        self.root().is_some() && kops::is_cluster(self.module)
    }

    /// The root whose own module this is.
    pub fn root(&self) -> Option<&'a Root> {
        self.graph.root_of(self.module.id)
    }

    /// The states of a root module, one for each workspace.
    pub fn states(&self) -> impl Iterator<Item = &'a State> + use<'a> {
        self.inputs.states_of(self.module)
    }

    /// A provider's address in the registry, if the target takes one and the module's stacks agree on it.
    pub fn provider_source(&self, provider: &str) -> Option<&'a str> {
        if self.inputs.target <= Release::V0_12 {
            return None;
        }
        let given = &self.inputs.decisions.provider_sources;
        let stacks = self.inputs.providers.distinct_readers_of(&self.module.dir);
        let mut sources = stacks.map(|stack| stack.source(provider, given));
        let first = sources.next()??;
        sources
            .all(|other| other.is_some_and(|other| other.eq_ignore_ascii_case(first)))
            .then_some(first)
    }
}
