//! The first screen of an estate: a row for each deployment.

mod details;
mod guidance;
mod line;
mod list;
mod page;
mod tally;

pub use page::DashboardPage;
