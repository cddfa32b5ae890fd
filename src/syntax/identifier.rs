//! Which names need no quotes.

/// Whether 0.12 accepts `name` as a name without quotes.
pub fn is_identifier(name: &str) -> bool {
    hcl::edit::Ident::try_new(name).is_ok()
}
