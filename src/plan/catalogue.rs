//! The resource types that hold data, from `assets/data-types.toml`.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use serde::Deserialize;

use super::values::{Flat, names};

#[derive(Deserialize)]
struct Catalogue {
    types: HashMap<String, Kind>,
    endings: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Kind {
    noun: String,
    size: Option<String>,
    unit: Option<String>,
}

static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| {
    toml::from_str(include_str!("../../assets/data-types.toml")).expect("the embedded catalogue is valid")
});

/// The noun for a type that holds data, such as "volume". `protected` are the types given with `--protect`.
pub fn holds(type_name: &str, protected: &[String]) -> Option<&'static str> {
    let by_ending = || CATALOGUE.endings.iter().find(|(ending, _)| type_name.ends_with(*ending));
    let listed = kind(type_name).map(|kind| &kind.noun).or_else(|| Some(by_ending()?.1));
    listed
        .map(String::as_str)
        .or_else(|| protected.iter().any(|p| p == type_name).then_some("protected resource"))
}

/// Later versions of a type (`_v1`, `_v3`) hold what the listed one does.
fn kind(type_name: &str) -> Option<&'static Kind> {
    let unversioned = || type_name.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix("_v");
    CATALOGUE.types.get(type_name).or_else(|| CATALOGUE.types.get(unversioned()?))
}

/// The size with its unit, if the type has one and `values` give it.
pub(super) fn size(type_name: &str, values: &Flat) -> Option<String> {
    let Kind { size, unit, .. } = kind(type_name)?;
    let size = size.as_ref()?;
    let amount =
        values.iter().find(|(path, _)| names(path) == *size)?.1.text().filter(|a| !matches!(*a, "" | "0"))?;
    Some(unit.as_ref().map_or_else(|| amount.to_owned(), |unit| format!("{amount} {unit}")))
}
