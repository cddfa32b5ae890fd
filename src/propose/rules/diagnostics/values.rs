//! Where the translation has to spell out a value that 0.12 would compute in another way.

use super::aws_schema::AWS_SCHEMA;
use crate::propose::{Example, Given, Rule};
use crate::version::Release;

#[cfg(test)]
pub(super) static TABLE: &[&Rule] = &[
    &NESTED_LIST,
    &COLLECTION_FUNCTIONS,
    &ABSOLUTE_PATH,
    &SET_ORDER,
    &INTEGER_DIVISION,
    &FLOAT_ARITHMETIC,
    &EQUALITY_TYPES,
    &BOOLEAN_AS_DIGIT,
    &BOOLEAN_COMPARED_AS_TEXT,
    &BOOLEAN_FORM,
    &STRING_VALUES,
    &EMPTY_COALESCE,
    &SUBSTR_ZERO,
    &BYTES_AND_CHARACTERS,
    &FILE_HASH,
    &BINARY_DATA,
    &LOOKUP_DEFAULT,
    &FORMAT_VERB,
];

pub static NESTED_LIST: Rule = Rule {
    name: "nested-list",
    since: Release::V0_12,
    is_routine: false,
    reason: "0.11 spliced a list into the brackets around it. 0.12 nests it.",
    example: Example {
        before: r#"zones = ["${var.zones}", "extra"]"#,
        after: Some(r#"zones = flatten([var.zones, "extra"])"#),
        given: &[
            Given::Within("locals"),
            Given::File("other.tf", r#"variable "zones" { type = "list" }"#),
        ],
    },
};

pub static COLLECTION_FUNCTIONS: Rule = Rule {
    name: "collection-functions",
    since: Release::V0_12,
    is_routine: false,
    reason: "0.12's `list` and `map` fail without arguments and convert their elements, and 0.15 \
             removes them.",
    example: Example {
        before: r#"tags = "${map("Name", var.name)}""#,
        after: Some("tags = { Name = var.name }"),
        given: &[
            Given::Within("locals"),
            Given::File("other.tf", "variable \"name\" {}\n"),
        ],
    },
};

pub static ABSOLUTE_PATH: Rule = Rule {
    name: "absolute-path",
    since: Release::V0_12,
    is_routine: false,
    reason: "`path.module` and `path.root` were absolute, and are relative now. A child module's \
             path also went through a link in `.terraform`, so a stored copy of it changes all \
             the same.",
    example: Example {
        before: r#"file = "${path.module}/a.zip""#,
        after: Some(r#"file = "${abspath(path.module)}/a.zip""#),
        given: &[
            Given::Within(r#"resource "aws_instance" "web""#),
            AWS_SCHEMA,
        ],
    },
};

pub static SET_ORDER: Rule = Rule {
    name: "set-order",
    since: Release::V0_12,
    is_routine: false,
    reason: "A set was a list in the order of its hashes. 0.12 must convert it, and sorts it by \
             value.",
    example: Example {
        before: r#"subnet = "${element(data.aws_subnet_ids.all.ids, 0)}""#,
        after: Some("subnet = element(tolist(data.aws_subnet_ids.all.ids), 0)"),
        given: &[
            Given::Within("locals"),
            AWS_SCHEMA,
            Given::File("other.tf", r#"data "aws_subnet_ids" "all" {}"#),
        ],
    },
};

pub static INTEGER_DIVISION: Rule = Rule {
    name: "integer-division",
    since: Release::V0_12,
    is_routine: false,
    reason: "0.11 cut a quotient of whole numbers, and a float used as a whole number, towards \
             zero. `floor` does that only where the value cannot be negative.",
    example: Example {
        before: "count = 2\nname  = \"${count.index / 2} ${var.gb / 2}\"",
        after: Some(
            "count = 2\n# Terraform 0.11 dropped the fraction. Unlike floor(), this does so below zero too.\n\
             name = \"${floor(count.index / 2)} ${(var.gb - var.gb % 2) / 2}\"",
        ),
        given: &[
            Given::Within(r#"resource "aws_instance" "web""#),
            AWS_SCHEMA,
            Given::File("other.tf", "variable \"gb\" {}\n"),
        ],
    },
};

pub static FLOAT_ARITHMETIC: Rule = Rule {
    name: "float-arithmetic",
    since: Release::V0_12,
    is_routine: false,
    reason: "0.11's floats had 64 bits and an exponent from a million on. 0.12's have 512, which \
             `pow(x, 1)` rounds.",
    example: Example {
        before: r#"third = "${10 / 3.0}""#,
        after: Some(
            "# pow(x, 1) rounds to 64 bits, as Terraform 0.11 did.\nthird = pow(10 / 3.0, 1)",
        ),
        given: &[Given::Within("locals")],
    },
};

pub static EQUALITY_TYPES: Rule = Rule {
    name: "equality-types",
    since: Release::V0_12,
    is_routine: false,
    reason: "0.11 converted the right side of `==` and `!=` to the type of the left. In 0.12, \
             `\"1\" == 1` is false.",
    example: Example {
        before: "count     = 2\nencrypted = \"${count.index == \"0\"}\"",
        after: Some("count     = 2\nencrypted = count.index == 0"),
        given: &[
            Given::Within(r#"resource "aws_instance" "web""#),
            AWS_SCHEMA,
        ],
    },
};

pub static BOOLEAN_AS_DIGIT: Rule = Rule {
    name: "boolean-as-digit",
    since: Release::V0_12,
    is_routine: false,
    reason: "0.11 stored `true` without quotes as \"1\" and `false` as \"0\", but kept the text \
             \"true\" from `-var` and `TF_VAR_`. Where such a variable is used as text, a local \
             value does the same and the references read that. The variable loses a type that \
             would hide the difference.",
    example: Example {
        before: r#"variable "encrypted" {
  default = true
}

output "flags" {
  value = "enc=${var.encrypted}"
}"#,
        after: Some(
            r#"variable "encrypted" {
  default = true
}

locals {
  # Terraform 0.11 read true and false without quotes as "1" and "0".
  encrypted = var.encrypted == true ? "1" : var.encrypted == false ? "0" : var.encrypted
}

output "flags" {
  value = "enc=${local.encrypted}"
}"#,
        ),
        given: &[],
    },
};

pub static BOOLEAN_COMPARED_AS_TEXT: Rule = Rule {
    name: "boolean-compared-as-text",
    since: Release::V0_12,
    is_routine: false,
    reason: "A bare `true` was \"1\", so it never equalled `true` or \"true\". The comparison \
             stays as it was.",
    example: Example {
        before: r#"encrypted = "${var.enabled == true}""#,
        after: Some(r#"encrypted = var.enabled == "true""#),
        given: &[
            Given::Within(r#"resource "aws_instance" "web""#),
            AWS_SCHEMA,
            Given::File("other.tf", r#"variable "enabled" { default = true }"#),
        ],
    },
};

pub static BOOLEAN_FORM: Rule = Rule {
    name: "boolean-form",
    since: Release::V0_12,
    is_routine: false,
    reason: "0.11 also took 1, 0, \"True\", \"t\" and, in an argument, the empty string for \
             booleans.",
    example: Example {
        before: "encrypted = 1",
        after: Some("encrypted = true"),
        given: &[
            Given::Within(r#"resource "aws_instance" "web""#),
            AWS_SCHEMA,
        ],
    },
};

pub static STRING_VALUES: Rule = Rule {
    name: "string-values",
    since: Release::V0_12,
    is_routine: false,
    reason: "Every scalar in a 0.11 list or map was a string, which `jsonencode`, `contains` and \
             `index` would notice.",
    example: Example {
        before: "locals {\n  limits = { cpu = 2 } # given to jsonencode\n}",
        after: Some(
            r#"locals {
  limits = { cpu = "2" } # given to jsonencode
}"#,
        ),
        given: &[Given::File(
            "other.tf",
            r#"output "limits" { value = "${jsonencode(local.limits)}" }"#,
        )],
    },
};

pub static EMPTY_COALESCE: Rule = Rule {
    name: "empty-coalesce",
    since: Release::V0_12,
    is_routine: false,
    reason: "Where all arguments are empty, `coalesce` and `coalescelist` gave the empty value \
             and now fail.",
    example: Example {
        before: r#"name = "${coalesce(var.a, var.b)}""#,
        after: Some(
            r#"# Here and below, try() keeps the empty result that Terraform 0.11 gave if every value was empty.
name = try(coalesce(var.a, var.b), "")"#,
        ),
        given: &[
            Given::Within("locals"),
            Given::File(
                "other.tf",
                r#"variable "a" {}
variable "b" {}
"#,
            ),
        ],
    },
};

pub static SUBSTR_ZERO: Rule = Rule {
    name: "substr-zero",
    since: Release::V0_12,
    is_routine: false,
    reason: "With a length of 0, 0.12's `substr` gives the whole rest of the string.",
    example: Example {
        before: r#"start = "${substr(var.s, 0, var.n)}""#,
        after: Some(
            r#"# Terraform 0.12 takes a length of 0 for the whole rest.
start = tonumber(var.n) == 0 ? "" : substr(var.s, 0, var.n)"#,
        ),
        given: &[
            Given::Within("locals"),
            Given::File(
                "other.tf",
                r#"variable "s" {}
variable "n" {}
"#,
            ),
        ],
    },
};

pub static BYTES_AND_CHARACTERS: Rule = Rule {
    name: "bytes-and-characters",
    since: Release::V0_12,
    is_routine: false,
    reason: "`length` and `substr` counted bytes and now count characters. This is reported, and \
             `length` is kept, where some known value is not ASCII.",
    example: Example {
        before: r#"size = "${length("héllo")}""#,
        after: Some(
            r#"# Terraform 0.11 counted bytes, not characters.
size = length(replace(urlencode("héllo"), "/%../", "."))"#,
        ),
        given: &[Given::Within("locals")],
    },
};

pub static FILE_HASH: Rule = Rule {
    name: "file-hash",
    since: Release::V0_12,
    is_routine: false,
    reason: "0.12's `file` reads only UTF-8, so a file is hashed or encoded by a function of its \
             own.",
    example: Example {
        before: r#"hash = "${base64sha256(file("a.zip"))}""#,
        after: Some(r#"hash = filebase64sha256("a.zip")"#),
        given: &[Given::Within("locals")],
    },
};

pub static BINARY_DATA: Rule = Rule {
    name: "binary-data",
    since: Release::V0_12,
    is_routine: false,
    reason: "0.12's `base64decode` fails unless the result is UTF-8 text. Data that is encoded again \
             is not decoded at all, and the digest of a literal is computed in advance. Any other \
             use of a value that is known to be binary is reported.",
    example: Example {
        before: r#"salt = "${base64encode(base64decode("3q2+7w=="))}""#,
        after: Some(r#"salt = "3q2+7w==""#),
        given: &[Given::Within("locals")],
    },
};

pub static LOOKUP_DEFAULT: Rule = Rule {
    name: "lookup-default",
    since: Release::V0_12,
    is_routine: false,
    reason: "0.11's `lookup` took text as the default for any map. In 0.12 the default must have \
             the type of the map's values.",
    example: Example {
        before: r#"size = "${lookup(local.disks, "live", "")}""#,
        after: Some(r#"size = try(local.disks["live"], "")"#),
        given: &[
            Given::Within("locals"),
            Given::File("other.tf", "locals { disks = { test = { gb = 1 } } }"),
        ],
    },
};

pub static FORMAT_VERB: Rule = Rule {
    name: "format-verb",
    since: Release::V0_12,
    is_routine: false,
    reason: "Given an argument of another type, 0.11's verbs printed a complaint or a character \
             where 0.12's convert it, and 0.12's `%q` escapes `<`, `>` and `&`. The old text is \
             kept, and the plain call is offered. Flags, widths, precisions, `*` and unused \
             arguments are rewritten where 0.12 or a later release reads them in another way. A \
             verb that has no counterpart, such as `%x` of text, is left to you.",
    example: Example {
        before: r#"port = "${format("%d", var.port)}""#,
        after: Some(
            r#"# Terraform 0.11 garbled this value, and its text is kept.
port = format("%%!d(string=%s)", var.port)"#,
        ),
        given: &[
            Given::Within("locals"),
            Given::File("other.tf", "variable \"port\" {}\n"),
        ],
    },
};
