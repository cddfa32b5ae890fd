//! Obstacles in the states: one that was not seen, one that is ahead of the files, one that cannot be reached.

use super::other_states::{self, Sign};
use crate::config::{Loading, Root};
use crate::migration::analysis::{Analysis, Deployment, Stack};
use crate::migration::id::DEFAULT_WORKSPACE;
use crate::migration::journal::JournalEntry;
use crate::migration::results::{DeploymentReport, Obstacle, ObstacleName, shell_words};
use crate::migration::{DeploymentId, Error, disk};
use crate::propose::moves::{Cause, Move};
use crate::state::State;
use crate::syntax::is_identifier;
use crate::version::Release;

/// What blocks a migration, as far as it is known before any plan.
pub fn of_states(analysis: &Analysis) -> Result<Vec<Obstacle>, Error> {
    let mut obstacles = Vec::new();
    for (stack, root) in analysis.stacks_with_roots() {
        obstacles.extend(stale_checkout(analysis, stack, root));
        obstacles.extend(emptied_state(stack)?);
        obstacles.extend(closed_backend(analysis, stack));
        // A state that keeps the old names would plan to destroy what the new files rename.
        if !analysis.proposal.needed_moves().is_empty() {
            obstacles.extend(absent_state(stack));
            obstacles.extend(
                other_states::signs(analysis, stack, root)
                    .iter()
                    .map(|sign| other_state(analysis, sign)),
            );
        }
        for deployment in &stack.deployments {
            obstacles.extend(unused_variables(deployment, root));
        }
    }
    Ok(obstacles)
}

fn absent_state(stack: &Stack) -> Option<Obstacle> {
    if !stack.holds_nothing() {
        return None;
    }
    let name = ObstacleName::NoState;
    let message = format!(
        "The {} backend holds no state for {}, but names change. A state elsewhere would keep the old names, \
         and its next plan would destroy what they name.",
        stack.backend_kind,
        DeploymentId::new(&stack.dir, DEFAULT_WORKSPACE)
    );
    let remedy = format!(
        "Lead tfuplift to the state, with a backend block and --backend-config, or by moving the file to \
         terraform.tfstate. If the stack has never been applied, add --allow {name}."
    );
    Some(Obstacle::acceptable(name, message, remedy))
}

fn other_state(analysis: &Analysis, sign: &Sign) -> Obstacle {
    let seen = match sign {
        Sign::PartialBackend(names) => format!(
            "The backend block leaves {} to -backend-config",
            names.join(", ")
        ),
        Sign::BackendFile(path) => format!("{} names another state", analysis.shown(path)),
        Sign::StateFile(path) => format!("{} is another state of this stack", analysis.shown(path)),
    };
    let otherwise = match sign {
        Sign::StateFile(_) => {
            "make it a workspace, with `terraform workspace new -state=FILE NAME`, and remove the file"
        }
        _ => {
            "stop all plans, accept this, and migrate each state at once with its own --backend-config"
        }
    };
    let name = ObstacleName::OtherState;
    let message = format!(
        "{seen}, so these files may serve a state that was not rehearsed. Its next plan would destroy what is renamed."
    );
    let remedy = format!("If no other state is in use, add --allow {name}. Otherwise {otherwise}.");
    Obstacle::acceptable(name, message, remedy)
}

/// Files for 0.11, and a state that has left 0.11 behind.
fn stale_checkout(analysis: &Analysis, stack: &Stack, root: &Root) -> Option<Obstacle> {
    let is_migrated = |state: &State| {
        // A later release can have stored the old names by accident. Such a state still waits for its migration.
        let has_old_names = state
            .addresses()
            .any(|(address, _)| !is_identifier(&address.name));
        state.release() > Release::V0_11 && !state.holds_nothing() && !has_old_names
    };
    if analysis.graph[root.module]
        .files
        .iter()
        .any(|file| file.legacy.is_none())
    {
        return None;
    }
    let deployment = stack
        .deployments
        .iter()
        .find(|deployment| is_migrated(deployment.state()))?;
    let name = ObstacleName::StaleCheckout;
    let message = format!(
        "This checkout is stale: its files are for 0.11, but the state of {} has already been migrated to {}.",
        deployment.id,
        deployment.state().release()
    );
    let remedy = format!(
        "Fetch the migrated files, as with `git pull`. If nobody has them, add --allow {name}."
    );
    Some(Obstacle::acceptable(name, message, remedy))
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
                "0.11's `state rm` does that to a newer state, and `tfuplift undo` brings them back. \
                 If they were destroyed on purpose, add --allow {name}."
            );
            return Ok(Some(Obstacle::acceptable(name, message, remedy)));
        }
    }
    Ok(None)
}

/// After the commit only the target may use the state, so it has to reach it.
fn closed_backend(analysis: &Analysis, stack: &Stack) -> Option<Obstacle> {
    let said = stack.backend.as_ref()?.refusals.get(&analysis.target)?;
    let on_one_line = said.split_whitespace().collect::<Vec<_>>().join(" ");
    let remedy = "Change the backend's settings to ones that both releases accept, and run `init` with today's Terraform.";
    Some(Obstacle::unacceptable(on_one_line, remedy))
}

/// A workspace that was planned without the file that bears its name was not planned as it is applied.
fn unused_variables(deployment: &Deployment, root: &Root) -> Option<Obstacle> {
    let workspace = &deployment.id.workspace;
    let own = Loading::Named {
        workspace: Some(workspace.clone()),
    };
    if !deployment.is_in_use() || root.variable_files.iter().any(|file| file.loading == own) {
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
    let remedy =
        format!("If the file is for that workspace, add {option}. If not, add --allow {name}.");
    Some(Obstacle::acceptable(name, message, remedy))
}

/// Nothing keeps the target from planning old files that it accepts against a shared state whose addresses moved.
pub fn other_checkouts(analysis: &Analysis, deployments: &[DeploymentReport]) -> Option<Obstacle> {
    let is_exposed = |deployment: &&DeploymentReport| {
        let has_moves = deployment
            .moves
            .iter()
            .any(|listed| listed.cause != Cause::Unloadable);
        let old_files_fail = deployment.moves.iter().any(Move::fails_in_old_files);
        // No later release reads what kOps wrote for 0.11.
        let root = analysis.graph.root(&deployment.id.stack);
        let is_from_kops = root.is_some_and(|root| analysis.is_from_kops(root));
        !deployment.backend.is_local() && has_moves && !old_files_fail && !is_from_kops
    };
    let name = ObstacleName::OtherCheckouts;
    let message = format!(
        "Addresses move in the shared state of {}, and {} may still accept the files with the old names. A checkout \
         that has those would plan to destroy what was moved.",
        deployments.iter().find(is_exposed)?.id,
        analysis.target
    );
    let remedy = format!(
        "Stop every checkout and CI job until it has the new files, and add --allow {name}."
    );
    Some(Obstacle::acceptable(name, message, remedy))
}
