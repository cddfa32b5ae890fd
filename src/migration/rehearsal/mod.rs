//! The whole migration on copies. Nothing outside `.tfuplift/` is written.

mod advice;
mod assess;
mod backend_steps;
mod baseline;
mod deployment;
mod downloads;
mod earlier;
mod guard;
mod kept;
mod left_behind;
mod mirror;
mod moved_state;
mod planner;
mod plans;
mod remote_modules;
mod repeat;
mod revision;
mod route;
mod run;
mod sandbox;
mod scope;
mod settle;
mod summary;
mod unit;
mod upstream;

pub use assess::{Migrated, assess_migrated};
pub(super) use downloads::add_checkouts;
pub use kept::KeptPlans;
pub use planner::{Files, Planner};
pub use plans::Planned;
pub use remote_modules::tag_steps;
pub use route::route;
pub use run::{Rehearsal, Watcher, rehearse, rehearse_watched};
pub use scope::DeploymentScope;
