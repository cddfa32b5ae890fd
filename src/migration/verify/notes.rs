//! The ways in which a verification's conditions are not the rehearsal's. None is a fault by itself.

use std::collections::BTreeSet;

use super::commits::Rehearsed;
use crate::config::STATE_GUARD;
use crate::migration::Refresh;
use crate::migration::analysis::Toolchain;
use crate::migration::rehearsal::DeploymentScope;
use crate::migration::results::ProviderUse;
use crate::propose::providers::Pick;

/// `today` is the version that was rehearsed.
pub fn providers(toolchain: &Toolchain, rehearsed: Option<Rehearsed>) -> Vec<ProviderUse> {
    let known = rehearsed.map_or(&[][..], |one| &one.commit.report.providers);
    let compare = |(name, pick): (&String, &Pick)| {
        // A report lists the versions of all its stacks together.
        let own = known.iter().filter(|one| one.name == *name);
        let versions: BTreeSet<_> = own.filter_map(|one| one.target.as_ref()).collect();
        let same = pick.version().filter(|version| versions.contains(version));
        ProviderUse {
            name: name.clone(),
            today: same.or(versions.last().copied()).cloned(),
            target: pick.version().cloned(),
        }
    };
    toolchain.providers.iter().map(compare).collect()
}

pub fn notes(
    scope: &DeploymentScope,
    toolchain: &Toolchain,
    rehearsed: Option<Rehearsed>,
) -> Vec<String> {
    let (analysis, mut notes) = (scope.analysis, Vec::new());
    match rehearsed.map(|one| &one.commit.report) {
        Some(report) => {
            let (old, new) = (&report.target, &toolchain.terraform);
            if (old.release, &old.version) != (new.release, &new.version) {
                notes.push(format!("The rehearsal ran {old}, and this plan {new}."));
            }
            if (report.refresh, analysis.options.refresh) == (Refresh::Skipped, Refresh::Live) {
                notes.push("The rehearsal had no refresh, so it could not see changes made outside Terraform.".into());
            }
        }
        None => notes.push(
            "A deployment that was not migrated in this checkout has no rehearsal to compare with, so every change that is not Safe is a difference.".into(),
        ),
    }
    for ProviderUse {
        name,
        today,
        target,
    } in providers(toolchain, rehearsed)
    {
        if let Some((old, new)) = today.zip(target).filter(|(old, new)| old != new) {
            notes.push(format!(
                "`init` chooses {name} {new}, and the rehearsal ran {old}."
            ));
        }
        if let Some(why) = analysis.providers.not_newest.get(&name) {
            notes.push(format!(
                "`init` may choose a later {name} than the newest at hand: {why}"
            ));
        }
    }
    if scope.stack.has_guard {
        notes.push(format!(
            "{} holds Terraform off until `tfuplift migrate` has moved all the states of its stack.",
            analysis.shown(&scope.deployment.entry().guard_folder().join(STATE_GUARD))
        ));
    }
    let masked = |note: String| scope.context.secrets.mask(&note).into_owned();
    notes.into_iter().map(masked).collect()
}
