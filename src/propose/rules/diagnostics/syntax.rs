//! What the translation writes in another form.

use super::aws_schema::AWS_SCHEMA;
use crate::propose::{Example, Given, Rule};
use crate::version::Release;

#[cfg(test)]
pub(super) static TABLE: &[&Rule] = &[
    &INTERPOLATION,
    &ESCAPES,
    &HEREDOC,
    &NUMBER_FORM,
    &KEY_FORM,
    &REPEATED_KEY,
    &BLOCK_OR_ARGUMENT,
    &DYNAMIC_BLOCK,
    &NO_SCHEMA,
    &QUOTED_KEYWORD,
    &INSTANCE_INDEX,
    &REFERENCE_FORM,
    &REMOTE_STATE_OUTPUTS,
    &JSON_BY_NAME,
    &LAYOUT,
];

pub static INTERPOLATION: Rule = Rule {
    name: "interpolation",
    since: Release::V0_12,
    is_routine: true,
    reason: "0.12 has expressions outside strings, so one that was a whole string loses its \
             quotes. Parentheses stay.",
    example: Example {
        before: r#"count = "${(var.racks + 1) * 2}""#,
        after: Some("count = (var.racks + 1) * 2"),
        given: &[
            Given::Within(r#"resource "aws_instance" "web""#),
            Given::File("other.tf", "variable \"racks\" {}\n"),
        ],
    },
};

pub static ESCAPES: Rule = Rule {
    name: "escapes",
    since: Release::V0_12,
    is_routine: false,
    reason: "0.11 read `$$` as one dollar sign anywhere, and 0.12 only before a brace. `%{` now \
             opens a directive.",
    example: Example {
        before: r#"log = "%{status} $$HOME""#,
        after: Some(r#"log = "%%{status} $HOME""#),
        given: &[Given::Within("locals")],
    },
};

pub static HEREDOC: Rule = Rule {
    name: "heredoc",
    since: Release::V0_12,
    is_routine: false,
    reason: "0.11 kept the blanks or text before a closing marker, removed only that marker's \
             indentation, and read CRLF as LF. The exact string is kept.",
    example: Example {
        before: "locals {
  args = <<END
--port=9END
}",
        after: Some(
            r#"locals {
  args = "--port=9"
}"#,
        ),
        given: &[],
    },
};

pub static NUMBER_FORM: Rule = Rule {
    name: "number-form",
    since: Release::V0_12,
    is_routine: false,
    reason: "0.11 read octal and hexadecimal numbers, also from strings. 0.12 reads `0750` as \
             750, and has a negative zero.",
    example: Example {
        before: "mode = 0750",
        after: Some("mode = 488"),
        given: &[Given::Within("locals")],
    },
};

pub static KEY_FORM: Rule = Rule {
    name: "key-form",
    since: Release::V0_12,
    is_routine: true,
    reason: "0.12 takes no quotes around an argument's name, and reads a bare key with dots as a \
             reference.",
    example: Example {
        before: r#"data = {
  tls.crt = "…"
}"#,
        after: Some(
            r#"data = {
  "tls.crt" = "…"
}"#,
        ),
        given: &[Given::Within("locals")],
    },
};

pub static REPEATED_KEY: Rule = Rule {
    name: "repeated-key",
    since: Release::V0_12,
    is_routine: false,
    reason: "Where a name was set twice, 0.11 merged maps, joined lists and took the last \
             scalar. 0.12 fails.",
    example: Example {
        before: "tags { a = \"x\" }\ntags { b = \"y\" }",
        after: Some(r#"tags = { a = "x", b = "y" }"#),
        given: &[
            Given::Within(r#"resource "aws_instance" "web""#),
            AWS_SCHEMA,
        ],
    },
};

pub static BLOCK_OR_ARGUMENT: Rule = Rule {
    name: "block-or-argument",
    since: Release::V0_12,
    is_routine: true,
    reason: "0.11 took `name {` and `name = {` as the same. In 0.12 the provider's \
             schema decides.",
    example: Example {
        before: r#"tags {
  Name = "web"
}"#,
        after: Some(
            r#"tags = {
  Name = "web"
}"#,
        ),
        given: &[
            Given::Within(r#"resource "aws_instance" "web""#),
            AWS_SCHEMA,
        ],
    },
};

pub static DYNAMIC_BLOCK: Rule = Rule {
    name: "dynamic-block",
    since: Release::V0_12,
    is_routine: false,
    reason: "0.11 let a list of maps stand for nested blocks.",
    example: Example {
        before: r#"disk = ["${var.disks}"]"#,
        after: Some(
            r#"dynamic "disk" {
  for_each = var.disks

  content {
    size = lookup(disk.value, "size", null)
  }
}"#,
        ),
        given: &[
            Given::Within(r#"resource "aws_instance" "web""#),
            AWS_SCHEMA,
            Given::File("other.tf", r#"variable "disks" { type = "list" }"#),
        ],
    },
};

pub static NO_SCHEMA: Rule = Rule {
    name: "no-schema",
    since: Release::V0_12,
    is_routine: false,
    reason: "Without the provider's schema or an object in the state, a block cannot be told \
             from a map, nor a boolean argument from a string. The author's form is kept.",
    example: Example {
        before: "settings {\n  fast = true\n}",
        after: None,
        given: &[Given::Within(r#"resource "aws_instance" "web""#)],
    },
};

pub static QUOTED_KEYWORD: Rule = Rule {
    name: "quoted-keyword",
    since: Release::V0_12,
    is_routine: true,
    reason: "`depends_on`, `ignore_changes`, `provider`, `providers`, `type`, `when` and \
             `on_failure` take bare words.",
    example: Example {
        before: r#"provider = "aws.west""#,
        after: Some("provider = aws.west"),
        given: &[
            Given::Within(r#"resource "aws_instance" "web""#),
            Given::File("other.tf", r#"provider "aws" { alias = "west" }"#),
        ],
    },
};

pub static INSTANCE_INDEX: Rule = Rule {
    name: "instance-index",
    since: Release::V0_12,
    is_routine: false,
    reason: "In 0.12 a resource with `count` is a list, even of one, and a resource without is \
             not.",
    example: Example {
        before: r#"id = "${aws_instance.counted.id}""#,
        after: Some("id = aws_instance.counted[0].id"),
        given: &[
            Given::Within("locals"),
            Given::File(
                "other.tf",
                r#"resource "aws_instance" "counted" { count = 1 }"#,
            ),
        ],
    },
};

pub static REFERENCE_FORM: Rule = Rule {
    name: "reference-form",
    since: Release::V0_12,
    is_routine: false,
    reason: "A resource's `count`, `terraform.env` and the `environment` of a remote state have \
             other spellings.",
    example: Example {
        before: r#"size = "${aws_instance.web.count}""#,
        after: Some("size = length(aws_instance.web)"),
        given: &[
            Given::Within("locals"),
            Given::File("other.tf", r#"resource "aws_instance" "web" { count = 2 }"#),
        ],
    },
};

pub static REMOTE_STATE_OUTPUTS: Rule = Rule {
    name: "remote-state-outputs",
    since: Release::V0_12,
    is_routine: true,
    reason: "Another state's outputs now stand under `outputs`.",
    example: Example {
        before: r#"vpc = "${data.terraform_remote_state.net.vpc}""#,
        after: Some("vpc = data.terraform_remote_state.net.outputs.vpc"),
        given: &[
            Given::Within("locals"),
            Given::File("other.tf", r#"data "terraform_remote_state" "net" {}"#),
        ],
    },
};

pub static JSON_BY_NAME: Rule = Rule {
    name: "json-by-name",
    since: Release::V0_12,
    is_routine: false,
    reason: "0.11 took any file that starts with a brace for JSON, and 0.12 goes by the name. \
             JSON in a `.tf` or `.tfvars` file is written in the native syntax.",
    example: Example {
        before: r#"{"zone": "east"}"#,
        after: Some(r#"zone = "east""#),
        given: &[
            Given::InFile("terraform.tfvars"),
            Given::File("main.tf", r#"variable "zone" {}"#),
        ],
    },
};

pub static LAYOUT: Rule = Rule {
    name: "layout",
    since: Release::V0_12,
    is_routine: true,
    reason: "Rewritten files are indented and aligned as 0.12's `terraform fmt` does, and keep \
             their line ends.",
    example: Example {
        before: r#"variable name { default = 1, description = "…" }"#,
        after: Some(
            r#"variable "name" {
  default     = 1
  description = "…"
}"#,
        ),
        given: &[],
    },
};
