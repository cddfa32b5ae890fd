//! The commands that were run or are to be run, without a frame and with shell continuations, so that a selection can be pasted.

use std::path::Path;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::{Clear, Paragraph};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::scratch::{Scratch, without_scratch};
use crate::terraform::RunOutcome;
use crate::tui::activity::LoggedCommand;
use crate::tui::stack::OpenStack;
use crate::tui::widgets::rows::Scroll;
use crate::tui::widgets::theme::{ACCENT, BAD, DIM};

pub fn draw(stack: &OpenStack, scroll: &mut Scroll, frame: &mut Frame, area: Rect) {
    let heading = "# Every command so far. The options that only serve a copy are left out.";
    let mut lines = vec![Line::styled(heading, DIM)];
    for command in &stack.jobs.activity.commands {
        let mut comment = outcome_comment(command);
        let place = match Scratch::around(&command.folder) {
            Some(Scratch {
                original: Some(original),
                ..
            }) => {
                format!(", on a copy of {}", folder_name(&original, stack))
            }
            Some(scratch) => format!(
                ", in a temporary folder for {}",
                folder_name(&scratch.stack, stack)
            ),
            None => format!(", in {}", folder_name(&command.folder, stack)),
        };
        comment.push_span(place);
        lines.extend([Line::raw(""), comment]);
        let text = stack
            .cleaner
            .line(&without_scratch(&command.line, &command.folder));
        lines.extend(
            continued(&text, area.width.into())
                .into_iter()
                .map(Line::raw),
        );
    }
    draw_lines(&lines, scroll, frame, area);
}

pub fn draw_to_copy(commands: &[String], scroll: &mut Scroll, frame: &mut Frame, area: Rect) {
    let heading = "# Select a command with the mouse. tfuplift runs none of these.";
    let mut lines = vec![Line::styled(heading, DIM)];
    for command in commands {
        // A backslash would not continue a comment.
        let (command, comment) = match command.rsplit_once(" # ") {
            Some((command, comment)) => (command.trim_end(), Some(comment)),
            None => (command.as_str(), None),
        };
        lines.push(Line::raw(""));
        lines.extend(comment.map(|comment| Line::styled(format!("# {comment}"), DIM)));
        if command.starts_with('#') {
            lines.push(Line::styled(command.to_owned(), DIM));
        } else {
            lines.extend(
                continued(command, area.width.into())
                    .into_iter()
                    .map(Line::raw),
            );
        }
    }
    draw_lines(&lines, scroll, frame, area);
}

fn draw_lines(lines: &[Line], scroll: &mut Scroll, frame: &mut Frame, area: Rect) {
    frame.render_widget(Clear, area);
    let shown = scroll.fit(lines.len(), area.height.into());
    frame.render_widget(Paragraph::new(lines[shown].to_vec()), area);
}

fn folder_name(folder: &Path, stack: &OpenStack) -> String {
    match stack.cleaner.path(folder) {
        home if home.is_empty() || home == "." => stack
            .cleaner
            .name(&folder.file_name().unwrap_or_default().to_string_lossy()),
        other => other,
    }
}

fn outcome_comment(command: &LoggedCommand) -> Line<'static> {
    let Some((outcome, took)) = command.end else {
        return Line::styled("# running", ACCENT);
    };
    let style = if outcome == RunOutcome::Exited(0) {
        DIM
    } else {
        BAD
    };
    Line::styled(
        format!("# {outcome} after {:.2}s", took.as_secs_f64()),
        style,
    )
}

/// Breaks a command with backslashes: between words where it can, and else closing and reopening any quote.
fn continued(command: &str, width: usize) -> Vec<String> {
    let mut lines = Vec::new();
    let mut line = String::new();
    let mut used = 0;
    let mut open_quote = None;
    let mut is_escaped = false;
    for (at, character) in command.char_indices() {
        let starts_word = line.ends_with(' ') && open_quote.is_none();
        let word = command[at..].split(' ').next().unwrap_or_default().width();
        let fits_next_line = starts_word && used + word + 4 >= width && word + 4 < width;
        if (used + 4 >= width || fits_next_line) && !is_escaped {
            let quote = open_quote.map(String::from).unwrap_or_default();
            lines.push(format!("{line}{quote}\\"));
            used = quote.len();
            line = quote;
        }
        match (character, open_quote) {
            _ if is_escaped => is_escaped = false,
            ('\\', None | Some('"')) => is_escaped = true,
            ('\'' | '"', None) => open_quote = Some(character),
            (_, Some(quote)) if character == quote => open_quote = None,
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
    use crate::migration::shell_words;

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
