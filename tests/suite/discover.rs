//! `discover` on the layouts that repositories have.

use std::path::Path;

use serde_json::Value;
use tfuplift::internals::Estate;

use crate::support::{Ran, Stack, Tf, run, tfuplift};

const PARTIAL: &str = "terraform {\n  backend \"s3\" {}\n}\n";
const BODY: &str = "variable \"env\" {}\nvariable \"size\" {\n  default = 1\n}\nresource \"null_resource\" \"a\" {}\n";
const ENV: &str = "env = \"x\"\n";
const SIZE: &str = "size = 2\n";

fn partial() -> String {
    format!("{PARTIAL}{BODY}")
}

fn with_backend(settings: &str) -> String {
    format!("terraform {{\n  backend \"s3\" {{\n{settings}  }}\n}}\n{BODY}")
}

fn place(key: &str) -> String {
    format!("bucket = \"states\"\nkey = {key:?}\n")
}

fn state(lineage: &str, type_name: &str) -> String {
    let resource =
        format!(r#"{{"type": "{type_name}", "primary": {{"id": "1", "attributes": {{}}}}}}"#);
    format!(
        r#"{{"version": 3, "terraform_version": "0.11.14", "serial": 1, "lineage": "{lineage}",
        "modules": [{{"path": ["root"], "outputs": {{}}, "resources": {{"{type_name}.a": {resource}}}}}]}}"#
    )
}

fn repository(files: &[(&str, &str)]) -> Stack {
    let repository = Stack::new(&[]);
    for (name, text) in files {
        repository.write(name, text);
    }
    repository
}

fn link(repository: &Stack, name: &str, target: &str) {
    let path = repository.dir().join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(target, path).unwrap();
}

fn command(dir: &Path, options: &[&str]) -> Ran {
    run(tfuplift()
        .env("PATH", "")
        .arg("discover")
        .arg(dir)
        .args(options))
}

struct Found {
    /// Each entry's id and options, on a line.
    entries: Vec<String>,
    unpaired: Vec<String>,
    left_out: Vec<String>,
    toml: String,
}

/// Runs it as `discover > tfuplift.toml` does, and checks that the product reads back what it found.
fn discovered(repository: &Stack) -> Found {
    let dir = repository.dir();
    repository.write("tfuplift.toml", "");
    let toml = command(dir, &[]).exits(0).stdout;
    repository.write("tfuplift.toml", &toml);
    let json = command(dir, &["--json"]).exits(0).json();
    let list = |key: &str| json[key].as_array().unwrap().iter();
    let estate = Estate::around(dir).unwrap().unwrap_or_default();
    let read = estate.entries.iter().filter(|entry| entry.unit.is_none());
    assert_eq!(read.clone().count(), list("deployments").count(), "{toml}");
    for (read, printed) in read.zip(list("deployments")) {
        let stack = estate.root.join(printed["stack"].as_str().unwrap());
        let files = printed["var_files"].as_array().unwrap().iter();
        let files: Vec<_> = files
            .map(|file| stack.join(file.as_str().unwrap()))
            .collect();
        assert_eq!((&read.stack, &read.var_files), (&stack, &files));
        let exists = |item: &String| item.contains('=') || Path::new(item).is_file();
        assert!(read.backend_config.iter().all(exists), "{toml}");
    }
    let paths = |key| {
        list(key)
            .map(|remark| remark["path"].as_str().unwrap().to_owned())
            .collect()
    };
    Found {
        entries: list("deployments").map(line).collect(),
        unpaired: paths("unpaired"),
        left_out: paths("left_out"),
        toml,
    }
}

fn line(entry: &Value) -> String {
    let mut line = entry["stack"].as_str().unwrap().to_owned();
    for (key, mark) in [
        ("name", ":"),
        ("workspace", " -w "),
        ("state", " -s "),
        ("backend_config", " -b "),
        ("var_files", " -f "),
    ] {
        let items = entry[key]
            .as_array()
            .cloned()
            .unwrap_or(vec![entry[key].clone()]);
        for item in items.iter().filter_map(Value::as_str) {
            line += &format!("{mark}{item}");
        }
    }
    line
}

#[test]
fn pairs_files_beside_a_stack_by_name() {
    let found = discovered(&repository(&[
        (
            "stacks/app/main.tf",
            &format!(
                "{}module \"m\" {{\n  source = \"../../lib\"\n}}\n",
                partial()
            ),
        ),
        ("stacks/app/env/dev.backend", &place("dev")),
        ("stacks/app/env/dev.tfvars", ENV),
        (
            "stacks/app/backend-prod.tfvars",
            "bucket = \"states\"\r\nkey   =   \"prod\"\r\n",
        ),
        ("stacks/app/vars/app-prod.tfvars", ENV),
        ("stacks/app/vars/prod.secrets.tfvars", ENV),
        ("stacks/app/environments/qa/backend.conf", &place("qa")),
        ("stacks/app/environments/qa/terraform.tfvars", ENV),
        ("stacks/app/vars/common.tfvars", SIZE),
        ("stacks/app/vars/production.tfvars", ENV),
        ("stacks/app/vars/example.tfvars", ENV),
        ("stacks/dns/main.tf", &with_backend(&place("dns"))),
        ("stacks/dns/terraform.tfvars", ENV),
        ("lib/main.tf", BODY),
        ("modules/unused/main.tf", BODY),
    ]));
    assert_eq!(
        found.entries,
        [
            "stacks/app:dev -b env/dev.backend -f vars/common.tfvars -f env/dev.tfvars",
            "stacks/app:prod -b backend-prod.tfvars -f vars/common.tfvars -f vars/app-prod.tfvars -f vars/prod.secrets.tfvars",
            "stacks/app:qa -b environments/qa/backend.conf -f vars/common.tfvars -f environments/qa/terraform.tfvars",
            "stacks/dns",
        ]
    );
    assert_eq!(found.unpaired, ["stacks/app/vars/production.tfvars"]);
    assert!(
        found
            .toml
            .contains("# env/dev.backend sets the backend's bucket, key.\n")
    );
    assert!(!found.toml.contains("TODO"), "{}", found.toml);
}

#[test]
fn layers_files_from_elsewhere_in_the_repository() {
    let found = discovered(&repository(&[
        ("projects/app/main.tf", &partial()),
        ("projects/app/staging.blue.backend", &place("a")),
        ("projects/app/staging.green.backend", &place("b")),
        ("projects/app-db/main.tf", &partial()),
        ("projects/app-db/staging.blue.backend", &place("c")),
        ("data/common/staging/common.tfvars", ENV),
        ("data/common/staging/blue.tfvars", SIZE),
        ("data/app/staging/common.tfvars", SIZE),
        ("data/app/staging/green.tfvars", SIZE),
        (
            "data/app/staging/green.secret.tfvars",
            "{\"data\": \"ENC[x]\", \"sops\": {}}",
        ),
        ("data/gone/staging/common.tfvars", SIZE),
    ]));
    let shown: Vec<String> = found
        .entries
        .iter()
        .map(|line| line.replace("../../data/", ""))
        .collect();
    assert_eq!(
        shown,
        [
            "projects/app:staging-blue -b staging.blue.backend -f common/staging/common.tfvars -f common/staging/blue.tfvars -f app/staging/common.tfvars",
            "projects/app:staging-green -b staging.green.backend -f common/staging/common.tfvars -f app/staging/common.tfvars -f app/staging/green.tfvars",
            "projects/app-db:staging-blue -b staging.blue.backend -f common/staging/common.tfvars -f common/staging/blue.tfvars",
        ]
    );
    assert_eq!(
        found.unpaired,
        [
            "data/app/staging/green.secret.tfvars",
            "data/gone/staging/common.tfvars"
        ]
    );
}

#[test]
fn a_shared_backend_file_serves_only_stacks_that_it_keeps_apart() {
    let found = discovered(&repository(&[
        ("a/main.tf", &with_backend("key = \"a\"\n")),
        ("b/main.tf", &with_backend("key = \"b\"\n")),
        ("full/main.tf", &with_backend(&place("full"))),
        ("backends/dev.conf", "bucket = \"dev\"\n"),
        ("backends/prod.tf", "bucket = \"prod\"\n"),
        ("env/prod.tfvars", ENV),
    ]));
    assert_eq!(
        found.entries,
        [
            "a:dev -b ../backends/dev.conf",
            "a:prod -b ../backends/prod.tf -f ../env/prod.tfvars",
            "b:dev -b ../backends/dev.conf",
            "b:prod -b ../backends/prod.tf -f ../env/prod.tfvars",
            "full",
        ]
    );
    let found = discovered(&repository(&[
        ("a/main.tf", &partial()),
        ("b/main.tf", &partial()),
        ("backends/prod.conf", &place("one")),
    ]));
    assert_eq!(found.entries, ["a", "b"]);
    assert_eq!(found.unpaired, ["backends/prod.conf"]);
    assert!(
        found
            .toml
            .contains("TODO: Nothing here gives the backend's bucket, key.")
    );
}

#[test]
fn one_environments_file_never_goes_to_another() {
    let found = discovered(&repository(&[
        ("prod/main.tf", &partial()),
        (
            "prod/common.backend",
            "bucket = \"states\"\nregion = \"r\"\n",
        ),
        ("prod/prod.backend", "key = \"1\"\n"),
        ("prod/prod.tfvars", ENV),
        ("prod/dev.backend", "key = \"2\"\n"),
        ("prod/dev.tfvars", ENV),
        ("prod/dev.eu.backend", "key = \"3\"\n"),
        ("prod/dev-us.backend", "key = \"4\"\n"),
        ("prod/shared.backend", "key = \"5\"\n"),
        ("prod/shared.tfvars", ENV),
    ]));
    assert_eq!(
        found.entries,
        [
            "prod:dev -b common.backend -b dev.backend -f dev.tfvars",
            "prod:dev-eu -b common.backend -b dev.eu.backend",
            "prod:dev-us -b common.backend -b dev-us.backend",
            "prod:prod -b common.backend -b prod.backend -f prod.tfvars",
            "prod:shared -b common.backend -b shared.backend -f shared.tfvars",
        ]
    );
}

#[test]
fn a_file_named_after_a_folder_on_the_path_is_no_common_file() {
    let found = discovered(&repository(&[
        ("prod/app/main.tf", &partial()),
        ("prod/app/dev.backend", &place("dev")),
        ("prod/app/prod.tfvars", SIZE),
        ("prod/dns/main.tf", &with_backend(&place("dns"))),
        ("prod/dns/dev.tfvars", SIZE),
        ("prod/dns/prod.tfvars", SIZE),
    ]));
    assert_eq!(
        found.entries,
        ["prod/app:dev -b dev.backend", "prod/dns -f prod.tfvars"]
    );
}

#[test]
fn leaves_rival_files_unpaired() {
    let found = discovered(&repository(&[
        ("main.tf", &partial()),
        ("env/dev.backend", &place("dev")),
        ("env/dev.tfvars", "env = \"one\"\n"),
        ("vars/dev.tfvars", "env = \"other\"\n"),
        ("env/prod.backend", &place("one")),
        ("config/prod.backend", &place("other")),
        ("env/qa.backend", &format!("\u{feff}{}", place("qa"))),
        ("backend.tf.uat", &with_backend(&place("uat"))),
    ]));
    assert_eq!(found.entries, [".:dev -b env/dev.backend"]);
    assert_eq!(
        found.unpaired,
        [
            "backend.tf.uat",
            "config/prod.backend",
            "env/dev.tfvars",
            "env/prod.backend",
            "env/qa.backend",
            "vars/dev.tfvars"
        ]
    );
    assert!(found.toml.contains("byte-order mark"));
}

#[test]
fn folders_for_each_environment_take_only_their_own_files() {
    let keyed = with_backend("key = \"app\"\n");
    let found = discovered(&repository(&[
        ("live/dev/app/main.tf", &keyed),
        ("live/prod/app/main.tf", &keyed),
        ("backends/dev.conf", "bucket = \"dev\"\n"),
        ("backends/prod.conf", "bucket = \"prod\"\n"),
        ("vars/dev/app.tfvars", ENV),
        ("live/prod/common.tfvars", ENV),
    ]));
    assert_eq!(
        found.entries,
        [
            "live/dev/app -b ../../../backends/dev.conf -f ../../../vars/dev/app.tfvars",
            "live/prod/app -b ../../../backends/prod.conf -f ../common.tfvars",
        ]
    );
}

#[test]
fn follows_linked_files_and_folders() {
    let repository = repository(&[
        ("source/main.tf", &partial()),
        ("source/common.tfvars", SIZE),
        ("dev/backend.conf", &place("dev")),
        ("dev/terraform.tfvars", ENV),
        ("kept/west/prod.backend", &place("prod")),
        ("kept/west/prod.tfvars", ENV),
    ]);
    link(&repository, "dev/main.tf", "../source/main.tf");
    link(
        &repository,
        "dev/common.auto.tfvars",
        "../source/common.tfvars",
    );
    link(&repository, "live/main.tf", "../source/main.tf");
    link(&repository, "live/env", "../kept/west");
    let found = discovered(&repository);
    assert_eq!(
        found.entries,
        [
            "dev -b backend.conf",
            "live:prod -b env/prod.backend -f env/prod.tfvars"
        ]
    );
    assert_eq!(found.left_out, ["source"]);
    assert_eq!(found.unpaired, [""; 0]);
}

#[test]
fn finds_workspaces() {
    let reads = "locals {\n  name = \"${terraform.workspace}\"\n}\n";
    let found = discovered(&repository(&[
        ("local/main.tf", BODY),
        (
            "local/terraform.tfstate.d/dev/terraform.tfstate",
            &state("1", "null_resource"),
        ),
        (
            "local/terraform.tfstate.d/prod/terraform.tfstate",
            &state("2", "null_resource"),
        ),
        ("local/prod.tfvars", ENV),
        ("local/qa.tfvars", ENV),
        ("remote/main.tf", &(with_backend(&place("remote")) + reads)),
        ("remote/env/dev.tfvars", ENV),
        ("remote/env/prod-eu.tfvars", ENV),
        (
            "unknown/main.tf",
            &(with_backend(&place("unknown")) + "# No terraform.workspace here.\n"),
        ),
        ("unknown/dev.tfvars", ENV),
        ("unknown/prod.tfvars", ENV),
    ]));
    assert_eq!(
        found.entries,
        [
            "local -w dev",
            "local -w prod -f prod.tfvars",
            "remote -w dev -f env/dev.tfvars",
            "remote -w prod-eu -f env/prod-eu.tfvars",
            "unknown",
        ]
    );
    assert_eq!(
        found.unpaired,
        [
            "local/qa.tfvars",
            "unknown/dev.tfvars",
            "unknown/prod.tfvars"
        ]
    );
}

#[test]
fn finds_workspaces_behind_one_backend_file() {
    let reads = "module \"m\" {\n  source = \"./m\"\n}\n";
    let found = discovered(&repository(&[
        ("main.tf", &(partial() + reads)),
        (
            "m/main.tf",
            "output \"a\" {\n  value = \"${terraform.workspace}\"\n}\n",
        ),
        ("backend.hcl", &place("app")),
        ("dev.tfvars", ENV),
        ("prod.tfvars", ENV),
    ]));
    assert_eq!(
        found.entries,
        [
            ". -w dev -b backend.hcl -f dev.tfvars",
            ". -w prod -b backend.hcl -f prod.tfvars"
        ]
    );
}

#[test]
fn invents_no_state_from_other_files_or_from_a_partial_block() {
    let gcs = format!("terraform {{\n  backend \"gcs\" {{\n    bucket = \"b\"\n  }}\n}}\n{BODY}");
    let found = discovered(&repository(&[
        ("full/main.tf", &with_backend(&place("full"))),
        ("full/stale.tfvars", "bucket = \"assets\"\n"),
        (
            "full/files/agent.conf",
            "name = \"agent\"\npath = \"/var\"\n",
        ),
        ("gcs/main.tf", &gcs),
        ("gcs/dev.conf", "prefix = \"dev\"\n"),
        ("overridden/main.tf", &with_backend(&place("dev"))),
        ("overridden/prod.backend", "key = \"prod\"\n"),
    ]));
    assert_eq!(
        found.entries,
        [
            "full",
            "gcs:dev -b dev.conf",
            "overridden",
            "overridden:prod -b prod.backend"
        ]
    );
}

#[test]
fn what_it_prints_migrates_every_local_state() {
    let stack = Stack::new(&["random"]);
    stack.write("main.tf", "variable \"size\" {}\nresource \"random_id\" \"1st\" {\n  byte_length = \"${var.size}\"\n}\n");
    stack
        .write("env/dev.tfvars", "size = 2\n")
        .write("env/prod.tfvars", "size = 4\n")
        .init(Tf::V0_11);
    let options = |name| {
        [
            format!("-state={name}.tfstate"),
            format!("-var-file=env/{name}.tfvars"),
        ]
    };
    for [state, variables] in ["dev", "prod"].map(options) {
        stack.apply_with(Tf::V0_11, &[&state, &variables]);
    }
    assert_eq!(discovered(&stack).entries.len(), 2);
    stack.tfuplift("migrate", &["--yes"]).exits(0);
    stack.init(Tf::V0_12);
    for [state, variables] in ["dev", "prod"].map(options) {
        assert!(stack.planned(Tf::V0_12, &[&state, &variables]).is_empty());
    }
}

#[test]
fn finds_local_states_but_not_their_copies() {
    let found = discovered(&repository(&[
        ("main.tf", BODY),
        ("terraform.tfstate", &state("0", "null_resource")),
        ("states/dev.tfstate", &state("1", "null_resource")),
        ("states/dev.tfstate.backup", &state("1", "null_resource")),
        ("states/friday.tfstate", &state("1", "null_resource")),
        ("states/foreign.tfstate", &state("2", "random_id")),
        ("env/prod/terraform.tfstate", &state("3", "null_resource")),
        ("env/dev.tfvars", ENV),
    ]));
    assert_eq!(
        found.entries,
        [
            ".",
            ".:dev -s states/dev.tfstate -f env/dev.tfvars",
            ".:prod -s env/prod/terraform.tfstate"
        ]
    );
    assert_eq!(
        found.unpaired,
        ["states/foreign.tfstate", "states/friday.tfstate"]
    );
}

const ATLANTIS: &str = "\u{feff}version: 3
projects:
- &app {name: one, dir: app, workflow: named}
- {<<: *app, name: two}
- {dir: ./spaces, workspace: 2019}
- {dir: computed, workflow: computed}
- {dir: gone}
workflows:
  named:
    plan:
      steps:
      - env: {name: AWS_PROFILE, value: team}
      - env: {name: AWS_SECRET_ACCESS_KEY, value: hunter2hunter2}
      - run: rm -rf .terraform
      - env: {name: TF_CLI_ARGS_init, value: -backend-config=bucket=states}
      - init:
          extra_args: [-backend-config, 'key=${PROJECT_NAME}']
      - run: terraform plan -var-file odd/$PROJECT_NAME.tfvars -var 'size=3' -var db_password=hunter2hunter2 -out $PLANFILE
  computed:
    plan:
      steps:
      - init: {extra_args: [-backend-config=key=$BASE_REPO_NAME]}
";

#[test]
fn follows_atlantis_and_prints_no_secret() {
    let found = discovered(&repository(&[
        ("atlantis.yaml", &ATLANTIS.replace('\n', "\r\n")),
        ("app/main.tf", &partial()),
        ("app/odd/one.tfvars", ENV),
        ("app/odd/two.tfvars", ENV),
        ("app/one.backend", &place("one")),
        ("app/manual.backend", &place("manual")),
        ("spaces/main.tf", &with_backend(&place("spaces"))),
        ("spaces/env/2019.tfvars", ENV),
        ("computed/main.tf", &partial()),
    ]));
    assert_eq!(
        found.entries,
        [
            "app:manual -b manual.backend",
            "app:one -b bucket=states -b key=one -f odd/one.tfvars",
            "app:two -b bucket=states -b key=two -f odd/two.tfvars",
            "computed",
            "spaces -w 2019 -f env/2019.tfvars",
        ]
    );
    assert_eq!(found.unpaired, ["app/one.backend", "computed", "gone"]);
    assert!(
        found
            .toml
            .contains("var = { \"size\" = \"3\" }\nenv = { \"AWS_PROFILE\" = \"team\" }\n")
    );
    assert!(!found.toml.contains("hunter2") && found.toml.contains("sets db_password"));
}

#[test]
fn names_the_line_of_a_broken_atlantis_file() {
    let broken = "projects:\n- dir: .\n  name: [token: hunter2hunter2\n";
    let found = discovered(&repository(&[
        ("atlantis.yaml", broken),
        ("main.tf", &partial()),
    ]));
    assert_eq!(found.unpaired, ["atlantis.yaml"]);
    assert!(
        found.toml.contains("line 3") && !found.toml.contains("hunter2"),
        "{}",
        found.toml
    );
}

#[test]
fn lists_each_kops_cluster() {
    let cluster = "output \"cluster_name\" {\n  value = \"c\"\n}\nresource \"aws_vpc\" \"a\" {}\n";
    let found = discovered(&repository(&[
        ("clusters/a.example.com/kubernetes.tf", cluster),
        ("clusters/b.example.com/kubernetes.tf", cluster),
        ("clusters/test/kubernetes.tf", cluster),
        ("clusters/test/terraform.tfstate", &state("1", "aws_vpc")),
        ("states/b.example.com.tfstate", &state("2", "aws_vpc")),
    ]));
    assert_eq!(
        found.entries,
        [
            "clusters/a.example.com",
            "clusters/b.example.com -s ../../states/b.example.com.tfstate",
            "clusters/test"
        ]
    );
    assert_eq!(
        found.toml.matches("# kOps generated this cluster.").count(),
        3
    );
}

#[test]
fn leaves_out_terragrunt_units_and_their_modules() {
    let unit = "terragrunt = {\n  terraform {\n    source = \"../../../lib//disks\"\n  }\n}\nenv = \"dev\"\n";
    let files = [
        (
            "live/terraform.tfvars",
            "terragrunt = {\n  remote_state {\n    backend = \"s3\"\n    config {\n      bucket = \"b\"\n      key = \"k\"\n    }\n  }\n}\n",
        ),
        ("live/dev/disks/terraform.tfvars", unit),
        ("lib/disks/main.tf", &partial()),
        ("dns/main.tf", &with_backend(&place("dns"))),
    ];
    let found = discovered(&repository(&files));
    assert_eq!(found.entries, ["dns"]);
    assert_eq!(found.left_out, ["lib/disks"]);
    assert_eq!(found.unpaired, [""; 0]);
    assert!(
        found
            .toml
            .contains("Terragrunt's own files:\n#   live/dev/disks\n")
    );
    assert_eq!(discovered(&repository(&files[..3])).entries, [""; 0]);
}

#[test]
fn the_file_for_a_repository_of_modules_does_no_harm() {
    let repository = repository(&[("main.tf", BODY)]);
    assert_eq!(discovered(&repository).left_out, ["."]);
    repository
        .tfuplift("scan", &[])
        .exits(2)
        .says("Findings for 0.12");
}

#[test]
fn odd_names_stay_text() {
    let odd = "a \"b\"\\ \n[[deployment]]\u{1b}[31m\u{7f}\u{202e}é";
    let found = discovered(&repository(&[
        (&format!("{odd}/main.tf"), &partial()),
        (&format!("{odd}/{odd}x.backend"), &place("1")),
        ("app/main.tf", &partial()),
        ("app/eu:1.backend", &place("2")),
        ("app/a=b.backend", &place("3")),
        ("app:eu-1/main.tf", &with_backend(&place("4"))),
    ]));
    assert_eq!(
        found.entries[1..],
        ["app:eu-1 -b eu:1.backend", "app:eu-1:2"]
    );
    assert_eq!(found.entries[0], format!("{odd}:{odd}x -b {odd}x.backend"));
    assert_eq!(found.unpaired, ["app/a=b.backend"]);
    assert!(!found.toml.contains(['\u{1b}', '\u{7f}', '\u{202e}']));
}

#[test]
fn sums_up_on_stderr_and_refuses_a_folder_without_terraform() {
    let empty = repository(&[("notes.txt", "")]);
    command(empty.dir(), &[]).exits(1).says("holds no .tf");
    command(&empty.dir().join("absent"), &[])
        .exits(1)
        .says("cannot read the folder");
    empty
        .write("main.tf", partial())
        .write("a.tfvars", ENV)
        .write("b.tfvars", ENV);
    let summary = command(empty.dir(), &[]).exits(0).stderr;
    assert!(
        summary.starts_with("Found 1 deployment of 1 stack.\nTo complete or check: 1 entry"),
        "{summary}"
    );
    assert!(summary.contains("Not paired: a.tfvars, since"), "{summary}");
}

#[test]
fn an_environment_may_be_named_like_a_kind_of_file() {
    let found = discovered(&repository(&[
        ("a/main.tf", &partial()),
        ("a/env/data.backend", &place("a/data")),
        ("a/env/data.tfvars", "env = \"data\"\nsize = 3\n"),
        ("a/env/dev.backend", &place("a/dev")),
        ("a/env/dev.tfvars", ENV),
        ("b/main.tf", &partial()),
        ("b/env/dev.backend", &place("b/dev")),
        ("b/env/prod.backend", &place("b/prod")),
        ("b/env/prod-secrets.backend", &place("b/prod-secrets")),
        ("c/main.tf", &partial()),
        ("c/env/pre.prod.backend", &place("c/pre")),
        ("c/env/prod.tfvars", ENV),
    ]));

    assert_eq!(
        found.entries[..3],
        [
            "a -b env/data.backend -f env/data.tfvars",
            "a:dev -b env/dev.backend -f env/dev.tfvars",
            "b:dev -b env/dev.backend",
        ]
    );
    assert_eq!(
        found.unpaired,
        ["b/env/prod-secrets.backend", "b/env/prod.backend"]
    );
    assert!(
        found
            .toml
            .contains("TODO: Check that env/prod.tfvars is for this")
    );
}
