//! The name that replaces one which 0.12 rejects.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::config::reference::Symbol;
use crate::syntax::is_identifier;

#[derive(Deserialize)]
struct Conventions {
    kops: Kops,
    reserved_variables: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct Kops {
    other: String,
    by_type: BTreeMap<String, String>,
}

static CONVENTIONS: LazyLock<Conventions> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../assets/names.toml"))
        .expect("the embedded conventions are valid")
});

const ORDINALS: [(&str, &str); 5] = [
    ("1st", "first"),
    ("2nd", "second"),
    ("3rd", "third"),
    ("4th", "fourth"),
    ("5th", "fifth"),
];

/// The name that kOps gives a resource whose old name starts with a digit.
pub fn conventional_name(type_name: &str, old: &str) -> String {
    format!(
        "{}{old}",
        CONVENTIONS
            .kops
            .by_type
            .get(type_name)
            .unwrap_or(&CONVENTIONS.kops.other)
    )
}

pub(super) fn is_reserved(symbol: Symbol) -> bool {
    matches!(symbol, Symbol::Variable(name) if CONVENTIONS.reserved_variables.contains_key(name))
}

/// A valid name that keeps as much of the old one as it can.
pub fn replacement(symbol: Symbol, from_kops: bool) -> String {
    let old = symbol.name();
    if is_reserved(symbol) {
        return CONVENTIONS.reserved_variables[old].clone();
    }
    let words: Vec<&str> = old
        .split(|c| !is_identifier(&format!("a{c}")))
        .filter(|word| !word.is_empty())
        .collect();
    let name = words.join("_");
    let separator = if name.contains('-') && !name.contains('_') {
        '-'
    } else {
        '_'
    };
    let ordinal = ORDINALS
        .iter()
        .find_map(|(digits, word)| Some(format!("{word}{}", name.strip_prefix(digits)?)));
    let noun = match (symbol, ordinal) {
        _ if is_identifier(&name) => return name,
        (Symbol::Resource { type_name, .. }, _)
            if from_kops || CONVENTIONS.kops.by_type.contains_key(type_name) =>
        {
            return conventional_name(type_name, &name);
        }
        (_, Some(spelled)) => return spelled,
        (Symbol::Resource { type_name, .. }, _) => noun_of(type_name),
        (Symbol::ProviderAlias { provider, .. }, _) if is_identifier(provider) => provider,
        (Symbol::ProviderAlias { .. }, _) => "provider",
        (Symbol::Module(_), _) => "module",
        (Symbol::Variable(_), _) => "input",
        (Symbol::Local(_), _) => "value",
        (Symbol::Output(_), _) => "output",
    };
    format!("{noun}{separator}{}", name.trim_start_matches('-'))
}

/// The last word of a type: `bucket` for `aws_s3_bucket`.
fn noun_of(type_name: &str) -> &str {
    type_name
        .rsplit('_')
        .find(|word| is_identifier(word))
        .unwrap_or("resource")
}
