//! Names that 0.12 rejects, or that the operator wants changed.

use crate::propose::{Example, Given, Rule};
use crate::version::Release;

#[cfg(test)]
pub(super) static TABLE: &[&Rule] = &[
    &INVALID_NAME,
    &RESERVED_NAME,
    &CHOSEN_NAME,
    &OUTSIDE_REFERENCE,
];

pub static INVALID_NAME: Rule = Rule {
    name: "invalid-name",
    since: Release::V0_12,
    is_routine: false,
    reason: "In 0.12 a name starts with a letter or an underscore, and holds only those, digits \
             and dashes. A resource renamed in the files alone is destroyed, so its address in \
             the state moves too.",
    example: Example {
        before: r#"resource "aws_ebs_volume" "1-etcd-main" {}"#,
        after: Some(r#"resource "aws_ebs_volume" "ebs-1-etcd-main" {}"#),
        given: &[],
    },
};

pub static RESERVED_NAME: Rule = Rule {
    name: "reserved-name",
    since: Release::V0_12,
    is_routine: false,
    reason: "0.12 keeps `count`, `depends_on`, `for_each`, `lifecycle`, `locals`, `provider`, \
             `providers`, `source` and `version` for itself. Callers and variable files follow \
             the new name.",
    example: Example {
        before: r#"variable "count" {}"#,
        after: Some(r#"variable "instance_count" {}"#),
        given: &[],
    },
};

pub static CHOSEN_NAME: Rule = Rule {
    name: "chosen-name",
    since: Release::V0_12,
    is_routine: false,
    reason: "A name given with `--rename` is used if it is valid and free.",
    example: Example {
        before: r#"resource "aws_ebs_volume" "data" {}"#,
        after: Some(r#"resource "aws_ebs_volume" "logs" {}"#),
        given: &[Given::Rename("aws_ebs_volume.data", "logs")],
    },
};

pub static OUTSIDE_REFERENCE: Rule = Rule {
    name: "outside-reference",
    since: Release::V0_12,
    is_routine: false,
    reason: "`TF_VAR_` variables, scripts and other stacks may use a root variable or output by \
             its old name. 0.12 ignores a value for an undeclared variable and takes the \
             default.",
    example: Example {
        before: "# Set with TF_VAR_count.\nvariable \"count\" {}",
        after: Some("# Set with TF_VAR_count.\nvariable \"instance_count\" {}"),
        given: &[],
    },
};
