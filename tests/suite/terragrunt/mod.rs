//! Terragrunt repositories. Each unit is applied as Terragrunt 0.18 would have, and the real, current Terragrunt plans
//! the result.

mod conversion;
mod current_form;
mod journeys;
mod other_states;
mod pins;
mod private_files;
mod working_copy;

use std::fs;

use crate::support::{
    Consul, Ran, Stack, Tf, command, files_in, registry_plugins, run, script, terragrunt,
};

const PROVIDERS: [&str; 1] = ["random"];
const DISKS: &str = r#"terraform {
  backend "consul" {}
}

variable "size" {}

variable "labels" {
  type = "map"

  default = {
    tier = "gold"
  }
}

resource "random_id" "1-disk" {
  count       = "${var.size}"
  byte_length = 4
  keepers     = "${var.labels}"
}
"#;
const UNITS: [&str; 2] = ["dev/disks", "prod/disks"];

struct Repository {
    top: Stack,
    consul: Consul,
}

/// The settings of a unit two folders below `live`.
fn old_unit(module: &str, in_terraform: &str, beside: &str) -> String {
    format!(
        "terragrunt = {{\n  include {{\n    path = \"${{find_in_parent_folders()}}\"\n  }}\n\n  terraform {{\n    \
         source = \"../../../modules//{module}\"\n{in_terraform}\n  }}\n{beside}\n}}\n\n"
    )
}

fn disk_values(size: u32, name: &str) -> String {
    format!("size = {size}\n\nlabels {{\n  env = \"{name}\"\n}}\n")
}

impl Repository {
    /// `in_root` goes into the settings that all units include.
    fn new(in_root: &str) -> Self {
        let (top, consul) = (Stack::new(&PROVIDERS), Consul::start());
        let root = format!(
            r#"terragrunt = {{
  # One state for each unit.
  remote_state {{
    backend = "consul"

    config {{
      address = "{}"
      path    = "live/${{path_relative_to_include()}}"
    }}
  }}
{in_root}
}}
"#,
            consul.address()
        );
        top.write("live/terraform.tfvars", root);
        let repository = Self { top, consul };
        repository.git(&["init", "-q"]);
        repository
    }

    fn of_disks() -> Self {
        let repository = Self::new("");
        repository.top.write("modules/disks/main.tf", DISKS);
        for (size, unit) in (1..).zip(UNITS) {
            let text = old_unit("disks", "", "") + &disk_values(size, unit);
            repository
                .top
                .write(format!("live/{unit}/terraform.tfvars"), text);
            repository.apply(unit, "disks", &[]);
        }
        repository
    }

    fn git(&self, args: &[&str]) -> Ran {
        let mut git = command("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]);
        run(git.args(args).current_dir(self.top.dir())).exits(0)
    }

    fn commit(&self) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-qm", "Save"]);
    }

    /// Applies with 0.11, in a copy of the module that has the unit's files over it.
    fn apply(&self, unit: &str, module: &str, args: &[&str]) {
        let cache = Stack::new(&PROVIDERS);
        cache.copy_from(self.top.dir().join("modules").join(module));
        cache.copy_from(self.top.dir().join("live").join(unit));
        let address = format!("-backend-config=address={}", self.consul.address());
        let path = format!("-backend-config=path=live/{unit}");
        cache.init_with(Tf::V0_11, &[&address, &path]);
        cache.apply_with(Tf::V0_11, args);
    }

    fn path(&self, name: &str) -> String {
        self.top.dir().join(name).display().to_string()
    }

    /// Runs tfuplift on a folder of the repository.
    fn tfuplift(&self, verb: &str, folder: &str, args: &[&str]) -> Ran {
        let binaries = [Tf::V0_11, Tf::V0_12, Tf::V0_13, Tf::V1_15].map(Tf::path);
        let dir = self.top.sibling(&format!("stack/{folder}"));
        run(&mut dir.tfuplift_command(verb, args, &binaries))
    }

    fn terragrunt(&self, tf: Tf, unit: &str, args: &[&str]) -> Ran {
        run_terragrunt(&self.top.sibling(&format!("stack/live/{unit}")), tf, args)
    }

    #[track_caller]
    fn plans_nothing(&self, tf: Tf, unit: &str) {
        let plan = self.terragrunt(tf, unit, &["plan"]).exits(0).text();
        // 1.x lists the index that a single counted resource of 0.11 gets, which changes nothing.
        let is_empty =
            plan.contains("No changes") || plan.contains(" 0 to add, 0 to change, 0 to destroy");
        assert!(is_empty, "{plan}");
    }

    /// The team's files, without Terragrunt's caches and lock files.
    fn files(&self) -> Vec<(String, String)> {
        let mut files = Vec::new();
        for (path, bytes) in files_in(self.top.dir()) {
            let path = path.display().to_string();
            if !path.contains("/.terra") {
                files.push((path, String::from_utf8(bytes).unwrap()));
            }
        }
        files
    }

    fn has(&self, name: &str) -> bool {
        self.top.dir().join(name).exists()
    }
}

fn run_terragrunt(unit: &Stack, tf: Tf, args: &[&str]) -> Ran {
    let plugins = registry_plugins(tf.binary().release, &PROVIDERS);
    run(command(terragrunt())
        .args(args)
        .arg("-no-color")
        .env("TG_NON_INTERACTIVE", "true")
        .env("TG_TF_PATH", tf.path())
        .env(
            "TF_CLI_ARGS_init",
            format!("-plugin-dir={}", plugins.display()),
        )
        .current_dir(unit.dir()))
}

const ONE_ID: &str = "resource \"random_id\" \"a\" {\n  byte_length = 4\n}\n";
/// Old settings of a unit that runs in its own folder.
const IN_PLACE: &str = "terragrunt = {\n  prevent_destroy = false\n}\n";

impl Repository {
    /// Applies a unit without a `source` in its own folder, as Terragrunt did before 1.0.
    fn apply_in_place(&self, tf: Tf, unit: &str) -> Stack {
        let folder = self.top.sibling(&format!("stack/live/{unit}"));
        folder.init(tf).apply(tf);
        folder
    }
}
