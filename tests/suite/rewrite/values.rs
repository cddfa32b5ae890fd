//! Every operator, function and implicit conversion gives in 0.12 what it gave in 0.11.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::support::{Stack, Tf};

/// Applies `expressions` with 0.11, and their rewrite with 0.12 and with 1.15, and compares the text of each.
pub fn assert_same_values(expressions: &[String]) {
    // In a heredoc, braces within quotes need not pair up.
    let output = |(number, expr)| {
        format!("output \"o{number}\" {{\n  value = <<EOT\n${{{expr}}}\nEOT\n}}\n")
    };
    let stack = Stack::new(&[]);
    stack
        .write(
            "declarations.tf",
            include_str!("../../fixtures/values/declarations.tf"),
        )
        .write(
            "main.tf",
            expressions
                .iter()
                .enumerate()
                .map(output)
                .collect::<String>(),
        )
        .write("main.txt", "text\n")
        .write("binary.dat", [0xff, 0, 0x80]);
    let before = stack.apply(Tf::V0_11).outputs();
    for target in [Tf::V0_12, Tf::V1_15] {
        let copy = Stack::new(&[]);
        copy.copy_from(stack.dir());
        let _ = std::fs::remove_file(copy.dir().join("terraform.tfstate"));
        assert_rewrite_gives(&copy, target, expressions, &before);
    }
}

fn assert_rewrite_gives(
    stack: &Stack,
    target: Tf,
    expressions: &[String],
    before: &BTreeMap<String, Value>,
) {
    let rewrite = stack.tfuplift("rewrite", &["--to", &target.binary().release.to_string()]);
    assert!(
        stack.read("versions.tf").contains("required_version"),
        "{}",
        rewrite.text()
    );
    let after = stack.apply(target).outputs();
    let rewritten = stack.read("main.tf");
    let differences: Vec<String> = (expressions.iter().enumerate())
        .map(|(number, expr)| (expr, format!("o{number}")))
        .filter(|(_, name)| before[name] != after[name])
        .map(|(expr, name)| {
            let new = rewritten
                .lines()
                .skip_while(|line| !line.contains(&format!("\"{name}\"")))
                .find(|line| line.starts_with("${"));
            format!(
                "{expr} gave {}, but {} gives {} in {target:?}",
                before[&name],
                new.unwrap(),
                after[&name]
            )
        })
        .collect();
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    stack
        .terraform(target, &["fmt", "-check", "-diff"])
        .exits(0);
}

#[test]
fn each_expression_keeps_its_value() {
    let lines = include_str!("../../fixtures/values/expressions.txt").lines();
    let expressions = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
    assert_same_values(&expressions.map(str::to_owned).collect::<Vec<_>>());
}
