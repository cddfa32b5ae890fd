//! What is known of a stack's backend besides its block.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

/// By the folder of the root.
pub type BackendUses = BTreeMap<PathBuf, BackendUse>;

pub struct BackendUse {
    /// The settings that come from outside the block, by their old names.
    pub given: BTreeSet<String>,
    /// `None` if a lock file can take the place of the DynamoDB table.
    pub table_need: Option<TableNeed>,
}

/// Why a backend has to keep its DynamoDB table. A write without the table ignores the lock in it, and leaves a
/// digest there with which nothing that names the table can read the state.
#[derive(Clone, Debug, PartialEq, Eq, strum::Display)]
pub enum TableNeed {
    #[strum(to_string = "the states have not been read")]
    StatesUnread,
    #[strum(to_string = "files and states do not move in one commit")]
    SeparateCommits,
    #[strum(to_string = "some states of these files are left behind")]
    LeftBehind,
    #[strum(to_string = "settings from outside the block choose the state or its lock")]
    GivenSettings,
    #[strum(to_string = "it has only now got that name")]
    Renamed,
    #[strum(to_string = "other folders may use this file")]
    SharedFile,
    #[strum(to_string = "the configuration in {folder} may open this state with the table")]
    NamedIn { folder: String },
}
