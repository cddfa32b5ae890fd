//! The rules that loading, naming and the translation from 0.11 report as they go.

mod aws_schema;
pub mod names;
pub mod reading;
pub mod structure;
pub mod syntax;
pub mod values;

#[cfg(test)]
pub fn all() -> impl Iterator<Item = &'static crate::propose::Rule> {
    [
        reading::TABLE,
        names::TABLE,
        syntax::TABLE,
        structure::TABLE,
        values::TABLE,
    ]
    .into_iter()
    .flatten()
    .copied()
}
