//! Finds the rehearsal that each deployment is compared with.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use crate::estate::EstateEntry;
use crate::migration::analysis::{Analysis, Deployment};
use crate::migration::backend::Settings;
use crate::migration::journal::JournalEntry;
use crate::migration::results::{DeploymentReport, Outcome, RehearsalReport};
use crate::migration::{DeploymentId, Error};
use crate::plan::{ChangeCause, Row};
use crate::secrets::MASK;

/// A migration that has not been undone.
pub struct StandingCommit {
    pub entry: JournalEntry,
    pub report: RehearsalReport,
}

/// One deployment in one commit.
#[derive(Clone, Copy)]
pub struct Rehearsed<'a> {
    pub commit: &'a StandingCommit,
    pub deployment: &'a DeploymentReport,
}

/// By stack, newest first.
pub struct Commits(HashMap<PathBuf, Vec<Arc<StandingCommit>>>);

impl Commits {
    pub fn of(analysis: &Analysis) -> Result<Self, Error> {
        // Many stacks can share one large record.
        let mut read: HashMap<PathBuf, Option<Arc<StandingCommit>>> = HashMap::new();
        let mut by_stack: HashMap<PathBuf, Vec<_>> = HashMap::new();
        for stack in &analysis.stacks {
            for entry in JournalEntry::standing(&stack.dir)? {
                let folder = entry.folder().to_owned();
                if !read.contains_key(&folder) {
                    read.insert(folder.clone(), StandingCommit::read(entry)?.map(Arc::new));
                }
                let commits = by_stack.entry(stack.dir.clone()).or_default();
                commits.extend(read[&folder].clone());
            }
        }
        Ok(Self(by_stack))
    }

    /// The same files may serve several states under one id. So the last commit of this very state comes before a
    /// later one of another.
    pub fn last_of(&self, deployment: &Deployment) -> Option<Rehearsed<'_>> {
        let all: Vec<Rehearsed> = self.all_of(&deployment.id).collect();
        let has_lineage = |one: &&Rehearsed| {
            one.deployment.lineage.as_deref() == Some(deployment.state().lineage())
        };
        let place = &deployment.site().place;
        let has_place =
            |one: &&Rehearsed| one.deployment.site.place == *place && !place.contains(MASK);
        let same = all.iter().find(|one| has_lineage(one) || has_place(one));
        same.or(all.first()).copied()
    }

    /// Whether a later commit, which left the deployment out, has changed the files of its stack.
    pub fn is_superseded(&self, rehearsed: Rehearsed) -> bool {
        let commits = self
            .0
            .get(&rehearsed.deployment.id.stack)
            .into_iter()
            .flatten();
        let mut later =
            commits.take_while(|one| one.entry.folder() != rehearsed.commit.entry.folder());
        later.any(|one| one.entry.writes_files())
    }

    /// The workspaces that were committed in this backend. A record of format 1, or one whose place is
    /// masked, may be of any.
    pub fn workspaces_of(&self, entry: &EstateEntry, settings: &Settings) -> BTreeSet<&String> {
        let is_here = |one: &&DeploymentReport| {
            let (place, workspace) = (&one.site.place, &one.id.workspace);
            (&one.id.stack, &one.id.entry) == (&entry.stack, &entry.label)
                && (place.is_empty()
                    || place.contains(MASK)
                    || *place == settings.address(&entry.stack, workspace))
        };
        let commits = self.0.get(&entry.stack).into_iter().flatten();
        let all = commits.flat_map(|commit| &commit.report.deployments);
        all.filter(is_here).map(|one| &one.id.workspace).collect()
    }

    /// Newest first.
    pub fn all_of<'a>(&'a self, id: &DeploymentId) -> impl Iterator<Item = Rehearsed<'a>> {
        let commits = self.0.get(&id.stack).into_iter().flatten();
        commits.filter_map(|commit| {
            let mut deployments = commit.report.deployments.iter();
            let deployment = deployments.find(|one| is_same(&one.id, id))?;
            Some(Rehearsed { commit, deployment })
        })
    }
}

impl<'a> Rehearsed<'a> {
    /// The changes that the commit went ahead with: those that were Safe or accepted.
    pub fn rows(self) -> impl Iterator<Item = &'a Row> {
        let deployment = self.deployment;
        let in_place = deployment.in_place.as_ref().and_then(Outcome::assessment);
        let planned = in_place.map_or(deployment.migrated.rows(), |plan| &plan.rows);
        // The plan in the real folder was made after the commit, so nobody has had to accept its changes.
        let is_agreed = move |row: &&Row| {
            row.cause != ChangeCause::RehearsalFolder
                && (in_place.is_none()
                    || self.commit.report.accepted.covers_row(&deployment.id, row))
        };
        planned
            .iter()
            .filter(is_agreed)
            .chain(&deployment.pending_outputs)
    }
}

/// A stack may have been migrated before an estate gave it a label.
pub fn is_same(stored: &DeploymentId, id: &DeploymentId) -> bool {
    (&stored.stack, &stored.workspace) == (&id.stack, &id.workspace)
        && (stored.entry == id.entry || !stored.is_listed())
}

impl StandingCommit {
    /// `None` for a rewrite, which has no rehearsal.
    fn read(entry: JournalEntry) -> Result<Option<Self>, Error> {
        let Some(mut report) = entry.report()? else {
            return Ok(None);
        };
        // A record of format 1 leaves the lineage to the saved states.
        let lacks_lineage = |one: &DeploymentReport| one.is_pushed && one.lineage.is_none();
        if report.deployments.iter().any(lacks_lineage) {
            for write in entry.writes()?.states {
                let mut deployments = report.deployments.iter_mut();
                if let Some(deployment) = deployments.find(|one| one.id == write.id) {
                    deployment.lineage = write.before.lineage();
                }
            }
        }
        Ok(Some(Self { entry, report }))
    }
}
