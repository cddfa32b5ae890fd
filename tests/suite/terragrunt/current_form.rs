//! Units that have a `terragrunt.hcl` already.

use super::*;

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
  yaml    = yamldecode("a: [yes, 0755, 1e3, 1_0, 'no']\nb: &b {c: ~}\nd: {<<: *b}")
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
fn settings_with_which_terragrunt_would_refuse_to_run_stop_the_commit() {
    let repository = Repository::new("");
    let settings = "skip = false\nretryable_errors = []\nterraform_version_constraint = \"~> 0.12.0\"\n\
                    terragrunt_version_constraint = \"< 0.30\"\n";
    let top = &repository.top;
    top.write("live/app/main.tf", ONE_ID)
        .write("live/app/terragrunt.hcl", settings);
    repository.apply_in_place(Tf::V0_12, "app");
    repository
        .tfuplift("migrate", "", &["--yes", "--to", "1.15"])
        .exits(2)
        .says("rejects skip")
        .says("rejects retryable_errors")
        .says("excludes 1.15")
        .says("excludes Terragrunt 1.0");

    top.write(
        "live/app/terragrunt.hcl",
        "terraform_version_constraint = \">= 0.12\"\n",
    );
    repository
        .tfuplift("migrate", "", &["--yes", "--to", "1.15"])
        .exits(0);
    repository.plans_nothing(Tf::V1_15, "app");
}
