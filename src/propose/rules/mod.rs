//! Every kind of finding. See `docs/adding-a-rule.md`.
//!
//! A rule for text in 0.12's syntax is a file of its own, with a `RULE` and its `CHECKS`. The findings of loading,
//! of naming and of the translation from 0.11 are `diagnostics`, which have no checks of their own.

mod backend_blocks;
mod diagnostics;
#[cfg(test)]
mod tests;

pub use self::backend_setting::note_on_given_setting;
pub use self::diagnostics::names::*;
pub use self::diagnostics::reading::*;
pub use self::diagnostics::structure::*;
pub use self::diagnostics::syntax::*;
pub use self::diagnostics::values::*;
pub use self::module_source::RULE as MODULE_SOURCE;
pub use self::provider_conflict::RULE as PROVIDER_CONFLICT;
pub use self::provider_upgrade::RULE as PROVIDER_UPGRADE;
pub use self::remote_module::RULE as REMOTE_MODULE;
pub use self::removed_backend_setting::{
    RULE as REMOVED_BACKEND_SETTING, removed_backend_settings,
};
pub use self::required_version::allows as allows_release;
pub use self::template_provider::RULE as TEMPLATE_PROVIDER;
use super::Rule;
use super::check::Check;
pub use checkout_ref::RULE as CHECKOUT_REF;

/// Declares each rule's module, lists the rule, and makes a test of its example.
macro_rules! rules {
    ($($file:ident,)*) => {
        $(mod $file;)*

        static RULES: &[(&Rule, &[Check])] = &[$((&$file::RULE, $file::CHECKS)),*];

        #[cfg(test)]
        mod example {
            $(#[test]
            fn $file() {
                super::tests::examples::assert_holds(&[&super::$file::RULE]);
            })*
        }
    };
}

// In the order in which they run. Each sees the fixes of those above it.
rules! {
    unquoted_key,
    module_source,
    kind_change,
    provider_breaking_change,
    garbled_port,
    quoted_reference,
    dependency_path,
    passed_provider,
    inherited_alias,
    unused_read,
    planned_timestamp,
    address_function,
    changed_function,
    concluded_experiment,
    quoted_type,
    ignore_wildcard,
    template_provider,
    removed_function,
    provider_upgrade,
    provider_schema,
    old_idiom,
    removed_provisioner,
    destroy_provisioner,
    removed_backend,
    removed_backend_setting,
    backend_setting,
    required_version,
    provider_pin,
    pin_in_provider_block,
    proxy_provider,
    provider_unpinned,
    provider_source,
    provider_version,
    provider_conflict,
    sensitive_output,
    // It copies downloads as the rules above have left them.
    remote_module,
    // Last, since it has to know whether any rule has changed a checkout.
    checkout_ref,
}

/// For the tests of the examples, and for `docs/rules.md`.
#[cfg(test)]
pub fn all() -> impl Iterator<Item = &'static Rule> {
    diagnostics::all().chain(RULES.iter().map(|(rule, _)| *rule))
}

/// Every check with its rule, in order.
pub(super) fn checks() -> impl Iterator<Item = (&'static Rule, &'static Check)> {
    RULES
        .iter()
        .flat_map(|(rule, checks)| checks.iter().map(|check| (*rule, check)))
}
