//! Terraform's output while it runs, a pane for each plan.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;
use ratatui::widgets::Paragraph;

use crate::migration::{self, Refresh};
use crate::tui::activity::Lane;
use crate::tui::stack::OpenStack;
use crate::tui::widgets::text::draw_message;
use crate::tui::widgets::theme::DIM;
use crate::tui::widgets::{fit, pane};

const LEAST_HEIGHT: u16 = 6;

pub fn draw(stack: &OpenStack, frame: &mut Frame, area: Rect) {
    let mut lanes: Vec<&Lane> = stack.jobs.activity.lanes.iter().collect();
    let room = usize::from(area.height / LEAST_HEIGHT);
    if lanes.len() > room {
        lanes.sort_by_key(|lane| !lane.is_running);
        lanes.truncate(room);
    }
    lanes.sort_by_key(|lane| match &lane.step {
        migration::Step::Plan { kind, id, .. } => Some((id, *kind)),
        _ => None,
    });
    if lanes.is_empty() {
        let inside = pane::framed(frame, area, "Terraform");
        draw_message(frame, inside, "Getting ready…");
        return;
    }
    let areas = Layout::vertical(vec![Constraint::Fill(1); lanes.len()]).split(area);
    for (lane, area) in lanes.iter().zip(areas.iter()) {
        draw_lane(lane, stack, frame, *area);
    }
}

fn draw_lane(lane: &Lane, stack: &OpenStack, frame: &mut Frame, area: Rect) {
    let mut title = stack.cleaner.name(&lane.step.to_string());
    if let migration::Step::Plan { objects, .. } = lane.step
        && stack.options.refresh == Refresh::Live
    {
        title += &format!(" · {} of {objects} refreshed", lane.refreshed.min(objects));
    }
    let inside = pane::framed(frame, area, &title);
    let first_shown = lane.lines.len().saturating_sub(inside.height.into());
    let mut lines = Vec::new();
    for line in lane.lines.range(first_shown..) {
        let text = fit::cut_end(&stack.cleaner.line(line), inside.width.into());
        lines.push(Line::styled(text, DIM));
    }
    frame.render_widget(Paragraph::new(lines), inside);
}
