//! The account of a rehearsal or migration. Every report and screen is drawn from it, and it holds no secret.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::analysis::Site;
use super::journal::{Entry, Operation};
use super::options::Refresh;
use super::store::{self, Store};
use super::{Error, backend};
use crate::plan::{Assessment, AttributeChange, ChangeCause, Failure, Row, Verdict};
use crate::propose::moves::Move;
use crate::terraform::Binary;
use crate::version::{Release, Version};

const LATEST: &str = "rehearsal.json";
const IN_JOURNAL: &str = "record.json";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RehearsalReport {
    pub at: Timestamp,
    pub status: Status,
    pub today: Option<Binary>,
    pub target: Binary,
    pub refresh: Refresh,
    pub providers: Vec<ProviderUse>,
    pub route: Vec<Hop>,
    pub renames: Vec<Renamed>,
    /// Relative to the first stack.
    pub files: Vec<PathBuf>,
    pub obstacles: Vec<Obstacle>,
    pub workspaces: Vec<DeploymentReport>,
    /// The `--allow` patterns in force.
    pub allow: Vec<String>,
    /// The words of the command that repeats the decisions, less the `--allow`s.
    pub command: Vec<String>,
    /// What to know before the commit.
    pub cautions: Vec<String>,
    pub next_steps: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Rehearsed,
    Committed,
    /// The stack is already where the migration would take it.
    NothingToDo,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProviderUse {
    pub name: String,
    pub today: Option<Version>,
    pub target: Option<Version>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hop {
    pub from: Release,
    pub to: Release,
    pub changes: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Renamed {
    pub key: String,
    pub new: String,
    pub why: String,
}

/// Something other than a planned change that stands in the way of the commit.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Obstacle {
    /// What `--allow` takes to accept it, if it can be accepted.
    pub allow: Option<String>,
    pub message: String,
    pub remedy: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DeploymentReport {
    pub stack: PathBuf,
    pub name: String,
    pub backend: String,
    /// Whether the commit pushes this workspace's state.
    pub is_pushed: bool,
    /// Undo cannot push the old state back, because 0.11 cannot open this backend.
    #[serde(default)]
    pub is_irreversible: bool,
    pub moves: Vec<Move>,
    /// Those of the moves that `terraform state mv` would also get right.
    pub state_mv: Vec<(String, String)>,
    pub data: Vec<DataResource>,
    pub today: Option<Outcome>,
    pub without_moves: Option<Outcome>,
    pub migrated: Outcome,
    /// The plan in the real folder after the commit, where the rehearsal's folder caused changes.
    pub in_place: Option<Outcome>,
    pub hints: Vec<PairingHint>,
}

/// An object that holds data, before and after the moves.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DataResource {
    pub holds: String,
    pub address: String,
    pub id: Option<String>,
    pub new_address: String,
    pub new_id: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Planned(Assessment),
    Failed(Box<PlanFailure>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PlanFailure {
    /// The hop of the route at which it failed.
    pub hop: Option<(Release, Release)>,
    pub message: String,
    /// Present if it was Terraform that failed.
    pub failure: Option<Failure>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PlanKind {
    Today,
    WithoutMoves,
    Migrated,
}

/// A planned destroy that may be one of the planned creates. Only the operator can tell.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PairingHint {
    pub address: String,
    /// What `--rename` takes as OLD.
    pub stored_as: String,
    pub candidates: Vec<String>,
    pub agree: Vec<String>,
    pub differ: Vec<AttributeChange>,
}

impl RehearsalReport {
    /// The worst verdict of all workspaces; `None` if a plan failed.
    pub fn verdict(&self) -> Option<Verdict> {
        let verdicts = self
            .workspaces
            .iter()
            .map(|workspace| Some(workspace.deciding().assessment()?.verdict));
        let floor = if self.obstacles.is_empty() {
            Verdict::Safe
        } else {
            Verdict::NeedsReview
        };
        verdicts
            .collect::<Option<Vec<_>>>()
            .map(|verdicts| verdicts.into_iter().fold(floor, Verdict::max))
    }

    /// Gives rows at risk that share an address a name each, so that giving up one does not give up the others.
    pub(super) fn tell_risks_apart(&mut self) {
        let mut risks: HashMap<String, Vec<(String, &mut Row)>> = HashMap::new();
        for workspace in &mut self.workspaces {
            let place = format!(
                "{}/{}",
                workspace
                    .stack
                    .file_name()
                    .unwrap_or_default()
                    .to_string_lossy(),
                workspace.name
            );
            let Outcome::Planned(assessment) = &mut workspace.migrated else {
                continue;
            };
            for row in assessment
                .rows
                .iter_mut()
                .filter(|row| row.risk == Verdict::DataAtRisk)
            {
                risks
                    .entry(row.address.clone())
                    .or_default()
                    .push((place.clone(), row));
            }
        }
        for sharing in risks.into_values().filter(|sharing| sharing.len() > 1) {
            let mut seen: HashMap<String, usize> = HashMap::new();
            for (place, row) in sharing {
                let name = format!(
                    "{}@{place}{}",
                    row.address,
                    if row.deposed { "/deposed" } else { "" }
                );
                let count = seen
                    .entry(name.clone())
                    .and_modify(|count| *count += 1)
                    .or_insert(1);
                row.accept_as = if *count == 1 {
                    name
                } else {
                    format!("{name}/{count}")
                };
            }
        }
    }

    pub fn can_be_undone(&self) -> bool {
        self.workspaces
            .iter()
            .all(|workspace| !workspace.is_irreversible)
    }

    /// Keeps the judgement of the stack's standing migration on each change that is still the same. That migration
    /// had a plan of the old files to compare with.
    fn inherit_verdicts(&mut self, done: &Self) {
        for workspace in &mut self.workspaces {
            let earlier = done
                .workspaces
                .iter()
                .filter(|earlier| earlier.name == workspace.name);
            let earlier: Vec<&Row> = earlier
                .filter_map(|w| w.deciding().assessment())
                .flat_map(|a| &a.rows)
                .collect();
            let Outcome::Planned(assessment) = &mut workspace.migrated else {
                continue;
            };
            let mut rows = std::mem::take(&mut assessment.rows);
            for row in rows
                .iter_mut()
                .filter(|row| row.origin == ChangeCause::Unknown)
            {
                let is_same = |old: &&&Row| {
                    (&old.address, old.action, &old.id, &old.attributes)
                        == (&row.address, row.action, &row.id, &row.attributes)
                };
                if let Some(old) = earlier.iter().find(is_same) {
                    *row = Row::clone(old);
                }
            }
            *assessment = Assessment::of(rows);
        }
    }

    /// Keeps accepted what the stack's standing migration accepted, while it is still the same change.
    pub(super) fn inherit_acceptances(&mut self, root: &Path) {
        let Some(done) = Self::standing(root).ok().flatten() else {
            return;
        };
        self.inherit_verdicts(&done);
        let key = |row: &Row| {
            (
                row.accept_as.clone(),
                row.action,
                row.risk,
                row.id.clone(),
                row.attributes.clone(),
            )
        };
        let accepted: HashSet<_> = done.accepted().into_iter().map(key).collect();
        let same: Vec<String> = self
            .blockers()
            .into_iter()
            .filter(|row| accepted.contains(&key(row)))
            .map(|row| row.accept_as.clone())
            .collect();
        let waived = self
            .obstacles
            .iter()
            .filter_map(|obstacle| obstacle.allow.clone())
            .filter(|name| done.allow.contains(name));
        self.allow.extend(waived.chain(same).collect::<Vec<_>>());
    }

    fn standing(root: &Path) -> Result<Option<Self>, Error> {
        Ok(Entry::last_standing(root)?
            .as_ref()
            .map(Self::of)
            .transpose()?
            .flatten())
    }

    pub fn set_without_moves(&mut self, outcomes: Vec<Outcome>) {
        for (workspace, outcome) in self.workspaces.iter_mut().zip(outcomes) {
            workspace.without_moves = Some(outcome);
        }
    }

    pub fn open_obstacles(&self) -> impl Iterator<Item = &Obstacle> {
        self.obstacles
            .iter()
            .filter(|obstacle| obstacle.is_open(&self.allow))
    }

    /// The planned changes that have yet to be accepted.
    pub fn blockers(&self) -> Vec<&Row> {
        self.assessments()
            .flat_map(|assessment| assessment.blockers(&self.allow))
            .collect()
    }

    pub fn accepted(&self) -> Vec<&Row> {
        self.assessments()
            .flat_map(|assessment| assessment.accepted(&self.allow))
            .collect()
    }

    fn assessments(&self) -> impl Iterator<Item = &Assessment> {
        self.workspaces
            .iter()
            .filter_map(|workspace| workspace.deciding().assessment())
    }

    pub fn troubles(&self) -> impl Iterator<Item = &PlanFailure> {
        self.workspaces
            .iter()
            .filter_map(|workspace| match workspace.deciding() {
                Outcome::Failed(trouble) => Some(&**trouble),
                Outcome::Planned(_) => None,
            })
    }

    pub fn is_blocked(&self) -> bool {
        self.verdict().is_none()
            || self.open_obstacles().next().is_some()
            || !self.blockers().is_empty()
    }

    /// The command that repeats every decision, as a shell takes it.
    pub fn command_line(&self) -> String {
        let allow = self.allow.iter().flat_map(|pattern| ["--allow", pattern]);
        shell_words(self.command.iter().map(String::as_str).chain(allow))
    }

    /// Keeps this as the stacks' latest rehearsal.
    pub fn save(&self) -> Result<(), Error> {
        let mut stacks: Vec<&PathBuf> = self
            .workspaces
            .iter()
            .map(|workspace| &workspace.stack)
            .collect();
        stacks.dedup();
        stacks
            .into_iter()
            .try_for_each(|root| Store::of(root).save(LATEST, self))
    }

    pub(super) fn save_in(&self, entry_folder: &Path) -> Result<(), Error> {
        Ok(store::save(&entry_folder.join(IN_JOURNAL), self)?)
    }

    pub(super) fn of(entry: &Entry) -> Result<Option<Self>, Error> {
        let record: Option<Self> = store::load(&entry.folder().join(IN_JOURNAL))?;
        Ok(record.map(|record| Self {
            status: Status::Committed,
            ..record
        }))
    }

    /// The last migration of a stack if it stands, unless a later rehearsal found more to do.
    pub fn latest(root: &Path) -> Result<Option<Self>, Error> {
        let root = fs_err::canonicalize(root)?;
        Ok(
            match (
                Self::standing(&root)?,
                Store::of(&root).load::<Self>(LATEST)?,
            ) {
                (Some(done), Some(later))
                    if later.at > done.at && later.status == Status::Rehearsed =>
                {
                    Some(later)
                }
                (migration, rehearsal) => migration.or(rehearsal),
            },
        )
    }
}

/// The target of the stacks' last migration. A state shows it only after that binary's first apply.
pub(super) fn last_target(sites: &[Site]) -> Option<Release> {
    #[derive(Deserialize)]
    struct Targeted {
        target: Binary,
    }
    let of = |site: &Site| {
        let entry = Entry::last_standing(&site.root)
            .ok()?
            .filter(|entry| entry.operation() == Operation::Migrate)?;
        Some(
            store::load::<Targeted>(&entry.folder().join(IN_JOURNAL))
                .ok()??
                .target
                .release,
        )
    };
    sites.iter().filter_map(of).max()
}

pub fn shell_words<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    shlex::Quoter::new()
        .allow_nul(true)
        .join(words)
        .unwrap_or_default()
}

impl Obstacle {
    pub fn is_open(&self, allow: &[String]) -> bool {
        self.allow.as_ref().is_none_or(|name| !allow.contains(name))
    }
}

impl DeploymentReport {
    pub fn place(&self) -> String {
        backend::describe(&self.stack, &self.name)
    }

    pub fn outcome(&self, kind: PlanKind) -> Option<&Outcome> {
        match kind {
            PlanKind::Today => self.today.as_ref(),
            PlanKind::WithoutMoves => self.without_moves.as_ref(),
            PlanKind::Migrated => Some(self.deciding()),
        }
    }

    /// The plan that the verdict rests on.
    pub fn deciding(&self) -> &Outcome {
        self.in_place.as_ref().unwrap_or(&self.migrated)
    }
}

impl Outcome {
    pub fn assessment(&self) -> Option<&Assessment> {
        match self {
            Self::Planned(assessment) => Some(assessment),
            Self::Failed(_) => None,
        }
    }

    /// An error as an outcome. An interruption stays an error: it must never count as a plan.
    pub(super) fn of(
        result: Result<Assessment, Error>,
        context: &super::Context,
    ) -> Result<Self, Error> {
        let error = match result {
            Ok(assessment) => return Ok(Self::Planned(assessment)),
            Err(Error::Interrupted) => return Err(Error::Interrupted),
            Err(error) => error,
        };
        let message = context.secrets.mask(&error.to_string()).into_owned();
        let failure = match error {
            Error::Terraform { failure, .. } => Some(*failure),
            _ => None,
        };
        Ok(Self::Failed(
            PlanFailure {
                hop: None,
                message,
                failure,
            }
            .into(),
        ))
    }
}

impl PlanKind {
    pub const ALL: [Self; 3] = [Self::Today, Self::WithoutMoves, Self::Migrated];
}

impl fmt::Display for PlanKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Today => "today",
            Self::WithoutMoves => "without the moves",
            Self::Migrated => "migrated",
        })
    }
}

impl fmt::Display for PlanFailure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some((from, to)) = self.hop {
            write!(f, "At the hop from {from} to {to}: ")?;
        }
        f.write_str(&self.message)
    }
}
