//! Installs binaries and providers into the user's cache, and asks a registry what `init` could install.

mod conda;
mod error;
mod http;
mod installer;
mod package;
mod registry;
mod releases;
mod request;
mod signature;
mod site;
mod supplier;

pub use error::InstallError;
pub use installer::{Installed, Installer, Source};
pub use package::Package;
pub use registry::{Listing, Registry};
pub use request::Request;
pub use site::ReleaseSite;
pub use supplier::Progress;
