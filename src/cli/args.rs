//! The commands and options.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};

use crate::config::{Checkouts, Only, VarFile};
use crate::migration::{Accepted, Error, Extent, Options, Refresh, UsageError, locate};
use crate::propose::Decisions;
use crate::propose::providers::Upgrades;
use crate::terraform::{Request, Source};
use crate::version::Release;

const EXAMPLES: &str = "\
Examples:
  tfuplift demo                       Try it on a throwaway cluster; no cloud account needed
  tfuplift demo estate                The same for a repository of several stacks
  tfuplift                            The guided upgrade of the stack in this folder
  tfuplift east west                  Two stacks that share modules, together
  tfuplift scan .                     What stands in the way; needs no Terraform
  tfuplift rehearse . --to 1.15       The whole migration on a copy
  tfuplift migrate . --to 1.15 --providers latest
  tfuplift migrate . --yes --rename module.3tier=app
  tfuplift verify .                   After the commit: is the real plan as rehearsed?
  tfuplift runbook . > UPGRADE.md
  tfuplift discover > tfuplift.toml   List the stacks and environments of a repository
  tfuplift migrate --only '*:dev'     Some of them now, the rest later

Exit codes: 0 done or nothing to do, 2 you must act (findings, a verdict, a difference), 1 an error.";

/// Takes a Terraform 0.11 stack to 0.12 and beyond without destroying anything.
///
/// Without a command, opens the guided terminal UI.
#[derive(Parser)]
#[command(name = "tfuplift", version, after_help = EXAMPLES, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub stacks: Stacks,
    #[command(flatten)]
    pub flags: Flags,
}

#[derive(Subcommand)]
pub enum Command {
    /// Open the guided UI on a throwaway cluster or repository, with real Terraform and no cloud account
    Demo {
        /// What to migrate
        #[arg(value_enum, default_value_t)]
        subject: DemoSubject,
    },
    /// Print a tfuplift.toml that lists the repository's deployments; needs no binary or network
    Discover {
        /// The top of the repository
        #[arg(default_value = ".", value_hint = ValueHint::DirPath)]
        dir: PathBuf,
    },
    /// List the findings; needs no binary, provider, init or network
    Scan(Stacks),
    /// Rewrite modules and their local child modules, without touching any state
    Rewrite {
        #[command(flatten)]
        stacks: Stacks,
        /// Only print the changes
        #[arg(long)]
        diff: bool,
    },
    /// Run the whole migration on a copy and print the verdict
    Rehearse(Stacks),
    /// Rehearse, then commit files and state together; also finishes an interrupted commit
    Migrate {
        #[command(flatten)]
        stacks: Stacks,
        /// Write the files and no state, and print a summary for a pull request
        #[arg(long)]
        files_only: bool,
    },
    /// After a commit, plan the real files and state, and compare that with the rehearsal
    Verify(Stacks),
    /// Show where each deployment stands, as its backend has it
    Status(Stacks),
    /// Restore the files and addresses from before the last migrate or rewrite
    Undo(Stack),
    /// Print a Markdown runbook of the last rehearsal or migration
    Runbook(Stack),
    /// List the Terraform and OpenTofu binaries found
    Versions,
    /// Install binaries or providers into the cache
    Install {
        /// Such as 0.11.14, 0.12, tofu or aws@2.70.0
        #[arg(required = true, value_name = "VERSION")]
        requests: Vec<Request>,
    },
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum DemoSubject {
    /// One stack: a Kubernetes cluster with six volumes
    #[default]
    Cluster,
    /// A repository of four stacks in two environments, on the dashboard
    Estate,
}

#[derive(Args)]
pub struct Stacks {
    /// The folders in which you run Terraform, or the root of a repository
    #[arg(value_name = "DIR", default_value = ".", value_hint = ValueHint::DirPath)]
    pub dirs: Vec<PathBuf>,
}

#[derive(Args)]
pub struct Stack {
    /// The folder of the stack, module or repository
    #[arg(default_value = ".", value_hint = ValueHint::DirPath)]
    pub dir: PathBuf,
}

#[derive(Args)]
pub struct Flags {
    /// A binary to use, repeatable; its version says which role it has [default: discovered]
    #[arg(long, global = true, value_name = "PATH", help_heading = "Terraform")]
    terraform: Vec<PathBuf>,
    /// The target: 0.12, 0.13, 1.N or tofu [default: the latest of 0.12, the release that wrote the state, the
    /// release that the files require, and the target of the last migration]
    #[arg(
        long,
        global = true,
        value_name = "RELEASE",
        help_heading = "Terraform"
    )]
    to: Option<Release>,
    /// Upgrade every provider too
    #[arg(long, global = true, value_parser = ["latest"], value_name = "latest", hide_possible_values = true, help_heading = "Terraform")]
    providers: Option<String>,
    /// Upgrade one provider to 6.46.0, 6 or latest, or keep it; repeatable
    #[arg(
        long,
        global = true,
        value_name = "NAME=VERSION",
        help_heading = "Terraform"
    )]
    provider: Vec<String>,
    /// Take providers from this flat folder only
    #[arg(long, global = true, value_name = "DIR", help_heading = "Terraform")]
    plugin_dir: Option<PathBuf>,
    /// Where missing binaries and providers come from
    #[arg(
        long,
        global = true,
        value_enum,
        default_value_t,
        help_heading = "Terraform"
    )]
    pub source: Source,
    /// Set a variable
    #[arg(
        long,
        global = true,
        value_name = "NAME=VALUE",
        help_heading = "Terraform"
    )]
    var: Vec<String>,
    /// Read variables from a file, for all workspaces or for one
    #[arg(
        long,
        global = true,
        value_name = "[WORKSPACE=]FILE",
        help_heading = "Terraform"
    )]
    var_file: Vec<String>,
    /// Complete a partial backend configuration
    #[arg(
        long,
        global = true,
        value_name = "NAME=VALUE|FILE",
        help_heading = "Terraform"
    )]
    backend_config: Vec<String>,
    /// Plan without contacting the infrastructure
    #[arg(long, global = true, help_heading = "Terraform")]
    no_refresh: bool,

    /// Act on the deployments whose id matches, such as '*:dev'; repeatable
    #[arg(long, global = true, value_name = "GLOB", help_heading = "Repository")]
    only: Vec<String>,
    /// The git revision that has the old files, when the working tree has the new ones
    #[arg(long, global = true, value_name = "REF", help_heading = "Repository")]
    from: Option<String>,
    /// How many deployments to work on at once [default: one for each core, as memory allows]
    #[arg(
        long,
        short,
        global = true,
        value_name = "N",
        help_heading = "Repository"
    )]
    jobs: Option<NonZeroUsize>,

    /// Choose a name, or pair two addresses
    #[arg(
        long,
        global = true,
        value_name = "OLD=NEW",
        help_heading = "Decisions"
    )]
    rename: Vec<String>,
    /// Accept a planned change; takes a glob, but whatever holds data needs its exact address
    #[arg(
        long,
        global = true,
        value_name = "ADDRESS",
        help_heading = "Decisions"
    )]
    pub allow: Vec<String>,
    /// Treat another resource type as holding data
    #[arg(long, global = true, value_name = "TYPE", help_heading = "Decisions")]
    protect: Vec<String>,
    /// Apply a fix that is only offered
    #[arg(long, global = true, value_name = "ID", help_heading = "Decisions")]
    fix: Vec<String>,
    /// Copy remote modules that are still in 0.11 syntax into the repository, and rewrite them
    #[arg(long, global = true, help_heading = "Decisions")]
    vendor: bool,
    /// Also replace the idioms of 0.11 with plainer ones, where their values provably stay
    #[arg(long, global = true, help_heading = "Decisions")]
    tidy: bool,
    /// Rewrite the modules of a git repository in your clone of it; repeatable
    #[arg(
        long,
        global = true,
        value_name = "SOURCE=DIR",
        help_heading = "Decisions"
    )]
    checkout: Vec<String>,
    /// The tag that the callers of a checkout get [default: made from the target and the commit]
    #[arg(long, global = true, value_name = "NAME", help_heading = "Decisions")]
    tag: Option<String>,
    /// The address of a provider that the catalogue does not know, or one to use instead of the catalogue's
    #[arg(
        long,
        global = true,
        value_name = "NAME=SOURCE",
        help_heading = "Decisions"
    )]
    provider_source: Vec<String>,
    /// Do not ask before writing
    #[arg(long, short, global = true, help_heading = "Decisions")]
    pub yes: bool,
    /// Disable the commit and undo
    #[arg(long, global = true, help_heading = "Decisions")]
    pub read_only: bool,

    /// Print one JSON document
    #[arg(long, global = true, help_heading = "Output")]
    pub json: bool,
    /// List every finding, instead of counting those that repeat or need no work
    #[arg(long, global = true, help_heading = "Output")]
    pub all: bool,
    /// Also hide account ids, IP addresses and the home folder
    #[arg(long, global = true, help_heading = "Output")]
    pub redact: bool,
    /// Record the UI in asciicast v2
    #[arg(long, global = true, value_name = "FILE.cast", help_heading = "Output")]
    pub record: Option<PathBuf>,
    /// Show each key that is pressed in the UI
    #[arg(long, global = true, help_heading = "Output")]
    pub show_keys: bool,
}

impl Flags {
    pub fn accepted(&self) -> Accepted {
        Accepted::from_patterns(&self.allow)
    }

    pub fn options(&self, roots: Vec<PathBuf>) -> Result<Options, Error> {
        let var_file = |text: &String| {
            let is_a_file = roots
                .iter()
                .any(|root| locate(root, text.as_ref()).exists());
            let (workspace, path) = match text.split_once('=') {
                Some((workspace, path)) if !is_a_file => (Some(workspace.to_owned()), path),
                _ => (None, text.as_str()),
            };
            VarFile {
                path: locate(Path::new(""), path.as_ref()),
                only: Only {
                    entry: None,
                    workspace,
                },
            }
        };
        let renames: Vec<(String, String)> = pairs("--rename", &self.rename)?;
        let renames = renames
            .iter()
            .map(|(old, new)| (old.as_str().into(), new.as_str().into()));
        let mut upgrades = Upgrades {
            all: self.providers.is_some(),
            ..Upgrades::default()
        };
        for (name, version) in pairs::<Vec<_>>("--provider", &self.provider)? {
            upgrades
                .named
                .insert(name, version.parse().map_err(UsageError::from)?);
        }
        let options = Options {
            upgrades,
            terraform: self.terraform.clone(),
            target: self.to,
            plugin_dir: self.plugin_dir.clone(),
            source: self.source,
            vars: pairs("--var", &self.var)?,
            var_files: self.var_file.iter().map(var_file).collect(),
            backend_config: self.backend_config.clone(),
            refresh: if self.no_refresh {
                Refresh::Skipped
            } else {
                Refresh::Live
            },
            protected: self.protect.clone(),
            checkouts: Checkouts::parse(&self.checkout, self.tag.as_deref())
                .map_err(UsageError::from)?,
            decisions: Decisions {
                renames: renames.collect(),
                vendor: self.vendor,
                tidy: self.tidy,
                provider_sources: pairs("--provider-source", &self.provider_source)?,
                accepted_fixes: self.fix.iter().cloned().collect(),
            },
            roots,
            estate: None,
            home: None,
            typed: Default::default(),
            only: self.only.clone(),
            from: self.from.clone(),
            extent: Extent::FilesAndStates,
            jobs: self.jobs,
        };
        options.in_estate()
    }
}

fn pairs<C: FromIterator<(String, String)>>(
    option: &'static str,
    given: &[String],
) -> Result<C, UsageError> {
    let pair = |text: &String| {
        let (name, value) = text
            .split_once('=')
            .filter(|(name, _)| !name.is_empty())
            .ok_or(UsageError::NotAPair(option))?;
        Ok((name.to_owned(), value.to_owned()))
    };
    given.iter().map(pair).collect()
}
