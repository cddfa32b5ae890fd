//! The account of a whole rehearsal or migration, and whether it may be committed.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::acceptance::Accepted;
use super::advice::{Caution, Hop, NextStep, RepeatCommand, shell_words};
use super::deployment::{DeploymentReport, Outcome, PlanFailure};
use super::git_revision::GitRevision;
use super::obstacle::Obstacle;
use crate::migration::{DeploymentId, Refresh};
use crate::plan::{Row, Verdict};
use crate::terraform::Binary;
use crate::version::Version;

#[derive(Clone, Debug)]
pub struct RehearsalReport {
    pub at: Timestamp,
    pub status: Status,
    /// The root of the estate that lists the deployments.
    pub estate: Option<PathBuf>,
    /// `None` outside git.
    pub git: Option<GitRevision>,
    pub today: Option<Binary>,
    pub target: Binary,
    pub refresh: Refresh,
    pub providers: Vec<ProviderUse>,
    pub route: Vec<Hop>,
    pub renames: Vec<Renamed>,
    /// Relative to the home folder of the options.
    pub files: Vec<PathBuf>,
    pub obstacles: Vec<Obstacle>,
    pub deployments: Vec<DeploymentReport>,
    pub accepted: Accepted,
    pub command: RepeatCommand,
    pub cautions: Vec<Caution>,
    pub next_steps: Vec<NextStep>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Rehearsed,
    Committed,
    /// The stack is already where the migration would take it.
    NothingToDo,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ProviderUse {
    pub name: String,
    pub today: Option<Version>,
    pub target: Option<Version>,
}

#[derive(Clone, Debug)]
pub struct Renamed {
    pub key: String,
    pub new: String,
    pub why: String,
}

impl RehearsalReport {
    /// The worst verdict of all deployments; `None` if a plan failed.
    pub fn verdict(&self) -> Option<Verdict> {
        let mut worst = if self.obstacles.is_empty() {
            Verdict::Safe
        } else {
            Verdict::NeedsReview
        };
        for deployment in &self.deployments {
            worst = worst.max(deployment.deciding().assessment()?.verdict);
        }
        Some(worst)
    }

    pub fn is_blocked(&self) -> bool {
        self.verdict().is_none()
            || self.open_obstacles().next().is_some()
            || !self.blockers().is_empty()
    }

    pub fn can_be_undone(&self) -> bool {
        self.deployments
            .iter()
            .all(|deployment| !deployment.is_irreversible)
    }

    /// The folders of the deployments, each once.
    pub fn stacks(&self) -> Vec<&Path> {
        let mut stacks: Vec<&Path> = self
            .deployments
            .iter()
            .map(|deployment| &*deployment.id.stack)
            .collect();
        let mut seen = HashSet::new();
        stacks.retain(|stack| seen.insert(*stack));
        stacks
    }

    pub fn set_without_moves(&mut self, mut outcomes: BTreeMap<DeploymentId, Outcome>) {
        for deployment in &mut self.deployments {
            deployment.without_moves = outcomes.remove(&deployment.id);
        }
    }

    pub fn open_obstacles(&self) -> impl Iterator<Item = &Obstacle> {
        self.obstacles
            .iter()
            .filter(|obstacle| !self.accepted.covers_obstacle(obstacle))
    }

    /// The planned changes that have yet to be accepted.
    pub fn blockers(&self) -> Vec<(&DeploymentId, &Row)> {
        self.risky_rows()
            .filter(|(id, row)| !self.accepted.covers_row(id, row))
            .collect()
    }

    /// The planned changes that would block the commit if they had not been accepted.
    pub fn accepted_rows(&self) -> Vec<(&DeploymentId, &Row)> {
        self.risky_rows()
            .filter(|(id, row)| self.accepted.covers_row(id, row))
            .collect()
    }

    /// A row's address, with its deployment if there are several.
    pub fn name_of(&self, id: &DeploymentId, row: &Row) -> String {
        if self.deployments.len() > 1 {
            id.qualify(&row.subject)
        } else {
            row.subject.to_string()
        }
    }

    /// The rows that are not Safe, of the plans that the verdict rests on.
    fn risky_rows(&self) -> impl Iterator<Item = (&DeploymentId, &Row)> {
        self.deployments.iter().flat_map(|deployment| {
            let rows = deployment.deciding().rows().iter();
            rows.filter(|row| row.risk != Verdict::Safe)
                .map(|row| (&deployment.id, row))
        })
    }

    pub fn failures(&self) -> impl Iterator<Item = &PlanFailure> {
        self.deployments
            .iter()
            .filter_map(|deployment| deployment.deciding().failure())
    }

    /// The values of `--allow` that accept all that has been accepted, and nothing else.
    pub fn allow_patterns(&self) -> Vec<String> {
        let mut open = HashSet::new();
        for (id, row) in self.blockers() {
            open.extend([row.accept_as.clone(), id.qualify(&row.subject)]);
        }
        let mut added = BTreeSet::new();
        for (id, row) in self.accepted_rows() {
            if self.accepted.has_pattern_for(id, row) {
                continue;
            }
            // The plain address covers every deployment, so it is given only if it blocks in none.
            let names = [row.accept_as.clone(), id.qualify(&row.subject)];
            if let Some(name) = names.into_iter().find(|name| !open.contains(name)) {
                added.insert(name);
            }
        }
        for obstacle in &self.obstacles {
            if let Some(name) = &obstacle.name
                && self.accepted.covers_obstacle(obstacle)
            {
                added.insert(name.to_string());
            }
        }
        let given = self.accepted.patterns();
        added.retain(|pattern| !given.contains(pattern));
        given.iter().cloned().chain(added).collect()
    }

    /// The command that repeats every decision, as a shell takes it.
    pub fn command_line(&self) -> String {
        let mut words = self.command.words.clone();
        for pattern in self.allow_patterns() {
            words.extend(["--allow".to_owned(), pattern]);
        }
        shell_words(words.iter().map(String::as_str))
    }
}
