//! What to do after the commit.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::command::{LaterCommand, shell_words};
use crate::migration::DeploymentId;
use crate::plan;
use crate::propose::{Tag, kops};
use crate::terraform::Binary;
use crate::version::{Release, Version};

/// The oldest 0.12 that kOps supports.
const OLDEST_FOR_KOPS: Version = Version::new(0, 12, 26);
/// The runbook lists them all.
const MOST_LOSSES: usize = 8;

#[derive(Clone, Debug)]
pub enum NextStep {
    ReadInterruptedPlan(DeploymentId),
    /// What the operator has accepted that the next apply will destroy, each as a phrase.
    ExpectLosses(Vec<String>),
    StopOldCheckouts(Binary),
    Verify {
        /// For a shell in the home folder.
        command: String,
        is_estate: bool,
        has_secrets: bool,
    },
    /// `lines` are the places whose `ref` names the tag.
    PublishTag {
        tag: Tag,
        lines: Vec<String>,
    },
    MigrateOtherStates,
    Merge,
    /// The commit has moved states to follow files that were changed outside tfuplift.
    ShareFiles,
    Review,
    MoveStates(LaterCommand),
    MigrateTheRest(LaterCommand),
    /// The settings from outside the backend block that the target rejects: each one's old name, and any new one.
    RespellGivenSettings(Vec<(&'static str, Option<String>)>),
    Reconfigure(Release),
    /// Later releases cannot read what 0.11's `init` has cached of the `remote` backend.
    ReconfigureRemote(Release),
    RaiseRemoteVersion(Release),
    /// A lock file has taken the place of the DynamoDB table of this name.
    LeaveLockTable(String),
    InitAndPlan {
        target: Binary,
        /// Whether one folder serves several backends.
        switches_backends: bool,
    },
    PlanWithTerragrunt(Binary),
    /// The oldest kOps that generates the files and names as they now are.
    UseKops(Version),
    SetKopsVariable,
    ApplyKopsWith0_12(Binary),
    /// The variables and outputs of a root that were renamed: each one's key and new name.
    UpdateOutsideUses(Vec<(String, String)>),
    UpgradeProvidersLater,
    WriteLockFile {
        release: Release,
        /// Older providers have no build for Apple silicon.
        has_current_providers: bool,
    },
    Retire0_11,
    UndoIsPossible,
    UndoOfStatesIsPossible,
    Recorded(String, Option<StepKind>),
}

/// The steps that are told apart after the journal has kept their words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StepKind {
    Losses,
    Verify,
    /// Asks for another `tfuplift migrate`.
    Migrate,
    Reconfigure,
    Plan,
    PlanWithTerragrunt,
    Undo,
}

impl NextStep {
    pub fn kind(&self) -> Option<StepKind> {
        Some(match self {
            Self::ExpectLosses(_) => StepKind::Losses,
            Self::Verify { .. } => StepKind::Verify,
            Self::MoveStates(_) | Self::MigrateTheRest(_) | Self::UpgradeProvidersLater => {
                StepKind::Migrate
            }
            Self::Reconfigure(_) | Self::ReconfigureRemote(_) => StepKind::Reconfigure,
            Self::InitAndPlan { .. } => StepKind::Plan,
            Self::PlanWithTerragrunt(_) => StepKind::PlanWithTerragrunt,
            Self::UndoIsPossible | Self::UndoOfStatesIsPossible => StepKind::Undo,
            Self::Recorded(_, kind) => return *kind,
            _ => return None,
        })
    }
}

impl fmt::Display for NextStep {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::ReadInterruptedPlan(id) => write!(f, "Read the next plan of {id} closely: its check in the real folder was interrupted."),
            Self::ExpectLosses(losses) => write!(
                f,
                "As you accepted, the next apply will {}.",
                plan::some_of(losses.iter().cloned(), MOST_LOSSES)
            ),
            Self::Verify { command, is_estate, has_secrets } => {
                let folder = if *is_estate { "the estate's root" } else { "the stack's folder" };
                write!(f, "Run `{command}` in {folder}. It plans the real files against the real state.")?;
                if *has_secrets {
                    f.write_str(" First set the shell variables in that command to your secrets.")?;
                }
                Ok(())
            }
            Self::StopOldCheckouts(target) => write!(
                f,
                "Stop every checkout and CI job that still has the old files: {target} may accept them, and could \
                 plan to destroy and recreate what was moved or rewritten."
            ),
            Self::PublishTag { tag, lines } => publish_tag(f, tag, lines),
            Self::MigrateOtherStates => f.write_str(
                "If these files serve more states through other `-backend-config` values, run `tfuplift migrate` on \
                 each before it is planned with the new files.",
            ),
            Self::Merge => f.write_str("Put the new files in git and merge them before anyone plans again."),
            Self::ShareFiles => f.write_str("No file was changed. Every checkout needs the files as they are here before it plans again."),
            Self::Review => f.write_str("Put the new files and any guard file in git together, and have them reviewed. Edits are welcome: the next step rehearses them."),
            Self::MoveStates(command) => write!(
                f,
                "In a clone that has the reviewed files, run {command}. It moves the states and removes the guard files. Put that change in git too."
            ),
            Self::MigrateTheRest(command) => write!(
                f,
                "For those left behind, run {command} later, in any clone that has the new files. Until then, work on them from \
                 the old git revision with the old Terraform. Do not edit their states by hand, whatever Terraform's errors suggest. \
                 `tfuplift status` lists all that is left, with any stack whose files have not changed yet."
            ),
            Self::RespellGivenSettings(names) => {
                let change = |(old, new): &(&str, Option<String>)| match new {
                    Some(new) => format!("`{old}` is now `{new}`"),
                    None => format!("`{old}` has to be removed"),
                };
                let names: Vec<_> = names.iter().map(change).collect();
                write!(f, "Update the backend settings that `-backend-config` or Terragrunt gives, or `init` fails: {}.", names.join(", "))
            }
            Self::Reconfigure(release) => write!(
                f,
                "The backend's settings change, so the first `init` in each checkout has to be `{} init -reconfigure`. \
                 The state stays where it is: do not use `-migrate-state`.",
                program(*release)
            ),
            Self::ReconfigureRemote(release) => write!(
                f,
                "In each checkout that 0.11 has initialised, the first `init` has to be `{} init -reconfigure`. \
                 The state stays where it is: do not use `-migrate-state`.",
                program(*release)
            ),
            Self::RaiseRemoteVersion(release) => raise_remote_version(f, *release),
            Self::LeaveLockTable(table) => write!(
                f,
                "The new files lock with the object `KEY.tflock`, which everyone must be allowed to put, get and delete. \
                 Old files lock in the table `{table}`, and neither lock keeps out the other. Before the first apply, delete \
                 the item `BUCKET/KEY-md5` of each migrated state from that table: whatever still names the table could not \
                 read the state afterwards."
            ),
            Self::InitAndPlan { target, switches_backends } => {
                let program = program(target.release);
                write!(f, "With {target}, run `{program} init`, then `{program} plan`, and compare it with the rehearsed plan.")?;
                if *switches_backends {
                    f.write_str(
                        " Give each deployment its own `-backend-config` and `-var-file`, and add `-reconfigure` to `init`, \
                         so that it copies no state.",
                    )?;
                }
                Ok(())
            }
            Self::PlanWithTerragrunt(target) => write!(
                f,
                "Use Terragrunt 1.0 or later, with `TG_TF_PATH` set to {target}. In each unit, delete `.terragrunt-cache`, \
                 run `terragrunt plan`, and compare it with the rehearsed plan."
            ),
            Self::UseKops(oldest) => use_kops(f, oldest),
            Self::SetKopsVariable => f.write_str("Set `KOPS_TERRAFORM_0_12_RENAMED=ebs` for every later `kops update`."),
            Self::ApplyKopsWith0_12(target) => {
                write!(f, "kOps wants the first init, plan and apply made with {OLDEST_FOR_KOPS} or a later 0.12, not 0.13.")?;
                if target.version < OLDEST_FOR_KOPS {
                    write!(f, " {target} is too old for that.")?;
                }
                Ok(())
            }
            Self::UpdateOutsideUses(renames) => {
                let names: Vec<_> = renames.iter().map(|(key, new)| format!("`{key}` is now `{new}`")).collect();
                write!(f, "Update `TF_VAR_` variables, `-var` flags, scripts and other stacks: {}.", names.join(", "))
            }
            Self::UpgradeProvidersLater => f.write_str(
                "Providers stay at the rehearsed versions. `tfuplift migrate --providers latest` upgrades them, on Terraform 1.0 or later.",
            ),
            Self::WriteLockFile { release, has_current_providers } => write!(
                f,
                "`init` writes `.terraform.lock.hcl` for your platform only. Add the others, and put the file in git: \
                 `{} providers lock -platform=linux_amd64 -platform=darwin_{}`.",
                program(*release),
                if *has_current_providers { "arm64" } else { "amd64" }
            ),
            Self::Retire0_11 => f.write_str(
                "Never use Terraform 0.11 on a migrated state again. Its `state` commands are not refused, and `state rm` empties the new state.",
            ),
            Self::UndoIsPossible => f.write_str(
                "`tfuplift undo` restores the files and addresses until the next apply or edit. Revert the merge first.",
            ),
            Self::UndoOfStatesIsPossible => f.write_str("`tfuplift undo` restores the addresses until the next apply."),
            Self::Recorded(text, _) => f.write_str(text),
        }
    }
}

fn raise_remote_version(f: &mut fmt::Formatter, release: Release) -> fmt::Result {
    f.write_str("Once the states have moved and the new files are merged, and not before, ")?;
    if release == Release::Tofu {
        f.write_str(
            "make each migrated remote workspace run OpenTofu, or set its execution mode to local.",
        )?;
    } else {
        write!(
            f,
            "raise the Terraform version of each migrated remote workspace to {release}, in its settings."
        )?;
    }
    f.write_str(
        " The rehearsal did not have the variables that are stored there, so turn off auto-apply first and read the \
         first plan. If you undo, set the version back first.",
    )
}

fn use_kops(f: &mut fmt::Formatter, oldest: &Version) -> fmt::Result {
    let loss = if *oldest == kops::FIRST_WITH_0_12_SYNTAX {
        "0.11's syntax"
    } else {
        "the old names"
    };
    write!(
        f,
        "Use kOps {oldest} or later: an older `kops update` brings back {loss}."
    )?;
    if *oldest >= kops::FIRST_FOR_0_15 {
        f.write_str(" That kOps needs Terraform 0.15 or later and a newer aws provider.")?;
    }
    f.write_str(" After each update, run `tfuplift migrate` before you apply.")
}

fn publish_tag(f: &mut fmt::Formatter, tag: &Tag, lines: &[String]) -> fmt::Result {
    const MOST_LINES: usize = 5;
    let (name, dir) = (&tag.name, tag.checkout.to_string_lossy());
    let git = |words: &[&str]| format!("`{}`", shell_words([&["git", "-C", &dir], words].concat()));
    let lines = plan::some_of(lines.iter().cloned(), MOST_LINES);
    write!(f, "?ref={name} stands in {lines}")?;
    let push = tag
        .remote
        .as_deref()
        .map(|remote| git(&["push", remote, name]));
    match (tag.exists, push) {
        (true, None) => f.write_str("."),
        (true, Some(push)) => write!(f, ". If that tag is not published yet, run {push}."),
        (false, push) => write!(
            f,
            ", and `init` fails until that tag exists. Commit the changed and new files in `{dir}`, and only then \
             run {}{}. A stack that follows a branch of it gets them once you merge them, so migrate or pin it first.",
            git(&["tag", name]),
            push.map(|push| format!(" and {push}")).unwrap_or_default()
        ),
    }
}

/// The name of its executable.
pub fn program(release: Release) -> &'static str {
    if release == Release::Tofu {
        "tofu"
    } else {
        "terraform"
    }
}
