//! A request that is made only once the operator has typed a phrase.

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use crate::migration::{Obstacle, ObstacleName, Undo};
use crate::plan::{counted, some_of};
use crate::tui::command::{Command, Form, Question, require};
use crate::tui::site_text;
use crate::tui::stack::{OpenStack, StackRequest};
use crate::tui::widgets::text::Text;
use crate::tui::widgets::theme::{ACCENT, ALARM, BOLD};

const MOST_NAMED: usize = 6;

pub struct Confirmation {
    pub title: &'static str,
    /// What will happen. It is drawn as it is, so outside text in it must have been cleaned.
    pub consequence: String,
    pub phrase: String,
    pub border: Style,
    pub request: StackRequest,
}

/// A confirmation with lines below its consequence.
pub struct Detailed {
    confirmation: Confirmation,
    details: Vec<Line<'static>>,
}

impl Confirmation {
    pub fn with_details(self, details: Vec<Line<'static>>) -> Detailed {
        Detailed {
            confirmation: self,
            details,
        }
    }

    pub fn undo(undo: &Undo, stack: &OpenStack) -> Detailed {
        // In an estate, the last commit may have been of other deployments than those on the screen.
        let listed = undo.states.iter().filter(|id| id.is_listed());
        let mut states = some_of(listed.map(ToString::to_string), MOST_NAMED);
        if !states.is_empty() {
            states = format!(": {}", stack.cleaner.name(&states));
        }
        let sites = undo
            .states
            .iter()
            .filter_map(|id| Some((id, stack.site(id)?)));
        let sites: Vec<_> = sites.filter(|(_, site)| !site.place.is_empty()).collect();
        let confirmation = Self {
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
            request: StackRequest::Undo(Vec::new()),
        };
        confirmation.with_details(site_text::lines(&sites, &stack.cleaner))
    }

    pub fn undo_despite(name: &ObstacleName, obstacle: &Obstacle, stack: &OpenStack) -> Self {
        let mut accepted = stack.accepted_for_undo.clone();
        accepted.push(name.clone());
        Self {
            title: "Undo regardless",
            consequence: format!(
                "{}\n{}\nHere, typing the name does what --allow does.",
                stack.cleaner.line(&obstacle.message),
                stack.cleaner.line(&obstacle.remedy)
            ),
            phrase: name.to_string(),
            border: ALARM,
            request: StackRequest::Undo(accepted),
        }
    }

    fn form_with(&self, details: &[Line<'static>], stack: &OpenStack) -> Form {
        let mut text = Text::of(&self.consequence);
        if !details.is_empty() {
            text.gap();
            for line in details {
                text.hanging(line.clone(), 2);
            }
            text.gap();
        }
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

    pub fn recover(stack: &OpenStack) -> Detailed {
        let sites = stack.records.interrupted.iter();
        let sites = sites.filter(|(_, site)| !site.place.is_empty());
        let sites = Vec::from_iter(sites.map(|(id, site)| (id, site.clone())));
        let confirmation = Self {
            title: "Interrupted commit",
            consequence: "This finishes it, or rolls it back if someone has written since.".into(),
            phrase: "finish".into(),
            border: ACCENT,
            request: StackRequest::Recover,
        };
        confirmation.with_details(site_text::lines(&sites, &stack.cleaner))
    }
}

impl Question for Confirmation {
    fn form(&self, _typed: &str, stack: &OpenStack) -> Form {
        self.form_with(&[], stack)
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

impl Question for Detailed {
    fn form(&self, _typed: &str, stack: &OpenStack) -> Form {
        self.confirmation.form_with(&self.details, stack)
    }

    /// The phrase shows here too, in case the details have pushed it out of the dialog.
    fn remark(&self, _typed: &str, _stack: &OpenStack) -> Option<Span<'static>> {
        Some(
            format!(
                "Nothing is written before you type {}.",
                self.confirmation.phrase
            )
            .into(),
        )
    }

    fn check(&self, answer: &str, stack: &OpenStack) -> Result<(), String> {
        self.confirmation.check(answer, stack)
    }

    fn answer(&self, answer: &str, stack: &OpenStack) -> Vec<Command> {
        self.confirmation.answer(answer, stack)
    }
}
