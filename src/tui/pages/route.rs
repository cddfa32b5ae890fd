//! The route from today's release to the target, which the Terraform and Commit pages both show.

use ratatui::text::Span;

use crate::migration::Hop;
use crate::tui::widgets::fit;
use crate::tui::widgets::text::Text;
use crate::tui::widgets::theme::BOLD;

const LABEL_WIDTH: usize = 13;
const INDENT: usize = 20;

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
