//! The route from today's release to the target, which the Terraform and Commit pages both show.

use std::collections::BTreeMap;

use ratatui::text::Span;

use crate::migration::{Analysis, Hop};
use crate::plan::counted;
use crate::propose::{Resolution, Rule};
use crate::tui::widgets::fit;
use crate::tui::widgets::text::Text;
use crate::tui::widgets::theme::BOLD;

const LABEL_WIDTH: usize = 13;
const INDENT: usize = LABEL_WIDTH + 2;

pub fn add_route(text: &mut Text, hops: &[Hop]) {
    for hop in hops {
        let mut changes = hop.lines();
        if changes.is_empty() {
            changes.push("nothing changes".into());
        }
        let mut label = format!("{} → {}", hop.from, hop.to);
        for change in changes {
            let column = Span::styled(fit::padded(&label, LABEL_WIDTH), BOLD);
            text.hanging(vec![column, Span::raw(change)], INDENT);
            // Only the first line of a hop is labelled.
            label.clear();
        }
    }
}

/// The reason for each kind of automatic change, by the release that needs it. `None` if there is none.
pub fn why_files_change(analysis: &Analysis) -> Option<Text> {
    let mut counts: BTreeMap<_, (&Rule, usize)> = BTreeMap::new();
    for finding in &analysis.proposal.findings {
        if finding.fix == Resolution::Automatic {
            let rule = finding.rule;
            counts.entry((rule.since, rule.name)).or_insert((rule, 0)).1 += 1;
        }
    }
    let mut text = Text::default();
    for (rule, count) in counts.values() {
        let places = fit::padded(&counted(*count, "place"), LABEL_WIDTH);
        let line = vec![Span::styled(places, BOLD), Span::raw(rule.reason)];
        text.gap().hanging(line, LABEL_WIDTH);
    }
    (!counts.is_empty()).then_some(text)
}
