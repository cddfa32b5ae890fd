//! A repository of several stacks and environments, with a shared module and remote state between them.

mod faults;
mod file;
mod journeys;
mod left_behind;
mod other_states;
mod reads;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use crate::support::{Moto, Ran, Stack, Tf, command, run};

const DISKS: &str = r#"
variable "size" {}
variable "network" {}

resource "random_id" "1-disk" {
  count       = "${var.size}"
  byte_length = 4

  keepers {
    network = "${var.network}"
  }
}
"#;

/// 0.12 cannot load this stack's state until the module has a new name.
const NETWORK: &str = r#"
variable "env" {}

variable "layout" {
  default = {
    zone = "a"
    tier = "gold"
  }
}

module "1st" {
  source  = "../../modules/disks"
  size    = 1
  network = "${var.layout["zone"]}-${var.layout["tier"]}"
}

output "network_id" {
  value = "net-${var.env}"
}

output "is_prod" {
  value = "${var.env == "prod"}"
}
"#;

const APP: &str = r#"
variable "env" {}

module "disks" {
  source  = "../../modules/disks"
  size    = "${data.terraform_remote_state.network.is_prod == "true" ? 2 : 1}"
  network = "${data.terraform_remote_state.network.network_id}-${data.terraform_remote_state.network.is_prod}"
}
"#;

/// A stack's folder below `stacks/`, and the name of an environment.
type Deployment = (&'static str, &'static str);

/// Upstream first.
const ALL: [Deployment; 4] = [
    ("network", "dev"),
    ("network", "prod"),
    ("app", "dev"),
    ("app", "prod"),
];
const DEV: [Deployment; 2] = [ALL[0], ALL[2]];
const PROD: [Deployment; 2] = [ALL[1], ALL[3]];

/// A checkout. Its states lie outside it, so that every clone has the same ones.
#[derive(Clone)]
struct Repository {
    root: Stack,
    s3: Option<Arc<Moto>>,
}

impl Repository {
    fn local() -> Self {
        Self::deployed(None)
    }

    fn on_s3() -> Self {
        Self::deployed(Some(Moto::start().into()))
    }

    /// Applies everything with 0.11, and gives a fresh clone.
    fn deployed(s3: Option<Arc<Moto>>) -> Self {
        let origin = Self {
            root: Stack::new(&["random"]),
            s3,
        };
        let (kind, settings) = origin.backend();
        let backend = format!("terraform {{\n  backend \"{kind}\" {{\n{settings}  }}\n}}\n");
        let place = origin.place("network", "${var.env}");
        // 0.11's data source takes fewer settings than its backend.
        let is_taken = |line: &&str| !line.contains("_endpoint") && !line.contains("dynamodb");
        let mut settings: String = settings
            .lines()
            .filter(is_taken)
            .map(|line| format!("{line}\n"))
            .collect();
        if origin.s3.is_some() {
            settings += "    skip_requesting_account_id = true\n";
        }
        let read = format!(
            "data \"terraform_remote_state\" \"network\" {{\n  backend = \"{kind}\"\n\n  config {{\n{settings}    {place}  }}\n}}\n"
        );
        let root = &origin.root;
        root.write(".gitignore", ".terraform*\n")
            .write("modules/disks/main.tf", DISKS)
            .write("stacks/network/main.tf", format!("{backend}{NETWORK}"))
            .write("stacks/app/main.tf", format!("{backend}{read}{APP}"));
        let mut listed = String::new();
        for (stack, name) in ALL {
            let layout = if (stack, name) == ALL[1] {
                "layout {\n  zone = \"b\"\n}\n"
            } else {
                ""
            };
            root.write(
                format!("stacks/{stack}/env/{name}.tfvars"),
                format!("env = \"{name}\"\n{layout}"),
            )
            .write(
                format!("stacks/{stack}/env/{name}.backend"),
                origin.place(stack, name),
            );
            listed += &format!(
                "[[deployment]]\nstack = \"stacks/{stack}\"\nname = \"{name}\"\n\
                 backend-config = [\"env/{name}.backend\"]\nvar-file = [\"env/{name}.tfvars\"]\n\n"
            );
            origin.apply(Tf::V0_11, (stack, name));
        }
        root.write("tfuplift.toml", listed);
        origin.git(&["init", "-q"]);
        origin.committed_and_cloned("clone")
    }

    /// The kind of backend, and the settings that all its states share.
    fn backend(&self) -> (&'static str, String) {
        let Some(moto) = &self.s3 else {
            return ("local", String::new());
        };
        let block = moto.backend("");
        let is_shared = |line: &&str| line.contains('=') && !line.trim().starts_with("key ");
        (
            "s3",
            block
                .lines()
                .filter(is_shared)
                .map(|line| format!("{line}\n"))
                .collect(),
        )
    }

    /// The setting that names one state.
    fn place(&self, stack: &str, name: &str) -> String {
        match self.s3 {
            Some(_) => format!("key = \"{stack}/{name}\"\n"),
            None => format!(
                "path = \"{}/{stack}-{name}.json\"\n",
                self.root.root().display()
            ),
        }
    }

    fn git(&self, args: &[&str]) -> String {
        let author = ["-c", "user.name=t", "-c", "user.email=t@example.com"];
        let ran = run(command("git")
            .current_dir(self.root.dir())
            .args(author)
            .args(args));
        ran.exits(0).stdout.trim().to_owned()
    }

    fn committed_and_cloned(&self, name: &str) -> Self {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-qm", "files"]);
        let root = self.root.sibling(name);
        self.git(&["clone", "-q", ".", &root.dir().to_string_lossy()]);
        Self {
            root,
            ..self.clone()
        }
    }

    fn stack(&self, name: &str) -> Stack {
        let checkout = self.root.dir().file_name().unwrap().to_string_lossy();
        self.root.sibling(&format!("{checkout}/stacks/{name}"))
    }

    /// Runs `init` and then `args` as an operator would. It is `init`'s result if that fails.
    fn terraform(&self, tf: Tf, (stack, name): Deployment, args: &[&str]) -> Ran {
        let stack = self.stack(stack);
        let init = stack.try_init(tf, &[&format!("-backend-config=env/{name}.backend")]);
        if init.code != 0 {
            return init;
        }
        let variables = format!("-var-file=env/{name}.tfvars");
        stack.terraform(
            tf,
            &[args, &["-no-color", "-input=false", &variables]].concat(),
        )
    }

    #[track_caller]
    fn apply(&self, tf: Tf, deployment: Deployment) {
        self.terraform(tf, deployment, &["apply", "-auto-approve"])
            .exits(0);
    }

    fn plan(&self, tf: Tf, deployment: Deployment) -> Ran {
        self.terraform(tf, deployment, &["plan", "-detailed-exitcode"])
    }

    /// No plan changes an object, also after the stacks that it reads have been applied.
    #[track_caller]
    fn assert_settled(&self, tf: Tf, deployments: &[Deployment]) {
        for deployment in deployments {
            let applied = self.terraform(tf, *deployment, &["apply", "-auto-approve"]);
            applied.exits(0).says("0 added, 0 changed, 0 destroyed");
        }
    }

    fn tfuplift(&self, verb: &str, args: &[&str]) -> Ran {
        tfuplift_in(&self.root, verb, args)
    }

    fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let mut files = self.root.files();
        files.retain(|path, _| !path.ends_with(".terraform.lock.hcl"));
        files
    }

    /// Runs a migration that must not go on, and checks that it changed no file.
    #[track_caller]
    fn stops(&self, code: i32, args: &[&str]) -> Ran {
        let files = self.files();
        let ran = self
            .tfuplift("migrate", &[&["--yes"], args].concat())
            .exits(code);
        assert_eq!(self.files(), files);
        ran
    }

    /// What `status` says is next, by id and in its order.
    fn next_actions(&self, args: &[&str]) -> Vec<String> {
        let status = self
            .tfuplift("status", &[&["--json"], args].concat())
            .json();
        let rows = status["deployments"].as_array().unwrap().iter();
        rows.map(|row| {
            format!(
                "{} {}",
                row["id"].as_str().unwrap(),
                row["next"].as_str().unwrap()
            )
        })
        .collect()
    }
}

fn tfuplift_in(folder: &Stack, verb: &str, args: &[&str]) -> Ran {
    let binaries = [Tf::V0_11, Tf::V0_12, Tf::V1_15].map(Tf::path);
    run(&mut folder.tfuplift_command(verb, args, &binaries))
}

/// One stack with two local states, whose configuration needs no move.
fn two_states(keeper: &str) -> Stack {
    let stack = Stack::new(&["random"]);
    let main = format!(
        "variable \"env\" {{}}\n\nresource \"random_id\" \"disk\" {{\n  byte_length = 4\n\n  keepers {{\n    a = \"{keeper}\"\n  }}\n}}\n"
    );
    stack.write("main.tf", main).init(Tf::V0_11);
    let mut listed = String::new();
    for name in ["dev", "prod"] {
        stack.apply_with(
            Tf::V0_11,
            &[
                &format!("-state={name}.tfstate"),
                &format!("-var=env={name}"),
            ],
        );
        listed += &format!(
            "[[deployment]]\nstack = \".\"\nname = \"{name}\"\nstate = \"{name}.tfstate\"\nenv = {{ TF_VAR_env = \"{name}\" }}\n"
        );
    }
    stack.write("tfuplift.toml", listed);
    stack
}
