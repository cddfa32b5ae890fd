//! Finds a repository's stacks and their environments from its files. A wrong pairing is worse than none, so
//! whatever is in doubt is reported and left out.

mod atlantis;
mod backends;
mod collisions;
mod draft;
mod environments;
mod files;
mod folders;
mod model;
mod names;
mod search;
mod terragrunt;
mod text;
mod variables;

pub use model::{Discovery, FoundEntry, Remark};
pub use search::discover;
