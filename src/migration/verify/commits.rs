//! Finds the rehearsal that each deployment is compared with.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::migration::analysis::{Analysis, Deployment};
use crate::migration::journal::JournalEntry;
use crate::migration::results::{DeploymentReport, Outcome, RehearsalReport};
use crate::migration::{DeploymentId, Error};
use crate::plan::{ChangeCause, Row};

/// A migration that has not been undone.
pub struct Commit {
    pub entry: JournalEntry,
    pub report: RehearsalReport,
}

/// One deployment in one commit.
#[derive(Clone, Copy)]
pub struct Rehearsed<'a> {
    pub commit: &'a Commit,
    pub deployment: &'a DeploymentReport,
}

/// By stack, newest first.
pub struct Commits(HashMap<PathBuf, Vec<Arc<Commit>>>);

impl Commits {
    pub fn of(analysis: &Analysis) -> Result<Self, Error> {
        // Many stacks can share one large record.
        let mut read: HashMap<PathBuf, Option<Arc<Commit>>> = HashMap::new();
        let mut by_stack: HashMap<PathBuf, Vec<_>> = HashMap::new();
        for stack in &analysis.stacks {
            for entry in JournalEntry::standing(&stack.dir)? {
                let folder = entry.folder().to_owned();
                if !read.contains_key(&folder) {
                    read.insert(folder.clone(), Commit::read(entry)?.map(Arc::new));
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
        let has_place = |one: &&Rehearsed| one.deployment.site.place == deployment.site().place;
        let same = all.iter().find(|one| has_lineage(one) || has_place(one));
        same.or(all.first()).copied()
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

impl Commit {
    /// `None` for a rewrite, which has no rehearsal.
    fn read(entry: JournalEntry) -> Result<Option<Self>, Error> {
        let Some(mut report) = entry.report()? else {
            return Ok(None);
        };
        let stacks = entry.stacks();
        for deployment in &mut report.deployments {
            deployment.id.stack = folder_now(&deployment.id.stack, &stacks);
        }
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

/// A record has absolute folders, and the checkout may have been moved or copied since.
fn folder_now(stored: &Path, stacks: &[PathBuf]) -> PathBuf {
    if stacks
        .iter()
        .any(|stack| stack.as_os_str() == stored.as_os_str())
    {
        return stored.to_owned();
    }
    let shared_end = |stack: &&PathBuf| {
        let pairs = stack.iter().rev().zip(stored.iter().rev());
        pairs.take_while(|(own, old)| own == old).count()
    };
    match stacks.iter().max_by_key(shared_end) {
        Some(stack) if stacks.len() == 1 || shared_end(&stack) > 0 => stack.clone(),
        _ => stored.to_owned(),
    }
}
