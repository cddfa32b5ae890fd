//! What covers a step: the keys, the commands, a row's details, an error.

use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Clear, Paragraph};
use unicode_width::UnicodeWidthChar;

use super::pane::{self, Text};
use super::theme::{ACCENT, ALARM, BAD, DIM, PLAIN};
use super::{findings, plan};
use crate::migration::shell_words;
use crate::terraform::Outcome;
use crate::tui::app::{App, Overlay};
use crate::tui::keymap::{BINDINGS, Page};
use crate::tui::rows::Scroll;

pub fn draw(app: &mut App, frame: &mut Frame, area: Rect) {
    let Some((overlay, mut scroll)) = app.overlay else {
        return;
    };
    let (title, text) = match overlay {
        Overlay::Help => (
            format!(
                "Keys in step {}, {}",
                app.page as usize + 1,
                app.page.title()
            ),
            help(app.page),
        ),
        Overlay::Details if app.page == Page::Plan => {
            let row = app
                .plans
                .as_ref()
                .and_then(|plans| plans.selected(app.plan_tab));
            (
                row.map(|(_, row)| {
                    format!(
                        "{} {}",
                        row.action,
                        app.cleaner.name(&row.subject.to_string())
                    )
                })
                .unwrap_or_default(),
                plan::details(app),
            )
        }
        Overlay::Details => ("Why".to_owned(), findings::details(app)),
        Overlay::Problem => {
            let mut text = Text::default();
            text.plain(
                app.problem
                    .as_ref()
                    .map(|problem| app.cleaner.lines(&problem.message))
                    .unwrap_or_default(),
            );
            ("That did not work".to_owned(), text)
        }
        Overlay::Commands => {
            commands(app, frame, area, &mut scroll);
            return app.overlay = Some((overlay, scroll));
        }
    };
    frame.buffer_mut().set_style(area, DIM);
    let (area, border) = match overlay {
        Overlay::Problem => (
            dialog(area, text.height(dialog(area, 0).width - 4) + 2),
            ALARM,
        ),
        _ => (area, ACCENT),
    };
    frame.render_widget(Clear, area);
    let inside = pane::framed_in(frame, area, &title, border);
    text.draw_scrolled(frame, inside, &mut scroll);
    app.overlay = Some((overlay, scroll));
}

pub fn dialog(area: Rect, height: u16) -> Rect {
    area.centered(
        Constraint::Length((area.width - 2).min(110)),
        Constraint::Length(height),
    )
}

fn help(page: Page) -> Text {
    let mut text = Text::default();
    let (own, general): (Vec<_>, Vec<_>) = BINDINGS
        .iter()
        .filter(|binding| binding.is_on(page))
        .partition(|binding| !binding.pages.is_empty());
    for (title, bindings) in [("Here", own), ("Anywhere", general)] {
        text.section(title);
        for binding in bindings {
            text.hanging(
                vec![
                    Span::styled(format!("{:13}", binding.keys.join(" ")), ACCENT),
                    Span::raw(binding.help),
                ],
                13,
            );
        }
    }
    text
}

/// Without a frame and with shell continuations, so that a selection can be pasted as it is.
fn commands(app: &App, frame: &mut Frame, area: Rect, scroll: &mut Scroll) {
    let width = usize::from(area.width);
    let mut lines = vec![Line::styled(
        "# Every command so far. Folders in .tfuplift/scratch are copies, gone by now.",
        DIM,
    )];
    for command in &app.activity.commands {
        let (end, style) = match command.end {
            Some((outcome, took)) => (
                format!("{outcome} after {:.2}s", took.as_secs_f64()),
                if outcome == Outcome::Exited(0) {
                    DIM
                } else {
                    BAD
                },
            ),
            None => ("running".to_owned(), ACCENT),
        };
        lines.extend([Line::raw(""), Line::styled(format!("# {end}"), style)]);
        let folder = shell_words(["cd", &command.folder.to_string_lossy()]);
        for (text, style) in [
            (app.cleaner.name(&folder), DIM),
            (app.cleaner.line(&command.line), PLAIN),
        ] {
            lines.extend(
                continued(&text, width)
                    .into_iter()
                    .map(|line| Line::styled(line, style)),
            );
        }
    }
    frame.render_widget(Clear, area);
    let shown = scroll.fit(lines.len(), area.height.into());
    frame.render_widget(Paragraph::new(lines[shown].to_vec()), area);
}

/// Breaks a command with backslashes, closing and reopening any quote that a break falls into.
fn continued(command: &str, width: usize) -> Vec<String> {
    let (mut lines, mut line, mut used) = (Vec::new(), String::new(), 0);
    let (mut quote, mut is_escaped) = (None::<char>, false);
    for character in command.chars() {
        if used + 4 >= width && !is_escaped {
            line.extend(quote.into_iter().chain(['\\']));
            lines.push(std::mem::replace(&mut line, quote.into_iter().collect()));
            used = line.len();
        }
        match (character, quote) {
            _ if is_escaped => is_escaped = false,
            ('\\', None | Some('"')) => is_escaped = true,
            ('\'' | '"', None) => quote = Some(character),
            (_, Some(open)) if character == open => quote = None,
            _ => {}
        }
        line.push(character);
        used += character.width().unwrap_or(0);
    }
    lines.push(line);
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_broken_command_means_the_same_to_a_shell() {
        let words = ["terraform", "plan", "-out=/a folder/it's $here", "a\"b\\c"];
        for width in 8..40 {
            let lines = continued(&shell_words(words), width);
            assert!(lines.iter().all(|line| line.len() <= width));
            assert_eq!(shlex::split(&lines.join("\n")).unwrap(), words);
        }
    }
}
