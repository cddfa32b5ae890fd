//! The locks of a backend whose block a commit changes.

use crate::config::{Backend, backend_in};
use crate::migration::backend::Settings;
use crate::migration::journal::Writes;
use crate::syntax::SourceFile;

/// `settings` with the locks that the block has before and after `writes`.
///
/// Checkouts may have either side, so a push holds both. It also keeps the digest in a DynamoDB table right, without
/// which the old files could not read the state after a rollback or an undo.
pub(super) fn with_both_locks(
    settings: &Settings,
    block: Option<&Backend>,
    writes: &Writes,
) -> Settings {
    let mut settings = settings.clone();
    let file = block.and_then(|block| block.location.path().canonicalize().ok());
    for write in writes
        .files
        .iter()
        .filter(|write| Some(&write.path) == file.as_ref())
    {
        for bytes in [&write.before, &write.after].into_iter().flatten() {
            let source = SourceFile::new(&write.path, String::from_utf8_lossy(bytes));
            if let Some(side) = backend_in(&source) {
                settings.add_locks_of(&side);
            }
        }
    }
    settings
}
