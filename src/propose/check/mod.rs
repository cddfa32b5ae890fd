//! What a rule is written with. A check reads [`Document`]s through a context, and returns [`Violation`]s that
//! hold their [`Fix`]es as data.

mod context;
mod document;
mod entry;
mod fix;
mod members;
mod requirement;
mod revision;
mod violation;
mod wiring;
mod working_files;

pub use context::{GraphContext, ModuleContext};
pub use document::Document;
pub use entry::{BodyEntry, indented, json_members, native_lines, quoted};
pub use fix::Fix;
pub use members::{Member, Rewritten};
pub use requirement::{Requirement, Requirements, pins_in, required_providers_in};
pub use revision::Revision;
pub use violation::Violation;
pub use wiring::{
    ModuleCall, Wiring, deciding_block, has_settings, provider_address, provider_references,
};
pub use working_files::WorkingFiles;

use crate::version::Release;

/// One step of a rule. Each sees the files with the fixes of all earlier steps applied.
pub enum Check {
    /// Runs on each module.
    Module(fn(&ModuleContext) -> Vec<Violation>),
    /// The same, for a rule with a case that starts at an earlier release than its `since`.
    ModuleFrom(Release, fn(&ModuleContext) -> Vec<Violation>),
    /// Completes the fixes that the step before has made in a module, where that needs the text parsed anew.
    FollowUp(fn(&ModuleContext) -> Fix),
    /// Runs once, after every module has been checked.
    Graph(fn(&GraphContext) -> Vec<Violation>),
}
