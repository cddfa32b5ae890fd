//! What a colleague needs before the first step, and which states the steps write.

use std::collections::BTreeSet;

use super::command::BINARY;
use super::outline::starting_point;
use super::page::Page;
use super::places::Outside;
use crate::migration::history::History;
use crate::migration::{DeploymentReport, RepeatCommand, relative};
use crate::report::words;
use crate::version::Release;

pub fn write(page: &mut Page, history: &History) {
    page.block("## Prerequisites");
    let mut needs = vec![files(page, history), binaries(page, history)];
    needs.extend(providers(page, history));
    needs.push(page.prose(
        "The credentials and `TF_VAR_` variables with which today's `terraform plan` works there, after its usual \
         `terraform init`. They must also be allowed to lock and write the states below.",
    ));
    needs.extend(
        page.places
            .outside
            .iter()
            .map(|outside| variable(page, outside)),
    );
    needs.extend(secrets(page, history));
    page.list(needs);

    let deployments = history.by_deployment();
    page.say(match deployments.len() {
        1 => "This is the state, as it was before the first step:",
        _ => "These are the states, as they were before their first step. Each comes after those that it reads:",
    });
    let firsts = deployments.iter().filter_map(|parts| parts.first());
    page.list(
        firsts
            .map(|(_, deployment)| state(page, deployment))
            .collect(),
    );
}

fn files(page: &Page, history: &History) -> String {
    let git = match history.standing().next() {
        Some(first) => first.git.as_ref(),
        None => history
            .pending
            .as_ref()
            .and_then(|report| report.git.as_ref()),
    };
    let version = match git {
        Some(git) => format!("at {}", starting_point(page, git)),
        None => "as they were before the upgrade".to_owned(),
    };
    let folder = if page.places.top == history.home {
        "their top folder".to_owned()
    } else {
        format!(
            "the folder {}",
            page.code(relative(&page.places.top, &history.home).display())
        )
    };
    format!("The files {version}. Run every command in {folder}.")
}

fn binaries(page: &Page, history: &History) -> String {
    let all = history
        .reports()
        .flat_map(|report| report.today.iter().chain([&report.target]));
    let mut all: Vec<_> = all.collect();
    all.sort_by_key(|binary| (binary.release, &binary.version));
    all.dedup_by_key(|binary| (binary.release, &binary.version));
    let (mut names, mut requests) = (Vec::new(), Vec::new());
    for binary in all {
        let product = if binary.release == Release::Tofu {
            "tofu@"
        } else {
            ""
        };
        names.push(binary.to_string());
        requests.push(format!("{product}{}", binary.version));
    }
    let mut text = format!(
        "`tfuplift`, with {}. `tfuplift versions` lists what it finds, and `tfuplift install {}` fetches what is missing.",
        names.join(" and "),
        requests.join(" ")
    );
    if history
        .reports()
        .any(|report| report.command.has_option(BINARY))
    {
        text += " For a binary or wrapper that it does not find, add `--terraform PATH` to each command.";
    }
    page.prose(text)
}

fn providers(page: &Page, history: &History) -> Option<String> {
    let all: BTreeSet<_> = history
        .reports()
        .flat_map(|report| &report.providers)
        .collect();
    let mut listed: Vec<_> = all
        .iter()
        .map(|one| format!("{} {}", page.code(&one.name), words::provider_versions(one)))
        .collect();
    listed.dedup();
    (!listed.is_empty()).then(|| {
        format!(
            "These providers, which were rehearsed: {}.",
            listed.join(", ")
        )
    })
}

fn variable(page: &Page, outside: &Outside) -> String {
    let name = page.code(outside.name());
    let what = match outside.option.as_str() {
        "--plugin-dir" => "a flat folder with those providers".to_owned(),
        "--checkout" => format!("your clone of {name}"),
        _ => format!("your copy of {name}"),
    };
    format!("The shell variable `{}`, set to {what}.", outside.variable)
}

fn secrets(page: &Page, history: &History) -> BTreeSet<String> {
    let mut needs = BTreeSet::new();
    for (option, value) in history
        .reports()
        .flat_map(|report| report.command.options())
    {
        if let Some((name, variable)) = value.and_then(|value| RepeatCommand::secret(option, value))
        {
            needs.insert(format!(
                "The shell variable `{variable}`, set to the secret {}. Type it after `read -rs {variable}`, which keeps it \
                 off the screen and out of the shell's history.",
                page.code(name)
            ));
        }
    }
    needs
}

fn state(page: &Page, deployment: &DeploymentReport) -> String {
    let site = &deployment.site;
    let mut facts = vec![page.prose(format!("{} backend", deployment.backend))];
    if !site.place.is_empty() {
        facts.push(page.value(&site.place));
    }
    facts.extend(site.facts().iter().map(|fact| page.prose(fact)));
    format!("{}: {}", page.code(&deployment.id), facts.join(", "))
}
