//! Text that stands where a secret could be, but is not one.

use super::values::is_public;

/// What stands in the place of a secret.
pub const MASK: &str = "(sensitive)";

/// Whether `value` may be shown even under a secret name. That includes interpolations: they are code,
/// which the operator must be able to read in a diff.
pub(super) fn is_placeholder(value: &str) -> bool {
    let is_code = (value.starts_with("${")
        && (value.ends_with('}') || value.rfind("${") > value.rfind('}')))
        || ["var.", "local.", "module.", "data."]
            .iter()
            .any(|scope| value.starts_with(scope));
    is_code || is_public(value) || matches!(value, "" | "true" | "false" | "null" | MASK)
}
