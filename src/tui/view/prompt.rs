//! A question and the answer being typed.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Modifier, Style};
use ratatui::text::{Line, Span};
use ratatui::widgets::Clear;

use super::pane::{self, Text};
use super::theme::{ACCENT, ALARM, BOLD, DIM, GOOD};
use super::{fit, overlay};
use crate::tui::app::{App, Prompt, Question};

const MOST_CHOICES: usize = 8;

pub fn draw(app: &mut App, frame: &mut Frame, body: Rect, status: Rect) {
    let Some(prompt) = &mut app.prompt else {
        return;
    };
    let choices = prompt.choices.len().min(MOST_CHOICES);
    prompt.choices.fit(choices);
    let Some(prompt) = &app.prompt else { return };
    frame.render_widget(Clear, status);
    let remark = match &prompt.objection {
        Some(objection) => Span::styled(format!(" ✗ {}", app.cleaner.name(objection)), ALARM),
        None if against_kops(app, prompt) => Span::styled(
            " ! kOps will generate another name, and its next plan would destroy this.",
            ALARM,
        ),
        None if matches!(prompt.question, Question::Name(_)) => {
            Span::styled(" ✓ This name is valid and free.", GOOD)
        }
        None => Span::raw(""),
    };
    frame.render_widget(remark, status);
    let Some((title, text)) = wording(app, prompt) else {
        if matches!(prompt.question, Question::Filter) {
            frame.render_widget(Span::styled(" /", ACCENT), status);
            field(
                app,
                prompt,
                frame,
                Rect {
                    x: status.x + 2,
                    width: status.width - 3,
                    ..status
                },
            );
        }
        return;
    };
    frame.buffer_mut().set_style(body, DIM);
    let has_field = !matches!(prompt.question, Question::Quit);
    let height = text.height(overlay::dialog(body, 0).width - 4);
    let area = overlay::dialog(body, height + 2 * u16::from(has_field) + choices as u16 + 2);
    frame.render_widget(Clear, area);
    let inside = pane::framed_in(
        frame,
        area,
        title,
        if matches!(prompt.question, Question::GiveUp(..)) {
            ALARM
        } else {
            ACCENT
        },
    );
    let heights = [
        height,
        u16::from(has_field),
        u16::from(has_field),
        choices as u16,
    ];
    let [text_area, _, field_area, choices_area] =
        Layout::vertical(heights.map(Constraint::Length)).areas(inside);
    text.draw(frame, text_area, "…");
    if has_field {
        frame.render_widget(Span::styled("> ", ACCENT), field_area);
        field(
            app,
            prompt,
            frame,
            Rect {
                x: field_area.x + 2,
                width: field_area.width - 2,
                ..field_area
            },
        );
    }
    let names: Vec<String> = prompt
        .choices
        .window()
        .map(|(name, _)| app.cleaner.name(name))
        .collect();
    let rows = names
        .iter()
        .zip(prompt.choices.window())
        .map(|(name, (_, at))| {
            (
                Line::raw(fit::distinct(name, inside.width.into(), &names)),
                at,
            )
        });
    pane::list(frame, choices_area, rows.collect(), prompt.choices.extent());
}

fn against_kops(app: &App, prompt: &Prompt) -> bool {
    let (typed, Some(analysis)) = (prompt.input.value(), &app.analysis) else {
        return false;
    };
    let differs = |rename, name: &str| {
        analysis
            .kops_name(rename)
            .is_some_and(|generated| generated != name)
    };
    match &prompt.question {
        Question::Name(rename) => differs(rename, typed),
        Question::Prefix => app
            .renames_to_prefix()
            .first()
            .is_some_and(|rename| differs(rename, &format!("{typed}{}", rename.old))),
        _ => false,
    }
}

pub fn field(app: &App, prompt: &Prompt, frame: &mut Frame, area: Rect) {
    let room = usize::from(area.width) - 1;
    let (text, cursor) = if prompt.question.is_secret() {
        (
            "•".repeat(prompt.input.value().chars().count().min(room)),
            prompt.input.cursor().min(room),
        )
    } else {
        let hidden = prompt.input.visual_scroll(room);
        (
            app.cleaner
                .name(prompt.input.value())
                .chars()
                .skip(hidden)
                .collect(),
            prompt.input.visual_cursor().saturating_sub(hidden),
        )
    };
    frame.render_widget(Clear, area);
    frame.render_widget(
        Span::styled(
            text,
            Style::new().add_modifier(Modifier::BOLD | Modifier::UNDERLINED),
        ),
        area,
    );
    frame.set_cursor_position((area.x + cursor as u16, area.y));
}

/// The title and text of a question that has a dialog.
fn wording(app: &App, prompt: &Prompt) -> Option<(&'static str, Text)> {
    let name = |name: &str| app.cleaner.name(name);
    let (title, body) = match &prompt.question {
        Question::Filter | Question::Name(_) => return None,
        Question::Prefix => {
            let renames = app.renames_to_prefix();
            let example = renames.first().map(|first| {
                name(&format!(
                    "{} becomes {}{}",
                    first.old,
                    prompt.input.value(),
                    first.old
                ))
            });
            (
                "Prefix",
                format!(
                    "Put this before {}.\n{}",
                    crate::plan::counted(renames.len(), "old name"),
                    example.unwrap_or_default()
                ),
            )
        }
        Question::ProviderSource(provider) => (
            "Provider source",
            format!(
                "Where is {} published? Write NAMESPACE/TYPE.",
                name(provider)
            ),
        ),
        Question::Install => (
            "Install",
            "Such as 0.11.14, 0.12, 1.15, tofu or aws@2.70.0.".to_owned(),
        ),
        Question::Pair { from, .. } => (
            "Move",
            format!(
                "Which of these is {} under a new name? Type to filter.",
                name(from)
            ),
        ),
        Question::GiveUp(..) => (
            "Data at risk",
            "The next apply will erase what this holds.".to_owned(),
        ),
        Question::Waive(_) => {
            let obstacle = app
                .acceptable_obstacle()
                .map(|obstacle| app.cleaner.line(&obstacle.message))
                .unwrap_or_default();
            (
                "Go on regardless",
                format!("{obstacle}\nThis accepts every obstacle of its kind."),
            )
        }
        Question::VariableName => ("Variable", "Which variable do you want to set?".to_owned()),
        Question::Variables(names) => (
            "Variable",
            format!(
                "The plan needs a value for var.{}. It is neither shown nor saved.",
                name(names.first()?)
            ),
        ),
        Question::BackendName => (
            "Backend",
            "Which setting of the backend do you want to give?".to_owned(),
        ),
        Question::BackendValue(setting) => (
            "Backend",
            format!(
                "The value of {}. It is neither shown nor saved.",
                name(setting)
            ),
        ),
        Question::Runbook => (
            "Runbook",
            "Write it to this file in the stack's folder.".to_owned(),
        ),
        Question::Commit => {
            let record = &app.plans.as_ref()?.record;
            let states = record
                .deployments
                .iter()
                .filter(|workspace| workspace.is_pushed)
                .count();
            let (files, states) = (
                crate::plan::counted(record.files.len(), "file"),
                crate::plan::counted(states, "state"),
            );
            (
                "Commit",
                format!("This writes {files} and {states}, and changes no infrastructure."),
            )
        }
        Question::Undo => {
            let undo = app.undoable.as_ref()?;
            let (files, states) = (
                crate::plan::counted(undo.files.len(), "file"),
                crate::plan::counted(undo.states.len(), "state"),
            );
            (
                "Undo",
                format!(
                    "This restores {files} and {states} from before the {}.\n{}",
                    undo.operation,
                    undo.caution().unwrap_or_default()
                ),
            )
        }
        Question::Recover => (
            "Interrupted commit",
            "This finishes it, or rolls it back if someone has written since.".to_owned(),
        ),
        Question::Quit
            if app
                .running
                .as_ref()
                .is_some_and(|running| running.kind.writes()) =>
        {
            ("Quit", "Quit once the commit has ended?".to_owned())
        }
        Question::Quit => ("Quit", "Terraform is running. Stop it and quit?".to_owned()),
    };
    let mut text = Text::default();
    text.plain(body);
    if let Some(phrase) = prompt.question.phrase() {
        text.line(vec![
            Span::raw("Type "),
            Span::styled(name(&phrase), BOLD),
            Span::raw(" to go on."),
        ]);
    }
    Some((title, text))
}
