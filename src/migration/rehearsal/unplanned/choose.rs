//! Chooses the expressions that no plan shows, and pairs each old one with the new one.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::compare::Comparison;
use super::excerpt::is_sensitive;
use super::side::{Probe, Side};
use crate::migration::rehearsal::expressions::{Expression, Modules, Resource, numbered};
use crate::plan::{RowSubject, canonical};
use crate::secrets::is_secret_name;
use crate::state::{Address, Key, ModulePath};

/// The arguments that a provisioner takes as text. Others may be booleans or numbers.
const TEXTS: [&str; 5] = ["command", "content", "environment", "inline", "interpreter"];

/// One argument or output on both sides.
pub struct Pair<'a> {
    pub subject: RowSubject,
    /// Such as `provisioner.local-exec.command`.
    pub path: String,
    pub comparison: Comparison,
    pub is_secret: bool,
    pub old: Probe<'a>,
    pub new: Probe<'a>,
}

/// What the plans leave unknown.
#[derive(Default)]
pub struct Unknown {
    /// The names of arguments and blocks, by the canonical address of the migrated instance.
    pub arguments: HashMap<Address, BTreeSet<String>>,
    /// The old and the new name of each root output.
    pub outputs: Vec<(String, String)>,
}

/// An argument of a provisioner or of its connection.
pub struct Provided<'a> {
    pub path: String,
    pub expression: &'a Expression,
    pub comparison: Comparison,
    pub is_for_destroy: bool,
}

/// Whether the argument at this path holds a secret.
pub fn is_secret_path(path: &str) -> bool {
    is_secret_name(path) || path.ends_with("_key") || path.ends_with("certificate")
}

/// The resources that a side declares.
pub fn resources(modules: &Modules) -> impl Iterator<Item = Address> {
    modules.iter().flat_map(|(path, module)| {
        let addresses = module
            .resources
            .keys()
            .filter_map(|name| name.parse::<Address>().ok());
        addresses.map(|address| Address {
            module: path.clone(),
            ..address
        })
    })
}

/// An argument that only one side has is left out, since the migration adds and moves some.
pub fn pairs<'a>(
    [old, new]: [&Side<'a>; 2],
    unknown: &Unknown,
    migrated_address: &dyn Fn(&Address) -> Address,
) -> Vec<Pair<'a>> {
    let mut pairs = Vec::new();
    for resource in resources(old.modules) {
        let Some(before) = old.modules.resource(&resource) else {
            continue;
        };
        if before.provisioners.is_empty() && unknown.arguments.is_empty() {
            continue;
        }
        for (key, instance) in old.objects.of_resource(&resource) {
            let has_key = before.has_count || *key != Key::Index(0);
            let address = Address {
                key: has_key.then(|| key.clone()),
                ..resource.clone()
            };
            let migrated = migrated_address(&address);
            if let Some(after) = new.modules.resource(&migrated) {
                let both = [(&address, before), (&migrated, after)];
                pairs.extend(of_instance(both, instance.is_stand_in(), unknown));
            }
        }
    }
    pairs.extend(
        unknown
            .outputs
            .iter()
            .filter_map(|(before, after)| of_output([(old, before), (new, after)])),
    );
    // Most arguments are written out, and need no binary.
    pairs.retain(
        |pair| match (&pair.old.expression.literal, &pair.new.expression.literal) {
            (Some(before), Some(after)) => !pair.comparison.agrees(old.dialect, before, after),
            _ => true,
        },
    );
    pairs
}

fn of_instance<'a>(
    [(old_address, before), (address, after)]: [(&Address, &'a Resource); 2],
    is_stand_in: bool,
    unknown: &Unknown,
) -> Vec<Pair<'a>> {
    let probe = |address: &Address, expression| Probe {
        module: address.module.clone(),
        instance: Some(address.clone()),
        expression,
    };
    let pair = |path: &str, comparison, old, new| Pair {
        subject: RowSubject::Instance(address.clone()),
        path: path.to_owned(),
        comparison,
        is_secret: is_secret_path(path),
        old: probe(old_address, old),
        new: probe(address, new),
    };
    let (mut pairs, now) = (Vec::new(), provided(after));
    for (place, old) in provided(before) {
        // Such a provisioner may read a trigger in place of a value, and the trigger may be unknown.
        if let Some(new) = now.get(&place)
            && !(old.is_for_destroy && is_stand_in)
        {
            pairs.push(pair(
                &old.path,
                old.comparison,
                old.expression,
                new.expression,
            ));
        }
    }
    if let Some(names) = unknown.arguments.get(&canonical(address)) {
        for (path, old) in &before.arguments {
            if names.contains(Resource::argument_of(path))
                && let Some(new) = after.arguments.get(path)
            {
                pairs.push(pair(path, Comparison::Converted, old, new));
            }
        }
    }
    pairs
}

/// The arguments of each provisioner and of the connection that it ends up with, by provisioner and path.
pub fn provided(resource: &Resource) -> BTreeMap<(String, String), Provided<'_>> {
    let (mut found, mut seen) = (BTreeMap::new(), HashMap::new());
    for provisioner in &resource.provisioners {
        let count = seen.entry(&provisioner.kind).or_insert(0);
        let name = numbered(&provisioner.kind, *count);
        *count += 1;
        let mut add = |path: String, expression, is_text| {
            let comparison = if is_text {
                Comparison::Text
            } else {
                Comparison::Converted
            };
            let is_for_destroy = provisioner.is_for_destroy;
            found.insert(
                (name.clone(), path.clone()),
                Provided {
                    path,
                    expression,
                    comparison,
                    is_for_destroy,
                },
            );
        };
        for (path, expression) in &provisioner.arguments {
            add(
                format!("provisioner.{name}.{path}"),
                expression,
                TEXTS.contains(&Resource::argument_of(path)),
            );
        }
        if provisioner.kind != "local-exec" {
            for (path, expression) in resource.connection.iter().chain(&provisioner.connection) {
                add(format!("connection.{path}"), expression, false);
            }
        }
    }
    found
}

fn of_output<'a>([(old, old_name), (new, name)]: [(&Side<'a>, &String); 2]) -> Option<Pair<'a>> {
    let root = ModulePath::default();
    let before = old.modules.get(&root)?.outputs.get(old_name)?;
    let after = new.modules.get(&root)?.outputs.get(name)?;
    let probe = |expression| Probe {
        module: root.clone(),
        instance: None,
        expression,
    };
    Some(Pair {
        subject: RowSubject::Output(name.clone()),
        path: name.clone(),
        comparison: Comparison::Converted,
        is_secret: is_sensitive(before) || is_sensitive(after) || is_secret_name(name),
        old: probe(before.get("value")?),
        new: probe(after.get("value")?),
    })
}
