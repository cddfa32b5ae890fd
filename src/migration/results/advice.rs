//! What the operator is told besides the plans, and the words for it.
//!
//! The journal keeps the words that were shown, so each type has a variant for text that is read back.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use crate::migration::DeploymentId;
use crate::plan;
use crate::propose::Tag;
use crate::terraform::Binary;
use crate::version::{Release, Version};

/// The oldest 0.12 that kOps supports.
const OLDEST_FOR_KOPS: Version = Version::new(0, 12, 26);

/// What to know before the commit.
#[derive(Clone, Debug)]
pub enum Caution {
    NoRefresh,
    /// Today's plan failed with the files at this revision.
    RevisionFails(String),
    /// The cause of a change is unknown for lack of the old files.
    NoBaseline,
    NoState(PathBuf),
    /// The newest release of this provider could not be had, for this reason.
    NotNewest(String, String),
    /// The stacks in the named folders that lie beside Terragrunt's units and have no entry.
    BesideUnits(Vec<String>),
    /// A finding on the call of a remote module or on a provider upgrade, and how many others have the same remedy.
    Finding {
        place: String,
        message: String,
        others: usize,
        remedy: String,
    },
    /// Which releases the pushed state keeps out, and whether the push can be undone.
    StateIsPushed {
        target: Release,
        /// Whether a release that could plan it before refuses it afterwards.
        fences: bool,
        can_be_undone: bool,
    },
    LeftBehind(Vec<DeploymentId>, Protection),
    /// These read each other's states.
    Cycle(Vec<DeploymentId>),
    /// These have a `terraform_remote_state` of this name, which reads a state that the estate does not list.
    ReadsOutside(Vec<DeploymentId>, String),
    /// These have a `terraform_remote_state` of this name, and it is not known which state it reads.
    UnresolvedRead(Vec<DeploymentId>, String),
    Recorded(String),
}

/// What keeps the new files from harming a state that is left behind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Protection {
    /// The target refuses the state, and the files refuse every release that would not.
    Refused,
    Guard,
    /// Its plan with the new files is safe without any move.
    Planned,
    /// Its state could not be read, which the operator has to accept.
    Unknown,
}

/// What to do after the commit.
#[derive(Clone, Debug)]
pub enum NextStep {
    ReadInterruptedPlan(DeploymentId),
    StopOldCheckouts(Binary),
    /// `lines` are the places whose `ref` names the tag.
    PublishTag {
        tag: Tag,
        lines: Vec<String>,
    },
    MigrateOtherStates,
    Merge,
    Review,
    MoveStates(LaterCommand),
    MigrateTheRest(LaterCommand),
    /// The S3 settings from outside the backend block that the target rejects: each one's old and new name.
    RespellGivenSettings(Vec<(&'static str, String)>),
    Reconfigure(Release),
    /// A lock file has taken the place of the DynamoDB table of this name.
    LeaveLockTable(String),
    InitAndPlan(Binary),
    PlanWithTerragrunt(Binary),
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
    Recorded(String),
}

/// One step of the route from today's release to the target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hop {
    pub from: Release,
    pub to: Release,
    pub changes: HopChanges,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HopChanges {
    Planned {
        /// How many automatic fixes each rule makes.
        files: BTreeMap<&'static str, usize>,
        state: Vec<StateChange>,
    },
    Recorded(Vec<String>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum StateChange {
    #[strum(to_string = "moves ({count})")]
    Moves { count: usize },
    #[strum(to_string = "a mark that makes 0.11 refuse to plan")]
    MarkForTarget,
    #[strum(to_string = "format 4")]
    Format4,
    #[strum(to_string = "full provider addresses")]
    ProviderAddresses,
    #[strum(to_string = "providers from OpenTofu's registry")]
    TofuRegistry,
}

/// The command that repeats the operator's decisions, less the `--allow`s.
#[derive(Clone, Debug)]
pub struct RepeatCommand {
    pub words: Vec<String>,
    /// Whether [`Self::PLACEHOLDER`] stands for a secret value in it.
    pub hides_values: bool,
}

impl RepeatCommand {
    pub const PLACEHOLDER: &str = "VALUE";
}

/// The command that moves the remaining states, from any clone.
#[derive(Clone, Debug, Default)]
pub struct LaterCommand {
    pub words: Vec<String>,
    /// Whether [`Self::PLACEHOLDER`] stands for the revision in it.
    pub lacks_revision: bool,
}

impl LaterCommand {
    pub const PLACEHOLDER: &str = "REF";
}

impl fmt::Display for LaterCommand {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "`{}`",
            shell_words(self.words.iter().map(String::as_str))
        )?;
        if self.lacks_revision {
            write!(
                f,
                " ({} is the git revision that has the old files)",
                Self::PLACEHOLDER
            )?;
        }
        Ok(())
    }
}

/// The words as one line that a shell splits into them again.
pub fn shell_words<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    shlex::Quoter::new()
        .allow_nul(true)
        .join(words)
        .unwrap_or_default()
}

impl Hop {
    /// One line for the files and one for the state, where they change.
    pub fn lines(&self) -> Vec<String> {
        let (files, state) = match &self.changes {
            HopChanges::Planned { files, state } => (files, state),
            HopChanges::Recorded(lines) => return lines.clone(),
        };
        let mut lines = Vec::new();
        if !files.is_empty() {
            let counts: Vec<_> = files
                .iter()
                .map(|(rule, count)| format!("{rule} ({count})"))
                .collect();
            lines.push(format!("files: {}", counts.join(", ")));
        }
        if !state.is_empty() {
            let changes: Vec<_> = state.iter().map(StateChange::to_string).collect();
            lines.push(format!("state: {}", changes.join(", ")));
        }
        lines
    }
}

impl fmt::Display for Caution {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NoRefresh => f.write_str("The plans did not contact the infrastructure (--no-refresh), so they do not show drift."),
            Self::RevisionFails(revision) => write!(
                f,
                "Today's plan failed with the files at {revision}. --from has to name a revision from before the migration, with which the state was last applied."
            ),
            Self::NoBaseline => f.write_str("If git has the files with which the state was last applied, name that revision with --from."),
            Self::BesideUnits(stacks) => write!(
                f,
                "No Terragrunt unit deploys these stacks, so they are not migrated: {}. `tfuplift discover` prints a tfuplift.toml that adds them.",
                stacks.join(", ")
            ),
            Self::NotNewest(provider, why) => write!(f, "The newest release of {provider} could not be had, so the newest one at hand was used: {why}"),
            Self::NoState(stack) => write!(f, "{} has no state, so only its files change.", stack.display()),
            Self::Finding { place, message, others: 0, remedy } => write!(f, "{place}: {message}. {remedy}"),
            Self::Finding { place, message, others, remedy } => write!(f, "{place}: {message}, as with {others} more. {remedy}"),
            Self::StateIsPushed { target, fences, can_be_undone } => {
                let refusing = match *target {
                    Release::V0_12 => "Terraform 0.11 refuses",
                    Release::V0_13 => "Terraform 0.11 and 0.12 refuse",
                    _ => "Terraform 0.11 to 0.13 refuse",
                };
                if *fences {
                    write!(f, "After the commit, {refusing} to plan or apply against the state. ")?;
                }
                // From 0.14 on, no release looks at the version that wrote a state.
                if *fences && *target > Release::V0_13 {
                    f.write_str("Later releases do not. ")?;
                }
                f.write_str(if *can_be_undone {
                    "Undo brings the old state back until something else writes it."
                } else {
                    "Undo cannot bring the old state back, since that takes 0.11, which cannot open this backend."
                })
            }
            Self::LeftBehind(ids, protection) => {
                let why = match protection {
                    Protection::Refused => "Terraform refuses to plan the new files against a state that has not moved.",
                    Protection::Guard => "The stack's files are rewritten too, and a guard file makes Terraform refuse them until the state has moved.",
                    Protection::Planned => "A plan shows that the new files do no harm there.",
                    Protection::Unknown => "The state could not be read, so nobody may plan it with the new files before it is migrated.",
                };
                write!(f, "Left behind: {}. {why}", some_of(ids))
            }
            Self::Cycle(ids) => write!(f, "These read each other's states, so none of them comes first: {}.", some_of(ids)),
            Self::ReadsOutside(ids, name) => write!(
                f,
                "data.terraform_remote_state.{name} reads a state that the estate does not list, so that was read as it is now: {}.",
                some_of(ids)
            ),
            Self::UnresolvedRead(ids, name) => write!(
                f,
                "It cannot be told from the files which state data.terraform_remote_state.{name} reads, so that was read as it is now: {}.",
                some_of(ids)
            ),
            Self::Recorded(text) => f.write_str(text),
        }
    }
}

impl fmt::Display for NextStep {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::ReadInterruptedPlan(id) => write!(f, "Read the next plan of {id} closely: its check in the real folder was interrupted."),
            Self::StopOldCheckouts(target) => write!(
                f,
                "Stop every checkout and CI job that still has the old files: {target} may accept them, and could \
                 plan to destroy and recreate what was moved or rewritten."
            ),
            Self::PublishTag { tag, lines } => publish_tag(f, tag, lines),
            Self::MigrateOtherStates => f.write_str(
                "If these files serve more states through other -backend-config values, run `tfuplift migrate` on \
                 each before it is planned with the new files.",
            ),
            Self::Merge => f.write_str("Commit and merge the new files before anyone plans again."),
            Self::Review => f.write_str("Commit the new files and any guard file together, and have them reviewed. Edits are welcome: the next step rehearses them."),
            Self::MoveStates(command) => write!(
                f,
                "In a clone that has the reviewed files, run {command}. It moves the states and removes the guard files; commit that too."
            ),
            Self::MigrateTheRest(command) => write!(
                f,
                "For those left behind, run {command} later, in any clone that has the new files. Do not edit their states by hand, \
                 whatever Terraform's errors suggest."
            ),
            Self::RespellGivenSettings(names) => {
                let names: Vec<_> = names.iter().map(|(old, new)| format!("{old} is now {new}")).collect();
                write!(f, "Update the backend settings that -backend-config or Terragrunt gives, or `init` fails: {}.", names.join(", "))
            }
            Self::Reconfigure(release) => write!(
                f,
                "The backend's settings change, so the first `init` in each checkout has to be `{} init -reconfigure`. \
                 The state stays where it is: do not use -migrate-state.",
                program(*release)
            ),
            Self::LeaveLockTable(table) => write!(
                f,
                "The new files lock with the object KEY.tflock, which everyone must be allowed to put, get and delete. \
                 Old files lock in the table {table}, and neither lock keeps out the other. Before the first apply, delete \
                 the item BUCKET/KEY-md5 of each migrated state from that table: whatever still names the table could not \
                 read the state afterwards."
            ),
            Self::InitAndPlan(target) => {
                let program = program(target.release);
                write!(f, "With {target}, run `{program} init`, then `{program} plan`, and compare it with the rehearsed plan.")
            }
            Self::PlanWithTerragrunt(target) => write!(
                f,
                "Use Terragrunt 1.0 or later, with TG_TF_PATH set to {target}. In each unit, delete .terragrunt-cache, \
                 run `terragrunt plan`, and compare it with the rehearsed plan."
            ),
            Self::SetKopsVariable => f.write_str("Set KOPS_TERRAFORM_0_12_RENAMED=ebs for every later `kops update`."),
            Self::ApplyKopsWith0_12(target) => {
                write!(f, "kOps wants the first init, plan and apply made with {OLDEST_FOR_KOPS} or a later 0.12, not 0.13.")?;
                if target.version < OLDEST_FOR_KOPS {
                    write!(f, " {target} is too old for that.")?;
                }
                Ok(())
            }
            Self::UpdateOutsideUses(renames) => {
                let names: Vec<_> = renames.iter().map(|(key, new)| format!("{key} is now {new}")).collect();
                write!(f, "Update TF_VAR_ variables, -var flags, scripts and other stacks: {}.", names.join(", "))
            }
            Self::UpgradeProvidersLater => f.write_str(
                "Providers stay at the rehearsed versions. `tfuplift migrate --providers latest` upgrades them, on Terraform 1.0 or later.",
            ),
            Self::WriteLockFile { release, has_current_providers } => write!(
                f,
                "No checksums were written to the lock file. Add those of all your platforms: \
                 `{} providers lock -platform=linux_amd64 -platform=darwin_{}`.",
                program(*release),
                if *has_current_providers { "arm64" } else { "amd64" }
            ),
            Self::Retire0_11 => f.write_str(
                "Retire Terraform 0.11 everywhere. Its `state` commands are not refused, and `state rm` empties the new state.",
            ),
            Self::UndoIsPossible => f.write_str(
                "`tfuplift undo` restores the files and addresses until the next apply or edit. Revert the merge first.",
            ),
            Self::Recorded(text) => f.write_str(text),
        }
    }
}

/// The first few ids, and how many more there are.
fn some_of(ids: &[DeploymentId]) -> String {
    const MOST: usize = 8;
    plan::some_of(ids.iter().map(DeploymentId::to_string), MOST)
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
            ", and `init` fails until that tag exists. Commit the changed and new files in {dir}, and only then \
             run {}{}. A stack that follows a branch of it gets them once you merge them, so migrate or pin it first.",
            git(&["tag", name]),
            push.map(|push| format!(" and {push}")).unwrap_or_default()
        ),
    }
}

fn program(release: Release) -> &'static str {
    if release == Release::Tofu {
        "tofu"
    } else {
        "terraform"
    }
}
