//! Obstacles in the states: one that was not seen, one that is ahead of the files, one that cannot be reached.

use std::collections::BTreeMap;
use std::path::Path;

use super::other_states::{self, Sign, Suspects};
use super::stale::stale_checkout;
use crate::config::{Loading, Root, VariableFile};
use crate::migration::analysis::{Analysis, Deployment, OpenedBackend, Part, Stack};
use crate::migration::id::DEFAULT_WORKSPACE;
use crate::migration::journal::JournalEntry;
use crate::migration::results::{DeploymentReport, EditKind, Obstacle, ObstacleName, shell_words};
use crate::migration::{Context, DeploymentId, Error, disk};
use crate::propose::moves::{Cause, Move};
use crate::state::State;
use crate::version::Release;

/// What is found out about the states while the plans run.
pub struct StateChecks<'a> {
    analysis: &'a Analysis,
    /// By the folder of the stack.
    signs: BTreeMap<&'a Path, Vec<Sign>>,
}

impl<'a> StateChecks<'a> {
    pub fn prepare(analysis: &'a Analysis, context: &Context) -> Self {
        let (mut signs, suspects) = (BTreeMap::new(), Suspects::of(analysis));
        for (stack, root) in chosen_stacks(analysis) {
            signs.insert(
                &*stack.dir,
                other_states::signs(analysis, stack, root, &suspects, context),
            );
        }
        Self { analysis, signs }
    }

    /// `reports` have the moves that only the plans could find.
    pub fn obstacles(&self, reports: &[DeploymentReport]) -> Result<Vec<Obstacle>, Error> {
        let analysis = self.analysis;
        let renaming = analysis.stacks_with_renames();

        let mut obstacles = Vec::new();
        for (stack, root) in analysis
            .stacks_with_roots()
            .filter(|(stack, _)| !stack.is_chosen())
        {
            obstacles.extend(stale_checkout(analysis, stack, root, &[])?);
        }
        for (stack, root) in chosen_stacks(analysis) {
            let changes_files = stack.gets_new_files();
            let renames = renaming.contains(&*stack.dir);
            let own_reports = reports.iter().filter(|report| report.id.stack == stack.dir);
            for report in own_reports.clone() {
                obstacles.extend(super::triggers::not_stored(analysis, stack, root, report));
            }
            let gets_triggers = analysis.proposal.new_triggers(root.module).next().is_some();
            let causes: Vec<Cause> = own_reports
                .flat_map(|report| &report.moves)
                .map(|listed| listed.cause)
                .collect();
            let has_moves = causes.iter().any(|cause| *cause != Cause::Unloadable);
            obstacles.extend(stale_checkout(analysis, stack, root, &causes)?);
            obstacles.extend(emptied_state(stack)?);
            obstacles.extend(closed_backend(analysis, stack));
            // kOps or an earlier commit may have changed the names already, and only a state would show that.
            let had_other_names = analysis.is_from_kops(root)
                || stack.has_guard
                || analysis.options.from.is_some()
                || !stack.earlier.renames().is_empty();
            for backend in &stack.backends {
                let is_empty = stack
                    .deployments_in(backend)
                    .all(|one| one.state().holds_nothing());
                let is_served = changes_files
                    || stack
                        .deployments_in(backend)
                        .any(|one| one.part == Part::Chosen);
                // The default workspace of a stack that is deployed to other ones is usually empty.
                let has_others = backend.entry.workspace.is_none()
                    && backend.workspaces.len() > 1
                    && !stack.holds_nothing();
                if !is_empty || !is_served || has_others {
                    continue;
                }
                if renames || had_other_names {
                    let why = "names change. A state elsewhere would keep the old names, and its next plan would destroy what they name";
                    obstacles.push(absent_state(stack, backend, why));
                } else if gets_triggers {
                    let why = "a resource gets triggers. A state elsewhere would lack them, and its next plan would replace that resource";
                    obstacles.push(absent_state(stack, backend, why));
                } else if changes_files && analysis.changes_providers(stack) {
                    let why = "its providers change. A state elsewhere would not follow them, and its next plan could replace something";
                    obstacles.push(absent_state(stack, backend, why));
                } else if changes_files && !backend.entry.label.is_empty() {
                    let why = "it is listed as a deployment. If its state is elsewhere, no plan has tried the new files on it";
                    obstacles.push(absent_state(stack, backend, why));
                }
            }
            let may_miss_a_move = renames
                || has_moves
                || gets_triggers
                || analysis.changes_providers(stack)
                || stack.holds_nothing();
            for sign in &self.signs[&*stack.dir] {
                // Many stacks have an empty `backend "local"` block only to say that their state is local.
                let is_weak = matches!(sign, Sign::BlankBackend) && stack.backend_kind.is_local();
                // Only a plan proves that new files suit a state, even if no name changes.
                if may_miss_a_move || changes_files && !is_weak {
                    obstacles.push(other_state(analysis, stack, sign));
                }
            }
            for deployment in stack
                .deployments
                .iter()
                .filter(|one| one.part == Part::Chosen)
            {
                obstacles.extend(unused_variables(deployment, root));
            }
        }
        obstacles.extend(other_checkouts(analysis, reports));
        Ok(obstacles)
    }
}

/// A stack none of whose deployments is chosen gets a guard, which protects every state that its files serve.
fn chosen_stacks(analysis: &Analysis) -> impl Iterator<Item = (&Stack, &Root)> {
    analysis
        .stacks_with_roots()
        .filter(|(stack, _)| stack.is_chosen())
}

fn moves_objects(report: &DeploymentReport) -> bool {
    report
        .moves
        .iter()
        .any(|listed| listed.cause != Cause::Unloadable)
}

fn absent_state(stack: &Stack, backend: &OpenedBackend, why: &str) -> Obstacle {
    let name = ObstacleName::NoState;
    let message = format!(
        "The {} backend holds no state for {}, but {why}.",
        stack.backend_kind,
        DeploymentId::of(
            &backend.entry,
            backend
                .entry
                .workspace
                .as_deref()
                .unwrap_or(DEFAULT_WORKSPACE)
        )
    );
    let way = if backend.entry.label.is_empty() {
        "Lead tfuplift to the state, with a backend block and --backend-config, or by moving the file to terraform.tfstate."
    } else {
        "Check where its entry says that the state is."
    };
    let remedy = format!("{way} If the stack has never been applied, add --allow {name}.");
    Obstacle::acceptable(name, message, remedy)
}

fn other_state(analysis: &Analysis, stack: &Stack, sign: &Sign) -> Obstacle {
    let of_stack = match analysis.shown(&stack.dir) {
        folder if folder == "." => String::new(),
        folder => format!(" of {folder}"),
    };
    let seen = match sign {
        Sign::PartialBackend(names) => format!(
            "The backend block{of_stack} leaves {} to -backend-config",
            names.join(", ")
        ),
        Sign::BlankBackend => {
            format!("The backend block{of_stack} leaves every setting to -backend-config")
        }
        Sign::BackendFile(path) => format!("{} names another state", analysis.shown(path)),
        Sign::Script(path) => format!("{} runs Terraform with another state", analysis.shown(path)),
        Sign::StateFile(path) => format!("{} is another state of this stack", analysis.shown(path)),
        Sign::Workspace(name) => format!("The workspace {name}{of_stack} has no entry"),
    };
    let otherwise = match analysis.options.estate {
        Some(_) => "give it an entry in tfuplift.toml",
        None => {
            "list every state in a tfuplift.toml, which `tfuplift discover` prints, and migrate them together"
        }
    };
    let name = ObstacleName::OtherState;
    let message = format!(
        "{seen}, so these files may serve a state that was not rehearsed. Its next plan could destroy what is renamed or rewritten."
    );
    let remedy = format!("If no other state is in use, add --allow {name}. Otherwise {otherwise}.");
    Obstacle::acceptable(name, message, remedy)
}

/// 0.11's `state rm` writes a remote format 4 state back without its resources.
fn emptied_state(stack: &Stack) -> Result<Option<Obstacle>, Error> {
    let has_resources = |state: &State| state.addresses().next().is_some();
    for deployment in &stack.deployments {
        let state = deployment.state();
        if has_resources(state) || state.release() <= Release::V0_11 {
            continue;
        }
        let Some(entry) = JournalEntry::last_standing(&stack.dir)? else {
            break;
        };
        let pushed = entry.writes()?.states;
        if pushed
            .iter()
            .any(|write| write.after.lineage() == state.lineage() && has_resources(&write.after))
        {
            let name = ObstacleName::EmptiedState;
            let message = format!(
                "The state of {} has lost all its resources since the commit.",
                deployment.id
            );
            let remedy = format!(
                "0.11's `state rm` does that to a newer state, and `tfuplift undo --allow {name}` brings them back. \
                 If they were destroyed on purpose, add --allow {name}."
            );
            return Ok(Some(Obstacle::acceptable(name, message, remedy)));
        }
    }
    Ok(None)
}

/// After the commit only the target may use the state, so it has to reach it.
fn closed_backend(analysis: &Analysis, stack: &Stack) -> Option<Obstacle> {
    let mut chosen = stack
        .deployments
        .iter()
        .filter(|one| one.part == Part::Chosen);
    let said = chosen.find_map(|one| one.backend.refusals.get(&analysis.target))?;
    let on_one_line = said.split_whitespace().collect::<Vec<_>>().join(" ");
    let remedy = "Change the backend's settings to ones that both releases accept, and run `init` with today's Terraform.";
    Some(Obstacle::unacceptable(on_one_line, remedy))
}

/// A workspace that was planned without the file that bears its name was not planned as it is applied.
pub fn unused_variables(deployment: &Deployment, root: &Root) -> Option<Obstacle> {
    let workspace = &deployment.id.workspace;
    let is_its_own = |file: &VariableFile| {
        matches!(&file.loading, Loading::Named(only) if only.workspace.is_some())
            && deployment.id.is_given(file)
    };
    if !deployment.is_in_use() || root.variable_files.iter().any(is_its_own) {
        return None;
    }
    let namesake = format!("{workspace}.tfvars");
    let mut files = root.variable_files.iter();
    let file =
        files.find(|file| file.source.name() == namesake && file.loading == Loading::Unnamed)?;
    let file = disk::relative(&root.dir, &file.source.path);
    let name = ObstacleName::UnusedVariables;
    let message = format!(
        "The workspace {workspace} was planned without {}.",
        file.display()
    );
    let option = shell_words(["--var-file", &format!("{workspace}={}", file.display())]);
    let option = if deployment.id.is_listed() {
        "an entry with its workspace and var-file".to_owned()
    } else {
        option
    };
    let remedy =
        format!("If the file is for that workspace, add {option}. If not, add --allow {name}.");
    Some(Obstacle::acceptable(name, message, remedy))
}

/// Nothing keeps the target from planning old files that it accepts against a shared state whose addresses moved.
fn other_checkouts(analysis: &Analysis, deployments: &[DeploymentReport]) -> Option<Obstacle> {
    let is_exposed = |deployment: &&DeploymentReport| {
        let old_files_fail = deployment.moves.iter().any(Move::fails_in_old_files);
        // No later release reads what kOps wrote for 0.11.
        let root = analysis.graph.root(&deployment.id.stack);
        let is_from_kops = root.is_some_and(|root| analysis.is_from_kops(root));
        // The old files lack what is imported or has a new type. Releases up to 0.13 refuse the new state anyway.
        let adds_entries = deployment
            .edits
            .iter()
            .any(|edit| matches!(edit.kind, EditKind::Imported | EditKind::Retyped))
            && analysis
                .deployment(&deployment.id)
                .is_some_and(|one| one.state().release() > Release::V0_13);
        let is_moved = moves_objects(deployment) && !old_files_fail && !is_from_kops;
        deployment.is_pushed && is_shared(analysis, deployment) && (is_moved || adds_entries)
    };
    let name = ObstacleName::OtherCheckouts;
    let message = format!(
        "Addresses move or are added in the shared state of {}, and {} may still accept the files with the old names. A checkout \
         that has those would plan to destroy what it does not declare.",
        deployments.iter().find(is_exposed)?.id,
        analysis.target
    );
    let remedy = format!(
        "If a colleague has already renamed them, fetch those files. Otherwise stop every checkout and CI job until it has the new files, and add --allow {name}."
    );
    Some(Obstacle::acceptable(name, message, remedy))
}

/// Whether other checkouts reach this very state, and not a copy of their own.
fn is_shared(analysis: &Analysis, report: &DeploymentReport) -> bool {
    let Some(deployment) = analysis
        .deployment(&report.id)
        .filter(|found| found.backend.settings.is_local())
    else {
        return true;
    };
    let file = deployment.backend.settings.state_file(&report.id.workspace);
    let file = file.canonicalize().unwrap_or(file);
    !file.starts_with(&report.id.stack) && !analysis.repository.is_in_checkout(&file)
}
