//! Pulls and pushes states with the real binaries, from a scratch folder that holds only the backend.
//! So it works whatever syntax the stack's files are in, and leaves the stack's `.terraform` alone.

mod address;
mod connection;
mod kind;
mod local;
mod place;
mod push;
mod push_mark;
mod relative_paths;
mod settings;
mod snapshot;
mod workspaces;

pub use connection::{Connection, Connections};
pub use kind::BackendKind;
pub use local::{read_local, write_local};
pub use place::StatePlace;
pub use push::Attempt;
pub use push_mark::PushMark;
pub use settings::{Settings, cached_settings, configuration, configured_kind};
pub use snapshot::Snapshot;
