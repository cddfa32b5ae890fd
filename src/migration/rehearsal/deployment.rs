//! Rehearses one deployment, and reports on it.

use std::collections::HashMap;
use std::sync::Arc;

use super::assess::{self, Migrated};
use super::baseline::Baseline;
use super::causes::Causes;
use super::mirror::Stamp;
use super::moved_state::{MovedState, StoredAddresses};
use super::plans::{self, MigratedPlan};
use super::route::route;
use super::scope::DeploymentScope;
use super::{cited, on_disk, unplanned, upstream};
use crate::migration::analysis::{Access, Part, Toolchain, analyse};
use crate::migration::results::{Caution, DataResource, DeploymentReport, Outcome};
use crate::migration::threads::joined;
use crate::migration::{Error, Extent, Options, exactly};
use crate::plan::{self, FilesAuthor, Row};
use crate::propose::moves::safe_for_state_mv;
use crate::state::{Address, Mode, Object};
use crate::terraform::Binary;
use crate::version::Release;

/// Stands before a finding that is shown with a failure or a row.
const POSSIBLE_CAUSE: &str = "A possible cause is at";
/// Findings are looked up for this many rows. A plan with more has a cause that they share.
const MOST_EXPLAINED: usize = 200;

#[derive(Clone)]
pub struct DeploymentResult {
    pub report: DeploymentReport,
    /// `None` if the migrated plan failed.
    pub migrated: Option<Migrated>,
    pub stamps: Vec<Stamp>,
    /// What today's plan was made with.
    pub today: Option<Toolchain>,
    /// The instance of each argument of a provisioner or connection that has a new text and could not be compared.
    pub uncompared: Vec<Address>,
}

impl DeploymentResult {
    pub fn caution(&self) -> Option<Caution> {
        (!self.uncompared.is_empty())
            .then(|| Caution::Uncompared(self.report.id.clone(), self.uncompared.clone()))
    }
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

    let (mut pending_outputs, mut uncompared) = (Vec::new(), Vec::new());
    let (outcome, migrated, hints, stamps) = match attempt {
        Ok(MigratedPlan {
            moved,
            planned,
            hints,
        }) => {
            let mut migrated = Migrated {
                author: files_author(baseline, &moved),
                moved,
                today: None,
                unplanned: Vec::new(),
            };
            let made_today = match (&today, baseline.to_plan()) {
                (Some(Ok(today)), Some((toolchain, _))) => Some((today, toolchain)),
                _ => None,
            };
            migrated.today = made_today.map(|(today, _)| Arc::new(today.real().clone()));
            let found =
                unplanned::compare_with_today(scope, &migrated, made_today, (&planned, target))?;
            (migrated.unplanned, uncompared) = (found.rows, found.uncompared);
            let mut assessment = assess::assess_migrated(scope, &migrated, &planned);
            add_causes(scope, &migrated.moved, &mut assessment.rows);
            pending_outputs = on_disk::unlisted_outputs(
                scope,
                planned.real(),
                &migrated.moved.state,
                &assessment.rows,
            );
            (
                Outcome::Planned(assessment),
                Some(migrated),
                hints,
                planned.stamps,
            )
        }
        Err(error) => (failed(scope, error)?, None, Vec::new(), Vec::new()),
    };
    let mut report = DeploymentReport::new(&deployment.id, &scope.stack.backend_kind, outcome);
    report.site = deployment.site().clone();
    report.lineage = deployment.snapshot.lineage();
    report.pending_outputs = pending_outputs;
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
        uncompared,
    })
}

/// The failure of the migrated plan, at the operator's line and with all that may explain it.
fn failed(scope: &DeploymentScope, mut error: Error) -> Result<Outcome, Error> {
    let secrets = &scope.context.secrets;
    let mut lines = Vec::new();
    if let Error::Terraform { failure, .. } = &mut error
        && let Some(place) = cited::in_failure(scope.analysis, &scope.root.dir, failure)
    {
        let excerpt = secrets.mask(place.excerpt().trim_start());
        lines.push(format!("{}: {excerpt}", scope.analysis.shown_line(&place)));
        let causes = Causes::of(scope).map(|causes| causes.at(&place));
        lines.extend(
            causes
                .into_iter()
                .flatten()
                .map(|cause| format!("{POSSIBLE_CAUSE} {cause}")),
        );
    }
    lines.extend(upstream::hint(scope));
    let mut outcome = Outcome::of(Err(error), secrets)?;
    if let Outcome::Failed(failure) = &mut outcome {
        failure.hop = failing_hop(scope)?;
        for line in lines {
            failure.message = format!("{}\n{line}", failure.message);
        }
    }
    Ok(outcome)
}

/// Adds to each row that the migration may cause the findings on what declares it.
fn add_causes(scope: &DeploymentScope, moved: &MovedState, rows: &mut [Row]) {
    if rows.iter().any(Causes::may_explain)
        && let Some(causes) = Causes::of(scope)
    {
        let stored = StoredAddresses::new(scope.deployment.state(), &moved.moves.moves);
        let explained = rows.iter_mut().filter(|row| Causes::may_explain(row));
        for row in explained.take(MOST_EXPLAINED) {
            for cause in causes.of_row(row, |address| stored.of(address)) {
                row.why += &format!(" {POSSIBLE_CAUSE} {cause}");
            }
        }
    }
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
    let mut assessment = plans::without_moves(scope, target).map(|(unmoved, planned)| {
        assess::assess_without_moves(scope, &unmoved.state, &planned, moves, author)
    });
    if let Err(Error::Terraform { failure, .. }) = &mut assessment {
        cited::in_failure(scope.analysis, &scope.root.dir, failure);
    }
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
