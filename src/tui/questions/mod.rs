//! The questions that are asked on more than one page. The others are with their page.

mod confirmation;
mod filter;
mod quit;
mod runbook;
mod values;

pub use confirmation::Confirmation;
pub use filter::FilterQuestion;
pub use quit::{BackQuestion, QuitQuestion};
pub use runbook::RunbookQuestion;
pub use values::{NameOfValue, VariableValue};
