//! What the conversion from 0.18's form carries over, and what stops it.

use super::*;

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
fn a_file_of_settings_that_another_unit_links_to_stays() {
    let repository = Repository::new("");
    let module = DISKS.replace("\"size\" {}", "\"size\" {\n  default = 1\n}");
    let top = &repository.top;
    top.write("modules/disks/main.tf", module)
        .write("live/dev/disks/terraform.tfvars", old_unit("disks", "", ""));
    fs::create_dir_all(repository.path("live/prod/disks")).unwrap();
    let link = repository.path("live/prod/disks/terraform.tfvars");
    std::os::unix::fs::symlink("../../dev/disks/terraform.tfvars", link).unwrap();
    for unit in UNITS {
        repository.apply(unit, "disks", &[]);
    }
    repository.tfuplift("migrate", "", &["--yes"]).exits(0);
    for unit in UNITS {
        repository.plans_nothing(Tf::V0_12, unit);
    }
}

#[test]
fn a_unit_with_a_byte_order_mark_fails_alone() {
    let repository = Repository::of_disks();
    let marked = format!("\u{feff}{}", old_unit("app", "", ""));
    repository
        .top
        .write("live/test/app/terraform.tfvars", marked);
    repository
        .tfuplift("status", "", &[])
        .says("byte-order mark")
        .says("live/prod/disks");
}

#[test]
fn options_and_backend_settings_that_the_target_rejects_are_findings() {
    let repository = Repository::new("");
    let root = r#"terragrunt = {
  remote_state {
    backend = "s3"
    config { bucket = "b", key = "k", lock_table = "t", skip_get_ec2_platforms = true }
  }
  terraform {
    extra_arguments "old" {
      commands  = ["init", "plan"]
      arguments = ["-get-plugins=false", "-verify-plugins=false", "-module-depth=1"]
    }
  }
}
"#;
    let top = &repository.top;
    top.write("live/terraform.tfvars", root)
        .write("modules/disks/main.tf", DISKS.replace("consul", "s3"))
        .write("live/dev/disks/terraform.tfvars", old_unit("disks", "", ""));
    let removed = [
        "-module-depth",
        "-get-plugins",
        "-verify-plugins",
        "skip_get_ec2_platforms",
        "lock_table",
    ];
    for (target, count) in [("0.12", 1), ("1.15", 4)] {
        let text = repository
            .tfuplift("scan", "", &["--to", target])
            .exits(2)
            .text();
        let is_named = |name: &&str| {
            let mut kinds = ["option", "setting"].into_iter();
            kinds.any(|kind| text.contains(&format!("removed the {kind} {name}")))
        };
        assert_eq!(
            Vec::from_iter(removed.into_iter().filter(is_named)),
            removed[..count],
            "{text}"
        );
    }
}
