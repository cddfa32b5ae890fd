//! What decides how a stack's S3 settings can be rewritten: those from outside its block, and who else needs its
//! DynamoDB table.

use std::path::Path;

use super::readers::{Readers, may_read};
use super::stack::{Part, Stack};
use crate::config::remote_state::StateRead;
use crate::config::s3_settings::{self, KIND, LOCK_FILE, LOCKING, Spelling, Support};
use crate::config::{self, Backend, ModuleGraph, ModuleOrigin, Repository};
use crate::migration::backend::Settings;
use crate::migration::{Extent, Options, disk};
use crate::propose::providers::ProviderChoices;
use crate::propose::{BackendUse, BackendUses, Proposal, TableNeed, rules};
use crate::version::Release;

pub struct BackendSurvey<'a> {
    pub options: &'a Options,
    pub target: Release,
    pub graph: &'a ModuleGraph,
    pub stacks: &'a [Stack],
    pub providers: &'a ProviderChoices,
    pub repository: &'a Repository,
    /// Searches the repository.
    pub readers: &'a dyn Fn() -> &'a Readers,
}

impl BackendSurvey<'_> {
    pub fn uses(&self) -> BackendUses {
        let mut uses = BackendUses::new();
        for stack in self.stacks {
            if let Some(block) = self.graph.backend_of(&stack.dir)
                && block.kind == KIND
            {
                let given = settings_of(stack).flat_map(|settings| settings.given.keys());
                // The repository is searched only where the rule asks for the result.
                let is_table_due = s3_settings::has_lock_table(&block.settings)
                    && LOCKING.of_old(self.target) != Support::Current
                    && self.providers.is_upgraded(&stack.dir);
                let known = BackendUse {
                    given: given.cloned().collect(),
                    table_need: is_table_due
                        .then(|| self.table_need(stack, block))
                        .flatten(),
                };
                uses.insert(stack.dir.clone(), known);
            }
        }
        uses
    }

    /// Adds a note for each setting from outside a block that the target rejects or warns about.
    pub fn report_given(&self, proposal: &mut Proposal) {
        let known = proposal.findings.len();
        for stack in self.stacks {
            let is_upgraded = self.providers.is_upgraded(&stack.dir);
            for settings in settings_of(stack) {
                for name in settings.given_in(Spelling::Old) {
                    if let Some(at) = &settings.location
                        && let Some(note) =
                            rules::note_on_given_setting(name, at, self.target, is_upgraded)
                        && !proposal.findings.contains(&note)
                    {
                        proposal.findings.push(note);
                    }
                }
            }
        }
        if proposal.findings.len() > known {
            proposal
                .findings
                .sort_by(|a, b| a.location.cmp(&b.location));
        }
    }

    fn table_need(&self, stack: &Stack, block: &Backend) -> Option<TableNeed> {
        if self.options.extent == Extent::FilesOnly
            || self.options.from.is_some()
            || stack.has_guard
        {
            return Some(TableNeed::SeparateCommits);
        }
        if !stack.is_state_known() {
            return Some(TableNeed::StatesUnread);
        }
        let has_unlisted = stack
            .backends
            .iter()
            .any(|backend| !backend.unlisted.is_empty());
        if has_unlisted || stack.ids(Part::LeftBehind).next().is_some() {
            return Some(TableNeed::LeftBehind);
        }
        let is_steered = |settings: &Settings| {
            let is_of_a_lock =
                |name: &String| s3_settings::names_lock_table(name) || name == LOCK_FILE;
            !settings.open.is_empty() || settings.given.keys().any(is_of_a_lock)
        };
        if settings_of(stack).any(is_steered) {
            return Some(TableNeed::GivenSettings);
        }
        let folders = &self.repository.folders;
        let mut links = folders.values().flat_map(|folder| &folder.links);
        if links.any(|link| link == block.location.path()) {
            return Some(TableNeed::SharedFile);
        }
        let mut reads = (self.readers)().all();
        let reader =
            reads.find(|(dir, read)| may_read(dir, read, stack) && self.keeps_table(dir, read));
        let sibling = || {
            folders
                .keys()
                .find(|dir| **dir != stack.dir && locks_same_state(dir, stack))
        };
        let dir = reader.map(|(dir, _)| dir).or_else(sibling)?;
        let folder = disk::relative(&stack.dir, dir).display().to_string();
        Some(TableNeed::NamedIn { folder })
    }

    /// Whether a `terraform_remote_state` in `dir` may name a table after the commit.
    fn keeps_table(&self, dir: &Path, read: &StateRead) -> bool {
        let roots = self
            .stacks
            .iter()
            .filter_map(|stack| self.graph.root(&stack.dir));
        let mut modules = roots.flat_map(|root| self.graph.modules_of(root));
        let is_rewritten = read.backend.literal() == Some(KIND)
            && self.providers.is_upgraded(dir)
            && modules.any(|module| module.dir == dir && module.origin == ModuleOrigin::Local);
        let mut names = read.config.keys();
        read.config.is_empty()
            || names.any(|name| s3_settings::names_lock_table(name)) && !is_rewritten
    }
}

fn settings_of(stack: &Stack) -> impl Iterator<Item = &Settings> {
    let unread = stack.unread.iter().filter_map(|one| one.settings.as_ref());
    stack
        .backends
        .iter()
        .map(|backend| &backend.settings)
        .chain(unread)
}

/// Whether the backend block in `dir` names a table and one of the stack's states.
fn locks_same_state(dir: &Path, stack: &Stack) -> bool {
    config::backend_with_table(dir).is_some_and(|other| {
        other.settings.contains_key("key")
            && settings_of(stack).any(|own| !own.is_led_elsewhere_by(dir, &other.settings))
    })
}
