//! What to know before the commit.

use std::fmt;

use crate::migration::DeploymentId;
use crate::plan;
use crate::state::Address;
use crate::terraform::platform::APPLE_SILICON;
use crate::version::{Release, Version};

/// Four lines of a narrow terminal. Longer commands for snapshots are left to the runbook.
const MOST_COMMAND_CHARACTERS: usize = 300;

const ON_APPLE_SILICON: &str = "Add `--providers latest` to upgrade to versions that have one, or keep using a darwin_amd64 Terraform or OpenTofu under Rosetta.";

#[derive(Clone, Debug)]
pub enum Caution {
    NoRefresh,
    /// Today's plan failed with the files at this revision.
    RevisionFails(String),
    /// The cause of a change is unknown for lack of the old files.
    NoBaseline,
    /// The stack in this folder has no state.
    NoState(String),
    /// Shell commands that take a snapshot of each of these objects, such as "6 volumes".
    Snapshots {
        objects: String,
        commands: Vec<String>,
    },
    /// A kOps older than this release has generated the files of a cluster that was migrated.
    OlderKops(Version),
    /// The entry with this label was planned with inputs that were given in the UI: variables, files and settings.
    TypedInputs(String, Vec<String>),
    /// The newest release of this provider could not be had, for this reason.
    NotNewest(String, String),
    /// The registry could not say whether it has the providers, for this reason.
    RegistryUnanswered(String),
    /// The registry has no build for this platform of these providers.
    NoBuild(String, Vec<String>),
    /// On Apple silicon, these providers were rehearsed under Rosetta.
    IntelBuilds(Vec<String>),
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
    /// The instance of each argument of a provisioner or connection that has a new text and could not be compared.
    Uncompared(DeploymentId, Vec<Address>),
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

impl fmt::Display for Caution {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NoRefresh => f.write_str("The plans did not contact the infrastructure (`--no-refresh`), so they do not show drift."),
            Self::RevisionFails(revision) => write!(
                f,
                "Today's plan failed with the files at `{revision}`. `--from` has to name a revision from before the migration, with which the state was last applied."
            ),
            Self::NoBaseline => f.write_str("If git has the files with which the state was last applied, name that revision with `--from`."),
            Self::BesideUnits(stacks) => write!(
                f,
                "No Terragrunt unit deploys these stacks, so they are not migrated: {}. `tfuplift discover` prints a `tfuplift.toml` that adds them.",
                stacks.join(", ")
            ),
            Self::TypedInputs(label, inputs) => write!(
                f,
                "For `{label}`, the UI was given {}. Put that in its entry in `tfuplift.toml`, or a later run plans without it.",
                inputs.join(", ")
            ),
            Self::NotNewest(provider, why) => write!(f, "The newest release of `{provider}` could not be had, so the newest one at hand was used: {why}"),
            Self::RegistryUnanswered(why) => write!(f, "The registry did not answer, so it is not known whether `init` can install the providers: {why}."),
            Self::NoBuild(platform, providers) => {
                let remedy = if platform == APPLE_SILICON { ON_APPLE_SILICON } else { "Add `--providers latest` to upgrade to versions that have one, or give `init` a mirror or a folder." };
                write!(f, "A native `init` on this machine will not find {}, because the registry has no {platform} build. {remedy}", providers.join(", "))
            }
            Self::IntelBuilds(providers) => write!(
                f,
                "The rehearsal ran {} under Rosetta. A native `init` needs a {APPLE_SILICON} build, which most providers from before 2021 lack. {ON_APPLE_SILICON}",
                providers.join(", ")
            ),
            Self::NoState(stack) => write!(f, "`{stack}` has no state, so only its files change."),
            Self::Snapshots { objects, commands } => {
                write!(f, "Snapshot {objects} first; tfuplift does not. ")?;
                match commands.join("; ") {
                    // Nothing can follow a comment on its line.
                    all if all.len() <= MOST_COMMAND_CHARACTERS && !all.contains('#') => write!(f, "Run `{all}`"),
                    _ => f.write_str("The runbook has the commands, with every id: `tfuplift runbook` prints it."),
                }
            }
            Self::OlderKops(oldest) => write!(
                f,
                "A kOps older than {oldest} seems to have brought the old names back. Regenerate the files with {oldest} \
                 or later, or commit this migration, which renames them again."
            ),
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
                "`data.terraform_remote_state.{name}` reads a state that the estate does not list, so that was read as it is now: {}.",
                some_of(ids)
            ),
            Self::UnresolvedRead(ids, name) => write!(
                f,
                "It cannot be told from the files which state `data.terraform_remote_state.{name}` reads, so that was read as it is now: {}.",
                some_of(ids)
            ),
            Self::Uncompared(id, arguments) => {
                let mut instances = Vec::from_iter(arguments.iter().map(Address::to_string));
                instances.dedup();
                let count = match arguments.len() {
                    1 => "1 argument".to_owned(),
                    many => format!("{many} arguments"),
                };
                write!(
                    f,
                    "In {id}, the migration changes the text of provisioners or connections, and the values of {count} could not be compared. Read their diff: {}.",
                    plan::some_of(instances.into_iter(), 20)
                )
            }
            Self::Recorded(text) => f.write_str(text),
        }
    }
}

/// The first few ids, and how many more there are.
fn some_of(ids: &[DeploymentId]) -> String {
    const MOST: usize = 8;
    plan::some_of(ids.iter().map(DeploymentId::to_string), MOST)
}
