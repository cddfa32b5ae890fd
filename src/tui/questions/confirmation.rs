//! A request that is made only once the operator has typed a phrase.

use ratatui::style::Style;
use ratatui::text::Span;

use crate::migration::Undo;
use crate::plan::{counted, some_of};
use crate::report::Cleaner;
use crate::tui::command::{Command, Form, Question, require};
use crate::tui::stack::{OpenStack, StackRequest};
use crate::tui::widgets::text::Text;
use crate::tui::widgets::theme::{ACCENT, BOLD};

const MOST_NAMED: usize = 6;

pub struct Confirmation {
    pub title: &'static str,
    /// What will happen. It is drawn as it is, so outside text in it must have been cleaned.
    pub consequence: String,
    pub phrase: String,
    pub border: Style,
    pub request: StackRequest,
}

impl Confirmation {
    pub fn undo(undo: &Undo, cleaner: &Cleaner) -> Self {
        // In an estate, the last commit may have been of other deployments than those on the screen.
        let listed = undo.states.iter().filter(|id| id.is_listed());
        let mut states = some_of(listed.map(ToString::to_string), MOST_NAMED);
        if !states.is_empty() {
            states = format!(": {}", cleaner.name(&states));
        }
        Self {
            title: "Undo",
            consequence: format!(
                "This restores {} and {} from before the {}{states}.\n{}",
                counted(undo.files.len(), "file"),
                counted(undo.states.len(), "state"),
                undo.operation,
                undo.caution().unwrap_or_default()
            ),
            phrase: "undo".into(),
            border: ACCENT,
            request: StackRequest::Undo,
        }
    }

    pub fn recover() -> Self {
        Self {
            title: "Interrupted commit",
            consequence: "This finishes it, or rolls it back if someone has written since.".into(),
            phrase: "finish".into(),
            border: ACCENT,
            request: StackRequest::Recover,
        }
    }
}

impl Question for Confirmation {
    fn form(&self, _typed: &str, stack: &OpenStack) -> Form {
        let mut text = Text::of(&self.consequence);
        text.line(vec![
            Span::raw("Type "),
            Span::styled(stack.cleaner.name(&self.phrase), BOLD),
            Span::raw(" to go on."),
        ]);
        Form::Dialog {
            title: self.title,
            text,
            border: self.border,
        }
    }

    fn check(&self, answer: &str, _stack: &OpenStack) -> Result<(), String> {
        require(
            answer.trim() == self.phrase,
            "That is not it. Type it exactly, or press esc.",
        )
    }

    fn answer(&self, _answer: &str, _stack: &OpenStack) -> Vec<Command> {
        vec![self.request.clone().into()]
    }
}
