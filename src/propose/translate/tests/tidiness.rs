//! The translation adds nothing that no value needs, and keeps the author's lines.

use super::{assert_becomes, cloud};

#[test]
fn the_outputs_of_a_module_that_is_rewritten_already_have_their_types() {
    let child = r#"variable "zones" { type = list(string) }
variable "anything" {}
resource "aws_instance" "one" {}
resource "aws_instance" "many" { count = 2 }
locals { ips = concat(aws_instance.many[*].public_ip, [""]) }
output "ip" { value = aws_instance.one.public_ip }
output "first" { value = element(local.ips, 0) }
output "ips" { value = local.ips }
output "zones" { value = var.zones }
output "unknown" { value = var.anything }
"#;
    let names = ["ip", "first", "ips", "zones", "unknown"];
    let locals: String = names
        .map(|name| format!("  {name} = [\"${{module.m.{name}}}\"]\n"))
        .concat();
    let main = format!("module \"m\" {{\n  source = \"./m\"\n}}\nlocals {{\n{locals}}}\n");
    let mut case = cloud(&[("main.tf", &main), ("m/main.tf", child)]);
    case.rewrite();
    let expected = "  ip      = [module.m.ip]\n  first   = [module.m.first]\n  ips     = module.m.ips\n  \
                    zones   = module.m.zones\n  unknown = flatten([module.m.unknown])\n";
    assert!(
        case.read("main.tf").contains(expected),
        "{}",
        case.read("main.tf")
    );
}

#[test]
fn a_count_cannot_be_negative() {
    let main = r#"variable "n" {}
variable "each" {}
variable "zones" { type = "list" }
resource "aws_instance" "a" { count = "${var.n}" }
resource "aws_instance" "b" {
  count = "${length(var.zones) * var.each}"
  wait  = "${count.index / var.each + var.n / 2}"
}
locals { half = "${var.each / 2}" }
"#;
    let mut case = cloud(&[("main.tf", main)]);
    case.rewrite();
    let after = case.read("main.tf");
    assert!(
        after.contains("floor(count.index / var.each) + floor(var.n / 2)"),
        "{after}"
    );
    assert!(after.contains("(var.each - var.each % 2) / 2"), "{after}");
}

#[test]
fn line_breaks_at_operators_stay() {
    assert_becomes(
        "locals {\n  a = \"${1 < 2 &&\n    2 < 3\n    ? \"x\"\n    : \"y\"}\"\n\n  b = \"${upper(1 < 2 ?\n \"x\" : \"y\")}\"\n}\n",
        "locals {\n  a = (\n    1 < 2 &&\n    2 < 3\n    ? \"x\"\n    : \"y\"\n  )\n\n  b = upper(1 < 2 ?\n  \"x\" : \"y\")\n}\n",
    );
}

#[test]
fn an_oddity_is_explained_above_the_entry_that_has_it() {
    assert_becomes(
        "locals {\n  sizes = {\n    a = 1\n    b = \"${1 / 3.0 + 1 / 3.0}\"\n  }\n}\n",
        "locals {\n  sizes = {\n    a = 1\n    # pow(x, 1) rounds to 64 bits, as Terraform 0.11 did.\n    \
         b = pow(pow(1 / 3.0, 1) + pow(1 / 3.0, 1), 1)\n  }\n}\n",
    );
}

#[test]
fn a_count_may_be_a_negative_zero() {
    let file = |count| {
        format!(
            "variable \"n\" {{}}\n\nresource \"aws_instance\" \"a\" {{\n  count = {count}\n}}\n"
        )
    };
    assert_becomes(&file("\"${(1 - var.n) * 0}\""), &file("(1 - var.n) * 0"));
}

#[test]
fn only_the_first_guard_of_a_file_is_explained() {
    let output =
        |name| format!("output \"{name}\" {{\n  value = \"${{coalesce(var.a, var.a)}}\"\n}}\n");
    let mut case = cloud(&[(
        "main.tf",
        &format!("variable \"a\" {{}}\n{}{}", output("a"), output("b")),
    )]);
    case.rewrite();
    let after = case.read("main.tf");
    assert_eq!(
        (after.matches("try(c").count(), after.matches('#').count()),
        (2, 1),
        "{after}"
    );
}
