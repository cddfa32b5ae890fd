//! Puts the report of a rehearsal together.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;

use super::advice::{self, Remaining};
use super::deployment::DeploymentResult;
use super::repeat::repeat_command;
use super::route::route;
use crate::migration::analysis::Analysis;
use crate::migration::journal::FileWrite;
use crate::migration::results::{
    Accepted, DeploymentReport, GitRevision, Obstacle, Outcome, ProviderUse, RehearsalReport,
    Renamed, Status,
};
use crate::migration::{Context, disk};
use crate::plan::Verdict;
use crate::propose::providers::Pick;
use crate::terraform::Binary;
use crate::version::Release;

/// What a rehearsal has found.
pub struct Summary<'a> {
    pub analysis: &'a Analysis,
    pub target: &'a Binary,
    pub results: &'a [DeploymentResult],
    pub deployments: Vec<DeploymentReport>,
    pub obstacles: Vec<Obstacle>,
    pub guards: &'a [FileWrite],
    pub remaining: Remaining<'a>,
}

impl Summary<'_> {
    pub fn report(self, context: &Context) -> RehearsalReport {
        let Self {
            analysis,
            target,
            mut deployments,
            ..
        } = self;
        tell_risks_apart(&mut deployments);
        let proposal = &analysis.proposal;
        let changed = proposal.files.iter().map(|file| &file.path);
        let paths = changed.chain(self.guards.iter().map(|guard| &guard.path));
        let files: Vec<_> = paths
            .map(|path| disk::relative(&analysis.home, path))
            .collect();
        let needs_no_push = |deployment: &DeploymentReport| {
            !deployment.is_pushed && deployment.migrated.assessment().is_some()
        };
        let is_done = files.is_empty() && deployments.iter().all(needs_no_push);
        let renames = proposal.renames.iter().map(|rename| Renamed {
            key: rename.key.clone(),
            new: rename.new.clone(),
            why: rename.why.into(),
        });
        let renames: Vec<Renamed> = renames.collect();
        let command = repeat_command(analysis, &context.secrets);
        let verify = advice::verify_step(analysis, &command, &renames);
        let today = self
            .results
            .iter()
            .filter_map(|result| result.today.as_ref());
        let mut cautions =
            advice::cautions(analysis, &deployments, &self.remaining, &context.secrets);
        cautions.extend(self.results.iter().filter_map(DeploymentResult::caution));
        RehearsalReport {
            at: Timestamp::now(),
            status: if is_done {
                Status::NothingToDo
            } else {
                Status::Rehearsed
            },
            estate: analysis
                .options
                .estate
                .as_ref()
                .map(|estate| estate.root.clone()),
            git: GitRevision::around(&analysis.home, &context.runner),
            providers: provider_uses(analysis, self.results),
            today: today
                .map(|toolchain| &toolchain.terraform)
                .min_by_key(|binary| binary.release)
                .cloned(),
            target: target.clone(),
            refresh: analysis.options.refresh,
            route: route(analysis),
            renames,
            files,
            obstacles: self.obstacles,
            accepted: Accepted::default(),
            command,
            cautions,
            next_steps: advice::next_steps(analysis, target, &deployments, &self.remaining, verify),
            deployments,
        }
    }
}

/// Each pair of versions that a deployment has for a provider.
fn provider_uses(analysis: &Analysis, results: &[DeploymentResult]) -> Vec<ProviderUse> {
    let mut uses = BTreeSet::new();
    for result in results {
        let on_0_11 = result
            .today
            .as_ref()
            .is_some_and(|today| today.terraform.release == Release::V0_11);
        let providers = analysis
            .providers
            .choices
            .of_stack(&result.report.id.stack)
            .into_iter();
        for (name, choice) in providers.flat_map(|providers| &providers.by_name) {
            // Without an upgrade a later release plans today's files with the target's providers, which says nothing.
            let today = match choice.before() {
                Some(_) if on_0_11 => Some(&choice.today),
                before => before.filter(|_| choice.changes_version()),
            };
            uses.insert(ProviderUse {
                name: name.clone(),
                today: today.and_then(Pick::version).cloned(),
                target: choice.after().and_then(Pick::version).cloned(),
            });
        }
    }
    let mut uses = Vec::from_iter(uses);
    // One without today's version comes first, and adds nothing to one that has it.
    uses.reverse();
    uses.dedup_by(|next, kept| {
        next.today.is_none() && (&next.name, &next.target) == (&kept.name, &kept.target)
    });
    uses.reverse();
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
