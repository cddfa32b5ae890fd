//! A Markdown runbook that a reviewer can approve and a colleague can follow.

use super::{Cleaner, words};
use crate::migration::record::{DeploymentReport, shell_words};
use crate::migration::{Outcome, PlanKind, RehearsalReport, Status};
use crate::plan::Row;
use crate::version::Version;

/// How every runbook starts.
pub const TITLE: &str = "# Upgrade to";

struct Page<'a> {
    text: String,
    cleaner: &'a Cleaner,
}

pub fn runbook(record: &RehearsalReport, cleaner: &Cleaner) -> String {
    let mut page = Page {
        text: String::new(),
        cleaner,
    };
    page.overview(record);
    page.changes(record);
    record
        .workspaces
        .iter()
        .for_each(|workspace| page.workspace(workspace));
    page.decisions(record);
    page.procedure(record);
    page.undo(record);
    page.next_steps(record);
    page.text.trim_end().to_owned() + "\n"
}

impl Page<'_> {
    fn overview(&mut self, record: &RehearsalReport) {
        let mut stacks: Vec<String> = record
            .workspaces
            .iter()
            .map(|w| w.stack.to_string_lossy().into_owned())
            .collect();
        stacks.dedup();
        let status = match record.status {
            Status::Rehearsed => "Rehearsed, not committed",
            Status::Committed => "Committed",
            Status::NothingToDo => "Nothing to write",
        };
        self.block(&format!("{TITLE} {}", record.target));
        let version = |version: &Option<Version>| version.as_ref().map(Version::to_string);
        let mut rows = vec![
            [
                "Stack".into(),
                stacks
                    .iter()
                    .map(|stack| self.code(stack))
                    .collect::<Vec<_>>()
                    .join(", "),
            ],
            [
                "Status".into(),
                format!("{status}; rehearsed {}", record.at.strftime("%F %T UTC")),
            ],
            [
                "Verdict".into(),
                format!("**{}**", words::qualified_verdict(record)),
            ],
            ["Binaries".into(), words::versions(record)],
        ];
        for provider in &record.providers {
            let mut versions: Vec<String> = [version(&provider.today), version(&provider.target)]
                .into_iter()
                .flatten()
                .collect();
            versions.dedup();
            rows.push([
                format!("Provider {}", self.code(&provider.name)),
                versions.join(" → "),
            ]);
        }
        self.table(["", ""], rows);
        self.list(
            record
                .cautions
                .iter()
                .map(|caution| format!("- {}", self.prose(caution)))
                .collect(),
        );
    }

    fn changes(&mut self, record: &RehearsalReport) {
        self.block("## What changes");
        let hops = record.route.iter().map(|hop| {
            [
                format!("{} → {}", hop.from, hop.to),
                self.prose(&hop.changes.join("; ")),
            ]
        });
        self.table(["Hop", "Changes"], hops.collect());
        let renames = record.renames.iter().map(|rename| {
            [
                self.code(&rename.key),
                self.code(&rename.new),
                self.prose(&rename.why),
            ]
        });
        self.table(["Name", "New name", "Why"], renames.collect());
        self.table(
            ["File"],
            record
                .files
                .iter()
                .map(|file| [self.code(&file.to_string_lossy())])
                .collect(),
        );
    }

    fn workspace(&mut self, workspace: &DeploymentReport) {
        self.block(&format!(
            "## {} ({} backend)",
            self.prose(&workspace.place()),
            self.prose(&workspace.backend)
        ));
        let why = |listed: &crate::propose::moves::Move| {
            let evidence = listed
                .evidence
                .iter()
                .map(|agreement| format!("; {}", self.value(agreement)));
            format!("{}{}", listed.cause, evidence.collect::<String>())
        };
        let moves = workspace
            .moves
            .iter()
            .map(|listed| [self.code(&listed.from), self.code(&listed.to), why(listed)]);
        self.table(["State entry", "Moves to", "Why"], moves.collect());
        let id = |id: &Option<String>| self.value(id.as_deref().unwrap_or_default());
        let data = workspace.data.iter().map(|holder| {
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
        for kind in PlanKind::ALL {
            let Some(outcome) = workspace.outcome(kind) else {
                continue;
            };
            self.block(&format!("### Plan {kind}: {}", words::headline(outcome)));
            match outcome {
                Outcome::Planned(assessment) => self.rows(assessment.rows.iter()),
                Outcome::Failed(trouble) => {
                    self.fenced("text", &self.cleaner.lines(&trouble.to_string()))
                }
            }
        }
    }

    fn rows<'r>(&mut self, rows: impl Iterator<Item = &'r Row>) {
        let row = |row: &Row| {
            let facts = self.value(&words::facts(row).join(", "));
            [
                row.risk.to_string(),
                row.action.to_string(),
                self.code(&row.address),
                facts,
                row.origin.to_string(),
            ]
        };
        self.table(
            ["Risk", "Action", "Address", "Details", "Comes from"],
            rows.map(row).collect(),
        );
    }

    fn decisions(&mut self, record: &RehearsalReport) {
        self.block("## Accepted");
        let is_accepted = |name: &Option<String>| {
            name.as_ref()
                .is_some_and(|name| record.allow.contains(name))
        };
        let (waived, open): (Vec<_>, Vec<_>) = record
            .obstacles
            .iter()
            .partition(|obstacle| is_accepted(&obstacle.allow));
        if record.accepted().is_empty() && waived.is_empty() {
            self.block("Nothing was accepted.");
        }
        self.rows(record.accepted().into_iter());
        self.list(
            waived
                .iter()
                .map(|obstacle| format!("- {}", self.prose(&obstacle.message)))
                .collect(),
        );
        if record.is_blocked() {
            self.block("## Still blocking the commit");
            self.rows(record.blockers().into_iter());
            self.list(
                open.iter()
                    .map(|o| format!("- {} {}", self.prose(&o.message), self.prose(&o.remedy)))
                    .collect(),
            );
        }
    }

    fn procedure(&mut self, record: &RehearsalReport) {
        self.block("## Repeat it");
        let values = if record.command.iter().any(|word| word.ends_with("=VALUE")) {
            " Replace each `VALUE`."
        } else {
            ""
        };
        self.block(&format!(
            "This rehearses again with the same decisions, and asks before it commits.{values}"
        ));
        self.fenced("sh", &self.cleaner.name(&record.command_line()));
        for workspace in record
            .workspaces
            .iter()
            .filter(|workspace| !workspace.state_mv.is_empty())
        {
            let left_out = match workspace
                .moves
                .len()
                .saturating_sub(workspace.state_mv.len())
            {
                0 => String::new(),
                number => format!(
                    " It cannot be trusted with the other {}.",
                    words::count(number, "move")
                ),
            };
            self.block(&format!(
                "For comparison, today's Terraform would make these moves of {} before the files change. \
                 They are not atomic, and do not stop a stale checkout.{left_out}",
                self.prose(&workspace.place())
            ));
            let select = shell_words(["terraform", "workspace", "select", &workspace.name]);
            let moves = workspace
                .state_mv
                .iter()
                .map(|(from, to)| shell_words(["terraform", "state", "mv", from, to]));
            let lines = (record.workspaces.len() > 1)
                .then_some(select)
                .into_iter()
                .chain(moves);
            self.fenced(
                "sh",
                &lines
                    .map(|line| self.cleaner.name(&line))
                    .collect::<Vec<_>>()
                    .join("\n"),
            );
        }
    }

    fn undo(&mut self, record: &RehearsalReport) {
        self.block("## Undo");
        if !record.can_be_undone() {
            self.block("`tfuplift undo` cannot push the old state back, since that takes 0.11, which cannot open this backend. The originals are in `.tfuplift/journal/`.");
            return;
        }
        self.block("This restores the files and the addresses, unless that would discard a later edit or apply. The originals are in `.tfuplift/journal/`.");
        let stack = record
            .workspaces
            .first()
            .map(|workspace| workspace.stack.to_string_lossy())
            .unwrap_or_default();
        self.fenced(
            "sh",
            &self
                .cleaner
                .name(&shell_words(["tfuplift", "undo", &stack])),
        );
    }

    fn next_steps(&mut self, record: &RehearsalReport) {
        if !record.next_steps.is_empty() {
            self.block("## Next steps");
            self.list(
                (1..)
                    .zip(&record.next_steps)
                    .map(|(number, step)| format!("{number}. {}", self.step(step)))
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

    fn code(&self, name: &str) -> String {
        code_span(&self.cleaner.name(name))
    }

    fn value(&self, text: &str) -> String {
        code_span(&self.cleaner.line(text))
    }

    fn prose(&self, text: &str) -> String {
        escaped(&self.cleaner.name(text), "\\`*_[]<>&~$")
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
    text.chars()
        .flat_map(|character| {
            special
                .contains(character)
                .then_some('\\')
                .into_iter()
                .chain([character])
        })
        .collect()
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
