//! Runs the example of each rule, and keeps `docs/rules.md` in step with the rules.

use std::collections::HashSet;
use std::fmt::Write;

use crate::config::{Checkout, GitSource, History};
use crate::propose::check::indented;
use crate::propose::testing::Case;
use crate::propose::{Example, Finding, Given, Proposal, Resolution, Rule, rules};
use crate::state::State;
use crate::version::Release;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/rules.md");
const RULE_HEADING: &str = "\n### ";

/// Fails with the name and the fault of each rule whose example is untrue.
pub fn assert_holds(rules: &[&Rule]) {
    let mut faults = String::new();
    for rule in rules {
        if let Err(fault) = run(rule) {
            writeln!(faults, "{rule}: {fault}\n").unwrap();
        }
    }
    assert!(faults.is_empty(), "{faults}");
}

fn run(rule: &Rule) -> Result<(), String> {
    let example = &rule.example;
    let (mut case, result_file) = set_up(rule);
    let found = case.propose();
    if !found.findings.iter().any(|finding| finding.rule == rule) {
        return Err(format!(
            "`before` gives only these findings:\n{}",
            listed(&found)
        ));
    }
    let accepts = example
        .given
        .iter()
        .any(|given| matches!(given, Given::Accepted));
    for finding in &found.findings {
        if accepts && finding.rule == rule && finding.fix == Resolution::Offered {
            case.decisions.accepted_fixes.insert(finding.id.clone());
        }
    }
    let proposal = case.propose();
    let path = case.root.join(result_file);
    let result = match proposal.files.iter().find(|file| file.path == path) {
        Some(file) => file.after.clone().unwrap(),
        None => std::fs::read_to_string(path).unwrap_or_default(),
    };
    if result != whole_file(example, example.after.unwrap_or(example.before)) {
        return Err(format!("`before` becomes:\n{result}{}", listed(&proposal)));
    }
    let blocks = |finding: &Finding| finding.fix == Resolution::Manual && finding.rule != rule;
    if proposal.findings.iter().any(blocks) {
        return Err(format!("it has another fault too:\n{}", listed(&proposal)));
    }
    Ok(())
}

/// The example's stack, and the name of the file that shows the result.
fn set_up(rule: &Rule) -> (Case, &'static str) {
    let mut case = Case::new(&rule.since.to_string(), &[]);
    case.options.roots_are_run = true;
    let (mut file, mut result_file) = ("main.tf", None);
    for given in rule.example.given {
        match *given {
            Given::Within(_) | Given::Accepted => {}
            Given::Tidy => case.decisions.tidy = true,
            Given::InFile(name) => file = name,
            Given::AfterInFile(name) => result_file = Some(name),
            Given::Modern => {
                case.options
                    .written_by
                    .insert(case.root.clone(), Release::V0_12);
            }
            Given::File(name, text) => case.write(name, text),
            Given::OtherStack(dir) => case.other_stacks.push(dir),
            Given::Checkout(source, dir) => case.options.checkouts.list.push(Checkout {
                repository: GitSource::parse(source).repository,
                dir: case.root.join(dir),
                history: History {
                    head: "1a2b3c4".to_owned(),
                    ..History::default()
                },
            }),
            Given::Link(name, target) => {
                std::os::unix::fs::symlink(target, case.root.join(name)).unwrap()
            }
            Given::State(json) => case.state = Some(State::parse(json.as_bytes()).unwrap()),
            Given::Schema(provider, json) => case.schemas.add(provider, json).unwrap(),
            Given::Upgrade(name, version) => {
                case.upgrades
                    .named
                    .insert(name.into(), version.parse().unwrap());
            }
            Given::UpgradedSchema(provider, json) => {
                case.upgraded_schemas.add(provider, json).unwrap()
            }
            Given::Provider(offer) => case.offers.push(offer),
            Given::Rename(key, name) => {
                case.decisions.renames.insert(key.into(), name.into());
            }
        }
    }
    case.write(file, whole_file(&rule.example, rule.example.before));
    (case, result_file.unwrap_or(file))
}

/// `text` inside the blocks that the example puts it in.
fn whole_file(example: &Example, text: &str) -> String {
    let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
    for given in example.given.iter().rev() {
        if let Given::Within(header) = given {
            lines = lines.into_iter().map(indented).collect();
            lines.insert(0, format!("{header} {{"));
            lines.push("}".to_owned());
        }
    }
    lines.join("\n") + "\n"
}

fn listed(proposal: &Proposal) -> String {
    let line = |finding: &Finding| {
        format!(
            "  {} ({:?}): {}\n",
            finding.rule, finding.fix, finding.message
        )
    };
    proposal.findings.iter().map(line).collect()
}

#[test]
fn the_example_of_every_diagnostic_holds() {
    assert_holds(&Vec::from_iter(rules::diagnostics::all()));
}

#[test]
fn names_are_unique() {
    let mut seen = HashSet::new();
    for rule in rules::all() {
        assert!(seen.insert(rule.name), "{rule}");
    }
}

#[test]
fn the_page_lists_every_rule() {
    let page = std::fs::read_to_string(PAGE).unwrap();
    let mut wanted = page.split(RULE_HEADING).next().unwrap().to_owned();
    let mut rules: Vec<&Rule> = rules::all().collect();
    rules.sort_by_key(|rule| rule.since);
    for rule in rules {
        wanted += &section(rule);
    }
    if std::env::var_os("UPDATE_RULES").is_some() {
        return std::fs::write(PAGE, wanted).unwrap();
    }
    assert!(
        page == wanted,
        "docs/rules.md is out of date; run UPDATE_RULES=1 cargo test --lib rules"
    );
}

fn section(rule: &Rule) -> String {
    let (mut before, mut after) = (String::new(), String::new());
    for given in rule.example.given {
        match given {
            Given::InFile(name) => writeln!(before, "# {name}").unwrap(),
            Given::Rename(key, name) => writeln!(before, "# --rename {key}={name}").unwrap(),
            Given::Upgrade(name, version) => {
                writeln!(before, "# --provider {name}={version}").unwrap()
            }
            Given::Tidy => writeln!(before, "# --tidy").unwrap(),
            Given::AfterInFile(name) => writeln!(after, "# {name}").unwrap(),
            _ => {}
        }
    }
    let mut text = format!(
        "{RULE_HEADING}{rule}\n\n{}\n\n```hcl\n{before}{}\n```\n",
        rule.reason, rule.example.before
    );
    if let Some(result) = rule.example.after {
        write!(text, "\nbecomes\n\n```hcl\n{after}{result}\n```\n").unwrap();
    }
    text
}
