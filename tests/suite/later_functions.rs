//! Every function, operator and conversion gives in later releases what it gave in 0.12.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::Value;

use crate::safety::assert_plans_nothing;
use crate::support::{Ran, Stack, Tf, fixture, run};

const TABLE: &str = include_str!("../fixtures/later_values/expressions.txt");

/// Those of 0.12.31.
const FUNCTIONS: &str = "abs abspath base64decode base64encode base64gzip base64sha256 base64sha512 \
    basename bcrypt can ceil chomp chunklist cidrhost cidrnetmask cidrsubnet cidrsubnets coalesce \
    coalescelist compact concat contains csvdecode dirname distinct element file filebase64 \
    filebase64sha256 filebase64sha512 fileexists filemd5 fileset filesha1 filesha256 filesha512 \
    flatten floor format formatdate formatlist indent index join jsondecode jsonencode keys length \
    list log lookup lower map matchkeys max md5 merge min parseint pathexpand pow range regex \
    regexall replace reverse rsadecrypt setintersection setproduct setsubtract setunion sha1 sha256 \
    sha512 signum slice sort split strrev substr templatefile timeadd timestamp title tobool tolist \
    tomap tonumber toset tostring transpose trim trimprefix trimspace trimsuffix try upper urlencode \
    uuid uuidv5 values yamldecode yamlencode zipmap";

/// For each kind of expression, its forms that need no other expression, and those that do. A capital in angle
/// brackets stands for an expression of that kind. No form can fail in 0.12.
const GRAMMAR: [(char, &[&str], &[&str]); 5] = [
    // Whole numbers.
    (
        'I',
        &[
            "0",
            "1",
            "-1",
            "3",
            "var.zero",
            "var.three",
            "var.limit",
            "var.zero_text",
            "local.none",
        ],
        &[
            "(<I> - <I>)",
            "<I> * <I>",
            "length(<T>)",
            "min(<I>, <I>)",
            "max(<I>, <I>)",
            "(<C> ? <I> : <I>)",
            "ceil(<F> * 100)",
            "floor(<F> * -200)",
            "length(<M>)",
        ],
    ),
    // Fractions.
    (
        'F',
        &["0.3", "0.55", "var.share", "local.percent"],
        &["<I> / 10", "(<F> + <F>)", "<F> * <I>", "max(<F>, <F>)"],
    ),
    // Texts.
    (
        'T',
        &["var.word", "\"héllo\"", "\"\""],
        &[
            "substr(<T>, <I>, <I>)",
            "substr(<T>, 1, <I>)",
            "upper(<T>)",
            "format(\"%s-%.2s\", <T>, <T>)",
            "(var.limit <O> <I> ? substr(<T>, 0, var.limit) : substr(<T>, 1, var.limit))",
            "jsonencode(lookup(<M>, \"size\", 1))",
        ],
    ),
    // Conditions.
    (
        'C',
        &["true", "false"],
        &["<I> <O> <I>", "<T> == <T>", "<M> == <M>", "<M> != {}"],
    ),
    // Maps and objects.
    (
        'M',
        &[
            "var.tags",
            "var.no_tags",
            "local.all_tags",
            "{ team = \"ops\" }",
        ],
        &["merge(<M>, <M>)"],
    ),
];

fn pick<'a>(rng: &mut TestRng, choices: &[&'a str]) -> &'a str {
    choices[rng.next_u32() as usize % choices.len()]
}

fn generate(rng: &mut TestRng, kind: char, depth: u32) -> String {
    let Some((_, leaves, forms)) = GRAMMAR.iter().find(|(name, ..)| *name == kind) else {
        return pick(rng, &["==", "!=", "<", "<=", ">", ">="]).to_owned();
    };
    if depth == 0 || depth < 3 && rng.next_u32().is_multiple_of(3) {
        return pick(rng, leaves).to_owned();
    }
    let mut pieces = pick(rng, forms).split('<');
    let mut text = pieces.next().unwrap().to_owned();
    for piece in pieces {
        text += &generate(rng, piece.chars().next().unwrap(), depth - 1);
        text += &piece[2..];
    }
    text
}

fn tfuplift(stack: &Stack, verb: &str, target: Tf, args: &[&str]) -> Ran {
    let release = target.binary().release.to_string();
    let binaries = [Tf::V0_11.path(), Tf::V0_12.path(), target.path()];
    run(&mut stack.tfuplift_command(verb, &[args, &["--to", &release]].concat(), &binaries))
}

/// Applies `expressions` with `today`, and their rewrite with each target, and compares values and their types.
fn assert_same_values(expressions: &[String], today: Tf, targets: &[Tf]) {
    let output = |(number, expr)| format!("output \"o{number}\" {{\n  value = {expr}\n}}\n");
    let values = |stack: &Stack| -> Value { stack.local_state()["outputs"].take() };
    let original = Stack::new(&[]);
    original
        .copy_from(fixture("fixtures/later_values"))
        .write(
            "main.tf",
            expressions
                .iter()
                .enumerate()
                .map(output)
                .collect::<String>(),
        )
        .apply(today);
    let before = values(&original);
    for target in targets {
        let stack = original.sibling(&format!("{target:?}"));
        stack.copy_from(original.dir());
        tfuplift(&stack, "rewrite", *target, &[]).exits(0);
        let rewritten = stack.files();
        tfuplift(&stack, "rewrite", *target, &[]).exits(0);
        assert!(
            stack.files() == rewritten,
            "a second rewrite for {target:?} changes the files"
        );
        std::fs::remove_file(stack.dir().join("terraform.tfstate")).unwrap();
        let after = values(stack.apply(*target));
        let mut differences = String::new();
        for (number, expr) in expressions.iter().enumerate() {
            let name = format!("o{number}");
            let (old, new) = (&before[&name]["value"], &after[&name]["value"]);
            if old != new {
                differences += &format!("{expr} gave {old}, but gives {new} in {target:?}\n");
            }
        }
        assert!(differences.is_empty(), "{differences}");
        stack
            .terraform(*target, &["fmt", "-check", "-diff"])
            .exits(0);
    }
}

fn table() -> Vec<String> {
    let lines = TABLE
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.map(str::to_owned).collect()
}

#[test]
fn the_table_has_every_function() {
    let table = table().join("\n");
    let called: Vec<&str> = table
        .split('(')
        .filter_map(|before| before.rsplit(|c: char| !c.is_alphanumeric()).next())
        .collect();
    let missing: Vec<&str> = FUNCTIONS
        .split_whitespace()
        .filter(|name| !called.contains(name))
        .collect();
    assert!(missing.is_empty(), "{missing:?}");
}

#[test]
fn each_expression_of_0_12_keeps_its_value() {
    assert_same_values(&table(), Tf::V0_12, &[Tf::V0_13, Tf::V1_15, Tf::Tofu]);
}

#[test]
fn each_expression_of_0_13_keeps_its_value() {
    let mut expressions = table();
    // The first fails in 0.13. The second is null there, which no edit keeps.
    expressions.retain(|expr| !expr.contains("\"zones\"") && !expr.contains("no_maps"));
    assert_same_values(&expressions, Tf::V0_13, &[Tf::V1_15]);
}

/// `TFUPLIFT_SEED=N` tries others.
#[test]
fn generated_expressions_keep_their_values() {
    let seed = std::env::var("TFUPLIFT_SEED").map_or(1, |seed| seed.parse::<u64>().unwrap());
    let mut rng = TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4));
    let kinds = "ITTC".chars().cycle().take(200);
    // As text, since 1.15 stores an output of -0 as 0.
    let expressions: Vec<String> = kinds
        .map(|kind| format!("tostring({})", generate(&mut rng, kind, 3)))
        .collect();
    assert_same_values(&expressions, Tf::V0_12, &[Tf::V0_13, Tf::V1_15, Tf::Tofu]);
}

/// Migrates a stack of 0.11 with a child, and checks that the target then plans nothing.
fn assert_migrates(main_tf: &str, child_tf: &str, target: Tf) {
    let stack = Stack::new(&["null", "random"]);
    stack
        .write("main.tf", main_tf)
        .write("child/main.tf", child_tf);
    let ids = stack.init(Tf::V0_11).apply(Tf::V0_11).object_ids();
    tfuplift(&stack, "migrate", target, &["--yes"]).exits(0);
    assert_plans_nothing(&stack, target);
    assert_eq!(stack.object_ids(), ids);
}

#[test]
fn what_0_11_knew_or_skipped_in_a_plan_still_plans() {
    let main_tf = r#"
variable "enabled" { default = false }
variable "tags" { default = { team = "ops", made = "never" } }

locals {
  none  = []
  sizes = { small = "1" }
  range = ""
}

module "child" {
  source = "./child"
  tags   = "${merge(merge(var.tags, map("made", timestamp())), map("run", uuid()))}"
}

resource "null_resource" "off" {
  count = "${var.enabled ? 1 : 0}"

  triggers {
    file    = "a-${file("${path.module}/absent")}"
    digest  = "${md5(file("absent"))}"
    element = "${element(local.none, 0)}"
    index   = "${local.none[0]}"
    key     = "${lookup(local.sizes, "large") + 1}"
    host    = "${cidrhost(local.range, 1)}"
    decoded = "${base64decode("?")}"
  }

  provisioner "local-exec" {
    command = "${file("absent.sh")}"
  }
}
"#;
    let child_tf = r#"
variable "tags" { type = "map" }

resource "random_id" "label" {
  count       = "${length(var.tags)}"
  byte_length = 4
  prefix      = "${element(keys(var.tags), count.index)}-${var.tags["team"]}"
}
"#;
    for target in [Tf::V0_12, Tf::V1_15] {
        assert_migrates(main_tf, child_tf, target);
    }
}
