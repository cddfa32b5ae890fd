//! Real binaries, temporary stacks and servers on loopback. A test fails if one cannot be installed.
#![allow(
    dead_code,
    unused_imports,
    reason = "benches/speed includes this module and uses only a part of it"
)]

mod process;
mod programs;
mod servers;
mod stack;

pub use process::{Ran, command, environment, run, script, tfuplift};
pub use programs::{Tf, plugins, provider};
pub use servers::{Consul, Moto};
pub use stack::{Stack, files_in};
