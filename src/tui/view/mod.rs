//! Draws the app. All outside text passes through its `Cleaner` here.

mod activity;
mod changes;
mod chrome;
mod commit;
mod findings;
mod fit;
mod overlay;
mod pane;
mod plan;
mod prompt;
mod terraform;
mod theme;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout};
use ratatui::style::Color;
use ratatui::widgets::{Paragraph, Wrap};

use super::app::App;
use super::keymap::Page;

const SMALLEST: (u16, u16) = (80, 24);

pub fn draw(app: &mut App, frame: &mut Frame) {
    let area = frame.area();
    if area.width < SMALLEST.0 || area.height < SMALLEST.1 {
        let text = format!(
            "tfuplift needs a terminal of {}x{}; this one is {}x{}. Enlarge it, or press q to quit.",
            SMALLEST.0, SMALLEST.1, area.width, area.height
        );
        app.is_hidden = true;
        return frame.render_widget(Paragraph::new(text).wrap(Wrap { trim: true }), area);
    }
    app.is_hidden = false;
    let line = Constraint::Length(1);
    let [header, steps, body, status, footer] =
        Layout::vertical([line, line, Constraint::Fill(1), line, line]).areas(area);
    match app.page {
        Page::Findings => findings::draw(app, frame, body),
        Page::Changes => changes::draw(app, frame, body),
        Page::Terraform => terraform::draw(app, frame, body),
        Page::Plan => plan::draw(app, frame, body),
        Page::Commit => commit::draw(app, frame, body),
    }
    chrome::header(app, frame, header);
    chrome::steps(app, frame, steps);
    chrome::status(app, frame, status);
    chrome::footer(app, frame, footer);
    overlay::draw(app, frame, body);
    prompt::draw(app, frame, body, status);
    if !app.has_colour {
        frame
            .buffer_mut()
            .content
            .iter_mut()
            .for_each(|cell| (cell.fg, cell.bg) = (Color::Reset, Color::Reset));
    }
}
