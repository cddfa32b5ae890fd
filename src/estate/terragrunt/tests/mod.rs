//! A repository on disk, for the tests of units.

mod conversion;
mod expressions;
mod settings;

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Value, json};

use super::*;
use crate::config::{LoadOptions, ModuleGraph};

const ROOT: &str = r#"terragrunt = {
  remote_state {
    backend = "s3"
    config {
      bucket = "states-${get_env("STAGE", "dev")}"
      key = "${path_relative_to_include()}/terraform.tfstate"
      lock_table = "locks"
      encrypt = true
      s3_bucket_tags { owner = "ops" }
    }
  }
}
"#;
const INCLUDE: &str = r#"include { path = "${find_in_parent_folders()}" }"#;

struct Repository {
    _folder: tempfile::TempDir,
    top: PathBuf,
    world: World,
}

/// Old settings with the module `modules/app`.
fn old_unit(in_terraform: &str, beside: &str) -> String {
    format!(
        "terragrunt = {{\n{INCLUDE}\nterraform {{\nsource = \"../../modules//app\"\n{in_terraform}\n}}\n{beside}\n}}\n"
    )
}

impl Repository {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path().canonicalize().unwrap();
        for (name, text) in [("modules/app/main.tf", "")].iter().chain(files) {
            let path = top.join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        Self {
            _folder: folder,
            top,
            world: World::default(),
        }
    }

    fn of_old(unit: &str) -> Self {
        Self::with(&[
            ("live/terraform.tfvars", ROOT),
            ("live/app/terraform.tfvars", unit),
        ])
    }

    fn unit(&self) -> Unit {
        Unit::read(&self.top.join("live/app"), &self.world).unwrap()
    }

    fn settings(&self) -> Settings {
        self.unit().settings.unwrap()
    }

    fn shown(&self, text: impl ToString) -> String {
        text.to_string()
            .replace(&format!("{}/", self.top.display()), "")
    }

    fn error(&self) -> String {
        self.shown(self.unit().settings.err().unwrap())
    }

    fn variables(&self) -> Vec<String> {
        let shown = |given: &Variables| match given {
            Variables::File(path) => self.shown(path.display()),
            Variables::One(name, value) => format!("{name}={value}"),
        };
        self.settings()
            .arguments
            .variables
            .iter()
            .map(shown)
            .collect()
    }

    /// Converts `live/app` alone. Gives each new text by its path, or the failure.
    fn convert(&self) -> Result<Value, String> {
        let (all, unit) = (Unit::find(&self.top, &self.world), self.unit());
        let roots = Vec::from_iter(unit.module().map(PathBuf::from));
        let graph = ModuleGraph::load(&roots, &LoadOptions::default()).unwrap();
        let converter = Converter::new(&self.top, &Vec::from_iter(&all), &graph, &[]);
        let Conversion {
            files, failures, ..
        } = converter.convert(&[&unit]);
        if let Some(failure) = failures.values().next() {
            return Err(self.shown(failure));
        }
        let entry = |(path, text): (PathBuf, Option<String>)| (self.shown(path.display()), text);
        Ok(files.into_iter().map(entry).collect())
    }
}
