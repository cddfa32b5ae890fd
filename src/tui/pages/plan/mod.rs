//! Step 4: the three plans, with what puts data at risk first.

mod banner;
mod declaration;
mod details;
mod kept;
mod list;
mod listing;
mod live_output;
mod page;
mod pairing;
mod plan_pane;
mod row;
mod tabs;

pub use page::PlanPage;
