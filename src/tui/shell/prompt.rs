//! A question, and the answer that is being typed.

use crossterm::event::Event;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Modifier;
use ratatui::text::{Line, Span};
use ratatui::widgets::Clear;
use tui_input::backend::crossterm::EventHandler;
use tui_input::{Input, InputRequest};
use unicode_truncate::UnicodeTruncateStr;
use unicode_width::UnicodeWidthStr;

use crate::report::Cleaner;
use crate::tui::command::{AnswerKind, Command, Form, Question};
use crate::tui::keymap::{Dialog, DialogIntent, Key, KeyHint, Motion};
use crate::tui::pages::Page;
use crate::tui::stack::{News, OpenStack};
use crate::tui::widgets::rows::{ListEntry, Rows};
use crate::tui::widgets::theme::{ACCENT, ALARM, BOLD, DIM};
use crate::tui::widgets::{fit, pane};

const MOST_CHOICES: usize = 8;

pub struct Prompt {
    question: Box<dyn Question>,
    input: Input,
    /// Why the answer so far will not do.
    objection: Option<String>,
    choices: Rows<String>,
}

/// What a key does to a prompt.
pub enum PromptResponse {
    Stay(Vec<Command>),
    Close(Vec<Command>),
}

impl Prompt {
    pub fn new(question: Box<dyn Question>, stack: &OpenStack) -> Self {
        let mut choices = Rows::default();
        let entry = |choice: &String| ListEntry::new(choice.clone(), choice);
        choices.replace(question.choices().iter().map(entry).collect::<Vec<_>>());
        let suggestion = question.suggestion();
        choices.set_filter(suggestion);
        let objection = if suggestion.is_empty() {
            None
        } else {
            question.check(suggestion, stack).err()
        };
        Self {
            input: suggestion.into(),
            objection,
            choices,
            question,
        }
    }

    fn takes(&self, kind: AnswerKind) -> bool {
        self.question.answer_kind() == kind
    }

    fn takes_one_key(&self) -> bool {
        matches!(self.question.answer_kind(), AnswerKind::YesOrNo(_))
    }

    /// Whether showing this key would give away part of a secret.
    pub fn conceals(&self, key: &Key, stack: &OpenStack) -> bool {
        let ends_answer = matches!(
            key.intent_in(Dialog::Prompt),
            Some(DialogIntent::Confirm | DialogIntent::Close)
        );
        let secret = self.question.secret_from(self.input.value(), stack);
        secret.is_some() && !ends_answer
    }

    /// Whether an enter that further keys follow at once ends a pasted line, and not the answer.
    pub fn takes_lines(&self) -> bool {
        self.takes(AnswerKind::Lines)
    }

    pub fn press(&mut self, key: &Key, event: &Event, stack: &OpenStack) -> PromptResponse {
        if self.takes_one_key() {
            return match key.intent_in(Dialog::YesOrNo) {
                Some(DialogIntent::Confirm) => self.confirm(stack),
                _ => PromptResponse::Close(Vec::new()),
            };
        }
        match key.intent_in(Dialog::Prompt) {
            Some(DialogIntent::Confirm) => self.confirm(stack),
            Some(DialogIntent::Close) => PromptResponse::Close(self.question.while_typing("")),
            Some(DialogIntent::Pick(motion)) => {
                self.choices.go(motion);
                PromptResponse::Stay(Vec::new())
            }
            Some(DialogIntent::Restore) if let Some(request) = self.question.restoring() => {
                PromptResponse::Close(vec![request.into()])
            }
            Some(DialogIntent::ClearAnswer) => {
                self.input.handle(InputRequest::DeleteLine);
                PromptResponse::Stay(self.edited(stack))
            }
            _ => {
                self.input.handle_event(event);
                PromptResponse::Stay(self.edited(stack))
            }
        }
    }

    pub fn paste(&mut self, text: &str, stack: &OpenStack) -> Vec<Command> {
        let text = text
            .trim_end_matches(['\r', '\n'])
            .replace("\r\n", "\n")
            .replace('\r', "\n");
        self.insert(&text, stack)
    }

    pub fn insert(&mut self, text: &str, stack: &OpenStack) -> Vec<Command> {
        for character in text.chars() {
            if !character.is_control() || self.takes(AnswerKind::Value) || self.takes_lines() {
                self.input.handle(InputRequest::InsertChar(character));
            }
        }
        self.edited(stack)
    }

    pub fn hear(&mut self, news: &News) {
        if let Some(objection) = self.question.objection_in(news, self.input.value()) {
            self.objection = Some(objection);
        }
    }

    fn edited(&mut self, stack: &OpenStack) -> Vec<Command> {
        let typed = self.input.value();
        self.choices.set_filter(typed);
        let is_typed = |choice: &String| choice.rsplit(' ').next() == Some(typed);
        if self.choices.shown().any(is_typed) {
            self.choices.go_to(is_typed);
        }
        self.objection = if self.takes(AnswerKind::Name) {
            self.question.check(typed, stack).err()
        } else {
            None
        };
        self.question.while_typing(typed)
    }

    fn confirm(&mut self, stack: &OpenStack) -> PromptResponse {
        let answer = match self.choices.selected() {
            Some(choice) => choice,
            None if self.takes(AnswerKind::Choice) => "",
            None => self.input.value(),
        };
        match self.question.check(answer, stack) {
            Ok(()) => PromptResponse::Close(self.question.answer(answer, stack)),
            Err(objection) => {
                self.objection = Some(objection);
                PromptResponse::Stay(Vec::new())
            }
        }
    }

    pub fn key_hints(&self) -> Vec<KeyHint> {
        let hint = |intent| KeyHint::in_dialog(Dialog::Prompt, intent);
        match self.question.answer_kind() {
            AnswerKind::YesOrNo(yes) => vec![
                KeyHint::in_dialog(Dialog::YesOrNo, DialogIntent::Confirm).labelled(yes),
                KeyHint::new("any other key", "stay"),
            ],
            AnswerKind::Choice => vec![
                hint(DialogIntent::Pick(Motion::Up)).and(hint(DialogIntent::Pick(Motion::Down))),
                hint(DialogIntent::Confirm).labelled("move"),
                hint(DialogIntent::Close),
            ],
            _ => {
                let mut hints = Vec::new();
                if !self.choices.is_empty() {
                    let [up, down] = [Motion::Up, Motion::Down].map(DialogIntent::Pick);
                    hints.push(hint(up).and(hint(down)));
                }
                hints.push(hint(DialogIntent::Confirm));
                if self.question.restoring().is_some() {
                    hints.push(hint(DialogIntent::Restore));
                }
                hints.extend([DialogIntent::ClearAnswer, DialogIntent::Close].map(hint));
                hints
            }
        }
    }

    pub fn draw(
        &mut self,
        page: &dyn Page,
        stack: &OpenStack,
        frame: &mut Frame,
        body: Rect,
        status_line: Rect,
    ) {
        let cleaner = &stack.cleaner;
        if let Some(remark) = self.remark(stack) {
            frame.render_widget(
                Span::styled(format!(" {}", remark.content), remark.style),
                status_line,
            );
        }
        match self.question.form(self.input.value(), stack) {
            Form::InRow => {
                if let Some(area) = page.field_in_row() {
                    self.draw_field(stack, frame, area);
                }
            }
            Form::InStatusLine => {
                let area = Rect {
                    width: status_line.width - 1,
                    ..status_line
                };
                self.draw_labelled_field(" /", stack, frame, area);
            }
            Form::Dialog {
                title,
                text,
                border,
            } => {
                let text_height = text.height(pane::dialog_text_width(body));
                let field_height = u16::from(!self.takes_one_key());
                let choices_height = self.choices.len().min(MOST_CHOICES) as u16;
                // A field has a blank line above it.
                let heights = [text_height, field_height, field_height, choices_height];
                let area = pane::dialog(body, heights.iter().sum::<u16>() + 2);
                frame.buffer_mut().set_style(body, DIM);
                frame.render_widget(Clear, area);
                let inside = pane::framed_in(frame, area, title, border);
                // The field stays, however long the text is.
                let mut parts = heights.map(Constraint::Length);
                parts[0] = Constraint::Fill(1);
                let [text_area, _, field_area, choices_area] =
                    Layout::vertical(parts).areas(inside);
                text.draw(frame, text_area, "…");
                if field_height > 0 {
                    self.draw_labelled_field("> ", stack, frame, field_area);
                }
                self.draw_choices(cleaner, frame, choices_area);
            }
        }
    }

    fn remark(&self, stack: &OpenStack) -> Option<Span<'static>> {
        match &self.objection {
            Some(objection) => Some(Span::styled(
                format!("✗ {}", stack.cleaner.name(objection)),
                ALARM,
            )),
            None => self.question.remark(self.input.value(), stack),
        }
    }

    fn draw_labelled_field(&self, label: &str, stack: &OpenStack, frame: &mut Frame, area: Rect) {
        let label = Span::styled(label, ACCENT);
        let [label_area, field_area] = Layout::horizontal([
            Constraint::Length(label.width() as u16),
            Constraint::Fill(1),
        ])
        .areas(area);
        frame.render_widget(label, label_area);
        self.draw_field(stack, frame, field_area);
    }

    fn draw_field(&self, stack: &OpenStack, frame: &mut Frame, area: Rect) {
        let room = usize::from(area.width).saturating_sub(1);
        let typed = self.input.value();
        let secret_from = self
            .question
            .secret_from(typed, stack)
            .unwrap_or(typed.len());
        let shown = |text: &str| {
            let (open, secret) = text.split_at(secret_from.min(text.len()));
            stack.cleaner.name(open) + &"•".repeat(secret.chars().count())
        };
        let before_cursor: String = typed.chars().take(self.input.cursor()).collect();
        let column = shown(&before_cursor).width();
        let cursor = column.min(room);
        let whole = shown(typed);
        let (text, _) = whole.unicode_truncate_start(whole.width().saturating_sub(column - cursor));
        frame.render_widget(Clear, area);
        frame.render_widget(
            Span::styled(text, BOLD.add_modifier(Modifier::UNDERLINED)),
            area,
        );
        frame.set_cursor_position((area.x + cursor as u16, area.y));
    }

    fn draw_choices(&mut self, cleaner: &Cleaner, frame: &mut Frame, area: Rect) {
        self.choices.fit(area.height.into());
        let names: Vec<String> = self
            .choices
            .window()
            .map(|name| cleaner.name(name))
            .collect();
        let lines = names
            .iter()
            .map(|name| Line::raw(fit::distinct(name, area.width.into(), &names)));
        pane::list(frame, area, lines, self.choices.extent());
    }
}
