//! The instances that expressions can read: those of a state, and stand-ins for those that the plan will add.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::config::Schemas;
use crate::config::remote_state::REMOTE_STATE;
use crate::config::schema::Type;
use crate::plan::{Action, Change, Plan, canonical};
use crate::state::{Address, Key, Mode, Object, State};

/// Both sides read this in place of a text that is unknown until apply.
const STAND_IN: &str = "known-after-apply";

/// Attributes under flat keys, as [`Object::attributes`] gives them.
pub type Flat = BTreeMap<String, String>;

pub enum Instance<'a> {
    Stored(Object<'a>),
    /// An object of the migrated state, and what it was before.
    Migrated {
        new: Object<'a>,
        old: Object<'a>,
        has_new_provider: bool,
    },
    StandIn(Flat),
}

/// The two states of a deployment, and what leads from one to the other.
pub struct States<'a> {
    pub old: &'a State,
    pub new: &'a State,
    pub changes_providers: bool,
}

/// By resource, and then by key. An instance without a key has the index 0.
#[derive(Default)]
pub struct Objects<'a>(HashMap<Address, BTreeMap<Key, Instance<'a>>>);

impl Instance<'_> {
    pub fn is_stand_in(&self) -> bool {
        matches!(self, Self::StandIn(_))
    }

    pub fn attributes(&self) -> Flat {
        match self {
            Self::Stored(object) => object.attributes(),
            Self::StandIn(flat) => flat.clone(),
            Self::Migrated { old, .. } if old.address.type_name == REMOTE_STATE => old.attributes(),
            Self::Migrated {
                new,
                old,
                has_new_provider,
            } => {
                let takes_new_collections = *has_new_provider && new.address.mode == Mode::Managed;
                merged(old.attributes(), new.attributes(), takes_new_collections)
            }
        }
    }
}

impl<'a> Objects<'a> {
    /// Today's and the migrated ones, as they will be after `plan`. `resources` are those that the old files declare.
    pub fn of_both_sides(
        states: &States<'a>,
        plan: &Plan,
        schemas: &Schemas,
        resources: impl Iterator<Item = Address>,
        migrated_address: &dyn Fn(&Address) -> Address,
    ) -> [Self; 2] {
        let destroys = plan
            .changes
            .iter()
            .filter(|change| change.action == Action::Destroy && !change.deposed);
        let destroyed: HashSet<Address> =
            destroys.map(|change| canonical(&change.address)).collect();
        let is_kept = |object: &Object, migrated: &Address| {
            !object.deposed && !destroyed.contains(&canonical(migrated))
        };
        let kept = || {
            states
                .old
                .objects()
                .filter(|old| is_kept(old, &migrated_address(old.address)))
        };
        let (mut before, mut after) = (Self::default(), Self::default());
        for old in kept() {
            before.add(old.address, Instance::Stored(old));
        }
        let mut earlier: HashMap<_, _> = kept()
            .map(|old| (canonical(&migrated_address(old.address)), old))
            .collect();
        for new in states.new.objects().filter(|new| is_kept(new, new.address)) {
            match earlier.remove(&canonical(new.address)) {
                Some(old) => after.add(
                    new.address,
                    Instance::Migrated {
                        new,
                        old,
                        has_new_provider: states.changes_providers,
                    },
                ),
                None if new.address.mode == Mode::Managed => {
                    after.add(new.address, Instance::Stored(new))
                }
                None => {}
            }
        }
        // The migration reads data sources again, and so adds and drops some. Both sides get the old ones.
        for (address, old) in earlier {
            if address.mode == Mode::Data {
                after.add(&address, Instance::Stored(old));
            }
        }
        let old_names: HashMap<Address, Address> =
            resources.map(|old| (migrated_address(&old), old)).collect();
        for change in &plan.changes {
            if matches!(change.action, Action::Create | Action::Read) {
                let flat = stand_in(change, schemas);
                if let Some(old) = old_names.get(&change.address.resource()) {
                    before.add(
                        &Address {
                            key: change.address.key.clone(),
                            ..old.clone()
                        },
                        Instance::StandIn(flat.clone()),
                    );
                }
                after.add(&change.address, Instance::StandIn(flat));
            }
        }
        [before, after]
    }

    /// The first instance that is added at an address stays.
    fn add(&mut self, address: &Address, instance: Instance<'a>) {
        let instances = self.0.entry(address.resource()).or_default();
        instances.entry(key_of(address)).or_insert(instance);
    }

    pub fn of_resource(&self, resource: &Address) -> impl Iterator<Item = (&Key, &Instance<'a>)> {
        self.0.get(resource).into_iter().flatten()
    }

    pub fn get(&self, address: &Address) -> Option<&Instance<'a>> {
        self.0.get(&address.resource())?.get(&key_of(address))
    }
}

pub fn key_of(address: &Address) -> Key {
    address.key.clone().unwrap_or(Key::Index(0))
}

/// The old values, and whatever the migration adds or gives another shape. A value that it has settled or read again
/// is an edit of the state, which is shown as one and is no fault of an expression.
fn merged(old: Flat, new: Flat, takes_new_collections: bool) -> Flat {
    let shape = |flat: &Flat, name: &str| {
        ["", ".#", ".%"]
            .into_iter()
            .find(|end| flat.contains_key(&format!("{name}{end}")))
    };
    let is_kept = |name: &str| match (shape(&old, name), shape(&new, name)) {
        (before, Some(after)) => {
            before == Some(after) && (after.is_empty() || !takes_new_collections)
        }
        (_, None) => true,
    };
    // A map may gain entries, such as a trigger for a provisioner.
    let is_added =
        |key: &str| !is_kept(attribute_of(key)) || shape(&new, attribute_of(key)) == Some(".%");
    let added = new.iter().filter(|(key, _)| is_added(key));
    let kept = old.iter().filter(|(key, _)| is_kept(attribute_of(key)));
    added
        .chain(kept)
        .map(|(key, value)| (key.clone(), value.clone()))
        .collect()
}

fn attribute_of(key: &str) -> &str {
    key.split('.').next().unwrap_or(key)
}

/// The planned scalars and maps of an object, with a made-up value for each scalar that is unknown.
fn stand_in(change: &Change, schemas: &Schemas) -> Flat {
    let schema = schemas.resource(change.address.mode, &change.address.type_name);
    let mut flat = Flat::new();
    for (path, value) in change.planned_values() {
        let name = attribute_of(path);
        let mut ty = schema
            .and_then(|block| block.attributes.get(name))
            .map(|attribute| &attribute.ty);
        if name != path {
            let Some(Type::Map(element)) = ty else {
                continue;
            };
            let count = flat.entry(format!("{name}.%")).or_default();
            *count = (count.parse().unwrap_or(0) + 1_usize).to_string();
            ty = Some(element);
        }
        let text = match (value, ty) {
            (Some(text), _) => text,
            (None, Some(Type::String)) => STAND_IN,
            (None, Some(Type::Number)) => "1",
            (None, Some(Type::Bool)) => "true",
            (None, _) => continue,
        };
        flat.insert(path.to_owned(), text.to_owned());
    }
    flat
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flat(pairs: &str) -> Flat {
        let pairs = pairs.split(' ').filter_map(|pair| pair.split_once('='));
        pairs
            .map(|(key, value)| (key.to_owned(), value.to_owned()))
            .collect()
    }

    #[test]
    fn values_that_were_read_again_stay_and_added_ones_count() {
        let old = "id=a ips.#=1 ips.77=x triggers.%=1 triggers.a=1 zone=z";
        let new = "id=b ips.#=2 ips.0=x ips.1=y triggers.%=2 triggers.a=1 triggers.b=2 zone.#=1 zone.0=z arn=r";
        assert_eq!(
            merged(flat(old), flat(new), false),
            flat(
                "id=a ips.#=1 ips.77=x triggers.%=1 triggers.a=1 triggers.b=2 zone.#=1 zone.0=z arn=r"
            )
        );
        assert_eq!(
            merged(flat(old), flat(new), true),
            flat(&new.replace("id=b", "id=a"))
        );
    }
}
