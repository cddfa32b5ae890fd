//! The description of a pull request that has the new files.

use super::page::Page;
use crate::migration::history::History;
use crate::migration::{Caution, DeploymentReport, RehearsalReport};
use crate::report::{Cleaner, words};

/// It holds no path of this machine.
pub fn pull_request(report: &RehearsalReport, cleaner: &Cleaner) -> String {
    let mut page = Page::new(&History::of_only(report), cleaner);
    page.block(format!(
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
    for caution in &report.cautions {
        if matches!(caution, Caution::LeftBehind(..)) {
            page.say(caution);
        }
    }
    changes(&mut page, report);
    accepted(&mut page, report);
    page.block("## Next steps");
    let steps = (1..)
        .zip(&report.next_steps)
        .map(|(number, step)| format!("{number}. {}", page.prose(step)));
    page.block(Vec::from_iter(steps).join("\n"));
    let clones = page
        .places
        .outside
        .iter()
        .filter(|one| one.option == "--checkout");
    let names = clones.map(|one| {
        format!(
            "`${}` is your clone of {}.",
            one.variable,
            page.code(one.name())
        )
    });
    page.list(names.collect());
    page.finish()
}

fn changes(page: &mut Page, report: &RehearsalReport) {
    page.block("## What changes");
    let hops = report
        .route
        .iter()
        .filter(|hop| !hop.lines().is_empty())
        .map(|hop| {
            [
                format!("{} → {}", hop.from, hop.to),
                page.prose(hop.lines().join("; ")),
            ]
        });
    page.table(["Hop", "Changes"], hops.collect());
    let renames = report.renames.iter().map(|rename| {
        [
            page.code(&rename.key),
            page.code(&rename.new),
            page.prose(&rename.why),
        ]
    });
    page.table(["Name", "New name", "Why"], renames.collect());
    let files = report.files.iter().map(|file| [page.code(file.display())]);
    page.table(["File"], files.collect());
}

fn accepted(page: &mut Page, report: &RehearsalReport) {
    page.block("## Accepted");
    let mut items = Vec::new();
    for (id, row) in report.accepted_rows() {
        let facts = page.value(&words::facts(row).join(", "));
        let name = page.code(report.name_of(id, row));
        items.push(
            format!(
                "{}: {} {name} ({}) {facts}",
                row.risk, row.action, row.cause
            )
            .trim_end()
            .to_owned(),
        );
    }
    for obstacle in report
        .obstacles
        .iter()
        .filter(|one| report.accepted.covers_obstacle(one))
    {
        items.push(page.prose(&obstacle.message));
    }
    if items.is_empty() {
        page.say("Nothing was accepted.");
    }
    page.list(items);
}
