//! Why a change is planned, attribute by attribute.

use ratatui::text::Span;

use super::kept::Kept;
use crate::migration::PairingHint;
use crate::plan::{Action, AttributeChange, ChangeCause, Row, Shown, counted};
use crate::report::diff::{self, Mark};
use crate::report::{Cleaner, words};
use crate::tui::pages::move_text::MoveText;
use crate::tui::pages::page::Details;
use crate::tui::stack::OpenStack;
use crate::tui::widgets::text::Text;
use crate::tui::widgets::theme::{ALARM, BAD, BOLD, CAUTION, DIM, GOOD, PLAIN};
use crate::tui::widgets::{self, fit};

const LONGEST_VALUE: usize = 2000;
const SHORT_VALUE: usize = 30;

/// How much of the screen the details have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Room {
    /// A diff has only its changed lines, and a destroyed object's attributes run on.
    FewLines,
    Ample,
}

pub fn of(change: &Row, hint: Option<&PairingHint>, room: Room, cleaner: &Cleaner) -> Details {
    let mut text = Text::of(cleaner.line(&change.why));
    if let Some(hint) = hint {
        let likeness = cleaner.name(&words::hint(hint));
        text.styled(format!("{likeness} Press m to keep it."), CAUTION);
    }
    let attributes = match hint {
        Some(hint) if !hint.differ.is_empty() => &hint.differ,
        _ => change.distinguishing_attributes(),
    };
    let (forcing, others): (Vec<_>, Vec<_>) = attributes
        .iter()
        .partition(|attribute| attribute.forces_replacement);
    let (early, late) = match room {
        Room::FewLines => ([forcing, others].concat(), Vec::new()),
        Room::Ample => (forcing, others),
    };
    for attribute in early {
        add_attribute(&mut text, attribute, room, cleaner);
    }
    text.styled(cleaner.line(&facts(change)), DIM);
    for attribute in late {
        add_attribute(&mut text, attribute, room, cleaner);
    }
    if let Some(hint) = hint {
        for agreement in &hint.agree {
            text.styled(format!("same {}", cleaner.line(agreement)), DIM);
        }
    }
    if change.action == Action::Destroy && !change.attributes.is_empty() {
        add_all_destroyed(&mut text, &change.attributes, room, cleaner);
    }
    let subject = cleaner.name(&change.subject.to_string());
    Details {
        title: format!("{} {subject}", change.action),
        text,
    }
}

pub fn of_kept(kept: &Kept, cleaner: &Cleaner) -> Details {
    let (resource, address) = (&kept.resource, cleaner.name(&kept.address.to_string()));
    let mut text = Text::of(format!(
        "This plan does not destroy the {}.",
        resource.holds
    ));
    let mut add = |label: &str, value: String| {
        text.hanging(
            vec![Span::styled(format!("{label}: "), DIM), value.into()],
            4,
        );
    };
    let id = |id: &Option<String>| cleaner.line(id.as_deref().unwrap_or("none"));
    if resource.id == resource.new_id {
        add("id, before and after", id(&resource.id));
    } else {
        add("id before", id(&resource.id));
        add("id after", id(&resource.new_id));
    }
    if resource.address != kept.address {
        add("moved from", cleaner.name(&resource.address.to_string()));
    }
    add("address", address.clone());
    Details {
        title: format!("keep {address}"),
        text,
    }
}

/// The first `most` moves that go with the migrated plan. `None` if there is none.
pub fn of_moves(stack: &OpenStack, most: usize) -> Option<Details> {
    let deployments = stack.plans.as_ref()?.report.deployments.iter();
    let moves = deployments.flat_map(|deployment| &deployment.moves);
    let mut text = Text::default();
    for listed in moves.clone().take(most) {
        let moved = MoveText::of(&listed.moved, &stack.cleaner);
        let to = Span::styled(moved.short_destination().to_owned(), GOOD);
        text.hanging(vec![moved.old.into(), Span::styled(" → ", DIM), to], 2);
    }
    let count = moves.count();
    (count > 0).then(|| Details {
        title: format!("The migration's {} in the state", counted(count, "move")),
        text,
    })
}

fn facts(change: &Row) -> String {
    let known = [&change.holds, &change.id, &change.size];
    let mut facts: Vec<String> = known.into_iter().flatten().cloned().collect();
    if change.deposed {
        facts.push(words::DEPOSED.into());
    }
    facts.push(match change.cause {
        ChangeCause::AlreadyPlanned => "also planned without the migration".into(),
        ChangeCause::Regenerated => "caused by regenerated files".into(),
        ChangeCause::Migration => "caused by the migration".into(),
        ChangeCause::RehearsalFolder => "caused by planning in another folder".into(),
        cause => cause.to_string(),
    });
    facts.join(" · ")
}

fn value(shown: &Shown, cleaner: &Cleaner) -> String {
    fit::cut_end(&cleaner.line(&shown.to_string()), LONGEST_VALUE)
}

fn add_attribute(text: &mut Text, attribute: &AttributeChange, room: Room, cleaner: &Cleaner) {
    let lines = diff::of_attribute(attribute, cleaner);
    let name_style = if attribute.forces_replacement {
        BOLD
    } else {
        PLAIN
    };
    let name = format!("{}: ", cleaner.name(&attribute.path));
    let mut spans = vec![Span::styled(name, name_style)];
    let sides = [&attribute.before, &attribute.after];
    let [before, after] = sides.map(|shown| match (shown, &lines) {
        (Shown::Text(_), Some(_)) => "(the lines below)".to_owned(),
        _ => value(shown, cleaner),
    });
    if lines.is_some() && before == after {
        spans.push(Span::styled("these lines change", DIM));
    } else {
        spans.extend([
            Span::styled(before, BAD),
            " → ".into(),
            Span::styled(after, GOOD),
        ]);
    }
    if attribute.forces_replacement {
        spans.push(Span::styled("  forces replacement", ALARM));
    }
    text.hanging(spans, 4);
    if attribute.is_hashed_user_data() {
        let advice = format!("  {} Press e to open it.", words::HASHED_USER_DATA);
        text.hanging(Span::styled(advice, CAUTION), 2);
    }
    let mut lines = lines.unwrap_or_default();
    if room == Room::FewLines {
        lines.retain(|line| matches!(line.mark, Mark::Removed | Mark::Added));
    }
    add_lines(text, &lines);
}

fn add_all_destroyed(
    text: &mut Text,
    attributes: &[AttributeChange],
    room: Room,
    cleaner: &Cleaner,
) {
    let title = Span::styled("What is destroyed:", ALARM);
    if room == Room::Ample {
        text.line(title);
        for attribute in attributes {
            add_destroyed(text, attribute, cleaner);
        }
        return;
    }
    let short = |attribute: &AttributeChange| {
        let value = fit::cut_end(&value(&attribute.before, cleaner), SHORT_VALUE);
        format!(" {}: {value}", cleaner.name(&attribute.path))
    };
    let all = Vec::from_iter(attributes.iter().map(short));
    text.hanging(vec![title, all.join(",").into()], 2);
}

fn add_destroyed(text: &mut Text, attribute: &AttributeChange, cleaner: &Cleaner) {
    let name = format!("  {}: ", cleaner.name(&attribute.path));
    match diff::of_attribute(attribute, cleaner) {
        Some(lines) => add_lines(text.line(name), &lines),
        None => {
            text.hanging(name + &value(&attribute.before, cleaner), 4);
        }
    }
}

fn add_lines(text: &mut Text, lines: &[diff::DiffLine]) {
    // The numbers say where the first part starts.
    for line in lines.iter().skip_while(|line| line.mark == Mark::Hunk) {
        let shown = widgets::diff::line(line, line.number);
        text.hanging(shown, widgets::diff::GUTTER + 2);
    }
}
