//! The whole migration on copies. Nothing outside `.tfuplift/` is written.

mod advice;
mod assess;
mod baseline;
mod deployment;
mod downloads;
mod earlier;
mod mirror;
mod moved_state;
mod planner;
mod plans;
mod repeat;
mod route;
mod run;
mod sandbox;
mod scope;

pub use assess::{Migrated, assess_migrated};
pub use planner::{Files, Planner};
pub use plans::Planned;
pub use route::route;
pub use run::{Rehearsal, rehearse};
pub use scope::DeploymentScope;
