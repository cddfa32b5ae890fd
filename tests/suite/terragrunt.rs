//! Terragrunt repositories. Each unit is applied as Terragrunt 0.18 would have, and the real, current Terragrunt plans
//! the result.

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
        .args(["--non-interactive", "-no-color"])
        .env("TG_TF_PATH", tf.path())
        .env(
            "TF_CLI_ARGS_init",
            format!("-plugin-dir={}", plugins.display()),
        )
        .current_dir(unit.dir()))
}

#[test]
fn every_unit_is_converted_and_moved_for_0_12_and_can_be_undone() {
    let repository = Repository::of_disks();
    let before = repository.files();
    repository
        .tfuplift("scan", "", &[])
        .exits(2)
        .says("terragrunt");
    repository.tfuplift("rewrite", "", &[]).exits(2);
    repository
        .tfuplift("status", "live", &[])
        .exits(2)
        .says("live/prod/disks");
    assert_eq!(repository.files(), before);

    repository
        .tfuplift("migrate", "", &["--yes"])
        .exits(0)
        .says("Terragrunt 1.0");
    assert!(
        repository
            .top
            .read("live/root.hcl")
            .starts_with("# One state for each unit.\n")
    );
    assert!(!repository.has("live/terraform.tfvars"));
    assert_eq!(
        repository.top.read("live/dev/disks/terraform.tfvars"),
        "size = 1\n\nlabels = {\n  env = \"dev/disks\"\n}\n"
    );
    repository.plans_nothing(Tf::V0_12, UNITS[0]);
    repository.plans_nothing(Tf::V1_15, UNITS[1]);
    repository.tfuplift("status", "", &[]).exits(0);

    repository
        .tfuplift("undo", "live/dev/disks", &["--yes"])
        .exits(0);
    assert_eq!(repository.files(), before);
    repository.tfuplift("status", "", &[]).exits(2).says("0.11");
}

#[test]
fn one_unit_goes_to_1_15_first_and_the_other_follows_from_git() {
    let repository = Repository::of_disks();
    repository.commit();
    let refused = repository.tfuplift("migrate", "live/dev/disks", &["--yes"]);
    refused
        .exits(2)
        .says("live/prod/disks cannot be left behind");

    repository
        .tfuplift(
            "migrate",
            "",
            &["--yes", "--to", "1.15", "--only", "*/dev/*"],
        )
        .exits(0);
    repository.plans_nothing(Tf::V1_15, UNITS[0]);
    let waiting = repository.terragrunt(Tf::V1_15, UNITS[1], &["plan"]);
    assert!(
        waiting.code == 1 && !waiting.text().contains("to destroy"),
        "{}",
        waiting.text()
    );

    repository.commit();
    fs::remove_dir_all(repository.path(".tfuplift")).unwrap();
    let rest = ["--yes", "--to", "1.15", "--from", "HEAD~"];
    repository.tfuplift("migrate", "live/prod", &rest).exits(0);
    repository.plans_nothing(Tf::V1_15, UNITS[1]);
}

#[test]
fn the_guard_of_reviewed_files_stops_terragrunt_and_edits_are_rehearsed() {
    let repository = Repository::of_disks();
    repository.commit();
    repository
        .tfuplift("migrate", "", &["--yes", "--files-only"])
        .exits(0);
    repository
        .terragrunt(Tf::V0_12, UNITS[0], &["plan"])
        .exits(1)
        .says("run_tfuplift_migrate_first");

    let unit = "live/prod/disks";
    let settings = repository.top.read(&format!("{unit}/terragrunt.hcl"));
    let with_size = |size| format!("{settings}inputs = {{ size = {size} }}\n");
    let values = format!("labels = {{ env = \"{}\" }}\n", UNITS[1]);
    repository
        .top
        .write(format!("{unit}/terraform.tfvars"), values);
    repository
        .top
        .write(format!("{unit}/terragrunt.hcl"), with_size(1));
    let later = ["--yes", "--from", "HEAD"];
    repository
        .tfuplift("migrate", "", &later)
        .exits(2)
        .says("random_id.");
    repository
        .top
        .write(format!("{unit}/terragrunt.hcl"), with_size(2));
    repository.tfuplift("migrate", "", &later).exits(0);
    for unit in UNITS {
        repository.plans_nothing(Tf::V0_12, unit);
    }
}

#[test]
fn shared_variable_files_a_units_own_code_and_dependencies_are_carried_over() {
    let repository = Repository::new(
        r#"terraform {
    extra_arguments "shared" {
      commands           = ["${get_terraform_commands_that_need_vars()}"]
      required_var_files = ["${get_parent_tfvars_dir()}/terraform.tfvars"]

      optional_var_files = [
        "${get_tfvars_dir()}/${find_in_parent_folders("stage.tfvars", "ignore")}",
        "${get_tfvars_dir()}/${find_in_parent_folders("absent.tfvars", "ignore")}",
      ]

      env_vars = {
        TF_VAR_token = "hunter2-hunter2"
      }
    }

    before_hook "greet" {
      commands = ["plan"]
      execute  = ["echo", "Planning"]
    }
  }"#,
    );
    let top = &repository.top;
    top.write(
        "live/terraform.tfvars",
        top.read("live/terraform.tfvars") + "\nlabels {\n  team = \"ops\"\n}\n",
    );
    top.write("live/dev/stage.tfvars", "labels {\n  stage = \"dev\"\n}\n");
    top.write(
        "modules/disks/main.tf",
        format!("{DISKS}\nvariable \"token\" {{}}\n"),
    );
    top.write("modules/app/main.tf", DISKS.replace("1-disk", "app"));
    top.write(
        "live/dev/disks/terraform.tfvars",
        old_unit("disks", "", "") + "size = 1\n",
    );
    let own_code = "resource \"random_id\" \"2-spare\" {\n  byte_length = 4\n\n  keepers {\n    of = \"${random_id.1-disk.0.hex}\"\n    \
                    note = \"${file(\"${path.module}/note.txt\")}\"\n  }\n}\n";
    top.write("live/dev/disks/spare.tf", own_code)
        .write("live/dev/disks/note.txt", "spare");
    let size = "extra_arguments \"size\" {\ncommands = [\"plan\", \"apply\"]\narguments = [\"-var\", \"size=2\"]\n}";
    top.write(
        "live/dev/app/terraform.tfvars",
        old_unit("app", size, "dependencies { paths = [\"../disks\"] }"),
    );
    let files = ["live/terraform.tfvars", "live/dev/stage.tfvars"]
        .map(|name| format!("-var-file={}", repository.path(name)));
    repository.apply(
        "dev/disks",
        "disks",
        &[&files[0], &files[1], "-var=token=hunter2-hunter2"],
    );
    repository.apply("dev/app", "app", &[&files[0], &files[1], "-var=size=2"]);

    let status = repository.tfuplift("status", "", &[]).stdout;
    assert!(
        status.find("live/dev/disks").unwrap() < status.find("live/dev/app").unwrap(),
        "{status}"
    );
    let diff = repository
        .tfuplift("rewrite", "", &["--diff"])
        .says("TF_VAR_token")
        .text();
    assert!(!diff.contains("hunter2"), "{diff}");
    repository
        .tfuplift("migrate", "", &["--yes", "--to", "1.15"])
        .exits(0);
    repository.plans_nothing(Tf::V1_15, "dev/disks");
    repository.plans_nothing(Tf::V1_15, "dev/app");
}

#[test]
fn a_unit_that_cannot_be_rehearsed_fails_alone_and_nothing_is_executed() {
    let repository = Repository::of_disks();
    let (top, mark) = (&repository.top, repository.path("executed"));
    let hook = format!(
        "before_hook \"fetch\" {{\ncommands = [\"plan\"]\nexecute = [\"touch\", \"{mark}\"]\n}}"
    );
    top.write(
        "live/dev/disks/terraform.tfvars",
        old_unit("disks", &hook, "") + &disk_values(1, UNITS[0]),
    );
    let remote =
        old_unit("", "", "").replace("../../../modules//", "git::file:///nowhere//app?ref=v1");
    top.write("live/test/remote/terraform.tfvars", remote);
    let computed = format!(
        "extra_arguments \"a\" {{\ncommands = [\"plan\"]\narguments = [\"${{run_cmd(\"touch\", \"{mark}\")}}\"]\n}}"
    );
    top.write("modules/app/main.tf", DISKS);
    top.write(
        "live/test/computed/terraform.tfvars",
        old_unit("app", &computed, ""),
    );
    let before = repository.files();

    for verb in ["scan", "rehearse"] {
        let ran = repository.tfuplift(verb, "", &[]);
        assert_ne!(ran.code, 0);
        ran.says("computed/terraform.tfvars:10")
            .says("run_cmd()")
            .says("remote/terraform.tfvars:7")
            .says("is downloaded");
    }
    let disks = ["--yes", "--only", "*/disks"];
    repository
        .tfuplift("migrate", "", &disks)
        .exits(2)
        .says("the hook fetch");
    assert_eq!(repository.files(), before);
    repository
        .tfuplift(
            "migrate",
            "",
            &[&disks[..], &["--allow", "unrehearsed"]].concat(),
        )
        .exits(0);
    assert!(!repository.has("executed"));
    assert!(
        repository.has("live/terraform.tfvars")
            && !repository.has("live/test/remote/terragrunt.hcl")
    );
    repository.plans_nothing(Tf::V0_12, UNITS[0]);
    assert!(repository.has("executed"));
}

#[test]
fn a_state_that_the_environment_chooses_stops_the_commit_until_each_is_listed() {
    let repository = Repository::of_disks();
    let top = &repository.top;
    fs::remove_dir_all(repository.path("live/prod")).unwrap();
    let values = disk_values(1, UNITS[0]);
    top.write("live/prod/disks/terraform.tfvars", &values);
    repository.apply(UNITS[1], "disks", &[]);
    fs::remove_dir_all(repository.path("live/prod")).unwrap();
    let root = top.read("live/terraform.tfvars");
    top.write(
        "live/terraform.tfvars",
        root.replace(
            "${path_relative_to_include()}",
            "${get_env(\"STAGE\", \"dev\")}/disks",
        ),
    );
    repository
        .tfuplift("migrate", "", &["--yes"])
        .exits(2)
        .says("comes from get_env");

    let entry = |name| {
        format!(
            "[[deployment]]\nstack = \"live/dev/disks\"\nname = \"{name}\"\nenv = {{ STAGE = \"{name}\" }}\n"
        )
    };
    top.write("tfuplift.toml", entry("dev") + &entry("prod"));
    repository
        .tfuplift("migrate", "", &["--yes"])
        .exits(0)
        .says("live/dev/disks:prod");
    top.write(
        "live/root.hcl",
        top.read("live/root.hcl").replace("\"dev\"", "\"prod\""),
    );
    repository.plans_nothing(Tf::V0_12, UNITS[0]);
}

#[test]
fn a_commit_that_is_killed_among_half_converted_files_is_finished() {
    let repository = Repository::of_disks();
    let wrapper = repository.top.root().join("terraform");
    let real = Tf::V0_11.path();
    script(
        &wrapper,
        &format!(
            "'{}' \"$@\"; code=$?; case \"$*\" in *push*) kill -9 $PPID;; esac; exit $code",
            real.display()
        ),
    );
    let killed = run(&mut repository.top.tfuplift_command(
        "migrate",
        &["--yes"],
        &[wrapper, Tf::V0_12.path()],
    ));
    assert_ne!(killed.code, 0);
    repository
        .terragrunt(Tf::V0_12, UNITS[0], &["plan"])
        .exits(1);
    // Files come last, where no program is run that could be used to kill. The root file's removal is the worst case.
    fs::remove_file(repository.path("live/terraform.tfvars")).unwrap();

    repository
        .tfuplift("migrate", "", &["--yes"])
        .exits(0)
        .says("It is now finished");
    for unit in UNITS {
        repository.plans_nothing(Tf::V0_12, unit);
    }
}

#[test]
fn a_unit_without_a_source_keeps_its_local_state_and_its_modules() {
    let top = Stack::new(&PROVIDERS);
    top.write(
        "modules/disks/main.tf",
        DISKS.replace("backend \"consul\" {}", ""),
    );
    let unit = top.sibling("stack/live/app");
    unit.write("main.tf", "variable \"size\" {}\n\nmodule \"disks\" {\n  source = \"../../modules/disks\"\n  size = \"${var.size}\"\n}\n");
    unit.write(
        "terraform.tfvars",
        "terragrunt = {\n  prevent_destroy = true\n}\n\nsize = 1\n",
    );
    unit.init(Tf::V0_11).apply(Tf::V0_11);
    fs::create_dir(top.dir().join(".git")).unwrap();

    unit.tfuplift("migrate", &["--yes"]).exits(0);
    run_terragrunt(&unit, Tf::V0_12, &["plan"])
        .exits(0)
        .says("No changes");
    unit.write("terraform.tfvars", "size = 2\n");
    run_terragrunt(&unit, Tf::V0_12, &["apply", "-auto-approve"])
        .exits(0)
        .says("1 added, 0 changed, 0 destroyed");
    assert_eq!(unit.object_ids().len(), 2);
}

#[test]
fn a_folder_with_terragrunt_hcl_can_still_be_described_by_options() {
    let (unit, consul) = (Stack::new(&PROVIDERS), Consul::start());
    unit.write("main.tf", DISKS).write(
        "terragrunt.hcl",
        "inputs = { size = run_cmd(\"echo\", \"1\") }\n",
    );
    let address = format!("address={}", consul.address());
    unit.init_with(
        Tf::V0_11,
        &[
            &format!("-backend-config={address}"),
            "-backend-config=path=app",
        ],
    );
    unit.apply_with(Tf::V0_11, &["-var=size=1"]);
    let options = [
        "--backend-config",
        &address,
        "--backend-config",
        "path=app",
        "--var",
        "size=1",
    ];
    unit.tfuplift(
        "migrate",
        &[&options[..], &["--yes", "--allow", "other-state"]].concat(),
    )
    .exits(0);
    unit.init_with(
        Tf::V0_12,
        &[
            &format!("-backend-config={address}"),
            "-backend-config=path=app",
        ],
    );
    unit.plan(Tf::V0_12, &["-var=size=1"]).exits(0);
}

/// Terragrunt itself applies these units, so a value that tfuplift works out differently shows as a planned change.
#[test]
fn units_of_the_current_form_go_from_0_12_to_1_15_with_the_values_that_terragrunt_gives() {
    let repository = Repository::new("");
    let top = &repository.top;
    fs::remove_file(repository.path("live/terraform.tfvars")).unwrap();
    let root = r#"
locals {
  stage = read_terragrunt_config(find_in_parent_folders("stage.hcl")).locals
}

remote_state {
  backend  = "consul"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { address = "ADDRESS", path = "live/${path_relative_to_include()}" }
}

generate "stage" {
  path      = "stage.tf"
  if_exists = "overwrite"
  contents  = "locals {\n  stage = \"${local.stage.name}\"\n}\n"
}

inputs = { values = { from_root = path_relative_from_include(), list = ["root"] } }
"#;
    top.write(
        "live/root.hcl",
        root.replace("ADDRESS", repository.consul.address()),
    );
    top.write(
        "live/dev/stage.hcl",
        "locals {\n  name = basename(get_terragrunt_dir())\n}\n",
    );
    let module = r#"variable "values" {
  type = any
}

resource "random_id" "this" {
  byte_length = 4
  keepers     = { stage = local.stage, values = jsonencode(var.values) }
}

output "ids" {
  value = [random_id.this.hex]
}
"#;
    top.write("modules/first/main.tf", module)
        .write("modules/second/main.tf", module);
    let start = |module| {
        format!(
            "include \"root\" {{\n  path = find_in_parent_folders(\"root.hcl\")\n  merge_strategy = \"deep\"\n  expose = true\n}}\n\
         terraform {{\n  source = \"${{get_repo_root()}}/modules//{module}\"\n}}\n"
        )
    };
    let computed = r#"
dependency "first" {
  config_path  = "../first"
  mock_outputs = { ids = ["mock"] }
}

locals {
  zones = ["b", "a", "b"]
  parts = regex("^(?P<stage>[^/]+)/(?P<name>.+)$", path_relative_to_include())
}

inputs = { values = {
  list    = dependency.first.outputs.ids
  exposed = include.root.locals.stage.name
  parts   = local.parts
  loops   = [{ for n, z in local.zones : z => n... }, [for k, v in toset(local.zones) : k], [{ a = 1 }][*].a]
  numbers = [1 + 2 * 3, 10 - 4 - 3, 7 % 4, 1 / 4, max(1, 2), true ? 1 : "a", !false && 1 < 2]
  texts   = [format("%s-%d", "a", 2), replace("a.b", "/[.](b)/", "-$1"), substr("abcdef", -3, 2), dirname("a/b/c")]
  lists   = [distinct(local.zones), element(local.zones, 4), flatten([[1], [[2]]]), compact(["", "a"]), slice(local.zones, 1, 2)]
  maps    = [merge({ a = 1 }, { b = 2 }), lookup({}, "a", "none"), zipmap(["k"], [1]), try(local.parts.absent, "tried")]
  json    = [jsonencode({ b = "<&>", a = [1.5] }), jsondecode("{\"a\": [1]}"), base64encode("é"), "$${kept} \"\t"]
  heredoc = <<-EOT
    first
      %{ for zone in local.zones ~}
      - ${upper(zone)}
      %{~ if zone == "a" } (main)%{ endif }
      %{ endfor ~}
    last
  EOT
  lines = <<-EOT
    %{ for zone in local.zones ~}
      ${zone} \n $${kept}

    %{ endfor ~}
      last
  EOT
} }
"#;
    top.write("live/dev/first/terragrunt.hcl", start("first"));
    top.write("live/dev/second/terragrunt.hcl", start("second") + computed);
    for unit in ["dev/first", "dev/second"] {
        repository
            .terragrunt(Tf::V0_12, unit, &["apply", "-auto-approve"])
            .exits(0);
    }
    let alone = repository
        .tfuplift("rehearse", "live/dev/second", &["--to", "1.15"])
        .exits(0);
    assert!(!alone.text().contains("random_id.this"), "{}", alone.text());

    repository
        .tfuplift("migrate", "", &["--yes", "--to", "1.15"])
        .exits(0);
    for unit in ["dev/first", "dev/second"] {
        fs::remove_dir_all(repository.path(&format!("live/{unit}/.terragrunt-cache"))).unwrap();
        repository.plans_nothing(Tf::V1_15, unit);
    }
}

#[test]
fn units_that_pin_a_git_module_follow_its_checkout_one_after_the_other() {
    let repository = Repository::of_disks();
    let (top, clone) = (&repository.top, repository.top.sibling("modules"));
    let dir = clone.dir().display().to_string();
    let in_clone = |args: &[&str]| repository.git(&[&["-C", &dir], args].concat());
    let release = |tag| {
        in_clone(&["add", "-A"]);
        in_clone(&["commit", "-qm", tag]);
        in_clone(&["tag", tag]);
    };
    fs::remove_dir_all(repository.path("modules")).unwrap();
    clone.write("disks/main.tf", DISKS);
    in_clone(&["init", "-q"]);
    release("v1");
    for unit in UNITS {
        let name = format!("live/{unit}/terraform.tfvars");
        let pinned = format!("git::file://{dir}//disks?ref=v1");
        top.write(
            &name,
            top.read(&name).replace("../../../modules//disks", &pinned),
        );
    }
    repository.commit();
    let before = repository.files();
    repository
        .tfuplift("rehearse", "", &[])
        .says(&format!("--checkout {dir}=DIR"));

    let checkout = format!("{dir}={dir}");
    let options = ["--yes", "--checkout", &checkout, "--tag", "v2"];
    repository
        .tfuplift("migrate", "live/dev", &options)
        .exits(0)
        .says("tag v2");
    repository
        .tfuplift("undo", "live/dev/disks", &["--yes"])
        .exits(0);
    assert_eq!(
        (repository.files(), clone.read("disks/main.tf")),
        (before, DISKS.to_owned())
    );

    repository
        .tfuplift("migrate", "live/dev", &options)
        .exits(0);
    assert!(
        top.read("live/prod/disks/terraform.tfvars")
            .contains("ref=v1")
    );
    repository
        .terragrunt(Tf::V0_12, UNITS[0], &["plan"])
        .exits(1)
        .says("v2");
    release("v2");
    repository.plans_nothing(Tf::V0_12, UNITS[0]);

    repository.commit();
    let review = [&options[..], &["--files-only"]].concat();
    repository
        .tfuplift("migrate", "live/prod", &review)
        .exits(0)
        .says("Plan today");
    repository
        .terragrunt(Tf::V0_12, UNITS[1], &["plan"])
        .exits(1)
        .says("run_tfuplift_migrate_first");
    let later = [&options[..], &["--from", "HEAD"]].concat();
    repository
        .tfuplift("migrate", "live/prod", &later)
        .exits(0)
        .says("Plan today");
    repository.plans_nothing(Tf::V0_12, UNITS[1]);
    assert_eq!(in_clone(&["status", "--porcelain"]).stdout, "");
}

#[test]
fn a_required_version_in_one_units_own_file_protects_no_other_unit() {
    let repository = Repository::of_disks();
    let own = "terraform {\n  required_version = \">= 0.11\"\n}\n";
    repository.top.write("live/dev/disks/version.tf", own);
    let ran = repository.tfuplift("migrate", "live/dev", &["--yes", "--to", "1.15"]);
    ran.exits(2).says("live/prod/disks cannot be left behind");
}

#[test]
fn plain_stacks_beside_units_are_named_and_cannot_change_a_units_module() {
    let top = Stack::new(&PROVIDERS);
    let call = |path| format!("module \"disks\" {{\n  source = \"{path}\"\n  size = 1\n}}\n");
    let state = "remote_state {\n  backend = \"local\"\n  generate = { path = \"backend.tf\", if_exists = \"overwrite\" }\n  \
                 config = { path = \"${get_terragrunt_dir()}/terraform.tfstate\" }\n}\n";
    fs::create_dir(top.dir().join(".git")).unwrap();
    top.write(
        "modules/disks/main.tf",
        DISKS.replace("backend \"consul\" {}", ""),
    )
    .write("modules/app/main.tf", call("../disks"))
    .write(
        "live/app/terragrunt.hcl",
        format!("terraform {{\n  source = \"../../modules//app\"\n}}\n{state}"),
    );
    let plain = top.sibling("stack/plain");
    plain
        .write("main.tf", call("../modules/disks"))
        .init(Tf::V0_11)
        .apply(Tf::V0_11);

    plain
        .tfuplift("migrate", &["--yes"])
        .exits(2)
        .says("modules/app also uses");
    top.tfuplift("migrate", &["--yes"])
        .exits(2)
        .says("they are not migrated: plain");
    top.tfuplift("rewrite", &["--diff"])
        .says("plain/main.tf")
        .says("modules/disks/main.tf");
}
