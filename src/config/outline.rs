//! What a module declares, whichever dialect it is written in.

use std::collections::HashMap;
use std::hash::Hash;

use super::data_files::FileReference;
use super::reference::Symbol;
use super::schema::Type;
use crate::state::Mode;
use crate::syntax::Location;
use crate::version::Constraint;

/// The declarations of a file or a module. The `location` of each is that of its name.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub resources: Vec<Resource>,
    pub module_calls: Vec<ModuleCall>,
    pub variables: Vec<Variable>,
    pub outputs: Vec<Named>,
    pub locals: Vec<Named>,
    pub providers: Vec<ProviderConfig>,
    pub required_providers: Vec<RequiredProvider>,
    pub required_versions: Vec<Setting>,
    pub backend: Option<Backend>,
    pub(super) file_references: Vec<FileReference>,
}

/// An argument with a literal value, and where that value stands.
#[derive(Clone, Debug)]
pub struct Setting {
    pub value: String,
    pub location: Location,
}

#[derive(Clone, Debug)]
pub struct Named {
    pub name: String,
    pub location: Location,
}

#[derive(Clone, Debug)]
pub struct Resource {
    pub mode: Mode,
    pub type_name: String,
    pub name: String,
    /// Whether it has `count` or `for_each`.
    pub counted: bool,
    /// The `provider` argument: `aws` or `aws.west`.
    pub provider: Option<Setting>,
    pub location: Location,
}

#[derive(Clone, Debug)]
pub struct ModuleCall {
    pub name: String,
    pub source: Option<Setting>,
    pub version: Option<Setting>,
    pub location: Location,
}

impl ModuleCall {
    /// The versions that it accepts, which are all if it has no valid `version`.
    pub fn versions(&self) -> Constraint {
        let pin = self.version.as_ref();
        pin.and_then(|pin| pin.value.parse().ok())
            .unwrap_or_default()
    }
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub has_default: bool,
    /// What it takes, if it is declared in 0.12's dialect.
    pub takes: Option<Takes>,
    pub location: Location,
}

/// What a variable in 0.12's dialect takes.
#[derive(Clone, Debug)]
pub enum Takes {
    Type(Type),
    /// It has no type, and defaults to `true` or `false`.
    Boolean,
    /// It has no type.
    Anything,
}

#[derive(Clone, Debug)]
pub struct ProviderConfig {
    pub name: String,
    pub alias: Option<Setting>,
    pub version: Option<Setting>,
    pub location: Location,
}

#[derive(Clone, Debug)]
pub struct RequiredProvider {
    pub name: String,
    pub source: Option<Setting>,
    pub version: Option<Setting>,
    pub location: Location,
}

#[derive(Clone, Debug)]
pub struct Backend {
    pub kind: String,
    pub settings: serde_json::Map<String, serde_json::Value>,
    pub location: Location,
}

impl Resource {
    pub fn symbol(&self) -> Symbol<'_> {
        Symbol::Resource {
            mode: self.mode,
            type_name: &self.type_name,
            name: &self.name,
        }
    }

    /// The name of its provider: that of the `provider` argument, or else the type's first word.
    pub fn provider_name(&self) -> &str {
        let name = match &self.provider {
            Some(provider) => provider.value.split('.').next(),
            None => self.type_name.split('_').next(),
        };
        name.unwrap_or_default()
    }
}

impl Outline {
    /// Everything declared that has a name, with the place of that name.
    pub fn symbols(&self) -> impl Iterator<Item = (Symbol<'_>, &Location)> {
        let aliases = self.providers.iter().filter_map(|config| {
            let alias = config.alias.as_ref()?;
            Some((
                Symbol::ProviderAlias {
                    provider: &config.name,
                    alias: &alias.value,
                },
                &alias.location,
            ))
        });
        (self
            .resources
            .iter()
            .map(|resource| (resource.symbol(), &resource.location)))
        .chain(
            self.module_calls
                .iter()
                .map(|call| (Symbol::Module(&call.name), &call.location)),
        )
        .chain(
            self.variables
                .iter()
                .map(|variable| (Symbol::Variable(&variable.name), &variable.location)),
        )
        .chain(
            self.locals
                .iter()
                .map(|local| (Symbol::Local(&local.name), &local.location)),
        )
        .chain(
            self.outputs
                .iter()
                .map(|output| (Symbol::Output(&output.name), &output.location)),
        )
        .chain(aliases)
    }

    /// Adds the declarations of another ordinary file.
    pub fn extend(&mut self, other: Self) {
        self.resources.extend(other.resources);
        self.module_calls.extend(other.module_calls);
        self.variables.extend(other.variables);
        self.outputs.extend(other.outputs);
        self.locals.extend(other.locals);
        self.providers.extend(other.providers);
        self.required_providers.extend(other.required_providers);
        self.required_versions.extend(other.required_versions);
        self.file_references.extend(other.file_references);
        replace(&mut self.backend, other.backend);
    }

    /// Applies an override file. What it alone declares is added, as in 0.11.
    pub fn apply_override(&mut self, other: Self) {
        let address = |r: &Resource| (r.mode, r.type_name.clone(), r.name.clone());
        merge(
            &mut self.resources,
            other.resources,
            address,
            |base, new| {
                base.counted |= new.counted;
                replace(&mut base.provider, new.provider);
            },
        );
        merge(
            &mut self.module_calls,
            other.module_calls,
            |call| call.name.clone(),
            |base, new| {
                replace(&mut base.source, new.source);
                replace(&mut base.version, new.version);
            },
        );
        merge(
            &mut self.variables,
            other.variables,
            |variable| variable.name.clone(),
            |base, new| {
                base.has_default |= new.has_default;
            },
        );
        for (base, new) in [
            (&mut self.outputs, other.outputs),
            (&mut self.locals, other.locals),
        ] {
            merge(base, new, |named| named.name.clone(), |_, _| {});
        }
        let alias = |p: &ProviderConfig| {
            (
                p.name.clone(),
                p.alias.as_ref().map(|alias| alias.value.clone()),
            )
        };
        merge(&mut self.providers, other.providers, alias, |base, new| {
            replace(&mut base.version, new.version)
        });
        merge(
            &mut self.required_providers,
            other.required_providers,
            |p| p.name.clone(),
            |base, new| *base = new,
        );
        if !other.required_versions.is_empty() {
            self.required_versions = other.required_versions;
        }
        self.file_references.extend(other.file_references);
        replace(&mut self.backend, other.backend);
    }
}

fn replace<T>(base: &mut Option<T>, new: Option<T>) {
    *base = new.or(base.take());
}

fn merge<T, K: Eq + Hash>(
    base: &mut Vec<T>,
    new: Vec<T>,
    key: impl Fn(&T) -> K,
    apply: impl Fn(&mut T, T),
) {
    if new.is_empty() {
        return;
    }
    let positions: HashMap<K, usize> = base.iter().map(&key).zip(0..).collect();
    for item in new {
        match positions.get(&key(&item)) {
            Some(&position) => apply(&mut base[position], item),
            None => base.push(item),
        }
    }
}
