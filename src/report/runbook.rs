//! A Markdown runbook that a reviewer can approve and a colleague can follow.

use std::fmt::Display;

use strum::IntoEnumIterator;

use super::{Cleaner, words};
use crate::migration::{
    DeploymentReport, Outcome, PlanKind, RehearsalReport, StateEdit, Status, shell_words,
};
use crate::plan::{Row, counted};

/// How every runbook starts.
pub const TITLE: &str = "# Upgrade to";

struct Page<'a> {
    text: String,
    cleaner: &'a Cleaner,
}

pub fn runbook(report: &RehearsalReport, cleaner: &Cleaner) -> String {
    let mut page = Page {
        text: String::new(),
        cleaner,
    };
    page.overview(report);
    page.changes(report);
    for deployment in &report.deployments {
        page.deployment(deployment);
    }
    page.decisions(report);
    page.procedure(report);
    page.undo(report);
    page.next_steps(report);
    page.text.trim_end().to_owned() + "\n"
}

/// The description of a pull request that has the new files. It holds no path of this machine.
pub fn pull_request(report: &RehearsalReport, cleaner: &Cleaner) -> String {
    let mut page = Page {
        text: String::new(),
        cleaner,
    };
    page.block(&format!("{TITLE} {}", report.target));
    page.block(&format!(
        "These files were rehearsed on a copy of each state ({}). No state has moved yet. The verdict is **{}**.",
        words::versions(report),
        words::qualified_verdict(report)
    ));
    let row = |deployment: &DeploymentReport| {
        [
            page.code(&deployment.id),
            deployment.moves.len().to_string(),
            deployment.data.len().to_string(),
            page.prose(words::headline(&deployment.migrated)),
        ]
    };
    let rows = report.deployments.iter().map(row).collect();
    page.table(
        [
            "Deployment",
            "Moves",
            "Objects that hold data",
            "Plan after the moves",
        ],
        rows,
    );
    page.changes(report);
    page.decisions(report);
    page.next_steps(report);
    page.text.trim_end().to_owned() + "\n"
}

impl Page<'_> {
    fn overview(&mut self, report: &RehearsalReport) {
        let stacks = report.stacks();
        let status = match report.status {
            Status::Rehearsed => "Rehearsed, not committed",
            Status::Committed => "Committed",
            Status::NothingToDo => "Nothing to write",
        };
        self.block(&format!("{TITLE} {}", report.target));
        let mut rows = vec![
            [
                "Stack".into(),
                stacks
                    .iter()
                    .map(|stack| self.code(stack.display()))
                    .collect::<Vec<_>>()
                    .join(", "),
            ],
            [
                "Status".into(),
                format!("{status}; rehearsed {}", report.at.strftime("%F %T UTC")),
            ],
            [
                "Verdict".into(),
                format!("**{}**", words::qualified_verdict(report)),
            ],
            ["Binaries".into(), words::versions(report)],
        ];
        for provider in &report.providers {
            rows.push([
                format!("Provider {}", self.code(&provider.name)),
                words::provider_versions(provider),
            ]);
        }
        self.table(["", ""], rows);
        self.list(
            report
                .cautions
                .iter()
                .map(|caution| format!("- {}", self.prose(caution)))
                .collect(),
        );
    }

    fn changes(&mut self, report: &RehearsalReport) {
        self.block("## What changes");
        let hops = report.route.iter().map(|hop| {
            [
                format!("{} → {}", hop.from, hop.to),
                self.prose(hop.lines().join("; ")),
            ]
        });
        self.table(["Hop", "Changes"], hops.collect());
        let renames = report.renames.iter().map(|rename| {
            [
                self.code(&rename.key),
                self.code(&rename.new),
                self.prose(&rename.why),
            ]
        });
        self.table(["Name", "New name", "Why"], renames.collect());
        self.table(
            ["File"],
            report
                .files
                .iter()
                .map(|file| [self.code(file.display())])
                .collect(),
        );
    }

    fn deployment(&mut self, deployment: &DeploymentReport) {
        self.block(&format!(
            "## {} ({} backend)",
            self.prose(&deployment.id),
            self.prose(&deployment.backend)
        ));
        let why = |listed: &crate::propose::moves::Move| {
            let evidence = listed
                .evidence
                .iter()
                .map(|agreement| format!("; {}", self.value(agreement)));
            format!("{}{}", listed.cause, evidence.collect::<String>())
        };
        let moves = deployment.moves.iter().map(|listed| {
            [
                self.code(listed.moved.old_text()),
                self.code(listed.moved.new_text().unwrap_or_default()),
                why(listed),
            ]
        });
        self.table(["State entry", "Moves to", "Why"], moves.collect());
        let edits = StateEdit::lines(&deployment.edits).into_iter();
        let edits = edits.map(|(label, text)| [label.to_owned(), self.value(&text)]);
        self.table(["Edit of the state alone", "What"], edits.collect());
        let id = |id: &Option<String>| self.value(id.as_deref().unwrap_or_default());
        let data = deployment.data.iter().map(|holder| {
            [
                self.prose(&holder.holds),
                self.code(&holder.address),
                id(&holder.id),
                self.code(&holder.new_address),
                id(&holder.new_id),
            ]
        });
        self.table(
            [
                "Holds data",
                "Address before",
                "Id before",
                "Address after",
                "Id after",
            ],
            data.collect(),
        );
        for kind in PlanKind::iter() {
            let Some(outcome) = deployment.outcome(kind) else {
                continue;
            };
            self.block(&format!("### Plan {kind}: {}", words::headline(outcome)));
            match outcome {
                Outcome::Planned(assessment) => self.rows(
                    assessment
                        .rows
                        .iter()
                        .map(|row| (row.subject.to_string(), row)),
                ),
                Outcome::Failed(failure) => {
                    self.fenced("text", &self.cleaner.lines(&failure.to_string()))
                }
            }
        }
    }

    fn rows<'r>(&mut self, rows: impl Iterator<Item = (String, &'r Row)>) {
        let row = |(name, row): (String, &Row)| {
            let facts = self.value(&words::facts(row).join(", "));
            [
                row.risk.to_string(),
                row.action.to_string(),
                self.code(name),
                facts,
                row.cause.to_string(),
            ]
        };
        self.table(
            ["Risk", "Action", "Address", "Details", "Comes from"],
            rows.map(row).collect(),
        );
    }

    fn decisions(&mut self, report: &RehearsalReport) {
        self.block("## Accepted");
        let named = |(id, row)| (report.name_of(id, row), row);
        let (waived, open): (Vec<_>, Vec<_>) = report
            .obstacles
            .iter()
            .partition(|obstacle| report.accepted.covers_obstacle(obstacle));
        if report.accepted_rows().is_empty() && waived.is_empty() {
            self.block("Nothing was accepted.");
        }
        self.rows(report.accepted_rows().into_iter().map(named));
        self.list(
            waived
                .iter()
                .map(|obstacle| format!("- {}", self.prose(&obstacle.message)))
                .collect(),
        );
        if report.is_blocked() {
            self.block("## Still blocking the commit");
            self.rows(report.blockers().into_iter().map(named));
            self.list(
                open.iter()
                    .map(|o| format!("- {} {}", self.prose(&o.message), self.prose(&o.remedy)))
                    .collect(),
            );
        }
    }

    fn procedure(&mut self, report: &RehearsalReport) {
        self.block("## Repeat it");
        let values = if report.command.hides_values {
            " Replace each `VALUE`."
        } else {
            ""
        };
        self.block(&format!(
            "This rehearses again with the same decisions, and asks before it commits.{values}"
        ));
        self.fenced("sh", &self.cleaner.name(&report.command_line()));
        for deployment in report
            .deployments
            .iter()
            .filter(|deployment| !deployment.state_mv.is_empty())
        {
            let left_out = match deployment
                .moves
                .len()
                .saturating_sub(deployment.state_mv.len())
            {
                0 => String::new(),
                number => format!(
                    " It cannot be trusted with the other {}.",
                    counted(number, "move")
                ),
            };
            self.block(&format!(
                "For comparison, today's Terraform would make these moves of {} before the files change. \
                 They are not atomic, and do not stop a stale checkout.{left_out}",
                self.prose(&deployment.id)
            ));
            let select =
                shell_words(["terraform", "workspace", "select", &deployment.id.workspace]);
            let moves = deployment.state_mv.iter().map(|(from, to)| {
                shell_words([
                    "terraform",
                    "state",
                    "mv",
                    &from.to_string(),
                    &to.to_string(),
                ])
            });
            let mut lines = Vec::new();
            if report.deployments.len() > 1 {
                lines.push(select);
            }
            lines.extend(moves);
            let lines: Vec<String> = lines.iter().map(|line| self.cleaner.name(line)).collect();
            self.fenced("sh", &lines.join("\n"));
        }
    }

    fn undo(&mut self, report: &RehearsalReport) {
        self.block("## Undo");
        if !report.can_be_undone() {
            self.block("`tfuplift undo` cannot push the old state back, since that takes 0.11, which cannot open this backend. The originals are in `.tfuplift/journal/`.");
            return;
        }
        self.block("This restores the files and the addresses, unless that would discard a later edit or apply. The originals are in `.tfuplift/journal/`.");
        let first = report.deployments.first().map(|one| &one.id.stack);
        let stack = report
            .estate
            .as_ref()
            .or(first)
            .map(|dir| dir.to_string_lossy())
            .unwrap_or_default();
        self.fenced(
            "sh",
            &self
                .cleaner
                .name(&shell_words(["tfuplift", "undo", &stack])),
        );
    }

    fn next_steps(&mut self, report: &RehearsalReport) {
        if !report.next_steps.is_empty() {
            self.block("## Next steps");
            self.list(
                (1..)
                    .zip(&report.next_steps)
                    .map(|(number, step)| format!("{number}. {}", self.step(&step.to_string())))
                    .collect(),
            );
        }
    }

    fn block(&mut self, text: &str) {
        self.text += text;
        self.text += "\n\n";
    }

    fn list(&mut self, items: Vec<String>) {
        if !items.is_empty() {
            self.block(&items.join("\n"));
        }
    }

    fn table<const N: usize>(&mut self, header: [&str; N], rows: Vec<[String; N]>) {
        if !rows.is_empty() {
            let head = [header.map(str::to_owned), ["---"; N].map(str::to_owned)];
            let line = |cells: [String; N]| {
                format!(
                    "| {} |",
                    cells.map(|cell| cell.replace('|', "\\|")).join(" | ")
                )
            };
            self.list(head.into_iter().chain(rows).map(line).collect());
        }
    }

    fn fenced(&mut self, language: &str, text: &str) {
        let fence = fence_for(text, 3);
        self.block(&format!("{fence}{language}\n{text}\n{fence}"));
    }

    fn code(&self, name: impl Display) -> String {
        code_span(&self.cleaner.name(&name.to_string()))
    }

    fn value(&self, text: &str) -> String {
        code_span(&self.cleaner.line(text))
    }

    fn prose(&self, text: impl Display) -> String {
        escaped(&self.cleaner.name(&text.to_string()), "\\`*_[]<>&~$")
    }

    /// One of our own sentences, whose code spans stay.
    fn step(&self, text: &str) -> String {
        let parts = text.split('`').enumerate();
        parts
            .map(|(index, part)| {
                if index % 2 == 1 {
                    self.code(part)
                } else {
                    self.prose(part)
                }
            })
            .collect()
    }
}

fn escaped(text: &str, special: &str) -> String {
    let mut out = String::new();
    for character in text.chars() {
        if special.contains(character) {
            out.push('\\');
        }
        out.push(character);
    }
    out
}

/// A run of backticks that is longer than any in `text`.
fn fence_for(text: &str, shortest: usize) -> String {
    let longest = text
        .split(|character| character != '`')
        .map(str::len)
        .max()
        .unwrap_or(0);
    "`".repeat(shortest.max(longest + 1))
}

fn code_span(text: &str) -> String {
    let (fence, gap) = (
        fence_for(text, 1),
        if text.contains('`') { " " } else { "" },
    );
    if text.is_empty() {
        String::new()
    } else {
        format!("{fence}{gap}{text}{gap}{fence}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outside_text_stays_text() {
        let cleaner = Cleaner::default();
        let mut page = Page {
            text: String::new(),
            cleaner: &cleaner,
        };
        page.table(
            ["A", "B"],
            vec![[page.code("a|`b`\n"), page.prose("<img> *x* [y](z)")]],
        );
        page.fenced("sh", "echo ```");
        assert_eq!(
            page.text,
            "| A | B |\n| --- | --- |\n| `` a\\|`b`\\n `` | \\<img\\> \\*x\\* \\[y\\](z) |\n\n````sh\necho ```\n````\n\n"
        );
    }
}
