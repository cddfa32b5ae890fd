//! What can be told from a value alone, without its name.

use std::sync::LazyLock;

use regex::Regex;

use super::pattern::pattern;

const ENVIRONMENTS: &[&str] = &[
    "default",
    "demo",
    "dev",
    "development",
    "integration",
    "live",
    "preprod",
    "prd",
    "prod",
    "production",
    "qa",
    "sandbox",
    "stage",
    "staging",
    "stg",
    "test",
    "testing",
    "uat",
];
/// A shorter mix of upper case, lower case and digits may well be a name, such as `Web01`.
const SHORTEST_MIXED: usize = 8;
/// From this length on, any mix of letters and digits is taken for an encoded key, such as a hexadecimal one.
const SHORTEST_ENCODED: usize = 20;

/// The regions and zones of AWS, Google Cloud and Azure.
static REGION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:[a-z]{2,12}(?:-gov)?-(?:north|south|east|west|central){1,2}-?[0-9]{1,2}(?:-?[a-z])?",
        r"|(?:north|south|east|west|central){1,2}(?:us|europe|asia|india)[0-9]?)$",
    ))
});

/// Whether this is a usual name of an environment, such as `prod`.
pub fn is_environment(word: &str) -> bool {
    ENVIRONMENTS.contains(&word)
}

/// Whether this is the name of a region or an environment. Such names appear all over a plan.
pub fn is_commonplace(value: &str) -> bool {
    is_environment(value) || REGION.is_match(value)
}

/// Whether the value says where something is kept, or is a public key.
pub fn is_public(value: &str) -> bool {
    let starts = [
        "arn:aws",
        "alias/",
        "~/",
        "./",
        "../",
        "ssh-rsa ",
        "ssh-ed25519 ",
    ];
    starts.iter().any(|start| value.starts_with(start)) || value.ends_with(".tfstate")
}

/// Whether a value mixes cases and digits as generated secrets do.
pub(super) fn is_random(value: &str) -> bool {
    let kinds = [
        char::is_ascii_lowercase,
        char::is_ascii_uppercase,
        char::is_ascii_digit,
    ];
    kinds
        .iter()
        .all(|kind| value.chars().any(|character| kind(&character)))
}

/// The words of a text that look like a generated password or key.
pub fn generated_words(text: &str) -> impl Iterator<Item = &str> {
    let is_encoded = |word: &str| {
        word.len() >= SHORTEST_ENCODED
            && word.contains(|c: char| c.is_ascii_digit())
            && word.contains(|c: char| c.is_ascii_alphabetic())
    };
    text.split(|c: char| c.is_whitespace() || "\"'=:,;./_-()[]{}".contains(c))
        .filter(move |word| (word.len() >= SHORTEST_MIXED && is_random(word)) || is_encoded(word))
}

pub fn looks_generated(value: &str) -> bool {
    generated_words(value).next().is_some()
}
