//! One plan model for every Terraform version, and the verdict on it.
//!
//! [`Plan::from_text`] and [`Plan::from_json`] read, [`assess`] judges, [`pair`] finds objects that only
//! changed their name, and [`explain`] puts a failure in plain words. Nothing here does any I/O.

mod accept;
mod assess;
mod assessment;
mod catalogue;
mod diff;
mod dropped;
mod explain;
mod forcing;
mod globs;
mod input;
mod json;
mod missing;
mod model;
mod outputs;
mod pairing;
mod pending;
mod references;
mod same;
mod sensitive;
mod shown;
mod text;
mod user_data;
mod values;
mod verdict;
mod wording;

pub use assess::assess;
pub use assessment::Assessment;
pub use catalogue::holds;
pub use diff::mask as mask_attributes;
pub use explain::{Failure, FailureKind, explain};
pub use globs::Globs;
pub use input::{AssessmentInput, FilesAuthor};
pub use model::{Action, Change, Plan, PlanContext, PlanError};
pub use pairing::{Pair, Pairing, pair};
pub use pending::{Pending, PendingChange};
pub use sensitive::learn_secrets;
pub use shown::{AttributeChange, Shown};
pub use user_data::decoded as decoded_user_data;
pub use values::canonical;
pub use verdict::{ChangeCause, Row, RowSubject, Verdict};
pub use wording::{CHECK_THE_ACCOUNT, UNKNOWN_CAUSE, counted, headline, named_place, some_of, utc};

#[cfg(test)]
mod tests;
