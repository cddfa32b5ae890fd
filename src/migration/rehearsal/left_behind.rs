//! What keeps the new files from harming a state that does not move with them.

use super::guard;
use crate::config::Root;
use crate::migration::DeploymentId;
use crate::migration::analysis::{Analysis, Deployment, Part, ProposedModules, Stack};
use crate::migration::obstacles::unused_variables;
use crate::migration::results::{DeploymentReport, Obstacle, ObstacleName, Outcome, Protection};
use crate::plan::{ChangeCause, Row, Verdict};
use crate::propose::moves::Move;
use crate::propose::providers::lowest;
use crate::state::{Mode, ProviderRef};
use crate::version::Release;

/// The deployments that were not chosen, but whose stacks the commit changes.
#[derive(Default)]
pub struct LeftBehind<'a> {
    pub protected: Vec<(&'a DeploymentId, Protection)>,
    /// Only a plan can show that these are not harmed.
    pub to_plan: Vec<&'a Deployment>,
    pub obstacles: Vec<Obstacle>,
}

impl<'a> LeftBehind<'a> {
    pub fn of(analysis: &'a Analysis) -> Self {
        let (mut left, modules) = (Self::default(), analysis.proposed_modules());
        for (stack, root) in analysis.stacks_with_roots() {
            if guard::holds_off_others(analysis, stack) {
                let ids = stack.ids(Part::LeftBehind);
                left.protected.extend(ids.map(|id| (id, Protection::Guard)));
            } else if stack.is_ahead_of_a_state(analysis.target) || analysis.options.from.is_some()
            {
                left.add_unguarded(analysis, &modules, stack, root);
            }
        }
        left
    }

    fn add_unguarded(
        &mut self,
        analysis: &Analysis,
        modules: &ProposedModules,
        stack: &'a Stack,
        root: &Root,
    ) {
        for unread in stack
            .unread
            .iter()
            .filter(|one| one.part == Part::LeftBehind)
        {
            self.obstacles.push(not_read(&unread.id));
            self.protected.push((&unread.id, Protection::Unknown));
        }
        for deployment in &stack.deployments {
            let is_done = !stack.gets_new_files() && deployment.has_moved(analysis.target);
            if deployment.part == Part::Chosen || !deployment.is_in_use() || is_done {
                continue;
            }
            if is_refused(analysis.target, deployment) && shuts_out_0_13(modules, root, deployment)
            {
                self.protected.push((&deployment.id, Protection::Refused));
            } else if let Some(listed) = deployment.moves.listed.first() {
                self.obstacles
                    .push(harmed(&deployment.id, &has_old_name(listed)));
            } else {
                self.obstacles.extend(unused_variables(deployment, root));
                self.to_plan.push(deployment);
            }
        }
    }

    /// Judges one of [`Self::to_plan`] by its rehearsal.
    pub fn add_planned(&mut self, id: &'a DeploymentId, report: &DeploymentReport) {
        let rows = report.migrated.rows().iter();
        let (pending, caused): (Vec<_>, Vec<_>) = rows
            .filter(|row| row.risk != Verdict::Safe)
            .partition(|row| row.cause == ChangeCause::AlreadyPlanned);
        let why = if let Outcome::Failed(failure) = &report.migrated {
            let reason = failure
                .message
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ");
            format!("its plan with the new files failed ({reason})")
        } else if let Some(listed) = report.moves.first() {
            has_old_name(listed)
        } else if let Some(edit) = report.needed_edit() {
            format!(
                "its state has to follow the new files and providers, or they would change {}",
                edit.subject
            )
        } else if caused.iter().any(|row| row.is_among_the_missing()) {
            "most of its objects were not found, so check its account, region and credentials"
                .to_owned()
        } else if let Some(row) = caused.first() {
            format!("the new files would {} {}", row.action, row.subject)
        } else {
            self.obstacles
                .extend(pending.first().map(|row| already_changing(id, row)));
            self.protected.push((id, Protection::Planned));
            return;
        };
        self.obstacles.push(harmed(id, &why));
    }
}

/// From 0.14 on, `init` refuses a state that names a provider without its registry.
fn is_refused(target: Release, deployment: &Deployment) -> bool {
    let mut entries = deployment.state().addresses();
    target > Release::V0_13
        && entries.any(|(address, provider)| {
            address.mode == Mode::Managed
                && ProviderRef::parse(provider, &address.type_name)
                    .source()
                    .is_none()
        })
}

/// Whether the root's new `required_version` keeps out the releases that would accept such a state.
fn shuts_out_0_13(modules: &ProposedModules, root: &Root, deployment: &Deployment) -> bool {
    let files = modules.files(root.module).iter();
    let files = files.filter(|file| deployment.entry().has_file(&file.source.path));
    let blocks = files.flat_map(|file| file.body.blocks("terraform"));
    let mut constraints = blocks
        .filter_map(|block| block.body.get("required_version")?.as_text())
        .peekable();
    // An override file replaces the others' constraint, so each has to do it.
    constraints.peek().is_some()
        && constraints.all(|text| {
            let oldest = text.parse().ok().and_then(|range| lowest(&range));
            oldest.is_some_and(|version| Release::of(&version) > Release::V0_13)
        })
}

fn has_old_name(listed: &Move) -> String {
    let old = listed.moved.old_text();
    format!("its state has {old}, which has another name in the new files")
}

fn harmed(id: &DeploymentId, why: &str) -> Obstacle {
    Obstacle::unacceptable(
        format!("{id} cannot be left behind: {why}."),
        "Nothing would keep Terraform from applying that, so choose those deployments too. From 0.11 you can also go \
         straight to 1.x, which refuses a state that has not moved: choose that target, such as with --to 1.15.",
    )
}

/// A plan that was made with the wrong variables looks just like this, and shows nothing about the new files.
fn already_changing(id: &DeploymentId, row: &Row) -> Obstacle {
    let name = ObstacleName::PendingChange;
    let message = format!(
        "{id} is left behind, and its plans with the old and the new files both would {} {}.",
        row.action, row.subject
    );
    let remedy = format!(
        "Check that it was planned with its usual variables. If that change is really pending, add --allow {name}."
    );
    Obstacle::acceptable(name, message, remedy)
}

fn not_read(id: &DeploymentId) -> Obstacle {
    let name = ObstacleName::UnreadState;
    Obstacle::acceptable(
        name.clone(),
        format!(
            "{id} uses the new files too, and its state could not be read, so nothing shows that they cannot harm it."
        ),
        format!(
            "`tfuplift status` gives the reason. If nobody will plan it with the new files before it is migrated, add --allow {name}."
        ),
    )
}
