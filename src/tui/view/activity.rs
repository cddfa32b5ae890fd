//! Terraform's output while it runs, a pane for each plan.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;
use ratatui::widgets::Paragraph;

use super::theme::DIM;
use super::{fit, pane};
use crate::migration::{Refresh, Step};
use crate::tui::activity::Lane;
use crate::tui::app::App;

const LEAST_HEIGHT: u16 = 6;

pub fn draw(app: &App, frame: &mut Frame, area: Rect) {
    let mut lanes: Vec<&Lane> = app.activity.lanes.iter().collect();
    let room = usize::from(area.height / LEAST_HEIGHT);
    if lanes.len() > room {
        lanes.sort_by_key(|lane| !lane.is_running);
        lanes.truncate(room);
    }
    lanes.sort_by_key(|lane| {
        if let Step::Plan { kind, id, .. } = &lane.step {
            Some((id, *kind))
        } else {
            None
        }
    });
    if lanes.is_empty() {
        let inside = pane::framed(frame, area, "Terraform");
        return pane::message(frame, inside, "Getting ready…");
    }
    for (lane, area) in lanes.iter().zip(
        Layout::vertical(vec![Constraint::Fill(1); lanes.len()])
            .split(area)
            .iter(),
    ) {
        let count = match &lane.step {
            Step::Plan { objects, .. } if app.options.refresh == Refresh::Live => {
                format!(" · {} of {objects} refreshed", lane.refreshed.min(*objects))
            }
            _ => String::new(),
        };
        let inside = pane::framed(
            frame,
            *area,
            &format!("{}{count}", app.cleaner.name(&lane.step.to_string())),
        );
        let last = lane
            .lines
            .iter()
            .skip(lane.lines.len().saturating_sub(inside.height.into()));
        let lines = last.map(|line| {
            Line::styled(
                fit::cut_end(&app.cleaner.line(line), inside.width.into()),
                DIM,
            )
        });
        frame.render_widget(Paragraph::new(lines.collect::<Vec<_>>()), inside);
    }
}
