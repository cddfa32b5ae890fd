//! From which version to which a module's providers go, and which of the catalogue's changes that makes due.

use std::collections::BTreeMap;

use super::members::{Inside, Member};
use crate::config::modern::declared;
use crate::config::reference::Symbol;
use crate::config::{ModuleOrigin, Schemas, schema};
use crate::propose::check::ModuleContext;
use crate::propose::providers::changes::{self, Change, Entry, PROVIDER_BLOCK, type_key};
use crate::propose::providers::{self, Course, catalogue};
use crate::state::Mode;
use crate::syntax::hcl2::Block;
use crate::version::Version;

/// The upgraded providers of one module.
pub struct Upgraded<'a>(BTreeMap<&'a str, ProviderUpgrade<'a>>);

pub struct ProviderUpgrade<'a> {
    pub name: &'a str,
    /// The oldest version for which the module's text may be meant.
    pub from: Version,
    /// The newest version that one of the module's stacks has today.
    pub newest_from: Version,
    pub to: &'a Version,
    old: &'a Schemas,
    new: &'a Schemas,
    /// Whether it is the provider that the catalogue describes, and not a namesake.
    is_catalogued: bool,
    /// A download is not copied for what is merely deprecated.
    spares_deprecated: bool,
}

/// A type of an upgraded provider, or its `provider` block.
#[derive(Clone)]
pub struct Subject<'a> {
    pub upgrade: &'a ProviderUpgrade<'a>,
    /// `None` for the `provider` block.
    pub resource: Option<(Mode, String)>,
}

impl<'a> Upgraded<'a> {
    /// `None` if no provider of the module's stacks is upgraded.
    pub fn of(context: &ModuleContext<'a>) -> Option<Self> {
        let (module, inputs) = (context.module, context.inputs);
        let mut upgrades: BTreeMap<&str, ProviderUpgrade> = BTreeMap::new();
        for stack in inputs.providers.distinct_readers_of(&module.dir) {
            for (name, choice) in &stack.by_name {
                let (Course::Upgraded { from }, Some(to)) =
                    (&choice.course, choice.target.version())
                else {
                    continue;
                };
                // Files whose pins start later were written, or have been rewritten, for that version.
                let pins = providers::pins(module).filter(|(pinned, _)| pinned == name);
                let own = pins
                    .filter_map(|(_, pin)| providers::lowest(&pin.value.parse().ok()?))
                    .max();
                let oldest = from.version().max(stack.floors.get(name)).max(own.as_ref());
                let from = oldest.cloned().unwrap_or(Version::new(0, 0, 0));
                let upgrade = upgrades.entry(name).or_insert_with(|| ProviderUpgrade {
                    name,
                    from: from.clone(),
                    newest_from: from.clone(),
                    to,
                    old: inputs.schemas_for(module),
                    new: inputs.final_schemas_for(module),
                    is_catalogued: catalogue::known_as(name, choice.declared_source.as_deref())
                        .is_some(),
                    spares_deprecated: module.origin == ModuleOrigin::Downloaded,
                });
                upgrade.from = from.clone().min(upgrade.from.clone());
                upgrade.newest_from = from.max(upgrade.newest_from.clone());
                upgrade.to = to.min(upgrade.to);
            }
        }
        (!upgrades.is_empty()).then_some(Self(upgrades))
    }

    /// What a top-level block declares, if its provider is upgraded.
    pub fn declared_by(&'a self, block: &Block) -> Option<Subject<'a>> {
        if block.kind.text == PROVIDER_BLOCK {
            return Some(Subject {
                upgrade: self.0.get(block.label(0))?,
                resource: None,
            });
        }
        let Symbol::Resource {
            mode, type_name, ..
        } = declared(block)?
        else {
            return None;
        };
        let Some(named) = block.body.get("provider") else {
            return self.of_type(mode, type_name);
        };
        Some(Subject {
            upgrade: self.0.get(&*named.words().first()?.text)?,
            resource: Some((mode, type_name.to_owned())),
        })
    }

    pub fn of_type(&'a self, mode: Mode, type_name: &str) -> Option<Subject<'a>> {
        let implied = type_name.split('_').next()?;
        // `google-beta` serves `google_*`.
        let serves = |upgrade: &&ProviderUpgrade| {
            upgrade
                .old
                .resource_in(upgrade.name, mode, type_name)
                .is_some()
        };
        Some(Subject {
            upgrade: self
                .0
                .get(implied)
                .or_else(|| self.0.values().find(serves))?,
            resource: Some((mode, type_name.to_owned())),
        })
    }

    pub fn all(&self) -> impl Iterator<Item = &ProviderUpgrade<'a>> {
        self.0.values()
    }
}

impl ProviderUpgrade<'_> {
    pub fn crosses(&self, release: &Version) -> bool {
        self.from < *release && release <= self.to
    }

    /// Whether one of the module's stacks crosses the release while another is past it.
    pub fn divides_stacks(&self, release: &Version) -> bool {
        self.crosses(release) && self.newest_from >= *release
    }

    pub fn has_new_schema(&self) -> bool {
        self.new.has_provider(self.name)
    }
}

impl<'a> Subject<'a> {
    /// As the catalogue names it.
    pub fn key(&self) -> String {
        match &self.resource {
            Some((mode, type_name)) => type_key(*mode, type_name),
            None => PROVIDER_BLOCK.to_owned(),
        }
    }

    /// Another type of the same mode and provider.
    pub fn retyped(&self, type_name: &str) -> Self {
        Self {
            upgrade: self.upgrade,
            resource: self
                .resource
                .as_ref()
                .map(|(mode, _)| (*mode, type_name.to_owned())),
        }
    }

    pub fn old_schema(&self) -> Option<&'a schema::Block> {
        self.schema_in(self.upgrade.old)
    }

    pub fn new_schema(&self) -> Option<&'a schema::Block> {
        self.schema_in(self.upgrade.new)
    }

    fn schema_in(&self, schemas: &'a Schemas) -> Option<&'a schema::Block> {
        match &self.resource {
            Some((mode, type_name)) => schemas.resource_in(self.upgrade.name, *mode, type_name),
            None => schemas.provider(self.upgrade.name),
        }
    }

    /// All that the catalogue says of it.
    pub fn entries(&self) -> Vec<&'static Entry> {
        if self.upgrade.is_catalogued {
            changes::of_type(self.upgrade.name, &self.key())
        } else {
            Vec::new()
        }
    }

    /// The entries that are due, in order. Those of a type to which it is renamed follow.
    pub fn due(&self) -> Vec<&'static Entry> {
        let mut due = self.entries();
        due.retain(|entry| self.is_due(entry));
        if let Some((_, new_type)) = self.rename() {
            let mut later = self.retyped(new_type).due();
            later.retain(|entry| !due.iter().any(|own| std::ptr::eq(*own, *entry)));
            due.extend(later);
        }
        due
    }

    /// The type that it becomes.
    pub fn rename(&self) -> Option<(&'static Entry, &'static str)> {
        for entry in self.entries() {
            if let Change::RenameType { to } = &entry.change
                && self.is_due(entry)
            {
                return Some((entry, to));
            }
        }
        None
    }

    fn is_due(&self, entry: &Entry) -> bool {
        let upgrade = self.upgrade;
        if entry.change.needs_crossing() {
            return upgrade.crosses(&entry.release);
        }
        if entry.release > *upgrade.to {
            return false;
        }
        // Past its release an old name may have a new meaning, so then only the schema can say that it has to go.
        upgrade.crosses(&entry.release) && !upgrade.spares_deprecated
            || upgrade.has_new_schema() && self.has_to_go(&entry.change)
    }

    fn has_to_go(&self, change: &Change) -> bool {
        let Some(schema) = self.new_schema() else {
            return true;
        };
        let minds_deprecated = !self.upgrade.spares_deprecated;
        let has_to_go = |path: &String| match Inside::Block(schema).at(path) {
            None => true,
            Some(Member {
                deprecation: Some(_),
                ..
            }) => minds_deprecated,
            Some(member) => match change {
                Change::BlockToMap { .. } => !member.is_block,
                Change::RemoveArgument { .. } => member.is_read_only,
                _ => false,
            },
        };
        change.paths().iter().any(has_to_go) || schema.deprecated && minds_deprecated
    }
}
