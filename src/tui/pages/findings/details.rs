//! Why a row is on the Findings page.

use ratatui::text::Span;

use crate::plan::counted;
use crate::propose::moves::Move;
use crate::propose::{Finding, Rename};
use crate::report::{Cleaner, findings, words};
use crate::syntax::Location;
use crate::tui::finding_list::{self, FindingRow};
use crate::tui::pages::move_text::MoveText;
use crate::tui::pages::page::NO_MATCH;
use crate::tui::stack::OpenStack;
use crate::tui::widgets::text::Text;
use crate::tui::widgets::theme::{ALARM, BOLD, CAUTION, DIM};

const MOST_REFERENCES: usize = 200;

pub fn of(row: Option<&FindingRow>, stack: &OpenStack) -> Text {
    match row {
        Some(FindingRow::Rename(rename)) => of_rename(rename, stack),
        Some(FindingRow::Move(listed)) => of_move(listed, &stack.cleaner),
        Some(FindingRow::Finding(finding)) => of_finding(finding, &stack.cleaner),
        Some(FindingRow::Heading(_)) | None => Text::of(NO_MATCH),
    }
}

fn of_rename(rename: &Rename, stack: &OpenStack) -> Text {
    let mut text = Text::default();
    if stack.kops_undoes_choice(rename) {
        let warning =
            "kOps will undo this name and plan a destroy. Press ctrl-r to restore kOps' name.";
        text.styled(warning, ALARM);
    }
    add_source(&mut text, &rename.location, &stack.cleaner);
    let new_name = stack.cleaner.name(&stack.new_name(rename));
    text.plain(format!(
        "{} It becomes {new_name}.",
        words::sentence(rename.why)
    ));
    if let Some(analysis) = &stack.analysis
        && let Some(noun) = finding_list::holds(analysis, rename)
    {
        text.styled(
            format!("The state moves with it, or this {noun} would be destroyed."),
            CAUTION,
        );
    }
    match rename.references.len() {
        0 => text.styled("Nothing refers to it.", DIM),
        count => text.styled(format!("{} will follow:", counted(count, "reference")), DIM),
    };
    for reference in rename.references.iter().take(MOST_REFERENCES) {
        add_source(&mut text, reference, &stack.cleaner);
    }
    text
}

fn of_move(listed: &Move, cleaner: &Cleaner) -> Text {
    let MoveText { old, new } = MoveText::of(&listed.moved, cleaner);
    let mut text = Text::default();
    text.styled(old, BOLD);
    match new {
        Some(new) => text.plain(format!("moves to {new}")),
        None => text.plain("is dropped"),
    };
    text.plain(format!("in the state alone, since {}.", listed.cause));
    for agreement in &listed.evidence {
        text.styled(format!("same {}", cleaner.line(agreement)), DIM);
    }
    text
}

fn of_finding(finding: &Finding, cleaner: &Cleaner) -> Text {
    let mut text = Text::default();
    add_source(&mut text, &finding.location, cleaner);
    text.styled(words::sentence(&cleaner.lines(&finding.message)), BOLD)
        .plain(cleaner.lines(&finding.remedy))
        .styled(
            format!(
                "{} The manual's list of rules has more, under \"{}\".",
                finding.rule.reason, finding.rule
            ),
            DIM,
        );
    text
}

fn add_source(text: &mut Text, location: &Location, cleaner: &Cleaner) {
    let place = Span::styled(format!("{}  ", findings::place(location, cleaner)), DIM);
    let excerpt = Span::raw(cleaner.line(location.excerpt().trim()));
    text.hanging(vec![place, excerpt], 2);
}
