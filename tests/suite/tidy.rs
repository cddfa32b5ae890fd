//! `--tidy` changes no value and no type, as the real binaries judge it. `TFUPLIFT_SEED=N` tries other expressions.

use serde_json::Value;

use crate::rewrite::generated::{Grammar, generate_from, seeded};
use crate::support::{Stack, Tf, fixture, run};

/// Every form that has a call of `element`, `lookup`, `format` or `join` is an idiom.
const GRAMMAR: &Grammar = &[
    // Scalars of any type.
    (
        'V',
        &[
            "var.fraction",
            "true",
            "lookup(var.tags, \"n\")",
            "element(concat(random_string.one[*].length, [\"\"]), 0)",
            "element(concat(random_string.one.*.upper, tolist([\"\"])), 0)",
            "concat(null_resource.none[*].id, [0])[0]",
            "element(coalescelist(random_pet.many[*].length, [\"\"]), 0)",
        ],
        &["<S>", "\"${<V>}\"", "element(concat([<V>], [<V>]), 0)"],
    ),
    // Strings.
    (
        'S',
        &[
            "var.word",
            "element(var.names, 0)",
            "element(random_pet.many[*].id, 0)",
            "join(\"\", random_string.one[*].result)",
            "join(\"\", null_resource.none.*.id)",
            "element(concat(null_resource.none[*].id, random_pet.many[*].id, [\"-\"]), 0)",
        ],
        &[
            "format(\"%s\", <V>)",
            "\"<${format(\"%s\", <V>)}>\"",
            "format(\"%s/%s\", var.fraction, var.word)",
            "element(split(\"-\", <S>), 0)",
            "lookup(tomap({ k = <S> }), \"k\")",
            "\"${var.word == <S> ? <S> : <S>}\"",
            "upper(<S>)",
        ],
    ),
];

fn outputs_file() -> String {
    let mut random = seeded();
    let leaves = GRAMMAR.iter().flat_map(|(_, leaves, _)| leaves.iter());
    let mut values: Vec<String> = leaves.map(ToString::to_string).collect();
    let kinds = ['V', 'S'].into_iter().cycle().take(120);
    values.extend(kinds.map(|kind| generate_from(GRAMMAR, kind, 3, &mut random)));
    let output = |(number, value)| format!("output \"o{number}\" {{\n  value = {value}\n}}\n");
    values.iter().enumerate().map(output).collect()
}

fn assert_tidying_changes_nothing(tf: Tf, target: &str) {
    let stack = Stack::new(&["null", "random"]);
    stack
        .copy_from(fixture("fixtures/tidy"))
        .write("outputs.tf", outputs_file());
    stack.init(tf).apply(tf);
    // The state has the type of each output too.
    let outputs = || -> Value { stack.local_state()["outputs"].clone() };
    let before = outputs();

    let args = ["--tidy", "--to", target];
    let binaries = [tf.path()];
    run(&mut stack.tfuplift_command("rewrite", &args, &binaries)).exits(0);
    let (declarations, values) = (stack.read("declarations.tf"), stack.read("outputs.tf"));
    for idiom in [
        "element(",
        "lookup(",
        "join(",
        "format(\"%s\"",
        "[*]",
        ".*.",
    ] {
        let left = values.lines().find(|line| line.contains(idiom));
        assert_eq!(left, None);
    }
    for (text, times) in [
        ("element(", 1),
        ("type    = bool", 2),
        ("type    = number", 1),
    ] {
        assert_eq!(declarations.matches(text).count(), times, "{declarations}");
    }
    stack.terraform(tf, &["fmt", "-check", "-diff"]).exits(0);

    stack.plan(tf, &[]).exits(0);
    stack.apply(tf);
    assert_eq!(outputs(), before);

    // The indexes hold while counts grow and shrink, and while nothing exists.
    let grown = ["-var", r#"names=["a","b","c"]"#, "-var", "off=1"];
    stack.plan(tf, &grown).exits(2);
    let shrunk = ["-var", r#"names=["a"]"#, "-var", "on=0"];
    stack.plan(tf, &shrunk).exits(2);
    std::fs::remove_file(stack.dir().join("terraform.tfstate")).unwrap();
    stack.plan(tf, &[]).exits(2);
}

#[test]
fn idioms_keep_their_values_in_0_12() {
    assert_tidying_changes_nothing(Tf::V0_12, "0.12");
}

#[test]
fn idioms_keep_their_values_in_1_15() {
    assert_tidying_changes_nothing(Tf::V1_15, "1.15");
}

#[test]
fn a_stack_is_tidied_on_its_way_from_0_11() {
    let stack = Stack::applied(
        &["null"],
        r#"
variable "on" { default = "true" }
resource "null_resource" "a" { count = "${var.on ? 1 : 0}" }
output "id" { value = "${element(concat(null_resource.a.*.id, list("")), 0)}" }
"#,
    );
    let before = stack.outputs();
    stack.tfuplift("rehearse", &["--tidy"]).exits(0);
    let runbook = run(crate::support::tfuplift().arg("runbook").arg(stack.dir()));
    assert!(runbook.text().contains(" --tidy"), "{}", runbook.text());
    stack.tfuplift("migrate", &["--tidy", "--yes"]).exits(0);
    let main = stack.read("main.tf");
    assert!(main.contains(r#"try(null_resource.a[0].id, "")"#), "{main}");
    assert!(main.contains("default = true"), "{main}");
    assert_eq!(stack.init(Tf::V0_12).apply(Tf::V0_12).outputs(), before);
}
