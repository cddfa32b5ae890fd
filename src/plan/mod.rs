//! One plan model for every Terraform version, and the verdict on it.
//!
//! [`Plan::from_text`] and [`Plan::from_json`] read, [`assess`] judges, [`pair`] finds objects that only
//! changed their name, and [`explain`] puts a failure in plain words. Nothing here does any I/O.

mod accept;
mod assess;
mod catalogue;
mod diff;
mod explain;
mod forcing;
mod json;
mod model;
mod outputs;
mod pairing;
mod references;
mod same;
mod sensitive;
mod text;
mod values;
mod verdict;
mod wording;

pub use assess::{AssessmentInput, FilesAuthor, assess};
pub use catalogue::holds;
pub use explain::{Failure, FailureKind, Lock, explain};
pub use model::{Action, AttributeChange, Change, Context, Plan, PlanError, Shown};
pub use pairing::{Agreement, Ambiguity, Pair, Pairing, pair};
pub use sensitive::learn_secrets;
pub use verdict::{Assessment, ChangeCause, Row, Verdict};

#[cfg(test)]
mod tests;
