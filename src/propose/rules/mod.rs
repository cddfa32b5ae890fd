//! Every kind of finding, with its reason and an example. `docs/rules.md` is checked against these tables.

mod language;
mod onward;
mod providers;

pub use language::*;
pub use onward::*;
pub use providers::*;

#[derive(Debug, PartialEq, Eq)]
pub struct Rule {
    /// Stable, in kebab case.
    pub name: &'static str,
    pub reason: &'static str,
    /// An example of the fault.
    pub before: &'static str,
    /// What the example becomes; empty where nothing is rewritten.
    pub after: &'static str,
}

/// Declares a static for each rule, and a table of them all.
macro_rules! rules {
    ($table:ident: $($id:ident = $name:literal, $reason:literal, $before:literal => $after:literal;)*) => {
        $(pub static $id: $crate::propose::Rule =
            $crate::propose::Rule { name: $name, reason: $reason, before: $before, after: $after };)*
        pub(super) static $table: &[&$crate::propose::Rule] = &[$(&$id),*];
    };
}
use rules;

pub fn all() -> impl Iterator<Item = &'static Rule> {
    [language::TABLE, providers::TABLE, onward::SINCE_0_13, onward::SINCE_0_15, onward::SINCE_1_3]
        .into_iter()
        .flatten()
        .copied()
}

impl std::fmt::Display for Rule {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.pad(self.name)
    }
}
