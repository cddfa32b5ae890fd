//! In each case, the secrets are the strings that start with `hush`, and nothing else is.

use super::*;
use crate::config::LoadOptions;
use crate::secrets::pattern;

const SCHEMA: &str = r#"{
  "provider": {"block": {"attributes": {"login": {"type": "string", "sensitive": true}}}},
  "resource_schemas": {"acme_app": {"block": {
    "attributes": {"title": {"type": "string"}},
    "block_types": {"link": {"nesting_mode": "list", "block": {"attributes": {"blob": {"type": "string", "sensitive": true}}}}}
  }}}
}"#;

fn found(files: &[(&str, &str)], given: &[(&str, &str)]) -> BTreeSet<String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    let graph = ModuleGraph::load(&[folder.path().to_owned()], &LoadOptions::default()).unwrap();
    assert!(graph.problems.is_empty(), "{:?}", graph.problems);
    let mut schemas = Schemas::default();
    schemas.add("acme", SCHEMA).unwrap();
    let given: Vec<_> = given
        .iter()
        .map(|(name, value)| (name.to_string(), value.to_string()))
        .collect();
    secret_literals(&graph, &schemas, &given)
        .iter()
        .map(|literal| literal.trim().to_owned())
        .collect()
}

#[track_caller]
fn check(files: &[(&str, &str)]) {
    let secret = pattern("hush[0-9A-Za-z-]*");
    let expected: BTreeSet<String> = files
        .iter()
        .flat_map(|(_, text)| secret.find_iter(text))
        .map(|found| found.as_str().to_owned())
        .collect();
    assert!(!expected.is_empty());
    assert_eq!(found(files, &[]), expected);
}

#[test]
fn every_string_below_a_secret_name_is_secret_in_every_syntax() {
    let legacy = r#"
variable "db_passwords" {
  description = "one for each stage"
  default { dev = "hush-1", prod = ["hush-2"] }
}
locals {
  settings = { size = "large", api_tokens = "${list("hush-3")}" }
  secret_text = <<EOF
hush-4
EOF
}
module "remote" {
  source      = "example.com/a/b/c"
  datadog_key = "hush-5"
  key_name    = "deploy"
  environment = [{ name = "DB_PASSWORD", value = "hush-6" }, { name = "MODE", value = "fast" }]
}
"#;
    check(&[
        ("main.tf", legacy),
        (
            "more.tf.json",
            r#"{"variable": {"tokens": {"default": {"a": "hush-7"}}}}"#,
        ),
        ("terraform.tfvars", r#"db_passwords = { prod = "hush-8" }"#),
        (
            "other.tfvars.json",
            r#"{"undeclared": {"passwords": ["hush-9"], "region": "north"}}"#,
        ),
    ]);
    check(&[
        (
            "main.tf",
            "locals {\n  a = local.b\n  passwords = { a = [<<-EOF\n    hush-1\n    EOF\n  ] }\n}\n",
        ),
        (
            "terraform.tfvars",
            r#"credentials = { "a" : "hush-2", region : "eu-west-1", b : null }"#,
        ),
    ]);
}

#[test]
fn a_given_map_or_list_is_read() {
    let main_tf =
        "variable \"db\" {}\nprovider \"x\" {\n  password = \"${var.db[\"login\"]}\"\n}\n";
    let given = [
        ("db", r#"{login = "hush-1", size = "large"}"#),
        ("app", r#"{"tokens": ["hush-2"]}"#),
        ("env", "prdo"),
    ];
    assert_eq!(
        found(&[("main.tf", main_tf)], &given),
        ["hush-1", "hush-2"].map(String::from).into()
    );
}

#[test]
fn a_secret_is_followed_through_variables_locals_and_modules() {
    let root = r#"
variable "a" { default = "hush-1" }
locals { b = "${trimspace(var.a)}" }
module "first" {
  source = "./echo"
  in     = "${local.b}"
}
module "second" {
  source = "./echo"
  in     = "only echoed"
}
module "db" {
  source = "./db"
  word   = "${module.first.out}"
  title  = "${module.second.out}"
}
"#;
    let db = r#"
variable "word" {}
variable "title" {}
resource "acme_app" "a" {
  title = "${var.title}"
  link { blob = "${var.word}" }
}
"#;
    check(&[
        ("main.tf", root),
        ("prod.tfvars", r#"a = "hush-2""#),
        (
            "echo/main.tf",
            "variable \"in\" {}\noutput \"out\" { value = \"${var.in}\" }\n",
        ),
        ("db/main.tf", db),
    ]);
}

#[test]
fn providers_connections_outputs_and_known_types_take_secrets() {
    let main_tf = r#"
locals { a = "hush-1", b = "hush-2", c = "hush-3", d = "hush-4", e = "hush-5", f = "shown" }
provider "acme" { login = "${local.a}" }
resource "null_resource" "a" {
  provisioner "remote-exec" {
    connection { password = "${local.b}", user = "${local.f}" }
  }
}
output "c" { value = "${local.c}", sensitive = true }
output "f" { value = "${local.f}" }
resource "aws_ssm_parameter" "d" { value = "${local.d}" }
data "template_file" "e" { vars { word = "${local.e}" } }
resource "local_file" "e" { sensitive_content = "${data.template_file.e.rendered}" }
"#;
    check(&[("main.tf", main_tf)]);
}

#[test]
fn keys_conditions_patterns_and_settings_on_the_way_are_not_secret() {
    let main_tf = r#"
variable "which" { default = "blue" }
variable "where" { default = "eu-west-1" }
variable "tier" { default = "staging" }
variable "db_host" { default = "db.example.com" }
variable "words" { default = { blue = "hush-1" } }
variable "db" { default = [{ login = "hush-2", size = "large" }] }
resource "x_y" "a" {
  password = "${var.which == "green" ? lookup(var.words, var.which, "hush-3") : lookup(var.db[count.index], "login")}"
  token    = "${format("%s-in-%s", var.words["blue"], var.where)}"
  secret   = "mysql://${var.db_host}/${var.tier}?p=hushZq7Made9Up"
  api_key  = "${file("keys/api")}"
  auth_key = "${join("----", split("::::", var.words["blue"]))}"
  volume {
    secret { secret_name = "database" }
  }
}
resource "kubernetes_secret" "a" {
  data = { LOGIN = "hush-4", SUBNETWORK = "workers" }
}
"#;
    check(&[("main.tf", main_tf)]);
}

#[test]
fn iterators_and_declarations_of_later_releases_are_followed() {
    let main_tf = r#"
variable "a" {
  default   = "hush-1"
  sensitive = true
}
locals {
  users = { ann = { login = "hush-2", shell = "bash" } }
  links = [{ text = "hush-3", title = "home" }]
  apps  = [{ word = "hush-4", title = "shop" }]
  other = sensitive("hush-5")
}
resource "acme_app" "a" {
  for_each = local.users
  title    = each.value.shell
  password = "${each.key}${each.value.login}"
  token    = { for app in local.apps : app.title => app.word }["shop"]
  dynamic "link" {
    for_each = local.links
    content { blob = link.value.text }
  }
}
"#;
    check(&[("main.tf", main_tf)]);
}

#[test]
fn a_string_is_also_known_as_its_file_spells_it() {
    let files = [
        ("main.tf", "locals {}\n"),
        ("terraform.tfvars.json", r#"{"tokens": ["hush\/1"]}"#),
    ];
    assert_eq!(
        found(&files, &[]),
        ["hush/1", r"hush\/1"].map(String::from).into()
    );
}

#[test]
fn doubling_long_and_circular_references_end() {
    let mut main_tf =
        "locals {\n  l0 = [\"hush-1\", local.l5000]\n  password = local.l5000\n".to_owned();
    for number in 1..=5000 {
        let before = format!("local.l{}", number - 1);
        main_tf += &format!("  l{number} = {{ a = {before}.a, b = {before}.b, c = {before} }}\n");
    }
    check(&[("main.tf", &(main_tf + "}\n"))]);
}
