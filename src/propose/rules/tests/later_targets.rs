mod destroy_triggers;

use super::*;

#[test]
fn dropped_spellings_are_rewritten_from_the_release_that_dropped_them() {
    let before = r#"variable "a" {
  type = "list"
}

variable "b" {
  type = map(list(string))
}

resource "null_resource" "c" {
  provider   = "null.x"
  depends_on = ["null_resource.d"]
  lifecycle {
    ignore_changes = ["*"]
  }
}

locals {
  one = "${length(list(map("k", 1, var.a[0], list(var.a...))))}!"
  many = map(
    "a", 1,
    "long", list("x", var.a...),
  )
}
"#;
    let after = r#"variable "a" {
  type = list(any)
}

variable "b" {
  type = map(list(string))
}

resource "null_resource" "c" {
  provider   = null.x
  depends_on = [null_resource.d]
  lifecycle {
    ignore_changes = all
  }
}

locals {
  one = "${length(tolist([tomap({ "k" = 1, (var.a[0]) = tolist(var.a) })]))}!"
  many = tomap({
    "a"    = 1,
    "long" = tolist(concat(["x"], var.a)),
  })
}
"#;
    assert_becomes("1.15", before, after);
    assert_becomes(
        "0.13",
        before,
        &before
            .replace("\"null.x\"", "null.x")
            .replace("\"null_resource.d\"", "null_resource.d"),
    );
    assert_becomes("0.12", before, before);
}

#[test]
fn templates_lose_the_removed_functions_too() {
    let main = "locals {\n  a = templatefile(\"${path.module}/a.tpl\", {})\n  b = file(\"${path.module}/b.tpl\")\n}\n";
    let template = "%{ for x in list(1) }${x}%{ endfor }";
    let mut case = Case::new(
        "1.5",
        &[("main.tf", main), ("a.tpl", template), ("b.tpl", template)],
    );
    case.rewrite();
    assert_eq!(
        [case.read("a.tpl"), case.read("b.tpl")],
        [&template.replace("list(1)", "tolist([1])"), template]
    );
}

#[test]
fn destroy_time_provisioners_read_from_self() {
    let before = r#"locals {
  tool = "forget"
}

resource "null_resource" "a" {
  triggers = {
    hosts = join(",", var.hosts)
  }

  connection {
    host = var.hosts[0]
  }

  provisioner "remote-exec" {
    inline = ["true"]
  }

  provisioner "local-exec" {
    when    = destroy
    command = "${local.tool} ${join(",", var.hosts)} ${null_resource.a.id} ${var.other} ${path.module}"
  }
}
"#;
    let after = r#"locals {
  tool = "forget"
}

resource "null_resource" "a" {
  triggers = {
    hosts = join(",", var.hosts)
  }

  provisioner "remote-exec" {
    inline = ["true"]

    connection {
      host = var.hosts[0]
    }
  }

  provisioner "local-exec" {
    when    = destroy
    command = "forget ${self.triggers.hosts} ${self.id} ${var.other} ${path.module}"
  }
}
"#;
    let manual = said(
        &assert_becomes("0.13", before, after),
        "destroy-provisioner",
        Resolution::Manual,
    );
    assert_eq!(
        manual,
        ["20: null_resource.a has a destroy-time provisioner, so 0.13 rejects var.other"]
    );
}

#[test]
fn outputs_are_marked_where_terraform_finds_a_secret() {
    let secret = [
        "random_password.p.result",
        "random_password.p",
        "sha1(random_password.many[0].result)",
        "null_resource.n.triggers.a",
        "module.m.plain",
        "module.m.marked",
        "local.o",
        "[for p in random_password.many : p.result]",
        "random_password.p.result == \"\" ? 1 : 2",
    ];
    let plain = [
        "random_password.many[*].id",
        "length(random_password.many[*].result)",
        "element(random_password.many, 0).id",
        "[for p in random_password.many : p.id]",
        "null_resource.n.id",
        "module.other.plain",
        "lookup(local.o, \"a\")",
        "keys(local.o)",
        "local.cycle",
    ];
    let main = r#"resource "random_password" "p" {}
resource "random_password" "many" { count = 2 }
resource "null_resource" "n" { triggers = { a = random_password.p.result } }
module "m" {
  source = "./m"
  v      = local.o.b
}
resource "null_resource" "each" { for_each = toset([module.m.marked]) }
module "other" { source = "./m" }
locals {
  o     = { a = "x", b = random_password.p.result }
  cycle = local.cycle
}
"#;
    let child = "variable \"v\" {}\noutput \"plain\" { value = var.v }\noutput \"marked\" {\n  value     = 1\n  sensitive = true\n}\n";
    let output = |(at, value), flag| {
        if flag {
            format!("output \"o{at}\" {{\n  value     = {value}\n  sensitive = true\n}}\n")
        } else {
            format!("output \"o{at}\" {{\n  value = {value}\n}}\n")
        }
    };
    let outputs = |marked: usize| {
        secret
            .iter()
            .chain(&plain)
            .enumerate()
            .map(|it| output(it, it.0 < marked))
            .collect::<String>()
    };
    let mut case = Case::new(
        "1.15",
        &[
            ("main.tf", main),
            ("outputs.tf", &outputs(0)),
            ("m/main.tf", child),
        ],
    );
    let schema = r#"{"resource_schemas": {"random_password": {"block": {"attributes": {"result": {"type": "string", "sensitive": true}}}}}}"#;
    case.schemas.add("random", schema).unwrap();
    let offers = said(&case.rewrite(), "sensitive-output", Resolution::Offered);
    assert_eq!(
        offers,
        ["8: 0.15 refuses a for_each over a sensitive value, and this one seems to be"]
    );
    assert_eq!(
        [case.read("outputs.tf"), case.read("m/main.tf")],
        [&outputs(secret.len()), child]
    );
}

#[test]
fn what_has_no_successor_is_left_to_the_operator() {
    let text = "terraform {\n  backend \"swift\" {}\n}\n\nlocals {\n  a = map(var.pairs...)\n}\n\n\
                resource \"null_resource\" \"a\" {\n  provisioner \"chef\" {}\n}\n";
    let manual = |target| {
        let findings = Case::new(target, &[("main.tf", text)])
            .propose()
            .findings
            .into_iter();
        findings
            .filter(|f| f.fix == Resolution::Manual)
            .map(|f| format!("{} {}", f.rule, f.rule.since))
            .collect::<Vec<_>>()
    };
    assert_eq!(manual("0.13"), [""; 0]);
    assert_eq!(
        manual("tofu"),
        [
            "removed-backend 1.3",
            "removed-function 0.15",
            "removed-provisioner 0.15"
        ]
    );
}

#[test]
fn depends_on_is_cut_to_whole_objects() {
    let text = |list: &str| {
        format!(
            "module \"m\" {{\n  source = \"./m\"\n}}\n\noutput \"a\" {{\n  value      = 1\n  depends_on = [{list}]\n}}\n"
        )
    };
    for (before, after) in [
        ("module.m.a_b.c[0], module.m.a_b.d", "module.m"),
        (
            "module.m.out.x, module.m.out, module.m",
            "module.m.out, module.m.out, module.m",
        ),
        (
            "a_b.c[0].id, \"a_b.d.id\", a_b.e[\"x.y\"].id, a_b.f[*].id",
            "a_b.c[0], a_b.d, a_b.e[\"x.y\"], a_b.f",
        ),
        (
            "data.a_b.c.id, var.v.x, local.l[0], a_b.c.0",
            "data.a_b.c, var.v, local.l, a_b.c.0",
        ),
    ] {
        let child = "output \"out\" {\n  value = 1\n}\n";
        let mut case = Case::new(
            "0.12",
            &[MODERN, ("main.tf", &text(before)), ("m/main.tf", child)],
        );
        case.rewrite();
        assert_eq!(case.read("main.tf"), text(before));
        case.target = "0.13".parse().unwrap();
        case.rewrite();
        assert_eq!(case.read("main.tf"), text(after));
    }
}

#[test]
fn a_for_each_loses_its_mark_only_where_that_shows_nothing_new() {
    let text = |for_each: &str, name: &str| {
        format!(
            "module \"m\" {{\n  source = \"./m\"\n}}\n\nresource \"a_b\" \"c\" {{\n  for_each = {for_each}\n  name     = {name}\n}}\n"
        )
    };
    let (set, map) = ("toset(module.m.out)", "module.m.out");
    for (target, written_by, key, for_each, name, after) in [
        (
            "1.15",
            "0.12.31",
            "\"k\"",
            set,
            "each.value",
            Some("nonsensitive(toset(module.m.out))"),
        ),
        (
            "1.5",
            "0.12.31",
            "\"k\"",
            map,
            "each.key",
            Some("nonsensitive(sensitive(module.m.out))"),
        ),
        ("1.15", "1.5.7", "\"k\"", set, "each.key", Some(set)),
        ("1.15", "0.12.31", "\"k\"", map, "each.value", None),
        ("1.15", "0.12.31", "0", set, "each.key", None),
    ] {
        let child = "output \"out\" {\n  value     = []\n  sensitive = true\n}\n";
        let mut case = Case::new(
            target,
            &[
                MODERN,
                ("main.tf", &text(for_each, name)),
                ("m/main.tf", child),
            ],
        );
        let state = format!(
            r#"{{"version": 4, "terraform_version": "{written_by}", "resources": [{{"mode": "managed", "type": "a_b",
                "name": "c", "instances": [{{"index_key": {key}, "attributes": {{"id": "1"}}}}]}}]}}"#
        );
        case.state = Some(State::parse(state.as_bytes()).unwrap());
        let offers = said(&case.rewrite(), "sensitive-output", Resolution::Offered);
        assert_eq!(case.read("main.tf"), text(after.unwrap_or(for_each), name));
        assert_eq!(offers.len(), usize::from(after.is_none()));
    }
}
