//! The numbered steps, each with its command and what that prints.

use std::collections::HashSet;

use super::command;
use super::outline::starting_point;
use super::page::Page;
use super::terraform::{Terraform, has_step};
use crate::config::STATE_GUARD;
use crate::migration::history::{Commit, History};
use crate::migration::{Caution, NextStep, PlanKind, RehearsalReport, Status, StepKind, Verb};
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
    if history.reports().nth(1).is_some() {
        steps.page.say(
            "There are several commits. You may end the freeze after a verification, and start it again before the next rehearsal.",
        );
    }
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
        let git = next.map_or(report.and_then(|report| report.git.as_ref()), |next| {
            next.git.as_ref()
        });
        let before = previous.git.as_ref().map(|git| &git.revision);
        let start = git.filter(|git| Some(&git.revision) != before);
        let start = start.map(|git| starting_point(self.page, git));
        let mut sentences = Vec::new();
        if follows_files {
            sentences.push("The next commit moves states to follow files that were changed before it. If that was an edit or a `kops update`, get the same files now.".to_owned());
        }
        if let Some(start) = start {
            sentences.push(format!(
                "Merge what has been reviewed so far. Your files should then match {start}."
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
        let moves_states = !report.command.is_for_files_only();
        if moves_states {
            self.rehearse(report);
        }
        if report.status == Status::NothingToDo {
            return;
        }
        self.snapshot(report);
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
        if has_step(report, StepKind::Plan) || has_step(report, StepKind::PlanWithTerragrunt) {
            self.first_apply(report, later);
        }
    }

    /// A deployment that a later migration takes further is applied after that one.
    fn first_apply(&mut self, report: &RehearsalReport, later: &[&RehearsalReport]) {
        let again = later.iter().flat_map(|report| &report.deployments);
        let again: HashSet<_> = again.map(|one| &one.id).collect();
        let deployments = report
            .deployments
            .iter()
            .filter(|one| !again.contains(&one.id));
        let terraform = Terraform {
            report,
            binary: &report.target,
            renames: &report.renames,
            deployments: deployments.collect(),
        };
        if terraform.deployments.is_empty() {
            return;
        }
        self.heading(&format!("Plan with {}", report.target));
        terraform.plan(self.page, |deployment| Some(deployment.deciding()));

        self.heading("Make the first apply");
        self.page.bullets(report.losses_step());
        terraform.ask(self.page, &["apply"]);
        self.page.say(
            "If Terraform asks, type `yes` only if the totals are still the same. Expect `Apply complete!`. From here on, \
             `tfuplift undo` refuses.",
        );

        self.heading("Verify again");
        self.page
            .commands(&[command::line(Verb::Verify, report, &self.page.places)]);
        self.page.say("Expect exit code 0. The output shows the id of each object that holds data, before and now.");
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
                self.page.say(
                    "Run the commands that your rehearsal has just printed, since they have the ids of your copy. If they \
                     were too long for that, `tfuplift runbook` now prints them. These are the commands for the states \
                     that are listed above, and for no others:",
                );
                self.page.commands(commands);
                self.page.say(
                    "Expect a description of each new snapshot, and no error. Note their ids.",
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
                "Files written or deleted: {}",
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
        let repeated = later.iter().flat_map(|report| &report.next_steps);
        let repeated: HashSet<String> = repeated.map(NextStep::to_string).collect();
        let mut sentences = Vec::new();
        for step in &report.next_steps {
            let is_elsewhere = match step.kind() {
                Some(StepKind::Losses | StepKind::Verify | StepKind::Plan | StepKind::Undo) => true,
                Some(StepKind::Migrate) => !later.is_empty(),
                _ => repeated.contains(&step.to_string()),
            };
            if !is_elsewhere {
                sentences.push(step);
            }
        }
        if !sentences.is_empty() {
            self.heading("Follow up");
            self.page.bullets(sentences);
        }
    }
}
