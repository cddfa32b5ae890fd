//! The record that a push has begun, which survives a kill.

use std::io;
use std::path::{Path, PathBuf};

use crate::migration::disk;

/// Whether a commit may have written one of its states. If not, whatever the backend holds is someone else's work.
///
/// It is kept as the name of an empty file, so that changing it needs no free space. An entry without that file counts as having pushed.
pub struct PushMark {
    unset: PathBuf,
    set: PathBuf,
}

impl PushMark {
    /// For the state with this number in the journal entry in `folder`.
    pub fn of(folder: &Path, index: usize) -> Self {
        Self {
            unset: folder.join(format!("NOT-PUSHED-{index}")),
            set: folder.join(format!("PUSHED-{index}")),
        }
    }

    pub fn create(&self) -> io::Result<()> {
        fs_err::write(&self.unset, "")
    }

    pub fn is_set(&self) -> bool {
        !self.unset.exists()
    }

    pub fn set(&self) -> io::Result<()> {
        disk::if_present(fs_err::rename(&self.unset, &self.set))?;
        disk::sync_parent(&self.set)
    }

    pub fn clear(&self) -> io::Result<()> {
        fs_err::rename(&self.set, &self.unset)?;
        disk::sync_parent(&self.unset)
    }
}
