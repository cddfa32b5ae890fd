//! Installs binaries and providers into the user's cache.

mod conda;
mod error;
mod installer;
mod package;
mod releases;
mod request;
mod signature;
mod supplier;

pub use error::InstallError;
pub use installer::{Installed, Installer, Source};
pub use package::Package;
pub use releases::ReleaseSite;
pub use request::Request;
pub use supplier::Progress;
