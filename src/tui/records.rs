//! Reads what the screens show of the journal and of the states' places. It is for workers.

use std::collections::HashSet;

use super::work::{Records, Role, Sites};
use crate::migration::history::History;
use crate::migration::{self, Analysis, DeploymentId, RehearsalReport};

/// A damaged record counts as none: the command that needs it says what is wrong.
pub fn records(analysis: &Analysis, role: Role) -> Records {
    let subject = analysis.options.subject();
    let chosen = analysis.order();
    // The estate's last commit may be of other stacks than those of a part.
    let folder = match (role, chosen.first()) {
        (Role::Part, Some(first)) => &first.stack,
        _ => subject,
    };
    let entries: HashSet<_> = chosen.iter().map(|id| &id.entry).collect();
    let is_of_these = |report: &RehearsalReport| {
        let mut ids = report.deployments.iter().map(|one| &one.id);
        role != Role::Part || ids.any(|id| entries.contains(&id.entry))
    };
    let standing = folder
        .canonicalize()
        .ok()
        .and_then(|folder| migration::standing_report(&folder).ok()?);
    let mut records = Records {
        undoable: migration::undoable(subject).ok(),
        changed_since_commit: analysis.changed_since_commit().ok().flatten(),
        ..Records::default()
    };
    if let Some(commit) = standing.filter(is_of_these) {
        records.add_losses_of(&commit);
        records.migration = Some(commit.into());
    }
    // The deployments may have been committed one by one.
    let history = History::of(&analysis.options);
    for commit in history.iter().flat_map(History::standing) {
        if let Some(report) = &commit.report {
            records.add_losses_of(report);
        }
        if let Some(verification) = &commit.verification {
            records.renew_losses(verification);
        }
    }
    // Until the workspaces have been listed, one id stands for all those of an entry.
    let is_chosen =
        |id: &DeploymentId| chosen.contains(&id) || analysis.deployments().next().is_none();
    // Many stacks can share one large record.
    let mut read = HashSet::new();
    for stack in &analysis.stacks {
        if !read.contains(&stack.dir)
            && let Ok(Some(mut found)) = migration::latest_verification(&stack.dir)
        {
            let is_open = |id: &DeploymentId| {
                entries.contains(&id.entry) && (role != Role::Part || is_chosen(id))
            };
            found.deployments.retain(|one| is_open(&one.id));
            found.left_out.retain(is_open);
            read.extend(found.deployments.iter().map(|one| one.id.stack.clone()));
            if !found.deployments.is_empty() {
                records.add_verification(found);
            }
        }
    }
    records
}

/// Of the chosen deployments. An empty workspace is left out if there is any state.
pub fn sites(analysis: &Analysis) -> Sites {
    let mut sites = Sites::new();
    for id in analysis.order() {
        let (Some(stack), Some(deployment)) = (analysis.stack(&id.stack), analysis.deployment(id))
        else {
            continue;
        };
        let mut site = deployment.site().clone();
        // Many stacks have a file of the same name.
        if stack.backend_kind.is_local() && id.stack != analysis.home {
            let file = migration::relative(&analysis.home, &id.stack.join(&site.place));
            site.place = file.to_string_lossy().into_owned();
        }
        sites.insert(id.clone(), site);
    }
    if sites.values().any(|site| site.serial.is_some()) {
        sites.retain(|_, site| site.serial.is_some());
    }
    sites
}
