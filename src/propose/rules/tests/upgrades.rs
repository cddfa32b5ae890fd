use super::*;

fn upgraded(provider: &str, versions: &str, files: &[(&str, &str)]) -> Case {
    let mut case = Case::new("1.15", files);
    case.options
        .written_by
        .insert(case.root.clone(), case.target);
    case.upgrades
        .named
        .insert(provider.into(), versions.parse().unwrap());
    case
}

/// The new `main.tf`, which a second run leaves alone.
fn rewritten(provider: &str, versions: &str, main_tf: &str) -> String {
    let mut case = upgraded(provider, versions, &[("main.tf", main_tf)]);
    let proposal = case.rewrite();
    assert!(
        proposal
            .findings
            .iter()
            .all(|finding| finding.fix != Resolution::Manual),
        "{:?}",
        proposal.findings
    );
    case.read("main.tf")
}

#[test]
fn a_changed_value_is_kept_however_the_resource_is_reached() {
    let main_tf = r#"resource "aws_route53_zone" "many" {
  count = 2
}

resource "aws_db_instance" "all" {
  for_each = var.names

  provisioner "local-exec" {
    command = "echo ${self.id}"
  }
}

module "child" {
  source   = "./child"
  for_each = aws_db_instance.all
  database = each.value
}

locals {
  first    = one(values(aws_db_instance.all))
  by_local = local.first.id
  by_key   = aws_db_instance.all["a"]["id"]
  by_for   = { for name, db in aws_db_instance.all : name => db.id if db.id != "" }
  by_call  = element(aws_route53_zone.many, 0).name
  old      = aws_route53_zone.many.*.name[0]
  new      = aws_route53_zone.many[*].name
  nested   = aws_route53_zone.many[length(aws_route53_zone.many[0].name)].name
  output   = module.child["a"].again.id
  other    = var.unrelated.id
}

resource "null_resource" "a" {
  dynamic "x" {
    for_each = aws_db_instance.all
    iterator = db

    content {
      id = db.value.id
    }
  }
}
"#;
    let child = "variable \"database\" {}\n\noutput \"again\" {\n  value = var.database\n}\n\noutput \"id\" {\n  value = var.database.id\n}\n";
    let mut case = upgraded(
        "aws",
        "2.70.0..6.46.0",
        &[("main.tf", main_tf), ("child/main.tf", child)],
    );
    case.rewrite();
    insta::assert_snapshot!(
        case.read("main.tf") + &case.read("child/main.tf") + &case.read("child/versions.tf")
    );
}

#[test]
fn a_value_is_kept_only_across_the_release_that_changed_it() {
    let main_tf = "resource \"aws_db_instance\" \"a\" {}\n\noutput \"id\" {\n  value = aws_db_instance.a.id\n}\n";
    for versions in ["5.0.0..6.46.0", "3.0.0..4.67.0"] {
        assert_eq!(rewritten("aws", versions, main_tf), main_tf);
    }
}

#[test]
fn arguments_move_with_their_comments_and_ignore_changes() {
    let main_tf = r#"resource "aws_instance" "a" {
  ami                  = "ami-1"
  cpu_core_count       = 2 # Licensed by the core.
  cpu_threads_per_core = 1

  lifecycle {
    ignore_changes = [cpu_core_count, ami]
  }
}

resource "aws_vpc" "a" {
  cidr_block         = "10.0.0.0/16"
  enable_classiclink = false

  lifecycle {
    ignore_changes = [enable_classiclink, tags]
  }
}

resource "aws_elasticache_replication_group" "a" {
  # Shown in the console.
  replication_group_description = "a"

  cluster_mode {
    num_node_groups         = 2 # One for each zone.
    replicas_per_node_group = 1
  }
}

resource "aws_elasticache_replication_group" "b" {
  dynamic "cluster_mode" {
    for_each = var.modes

    content {
      num_node_groups         = cluster_mode.value.groups
      replicas_per_node_group = 1
    }
  }
}

resource "aws_autoscaling_group" "a" {
  max_size = 1
  tags = [
    { key = "a", value = var.a, propagate_at_launch = true },
    { key = "b", value = "b", propagate_at_launch = false },
  ]
  min_size = 0

  lifecycle {
    ignore_changes = [tags]
  }
}

data "aws_subnet_ids" "one_line" { vpc_id = var.vpc }

resource "aws_instance" "b" {
  user_data = file("boot.sh")
}

resource "aws_dynamodb_table" "a" {
  global_secondary_index {
    range_key = "b"
    hash_key  = "a"
    name      = "by-a"
  }
}

resource "aws_lb_listener_rule" "a" {
  condition {
    field  = "host-header"
    values = ["a"]
  }

  condition {
    field  = "path-pattern"
    values = ["/b"]
  }
}
"#;
    insta::assert_snapshot!(rewritten("aws", "2.70.0..6.46.0", main_tf));
}

#[test]
fn a_bucket_is_split_for_exactly_the_instances_that_had_the_setting() {
    let main_tf = r#"variable "policy" {
  default = null
}

resource "aws_s3_bucket" "counted" {
  count    = var.create ? 1 : 0
  provider = aws.west
  policy   = var.policy # May be absent.

  versioning {
    enabled = false
  }

  lifecycle_rule {
    id      = "tagged"
    enabled = var.expire
    prefix  = "a/"
    tags    = { a = "b" }
  }

  # Unfinished uploads cost money.
  lifecycle_rule {
    id                                     = "uploads"
    enabled                                = true
    abort_incomplete_multipart_upload_days = 7
  }

  lifecycle {
    ignore_changes = [lifecycle_rule]
  }
}

resource "aws_s3_bucket" "keyed" {
  for_each = var.buckets

  dynamic "logging" {
    for_each = each.value.logs

    content {
      target_bucket = logging.value.bucket
    }
  }

  website {
    redirect_all_requests_to = "https://${each.key}"
  }
}
"#;
    insta::assert_snapshot!(rewritten("aws", "3.74.1..6.46.0", main_tf));
}

#[test]
fn windows_line_ends_stay() {
    let main_tf =
        "resource \"aws_s3_bucket\" \"a\" {\n  bucket = \"a\"\n  acl    = \"private\"\n}\n";
    let clean = rewritten("aws", "3.74.1..6.46.0", main_tf);
    assert!(clean.contains("aws_s3_bucket_acl"));
    assert_eq!(
        rewritten("aws", "3.74.1..6.46.0", &main_tf.replace('\n', "\r\n")),
        clean.replace('\n', "\r\n")
    );
}

#[test]
fn json_has_its_reads_kept_and_is_told_of_a_changed_default() {
    let text = r#"{"resource": {"aws_route53_zone": {"a": {}}, "aws_redshift_cluster": {"b": {}}},
"output": {"name": {"value": "${aws_route53_zone.a.name}"}}}"#;
    let proposal = upgraded("aws", "2.70.0..6.46.0", &[("main.tf.json", text)]).propose();
    assert!(
        proposal.files[0]
            .after
            .as_ref()
            .unwrap()
            .contains(r#""${\"${aws_route53_zone.a.name}.\"}""#)
    );
    assert!(
        said(&proposal, "provider-upgrade", Resolution::Manual)[0]
            .contains("changes the default of")
    );
}

#[test]
fn any_provider_is_compared_by_its_schemas() {
    let main_tf = r#"resource "acme_disk" "a" {
  zone  = "a"
  size  = "big"
  owner = "me"
  speed = 1
  backup {}
}

resource "acme_tape" "a" {}

output "a" {
  value = [acme_disk.a.path, acme_disk.a.mounts[0]]
}
"#;
    let mut case = upgraded("acme", "1.0.0..2.0.0", &[("main.tf", main_tf)]);
    let old = r#"{"resource_schemas": {"acme_tape": {"block": {}}, "acme_disk": {"block": {
        "attributes": {"zone": {"type": "string", "optional": true}, "size": {"type": "string", "optional": true},
          "owner": {"type": "string", "optional": true}, "speed": {"type": "number", "optional": true},
          "path": {"type": "string"}, "mounts": {"type": ["list", "string"]}},
        "block_types": {"backup": {"nesting_mode": "list"}}}}}}"#;
    let new = r#"{"resource_schemas": {"acme_disk": {"block": {
        "attributes": {"region": {"type": "string", "required": true}, "size": {"type": "number", "optional": true},
          "owner": {"type": "string"}, "speed": {"type": "number", "optional": true, "deprecated": true},
          "mounts": {"type": ["set", "string"]}, "backup": {"type": "bool", "optional": true}}}}}}"#;
    case.schemas.add("acme", old).unwrap();
    case.upgraded_schemas.add("acme", new).unwrap();
    let proposal = case.propose();
    assert_eq!(
        said(&proposal, "provider-schema", Resolution::Manual),
        [
            "1: acme_disk.a: acme 2.0.0 requires region",
            "2: acme_disk.a: acme 2.0.0 does not have zone",
            "3: acme_disk.a: acme 2.0.0 has a number for size, which was a string",
            "4: acme_disk.a: acme 2.0.0 sets owner itself",
            "6: acme_disk.a: acme 2.0.0 takes backup as an argument",
            "9: acme_tape.a: acme 2.0.0 does not have this type",
            "12: acme_disk: acme 2.0.0 does not have path",
        ]
    );
    assert_eq!(
        said(&proposal, "provider-schema", Resolution::Note),
        ["5: acme_disk.a: acme 2.0.0 deprecates speed"]
    );
    assert!(
        proposal.files[0]
            .after
            .as_ref()
            .unwrap()
            .contains("tolist(acme_disk.a.mounts)[0]")
    );
}

#[test]
fn what_kops_generates_is_left_to_kops() {
    let generated = "output \"cluster_name\" {\n  value = \"a\"\n}\n\nresource \"aws_eip\" \"a\" {\n  vpc = true\n}\n";
    let mut case = upgraded("aws", "2.70.0..6.46.0", &[("kubernetes.tf", generated)]);
    case.upgraded_schemas
        .add("aws", r#"{"resource_schemas": {"aws_eip": {"block": {}}}}"#)
        .unwrap();
    let proposal = case.propose();
    assert!(
        proposal
            .files
            .iter()
            .all(|file| !file.path.ends_with("kubernetes.tf"))
    );
    let blocking = proposal
        .findings
        .iter()
        .find(|finding| finding.fix == Resolution::Manual)
        .unwrap();
    assert!(
        blocking.remedy.contains("kOps 1.29 or later"),
        "{}",
        blocking.remedy
    );
}

#[test]
fn a_resource_that_is_lost_from_sight_is_a_finding() {
    let main_tf = r#"resource "aws_db_instance" "a" {}

locals {
  by_name  = lookup(aws_db_instance.a, "id", "")
  harmless = [lookup(aws_db_instance.a, "arn"), length([aws_db_instance.a])]
  merged   = merge(aws_db_instance.a, { x = 1 }).id
}

module "child" {
  source     = "./child"
  database   = aws_db_instance.a
  depends_on = [aws_db_instance.a]
}
"#;
    let child = "variable \"database\" {\n  type = object({ id = string })\n}\n";
    let proposal = upgraded(
        "aws",
        "4.67.0..6.46.0",
        &[("main.tf", main_tf), ("child/main.tf", child)],
    )
    .propose();
    let lines: Vec<_> = said(&proposal, "provider-upgrade", Resolution::Manual)
        .into_iter()
        .map(|said| said[..2].to_owned())
        .collect();
    assert_eq!(lines, ["4:", "6:", "11"]);
}

#[test]
fn a_setting_of_which_a_part_is_ignored_is_not_split() {
    let main_tf = "resource \"aws_s3_bucket\" \"a\" {\n  lifecycle_rule {\n    enabled = true\n  }\n\n  lifecycle {\n    ignore_changes = [lifecycle_rule[0].enabled]\n  }\n}\n";
    assert_eq!(rewritten("aws", "3.74.1..6.46.0", main_tf), main_tf);
}

#[test]
fn files_whose_pins_demand_the_new_release_keep_their_reads() {
    let root = "terraform {\n  required_providers {\n    aws = \"~> 6.46\"\n  }\n}\n\nmodule \"child\" {\n  source = \"./child\"\n}\n";
    let child = "resource \"aws_route53_zone\" \"a\" {}\n\noutput \"name\" {\n  value = aws_route53_zone.a.name\n}\n";
    let proposal = upgraded(
        "aws",
        "2.70.0..6.46.0",
        &[("main.tf", root), ("child/main.tf", child)],
    )
    .propose();
    assert_eq!(
        said(&proposal, "provider-upgrade", Resolution::Automatic),
        [""; 0]
    );
}

#[test]
fn a_setting_stays_if_its_new_resource_would_lack_something() {
    let main_tf =
        "resource \"aws_s3_bucket\" \"a\" {\n  lifecycle_rule {\n    enabled = true\n  }\n}\n";
    let mut case = upgraded("aws", "4.67.0..6.46.0", &[("main.tf", main_tf)]);
    let schema = r#"{"resource_schemas": {
        "aws_s3_bucket": {"block": {"block_types": {"lifecycle_rule": {"nesting_mode": "list", "block": {
          "deprecated": true, "attributes": {"enabled": {"type": "bool", "required": true}}}}}}},
        "aws_s3_bucket_lifecycle_configuration": {"block": {"attributes": {"bucket": {"type": "string", "required": true}},
          "block_types": {"rule": {"nesting_mode": "list", "block": {"block_types": {"filter": {"nesting_mode": "list"}},
            "attributes": {"id": {"type": "string", "required": true}, "status": {"type": "string", "required": true}}}}}}}}}"#;
    case.schemas.add("aws", schema).unwrap();
    case.upgraded_schemas.add("aws", schema).unwrap();
    let proposal = case.rewrite();
    assert_eq!(case.read("main.tf"), main_tf);
    assert!(
        proposal
            .findings
            .iter()
            .any(|finding| finding.remedy.contains("once each rule has an `id`"))
    );
    case.write(
        "main.tf",
        main_tf.replace("    enabled", "    id      = \"a\"\n    enabled"),
    );
    case.rewrite();
    assert!(
        case.read("main.tf")
            .contains("aws_s3_bucket_lifecycle_configuration")
    );
}

#[test]
fn a_template_that_terraform_would_render_otherwise_is_a_finding() {
    let main_tf = "data \"template_file\" \"a\" {\n  template = file(\"${path.module}/price.tpl\")\n  vars     = { price = 5 }\n}\n";
    let proposal = upgraded(
        "template",
        "latest",
        &[("main.tf", main_tf), ("price.tpl", "$$${price}\n")],
    )
    .propose();
    assert!(said(&proposal, "template-provider", Resolution::Manual)[0].contains("a run of signs"));
}
