//! What the operator should know before the commit and do after it.

use std::collections::HashMap;

use super::options::Refresh;
use super::record::DeploymentReport;
use super::{Analysis, obstacles};
use crate::propose::{RenameKind, conventional_name, rules};
use crate::secrets::Secrets;
use crate::state::{Address, Format, Key, Mode, Moves, State};
use crate::syntax::is_identifier;
use crate::terraform::Binary;
use crate::version::{Release, Version};

/// The oldest 0.12 that kOps supports.
const OLDEST_FOR_KOPS: Version = Version::new(0, 12, 26);

pub fn cautions(analysis: &Analysis, workspaces: &[DeploymentReport]) -> Vec<String> {
    let mut cautions = Vec::new();
    if analysis.options.refresh == Refresh::Skipped {
        cautions.push(
            "The plans did not contact the infrastructure (--no-refresh), so they do not show drift.".into(),
        );
    }
    for site in analysis.sites.iter().filter(|site| site.holds_nothing()) {
        cautions.push(format!(
            "{} has no state, so only its files change.",
            site.root.display()
        ));
    }
    if workspaces.iter().any(|workspace| workspace.is_pushed) {
        cautions.push(format!(
            "{} {}",
            fence(analysis.target),
            way_back(workspaces)
        ));
    }
    cautions
}

/// Which binaries the pushed state holds off. From 0.14 on, none looks at the version that wrote a state.
fn fence(target: Release) -> String {
    let refusing = match target {
        Release::V0_12 => "Terraform 0.11 refuses",
        Release::V0_13 => "Terraform 0.11 and 0.12 refuse",
        _ => "Terraform 0.11 to 0.13 refuse",
    };
    let others = if target > Release::V0_13 {
        " Later releases do not."
    } else {
        ""
    };
    format!("After the commit, {refusing} to plan or apply against the state.{others}")
}

fn way_back(workspaces: &[DeploymentReport]) -> &'static str {
    if workspaces.iter().any(|workspace| workspace.is_irreversible) {
        "Undo cannot bring the old state back, since that takes 0.11, which cannot open this backend."
    } else {
        "Undo brings the old state back until something else writes it."
    }
}

pub fn next_steps(
    analysis: &Analysis,
    target: &Binary,
    workspaces: &[DeploymentReport],
) -> Vec<String> {
    let moves = || workspaces.iter().flat_map(|workspace| &workspace.moves);
    let changes_files = !analysis.proposal.files.is_empty();
    if !changes_files && !workspaces.iter().any(|workspace| workspace.is_pushed) {
        return Vec::new();
    }
    let program = if target.release == Release::Tofu {
        "tofu"
    } else {
        "terraform"
    };
    let mut steps = Vec::new();
    if !moves().any(obstacles::fails_in_old_files)
        && (moves().next().is_some() || analysis.origin() == Release::V0_11)
    {
        steps.push(format!(
            "Stop every checkout and CI job that still has the old files: {target} may accept them, and could plan to \
             destroy and recreate what was moved or rewritten."
        ));
    }
    if changes_files
        && analysis.sites.iter().any(|site| {
            site.settings()
                .is_ok_and(|settings| !settings.open.is_empty())
        })
    {
        steps.push(
            "If these files serve more states through other -backend-config values, run `tfuplift migrate` on each \
             before it is planned with the new files."
                .to_owned(),
        );
    }
    steps.push("Commit and merge the new files before anyone plans again.".into());
    steps.push(format!(
        "With {target}, run `{program} init`, then `{program} plan`, and compare it with the rehearsed plan."
    ));
    let ebs = format!("aws_ebs_volume.{}", conventional_name("aws_ebs_volume", ""));
    if analysis
        .stack
        .roots
        .iter()
        .any(|root| analysis.is_from_kops(root))
        && moves().any(|listed| listed.to.starts_with(&ebs))
    {
        steps.push("Set KOPS_TERRAFORM_0_12_RENAMED=ebs for every later `kops update`.".into());
        if target.release == Release::V0_12 {
            let instead = if target.version < OLDEST_FOR_KOPS {
                format!(" {target} is too old for that.")
            } else {
                String::new()
            };
            steps.push(format!("kOps wants the first init, plan and apply made with {OLDEST_FOR_KOPS} or a later 0.12, not 0.13.{instead}"));
        }
    }
    if analysis
        .proposal
        .findings
        .iter()
        .any(|finding| finding.rule == &rules::OUTSIDE_REFERENCE)
    {
        let outside = analysis.proposal.renames.iter().filter(|rename| {
            matches!(rename.kind, RenameKind::Variable | RenameKind::Output)
                && analysis
                    .stack
                    .roots
                    .iter()
                    .any(|root| root.module == rename.module)
        });
        let names: Vec<String> = outside
            .map(|rename| format!("{} is now {}", rename.key, rename.new))
            .collect();
        steps.push(format!(
            "Update TF_VAR_ variables, -var flags, scripts and other stacks: {}.",
            names.join(", ")
        ));
    }
    if target.release > Release::V0_12 {
        steps.push("Providers stay at the rehearsed versions. Move each to its next major version as a change of its own.".into());
    }
    if target.release > Release::V0_13 {
        steps.push(format!(
            "No lock file was written. Create one for all your platforms: `{program} providers lock -platform=linux_amd64 -platform=darwin_amd64`."
        ));
    }
    // Format 4 is stored by a later target's push, or else by the first apply.
    if workspaces
        .iter()
        .any(|workspace| workspace.is_pushed && workspace.backend != "local")
        && analysis
            .workspaces()
            .any(|(_, workspace)| workspace.state().release() == Release::V0_11)
    {
        steps.push(
            "Retire Terraform 0.11 everywhere. Its `state` commands are not refused, and `state rm` empties the new state."
                .into(),
        );
    }
    if workspaces
        .iter()
        .all(|workspace| !workspace.is_irreversible)
    {
        steps.push("`tfuplift undo` restores the files and addresses until the next apply or edit. Revert the merge first.".into());
    }
    steps
}

/// The words of the command that repeats the operator's decisions. Secret values are left out.
pub fn command(analysis: &Analysis, secrets: &Secrets) -> Vec<String> {
    let options = &analysis.options;
    let shown = |path: &std::path::Path| path.to_string_lossy().into_owned();
    let mut words = vec!["tfuplift".to_owned(), "migrate".to_owned()];
    words.extend(analysis.sites.iter().map(|site| shown(&site.root)));
    let mut option = |name: &str, value: String| words.extend([name.to_owned(), value]);
    let absolute =
        |path| std::path::absolute(path).map_or_else(|_| shown(path), |path| shown(&path));
    option("--to", analysis.target.to_string());
    options.terraform.iter().for_each(|path| {
        option(
            "--terraform",
            if path.is_file() {
                absolute(path)
            } else {
                shown(path)
            },
        )
    });
    options
        .plugin_dir
        .iter()
        .for_each(|path| option("--plugin-dir", absolute(path)));
    for file in &options.var_files {
        let workspace = file
            .workspace
            .as_ref()
            .map(|name| format!("{name}="))
            .unwrap_or_default();
        option("--var-file", workspace + &shown(&file.path));
    }
    let pair = |name: &str, value: &str| {
        format!(
            "{name}={}",
            if secrets.is_secret_setting(name, value) {
                "VALUE"
            } else {
                value
            }
        )
    };
    for (name, value) in &options.vars {
        option("--var", pair(name, value));
    }
    for setting in &options.backend_config {
        option(
            "--backend-config",
            setting
                .split_once('=')
                .map_or(setting.clone(), |(name, value)| pair(name, value)),
        );
    }
    options
        .protected
        .iter()
        .for_each(|kind| option("--protect", kind.clone()));
    let decisions = &options.decisions;
    decisions
        .renames
        .iter()
        .for_each(|(old, new)| option("--rename", format!("{old}={new}")));
    decisions
        .provider_sources
        .iter()
        .for_each(|(name, source)| option("--provider-source", format!("{name}={source}")));
    decisions
        .accepted_fixes
        .iter()
        .for_each(|id| option("--fix", id.clone()));
    words.extend(decisions.vendor.then(|| "--vendor".to_owned()));
    words.extend((options.refresh == Refresh::Skipped).then(|| "--no-refresh".to_owned()));
    words
}

/// The moves that `state mv` gets right. 0.11's takes namesakes in other modules along, confuses data sources
/// with resources and renumbers instances; later ones cannot address a name that starts with a digit.
pub fn safe_state_mv(state: &State, moves: &Moves) -> Vec<(String, String)> {
    let mut namesakes: HashMap<(&str, &str), Vec<&Address>> = HashMap::new();
    for (address, _) in state.addresses() {
        namesakes
            .entry((&address.type_name, &address.name))
            .or_default()
            .push(address);
    }
    let is_safe = |from: &Address, to: &Address| {
        let same = namesakes
            .get(&(&*from.type_name, &*from.name))
            .map_or(&[][..], Vec::as_slice);
        let is_dense = |address: &&Address| !matches!(address.key, Some(Key::Index(index)) if index >= same.len() as u64);
        let is_plain =
            from.mode == Mode::Managed && to.mode == Mode::Managed && moves.modules.is_empty();
        match state.format() {
            Format::V3 => {
                is_plain
                    && same
                        .iter()
                        .all(|address| address.resource() == *from && is_dense(address))
            }
            Format::V4 => is_plain && is_identifier(&from.name),
        }
    };
    let safe = moves
        .resources
        .iter()
        .filter(|(from, to)| is_safe(from, to) && !moves.resources.contains_key(to));
    safe.map(|(from, to)| (from.to_string(), to.to_string()))
        .collect()
}
