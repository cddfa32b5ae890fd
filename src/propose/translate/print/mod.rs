//! Stage 4: from trees to text. Only this stage knows precedence, quoting and line breaks.

mod expression;
mod file;
mod json;
mod printer;
mod sequences;
mod statements;
mod strings;

pub use expression::{template_body, width};
pub use file::{Printed, document, moved_blocks, template_file, top_block};
