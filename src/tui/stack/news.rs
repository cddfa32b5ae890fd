//! What an open stack tells those who show it.

use crate::migration::{Obstacle, ObstacleName};
use crate::tui::finding_list::FindingList;
use crate::tui::work::{FileDiff, WantedVarFile};

pub enum News {
    /// A sentence for the status line.
    Notice(String),
    BinariesFound,
    /// There is a new analysis, with these rows for the Findings page.
    Analysed(FindingList),
    /// A diff of the current analysis is ready.
    Diff(FileDiff),
    /// Something has changed that the dashboard shows.
    OverviewChanged,
    /// The deployments of a repository without an estate file have been searched for.
    Discovered,
    Prefixed,
    /// There are new plans.
    Rehearsed,
    PlannedWithoutMoves,
    /// A verification has found a state that is newer than the plans.
    PlansVoid,
    AcceptancesChanged,
    Committed,
    Verified,
    /// An interrupted migration has been finished.
    Recovered,
    /// An undo or a recovery has made the plans void, or another kind of page comes first now.
    StartedOver,
    /// A job has failed, and the stack has a problem.
    Failed,
    /// An undo has stopped at this obstacle, which the operator can accept by that name.
    UndoBlocked(ObstacleName, Obstacle),
    /// What has failed for want of credentials is worth another try.
    EnvironmentChanged,
    VarFileRefused {
        wanted: WantedVarFile,
        reason: String,
    },
    /// No runbook was written under this name.
    RunbookRefused(String),
    /// A file of this name exists and is no runbook.
    RunbookNameTaken(String),
}
