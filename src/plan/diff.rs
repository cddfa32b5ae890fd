//! The attributes that differ between two values, masked for showing.

use std::collections::{BTreeSet, HashMap};

use super::values::{Raw, Tree, Value, ancestors, is_setting, join, names};
use super::{AttributeChange, Change, Shown, user_data};
use crate::secrets::{MASK, Secrets};

/// Compares two trees under `path`. List elements that only shifted do not count.
pub fn trees(path: &str, before: &Tree, after: &Tree, raw: &Raw, found: &mut Vec<AttributeChange>) {
    static NULL: Tree = Tree::NULL;
    match (before, after) {
        _ if before == after => {}
        (Tree::Map(old), Tree::Map(new)) => {
            for key in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
                let (old, new) = (old.get(key).unwrap_or(&NULL), new.get(key).unwrap_or(&NULL));
                trees(&join(path, key), old, new, raw, found);
            }
        }
        (Tree::List(old), Tree::List(new)) => {
            let (mut removed, mut added) = (surplus(old, new), surplus(new, old));
            if removed.is_empty() && added.is_empty() {
                (removed, added) = (surplus(old, &[]), surplus(new, &[]));
            }
            let mut removed = removed.into_iter();
            for (at, new) in added {
                trees(
                    &join(path, at),
                    removed.next().map_or(&NULL, |(_, old)| old),
                    new,
                    raw,
                    found,
                );
            }
            for (at, old) in removed {
                trees(&join(path, at), old, &NULL, raw, found);
            }
        }
        _ => {
            let (old, mut new) = (before.flatten(path), after.flatten(path));
            let unknown = matches!(after, Tree::Leaf(Value::Unknown)).then_some(&Value::Unknown);
            new.retain(|_, _| unknown.is_none() || old.is_empty());
            found.extend(
                old.keys()
                    .chain(new.keys())
                    .collect::<BTreeSet<_>>()
                    .into_iter()
                    .map(|path| {
                        AttributeChange {
                            path: path.clone(),
                            before: raw.show(path, old.get(path)),
                            // A collection that is unknown as a whole has not lost its elements.
                            after: raw.show(path, new.get(path).or(unknown)),
                            forces_replacement: false,
                        }
                    }),
            );
        }
    }
}

/// The elements of `items` that `others` lacks, with their positions.
fn surplus<'a>(items: &'a [Tree], others: &[Tree]) -> Vec<(usize, &'a Tree)> {
    let mut left: HashMap<&Tree, usize> = HashMap::new();
    for item in others.iter() {
        *left.entry(item).or_default() += 1;
    }
    let mut take = |item: &Tree| {
        left.get_mut(item)
            .filter(|count| **count > 0)
            .map(|count| *count -= 1)
    };
    items
        .iter()
        .enumerate()
        .filter(|(_, item)| take(item).is_none())
        .collect()
}

/// How a planned object differs from one that is destroyed, apart from what the provider computes.
pub fn between(destroy: &Change, create: &Change) -> Vec<AttributeChange> {
    let (old, new) = (&destroy.raw.before, &create.raw.after);
    let is_computed = |path: &str| {
        new.get(path).is_some_and(|value| value.text().is_none())
            && !create.raw.awaited.contains_key(path)
    };
    let paths: BTreeSet<&String> = old.keys().chain(new.keys()).collect();
    let differing = paths.into_iter().filter(|path| {
        let [old, new] =
            [old, new].map(|flat| flat.get(*path).filter(|value| !value.is_blank(path)));
        old != new && is_setting(path) && !ancestors(path).any(is_computed)
    });
    let show = |path: &String| AttributeChange {
        path: create.raw.secrets.mask(path).into_owned(),
        before: show_either([destroy, create], path, old.get(path)),
        after: show_either([destroy, create], path, new.get(path)),
        forces_replacement: false,
    };
    differing.map(show).collect()
}

/// What a destroyed object has, apart from its id and what is empty.
pub fn destroyed(destroy: &Change) -> Vec<AttributeChange> {
    let values = destroy.raw.before.iter();
    let telling = values.filter(|(path, value)| is_setting(path) && value.text() != Some(""));
    let show = |(path, value): (&String, &Value)| AttributeChange {
        path: path.clone(),
        before: destroy.raw.show(path, Some(value)),
        after: Shown::Absent,
        forces_replacement: false,
    };
    telling.map(show).collect()
}

/// Hides a value whose path is sensitive in either change.
pub fn show_either([first, second]: [&Change; 2], path: &str, value: Option<&Value>) -> Shown {
    let stricter = if first.raw.sensitive.contains(&names(path)) {
        first
    } else {
        second
    };
    stricter.raw.show(path, value)
}

/// Marks the attributes at, under or around each of `causes`, and puts them first.
pub fn mark_forcing(attributes: &mut Vec<AttributeChange>, causes: &BTreeSet<String>) {
    let around: BTreeSet<&str> = causes.iter().flat_map(|cause| ancestors(cause)).collect();
    let mut covered = BTreeSet::new();
    for attribute in attributes.iter_mut() {
        let path = names(&attribute.path);
        if around.contains(path.as_str()) || ancestors(&path).any(|path| causes.contains(path)) {
            attribute.forces_replacement = true;
            covered.extend(ancestors(&path).map(str::to_owned));
        }
    }
    // A change between null and an empty collection has no scalar to mark.
    for cause in causes
        .iter()
        .filter(|cause| !ancestors(cause).any(|path| covered.contains(path)))
    {
        attributes.push(AttributeChange {
            path: cause.clone(),
            before: Shown::Absent,
            after: Shown::Absent,
            forces_replacement: true,
        });
    }
    attributes.sort_by_key(|attribute| !attribute.forces_replacement);
}

pub fn mask(attributes: &mut [AttributeChange], secrets: &Secrets) {
    for AttributeChange {
        path,
        before,
        after,
        ..
    } in attributes
    {
        for shown in [&mut *before, &mut *after] {
            if let Shown::Text(text) = shown {
                *text = user_data::masked(path, text, secrets);
            }
        }
        // What a secret replaces is most likely the secret before it, which nothing has told us of.
        let (old, new) = (count_secrets(before), count_secrets(after));
        // A script has many places for one, so that one masked in the old text says nothing of the others.
        let may_have_another = old == 0 || user_data::is_user_data(path);
        if old < new && may_have_another && matches!(before, Shown::Text(_)) {
            *before = Shown::Sensitive;
        }
        *path = secrets.mask(path).into_owned();
    }
}

fn count_secrets(shown: &Shown) -> usize {
    match shown {
        Shown::Sensitive => 1,
        Shown::Text(text) => text.matches(MASK).count(),
        Shown::Absent | Shown::Unknown => 0,
    }
}
