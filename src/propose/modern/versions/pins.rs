//! Pins that make the next `init` take the providers that were rehearsed.

use std::collections::{BTreeMap, BTreeSet};

use super::requirements::Requirement;
use crate::propose::modern::Subject;
use crate::propose::modern::document::{Entry, native_lines};
use crate::propose::{Draft, Finding, Resolution, kops, providers, rules};
use crate::syntax::Location;
use crate::version::{Constraint, Release, Version};

/// The module that holds the pins of a kOps cluster, and the stem of the file that calls it.
const MODULE: &str = "provider-pins";
const WHY_A_MODULE: &str = "\
# The provider versions that were rehearsed. They are in a module because kOps overwrites kubernetes.tf,
# and Terraform 0.13 and later allow only one required_providers block in each module.";

/// For a stack's root, the pin of each provider that `init` could otherwise take past its rehearsed minor release.
pub(super) fn needed<'a>(subject: Subject<'a>, draft: &mut Draft) -> BTreeMap<&'a str, String> {
    // A module without a state or a backend is a library, whose callers choose the versions.
    let in_use = || subject.states().filter(|state| !state.holds_nothing());
    let is_deployed = subject.module.outline.backend.is_some() || in_use().next().is_some();
    let is_migrated =
        subject.moves_on() || in_use().any(|state| state.release() < subject.inputs.target);
    let mut pins = BTreeMap::new();
    let Some(root) = subject.root().filter(|_| is_deployed && is_migrated) else {
        return pins;
    };
    let ids: BTreeSet<_> = root.instances.iter().map(|(_, id)| *id).collect();
    let modules = || ids.iter().map(|id| &subject.stack[*id]);
    let first_uses: BTreeMap<&str, &Location> =
        modules().rev().flat_map(providers::used_by).collect();
    for (name, location) in first_uses {
        let Some(version) = subject
            .inputs
            .providers
            .by_name
            .get(name)
            .and_then(|choice| choice.target.at_hand())
        else {
            continue;
        };
        // A pin that excludes the version is being replaced, and bounds nothing.
        let written = modules()
            .flat_map(providers::pins)
            .filter(|(provider, _)| *provider == name);
        let kept = written
            .filter_map(|(_, pin)| pin.value.parse().ok())
            .filter(|pin: &Constraint| pin.allows(version));
        let next = Version::new(version.major, version.minor + 1, 0);
        let later = kept.fold(
            format!(">= {next}").parse().unwrap_or_default(),
            Constraint::and,
        );
        let Some(later) = providers::lowest(&later) else {
            continue;
        };
        let pin = format!("~> {version}");
        let message = format!(
            "provider {name} was rehearsed at {version}, and init could take {later} or later"
        );
        let finding = Finding::new(
            &rules::PROVIDER_UNPINNED,
            Resolution::Automatic,
            location.clone(),
            message,
        );
        let place = if has_own_module(subject) {
            MODULE
        } else {
            "the root module"
        };
        draft.report(finding.remedy(format!("Pinned to {pin:?} in {place}.")));
        pins.insert(name, pin);
    }
    pins
}

pub(super) fn has_own_module(subject: Subject) -> bool {
    subject.root().is_some() && kops::is_cluster(subject.module)
}

pub(super) fn write_module(subject: Subject, pins: BTreeMap<&str, String>, draft: &mut Draft) {
    let Subject { module, inputs, .. } = subject;
    let is_free = |name: &String| {
        let paths = [module.dir.join(name), module.dir.join(format!("{name}.tf"))];
        paths.iter().all(|path| path.symlink_metadata().is_err())
            && !module.children.contains_key(name)
    };
    let mut names =
        std::iter::once(MODULE.to_owned()).chain((2..).map(|number| format!("{MODULE}-{number}")));
    let Some(name) = names.find(is_free).filter(|_| !pins.is_empty()) else {
        return;
    };
    let mut entries = Vec::new();
    for (provider, pin) in pins {
        let source = inputs
            .providers
            .source(provider, &inputs.decisions.provider_sources);
        let source = source
            .filter(|_| inputs.target > Release::V0_12)
            .map(str::to_owned);
        entries.push(
            Requirement {
                source,
                version: Some(pin),
            }
            .entry(provider),
        );
    }
    let floor = Entry::Value(
        "required_version".to_owned(),
        format!("\">= {}\"", inputs.target.min(Release::V0_13)),
    );
    let settings = vec![
        floor,
        Entry::Block("required_providers".to_owned(), entries),
    ];
    let lines = native_lines(&[Entry::Block("terraform".to_owned(), settings)]);
    draft.write(
        &module.dir.join(&name).join("versions.tf"),
        None,
        lines.join("\n") + "\n",
    );
    let call = format!("{WHY_A_MODULE}\nmodule \"{name}\" {{\n  source = \"./{name}\"\n}}\n");
    draft.write(&module.dir.join(format!("{name}.tf")), None, call);
}
