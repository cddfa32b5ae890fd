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
    [
        language::TABLE,
        providers::TABLE,
        onward::SINCE_0_13,
        onward::SINCE_0_15,
        onward::SINCE_1_3,
    ]
    .into_iter()
    .flatten()
    .copied()
}

impl std::fmt::Display for Rule {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.pad(self.name)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::fmt::Write;

    use super::*;

    const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/rules.md");
    const FIRST_RULE: &str = "\n### ";

    fn reference() -> String {
        let mut text = String::new();
        for Rule {
            name,
            reason,
            before,
            after,
        } in all()
        {
            write!(
                text,
                "{FIRST_RULE}{name}\n\n{reason}\n\n```hcl\n{before}\n```\n"
            )
            .unwrap();
            if !after.is_empty() {
                write!(text, "\nbecomes\n\n```hcl\n{after}\n```\n").unwrap();
            }
        }
        text
    }

    #[test]
    fn the_page_lists_every_rule_as_the_tables_have_it() {
        let page = std::fs::read_to_string(PAGE).unwrap();
        let wanted = format!("{}{}", page.split(FIRST_RULE).next().unwrap(), reference());
        if std::env::var_os("UPDATE_RULES").is_some() {
            return std::fs::write(PAGE, wanted).unwrap();
        }
        assert!(
            page == wanted,
            "docs/rules.md is out of date; run UPDATE_RULES=1 cargo test --lib rules"
        );
    }

    #[test]
    fn names_are_unique() {
        let mut seen = HashSet::new();
        all().for_each(|rule| assert!(seen.insert(rule.name), "{rule}"));
    }
}
