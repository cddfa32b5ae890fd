//! The findings and changes that take a configuration to the target.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fmt;
use std::path::{Path, PathBuf};

use super::source_map::Trace;
use super::{
    CopiedPackage, DestroyTriggers, Draft, FileChange, FileCopy, Finding, KindChange, Rename,
    RenameKind, Subject, Tag, rules,
};
use crate::config::{Module, ModuleGraph, ModuleId, ModuleOrigin};
use crate::state::Mode;

#[derive(Clone, Debug, Default)]
pub struct Proposal {
    /// By file and line.
    pub findings: Vec<Finding>,
    pub renames: Vec<Rename>,
    pub kind_changes: Vec<KindChange>,
    /// Of all the files, whether they change or not.
    pub triggers: Vec<DestroyTriggers>,
    /// By path.
    pub files: Vec<FileChange>,
    /// The files of vendored modules that need no change.
    pub copies: Vec<FileCopy>,
    /// The downloads that are vendored. A copy that an earlier run has made is in neither `files` nor `copies`.
    pub packages: Vec<CopiedPackage>,
    /// For a new file, the one whose text moves into it. It has to be as private as that one.
    pub origins: BTreeMap<PathBuf, PathBuf>,
    traces: HashMap<PathBuf, Trace>,
}

pub enum NeededMove<'a> {
    Rename(&'a Rename),
    /// A data source that becomes a resource.
    ToResource(&'a KindChange),
}

impl NeededMove<'_> {
    /// The folder of the module that declares what moves.
    pub fn module_dir(&self) -> &Path {
        match self {
            Self::Rename(rename) => &rename.module_dir,
            Self::ToResource(change) => &change.module_dir,
        }
    }
}

impl fmt::Display for NeededMove<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Rename(rename) => write!(f, "{} to {}", rename.key, rename.new),
            Self::ToResource(change) => {
                write!(f, "data.{}.{} to a resource", change.type_name, change.name)
            }
        }
    }
}

impl Proposal {
    pub(super) fn new(graph: &ModuleGraph, draft: Draft, renames: Vec<Rename>) -> Self {
        // Changes to a download reach the proposal only as part of a vendored copy.
        let downloaded: HashSet<&Path> = graph
            .modules
            .iter()
            .filter(|module| module.origin == ModuleOrigin::Downloaded)
            .map(|module| module.dir.as_path())
            .collect();
        let is_ours = |path: &Path| {
            downloaded.is_empty() || !path.ancestors().any(|dir| downloaded.contains(dir))
        };
        let files = draft
            .files
            .into_values()
            .filter(|file| file.before != file.after && is_ours(&file.path))
            .collect();
        let mut findings = draft.findings;
        findings.sort_by(|a, b| {
            (&a.location, &a.id, &a.message).cmp(&(&b.location, &b.id, &b.message))
        });
        findings.dedup();
        Self {
            findings,
            renames,
            kind_changes: draft.kind_changes,
            triggers: draft.triggers,
            files,
            copies: draft.copies,
            packages: draft.packages,
            origins: BTreeMap::new(),
            traces: draft.traces,
        }
    }

    /// Leads from the new text of the file at a real path back to the operator's.
    pub fn trace(&self, path: &Path) -> Option<&Trace> {
        let after = self
            .files
            .iter()
            .find(|file| file.path == path)?
            .after
            .as_deref()?;
        self.traces.get(path).filter(|trace| trace.text() == after)
    }

    /// The changes that a state has to follow, or its next plan destroys something.
    pub fn needed_moves(&self) -> Vec<NeededMove<'_>> {
        let is_in_state = |rename: &&Rename| {
            matches!(
                rename.kind,
                RenameKind::Resource { .. } | RenameKind::Module | RenameKind::ProviderAlias { .. }
            )
        };
        let mut moves = Vec::new();
        for rename in self.renames.iter().filter(is_in_state) {
            moves.push(NeededMove::Rename(rename));
        }
        for change in self
            .kind_changes
            .iter()
            .filter(|change| change.to == Mode::Managed)
        {
            moves.push(NeededMove::ToResource(change));
        }
        moves
    }

    /// Those that it adds to the stack whose own module is `root`.
    pub fn new_triggers(&self, root: ModuleId) -> impl Iterator<Item = &DestroyTriggers> {
        let all = self.triggers.iter();
        all.filter(move |one| one.root == root && !one.new_keys.is_empty())
    }

    /// The tag of each checkout whose callers get one or wait for one.
    pub fn tags(&self) -> Vec<&Tag> {
        let mut tags = Vec::new();
        for finding in &self.findings {
            if let Some(Subject::CallOfCheckout(tag)) = &finding.subject
                && !tags.contains(&tag)
            {
                tags.push(tag);
            }
        }
        tags
    }

    /// Whether every file was read and rewritten. If not, references to what changes may have been missed.
    pub fn is_whole(&self) -> bool {
        self.findings
            .iter()
            .all(|finding| ![&rules::UNREADABLE, &rules::TOO_LARGE].contains(&finding.rule))
    }

    /// Drops what concerns any module but those in `kept`.
    pub fn keep_only(&mut self, graph: &ModuleGraph, kept: &BTreeSet<ModuleId>) {
        let (own, others): (Vec<&Module>, Vec<&Module>) =
            graph.modules.iter().partition(|m| kept.contains(&m.id));
        let (own_files, other_files) = (files_of(graph, &own), files_of(graph, &others));
        let by_dir: HashMap<&Path, &Module> = graph.modules.iter().map(|m| (&*m.dir, m)).collect();
        // Any other file belongs to the nearest module above it.
        let is_own = |path: &Path| {
            let nearest = path.ancestors().find_map(|dir| by_dir.get(dir));
            own_files.contains(path)
                || self
                    .packages
                    .iter()
                    .any(|package| path.starts_with(&package.copy))
                || !other_files.contains(path) && nearest.is_none_or(|m| kept.contains(&m.id))
        };
        self.findings
            .retain(|finding| is_own(finding.location.path()));
        self.files.retain(|file| is_own(&file.path));
        self.copies.retain(|copy| is_own(&copy.path));
        self.kind_changes
            .retain(|change| is_own(&change.module_dir));
        self.triggers
            .retain(|triggers| kept.contains(&triggers.root));
        self.renames.retain(|rename| kept.contains(&rename.module));
    }
}

/// The paths of the modules' configuration and variable files.
fn files_of(graph: &ModuleGraph, modules: &[&Module]) -> HashSet<PathBuf> {
    let mut paths = HashSet::new();
    for module in modules {
        paths.extend(module.files.iter().map(|file| file.real_path.clone()));
        paths.extend(
            module
                .data_files
                .iter()
                .map(|file| file.source.path.clone()),
        );
        if let Some(root) = graph.root_of(module.id) {
            for file in &root.variable_files {
                paths.extend([file.real_path.clone(), file.source.path.clone()]);
            }
        }
    }
    paths
}
