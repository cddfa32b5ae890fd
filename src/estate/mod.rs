//! The deployments of a repository, as its files list them. Needs no binary and no network.

mod discover;
mod entry;
mod error;
mod file;
mod model;
pub mod terragrunt;
mod units;

pub use discover::{Discovery, FoundEntry, Remark, discover};
pub use entry::EstateEntry;
pub use error::EstateError;
pub use file::FILE_NAME;
pub use model::Estate;
