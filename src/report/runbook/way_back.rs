//! How to undo the commits, and how to check that it has worked.

use std::collections::HashSet;
use std::path::Path;

use super::command;
use super::page::Page;
use super::terraform::Terraform;
use crate::config::STATE_GUARD;
use crate::migration::history::History;
use crate::migration::{DeploymentReport, ObstacleName, RehearsalReport, Status, Verb, relative};

pub fn write(page: &mut Page, history: &History) {
    let mut newest_first = history
        .reports()
        .rev()
        .filter(|report| report.status != Status::NothingToDo)
        .peekable();
    if newest_first.peek().is_none() {
        return;
    }
    page.block("## The way back");
    page.say("Until the commit there is nothing to take back: end the freeze. A commit that was interrupted is settled by its own command, run again.");
    let (mut undos, mut undone, mut staying) = (Vec::new(), Vec::new(), Vec::new());
    while let Some(report) = newest_first.next_if(|report| report.can_be_undone()) {
        let mut line = command::line(Verb::Undo, report, &page.places);
        let names = names_that_stay(report, &history.home);
        if !names.is_empty() {
            line += &format!(" --allow {}", ObstacleName::NewNamesStay);
        }
        undos.push(line);
        staying.extend(names);
        undone.push(report);
    }
    if !undos.is_empty() {
        let each = if undos.len() > 1 {
            " Each command takes back one commit, the newest first."
        } else {
            ""
        };
        page.say(format!("After the commit, keep the freeze, revert any merge of the new files, and undo in the copy that made the commit.{each}"));
        if !staying.is_empty() {
            page.block(format!(
                "**The files had these names before the commit, so undo leaves them there:** {}. The state gets its old \
                 names back, and an apply that accepts that state would then destroy those objects. `--allow {}` accepts this. After the undo, \
                 apply nothing until the files have the old names too, or until you have migrated again.",
                page.codes(staying),
                ObstacleName::NewNamesStay
            ));
        }
        if undos.len() == 1 {
            page.commands(&undos);
        } else {
            for (line, report) in undos.into_iter().zip(&undone) {
                let ids = page.codes(with_something_to_undo(report).map(|one| &one.id));
                page.block(format!("For the commit of {ids}:"));
                page.commands(&[line]);
            }
        }
        page.say("Type `undo`; without a terminal, add `--yes`. Expect exit code 0 and a line that starts with:");
        page.output("Restored.");
        page.say("Undo restores the files and the addresses. It refuses if that would discard a later edit or apply.");
        check(page, &undone);
    }
    if newest_first.next().is_some() {
        page.say("`tfuplift undo` cannot push the old state back, since that takes 0.11, which cannot open this backend.");
    }
    page.say(
        "The original files and states are in `.tfuplift/journal/`. Nothing here changes the infrastructure: what a later \
         apply destroys comes back only from a snapshot or a backup.",
    );
}

/// A commit may also have rehearsed deployments that an earlier one had migrated.
fn with_something_to_undo(report: &RehearsalReport) -> impl Iterator<Item = &DeploymentReport> {
    let is_new = |one: &DeploymentReport| one.is_pushed || one.today.is_some();
    let has_new = report.deployments.iter().any(is_new);
    report
        .deployments
        .iter()
        .filter(move |one| is_new(one) || !has_new)
}

/// The new names that the commit found in the files, so that its undo does not take them out.
fn names_that_stay(report: &RehearsalReport, home: &Path) -> Vec<String> {
    let writes_files = report.files.iter().any(|file| !file.ends_with(STATE_GUARD));
    let mut names = Vec::new();
    for deployment in report.deployments.iter().filter(|one| one.is_pushed) {
        // Undo puts back a guard that the commit removed.
        if report
            .files
            .contains(&relative(home, &deployment.id.stack.join(STATE_GUARD)))
        {
            continue;
        }
        for listed in &deployment.moves {
            if listed.cause.follows_the_files(writes_files) {
                names.extend(listed.moved.new_text());
            }
        }
    }
    names
}

/// Asks for the plan that each deployment had before its first commit.
fn check(page: &mut Page, newest_first: &[&RehearsalReport]) {
    let mut seen = HashSet::new();
    let mut introduction =
        Some("Then check that the old release plans as it did before. It needs its `init` again.");
    for report in newest_first.iter().rev() {
        let deployments = with_something_to_undo(report).filter(|one| seen.insert(&one.id));
        let deployments: Vec<_> = deployments.collect();
        if let Some(binary) = &report.today
            && !deployments.is_empty()
        {
            if let Some(words) = introduction.take() {
                page.say(words);
            }
            let terraform = Terraform {
                report,
                binary,
                renames: &[],
                deployments,
            };
            terraform.plan(page, |deployment| deployment.today.as_ref());
        }
    }
}
