//! Every command that was run, without a frame and with shell continuations, so that a selection can be pasted.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::{Clear, Paragraph};
use unicode_width::UnicodeWidthChar;

use crate::migration::shell_words;
use crate::terraform::RunOutcome;
use crate::tui::activity::LoggedCommand;
use crate::tui::stack::OpenStack;
use crate::tui::widgets::rows::Scroll;
use crate::tui::widgets::theme::{ACCENT, BAD, DIM, PLAIN};

pub fn draw(stack: &OpenStack, scroll: &mut Scroll, frame: &mut Frame, area: Rect) {
    let heading = "# Every command so far. Folders in .tfuplift/scratch are copies, gone by now.";
    let mut lines = vec![Line::styled(heading, DIM)];
    for command in &stack.jobs.activity.commands {
        lines.extend([Line::raw(""), outcome_comment(command)]);
        let cd = shell_words(["cd", &command.folder.to_string_lossy()]);
        for (text, style) in [
            (stack.cleaner.name(&cd), DIM),
            (stack.cleaner.line(&command.line), PLAIN),
        ] {
            for line in continued(&text, area.width.into()) {
                lines.push(Line::styled(line, style));
            }
        }
    }
    frame.render_widget(Clear, area);
    let shown = scroll.fit(lines.len(), area.height.into());
    frame.render_widget(Paragraph::new(lines[shown].to_vec()), area);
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

/// Breaks a command with backslashes, closing and reopening any quote that a break falls into.
fn continued(command: &str, width: usize) -> Vec<String> {
    let mut lines = Vec::new();
    let mut line = String::new();
    let mut used = 0;
    let mut open_quote = None;
    let mut is_escaped = false;
    for character in command.chars() {
        if used + 4 >= width && !is_escaped {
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
