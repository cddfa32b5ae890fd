//! Why a change is planned, attribute by attribute.

use ratatui::text::Span;

use crate::migration::PairingHint;
use crate::plan::{AttributeChange, Row, Shown};
use crate::report::{Cleaner, words};
use crate::tui::pages::page::Details;
use crate::tui::widgets::fit;
use crate::tui::widgets::text::Text;
use crate::tui::widgets::theme::{ALARM, BAD, BOLD, CAUTION, DIM, GOOD, PLAIN};

const LONGEST_VALUE: usize = 2000;

pub fn of(change: &Row, hint: Option<&PairingHint>, cleaner: &Cleaner) -> Details {
    let mut text = Text::of(cleaner.line(&change.why));
    if let Some(hint) = hint {
        let likeness = cleaner.name(&words::hint(hint));
        text.styled(format!("{likeness} Press m to keep it."), CAUTION);
    }
    let attributes = match hint {
        Some(hint) if !hint.differ.is_empty() => &hint.differ,
        _ => &change.attributes,
    };
    let (forcing, others): (Vec<_>, Vec<_>) = attributes
        .iter()
        .partition(|attribute| attribute.forces_replacement);
    for attribute in forcing {
        add_attribute(&mut text, attribute, cleaner);
    }
    text.styled(cleaner.line(&facts(change)), DIM);
    for attribute in others {
        add_attribute(&mut text, attribute, cleaner);
    }
    if let Some(hint) = hint {
        for agreement in &hint.agree {
            text.styled(format!("same {}", cleaner.line(agreement)), DIM);
        }
    }
    let subject = cleaner.name(&change.subject.to_string());
    Details {
        title: format!("{} {subject}", change.action),
        text,
    }
}

fn facts(change: &Row) -> String {
    let known = [&change.holds, &change.id, &change.size];
    let mut facts: Vec<String> = known.into_iter().flatten().cloned().collect();
    if change.deposed {
        facts.push("deposed".into());
    }
    facts.push(format!("from: {}", change.cause));
    facts.join(" · ")
}

fn add_attribute(text: &mut Text, attribute: &AttributeChange, cleaner: &Cleaner) {
    let value = |shown: &Shown| fit::cut_end(&cleaner.line(&shown.to_string()), LONGEST_VALUE);
    let name_style = if attribute.forces_replacement {
        BOLD
    } else {
        PLAIN
    };
    let mut spans = vec![
        Span::styled(format!("{}: ", cleaner.name(&attribute.path)), name_style),
        Span::styled(value(&attribute.before), BAD),
        Span::raw(" → "),
        Span::styled(value(&attribute.after), GOOD),
    ];
    if attribute.forces_replacement {
        spans.push(Span::styled("  forces replacement", ALARM));
    }
    text.hanging(spans, 4);
}
