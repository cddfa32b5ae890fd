//! Evaluates the pairs of one deployment on both sides.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use super::choose::{self, Pair, Unknown};
use super::compare::Folders;
use super::evaluate::{Evaluated, evaluate};
use super::excerpt::Excerpt;
use super::objects::{Objects, States};
use super::rows::{Difference, add_destroy_time, rows};
use super::side::{Reads, Side};
use super::uncompared::{self, Compared, Versions};
use crate::config::Dialect;
use crate::migration::analysis::Toolchain;
use crate::migration::rehearsal::assess::{self, Migrated};
use crate::migration::rehearsal::expressions::Modules;
use crate::migration::rehearsal::mirror;
use crate::migration::rehearsal::planner::{Files, Planner};
use crate::migration::rehearsal::plans::Planned;
use crate::migration::rehearsal::sandbox::UsedCopy;
use crate::migration::rehearsal::scope::DeploymentScope;
use crate::migration::threads::joined;
use crate::migration::{Error, disk};
use crate::plan::{Plan, Row, canonical};
use crate::state::Address;
use crate::version::Release;

/// What the new files change that no plan shows.
#[derive(Clone, Debug, Default)]
pub struct Unplanned {
    /// One for each instance or output that needs review.
    pub rows: Vec<Row>,
    /// The instance of each argument of a provisioner or connection that has a new text and could not be compared.
    pub uncompared: Vec<Address>,
}

/// A plan, and what it was made with.
type Made<'a> = (&'a Planned, &'a Toolchain);

/// Uses up the copies in which today's plan and the migrated one were made. Without today's plan, no value is compared.
pub fn compare_with_today(
    scope: &DeploymentScope,
    migrated: &Migrated,
    today: Option<Made>,
    (planned, toolchain): Made,
) -> Result<Unplanned, Error> {
    let DeploymentScope { analysis, root, .. } = *scope;
    let migrated_address = &assess::migrated_address(scope, &migrated.moved);
    let unknown = today.map_or_else(Unknown::default, |(today, _)| {
        unknown(scope, [today.real(), planned.real()], migrated_address)
    });
    let mut files = analysis
        .graph
        .modules_of(root)
        .flat_map(|module| &module.files);
    let Some(new_copy) = &planned.copy else {
        return Ok(Unplanned::default());
    };
    if unknown.arguments.is_empty()
        && unknown.outputs.is_empty()
        && !files.any(|file| file.text().contains("provisioner"))
    {
        return Ok(Unplanned::default());
    }
    let today = today.and_then(|(today, toolchain)| Some((today.copy.as_ref()?, toolchain)));
    let old_release = today.map_or(scope.stack.files_release, |(_, toolchain)| {
        toolchain.terraform.release
    });
    let old_dialect = if old_release == Release::V0_11 {
        Dialect::Legacy
    } else {
        Dialect::Modern
    };
    let old = match today {
        Some((copy, _)) => Modules::of_folder(&folder_in(copy, scope), old_dialect),
        None => Modules::of_graph(&analysis.graph, root),
    };
    let versions = Versions {
        old: &old,
        old_dialect,
        new: &Modules::of_folder(&folder_in(new_copy, scope), Dialect::Modern),
        migrated_address,
    };
    let (mut rows, compared) = match today {
        Some(today) => {
            let copies = [today, (new_copy, toolchain)];
            differences(scope, migrated, planned.real(), copies, &versions, &unknown)?
        }
        None => Default::default(),
    };
    let uncompared = uncompared::find(&versions, &migrated.moved.state, planned.real(), &compared);
    add_destroy_time(&mut rows, scope, &uncompared);
    Ok(Unplanned {
        rows,
        uncompared: uncompared.into_iter().map(|one| one.instance).collect(),
    })
}

fn folder_in(copy: &UsedCopy, scope: &DeploymentScope) -> PathBuf {
    mirror::below(&copy.base(), &scope.root.dir)
}

/// A row for each instance or output that the new files give a value which differs from today's.
fn differences(
    scope: &DeploymentScope,
    migrated: &Migrated,
    plan: &Plan,
    [(old_copy, old_toolchain), (new_copy, toolchain)]: [(&UsedCopy, &Toolchain); 2],
    versions: &Versions,
    unknown: &Unknown,
) -> Result<(Vec<Row>, Compared), Error> {
    let DeploymentScope { analysis, root, .. } = *scope;
    let Versions {
        old_dialect,
        migrated_address,
        ..
    } = *versions;
    let old_modules = versions.old.without_repeated(old_dialect);
    let new_modules = versions.new.without_repeated(Dialect::Modern);
    let schemas = analysis.providers.schemas_of(&root.dir);
    let states = States {
        old: scope.deployment.state(),
        new: &migrated.moved.state,
        changes_providers: scope.changes_providers(),
    };
    let [old_objects, new_objects] = Objects::of_both_sides(
        &states,
        plan,
        schemas,
        choose::resources(&old_modules),
        migrated_address,
    );
    let old = Side {
        planner: Planner {
            scope,
            files: Files::Baseline(&old_copy.old_files),
            toolchain: old_toolchain,
        },
        copy: old_copy,
        folder: folder_in(old_copy, scope),
        dialect: old_dialect,
        modules: &old_modules,
        objects: old_objects,
        schemas: analysis.providers.schemas_before(&root.dir),
    };
    let new = Side {
        planner: Planner {
            scope,
            files: Files::Proposed,
            toolchain,
        },
        copy: new_copy,
        folder: folder_in(new_copy, scope),
        dialect: Dialect::Modern,
        modules: &new_modules,
        objects: new_objects,
        schemas,
    };
    let pairs = choose::pairs([&old, &new], unknown, migrated_address);
    let pairs = comparable([&old, &new], &pairs, migrated_address);
    let (differences, compared) = compare([&old, &new], &pairs)?;
    Ok((rows([&old, &new], &differences), compared))
}

fn unknown(
    scope: &DeploymentScope,
    [today, plan]: [&Plan; 2],
    migrated_address: &dyn Fn(&Address) -> Address,
) -> Unknown {
    let (mut unknown, is_generated) = (Unknown::default(), assess::is_generated(scope));
    // An upgrade of the providers gives arguments other shapes and values on purpose.
    if scope.changes_providers() {
        return unknown;
    }
    let planned = plan
        .changes
        .iter()
        .map(|change| (canonical(&change.address), change));
    let changed: HashSet<Address> = planned.clone().map(|(address, _)| address).collect();
    let todays = today
        .changes
        .iter()
        .map(|change| (canonical(&migrated_address(&change.address)), change));
    for (address, change) in planned.chain(todays) {
        let names = change.unknown_attributes();
        if !names.is_empty() && changed.contains(&address) && !is_generated(Some(&address)) {
            unknown.arguments.entry(address).or_default().extend(names);
        }
    }
    let renamed = assess::renamed_outputs(scope);
    for name in plan.unknown_outputs().filter(|_| !is_generated(None)) {
        let old = renamed
            .iter()
            .find(|(_, new)| *new == name)
            .map_or(name, |(old, _)| old);
        unknown.outputs.push((old.clone(), name.clone()));
    }
    unknown
}

/// The pairs that both sides can evaluate, each with what either side reads.
fn comparable<'a>(
    [old, new]: [&Side; 2],
    pairs: &'a [Pair<'a>],
    migrated_address: &dyn Fn(&Address) -> Address,
) -> Vec<(&'a Pair<'a>, Reads)> {
    let (mut old_excerpt, mut new_excerpt, mut found) =
        (Excerpt::new(old), Excerpt::new(new), Vec::new());
    for pair in pairs {
        let (mut before, mut after) = (Reads::default(), Reads::default());
        if old_excerpt.write(&pair.old, &mut before).is_none()
            || new_excerpt.write(&pair.new, &mut after).is_none()
        {
            continue;
        }
        // What the state has of a data source may be stale, so it cannot be compared with what replaces that.
        let data_sources: BTreeSet<Address> =
            before.data_sources.iter().map(migrated_address).collect();
        if data_sources == after.data_sources {
            after.add(&before);
            found.push((pair, after));
        }
    }
    found
}

fn compare<'a>(
    [old, new]: [&Side; 2],
    pairs: &[(&'a Pair<'a>, Reads)],
) -> Result<(Vec<Difference<'a>>, Compared), Error> {
    let (old_probes, new_probes): (Vec<_>, Vec<_>) =
        pairs.iter().map(|(pair, _)| (&pair.old, &pair.new)).unzip();
    let (before, after) = std::thread::scope(|threads| {
        let before = threads.spawn(|| evaluate(old, &old_probes));
        let after = evaluate(new, &new_probes);
        (joined(before), after)
    });
    let (mut before, mut after) = (before?, after?);
    let (mut folders, none) = (
        Folders {
            old: folders(old),
            new: folders(new),
        },
        Folders::default(),
    );
    // Every full stop of the old text would count as this one.
    folders.old.retain(|folder| folder != ".");
    let (mut differences, mut compared) = (Vec::new(), Compared::default());
    for (number, (pair, reads)) in pairs.iter().enumerate() {
        let (Some(Evaluated::Value(before)), Some(after)) =
            (before.remove(&number), after.remove(&number))
        else {
            continue;
        };
        // Another argument may hold the same secret.
        if pair.is_secret
            && !reads.inexact_value
            && let Some(secret) = before.as_str()
        {
            new.planner.scope.context.secrets.learn(secret);
        }
        let folders = if reads.folder { &folders } else { &none };
        let differs = match &after {
            Evaluated::Value(after) => {
                !pair
                    .comparison
                    .agrees_despite(folders, old.dialect, &before, after)
            }
            Evaluated::Fails if reads.inexact_value => continue,
            Evaluated::Fails => true,
        };
        compared.add(pair);
        if differs {
            differences.push(Difference {
                pair,
                before,
                after,
                is_secret: pair.is_secret || reads.secret,
            });
        }
    }
    Ok((differences, compared))
}

/// Each module's folder, as an absolute path outside the copy and as one from the stack's folder.
fn folders(side: &Side) -> Vec<String> {
    let mut spellings = BTreeSet::new();
    for (_, module) in side.modules.iter() {
        let absolute = module.dir.to_string_lossy();
        spellings.insert(absolute.replace(&*side.copy.base().to_string_lossy(), ""));
        spellings.insert(
            disk::relative(&side.folder, &module.dir)
                .to_string_lossy()
                .into_owned(),
        );
    }
    spellings.into_iter().collect()
}
