//! What blocks a commit whatever the plans say.

use std::path::Path;

use super::journal::Entry;
use super::neighbours::{self, Neighbour};
use super::other_states::{self, Sign};
use super::record::{DeploymentReport, Obstacle, shell_words};
use super::{Analysis, Error, Site, backend, disk};
use crate::config::{self, Loading, Root};
use crate::propose::moves::{Cause, Move};
use crate::propose::{RenameKind, Resolution, rules};
use crate::secrets::Secrets;
use crate::state::{Address, ModulePath, State};
use crate::syntax::is_identifier;
use crate::version::Release;

/// The words that `--allow` takes.
const NO_STATE: &str = "no-state";
const OTHER_STATE: &str = "other-state";
const STALE_CHECKOUT: &str = "stale-checkout";
const OTHER_CHECKOUTS: &str = "other-checkouts";
const EMPTIED_STATE: &str = "emptied-state";
const RENAMED_OUTPUT: &str = "renamed-output";
const SHARED_VARIABLES: &str = "shared-variables";
const UNUSED_VARIABLES: &str = "unused-variables";

impl Obstacle {
    pub(super) fn new(allow: Option<&str>, message: String, remedy: impl Into<String>) -> Self {
        Self {
            allow: allow.map(str::to_owned),
            message,
            remedy: remedy.into(),
        }
    }
}

/// What blocks a migration, as far as it is known before any plan.
pub fn of_migration(analysis: &Analysis, secrets: &Secrets) -> Result<Vec<Obstacle>, Error> {
    let mut obstacles = shared_files(analysis, &neighbours::sharing_modules(analysis), "migrate");
    for (site, root) in analysis.sites.iter().zip(&analysis.stack.roots) {
        obstacles.extend(stale_checkout(analysis, site));
        obstacles.extend(emptied_state(site)?);
        obstacles.extend(closed_backend(analysis, site));
        if !analysis.proposal.needed_moves().is_empty() {
            obstacles.extend(unseen_states(analysis, site));
        }
        obstacles.extend(unused_variables(site, root));
    }
    obstacles.extend(renamed_outputs(analysis));
    for finding in analysis
        .proposal
        .findings
        .iter()
        .filter(|finding| finding.fix == Resolution::Manual)
    {
        let (at, message) = (&finding.location, secrets.mask(&finding.message));
        let allow = Some(finding.rule.name).filter(|_| finding.rule != &rules::TOO_LARGE);
        let message = format!("{}:{}: {message}", shown(analysis, at.path()), at.line());
        obstacles.push(Obstacle::new(allow, message, secrets.mask(&finding.remedy)));
    }
    Ok(obstacles)
}

/// What blocks a rewrite, and the stacks that it affects but need not wait for.
pub fn of_rewrite(analysis: &Analysis) -> (Vec<Obstacle>, Vec<Obstacle>) {
    // Outside a checkout, a folder in which Terraform has never run is a mere copy of some files.
    let is_in_use = |other: &Neighbour| {
        analysis.repository.is_in_checkout(&other.stack) || config::has_run_in(&other.stack)
    };
    let (in_use, copies): (Vec<_>, Vec<_>) = neighbours::sharing_modules(analysis)
        .into_iter()
        .partition(is_in_use);
    let mut obstacles = shared_files(analysis, &in_use, "rewrite");
    obstacles.extend(renamed_outputs(analysis));
    let affected = |other: &Neighbour| {
        Obstacle::new(
            None,
            uses(analysis, other),
            "Rewrite or migrate that stack too.",
        )
    };
    (obstacles, copies.iter().map(affected).collect())
}

fn shown(analysis: &Analysis, path: &Path) -> String {
    disk::relative(&analysis.sites[0].root, path)
        .display()
        .to_string()
}

fn uses(analysis: &Analysis, other: &Neighbour) -> String {
    let (stack, file) = (shown(analysis, &other.stack), shown(analysis, &other.file));
    format!("The stack {stack} also uses {file}, which would change under it.")
}

/// `users` call a changed module. Those that may be given a changed variable file are added.
fn shared_files(analysis: &Analysis, users: &[Neighbour], command: &str) -> Vec<Obstacle> {
    let readers = neighbours::sharing_variables(analysis);
    let mut stacks = analysis.roots();
    for other in users.iter().chain(&readers) {
        if !stacks.contains(&other.stack) {
            stacks.push(other.stack.clone());
        }
    }
    let stacks: Vec<_> = stacks.iter().map(|stack| stack.to_string_lossy()).collect();
    let words = shell_words(
        ["tfuplift", command]
            .into_iter()
            .chain(stacks.iter().map(|stack| &**stack)),
    );
    let together = format!("Do them together: {words}");
    let mut obstacles: Vec<_> = users
        .iter()
        .map(|other| Obstacle::new(None, uses(analysis, other), &together))
        .collect();
    for other in &readers {
        let (stack, file) = (shown(analysis, &other.stack), shown(analysis, &other.file));
        let message =
            format!("{file} must change, and the stack {stack} declares variables that it sets.");
        let remedy = format!(
            "If that stack is never given the file, add --allow {SHARED_VARIABLES}. {together}"
        );
        obstacles.push(Obstacle::new(Some(SHARED_VARIABLES), message, remedy));
    }
    obstacles
}

/// A state that keeps the old names would plan to destroy what the new files rename.
fn unseen_states(analysis: &Analysis, site: &Site) -> Vec<Obstacle> {
    let mut obstacles = Vec::new();
    if site.holds_nothing() {
        let message = format!(
            "The {} backend holds no state for {}, but names change. A state elsewhere would keep the old names, \
             and its next plan would destroy what they name.",
            site.backend,
            backend::describe(&site.root, backend::DEFAULT_WORKSPACE)
        );
        let remedy = format!(
            "Lead tfuplift to the state, with a backend block and --backend-config, or by moving the file to \
             terraform.tfstate. If the stack has never been applied, add --allow {NO_STATE}."
        );
        obstacles.push(Obstacle::new(Some(NO_STATE), message, remedy));
    }
    let one_by_one = "Otherwise stop all plans, accept this, and migrate each state at once with its own --backend-config.";
    for sign in other_states::signs(analysis, site) {
        let (sign, way_on) = match sign {
            Sign::PartialBackend(names) => (
                format!(
                    "The backend block leaves {} to -backend-config",
                    names.join(", ")
                ),
                one_by_one,
            ),
            Sign::BackendFile(path) => (
                format!("{} names another state", shown(analysis, &path)),
                one_by_one,
            ),
            Sign::StateFile(path) => (
                format!("{} is another state of this stack", shown(analysis, &path)),
                "Otherwise make it a workspace, with `terraform workspace new -state=FILE NAME`, and remove the file.",
            ),
        };
        let message = format!(
            "{sign}, so these files may serve a state that was not rehearsed. Its next plan would destroy what is renamed."
        );
        let remedy = format!("If no other state is in use, add --allow {OTHER_STATE}. {way_on}");
        obstacles.push(Obstacle::new(Some(OTHER_STATE), message, remedy));
    }
    obstacles
}

/// Files for 0.11, and a state that has left 0.11 behind.
fn stale_checkout(analysis: &Analysis, site: &Site) -> Option<Obstacle> {
    let is_migrated = |state: &State| {
        // A later release can have stored the old names by accident. Such a state still waits for its migration.
        let has_old_names = state
            .addresses()
            .any(|(address, _)| !is_identifier(&address.name));
        state.release() > Release::V0_11 && !state.holds_nothing() && !has_old_names
    };
    let workspace = site
        .workspaces
        .iter()
        .find(|workspace| is_migrated(workspace.state()))?;
    let root = analysis.stack.root(&site.root)?;
    let is_legacy = analysis.stack[root.module]
        .files
        .iter()
        .all(|file| file.legacy.is_some());
    let message = format!(
        "This checkout is stale: its files are for 0.11, but the state of {} has already been migrated to {}.",
        backend::describe(&site.root, &workspace.name),
        workspace.state().release()
    );
    let remedy = format!(
        "Fetch the migrated files, as with `git pull`. If nobody has them, add --allow {STALE_CHECKOUT}."
    );
    is_legacy.then(|| Obstacle::new(Some(STALE_CHECKOUT), message, remedy))
}

/// 0.11's `state rm` writes a remote format 4 state back without its resources.
fn emptied_state(site: &Site) -> Result<Option<Obstacle>, Error> {
    let is_empty =
        |state: &State| state.addresses().next().is_none() && state.release() > Release::V0_11;
    for workspace in site
        .workspaces
        .iter()
        .filter(|workspace| is_empty(workspace.state()))
    {
        let Some(entry) = Entry::last_standing(&site.root)? else {
            break;
        };
        let pushed = entry.writes()?.states;
        let mut own = pushed
            .iter()
            .filter(|write| write.after.lineage() == workspace.state().lineage());
        if own.any(|write| write.after.addresses().next().is_some()) {
            let place = backend::describe(&site.root, &workspace.name);
            let message =
                format!("The state of {place} has lost all its resources since the commit.");
            let remedy = format!(
                "0.11's `state rm` does that to a newer state, and `tfuplift undo` brings them back. \
                 If they were destroyed on purpose, add --allow {EMPTIED_STATE}."
            );
            return Ok(Some(Obstacle::new(Some(EMPTIED_STATE), message, remedy)));
        }
    }
    Ok(None)
}

/// After the commit only the target may use the state, so it has to reach it.
fn closed_backend(analysis: &Analysis, site: &Site) -> Option<Obstacle> {
    let why = site.refusals.get(&analysis.target)?;
    let remedy = "Change the backend's settings to ones that both releases accept, and run `init` with today's Terraform.";
    Some(Obstacle::new(
        None,
        why.split_whitespace().collect::<Vec<_>>().join(" "),
        remedy,
    ))
}

/// A workspace that was planned without the file that bears its name was not planned as it is applied.
fn unused_variables(site: &Site, root: &Root) -> Vec<Obstacle> {
    let mut obstacles = Vec::new();
    for workspace in site
        .workspaces
        .iter()
        .filter(|workspace| workspace.is_in_use())
    {
        let name = &workspace.name;
        let is_given = |loading: &Loading| matches!(loading, Loading::Named { workspace: Some(own) } if own == name);
        let namesakes = root
            .variable_files
            .iter()
            .filter(|file| file.source.name() == format!("{name}.tfvars"));
        let mut unused = namesakes.filter(|file| file.loading == Loading::Unnamed);
        if let Some(file) = unused.next()
            && !root
                .variable_files
                .iter()
                .any(|file| is_given(&file.loading))
        {
            let file = disk::relative(&site.root, &file.source.path);
            let message = format!(
                "The workspace {name} was planned without {}.",
                file.display()
            );
            let option = shell_words(["--var-file", &format!("{name}={}", file.display())]);
            let remedy = format!(
                "If the file is for that workspace, add {option}. If not, add --allow {UNUSED_VARIABLES}."
            );
            obstacles.push(Obstacle::new(Some(UNUSED_VARIABLES), message, remedy));
        }
    }
    obstacles
}

fn renamed_outputs(analysis: &Analysis) -> Vec<Obstacle> {
    let mut obstacles = Vec::new();
    for (site, root) in analysis.sites.iter().zip(&analysis.stack.roots) {
        let renames = analysis.proposal.renames.iter();
        for rename in renames
            .filter(|rename| rename.kind == RenameKind::Output && rename.module == root.module)
        {
            for place in analysis.readers().of(site, &rename.old) {
                let (old, new) = (&rename.old, &rename.new);
                let message = format!(
                    "{place} reads the output {old}, which becomes {new} with the next apply of its stack."
                );
                let remedy = format!(
                    "Add --allow {RENAMED_OUTPUT}, and change that reader to the new name right after that apply."
                );
                obstacles.push(Obstacle::new(Some(RENAMED_OUTPUT), message, remedy));
            }
        }
    }
    obstacles
}

/// Whether the target rejects files that still have this move's old address.
pub fn fails_in_old_files(listed: &Move) -> bool {
    match (
        listed.cause,
        listed.from.parse::<ModulePath>(),
        listed.from.parse::<Address>(),
    ) {
        (Cause::Unloadable, ..) => false,
        (Cause::KindChanged, ..) => true,
        (_, Ok(module), _) => !module.names().all(is_identifier),
        (_, _, Ok(address)) => !is_identifier(&address.name),
        // A provider's alias.
        _ => true,
    }
}

/// Nothing keeps the target from planning old files that it accepts against a shared state whose addresses moved.
pub fn other_checkouts(analysis: &Analysis, workspaces: &[DeploymentReport]) -> Option<Obstacle> {
    let is_exposed = |workspace: &&DeploymentReport| {
        let moves = || {
            workspace
                .moves
                .iter()
                .filter(|listed| listed.cause != Cause::Unloadable)
        };
        let old_files_fail = moves().any(fails_in_old_files);
        // No later release reads what kOps wrote for 0.11.
        let is_from_kops = analysis
            .stack
            .root(&workspace.stack)
            .is_some_and(|root| analysis.is_from_kops(root));
        workspace.backend != "local" && moves().next().is_some() && !old_files_fail && !is_from_kops
    };
    let message = format!(
        "Addresses move in the shared state of {}, and {} may still accept the files with the old names. A checkout \
         that has those would plan to destroy what was moved.",
        workspaces.iter().find(is_exposed)?.place(),
        analysis.target
    );
    let remedy = format!(
        "Stop every checkout and CI job until it has the new files, and add --allow {OTHER_CHECKOUTS}."
    );
    Some(Obstacle::new(Some(OTHER_CHECKOUTS), message, remedy))
}
