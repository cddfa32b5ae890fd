//! The states that a commit does not move.

use crate::migration::DeploymentId;
use crate::migration::results::{LaterCommand, Protection};

pub struct Remaining<'a> {
    /// Those that were not chosen, each with what keeps the new files from harming it.
    pub protected: Vec<(&'a DeploymentId, Protection)>,
    /// Moves them later.
    pub command: LaterCommand,
    /// After a commit of files alone, moves the chosen ones and no others.
    pub for_chosen: Option<LaterCommand>,
}
