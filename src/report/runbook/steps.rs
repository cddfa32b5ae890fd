//! The numbered steps, each with its command and what that prints, and the way back.

use std::collections::HashSet;

use super::command::{self, FILES_ONLY, Verb, has_option};
use super::outline::starting_point;
use super::page::Page;
use crate::config::STATE_GUARD;
use crate::migration::history::{Commit, History};
use crate::migration::{Caution, NextStep, PlanKind, RehearsalReport, Status};
use crate::report::{text, words};

struct Steps<'p, 'c> {
    page: &'p mut Page<'c>,
    number: usize,
    /// The commands for snapshots that an earlier step has.
    snapshots: HashSet<String>,
}

pub fn write(page: &mut Page, history: &History) {
    page.block("## Steps");
    let mut steps = Steps {
        page,
        number: 0,
        snapshots: HashSet::new(),
    };
    steps.heading("Freeze");
    steps.page.say(
        "Tell everyone who works on these states, and pause every CI job, schedule and generator that plans or applies \
         them. Let a running apply finish. Until the last step, nobody else runs Terraform on them.",
    );
    let mut later: Vec<&RehearsalReport> = history.reports().rev().collect();
    let mut previous: Option<&Commit> = None;
    for commit in history.standing() {
        if let Some(previous) = previous {
            steps.catch_up(previous, Some(commit), commit.report.as_ref());
        }
        match &commit.report {
            Some(report) => {
                later.pop();
                steps.migration(report, &later);
            }
            None => steps.rewrite(commit),
        }
        previous = Some(commit);
    }
    if let Some(pending) = &history.pending {
        if let Some(previous) = previous {
            steps.catch_up(previous, None, Some(pending));
        }
        steps.migration(pending, &[]);
    }
    steps.heading("End the freeze");
    steps
        .page
        .say("Resume the jobs once each has the new files and the new binary, and tell everyone.");
}

impl Steps<'_, '_> {
    fn heading(&mut self, title: &str) {
        self.number += 1;
        self.page.block(format!("### {}. {title}", self.number));
    }

    /// Asks for what happened between `previous` and the `next` commit, which a pending `report` does not have yet.
    fn catch_up(
        &mut self,
        previous: &Commit,
        next: Option<&Commit>,
        report: Option<&RehearsalReport>,
    ) {
        let follows_files = report.is_some_and(|report| {
            let has_moves = report.deployments.iter().any(|one| !one.moves.is_empty());
            has_moves
                && report.files.is_empty()
                && !previous
                    .files
                    .iter()
                    .any(|file| file.ends_with(STATE_GUARD))
        });
        let start = next.filter(|next| next.revision != previous.revision);
        let start = start.and_then(|next| starting_point(self.page, next));
        let mut sentences = Vec::new();
        if follows_files {
            sentences.push("The next commit moves states to follow files that were changed before it. If that was an edit or a `kops update`, get the same files now.".to_owned());
        }
        if let Some(start) = start {
            sentences.push(format!(
                "The next commit began at {start}. Take over what else has changed up to there."
            ));
        }
        if !sentences.is_empty() {
            self.heading("Catch up");
            self.page.block(sentences.join(" "));
        }
    }

    fn rewrite(&mut self, commit: &Commit) {
        self.heading("Take over the rewritten files");
        let files = self
            .page
            .codes(commit.files.iter().map(|file| file.display()));
        self.page.block(format!("`tfuplift rewrite` changed these files and no state. Get them from version control: {files}."));
    }

    /// `later` are the migrations that follow it.
    fn migration(&mut self, report: &RehearsalReport, later: &[&RehearsalReport]) {
        let moves_states = !has_option(report, FILES_ONLY);
        self.snapshot(report);
        if moves_states {
            self.rehearse(report);
        }
        if report.status == Status::NothingToDo {
            return;
        }
        self.commit(report);
        if moves_states {
            self.heading("Verify");
            self.page
                .commands(&[command::line(Verb::Verify, report, &self.page.places)]);
            self.page.say(
                "This plans the real files against the real state, and compares that plan and the ids with the \
                 rehearsal. Expect exit code 0. With any other, apply nothing, and read what differs or take the way back.",
            );
        }
        self.follow_up(report, later);
    }

    fn snapshot(&mut self, report: &RehearsalReport) {
        for caution in &report.cautions {
            if let Caution::Snapshots { objects, commands } = caution
                && !commands
                    .iter()
                    .all(|command| self.snapshots.contains(command))
            {
                self.snapshots.extend(commands.iter().cloned());
                self.heading(&format!("Snapshot {objects}"));
                self.page.commands(commands);
                self.page.say(
                    "Expect a description of each new snapshot, and no error. Note their ids. A copy that has other \
                     objects needs its own commands, which `tfuplift runbook` prints there after the rehearsal.",
                );
            }
        }
    }

    fn rehearse(&mut self, report: &RehearsalReport) {
        self.heading(&format!("Rehearse the upgrade to {}", report.target));
        self.page
            .commands(&[command::line(Verb::Rehearse, report, &self.page.places)]);
        // The plan in the real folder came after the commit.
        let mut report = report.clone();
        for deployment in &mut report.deployments {
            deployment.in_place = None;
        }
        let ending = if report.is_blocked() {
            "While the commit is blocked, expect"
        } else {
            "Expect exit code 0 and"
        };
        self.page.say(format!("This writes no file and no state. Check that it names the states that you mean. {ending} these lines:"));
        let mut expected = Vec::new();
        if let [only] = &report.deployments[..] {
            expected.push(format!(
                "Plan {}: {}",
                PlanKind::Migrated,
                words::headline(&only.migrated)
            ));
        }
        let printed = self
            .page
            .printed(|cleaner| text::rehearsal(&report, cleaner));
        let verdicts = printed
            .lines()
            .filter(|line| line.starts_with("Verdict") || line.starts_with("You accepted"));
        expected.extend(verdicts.map(str::to_owned));
        self.page.output(&expected.join("\n"));
    }

    fn commit(&mut self, report: &RehearsalReport) {
        let pushed = report.deployments.iter().filter(|one| one.is_pushed);
        let states = self.page.codes(pushed.map(|one| &one.id));
        self.heading(if states.is_empty() {
            "Commit the files"
        } else {
            "Commit"
        });
        let cautions = report.cautions.iter();
        self.page
            .bullets(cautions.filter(|caution| !matches!(caution, Caution::Snapshots { .. })));
        self.page
            .commands(&[command::line(Verb::Migrate, report, &self.page.places)]);
        self.page.say("This rehearses again, and asks you to type `commit`; without a terminal, add `--yes`. Expect exit code 0 and this line:");
        let printed = self
            .page
            .printed(|cleaner| text::committed(report, cleaner));
        self.page
            .output(printed.trim_start().lines().next().unwrap_or_default());

        let mut changes = Vec::new();
        for hop in report.route.iter().filter(|hop| !hop.lines().is_empty()) {
            changes.push(self.page.prose(format!(
                "{} → {}, {}",
                hop.from,
                hop.to,
                hop.lines().join("; ")
            )));
        }
        if !report.files.is_empty() {
            changes.push(format!(
                "Files written: {}",
                self.page
                    .codes(report.files.iter().map(|file| file.display()))
            ));
        }
        if !states.is_empty() {
            changes.push(format!("States written: {states}"));
        }
        self.page.say("It changes this:");
        self.page.list(changes);
    }

    /// The next steps, less those that are a section of the runbook or that a later migration takes over.
    fn follow_up(&mut self, report: &RehearsalReport, later: &[&RehearsalReport]) {
        let mut report = report.clone();
        report.renew_losses_step(&report.clone());
        let sections = [
            NextStep::Verify,
            NextStep::UndoIsPossible,
            NextStep::UndoOfStatesIsPossible,
        ];
        let repeated = later.iter().flat_map(|report| &report.next_steps);
        let elsewhere: HashSet<String> =
            repeated.chain(&sections).map(NextStep::to_string).collect();
        let mut sentences: Vec<String> =
            report.next_steps.iter().map(NextStep::to_string).collect();
        // A later step has the whole command that such a sentence asks for.
        let asks_for_later =
            |sentence: &str| !later.is_empty() && sentence.contains("`tfuplift migrate ");
        sentences.retain(|sentence| !elsewhere.contains(sentence) && !asks_for_later(sentence));
        if !sentences.is_empty() {
            self.heading("Follow up");
            self.page.bullets(sentences);
        }
    }
}

pub fn way_back(page: &mut Page, history: &History) {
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
    let mut undos = Vec::new();
    while let Some(report) = newest_first.next_if(|report| report.can_be_undone()) {
        undos.push(command::line(Verb::Undo, report, &page.places));
    }
    if !undos.is_empty() {
        let each = if undos.len() > 1 {
            " Each command takes back one commit, the newest first."
        } else {
            ""
        };
        page.say(format!("After the commit, keep the freeze, revert any merge of the new files, and undo in the copy that made the commit.{each}"));
        page.commands(&undos);
        page.say("Type `undo`; without a terminal, add `--yes`. Expect exit code 0 and a line that starts with:");
        page.output("Restored.");
        page.say("Undo restores the files and the addresses. It refuses if that would discard a later edit or apply.");
    }
    if newest_first.next().is_some() {
        page.say("`tfuplift undo` cannot push the old state back, since that takes 0.11, which cannot open this backend.");
    }
    page.say(
        "The original files and states are in `.tfuplift/journal/`. Nothing here changes the infrastructure: what a later \
         apply destroys comes back only from a snapshot or a backup.",
    );
}
