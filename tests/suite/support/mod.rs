//! Real binaries, temporary stacks and servers on loopback. A test fails if one cannot be installed.

mod http_states;
mod postgres;
mod process;
mod programs;
mod remote_service;
mod servers;
mod stack;
mod stand_in;

pub use http_states::HttpStates;
pub use postgres::Postgres;
pub use process::{Ran, command, environment, run, script, tfuplift};
pub use programs::{
    CASE_PROVIDERS, Tf, launchers, plugins, provider, registry_plugins, terragrunt,
};
pub use remote_service::RemoteService;
pub use servers::{Consul, Moto};
pub use stack::{Stack, files_in, fixture};
