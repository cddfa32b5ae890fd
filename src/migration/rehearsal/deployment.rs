//! Rehearses one deployment, and reports on it.

use std::collections::HashMap;
use std::sync::Arc;

use super::assess::{self, Migrated};
use super::baseline::Baseline;
use super::mirror::Stamp;
use super::moved_state::MovedState;
use super::plans::{self, MigratedPlan};
use super::route::route;
use super::scope::DeploymentScope;
use super::upstream;
use crate::migration::analysis::{Access, Part, Toolchain, analyse};
use crate::migration::results::{DataResource, DeploymentReport, Outcome};
use crate::migration::threads::joined;
use crate::migration::{Error, Extent, Options, exactly};
use crate::plan::{self, FilesAuthor};
use crate::propose::moves::safe_for_state_mv;
use crate::state::{Mode, Object};
use crate::terraform::Binary;
use crate::version::Release;

#[derive(Clone)]
pub struct DeploymentResult {
    pub report: DeploymentReport,
    /// `None` if the migrated plan failed.
    pub migrated: Option<Migrated>,
    pub stamps: Vec<Stamp>,
    /// What today's plan was made with.
    pub today: Option<Toolchain>,
}

pub fn rehearse_deployment(
    scope: &DeploymentScope,
    baseline: &Baseline,
    target: &Toolchain,
) -> Result<DeploymentResult, Error> {
    let (deployment, secrets) = (scope.deployment, &scope.context.secrets);
    let (today, attempt) = std::thread::scope(|threads| {
        let today = baseline.to_plan().map(|(toolchain, candidates)| {
            threads.spawn(|| plans::today(scope, toolchain, candidates))
        });
        let attempt = plans::migrated(scope, target);
        (today.and_then(joined), attempt)
    });

    let (assessment, migrated, hints, stamps) = match attempt {
        Ok(MigratedPlan {
            moved,
            planned,
            hints,
        }) => {
            let today = match &today {
                Some(Ok(planned)) => Some(Arc::new(planned.real().clone())),
                _ => None,
            };
            let author = files_author(baseline, &moved);
            let migrated = Migrated {
                moved,
                today,
                author,
            };
            let assessment = assess::assess_migrated(scope, &migrated, &planned);
            (Ok(assessment), Some(migrated), hints, planned.stamps)
        }
        Err(error) => (Err(error), None, Vec::new(), Vec::new()),
    };
    let mut outcome = Outcome::of(assessment, secrets)?;
    if let Outcome::Failed(failure) = &mut outcome {
        failure.hop = failing_hop(scope)?;
        if let Some(hint) = upstream::hint(scope) {
            failure.message = format!("{}\n{hint}", failure.message);
        }
    }
    let mut report = DeploymentReport::new(&deployment.id, &scope.stack.backend_kind, outcome);
    report.moves = deployment.moves.listed.clone();
    report.hints = hints;
    if let Some(today) = today {
        let assessment = today.map(|planned| assess::assess_today(scope, &planned));
        report.today = Some(Outcome::of(assessment, secrets)?);
    }
    if let Some(Migrated { moved, .. }) = &migrated {
        report.edits = moved.log.edits();
        let (before, after) = (deployment.state(), &moved.state);
        let differs = before.content_fingerprint() != after.content_fingerprint()
            || !report.edits.is_empty() && before.fingerprint() != after.fingerprint();
        report.is_pushed = scope.analysis.options.extent == Extent::FilesAndStates
            && deployment.is_in_use()
            && differs;
        report.is_irreversible =
            report.is_pushed && !deployment.can_be_undone(target.terraform.release);
        report.moves = moved.moves.listed.clone();
        report.state_mv = safe_for_state_mv(deployment.state(), &moved.moves.moves);
        report.data = data_resources(scope, moved);
    }
    let today = baseline.to_plan().map(|(toolchain, _)| toolchain.clone());
    Ok(DeploymentResult {
        report,
        migrated,
        stamps,
        today,
    })
}

/// What the target would plan if only the files changed.
pub fn rehearse_without_moves(
    scope: &DeploymentScope,
    target: &Toolchain,
    migrated: Option<&Migrated>,
) -> Result<Outcome, Error> {
    let (moves, author) = match migrated {
        Some(migrated) => (&migrated.moved.moves.moves, migrated.author),
        None => (&scope.deployment.moves.moves, FilesAuthor::Unknown),
    };
    let assessment = plans::without_moves(scope, target).map(|(unmoved, planned)| {
        assess::assess_without_moves(scope, &unmoved.state, &planned, moves, author)
    });
    Outcome::of(assessment, &scope.context.secrets)
}

fn files_author(baseline: &Baseline, moved: &MovedState) -> FilesAuthor {
    match baseline {
        Baseline::Unchanged if moved.moves.listed.is_empty() => FilesAuthor::Untouched,
        Baseline::Known { .. } => FilesAuthor::Rewritten,
        Baseline::Unchanged | Baseline::Missing => FilesAuthor::Unknown,
    }
}

/// The first hop whose release cannot plan the stack. Hops whose binary is not installed are not told apart.
fn failing_hop(scope: &DeploymentScope) -> Result<Option<(Release, Release)>, Error> {
    let hops = route(scope.analysis);
    let [first, .., last] = &hops[..] else {
        return Ok(None);
    };
    if scope.deployment.part == Part::LeftBehind {
        return Ok(None);
    }
    let mut from = first.from;
    for hop in hops.iter().filter(|hop| hop.to != last.to) {
        let Some(binary) = scope.binaries.find(hop.to) else {
            continue;
        };
        match plan_for_other_target(scope, binary) {
            Ok(()) => from = hop.to,
            Err(Error::Interrupted) => return Err(Error::Interrupted),
            Err(_) => return Ok(Some((from, hop.to))),
        }
    }
    Ok(Some((from, last.to)))
}

fn plan_for_other_target(scope: &DeploymentScope, target: &Binary) -> Result<(), Error> {
    let options = Options {
        target: Some(target.release),
        upgrades: Default::default(),
        only: only_with_upstream(scope),
        ..scope.analysis.options.clone()
    };
    let analysis = analyse(&options, Access::Everything(scope.binaries), scope.context)?;
    for other in DeploymentScope::all(&analysis, scope.binaries, scope.context) {
        if other.deployment.id == scope.deployment.id {
            plans::migrated(
                &other,
                &analysis.providers.toolchain(&scope.root.dir, target),
            )?;
        }
    }
    Ok(())
}

/// Chooses the deployment and those that it reads, so that no other state is pulled again.
fn only_with_upstream(scope: &DeploymentScope) -> Vec<String> {
    let upstream = upstream::moved(scope)
        .into_iter()
        .map(|(_, upstream)| upstream);
    upstream
        .chain([scope.deployment])
        .map(|one| exactly(&one.id))
        .collect()
}

fn data_resources(scope: &DeploymentScope, moved: &MovedState) -> Vec<DataResource> {
    let holds = |object: &Object| {
        if object.address.mode != Mode::Managed || object.deposed {
            return None;
        }
        plan::holds(&object.address.type_name, &scope.analysis.options.protected)
    };
    let masked_id = |object: &Object| Some(scope.context.secrets.mask(&object.id()?).into_owned());
    let mut new_ids = HashMap::new();
    for object in moved
        .state
        .objects()
        .filter(|object| holds(object).is_some())
    {
        new_ids.insert(object.address, masked_id(&object));
    }
    let mut resources = Vec::new();
    for object in scope.deployment.state().objects() {
        let Some(noun) = holds(&object) else { continue };
        let new_address = moved.destination(object.address);
        resources.push(DataResource {
            holds: noun.to_owned(),
            address: object.address.clone(),
            id: masked_id(&object),
            new_id: new_ids.get(&new_address).cloned().flatten(),
            new_address,
        });
    }
    resources
}
