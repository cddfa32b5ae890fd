//! What the translation changes in variables, outputs and the blocks with a meaning of their own.

use super::aws_schema::AWS_SCHEMA;
use crate::propose::{Example, Given, Rule};
use crate::version::Release;

#[cfg(test)]
pub(super) static TABLE: &[&Rule] = &[
    &VARIABLE_TYPE,
    &MAP_MERGE,
    &OUTPUT_TYPE,
    &IGNORE_CHANGES,
    &CONNECTION_HOST,
    &ALIAS_IN_LABEL,
    &ASSERTION,
    &OVERRIDE,
    &TEMPLATE,
];

pub static VARIABLE_TYPE: Rule = Rule {
    name: "variable-type",
    since: Release::V0_12,
    is_routine: true,
    reason: "A type names its elements too. They are inferred from the default, the callers, the \
             variable files and the uses. Without a type, 0.12 would take a list or map given \
             with `-var` for a string.",
    example: Example {
        before: "type    = \"list\"\ndefault = [[\"80\"], [\"443\"]]",
        after: Some("type    = list(list(string))\ndefault = [[\"80\"], [\"443\"]]"),
        given: &[Given::Within(r#"variable "ports""#)],
    },
};

pub static MAP_MERGE: Rule = Rule {
    name: "map-merge",
    since: Release::V0_12,
    is_routine: false,
    reason: "0.11 merged a map that a stack was given into the variable's default, and 0.12 \
             replaces the default. A local value now does the merge, and the references read \
             that. 0.11 also merged the values of several variable files, so the last of those \
             gets all the entries.",
    example: Example {
        before: r#"variable "disk" {
  default = { kind = "ssd" }
}

output "disk" {
  value = "${var.disk}"
}"#,
        after: Some(
            r#"variable "disk" {
  type    = map(string)
  default = {}
}

locals {
  # A given map is merged into these defaults, as Terraform 0.11 did.
  disk = merge({ kind = "ssd" }, var.disk)
}

output "disk" {
  value = local.disk
}"#,
        ),
        given: &[],
    },
};

pub static OUTPUT_TYPE: Rule = Rule {
    name: "output-type",
    since: Release::V0_12,
    is_routine: false,
    reason: "0.11 stored a stack's outputs as text. Another stack that compares one with \
             \"true\" or \"3\" would get another answer if it became a boolean or a number.",
    example: Example {
        before: r#"output "is_prod" {
  value = "${terraform.workspace == "prod"}"
}"#,
        after: Some(
            r#"output "is_prod" {
  value = tostring(terraform.workspace == "prod")
}"#,
        ),
        given: &[],
    },
};

pub static IGNORE_CHANGES: Rule = Rule {
    name: "ignore-changes",
    since: Release::V0_12,
    is_routine: false,
    reason: "An entry was a prefix of flat attribute names, and is now the path of one value. It \
             ignores what it did.",
    example: Example {
        before: r#"ignore_changes = ["tags.%", "tags.audit.io/stamp"]"#,
        after: Some(r#"ignore_changes = [tags["audit.io/stamp"]]"#),
        given: &[
            Given::Within(r#"resource "aws_instance" "web""#),
            Given::Within("lifecycle"),
            AWS_SCHEMA,
        ],
    },
};

pub static CONNECTION_HOST: Rule = Rule {
    name: "connection-host",
    since: Release::V0_12,
    is_routine: false,
    reason: "In 0.11 a provider could supply the host of a connection.",
    example: Example {
        before: r#"connection {
  user = "core"
}"#,
        after: Some(
            r#"connection {
  host = coalesce(self.public_ip, self.private_ip)
  user = "core"
}"#,
        ),
        given: &[
            Given::Within(r#"resource "aws_instance" "web""#),
            Given::Within(r#"provisioner "remote-exec""#),
            AWS_SCHEMA,
        ],
    },
};

pub static ALIAS_IN_LABEL: Rule = Rule {
    name: "alias-in-label",
    since: Release::V0_12,
    is_routine: false,
    reason: "0.11 took what follows a dot in a provider's label for an alias. The state names it in \
             the same way, so it needs no change.",
    example: Example {
        before: r#"provider "aws.member" {}"#,
        after: Some("provider \"aws\" {\n  alias = \"member\"\n}"),
        given: &[],
    },
};

pub static ASSERTION: Rule = Rule {
    name: "assertion",
    since: Release::V0_12,
    is_routine: false,
    reason: "0.11 checked the arguments of a resource only if it had an instance, so an invalid \
             argument served as an assertion. 0.12 always checks them.",
    example: Example {
        before: r#"count = "${terraform.workspace == "live" ? 0 : 1}"

"Use the workspace live." = true"#,
        after: Some(
            r#"count = terraform.workspace == "live" ? 0 : 1

# This fails with its message unless the count is 0.
triggers = { assertion = tobool("Use the workspace live. (${count.index})") }"#,
        ),
        given: &[Given::Within(r#"resource "null_resource" "check""#)],
    },
};

pub static OVERRIDE: Rule = Rule {
    name: "override",
    since: Release::V0_12,
    is_routine: false,
    reason: "What an override file alone declares moves to an ordinary file beside it. What 0.11 \
             ignored there (`lifecycle`, `depends_on`, `provider`, a `count` of 1) is commented \
             out. A required argument that only an override sets gets a `null` in the first \
             block.",
    example: Example {
        before: r#"resource "random_id" "new" {}"#,
        after: Some(r#"resource "random_id" "new" {}"#),
        given: &[
            Given::InFile("site_override.tf"),
            Given::AfterInFile("site_declared.tf"),
            Given::File("main.tf", r#"variable "zone" {}"#),
        ],
    },
};

pub static TEMPLATE: Rule = Rule {
    name: "template",
    since: Release::V0_12,
    is_routine: false,
    reason: "From version 2, the template provider reads templates in 0.12's language.",
    example: Example {
        before: "echo $$(date)",
        after: Some("echo $(date)"),
        given: &[
            Given::InFile("start.sh"),
            Given::File(
                "main.tf",
                r#"provider "template" { version = "~> 1.0" }
data "template_file" "start" { template = "${file("start.sh")}" }"#,
            ),
        ],
    },
};
