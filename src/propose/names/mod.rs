//! New names for those that 0.12 rejects, and for those that the operator wants changed.

mod check;
mod choose;
mod convention;
mod earlier;
mod inherited;
mod references;
mod rename;
#[cfg(test)]
mod tests;

pub use check::check_name;
pub use choose::Names;
pub use convention::{conventional_name, replacement};
pub use rename::{Rename, RenameKind};
