//! What a unit's settings mean for Terraform.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::arguments::{Arguments, WorkingFolder};
use super::section::{Block, Problem, Section};
use super::{dependency, files};
use crate::syntax::{Location, SyntaxError};

/// Backend settings with which Terragrunt creates buckets and tables. It does not pass them on.
const OWN_SETTINGS: [(&str, &[&str]); 2] = [
    (
        "s3",
        &[
            "accesslogging_",
            "bucket_sse_",
            "disable_aws_client_checksums",
            "disable_bucket_update",
            "dynamodb_table_tags",
            "enable_lock_table_ssencryption",
            "s3_bucket_tags",
            "skip_accesslogging_",
            "skip_bucket_",
        ],
    ),
    (
        "gcs",
        &[
            "enable_bucket_policy_only",
            "gcs_bucket_labels",
            "location",
            "project",
            "skip_bucket_",
        ],
    ),
];
/// The commands whose hooks run before Terraform has made a plan.
const BEFORE_A_PLAN: [&str; 3] = ["init", "init-from-module", "terragrunt-read-config"];
/// Programs that change nothing, whatever their arguments.
const HARMLESS_PROGRAMS: [&str; 7] = ["echo", "printf", "true", "pwd", "ls", "cat", "sleep"];
const KNOWN_BLOCKS: [&str; 8] = [
    "dependencies",
    "dependency",
    "exclude",
    "feature",
    "generate",
    "include",
    "remote_state",
    "terraform",
];

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Settings {
    pub remote_state: Option<RemoteState>,
    pub arguments: Arguments,
    /// `inputs`, as the values of `TF_VAR_` variables. Those that the environment sets are left out.
    pub inputs: BTreeMap<String, String>,
    pub generated: Vec<Generated>,
    /// The folders of the units that are applied before this one.
    pub dependencies: BTreeSet<PathBuf>,
    /// What Terragrunt does before a plan and a rehearsal does not, such as a hook.
    pub unrehearsed: Vec<SyntaxError>,
    /// The words of `execute` in each hook, where they can be worked out.
    pub hook_commands: Vec<Option<Vec<String>>>,
    pub is_skipped: bool,
    /// Some inputs or generated files are left out, because they come from the outputs of other units.
    pub needs_outputs: bool,
}

#[derive(Clone, PartialEq, Eq)]
pub struct RemoteState {
    pub backend: String,
    /// Those that Terraform gets.
    pub config: Map<String, Value>,
    /// Whether Terragrunt writes the backend block, so that the module needs none.
    pub is_generated: bool,
    pub location: Location,
}

/// A file that Terragrunt writes into the working folder.
#[derive(Clone, PartialEq, Eq)]
pub struct Generated {
    /// From the working folder.
    pub path: PathBuf,
    pub contents: String,
    /// Whether it replaces a file of the module or the unit.
    pub overwrites: bool,
    pub location: Location,
}

impl Settings {
    pub fn read(section: &Section, folder: &WorkingFolder) -> Result<Self, Problem> {
        refuse_unknown(section)?;
        let mut settings = Self::default();
        if let Some(terraform) = section.block("terraform") {
            let blocks = terraform.section.blocks("extra_arguments");
            settings.arguments = Arguments::read(blocks, folder)?;
            for hook in &terraform.section.blocks {
                settings.unrehearsed.extend(unrehearsed_hook(hook)?);
                if hook.kind.ends_with("_hook") {
                    settings
                        .hook_commands
                        .push(hook.section.texts("execute").ok());
                }
            }
        }
        if let Some(role) = section.get("iam_role")
            && !role.text().is_ok_and(|role| role.is_empty())
        {
            let message = "Terragrunt assumes this role first, and tfuplift uses the credentials \
                           that it is run with";
            let role = SyntaxError::new(role.location.clone(), message);
            settings.unrehearsed.push(role);
        }
        for block in &section.blocks {
            settings.add_block(block, folder.unit)?;
        }
        let mut inputs = settings.unless_waiting(section.map("inputs"))?;
        if let Some(inputs) = &mut inputs {
            let is_set = |name| folder.world.env.contains_key(&format!("TF_VAR_{name}"));
            inputs.retain(|name, value| value.is_null() || !is_set(name.clone()));
        }
        if let Some((inputs, setting)) = inputs.zip(section.get("inputs")) {
            settings.add_inputs(inputs, &setting.location);
        }
        settings.is_skipped |= matches!(section.flag("skip"), Ok(Some(true)));
        Ok(settings)
    }

    fn add_block(&mut self, block: &Block, dir: &Path) -> Result<(), Problem> {
        let section = &block.section;
        match block.kind.as_str() {
            "remote_state" => {
                self.remote_state = Some(RemoteState::read(block)?);
                // The rehearsal has a backend of its own, so only what this file replaces matters.
                let mut generate = section.map("generate")?;
                if let Some(Value::String(path)) = generate.remove("path") {
                    let if_exists = generate.get("if_exists").and_then(Value::as_str);
                    let generated = Generated::new(block, &path, String::new(), if_exists);
                    self.generated.push(generated?);
                }
            }
            "generate" if section.flag("disable")? != Some(true) => {
                if let Some(contents) = self.unless_waiting(section.text("contents"))? {
                    let path = section.text("path")?.unwrap_or_default();
                    let if_exists = section.text("if_exists")?;
                    let contents = contents.unwrap_or_default();
                    let generated = Generated::new(block, &path, contents, if_exists.as_deref());
                    self.generated.push(generated?);
                }
            }
            "dependencies" => {
                for path in section.texts("paths")? {
                    self.dependencies
                        .insert(dependency::unit_folder(dir, &path));
                }
            }
            "dependency" => self.dependencies.extend(dependency::folder(block, dir)?),
            "exclude" => self.is_skipped = matches!(section.flag("if"), Ok(Some(true))),
            _ => {}
        }
        Ok(())
    }

    /// No environment variable can be null, so Terragrunt writes such inputs to a file.
    fn add_inputs(&mut self, inputs: Map<String, Value>, location: &Location) {
        let mut nulls = Map::new();
        for (name, value) in inputs {
            if value.is_null() {
                nulls.insert(name, value);
            } else {
                self.inputs.insert(name, input_text(value));
            }
        }
        if !nulls.is_empty() {
            self.generated.push(Generated {
                path: ".terragrunt-null-vars.auto.tfvars.json".into(),
                contents: Value::from(nulls).to_string(),
                overwrites: true,
                location: location.clone(),
            });
        }
    }

    /// `None` for a value that is known only once the states are read.
    fn unless_waiting<T>(&mut self, value: Result<T, Problem>) -> Result<Option<T>, Problem> {
        if let Err(Problem::NeedsOutputs(_)) = value {
            self.needs_outputs = true;
            return Ok(None);
        }
        value.map(Some)
    }
}

impl RemoteState {
    /// The settings, with the paths of a local backend made absolute.
    pub fn config_seen_from(&self, dir: &Path) -> Map<String, Value> {
        let mut config = self.config.clone();
        for value in config.values_mut().filter(|_| self.backend == "local") {
            if let Value::String(path) = value {
                *path = files::text(&files::join(dir, &path));
            }
        }
        config
    }

    pub(super) fn read(block: &Block) -> Result<Self, Problem> {
        let Some(backend) = block.section.text("backend")? else {
            return Err(Problem::at(&block.location, "this names no backend"));
        };
        if block.section.get("encryption").is_some() {
            let message = "tfuplift cannot read an encrypted state";
            return Err(Problem::at(&block.location, message));
        }
        let mut config = block.section.map("config")?;
        config.retain(|_, value| !value.is_null());
        for (_, prefixes) in OWN_SETTINGS.iter().filter(|(kind, _)| *kind == backend) {
            config.retain(|name, _| !prefixes.iter().any(|prefix| name.starts_with(prefix)));
        }
        // Terragrunt passes this on under its newer name.
        if backend == "s3"
            && let Some(table) = config.remove("lock_table")
        {
            config.entry("dynamodb_table").or_insert(table);
        }
        Ok(Self {
            backend,
            config,
            is_generated: block.section.get("generate").is_some(),
            location: block.location.clone(),
        })
    }
}

impl Generated {
    fn new(
        block: &Block,
        path: &str,
        contents: String,
        if_exists: Option<&str>,
    ) -> Result<Self, Problem> {
        let folder = Path::new("/working");
        let joined = files::join(folder, path);
        match joined.strip_prefix(folder) {
            Ok(inside) if !inside.is_empty() => Ok(Self {
                path: inside.to_owned(),
                contents,
                overwrites: if_exists != Some("skip"),
                location: block.location.clone(),
            }),
            _ => Err(Problem::at(
                &block.location,
                "tfuplift rehearses only files that are generated inside the working folder",
            )),
        }
    }
}

fn refuse_unknown(section: &Section) -> Result<(), Problem> {
    for name in ["remote_state", "generate"] {
        section.map(name)?;
    }
    let is_unknown = |block: &&Block| !KNOWN_BLOCKS.contains(&block.kind.as_str());
    match section.blocks.iter().find(is_unknown) {
        Some(block) => Err(Problem::at(
            &block.location,
            format!(
                "tfuplift does not know what the block {} does to a plan",
                block.kind
            ),
        )),
        None => Ok(()),
    }
}

/// A hook that runs before a plan is made, and may change its files or variables.
fn unrehearsed_hook(block: &Block) -> Result<Option<SyntaxError>, Problem> {
    let is_before = block.kind == "before_hook";
    if !is_before && block.kind != "after_hook" {
        return Ok(None);
    }
    let comes_first = |command: &String| {
        BEFORE_A_PLAN.contains(&command.as_str())
            || is_before && (command == "plan" || command == "apply")
    };
    let words = block.section.texts("execute").unwrap_or_default();
    let program = words
        .first()
        .map_or("", |path| path.trim_start_matches("/usr"));
    let is_harmless = HARMLESS_PROGRAMS.contains(&program.trim_start_matches("/bin/"));
    if is_harmless
        || matches!(block.section.flag("if"), Ok(Some(false)))
        || !block.section.texts("commands")?.iter().any(comes_first)
    {
        return Ok(None);
    }
    let message = format!(
        "Terragrunt runs the hook {} before a plan, and tfuplift runs none, so the plans lack \
         whatever it changes",
        block.label
    );
    Ok(Some(SyntaxError::new(block.location.clone(), message)))
}

/// Terragrunt passes a string as it is, and anything else as JSON that Terraform must not take for a template.
fn input_text(value: Value) -> String {
    match value {
        Value::String(text) => text,
        other => other.to_string().replace("${", "$${"),
    }
}
