//! `required_version` and provider pins.

mod blocks;
mod pins;
mod requirements;

use std::collections::BTreeMap;

use super::Subject;
use super::document::{Document, quoted};
use crate::config::modern::required_version_of;
use crate::config::{Dialect, ModuleGraph};
use crate::propose::providers::{self, Pick, catalogue};
use crate::propose::{Draft, Finding, Inputs, Resolution, rules};
use crate::syntax::Edit;
use crate::syntax::hcl2::Expr;
use crate::version::{Constraint, Release, Version};

pub(super) fn require(subject: Subject, draft: &mut Draft) {
    let outline = &subject.module.outline;
    let must_edit = outline
        .required_versions
        .iter()
        .any(|old| new_core_constraint(subject, &old.value, false).is_some())
        || providers::pins(subject.module)
            .any(|(name, pin)| new_pin(subject.inputs, name, &pin.value).is_some());
    let mut is_marked = !subject.is_legacy() || !must_edit && !outline.required_versions.is_empty();
    for document in subject.documents(
        if must_edit {
            &["version", "required_providers"]
        } else {
            &[]
        },
        draft,
    ) {
        let mut edits = Vec::new();
        let settings = document.body.blocks("terraform");
        for value in settings.filter_map(|block| block.body.get("required_version")) {
            is_marked |= !document.is_shared();
            let old = written(&document, value);
            let Some(new) = new_core_constraint(subject, old, document.is_shared()) else {
                continue;
            };
            let message = if allows(old, subject.inputs.target) {
                format!("required_version {old:?} lets 0.11 read the rewritten files")
            } else {
                format!(
                    "required_version {old:?} excludes {}",
                    subject.inputs.target
                )
            };
            let finding = document.finding(
                &rules::REQUIRED_VERSION,
                Resolution::Automatic,
                value.span,
                message,
            );
            draft.report(finding.remedy(format!("Changed to {new:?}.")));
            edits.push(Edit::replace(value.span, quoted(&new)));
        }
        for (name, value) in pins_in(&document) {
            let old = written(&document, value);
            let Some((new, version)) = new_pin(subject.inputs, name, old) else {
                continue;
            };
            let first = catalogue::known(name).map(|known| &known.first);
            let message = match first.filter(|first| allows_nothing_from(old, first)) {
                Some(first) => {
                    format!("provider {name} {old:?} is too old: 0.12 needs {first} or later")
                }
                None => format!("provider {name} {old:?} excludes {version}, the version at hand"),
            };
            let finding = document.finding(
                &rules::PROVIDER_PIN,
                Resolution::Automatic,
                value.span,
                message,
            );
            draft.report(finding.remedy(format!("Changed to {new:?}, to use {version}.")));
            edits.push(Edit::replace(value.span, quoted(&new)));
        }
        document.save(edits, draft);
    }
    requirements::add(subject, (!is_marked).then(|| floor(subject)), draft);
}

fn written<'a>(document: &'a Document, value: &'a Expr) -> &'a str {
    value.as_text().unwrap_or_else(|| document.text(value.span))
}

fn pins_in(document: &Document) -> impl Iterator<Item = (&str, &Expr)> {
    let configured = document
        .body
        .blocks("provider")
        .filter_map(|block| Some((block.label(0), block.body.get("version")?)));
    let entries = requirements::blocks_in(document).flat_map(|block| &block.body.attributes);
    configured.chain(
        entries.filter_map(|entry| {
            Some((entry.name.text.as_str(), required_version_of(&entry.value)?))
        }),
    )
}

/// The lower bound that a module gets. A child needs nothing newer than 0.13, so other stacks can go on sharing it.
fn floor(subject: Subject) -> String {
    match subject.inputs.target {
        target if subject.root().is_none() => format!(">= {}", target.min(Release::V0_13)),
        Release::Tofu => ">= 1.6".to_owned(),
        target => format!(">= {target}"),
    }
}

/// Whether a `required_version` allows some version of a release. One that cannot be read is Terraform's to report.
fn allows(constraint: &str, release: Release) -> bool {
    let constraint: Constraint = constraint.parse().unwrap_or_default();
    match release {
        Release::Terraform { major, minor } => {
            (0..40).any(|patch| constraint.allows(&Version::new(major, minor, patch)))
        }
        Release::Tofu => constraint.allows(&Version::new(1, 99, 0)),
    }
}

/// A `required_version` in a shared file must not mark the other modules that use it as rewritten.
fn new_core_constraint(subject: Subject, old: &str, is_shared: bool) -> Option<String> {
    let target = subject.inputs.target;
    let must_mark = subject.is_legacy() && !is_shared && allows(old, Release::V0_11);
    if allows(old, target) && !must_mark {
        return None;
    }
    let floor = if is_shared {
        ">= 0.11".to_owned()
    } else {
        floor(subject)
    };
    let still_limits = |clause: &&str| clause.starts_with('<') && allows(clause, target);
    let kept = old.split(',').map(str::trim).filter(still_limits);
    Some(
        [floor.as_str()]
            .into_iter()
            .chain(kept)
            .collect::<Vec<_>>()
            .join(", "),
    )
}

/// The pin that replaces one which excludes the chosen version, and that version. An exact pin stays exact.
fn new_pin<'a>(inputs: &Inputs<'a>, provider: &str, old: &str) -> Option<(String, &'a Version)> {
    let pick = &inputs.providers.by_name.get(provider)?.target;
    let version = pick.version().filter(|version| {
        old.parse()
            .is_ok_and(|pin: Constraint| !pin.allows(version))
    })?;
    let is_too_old =
        || catalogue::known(provider).is_some_and(|known| allows_nothing_from(old, &known.first));
    if pick.at_hand().is_none() && !is_too_old() {
        return None;
    }
    let is_exact = !old.contains(['<', '>', '!', ',']);
    let operator = if old.trim_start().starts_with('=') {
        "= "
    } else {
        ""
    };
    Some((
        if is_exact {
            format!("{operator}{version}")
        } else {
            compatible_with(version)
        },
        version,
    ))
}

fn allows_nothing_from(pin: &str, first: &Version) -> bool {
    format!("{pin}, >= {first}")
        .parse()
        .is_ok_and(|range| providers::lowest(&range).is_none())
}

/// The constraint that allows `version` and later releases up to the next that may break it.
fn compatible_with(version: &Version) -> String {
    match version.major {
        0 => format!("~> {version}"),
        major => format!("~> {major}.{}", version.minor),
    }
}

/// Names each provider that is missing or too old, with the version to use.
pub(super) fn report_providers(stack: &ModuleGraph, inputs: &Inputs, draft: &mut Draft) {
    let mut first_uses = BTreeMap::new();
    for module in stack
        .modules
        .iter()
        .filter(|module| module.dialect == Dialect::Legacy)
    {
        for (name, location) in providers::used_by(module) {
            first_uses.entry(name).or_insert(location);
        }
    }
    for (name, location) in first_uses {
        let Some(choice) = inputs.providers.by_name.get(name) else {
            continue;
        };
        let first = catalogue::known(name).map(|known| &known.first);
        let too_old = choice
            .today
            .at_hand()
            .zip(first)
            .filter(|(today, first)| today < first);
        let message = match (too_old, &choice.target) {
            (Some((today, first)), _) => {
                format!("provider {name} {today} is too old: 0.12 needs {first} or later")
            }
            (None, Pick::Wanted(_)) => {
                format!("provider {name} is missing: no version that works with 0.12 is installed")
            }
            (None, Pick::AtHand(_)) => continue,
        };
        let remedy = match (choice.target.version(), first) {
            (Some(version), _) => format!("Use {name} {version}."),
            (None, Some(first)) => {
                format!("Use the newest release that the pins allow, and at least {first}.")
            }
            (None, None) => "Use a release whose changelog mentions Terraform 0.12.".to_owned(),
        };
        draft.report(
            Finding::new(
                &rules::PROVIDER_VERSION,
                Resolution::Note,
                location.clone(),
                message,
            )
            .remedy(remedy),
        );
    }
}
