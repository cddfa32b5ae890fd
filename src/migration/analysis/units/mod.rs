//! What Terragrunt's units add to an analysis: their files, their conversion and their dependencies.

mod conversion;
mod gaps;
mod listing;
mod order;
mod outputs;
mod rejected;

pub use conversion::convert;
pub use listing::{files, of_stacks};
pub use order::dependencies;
pub use outputs::outputs;
pub use rejected::report_rejected;
