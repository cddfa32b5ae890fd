//! What `--tidy` replaces, and what it must leave. `tests/suite/tidy.rs` has the real binaries compare the values.

use super::{Case, MODERN};

const SCHEMA: &str = r#"{"resource_schemas": {"a_b": {"block": {
  "attributes": {"id": {"type": "string"}, "name": {"type": "string"}, "size": {"type": "number"},
    "on": {"type": "bool"}, "zones": {"type": ["list", "string"]}},
  "block_types": {"disk": {"nesting_mode": "list", "block": {"attributes": {"size": {"type": "number"}}}}}}}}}"#;

const DECLARATIONS: &str = r#"
variable "any" {}
variable "on" { type = bool }
variable "text" { type = string }
variable "list" { type = list(string) }
variable "set" { type = set(string) }
variable "map" { type = map(string) }
variable "secret" { sensitive = true }
locals { length = length(var.list) }
resource "a_b" "single" {}
resource "a_b" "keyed" { for_each = var.set }
resource "a_b" "maybe" { count = var.on ? 1 : 0 }
resource "a_b" "many" { count = var.on && var.any ? local.length : 0 }
data "c_d" "maybe" { count = var.on ? 1 : 0 }
"#;

fn tidied(target: &str, files: &[(&str, &str)]) -> Case {
    let mut case = Case::new(target, files);
    case.schemas.add("a", SCHEMA).unwrap();
    case.decisions.tidy = true;
    case.rewrite();
    case
}

/// Each line of `table` is `before => after`, or a text that must stay. It is put in place of the `@` of `frame`, in
/// which `#N` stands for the line's number and `⏎` for a line break.
fn assert_table(target: &str, frame: &str, table: &str) {
    for line_end in ["\n", "\r\n"] {
        let mut texts = Vec::new();
        for (number, line) in table.trim().lines().map(str::trim).enumerate() {
            let (before, after) = line.split_once(" => ").unwrap_or((line, line));
            // The blanks before the comment keep the file from being laid out.
            let framed = |text: &str| {
                let text = format!("  # case⏎{}⏎", frame.replace('@', text));
                (text.replace("#N", &number.to_string())).replace('⏎', line_end)
            };
            texts.push((format!("{number}.tf"), framed(before), framed(after)));
        }
        let mut files = vec![MODERN, ("declarations.tf", DECLARATIONS)];
        files.extend(texts.iter().map(|(name, before, _)| (&**name, &**before)));
        let case = tidied(target, &files);
        for (name, _, after) in &texts {
            assert_eq!(case.read(name), *after);
        }
    }
}

fn assert_values(table: &str) {
    assert_table("0.12", "output \"o#N\" {⏎  value = @⏎}", table);
}

#[test]
fn an_instance_that_may_be_absent_is_read_with_try() {
    assert_values(
        r#"
        element(concat(a_b.many[*].id, [""]), 0) => try(a_b.many[0].id, "")
        element(concat(a_b.maybe.*.size, list(0)), 0) => try(a_b.maybe[0].size, 0)
        concat(a_b.maybe[*].id, data.c_d.maybe[*].x, tolist(["//"]))[0] => try(a_b.maybe[0].id, data.c_d.maybe[0].x, "//")
        element(coalescelist(a_b.maybe[*].id, [""]), 0) => try(a_b.maybe[0].id, "")
        concat(⏎    a_b.maybe[*].id,⏎    a_b.many[*].id,⏎    [""],⏎  )[0] => try(⏎    a_b.maybe[0].id,⏎    a_b.many[0].id,⏎    "",⏎  )
        join("", a_b.maybe[*].name) => try(a_b.maybe[0].name, "")
        join("", a_b.many[*].name)
        join("", a_b.maybe[*].size)
        join("", data.c_d.maybe[*].x)
        join(",", a_b.maybe[*].name)
        concat(a_b.single[*].id, [""])[0]
        concat(a_b.keyed[*].id, [""])[0]
        concat(a_b.maybe[*].zones, [""])[0]
        concat(data.c_d.maybe[*].x, [[]])[0]
        concat(data.c_d.maybe[*].x.y, [""])[0]
        concat(a_b.maybe[*].id, [var.any])[0]
        concat(a_b.maybe[*].id, /* none */ [""])[0]
        element(concat(a_b.many[*].id, [""]), 1)
        can(join("", a_b.maybe[*].name))
        var.on ? join("", a_b.maybe[*].name) : 1
        "#,
    );
}

#[test]
fn plain_formats_and_lone_interpolations_go() {
    assert_values(
        r#"
        "${a_b.many[*].id}"[0] => (a_b.many[*].id)[0]
        format("%s", var.text) => var.text
        format("%s", var.any) => tostring(var.any)
        "a${format("%s", var.any)}" => "a${var.any}"
        format("https://%s/\"%s\"", var.any, lower(var.text)) => "https://${var.any}/\"${lower(var.text)}\""
        "${format("%s-%s", format("%s", var.text), element(var.list, 0))}" => "${var.text}-${var.list[0]}"
        "${var.any + 1}" * 2 => (var.any + 1) * 2
        "${var.on ?⏎ 1 : 2}" => (var.on ?⏎ 1 : 2)
        { "${var.any}" = "${var.any}" } => { "${var.any}" = var.any }
        upper(# why⏎ "${var.text}") => upper(# why⏎ var.text)
        "${var.any /* why */}"
        "%{if var.on}a%{endif}"
        format("%s-${var.text}", var.any)
        format("$%s", var.any)
        format("%s%%", var.any)
        format("%5s-%d", var.any, 1)
        format("%s-%s", var.any)
        format("%s", var.list...)
        format("%s-%s",⏎ var.any, var.any)
        "#,
    );
}

#[test]
fn an_index_replaces_a_call_that_does_no_more() {
    assert_values(
        r#"
        lookup(var.map, var.secret) => var.map[var.secret]
        lookup(element(var.any, 0), lookup(var.map, "k")) => var.any[0][var.map["k"]]
        element(split(",", var.text), 0) => split(",", var.text)[0]
        element(a_b.many[*].id, 0) => a_b.many[0].id
        element(split(",", var.text), 1)
        element(var.set, 0)
        element(var.any[*].id, 0)
        element(var.on ? var.list : var.any, 0)
        lookup(var.map, "k", "")
        lookup(a_b.single, "id")
        "#,
    );
    assert_table(
        "1.15",
        "locals { l#N = @ }",
        r#"
        lookup(var.map, var.secret) => var.map[var.secret]
        lookup(var.any, var.text) => var.any[var.text]
        lookup(var.any, var.secret)
        "#,
    );
}

#[test]
fn the_index_of_an_instance_is_used_only_where_it_is_in_range() {
    let rows = [
        ("length(var.list)", "var.list", "var.list[count.index]"),
        (
            "var.on ? local.length : 0",
            "var.list",
            "var.list[count.index]",
        ),
        (
            "(var.on ? 1 : 0) * local.length",
            "var.list",
            "var.list[count.index]",
        ),
        ("var.on ? 1 : 0", "var.list", "var.list[count.index]"),
        (
            "length(a_b.many)",
            "a_b.many[*].id",
            "a_b.many[count.index].id",
        ),
        (
            "var.any && var.text && var.on ? length(var.list) : 0",
            "a_b.many.*.id",
            "a_b.many[count.index].id",
        ),
        ("var.on ? local.length : 0", "a_b.many[*].id", ""),
        (
            "var.on && var.any || var.text ? local.length : 0",
            "a_b.many[*].id",
            "",
        ),
        ("var.on && var.any ? 0 : local.length", "a_b.many[*].id", ""),
        ("var.on ? length(var.list) : 2", "var.list", ""),
        ("length(var.list) + 1", "var.list", ""),
        ("length(var.list) * 2", "var.list", ""),
        ("length(var.any)", "var.list", ""),
    ];
    let mut table = String::new();
    for (count, list, after) in rows {
        table += &format!("count = {count}⏎  name = element({list}, count.index)");
        if !after.is_empty() {
            table += &format!(" => count = {count}⏎  name = {after}");
        }
        table.push('\n');
    }
    table += "count = local.length⏎  provisioner \"local-exec\" {⏎    when = destroy⏎    \
              command = element(var.list, count.index)⏎  }";
    assert_table("0.12", "resource \"a_b\" \"r#N\" {⏎  @⏎}", &table);
}

#[test]
fn a_value_that_reaches_a_count_gets_no_try() {
    let child = r#"
variable "ids" {}
resource "a_b" "x" { count = length(var.ids) }
output "counted" { value = concat(a_b.x[*].id, [""])[0] }
output "other" { value = concat(a_b.x[*].id, [""])[0] }
"#;
    let main = r#"
locals { id = join("", a_b.maybe[*].id) }
module "child" {
  source = "./child"
  ids    = flatten([local.id])
}
resource "a_b" "y" { for_each = { for i, id in flatten([module.child.counted]) : i => id } }
"#;
    let files = [
        MODERN,
        ("declarations.tf", DECLARATIONS),
        ("main.tf", main),
        ("child/main.tf", child),
    ];
    let case = tidied("0.12", &files);
    assert_eq!(case.read("main.tf"), main);
    let other = r#""other" { value = concat(a_b.x[*].id, [""])[0]"#;
    let after = child.replace(other, r#""other" { value = try(a_b.x[0].id, "")"#);
    assert_eq!(case.read("child/main.tf"), after);
}

/// What becomes of `variable "v"` with this default, in a stack with these further files.
fn type_given(default: &str, files: &[(&str, &str)]) -> Option<String> {
    let variable = format!("variable \"v\" {{\n  default = {default}\n}}\n");
    let all = [&[MODERN, ("v.tf", &variable)], files].concat();
    let after = tidied("0.12", &all).read("v.tf");
    (after != variable).then(|| {
        after
            .split_whitespace()
            .skip(3)
            .collect::<Vec<_>>()
            .join(" ")
    })
}

#[test]
fn a_variable_gets_the_type_that_every_use_takes() {
    let (number, truth) = (
        Some("type = number default = 1 }"),
        Some("type = bool default = true }"),
    );
    for (body, wanted) in [
        ("count = var.v", number),
        ("size = var.v", number),
        ("disk { size = max(var.v, 2) }", number),
        ("name = 1 + var.v == 2", number),
        ("count = true ? local.v : 0", number),
        ("on = var.v", truth),
        ("name = 1 == 2 || !var.v", truth),
        ("name = var.v ? 1 : 0", truth),
        ("name = var.v == \"1\" && true", None),
        ("name = true && var.v == \"1\"", None),
        ("name = var.v", None),
        ("name = local.v", None),
        ("name = \"n${var.v}\"", None),
        ("size = var.v\non = var.v", None),
        ("on = true ? var.v : 0", None),
        ("name = \"unused\"", None),
    ] {
        let mut main = format!("resource \"a_b\" \"c\" {{\n{body}\n}}\n");
        if body.contains("local.v") {
            main += "locals { v = var.v }\n";
        }
        let given = type_given("\"1\"", &[("main.tf", &main)]);
        assert_eq!(given.as_deref(), wanted, "{body}");
    }
}

#[test]
fn a_variable_stays_text_if_a_known_value_or_an_output_needs_that() {
    let counted = ("main.tf", "resource \"a_b\" \"c\" { count = var.v }\n");
    assert!(type_given("\"3\"", &[counted, ("prod.tfvars", "v = \"4\"\n")]).is_some());
    assert_eq!(type_given("\"03\"", &[counted]), None);
    for other in [
        ("prod.tfvars", "v = \"\"\n"),
        ("terraform.tfvars.json", r#"{"v": "many"}"#),
        ("override.tf", "variable \"v\" { default = \"\" }\n"),
        ("o.tf", "output \"o\" { value = var.v }\n"),
        ("o.tf.json", r#"{"output": {"o": {"value": "${var.v}"}}}"#),
    ] {
        assert_eq!(type_given("\"3\"", &[counted, other]), None, "{other:?}");
    }
}

#[test]
fn types_follow_the_arguments_of_modules() {
    let child = r#"
variable "counted" { default = "1" }
variable "empty" { default = "1" }
variable "shown" { default = "1" }
variable "on" {
  type    = "string" # a habit
  default = "false"
}
resource "a_b" "c" { count = "${var.on ? var.counted + var.empty : 0}" }
output "shown" { value = "${var.shown}" }
"#;
    let main = r#"
variable "a" { default = "2" }
variable "b" { default = "2" }
module "child" {
  source  = "./child"
  counted = "${var.a}"
  shown   = "${var.b}"
  empty   = ""
  on      = "true"
}
"#;
    let case = tidied("0.12", &[("main.tf", main), ("child/main.tf", child)]);
    let both = case.read("main.tf") + &case.read("child/main.tf");
    for wanted in [
        "variable \"a\" {\n  type    = number\n  default = 2\n}",
        "variable \"b\" { default = \"2\" }",
        "variable \"counted\" {\n  type    = number\n  default = 1\n}",
        "variable \"empty\" { default = \"1\" }",
        "variable \"shown\" { default = \"1\" }",
        "  type    = bool # a habit\n  default = false\n",
    ] {
        assert!(both.contains(wanted), "{wanted} in {both}");
    }
}

#[test]
fn only_the_operators_own_files_are_tidied_and_only_on_request() {
    let idiom = "output \"cluster_name\" { value = format(\"%s\", \"a\") }\n";
    let manifest =
        r#"{"Modules": [{"Key": "m", "Source": "a/b/c", "Dir": ".terraform/modules/m"}]}"#;
    let mut case = Case::new(
        "0.12",
        &[
            MODERN,
            ("kubernetes.tf", idiom),
            ("main.tf", "module \"m\" { source = \"a/b/c\" }\n"),
            ("own.tf", "locals { a = format(\"%s\", \"a\") }\n"),
            ("j.tf.json", r#"{"locals": {"b": "${format(\"%s\", 1)}"}}"#),
            ("common/linked.tf", "locals { c = format(\"%s\", 1) }\n"),
            (".terraform/modules/modules.json", manifest),
            (".terraform/modules/m/main.tf", idiom),
            (".terraform/modules/m/terraform.tf", MODERN.1),
        ],
    );
    std::os::unix::fs::symlink("common/linked.tf", case.root.join("linked.tf")).unwrap();
    assert_eq!(case.propose().files, []);
    (case.decisions.tidy, case.decisions.vendor) = (true, true);
    let changed: Vec<_> = case.rewrite().files.into_iter().map(|it| it.path).collect();
    assert_eq!(changed, [case.root.join("own.tf")]);
}

#[test]
fn no_try_is_written_for_a_release_without_it_or_an_overridden_count() {
    let main =
        "resource \"a_b\" \"c\" { count = 1 }\noutput \"o\" { value = join(\"\", a_b.c[*].id) }\n";
    let pinned = (
        "terraform.tf",
        "terraform { required_version = \"0.12.5\" }\n",
    );
    let overridden = ("override.tf", "resource \"a_b\" \"c\" { count = 2 }\n");
    for files in [&[pinned][..], &[MODERN, overridden]] {
        let case = tidied("0.12", &[files, &[("main.tf", main)]].concat());
        assert_eq!(case.read("main.tf"), main);
    }
}

#[test]
fn a_vendored_copy_is_tidied_in_the_run_that_makes_it() {
    let manifest =
        r#"{"Modules": [{"Key": "m", "Source": "a/b/c", "Dir": ".terraform/modules/m"}]}"#;
    let download = "output \"o\" { value = \"${format(\"%s\", \"a\")}\" }\n";
    let mut case = Case::new(
        "0.12",
        &[
            ("main.tf", "module \"m\" { source = \"a/b/c\" }\n"),
            (".terraform/modules/modules.json", manifest),
            (".terraform/modules/m/main.tf", download),
        ],
    );
    (case.decisions.tidy, case.decisions.vendor) = (true, true);
    case.rewrite();
    assert_eq!(case.read(".terraform/modules/m/main.tf"), download);
    assert_eq!(
        case.read("vendored/c/main.tf"),
        "output \"o\" { value = \"a\" }\n"
    );
}

#[test]
fn the_first_of_two_resources_that_exists_is_read_with_one_try() {
    let main = "variable \"n\" {}\nresource \"a_b\" \"a\" {\n  count = \"${var.n}\"\n}\nresource \"a_b\" \"b\" {\n  count = \"${var.n}\"\n}\n\
        output \"o\" {\n  value = \"${element(concat(coalescelist(a_b.a.*.id, a_b.b.*.id), list(\"\")), 0)}\"\n}\n";
    let after = tidied("0.12", &[("main.tf", main)]).read("main.tf");
    assert!(
        after.contains("value = try(a_b.a[0].id, a_b.b[0].id, \"\")\n"),
        "{after}"
    );
}
