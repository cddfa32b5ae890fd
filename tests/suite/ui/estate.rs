//! A repository for the dashboard's tests: five deployments of three stacks, applied with 0.11.

use std::path::PathBuf;

use super::{Terminal, open_with};
use crate::safety::wrapped;
use crate::support::{Stack, Tf};

const DISKS: &str = r#"variable "network" {}

resource "random_id" "1-disk" {
  count       = 2
  byte_length = 4

  keepers {
    network = "${var.network}"
  }
}
"#;

const NETWORK: &str = r#"terraform {
  backend "local" {}
}

variable "env" {}

resource "random_pet" "10-net" {
  prefix = "${var.env}"
}

output "name" {
  value = "${random_pet.10-net.id}"
}
"#;

const APP: &str = r#"terraform {
  backend "local" {}
}

variable "env" {}

data "terraform_remote_state" "network" {
  backend = "local"

  config {
    path = "../network/${var.env}.tfstate"
  }
}

module "disks" {
  source  = "../../modules/disks"
  network = "${data.terraform_remote_state.network.name}"
}
"#;

pub const DNS: &str = "resource \"random_id\" \"1st-zone\" {\n  byte_length = 4\n}\n";

const WITH_ENVIRONMENTS: [(&str, &str); 4] = [
    ("network", "dev"),
    ("network", "prod"),
    ("app", "dev"),
    ("app", "prod"),
];

pub struct Estate {
    pub root: Stack,
}

impl Estate {
    pub fn applied() -> Self {
        let root = Stack::new(&["random"]).sibling("infra");
        root.write("modules/disks/main.tf", DISKS)
            .write("stacks/network/main.tf", NETWORK)
            .write("stacks/app/main.tf", APP)
            .write("stacks/dns/main.tf", DNS);
        let estate = Self { root };
        let mut file = String::new();
        for (name, env) in WITH_ENVIRONMENTS {
            let (backend, variables) = (format!("env/{env}.backend"), format!("env/{env}.tfvars"));
            estate
                .stack(name)
                .write(&backend, format!("path = \"{env}.tfstate\"\n"))
                .write(&variables, format!("env = \"{env}\"\n"))
                .init_with(Tf::V0_11, &["-backend-config", &backend])
                .apply_with(Tf::V0_11, &["-var-file", &variables]);
            file += &format!(
                "[[deployment]]\nstack = \"stacks/{name}\"\nname = \"{env}\"\n\
                 backend-config = [\"{backend}\"]\nvar-file = [\"{variables}\"]\n\n"
            );
        }
        estate.stack("dns").init(Tf::V0_11).apply(Tf::V0_11);
        file += "[[deployment]]\nstack = \"stacks/dns\"\n";
        estate.root.write("tfuplift.toml", file);
        estate
    }

    pub fn stack(&self, name: &str) -> Stack {
        self.root.sibling(&format!("infra/stacks/{name}"))
    }

    /// Opens the dashboard, where a `random_id` counts as holding data.
    pub fn open(&self, args: &[&str]) -> Terminal {
        self.open_with(args, "")
    }

    /// The same, with a 0.12 that runs `snippet` before each command.
    pub fn open_with(&self, args: &[&str], snippet: &str) -> Terminal {
        let log = format!("[ \"$1\" = plan ] && echo \"$PWD $*\" >>\"$WORK/plans\"\n{snippet}");
        let binaries = [Tf::V0_11.path(), wrapped(&self.root, Tf::V0_12, &log)];
        let args = [&["--protect", "random_id"], args].concat();
        open_with(&self.root, &args, &binaries)
    }

    /// The folder and arguments of each plan that 0.12 has made since this was last called.
    pub fn take_plans(&self) -> Vec<String> {
        let log: PathBuf = self.root.root().join("bin/plans");
        let plans = std::fs::read_to_string(&log).unwrap_or_default();
        std::fs::write(log, "").unwrap();
        plans.lines().map(str::to_owned).collect()
    }

    pub fn object_ids(&self) -> Vec<Vec<String>> {
        let files = WITH_ENVIRONMENTS.map(|(name, env)| format!("stacks/{name}/{env}.tfstate"));
        let ids = |file: &str| Stack::ids_in(&serde_json::from_str(&self.root.read(file)).unwrap());
        let mut all: Vec<_> = files.iter().map(|file| ids(file)).collect();
        all.push(self.stack("dns").object_ids());
        all
    }

    /// Plans every deployment in its real folder with a real binary.
    #[track_caller]
    pub fn assert_plans_nothing(&self, tf: Tf) {
        for (name, env) in WITH_ENVIRONMENTS {
            self.stack(name)
                .init_with(tf, &[&format!("-backend-config=env/{env}.backend")])
                .plan(tf, &[&format!("-var-file=env/{env}.tfvars")])
                .exits(0);
        }
        crate::safety::assert_plans_nothing(&self.stack("dns"), tf);
    }
}

/// The table's row of a deployment, with single spaces between its cells.
#[track_caller]
pub fn row(ui: &Terminal, id: &str) -> String {
    let screen = ui.screen();
    let mut rows = screen.lines().filter(|line| line.starts_with('│'));
    let found = rows.find_map(|line| line.split_once(&format!(" {id}  ")));
    let (_, cells) = found.unwrap_or_else(|| panic!("no row for {id}:\n{screen}"));
    let words = cells.trim_end_matches(['│', '┃']).split_whitespace();
    words.collect::<Vec<_>>().join(" ")
}
