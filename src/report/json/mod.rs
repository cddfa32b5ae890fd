//! The `--json` documents, which `docs/json.md` describes.
//!
//! Each field is cleaned where it is set. Names and paths are never secret and must stay usable, so they are only
//! redacted. All other text is masked too.

mod discovery;
mod document;
mod moves;
mod rehearsal;
mod scan;
mod status;
mod verification;

pub use discovery::discovery;
pub use document::{error, undo, with_fields, write};
pub use rehearsal::{obstacle, rehearsal};
pub use scan::scan;
pub use status::status;
pub use verification::verification;
