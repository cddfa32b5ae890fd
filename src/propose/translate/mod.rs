//! Translates 0.11's language to 0.12's, keeping what every expression means.
//!
//! The stages are `infer`, `lower`, `simplify` and `print`, and `pipeline` runs them.
//! `docs/translation.md` follows an expression through all four.

mod document;
mod explain;
mod expr;
mod findings;
mod groups;
mod infer;
mod lower;
mod pipeline;
mod print;
mod sequence;
mod simplify;
#[cfg(test)]
mod tests;
mod types;
mod verify;

pub(super) use pipeline::apply;
