//! What keeps a file from being read or rewritten.

use crate::propose::{Example, Given, Rule};
use crate::version::Release;

#[cfg(test)]
pub(super) static TABLE: &[&Rule] = &[
    &UNREADABLE,
    &TERRAGRUNT,
    &SHARED_FILE,
    &CHECKOUT_DIFFERS,
    &TOO_LARGE,
    &UNSUPPORTED,
];

pub static UNREADABLE: Rule = Rule {
    name: "unreadable",
    since: Release::V0_12,
    is_routine: false,
    reason: "A file or module that cannot be read cannot be rewritten, and may refer to names \
             that change.",
    example: Example {
        before: r#"name = "unclosed"#,
        after: None,
        given: &[Given::Within("locals")],
    },
};

pub static TERRAGRUNT: Rule = Rule {
    name: "terragrunt",
    since: Release::V0_12,
    is_routine: false,
    reason: "0.12 cannot read the settings that Terragrunt 0.18 kept in terraform.tfvars, so they move to \
             terragrunt.hcl. Every unit gets what it needs to run in the copy that Terragrunt 1.0 makes. \
             A setting that cannot be read or converted, or that would be rejected, is reported.",
    example: Example {
        before: r#"terragrunt = {
  include {
    path = "${find_in_parent_folders()}"
  }
}"#,
        after: None,
        given: &[
            Given::InFile("terraform.tfvars"),
            Given::File("main.tf", r#"variable "zone" {}"#),
        ],
    },
};

pub static SHARED_FILE: Rule = Rule {
    name: "shared-file",
    since: Release::V0_12,
    is_routine: false,
    reason: "A file that is linked into several modules is rewritten once, which fails if they \
             need different texts.",
    example: Example {
        before: r#"# Linked into a module in which this resource has a count.
output "id" {
  value = "${null_resource.n.id}"
}"#,
        after: Some(
            r#"# Linked into a module in which this resource has a count.
output "id" {
  value = null_resource.n.id
}"#,
        ),
        given: &[
            Given::InFile("a/common.tf"),
            Given::File(
                "main.tf",
                "module \"a\" { source = \"./a\" }\nmodule \"b\" { source = \"./b\" }",
            ),
            Given::File("a/main.tf", r#"resource "null_resource" "n" {}"#),
            Given::File("b/main.tf", r#"resource "null_resource" "n" { count = 1 }"#),
            Given::Link("b/common.tf", "../a/common.tf"),
        ],
    },
};

pub static CHECKOUT_DIFFERS: Rule = Rule {
    name: "checkout-differs",
    since: Release::V0_12,
    is_routine: false,
    reason: "A stack gets the files of a `--checkout` in place of the ref that it pins, and with \
             them whatever else has changed since that ref.",
    example: Example {
        before: r#"source = "git::https://example.com/modules.git?ref=v1""#,
        after: Some(r#"source = "git::https://example.com/modules.git?ref=tf0.12-1a2b3c4""#),
        given: &[
            Given::Within(r#"module "disks""#),
            Given::Checkout("example.com/modules", "clone"),
            Given::File("clone/main.tf", r#"variable "size" {}"#),
        ],
    },
};

pub static TOO_LARGE: Rule = Rule {
    name: "too-large",
    since: Release::V0_12,
    is_routine: false,
    reason: "A value or an expression that doubles at each step would fill the memory, so it is \
             refused past a limit.",
    example: Example {
        before: r#"# l2 repeats l1 in the same way, and so on.
l1 = { a = "${local.l0}", b = "${local.l0}" }"#,
        after: None,
        given: &[
            Given::Within("locals"),
            Given::File(
                "other.tf",
                r#"locals {
                  l0 = { a = "x" }
                  l2 = { a = "${local.l1}", b = "${local.l1}", c = "${local.l1}" }
                  l3 = { a = "${local.l2}", b = "${local.l2}", c = "${local.l2}" }
                  l4 = { a = "${local.l3}", b = "${local.l3}", c = "${local.l3}" }
                  l5 = { a = "${local.l4}", b = "${local.l4}", c = "${local.l4}" }
                  l6 = { a = "${local.l5}", b = "${local.l5}", c = "${local.l5}" }
                  l7 = { a = "${local.l6}", b = "${local.l6}", c = "${local.l6}" }
                  l8 = { a = "${local.l7}", b = "${local.l7}", c = "${local.l7}" }
                  l9 = { a = "${local.l8}", b = "${local.l8}", c = "${local.l8}" }
                  l10 = { a = "${local.l9}", b = "${local.l9}", c = "${local.l9}" }
                  l11 = { a = "${local.l10}", b = "${local.l10}", c = "${local.l10}" }
                  l12 = { a = "${local.l11}", b = "${local.l11}", c = "${local.l11}" }
                }"#,
            ),
        ],
    },
};

pub static UNSUPPORTED: Rule = Rule {
    name: "unsupported",
    since: Release::V0_12,
    is_routine: false,
    reason: "Some things have no spelling in 0.12, or were faults that 0.11 only met when it got \
             there.",
    example: Example {
        before: r#"module "net" {
  source = "acme/net/aws"
  count  = 2
}"#,
        after: None,
        given: &[],
    },
};
