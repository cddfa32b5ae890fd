//! What `scan` and `rewrite` print in full, and what they count.

use crate::support::Stack;

/// Eight files, each with an automatic change, an offered one and a name to change.
fn repetitive() -> Stack {
    let stack = Stack::new(&["template"]);
    for index in 0..8 {
        let text = format!(
            "resource \"template_file\" \"t{index}\" {{\n  template = \"${{length(path.module) / 2}}\"\n}}\n\
             output \"{index}o\" {{\n  value = 1\n}}\n"
        );
        stack.write(format!("{index}.tf"), text);
    }
    stack
}

#[test]
fn explains_a_repeated_finding_once_and_counts_the_automatic_ones() {
    let text = repetitive().tfuplift("scan", &[]).exits(2).stdout;
    assert_eq!(text.matches("offered[kind-change]").count(), 1, "{text}");
    assert!(
        text.contains("  also at 3.tf:1; --fix kind-change:3.tf:1:"),
        "{text}"
    );
    assert!(
        text.ends_with("to write. Nothing has been changed yet.\n"),
        "{text}"
    );
    assert!(text.contains("  and in 4 more places; --all"), "{text}");
    let is_count = |line: &str| {
        line.split_whitespace()
            .eq(["8", "integer-division", "8", "files"])
    };
    assert!(text.lines().any(is_count), "{text}");
    assert!(
        !text.contains("automatic[") && text.contains("output.7o"),
        "{text}"
    );
}

#[test]
fn all_and_json_have_every_finding() {
    let stack = repetitive();
    let text = stack.tfuplift("scan", &["--all"]).exits(2).stdout;
    for title in ["offered[kind-change]", "automatic[integer-division]"] {
        assert_eq!(text.matches(title).count(), 8, "{text}");
    }
    let json = stack.tfuplift("scan", &["--json"]).exits(2).json();
    let findings = json["findings"].as_array().unwrap().iter();
    assert_eq!(
        findings.filter(|one| one["rule"] == "kind-change").count(),
        8
    );
}

#[test]
fn each_different_fault_is_printed_in_full() {
    let stack = Stack::new(&[]);
    stack
        .write("a.tf", "one = 1\n")
        .write("b.tf", "other = 1\n")
        .write("c.tf", "one = 1\n");
    for verb in ["scan", "rewrite"] {
        let text = stack.tfuplift(verb, &[]).exits(2).stdout;
        assert_eq!(text.matches("fix by hand[").count(), 2, "{text}");
        assert!(
            text.contains("| other = 1") && text.contains("also at c.tf:1\n"),
            "{text}"
        );
    }
}

#[test]
fn an_accepted_fix_is_no_longer_offered() {
    let stack = repetitive();
    let json = stack.tfuplift("scan", &["--json"]).exits(2).json();
    let mut findings = json["findings"].as_array().unwrap().iter();
    let offer = findings.find(|one| one["rule"] == "kind-change").unwrap();
    let id = offer["id"].as_str().unwrap();

    let ran = stack.tfuplift("scan", &["--fix", id]).exits(2);

    assert!(!ran.says("7 offered, 1 accepted").stdout.contains(id));
}
