//! Step 5: what will be written, and afterwards what to do next.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::pane::{self, Text};
use super::terraform;
use super::theme::{self, ALARM, BOLD, CAUTION, GOOD};
use crate::migration::{RehearsalReport, Status};
use crate::report::words;
use crate::tui::app::App;

/// Longer lists are in the runbook.
const MOST_LISTED: usize = 30;

pub fn draw(app: &mut App, frame: &mut Frame, area: Rect) {
    let inside = pane::framed(frame, area, "Commit");
    let text = match (&app.committed, &app.plans) {
        (Some(record), _) => after(app, record),
        (None, Some(plans)) => before(app, &plans.record),
        (None, None) => {
            let mut text = Text::default();
            text.line("")
                .plain("Only what was rehearsed can be committed. Press p to plan on a copy.");
            if let Some(undo) = &app.undoable {
                text.gap().plain(format!(
                    "Press z to undo the {} of {}.",
                    undo.operation,
                    undo.at.strftime("%F %T UTC")
                ));
            }
            text
        }
    };
    text.draw_scrolled(frame, inside, &mut app.commit_scroll);
}

fn before(app: &App, record: &RehearsalReport) -> Text {
    let mut text = Text::default();
    let badge = if app.staleness().is_some() {
        theme::badge("stale", CAUTION)
    } else {
        theme::verdict(record.verdict())
    };
    text.line(vec![
        badge,
        Span::styled(format!(" {}", words::versions(record)), BOLD),
    ]);
    let obstacles = record.open_obstacles().map(|obstacle| {
        app.cleaner
            .line(&format!("{} {}", obstacle.message, obstacle.remedy))
    });
    let change = |row: &crate::plan::Row| {
        format!(
            "{} {} ({})",
            row.action,
            app.cleaner.name(&row.subject.to_string()),
            row.risk.to_string().to_lowercase()
        )
    };
    let failures = record.failures().map(|trouble| {
        app.cleaner
            .line(trouble.to_string().lines().next().unwrap_or_default())
    });
    section(
        &mut text,
        "Blocking the commit",
        failures
            .chain(obstacles)
            .chain(record.blockers().into_iter().map(change)),
    );
    section(
        &mut text,
        "You accepted; the next apply will do it",
        record.accepted_rows().into_iter().map(change),
    );
    if record.status == Status::NothingToDo {
        text.gap().plain(format!(
            "Nothing to write: the files and the state are ready for {}.",
            record.target
        ));
        return text;
    }
    let states = record
        .deployments
        .iter()
        .filter(|workspace| workspace.is_pushed)
        .map(|workspace| {
            let (place, backend) = (
                app.cleaner.name(&workspace.id.to_string()),
                app.cleaner.name(&workspace.backend.to_string()),
            );
            format!(
                "the state of {place}, in the {backend} backend: {}",
                crate::plan::counted(workspace.moves.len(), "move")
            )
        });
    let files = record.files.iter().map(|file| app.cleaner.path(file));
    section(
        &mut text,
        "Will be written, after a backup to .tfuplift/",
        states.chain(files),
    );
    section(
        &mut text,
        "Before you commit",
        record
            .cautions
            .iter()
            .map(|caution| app.cleaner.name(&caution.to_string())),
    );
    if record.route.len() > 1 {
        terraform::route(text.section("Route"), &record.route);
    }
    text
}

fn after(app: &App, record: &RehearsalReport) -> Text {
    let mut text = Text::default();
    let moves: usize = record
        .deployments
        .iter()
        .map(|workspace| workspace.moves.len())
        .sum();
    let summary = format!(
        " {} written, {} made; every object has its id.",
        crate::plan::counted(record.files.len(), "file"),
        crate::plan::counted(moves, "move")
    );
    text.line(vec![
        theme::badge("committed", BOLD.patch(GOOD)),
        Span::styled(summary, BOLD),
    ]);
    if record.is_blocked() {
        text.gap().styled(
            "Do not apply: the plan in the real folder differs from the rehearsal. Step 4 shows it.",
            ALARM,
        );
    }
    text.section("Next steps");
    for (number, step) in (1..).zip(&record.next_steps) {
        text.bullet(&format!("{number}."), app.cleaner.name(&step.to_string()));
    }
    text
}

fn section(text: &mut Text, title: &str, mut items: impl Iterator<Item = String>) {
    for (index, item) in items.by_ref().take(MOST_LISTED).enumerate() {
        if index == 0 {
            text.section(title);
        }
        text.bullet("•", item);
    }
    if items.next().is_some() {
        text.bullet("•", "and more; the runbook lists them all");
    }
}
