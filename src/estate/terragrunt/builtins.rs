//! Terragrunt's own functions. None of them runs a program or asks a server.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::files::{self, World, folder_of, relative};
use super::form::{Form, OLDEST_FILE, UNIT_FILE, VARIABLE_FILE};
use super::value;
use crate::config::is_checkout;

/// The variable in which the operator gives what `get_aws_account_id()` would ask AWS for.
const ACCOUNT_VARIABLE: &str = "TFUPLIFT_AWS_ACCOUNT_ID";

/// The functions of 0.18, each with its name today.
pub const OLD_NAMES: [(&str, &str); 12] = [
    ("get_tfvars_dir", "get_terragrunt_dir"),
    ("get_parent_tfvars_dir", "get_parent_terragrunt_dir"),
    same("find_in_parent_folders"),
    same("path_relative_to_include"),
    same("path_relative_from_include"),
    same("get_env"),
    same("run_cmd"),
    same("get_aws_account_id"),
    same("get_terraform_commands_that_need_vars"),
    same("get_terraform_commands_that_need_locking"),
    same("get_terraform_commands_that_need_input"),
    same("get_terraform_commands_that_need_parallelism"),
];

const fn same(name: &str) -> (&str, &str) {
    (name, name)
}

/// From where the functions are called.
#[derive(Clone)]
pub struct Caller<'a> {
    pub world: &'a World,
    pub form: Form,
    /// The unit's folder, or that of a file which `read_terragrunt_config` reads.
    pub dir: PathBuf,
    /// The unit's folder in either case.
    pub unit: &'a Path,
    /// The included files that the functions mean, by the label of their `include`.
    pub includes: Vec<(String, PathBuf)>,
}

impl Caller<'_> {
    /// `None` if Terragrunt has no function of this name.
    pub fn call(&self, name: &str, arguments: &[Value]) -> Option<Result<Value, String>> {
        if let Some(commands) = self.commands(name) {
            return Some(Ok(commands.into()));
        }
        let with_texts = |function: fn(&Self, &[String]) -> Result<String, String>| {
            function(self, &value::texts(&arguments.into())?)
        };
        let included = || with_texts(Self::included_folder).map(PathBuf::from);
        let result = match name {
            "get_env" | "get_aws_account_id" if self.world.varies_env => {
                Ok(value::VARIED.to_owned())
            }
            "find_in_parent_folders" => with_texts(Self::find_in_parent_folders),
            "get_env" => with_texts(Self::get_env),
            "path_relative_to_include" => included().map(|dir| relative(&dir, &self.dir)),
            "path_relative_from_include" => included().map(|dir| relative(&self.dir, &dir)),
            "get_parent_terragrunt_dir" => with_texts(Self::included_folder),
            "get_terragrunt_dir" => Ok(files::text(&self.dir)),
            "get_original_terragrunt_dir" => Ok(files::text(self.unit)),
            "get_repo_root" => self.checkout().map(files::text),
            "get_path_from_repo_root" => self.checkout().map(|top| relative(top, &self.dir)),
            "get_path_to_repo_root" => self.checkout().map(|top| relative(&self.dir, top)),
            "get_platform" => Ok(std::env::consts::OS.replace("macos", "darwin")),
            "get_terraform_command" => Ok("plan".to_owned()),
            "get_terragrunt_source_cli_flag" => Ok(String::new()),
            "mark_as_read" => with_texts(|_, paths| Ok(paths.concat())),
            "get_aws_account_id" => self.world.env.get(ACCOUNT_VARIABLE).cloned().ok_or(format!(
                "Terragrunt asks AWS for this, which tfuplift does not do; set {ACCOUNT_VARIABLE} \
                 to what `aws sts get-caller-identity --query Account` prints"
            )),
            "run_cmd" | "sops_decrypt_file" => Err(
                "this runs a program, which tfuplift never does for a unit; put the result in an \
                 environment variable, and read that with get_env"
                    .to_owned(),
            ),
            _ => return None,
        };
        Some(result.map(Value::from))
    }

    fn commands(&self, function: &str) -> Option<Vec<&'static str>> {
        let (commands, dropped_since) =
            match function.strip_prefix("get_terraform_commands_that_need_")? {
                "vars" => ("apply console destroy import plan push refresh", "validate"),
                "locking" => ("apply destroy import plan refresh taint untaint", "init"),
                "input" => ("apply import init plan refresh", ""),
                "parallelism" => ("apply plan destroy", ""),
                _ => return None,
            };
        let mut commands: Vec<_> = commands.split(' ').collect();
        if self.form == Form::Old {
            commands.extend(dropped_since.split_whitespace());
        }
        Some(commands)
    }

    fn find_in_parent_folders(&self, arguments: &[String]) -> Result<String, String> {
        let names = match (arguments, self.form) {
            ([], Form::Old) => vec![OLDEST_FILE, VARIABLE_FILE],
            ([], Form::Current) => vec![UNIT_FILE],
            ([name] | [name, _], _) => vec![name.as_str()],
            _ => return Err("this takes at most a name and a fallback".to_owned()),
        };
        for folder in self.dir.ancestors().skip(1) {
            let mut paths = names.iter().map(|name| files::join(folder, name));
            if let Some(path) = paths.find(|path| self.world.exists(path)) {
                return Ok(match self.form {
                    Form::Old => relative(&self.dir, &path),
                    Form::Current => files::text(&path),
                });
            }
        }
        let fallback = arguments.get(1).cloned();
        fallback.ok_or_else(|| format!("no folder above the unit holds {}", names.join(" or ")))
    }

    fn get_env(&self, arguments: &[String]) -> Result<String, String> {
        let ([name] | [name, _]) = arguments else {
            return Err("this takes a name and a default".to_owned());
        };
        let value = self.world.env.get(name).or(arguments.get(1));
        let missing = || format!("the environment variable {name} is not set");
        value.cloned().ok_or_else(missing)
    }

    fn included_folder(&self, labels: &[String]) -> Result<String, String> {
        let file = match self.includes.as_slice() {
            [] => return Ok(files::text(&self.dir)),
            [(_, file)] => file,
            several => match several.iter().find(|(label, _)| labels.contains(label)) {
                Some((_, file)) => file,
                None => return Err("this needs the label of one of the includes".to_owned()),
            },
        };
        Ok(files::text(folder_of(file)))
    }

    fn checkout(&self) -> Result<&Path, String> {
        let top = self.dir.ancestors().find(|folder| is_checkout(folder));
        top.ok_or_else(|| "the unit is not in a git repository".to_owned())
    }
}
