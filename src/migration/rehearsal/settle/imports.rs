//! Finds the new resources that stand for a setting which an object of the state has already.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashSet};

use super::declared::Declared;
use crate::migration::rehearsal::sandbox::Import;
use crate::migration::rehearsal::scope::DeploymentScope;
use crate::plan::{Action, Pending};
use crate::propose::providers::Course;
use crate::propose::providers::changes::{self, Change, Split};
use crate::state::{Address, Key, Mode, State};

/// A setting that a stored object has, and that is a resource of its own now.
pub struct StoredSetting {
    parent: Address,
    parent_id: String,
    split: &'static Split,
    /// Made of the stored values, so that an edit which has not been applied yet stays in the plan.
    import_id: String,
}

/// `stored` is the state as the old providers wrote it.
pub fn stored_settings(scope: &DeploymentScope, stored: &State) -> Vec<StoredSetting> {
    let mut splits: BTreeMap<&str, Vec<&Split>> = BTreeMap::new();
    let choices = scope
        .providers()
        .into_iter()
        .flat_map(|providers| &providers.by_name);
    for (name, _) in choices.filter(|(_, choice)| matches!(choice.course, Course::Upgraded { .. }))
    {
        for entry in changes::all(name) {
            for type_name in &entry.types {
                if let Change::Split(split) = &entry.change {
                    splits.entry(type_name).or_default().push(split);
                }
            }
        }
    }
    let mut settings = Vec::new();
    for object in stored
        .objects()
        .filter(|object| object.address.mode == Mode::Managed && !object.deposed)
    {
        let Some((splits, parent_id)) = splits
            .get(&*object.address.type_name)
            .and_then(|splits| Some((splits, object.id()?)))
        else {
            continue;
        };
        let attributes = object.attributes();
        for split in splits
            .iter()
            .filter(|split| has_setting(&attributes, &split.from))
        {
            let filled = |id: String, (name, value): (&String, &String)| {
                id.replace(&format!("{{{name}}}"), value)
            };
            settings.push(StoredSetting {
                parent: object.address.clone(),
                parent_id: parent_id.clone(),
                split,
                import_id: attributes.iter().fold(split.import.clone(), filled),
            });
        }
    }
    settings
}

fn has_setting(attributes: &BTreeMap<String, String>, name: &str) -> bool {
    attributes.get(name).is_some_and(|value| !value.is_empty())
        || attributes
            .get(&format!("{name}.#"))
            .is_some_and(|count| count != "0")
}

/// The imports that a plan shows to be needed.
pub fn planned(settings: &[StoredSetting], pending: &Pending) -> Vec<Import> {
    let mut imports = Vec::new();
    for change in pending
        .changes
        .iter()
        .filter(|change| change.action == Action::Create)
    {
        let is_it = |setting: &&StoredSetting| {
            setting.split.to == change.address.type_name
                && change.after[&setting.split.link] == setting.parent_id
        };
        if let Some(setting) = settings.iter().find(is_it) {
            imports.push(Import {
                address: change.address.clone(),
                id: setting.import_id.clone(),
            });
        }
    }
    imports
}

/// The imports that the files alone show to be needed, which spares a plan. They are of the resources that have
/// their parent's name and one instance for each of its instances.
pub fn foreseen(
    scope: &DeploymentScope,
    settings: &[StoredSetting],
    stored: &State,
) -> Vec<Import> {
    let declared = LazyCell::new(|| Declared::of(scope));
    let present = LazyCell::new(|| {
        stored
            .addresses()
            .map(|(address, _)| address.resource())
            .collect::<HashSet<_>>()
    });
    let mut imports = Vec::new();
    for StoredSetting {
        parent,
        split,
        import_id,
        ..
    } in settings
    {
        let arguments = |type_name| declared.get(&parent.module, type_name, &parent.name);
        let (Some(old), Some(new)) = (arguments(&parent.type_name), arguments(&split.to)) else {
            continue;
        };
        let name = format!("{}.{}", parent.type_name, parent.name);
        let (key, instance) = match (new.get("count"), new.get("for_each")) {
            (Some(count), _) if *count == format!("length({name})") => {
                (parent.key.clone().or(Some(Key::Index(0))), "[count.index]")
            }
            (None, Some(all)) if old.get("for_each") == Some(all) => {
                (parent.key.clone(), "[each.key]")
            }
            (None, None) => (None, ""),
            _ => continue,
        };
        let address = Address {
            type_name: split.to.clone(),
            key,
            ..parent.clone()
        };
        if new.get(&split.link) == Some(&format!("{name}{instance}.id"))
            && !present.contains(&address.resource())
        {
            imports.push(Import {
                address,
                id: import_id.clone(),
            });
        }
    }
    imports
}
