//! Finds the stored report of a stack's latest rehearsal or migration.

use std::path::Path;

use super::entry::JournalEntry;
use super::record::StoredReport;
use crate::migration::Error;
use crate::migration::results::{RehearsalReport, Status};
use crate::migration::store::Store;
use crate::propose::RenameFrom;
use crate::version::Release;

const LATEST: &str = "rehearsal.json";

/// Keeps the report as the latest rehearsal of each of its stacks.
pub fn save_rehearsal(report: &RehearsalReport) -> Result<(), Error> {
    let stored = StoredReport::from(report);
    for stack in report.stacks() {
        Store::of(stack).save(LATEST, &stored)?;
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
    let rehearsal = Store::of(&stack)
        .load::<StoredReport>(LATEST)?
        .map(RehearsalReport::from);
    Ok(match (standing_report(&stack)?, rehearsal) {
        (Some(done), Some(later)) if later.at > done.at && later.status == Status::Rehearsed => {
            Some(later)
        }
        (migration, rehearsal) => migration.or(rehearsal),
    })
}

/// The target of the stack's last migration. A state shows it only after that binary's first apply.
pub fn last_target(stack: &Path) -> Option<Release> {
    Some(standing_report(stack).ok()??.target.release)
}

/// Each name that a standing migration of the stack changed, with its new name. A damaged record adds none, and the
/// plan then shows what was not followed.
pub fn earlier_renames(stack: &Path) -> Vec<(RenameFrom, String)> {
    let mut renames = Vec::new();
    for entry in JournalEntry::standing(stack).unwrap_or_default() {
        if let Ok(Some(report)) = entry.report() {
            for rename in report.renames {
                renames.push((rename.key.as_str().into(), rename.new));
            }
        }
    }
    renames
}
