//! The parsers that only the fuzzers call from outside the crate. It is no interface for other programs.

pub use crate::config::{GitSource, Manifest, read_backend_file, read_setting};
pub use crate::estate::discover;
pub use crate::estate::terragrunt::{Converter, Unit, World};
pub use crate::plan::{Globs, Pending, explain};
pub use crate::propose::providers::Upgrade;
pub use crate::secrets::{Secrets, printable, redact};
pub use crate::state::{Address, ModulePath, ProviderRef};
pub use crate::syntax::{SourceFile, hcl1, hcl2, hil, layout};
pub use crate::tui::parse_assignments;
pub use crate::version::{Constraint, parse_version};
