//! Real binaries, temporary stacks and servers on loopback. A test fails if one cannot be installed.

mod process;
mod programs;
mod servers;
mod stack;

pub use process::{Ran, command, environment, run, script, tfuplift};
pub use programs::{Tf, launchers, plugins, provider, registry_plugins, terragrunt};
pub use servers::{Consul, Moto};
pub use stack::{Stack, files_in, fixture};
