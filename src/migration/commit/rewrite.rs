//! Writes a proposal's files and no state.

use super::transaction::{Locks, Transaction};
use crate::migration::analysis::{Analysis, exposed_settings};
use crate::migration::backend::Connections;
use crate::migration::journal::{FileWrite, JournalEntry, Operation, Writes, refuse_unfinished};
use crate::migration::results::{Accepted, Obstacle};
use crate::migration::{Context, Error, obstacles};
use crate::propose::{NeededMove, Proposal};

/// A rewrite of files alone, and what keeps it from being written.
pub struct Rewrite<'a> {
    analysis: &'a Analysis,
    /// What it may not do, since it touches no state.
    pub needed_moves: Vec<NeededMove<'a>>,
    /// Those that the operator has not accepted.
    pub obstacles: Vec<Obstacle>,
    /// Stacks that no longer work with 0.11 after it, but are not in use where they lie.
    pub affected: Vec<Obstacle>,
}

impl<'a> Rewrite<'a> {
    pub fn of(analysis: &'a Analysis, accepted: &Accepted, context: &Context) -> Self {
        let (mut obstacles, affected) = obstacles::of_rewrite(analysis, context);
        obstacles.extend(exposed_settings(analysis, &context.runner));
        obstacles.retain(|obstacle| !accepted.covers_obstacle(obstacle));
        Self {
            analysis,
            needed_moves: analysis.proposal.needed_moves(),
            obstacles,
            affected,
        }
    }

    pub fn is_blocked(&self) -> bool {
        !self.needed_moves.is_empty()
            || !self.obstacles.is_empty()
            || !self.analysis.proposal.is_whole()
    }

    pub fn write(&self, context: &Context) -> Result<(), Error> {
        if self.is_blocked() {
            return Err(Error::Blocked);
        }
        let writes = Writes {
            operation: Operation::Rewrite,
            home: self.analysis.home.clone(),
            stacks: self.analysis.stack_dirs(),
            files: file_writes(&self.analysis.proposal),
            states: Vec::new(),
            untouched: Vec::new(),
            reads: Vec::new(),
        };
        if writes.files.is_empty() {
            return Ok(());
        }
        let locks = Locks::take(&writes.home, &writes.stacks)?;
        refuse_unfinished(&writes.stacks)?;
        let entry = JournalEntry::begin(&writes, None, context)?;
        Transaction {
            entry,
            writes: &writes,
            connections: &Connections::default(),
            locks: &locks,
            context,
        }
        .run()?;
        Ok(())
    }
}

pub(super) fn file_writes(proposal: &Proposal) -> Vec<FileWrite> {
    let bytes = |text: &Option<String>| text.clone().map(String::into_bytes);
    let mut writes = Vec::new();
    for file in &proposal.files {
        // A new file gets the mode of the one whose text it takes over.
        let model = proposal.origins.get(&file.path).unwrap_or(&file.path);
        writes.push(FileWrite {
            path: file.path.clone(),
            ..FileWrite::new(model.clone(), bytes(&file.before), bytes(&file.after))
        });
    }
    for copy in &proposal.copies {
        writes.push(FileWrite {
            path: copy.path.clone(),
            before: None,
            after: Some(copy.bytes.to_vec()),
            mode: copy.mode,
        });
    }
    writes
}
