//! Findings, names and rewritten files: a stack goes in, a proposal comes out.

mod decisions;
mod draft;
mod finding;
pub mod kops;
mod modern;
pub mod moves;
mod names;
pub mod providers;
pub mod rules;
pub mod source_map;
#[cfg(test)]
mod testing;
mod translate;

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

pub use decisions::Decisions;
pub use draft::{Draft, FileChange, FileCopy};
pub use finding::{Finding, Resolution};
pub use names::{NameError, Names, Rename, RenameKind, check_name, conventional_name};
use providers::ProviderChoices;
pub use rules::Rule;

use crate::config::{Module, ModuleGraph, ModuleId, ModuleOrigin, Schemas};
use crate::state::{Mode, State};
use crate::version::Release;

/// What a proposal depends on besides the stack.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub target: Release,
    /// Each root's folder, as [`crate::config::Root::dir`] has it, with its state, once for every workspace.
    pub states: &'a [(PathBuf, &'a State)],
    pub schemas: &'a Schemas,
    pub providers: &'a ProviderChoices,
    pub decisions: &'a Decisions,
}

#[derive(Clone, Debug, Default)]
pub struct Proposal {
    /// By file and line.
    pub findings: Vec<Finding>,
    pub renames: Vec<Rename>,
    pub kind_changes: Vec<KindChange>,
    /// By path.
    pub files: Vec<FileChange>,
    /// The files of vendored modules that need no change.
    pub copies: Vec<FileCopy>,
}

/// A resource that becomes a data source, or the reverse.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KindChange {
    pub module_dir: PathBuf,
    pub type_name: String,
    /// The name before any rename.
    pub name: String,
    pub from: Mode,
    pub to: Mode,
}

impl Proposal {
    /// The changes that a state has to follow, or its next plan destroys something. Each reads `OLD to NEW`.
    pub fn needed_moves(&self) -> Vec<String> {
        let is_in_state = |rename: &&Rename| {
            matches!(
                rename.kind,
                RenameKind::Resource { .. } | RenameKind::Module | RenameKind::ProviderAlias { .. }
            )
        };
        let mut moves = Vec::new();
        for rename in self.renames.iter().filter(is_in_state) {
            moves.push(format!("{} to {}", rename.key, rename.new));
        }
        for change in self
            .kind_changes
            .iter()
            .filter(|change| change.to == Mode::Managed)
        {
            moves.push(format!(
                "data.{}.{} to a resource",
                change.type_name, change.name
            ));
        }
        moves
    }

    /// Whether every file was read and rewritten. If not, references to what changes may have been missed.
    pub fn is_whole(&self) -> bool {
        self.findings
            .iter()
            .all(|finding| ![&rules::UNREADABLE, &rules::TOO_LARGE].contains(&finding.rule))
    }

    /// Drops what concerns any module but those in `kept`.
    pub fn keep_only(&mut self, stack: &ModuleGraph, kept: &BTreeSet<ModuleId>) {
        let (own, others): (Vec<&Module>, Vec<&Module>) =
            stack.modules.iter().partition(|m| kept.contains(&m.id));
        let paths_of = |modules: &[&Module]| {
            let mut paths = HashSet::new();
            for module in modules {
                let values = stack
                    .root_of(module.id)
                    .into_iter()
                    .flat_map(|root| &root.variable_files);
                paths.extend(
                    values.flat_map(|file| [file.real_path.clone(), file.source.path.clone()]),
                );
                paths.extend(module.files.iter().map(|file| file.real_path.clone()));
            }
            paths
        };
        let (own_files, other_files) = (paths_of(&own), paths_of(&others));
        // Any other file belongs to the nearest module above it.
        let is_own = |path: &Path| {
            let nearest = path
                .ancestors()
                .find_map(|dir| stack.modules.iter().find(|module| module.dir == dir));
            own_files.contains(path)
                || !other_files.contains(path) && nearest.is_none_or(|m| kept.contains(&m.id))
        };
        self.findings
            .retain(|finding| is_own(finding.location.path()));
        self.files.retain(|file| is_own(&file.path));
        self.copies.retain(|copy| is_own(&copy.path));
        self.kind_changes
            .retain(|change| is_own(&change.module_dir));
        self.renames.retain(|rename| kept.contains(&rename.module));
    }
}

impl<'a> Inputs<'a> {
    /// The states of a root module, one for each workspace.
    pub fn states_of(&self, root: &'a Module) -> impl Iterator<Item = &'a State> + use<'a> {
        self.states
            .iter()
            .filter(|(dir, _)| dir.as_os_str() == root.dir.as_os_str())
            .map(|(_, state)| *state)
    }

    /// Whether the proposal may change this module's text.
    pub fn edits(&self, module: &Module) -> bool {
        module.origin == ModuleOrigin::Local || self.decisions.vendor
    }
}

/// Proposes what takes `stack` to the target. Starts no process and writes nothing.
pub fn propose(stack: &ModuleGraph, inputs: &Inputs) -> Proposal {
    let mut draft = Draft::default();
    report_problems(stack, &mut draft);
    let mut names = Names::choose(stack, inputs, &mut draft);
    translate::apply(stack, inputs, &names, &mut draft);
    modern::adapt(stack, inputs, &mut names, &mut draft);
    draft.finish(stack, names)
}

fn report_problems(stack: &ModuleGraph, draft: &mut Draft) {
    for problem in &stack.problems {
        let finding = Finding::new(
            &rules::UNREADABLE,
            Resolution::Manual,
            problem.location.clone(),
            &problem.message,
        );
        draft.report(finding.remedy("Repair it, so that Terraform can read the stack too."));
    }
    for location in stack
        .roots
        .iter()
        .filter_map(|root| root.terragrunt.clone())
    {
        let message = "Terragrunt runs this folder, and sets its backend and variables";
        draft.report(Finding::new(&rules::TERRAGRUNT, Resolution::Note, location, message).remedy(
            "Give its remote_state settings with --backend-config and its variables with --var-file. \
             Terraform 0.12 needs Terragrunt 0.19, which reads its settings from terragrunt.hcl.",
        ));
    }
}
