//! The parts that every page is drawn with. They know nothing of the open stack.

pub mod diff;
pub mod fit;
pub mod pane;
pub mod rows;
pub mod text;
pub mod theme;
