//! An `--allow` that we print accepts its change, and no other, when a shell has read it.

use crate::support::{Ran, Stack, Tf, command, run};

/// Keys with all that is special to a shell, a glob or a terminal.
const KEYS: &str = r#"["*.example.com", "www.example.com", "it's \"x\"", "$HOME `id` ! \\", "a?[0]{b,c} # d", "é\u202e\t"]"#;

/// The words that a shell makes of `line`.
fn words_of(line: &str) -> Vec<String> {
    let ran = run(command("sh").args(["-c", &format!("printf '%s\\0' {line}")])).exits(0);
    ran.stdout.split_terminator('\0').map(Into::into).collect()
}

fn printed_options(ran: &Ran) -> Vec<String> {
    let lines = ran.stdout.lines().map(str::trim);
    lines
        .filter(|line| line.starts_with("--allow "))
        .map(Into::into)
        .collect()
}

fn rehearse_with(stack: &Stack, options: &str) -> Ran {
    let words = words_of(options);
    stack.tfuplift(
        "rehearse",
        &Vec::from_iter(words.iter().map(|word| &**word)),
    )
}

fn resources(keys: &str, count: usize) -> String {
    format!(
        "terraform {{\n  required_version = \">= 0.12\"\n}}\n\n\
         resource \"null_resource\" \"a\" {{\n  for_each = toset({keys})\n}}\n\n\
         resource \"null_resource\" \"b\" {{\n  count = {count}\n}}\n"
    )
}

#[test]
fn keys_and_indexes_are_accepted_one_by_one() {
    let stack = Stack::new(&["null"]);
    stack
        .write("main.tf", resources(KEYS, 22))
        .init(Tf::V0_12)
        .apply(Tf::V0_12)
        .write("main.tf", resources("[]", 0));
    let options = printed_options(&stack.tfuplift("rehearse", &[]).exits(2));
    assert_eq!(options.len(), 28, "{options:?}");

    let (www, others): (Vec<_>, Vec<_>) = options.into_iter().partition(|one| one.contains("www"));
    let left = rehearse_with(&stack, &others.join(" ")).exits(2);
    assert_eq!(printed_options(&left), www);

    rehearse_with(&stack, &[www, others].concat().join(" ")).exits(0);
    let runbook = stack.tfuplift("runbook", &[]).exits(0).stdout;
    let line = runbook
        .lines()
        .find(|line| line.starts_with("tfuplift rehearse"));
    let line = line.unwrap();
    rehearse_with(&stack, &line[line.find("--allow").unwrap()..]).exits(0);
}

#[test]
fn data_at_risk_is_accepted_in_each_workspace_and_for_a_deposed_object() {
    for estate in [false, true] {
        let stack = Stack::new(&["null"]).sibling("my stack's");
        stack
            .write("main.tf", resources(r#"["*'\""]"#, 0))
            .init(Tf::V0_12)
            .apply(Tf::V0_12);
        let mut state = stack.local_state();
        stack.write(
            "terraform.tfstate.d/prod/terraform.tfstate",
            state.to_string(),
        );
        let instances = &mut state["resources"][0]["instances"];
        let mut deposed = instances[0].clone();
        deposed["deposed"] = "00000001".into();
        instances.as_array_mut().unwrap().push(deposed);
        stack
            .write("terraform.tfstate", state.to_string())
            .write("main.tf", resources("[]", 0));
        if estate {
            stack.write(
                "../tfuplift.toml",
                "[[deployment]]\nstack = \"my stack's\"\n",
            );
        }

        let protect = "--protect null_resource";
        let options = printed_options(&rehearse_with(&stack, protect).exits(2));
        assert_eq!(options.len(), 3, "{options:?}");
        rehearse_with(&stack, &format!("{protect} {}", options.join(" "))).exits(0);
        if estate {
            let only_prod = format!("{protect} --only '*:prod'");
            let (prod, others): (Vec<_>, Vec<_>) =
                options.into_iter().partition(|one| one.contains(":prod"));
            rehearse_with(&stack, &format!("{only_prod} {}", others.join(" "))).exits(2);
            rehearse_with(&stack, &format!("{only_prod} {}", prod.join(" "))).exits(0);
        }
    }
}
