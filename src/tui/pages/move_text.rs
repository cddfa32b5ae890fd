//! The two ends of a move in the state, as the screen names them.

use crate::propose::moves::Moved;
use crate::report::Cleaner;

pub struct MoveText {
    pub old: String,
    /// `None` for what is dropped.
    pub new: Option<String>,
}

impl MoveText {
    pub fn of(moved: &Moved, cleaner: &Cleaner) -> Self {
        Self {
            old: cleaner.name(&moved.old_text()),
            new: moved.new_text().map(|new| cleaner.name(&new)),
        }
    }

    pub fn destination(&self) -> &str {
        self.new.as_deref().unwrap_or("dropped")
    }

    /// The destination, less the module and type where they stay.
    pub fn short_destination(&self) -> &str {
        let destination = self.destination();
        let Some(last_dot) = self.old.rfind('.') else {
            return destination;
        };
        destination.trim_prefix(&self.old[..=last_dot])
    }
}
