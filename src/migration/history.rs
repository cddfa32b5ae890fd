//! All that was committed to a stack or an estate, and what is rehearsed next. The runbook is made from it.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::journal::{JournalEntry, Operation, Phase};
use super::results::{DeploymentReport, GitRevision, RehearsalReport, Status, Verification};
use super::{Error, Options, UsageError, disk, latest_report};

pub struct History {
    /// The stack, or the root of the estate.
    pub home: PathBuf,
    /// Oldest first.
    pub commits: Vec<Commit>,
    /// The rehearsal that no standing commit has carried out.
    pub pending: Option<RehearsalReport>,

    /// By a deployment's id, those of the deployments whose states it reads.
    reads: HashMap<String, Vec<String>>,
}

/// One entry of the journal.
pub struct Commit {
    pub at: Timestamp,
    pub operation: Operation,
    pub fate: Fate,
    /// Where git stood before it.
    pub git: Option<GitRevision>,
    /// Whether a later run has had to finish it or roll it back.
    pub was_interrupted: bool,
    /// Relative to the home folder.
    pub files: Vec<PathBuf>,
    /// Only a migration has one.
    pub report: Option<RehearsalReport>,
    pub verification: Option<Verification>,
    /// For an undo, the time of the commit that it reverses.
    pub reverses: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Done,
    Undone,
    RolledBack,
    Interrupted,
}

impl History {
    /// Fails if nothing was rehearsed there.
    pub fn of(options: &Options) -> Result<Self, Error> {
        let home = fs_err::canonicalize(options.home())?;
        // A stack may have been migrated before its estate had a file.
        let latest = latest_report(&home)?.or(latest_report(options.subject())?);
        let history = Self::read(home, &options.journal_folders(), latest.as_ref())?;
        match history.last_report() {
            Some(_) => Ok(history),
            None => Err(UsageError::NotRehearsed(options.home().to_owned()).into()),
        }
    }

    /// With a report that may be newer than the stored one, since a front adds acceptances and plans to it.
    pub fn with(report: &RehearsalReport) -> Result<Self, Error> {
        let stacks: Vec<PathBuf> = report.stacks().into_iter().map(PathBuf::from).collect();
        Self::read(home_of(report), &stacks, Some(report))
    }

    /// For a folder whose journal cannot be read.
    pub fn of_only(report: &RehearsalReport) -> Self {
        Self {
            home: home_of(report),
            commits: Vec::new(),
            pending: Some(report.clone()),

            reads: HashMap::new(),
        }
    }

    fn read(
        home: PathBuf,
        stacks: &[PathBuf],
        latest: Option<&RehearsalReport>,
    ) -> Result<Self, Error> {
        let entries = entries(&home, stacks)?;
        let (mut commits, mut reads) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        for entry in &entries {
            commits.push(Commit::of(entry, &entries, &home)?);
            for (reader, upstream) in entry.reads().iter().cloned() {
                reads.entry(reader).or_default().push(upstream);
            }
        }
        let mut history = Self {
            home,
            commits,
            pending: None,
            reads,
        };
        if let Some(latest) = latest {
            history.add(latest);
        }
        Ok(history)
    }

    fn add(&mut self, latest: &RehearsalReport) {
        let standing = self.commits.iter_mut().filter(|commit| commit.stands());
        match standing
            .filter_map(|commit| commit.report.as_mut())
            .next_back()
        {
            Some(last) if last.at == latest.at && latest.status == Status::Committed => {
                *last = latest.clone()
            }
            Some(last) if last.at >= latest.at || latest.status != Status::Rehearsed => {}
            _ => self.pending = Some(latest.clone()),
        }
        // A rehearsal that found nothing to do is no longer true once the commit before it is undone.
        if let Some(pending) = self
            .pending
            .as_mut()
            .filter(|one| one.status == Status::NothingToDo)
            && let Some(undo) = self.commits.last().filter(|last| last.at > pending.at)
            && let Some(undone) = self
                .commits
                .iter()
                .find(|one| Some(one.at) == undo.reverses)
            && let Some(report) = undone.report.clone()
        {
            *pending = RehearsalReport {
                status: Status::Rehearsed,
                ..report
            };
        }
    }

    /// The migrations and rewrites that have not been undone, oldest first.
    pub fn standing(&self) -> impl DoubleEndedIterator<Item = &Commit> {
        self.commits.iter().filter(|commit| commit.stands())
    }

    /// Those of the standing migrations, and then the pending one.
    pub fn reports(&self) -> impl DoubleEndedIterator<Item = &RehearsalReport> {
        let committed = self.standing().filter_map(|commit| commit.report.as_ref());
        committed.chain(&self.pending)
    }

    pub fn last_report(&self) -> Option<&RehearsalReport> {
        self.reports().next_back()
    }

    /// Each deployment's part in every report, oldest first. A deployment comes after those whose states it reads.
    pub fn by_deployment(&self) -> Vec<Vec<(&RehearsalReport, &DeploymentReport)>> {
        let (mut parts, mut ids) = (HashMap::<_, Vec<_>>::new(), Vec::new());
        for report in self.reports() {
            for deployment in &report.deployments {
                ids.push(&deployment.id);
                parts
                    .entry(&deployment.id)
                    .or_default()
                    .push((report, deployment));
            }
        }
        let mut places = HashMap::new();
        for id in &ids {
            self.place(id.to_string(), &mut HashSet::new(), &mut places);
        }
        ids.sort_by_cached_key(|id| places.get(&id.to_string()));
        ids.into_iter().filter_map(|id| parts.remove(id)).collect()
    }

    /// Gives the id the next place, after all that it reads. `on_the_way` ends a cycle.
    fn place(
        &self,
        id: String,
        on_the_way: &mut HashSet<String>,
        places: &mut HashMap<String, usize>,
    ) {
        if places.contains_key(&id) || !on_the_way.insert(id.clone()) {
            return;
        }
        for upstream in self.reads.get(&id).into_iter().flatten() {
            self.place(upstream.clone(), on_the_way, places);
        }
        places.insert(id, places.len());
    }
}

impl Commit {
    fn of(entry: &JournalEntry, all: &[JournalEntry], home: &Path) -> Result<Self, Error> {
        let reverses = |undo: &JournalEntry, done: &JournalEntry| {
            undo.operation() == Operation::Undo(done.number) && undo.home() == done.home()
        };
        let is_undone = all
            .iter()
            .any(|undo| undo.phase == Phase::Done && reverses(undo, entry));
        let from_home = |file: &PathBuf| disk::relative(home, &disk::resolve(entry.home(), file));
        Ok(Self {
            at: entry.started(),
            operation: entry.operation(),
            fate: match entry.phase {
                Phase::Done if is_undone => Fate::Undone,
                Phase::Done => Fate::Done,
                Phase::RolledBack => Fate::RolledBack,
                Phase::Writing | Phase::RollingBack => Fate::Interrupted,
            },
            git: entry.git().cloned(),
            was_interrupted: entry.was_interrupted(),
            files: entry.file_paths().iter().map(from_home).collect(),
            report: entry.report()?,
            verification: entry.verification()?,
            reverses: all
                .iter()
                .find(|done| reverses(entry, done))
                .map(JournalEntry::started),
        })
    }

    fn stands(&self) -> bool {
        self.fate == Fate::Done && !matches!(self.operation, Operation::Undo(_))
    }
}

/// Those of all these journals, each once, oldest first.
fn entries(home: &Path, stacks: &[PathBuf]) -> Result<Vec<JournalEntry>, Error> {
    let mut entries = JournalEntry::history(home)?;
    for stack in stacks.iter().filter_map(|stack| stack.canonicalize().ok()) {
        entries.extend(JournalEntry::history(&stack)?);
    }
    entries.sort_by(|a, b| (a.started(), a.folder()).cmp(&(b.started(), b.folder())));
    entries.dedup_by(|a, b| a.folder() == b.folder());
    Ok(entries)
}

fn home_of(report: &RehearsalReport) -> PathBuf {
    let first_root = report.command.roots().first().map(PathBuf::from);
    report.estate.clone().or(first_root).unwrap_or_default()
}
