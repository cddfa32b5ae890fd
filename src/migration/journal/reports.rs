//! Finds the stored report of a stack's latest rehearsal or migration.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::entry::{JournalEntry, report_file};
use crate::migration::Error;
use crate::migration::results::{RehearsalReport, Status};
use crate::migration::store::Store;
use crate::propose::RenameFrom;
use crate::version::Release;

const LATEST: &str = "rehearsal.json";

/// Keeps the report as the latest rehearsal of its estate, or else of each of its stacks.
pub fn save_rehearsal(report: &RehearsalReport) -> Result<(), Error> {
    let estate = report.estate.as_deref();
    for home in estate.map_or_else(|| report.stacks(), |root| vec![root]) {
        let store = Store::of(home);
        store.create()?;
        report_file::save(&store.path(LATEST), report)?;
    }
    Ok(())
}

/// The report of the stack's last commit, if that was a migration and has not been undone.
pub fn standing_report(stack: &Path) -> Result<Option<RehearsalReport>, Error> {
    match JournalEntry::last_standing(stack)? {
        Some(entry) => entry.report(),
        None => Ok(None),
    }
}

/// The last migration of a stack if it stands, unless a later rehearsal found more to do.
pub fn latest_report(stack: &Path) -> Result<Option<RehearsalReport>, Error> {
    let stack = fs_err::canonicalize(stack)?;
    let rehearsal = report_file::load(&Store::of(&stack).path(LATEST), &stack)?;
    Ok(match (standing_report(&stack)?, rehearsal) {
        (Some(done), Some(later)) if later.at > done.at && later.status == Status::Rehearsed => {
            Some(later)
        }
        (migration, rehearsal) => migration.or(rehearsal),
    })
}

/// What the standing migrations from this checkout have settled for a stack.
#[derive(Clone, Debug, Default)]
pub struct EarlierCommits {
    /// The target of the last one. A state shows it only after that binary's first apply.
    pub last_target: Option<Release>,
    migrations: Vec<Arc<Migration>>,
}

#[derive(Debug)]
struct Migration {
    target: Release,
    renames: Vec<(RenameFrom, String)>,
}

impl EarlierCommits {
    /// By stack. A damaged record adds nothing, and the plan then shows what was not followed.
    pub fn of(stacks: &[PathBuf]) -> HashMap<PathBuf, Self> {
        // Many stacks can share one large record.
        let mut read: HashMap<PathBuf, Option<Arc<Migration>>> = HashMap::new();
        let mut by_stack = HashMap::new();
        for stack in stacks {
            let mut earlier = Self::default();
            for (position, entry) in JournalEntry::standing(stack)
                .unwrap_or_default()
                .iter()
                .enumerate()
            {
                let known = read.entry(entry.folder().to_owned());
                if let Some(migration) = known.or_insert_with(|| Migration::of(entry)) {
                    if position == 0 {
                        earlier.last_target = Some(migration.target);
                    }
                    earlier.migrations.push(migration.clone());
                }
            }
            by_stack.insert(stack.clone(), earlier);
        }
        by_stack
    }

    /// Each name that they changed, with its new name.
    pub fn renames(&self) -> Vec<(RenameFrom, String)> {
        let renames = self
            .migrations
            .iter()
            .flat_map(|migration| &migration.renames);
        renames.cloned().collect()
    }
}

impl Migration {
    fn of(entry: &JournalEntry) -> Option<Arc<Self>> {
        let report = entry.report().ok()??;
        let renames = report.renames.into_iter();
        let renames: BTreeSet<_> = renames
            .map(|rename| (rename.key.as_str().into(), rename.new))
            .collect();
        Some(Arc::new(Self {
            target: report.target.release,
            renames: renames.into_iter().collect(),
        }))
    }
}
