//! Step 4: the three plans, with what puts data at risk first.

mod declaration;
mod details;
mod list;
mod live_output;
mod page;
mod pairing;
mod plan_pane;
mod row;
mod tabs;

pub use page::PlanPage;
