//! The `provider` strings of a state: renamed aliases, stale module names, and addresses for 0.13.

use std::collections::HashSet;

use super::declared::Declared;
use super::model::{Cause, MovePlan, Moved};
use crate::propose::conventional_name;
use crate::state::{Address, ModulePath, Moves, ProviderName, ProviderRef, State};
use crate::syntax::is_identifier;
use crate::version::Release;

const BUILT_IN: (&str, &str) = ("terraform", "terraform.io/builtin/terraform");

pub(super) fn repair(declared: &Declared, state: &State, plan: &mut MovePlan) {
    let mut seen = HashSet::new();
    for (address, text) in state
        .addresses()
        .filter(|(_, text)| !text.is_empty() && seen.insert(*text))
    {
        let stored = ProviderRef::parse(text, &address.type_name);
        let followed = ProviderRef {
            module: plan.moves.module_destination(&stored.module),
            ..stored
        };
        let (repaired, cause) = repaired(declared, &followed, &plan.moves.destination(address));
        if repaired != followed {
            plan.add(
                Moved::Provider {
                    from: text.to_owned(),
                    to: repaired.to_string(),
                },
                cause,
            );
        }
    }
}

/// `user` is an entry that names the provider, at its new address.
fn repaired(declared: &Declared, provider: &ProviderRef, user: &Address) -> (ProviderRef, Cause) {
    let ancestor = |depth: usize| ModulePath::from_names(user.module.names().take(depth));
    let (mut repaired, mut cause) = (provider.clone(), Cause::Unloadable);
    // `state mv` leaves the module's old name here. A provider is configured in its user's module or above it.
    if !provider.module.names().all(is_identifier) {
        repaired.module = ancestor(provider.module.0.len());
    }
    if let Some(alias) = &provider.alias {
        let name = provider.short_name();
        // The oldest spelling does not say which module declares the alias.
        let mut homes = std::iter::once(repaired.module.clone())
            .chain((0..=user.module.0.len()).rev().map(ancestor));
        let renamed = homes.find_map(|home| declared.renamed_alias(&home, name, alias));
        if let Some(new) = renamed {
            (repaired.alias, cause) = (Some(new.to_owned()), Cause::Renamed);
        } else if !is_identifier(alias) {
            let argument = declared
                .resource(user)
                .and_then(|resource| resource.provider.as_ref());
            let configured = argument
                .and_then(|argument| argument.value.split_once('.'))
                .map(|(_, alias)| alias);
            let spelled = || {
                conventional_name(
                    "",
                    &alias.replace(|c: char| !c.is_ascii_alphanumeric(), "_"),
                )
            };
            repaired.alias = Some(
                configured
                    .filter(|a| is_identifier(a))
                    .map_or_else(spelled, str::to_owned),
            );
        }
    }
    (repaired, cause)
}

/// The moves that give every provider of a format 4 state its full address. `source_of` gives
/// `[HOST/]NAMESPACE/TYPE` for a short name; the error is a name for which it gives nothing.
pub fn qualified_providers<'a>(
    state: &State,
    target: Release,
    source_of: impl Fn(&str) -> Option<&'a str>,
) -> Result<Moves, String> {
    let mut moves = Moves::default();
    let mut seen = HashSet::new();
    for (address, text) in state.addresses().filter(|(_, text)| seen.insert(*text)) {
        let stored = ProviderRef::parse(text, &address.type_name);
        let name = stored.short_name();
        let declared = source_of(name).map(str::to_lowercase);
        let names_host = declared
            .as_ref()
            .is_some_and(|source| source.matches('/').count() == 2);
        let source = match (stored.source(), declared) {
            _ if name == BUILT_IN.0 => BUILT_IN.1.to_owned(),
            (Some(source), _) if names_host => source.to_owned(),
            (Some(source), _) => source.replacen(Release::V0_13.registry(), target.registry(), 1),
            (None, Some(source)) if names_host => source,
            (None, Some(source)) if source.contains('/') => {
                format!("{}/{source}", target.registry())
            }
            (None, Some(source)) => format!("{}/hashicorp/{source}", target.registry()),
            (None, None) => return Err(name.to_owned()),
        };
        let qualified = ProviderRef {
            name: ProviderName::Source(source),
            ..stored
        }
        .to_string();
        if qualified != text {
            moves.providers.insert(text.to_owned(), qualified);
        }
    }
    Ok(moves)
}
