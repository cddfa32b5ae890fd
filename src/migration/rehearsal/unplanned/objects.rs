//! The instances that expressions can read: those of a state, and stand-ins for those that the plan will add.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::config::Schemas;
use crate::config::schema::Type;
use crate::plan::{Action, Change, Plan, canonical};
use crate::state::{Address, Key, Object, State};

/// Both sides read this in place of a text that is unknown until apply.
const STAND_IN: &str = "known-after-apply";

/// Attributes under flat keys, as [`Object::attributes`] gives them.
pub type Flat = BTreeMap<String, String>;

pub enum Instance<'a> {
    Stored(Object<'a>),
    /// An object of the migrated state, and what it was before.
    Migrated { new: Object<'a>, old: Object<'a> },
    StandIn(Flat),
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
            Self::Migrated { new, old } => {
                // A settled value is an edit of the state, which is shown as one and is no fault of an expression.
                let mut flat = new.attributes();
                for (name, before) in old.attributes() {
                    if !name.contains('.') && let Some(value) = flat.get_mut(&name) {
                        *value = before;
                    }
                }
                flat
            }
        }
    }
}

impl<'a> Objects<'a> {
    /// Today's and the migrated ones, as they will be after `plan`. `resources` are those that the old files declare.
    pub fn of_both_sides(
        [old_state, new_state]: [&'a State; 2],
        plan: &Plan,
        schemas: &Schemas,
        resources: impl Iterator<Item = Address>,
        migrated_address: &dyn Fn(&Address) -> Address,
    ) -> [Self; 2] {
        let destroys = plan.changes.iter().filter(|change| change.action == Action::Destroy && !change.deposed);
        let destroyed: HashSet<Address> = destroys.map(|change| canonical(&change.address)).collect();
        let is_kept = |object: &Object, migrated: &Address| !object.deposed && !destroyed.contains(&canonical(migrated));
        let kept = || old_state.objects().filter(|old| is_kept(old, &migrated_address(old.address)));
        let (mut before, mut after) = (Self::default(), Self::default());
        for old in kept() {
            before.add(old.address, Instance::Stored(old));
        }
        let mut earlier: HashMap<_, _> = kept().map(|old| (canonical(&migrated_address(old.address)), old)).collect();
        for new in new_state.objects().filter(|new| is_kept(new, new.address)) {
            match earlier.remove(&canonical(new.address)) {
                Some(old) => after.add(new.address, Instance::Migrated { new, old }),
                None => after.add(new.address, Instance::Stored(new)),
            }
        }
        let old_names: HashMap<Address, Address> = resources.map(|old| (migrated_address(&old), old)).collect();
        for change in &plan.changes {
            if matches!(change.action, Action::Create | Action::Read) {
                let flat = stand_in(change, schemas);
                if let Some(old) = old_names.get(&change.address.resource()) {
                    before.add(&Address { key: change.address.key.clone(), ..old.clone() }, Instance::StandIn(flat.clone()));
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

/// The planned scalars and maps of an object, with a made-up value for each scalar that is unknown.
fn stand_in(change: &Change, schemas: &Schemas) -> Flat {
    let schema = schemas.resource(change.address.mode, &change.address.type_name);
    let mut flat = Flat::new();
    for (path, value) in change.planned_values() {
        let name = path.split('.').next().unwrap_or(path);
        let mut ty = schema.and_then(|block| block.attributes.get(name)).map(|attribute| &attribute.ty);
        if name != path {
            let Some(Type::Map(element)) = ty else { continue };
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
