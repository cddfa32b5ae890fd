//! Rehearses every deployment of every stack side by side, and puts the report together.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;

use super::assess::Migrated;
use super::deployment::{rehearse_deployment, rehearse_without_moves};
use super::mirror::Stamp;
use super::moved_state::StoredAddresses;
use super::repeat::repeat_command;
use super::route::route;
use super::scope::DeploymentScope;
use super::{advice, earlier};
use crate::migration::analysis::{Analysis, Toolchain};
use crate::migration::journal::standing_report;
use crate::migration::obstacles::StateChecks;
use crate::migration::results::{
    Accepted, DeploymentReport, Obstacle, Outcome, ProviderUse, RehearsalReport, Renamed, Status,
};
use crate::migration::threads::{joined, side_by_side};
use crate::migration::{Binaries, Context, DeploymentId, Error, disk, obstacles};
use crate::plan::Verdict;
use crate::state::Address;
use crate::version::Release;

#[derive(Clone)]
pub struct Rehearsal {
    pub report: RehearsalReport,
    pub analysis: Arc<Analysis>,
    pub(in crate::migration) binaries: Binaries,
    pub(in crate::migration) target: Toolchain,
    /// The deployments whose migrated plan could be made.
    pub(in crate::migration) migrated: BTreeMap<DeploymentId, Migrated>,
    stamps: Vec<Stamp>,
}

/// Plans today's stacks and the migrated ones.
pub fn rehearse(
    analysis: Arc<Analysis>,
    binaries: &Binaries,
    context: &Context,
) -> Result<Rehearsal, Error> {
    for release in analysis.needed_releases() {
        binaries.pusher(release)?;
    }
    let target = analysis
        .providers
        .toolchain(&analysis.home, binaries.need(analysis.target)?);
    if analysis.target == Release::Tofu
        && context.runner.environment().get("TF_ENCRYPTION").is_some()
    {
        return Err(Error::Encrypts);
    }
    let (results, (state_checks, of_files)) = std::thread::scope(|threads| {
        let checks = threads.spawn(|| {
            (
                StateChecks::prepare(&analysis),
                obstacles::of_files(&analysis, &context.secrets),
            )
        });
        let scopes = DeploymentScope::all(&analysis, binaries, context);
        let results = side_by_side(&scopes, |scope| rehearse_deployment(scope, &target));
        (results, joined(checks))
    });
    let (mut deployments, mut migrated) = (Vec::new(), BTreeMap::new());
    let (mut stamps, mut today) = (Vec::new(), None);
    for result in results? {
        let result = result?;
        if let Some(done) = result.migrated {
            migrated.insert(result.report.id.clone(), done);
        }
        deployments.push(result.report);
        stamps.extend(result.stamps);
        today = today.or(result.today);
    }
    let mut obstacles = state_checks.obstacles(&deployments)?;
    obstacles.extend(of_files);
    tell_risks_apart(&mut deployments);
    let mut report = report(&analysis, today, &target, deployments, obstacles, context);
    if report.files.is_empty()
        && let Ok(Some(done)) = standing_report(&analysis.home)
    {
        earlier::inherit(&mut report, &done);
    }
    Ok(Rehearsal {
        report,
        analysis,
        binaries: binaries.clone(),
        target,
        migrated,
        stamps,
    })
}

impl Rehearsal {
    /// For each deployment, what the target would plan if only the files changed.
    pub fn plan_without_moves(
        &self,
        context: &Context,
    ) -> Result<BTreeMap<DeploymentId, Outcome>, Error> {
        let plan = |scope: &DeploymentScope| {
            let id = &scope.deployment.id;
            Ok((
                id.clone(),
                rehearse_without_moves(scope, &self.target, self.migrated.get(id))?,
            ))
        };
        side_by_side(
            &DeploymentScope::all(&self.analysis, &self.binaries, context),
            plan,
        )?
        .into_iter()
        .collect()
    }

    /// The address that an instance of a deployment's migrated plan has in the stored state.
    pub fn stored_address(&self, id: &DeploymentId, planned: &Address) -> Address {
        match (self.analysis.deployment(id), self.migrated.get(id)) {
            (Some(deployment), Some(migrated)) => {
                StoredAddresses::new(deployment.state(), &migrated.moved.moves.moves).of(planned)
            }
            _ => planned.clone(),
        }
    }

    /// A file that is no longer as it was rehearsed.
    pub fn changed_file(&self) -> Result<Option<PathBuf>, Error> {
        if let Some(path) = self.analysis.changed_file()? {
            return Ok(Some(path));
        }
        let stale = self.stamps.iter().find(|stamp| !stamp.is_current());
        Ok(stale.map(|stamp| stamp.path.clone()))
    }
}

fn report(
    analysis: &Analysis,
    today: Option<Toolchain>,
    target: &Toolchain,
    deployments: Vec<DeploymentReport>,
    obstacles: Vec<Obstacle>,
    context: &Context,
) -> RehearsalReport {
    let proposal = &analysis.proposal;
    let needs_no_push = |deployment: &DeploymentReport| {
        !deployment.is_pushed && deployment.migrated.assessment().is_some()
    };
    let is_done = proposal.files.is_empty() && deployments.iter().all(needs_no_push);
    let renames = proposal.renames.iter().map(|rename| Renamed {
        key: rename.key.clone(),
        new: rename.new.clone(),
        why: rename.why.into(),
    });
    RehearsalReport {
        at: Timestamp::now(),
        status: if is_done {
            Status::NothingToDo
        } else {
            Status::Rehearsed
        },
        providers: provider_uses(today.as_ref(), target),
        today: today.map(|toolchain| toolchain.terraform),
        target: target.terraform.clone(),
        refresh: analysis.options.refresh,
        route: route(analysis),
        renames: renames.collect(),
        files: proposal
            .files
            .iter()
            .map(|file| disk::relative(&analysis.home, &file.path))
            .collect(),
        obstacles,
        accepted: Accepted::default(),
        command: repeat_command(analysis, &context.secrets),
        cautions: advice::cautions(analysis, &deployments),
        next_steps: advice::next_steps(analysis, &target.terraform, &deployments),
        deployments,
    }
}

fn provider_uses(today: Option<&Toolchain>, target: &Toolchain) -> Vec<ProviderUse> {
    // A later release plans today's files with the target's providers, which says nothing about today's.
    let today = today.filter(|toolchain| toolchain.terraform.release == Release::V0_11);
    let mut uses = Vec::new();
    for (name, pick) in &target.providers {
        uses.push(ProviderUse {
            name: name.clone(),
            today: today.and_then(|toolchain| toolchain.providers.get(name)?.version().cloned()),
            target: pick.version().cloned(),
        });
    }
    uses
}

/// Gives rows at risk that share an address a name each, so that giving up one does not give up the others.
fn tell_risks_apart(deployments: &mut [DeploymentReport]) {
    let mut by_address = HashMap::new();
    for deployment in deployments {
        let Outcome::Planned(assessment) = &mut deployment.migrated else {
            continue;
        };
        for row in assessment
            .rows
            .iter_mut()
            .filter(|row| row.risk == Verdict::DataAtRisk)
        {
            let sharing: &mut Vec<_> = by_address.entry(row.subject.clone()).or_default();
            sharing.push((&deployment.id, row));
        }
    }
    for sharing in by_address.into_values().filter(|sharing| sharing.len() > 1) {
        let mut uses: HashMap<String, usize> = HashMap::new();
        for (id, row) in sharing {
            let deposed = if row.deposed { "/deposed" } else { "" };
            let name = id.qualify(&row.subject) + deposed;
            let count = uses.entry(name.clone()).or_default();
            *count += 1;
            row.accept_as = if *count == 1 {
                name
            } else {
                format!("{name}/{count}")
            };
        }
    }
}
