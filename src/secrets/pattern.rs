//! Regular expressions that cannot fail to compile.

use regex::Regex;

/// Compiles a pattern that is written in the source.
pub(crate) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("patterns in the source are valid")
}
