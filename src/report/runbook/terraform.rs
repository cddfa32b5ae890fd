//! Terraform's own commands before and after an apply or an undo, and what its plan prints.

use std::collections::HashSet;

use super::command::value_word;
use super::page::Page;
use crate::migration::{
    DeploymentReport, Outcome, RehearsalReport, Renamed, StepKind, program, shell_words,
};
use crate::plan::{Action, ChangeCause, Row};
use crate::terraform::Binary;
use crate::version::Release;

/// One binary, on the files before or after a commit.
pub struct Terraform<'a> {
    pub report: &'a RehearsalReport,
    pub binary: &'a Binary,
    /// Those that the files have.
    pub renames: &'a [Renamed],
    pub deployments: Vec<&'a DeploymentReport>,
}

pub fn has_step(report: &RehearsalReport, kind: StepKind) -> bool {
    report
        .next_steps
        .iter()
        .any(|step| step.kind() == Some(kind))
}

impl Terraform<'_> {
    /// Asks for `init` and `plan`, and says what each deployment's `expected` plan prints.
    pub fn plan(&self, page: &mut Page, expected: fn(&DeploymentReport) -> Option<&Outcome>) {
        self.ask(page, &["init", "plan"]);
        let mut totals = Vec::new();
        for deployment in &self.deployments {
            if let Some(plan) = expected(deployment).and_then(Outcome::assessment) {
                totals.push(format!(
                    "{}: {}",
                    page.code(&deployment.id),
                    self::totals(&real_rows(deployment, &plan.rows))
                ));
            }
        }
        if !totals.is_empty() {
            page.say(
                "Expect these totals. Terraform prints `No changes.` where there is nothing to do.",
            );
            page.list(totals);
        }
    }

    pub fn ask(&self, page: &mut Page, verbs: &[&str]) {
        let (report, name) = (self.report, program(self.binary.release));
        // The report does not have the variables and backend settings of an estate's entries.
        if report.estate.is_some() || report.command.roots().len() > 1 {
            let has_units = has_step(report, StepKind::PlanWithTerragrunt);
            let name = if has_units && !has_step(report, StepKind::Plan) {
                "terragrunt"
            } else {
                name
            };
            let commands = verbs
                .iter()
                .map(|verb| format!("`{}`", self.start(name, verb)));
            let ids = page.codes(self.deployments.iter().map(|one| &one.id));
            page.block(format!(
                "With {}, run {} for {ids}. Give each deployment its usual folder, backend settings, workspace and variables.",
                self.binary,
                Vec::from_iter(commands).join(" and ")
            ));
            return;
        }
        let mut lines = Vec::new();
        for verb in verbs {
            if *verb == "init" {
                lines.push(self.init(page));
            } else {
                lines.extend(
                    self.deployments
                        .iter()
                        .map(|one| self.in_workspace(page, verb, &one.id.workspace)),
                );
            }
        }
        page.say(format!(
            "In these commands, `{name}` has to be {}.",
            self.binary
        ));
        page.commands(&lines);
    }

    fn start(&self, name: &str, verb: &str) -> String {
        let reconfigures = verb == "init" && has_step(self.report, StepKind::Reconfigure);
        format!(
            "{name} {verb}{}",
            if reconfigures { " -reconfigure" } else { "" }
        )
    }

    fn init(&self, page: &Page) -> String {
        let mut line = self.start(program(self.binary.release), "init");
        // Later releases cannot read a flat folder.
        let takes_plugins = self.binary.release <= Release::V0_12;
        for (option, value) in self.report.command.options() {
            if let Some(value) = value
                && (option == "--backend-config" || option == "--plugin-dir" && takes_plugins)
            {
                line += &self.flag(page, option, value);
            }
        }
        line
    }

    fn in_workspace(&self, page: &Page, verb: &str, workspace: &str) -> String {
        let mut line = self.start(program(self.binary.release), verb);
        if self
            .report
            .deployments
            .iter()
            .any(|one| one.id.workspace != "default")
        {
            line = format!("TF_WORKSPACE={} {line}", shell_words([workspace]));
        }
        for (option, value) in self.report.command.options() {
            let value = match (option, value) {
                ("--var", Some(value)) => value,
                ("--var-file", Some(value)) => match value.split_once('=') {
                    Some((own, file)) if own == workspace => file,
                    Some(_) if !value.starts_with('/') => continue,
                    _ => value,
                },
                _ => continue,
            };
            line += &self.flag(page, option, value);
        }
        line
    }

    /// Terraform's options have the names of ours, with one dash.
    fn flag(&self, page: &Page, option: &str, value: &str) -> String {
        let word = value_word(option, value, self.renames, &page.places);
        format!(" -{}={word}", option.trim_start_matches('-'))
    }
}

/// Counts as Terraform does, which takes a replacement for one to add and one to destroy.
pub fn totals(rows: &[&Row]) -> String {
    let (mut add, mut change, mut destroy) = (0, 0, 0);
    for row in rows {
        add += usize::from(matches!(
            row.action,
            Action::Create | Action::Replace | Action::Recreate
        ));
        change += usize::from(row.action == Action::Update);
        destroy += usize::from(row.action.destroys());
    }
    format!("{add} to add, {change} to change, {destroy} to destroy")
}

/// Leaves out outputs, and what a rehearsal warns of although Terraform does not plan it.
pub fn real_rows<'a>(deployment: &DeploymentReport, rows: &'a [Row]) -> Vec<&'a Row> {
    let new_names: HashSet<_> = deployment
        .moves
        .iter()
        .filter_map(|listed| listed.moved.new_text())
        .collect();
    let is_unplanned =
        |path: &str| path.starts_with("provisioner.") || path.starts_with("connection.");
    let is_real = |row: &&Row| match (row.address(), row.action) {
        (None, _) => false,
        (_, Action::Update)
            if !row.attributes.is_empty()
                && row
                    .attributes
                    .iter()
                    .all(|change| is_unplanned(&change.path)) =>
        {
            false
        }
        // This is a chosen name, which only the next `kops update` takes back.
        (Some(address), Action::Recreate)
            if new_names.contains(&address.resource().to_string()) =>
        {
            false
        }
        _ => row.cause != ChangeCause::RehearsalFolder,
    };
    // A difference in a value that the plan does not know yet is a second row, after the planned one.
    let mut seen = HashSet::new();
    let is_first =
        |row: &&'a Row| row.deposed || seen.insert(&row.subject) || row.action != Action::Update;
    rows.iter().filter(is_real).filter(is_first).collect()
}
