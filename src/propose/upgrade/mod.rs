//! What the rules for provider upgrades are made of. Each kind of change in the catalogue is implemented here once.

mod arguments;
mod blocks;
mod course;
mod differences;
mod expression;
mod members;
mod objects;
mod paths;
mod reads;
mod rendering;
mod snippet;
mod split;
mod wording;

pub use blocks::upgrade_block;
pub use course::{Subject, Upgraded};
pub use differences::{Difference, Problem, in_block, in_read};
pub use expression::edited_part;
pub use objects::{Escape, Objects};
pub use paths::{arguments_at, is_left_out, written};
pub use reads::keep_read;
pub use rendering::{Form, Rendering};
pub use snippet::comments_above;
pub use wording::{by_hand, done, remedy_for, what_changed};
