//! The questions that are asked on more than one page. The others are with their page.

mod confirmation;
mod environment;
mod filter;
mod quit;
mod runbook;
mod values;
mod var_file;
mod variables;

pub use confirmation::{Confirmation, Detailed};
pub use environment::EnvironmentQuestion;
pub use filter::FilterQuestion;
pub use quit::{BackQuestion, QuitQuestion};
pub use runbook::RunbookQuestion;
pub use values::{BackendSetting, VariableName, VariableValue};
pub use var_file::VarFileQuestion;
