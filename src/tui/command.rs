//! How pages and questions ask the shell for things.

use ratatui::style::Style;
use ratatui::text::Span;

use super::keymap::{Motion, PageId};
use super::stack::{Input, News, OpenStack, Refusal, SourceLine, StackRequest};
use super::widgets::text::Text;
use super::widgets::theme::ACCENT;
use crate::migration::DeploymentId;

pub enum Command {
    Request(StackRequest),
    /// Reads the stack again, plans, and shows the Plan page.
    PlanAgain,
    Ask(Box<dyn Question>),
    /// Asks unless the operator is in the middle of another answer.
    AskUnlessBusy(Box<dyn Question>),
    /// Shows a sentence in the status line, until the next key.
    Tell(String),
    Open(OverlayKind),
    TurnTo(PageId),
    /// Leaves the dashboard for the six steps of these deployments, at this step.
    OpenPart(Vec<DeploymentId>, PageId),
    BackToDashboard,
    /// Moves in the overlay if one is open, and else on the page.
    Move(Motion),
    SetFilter(String),
    Edit(SourceLine),
    Quit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OverlayKind {
    Help,
    CommandLog,
    CommandsToCopy,
    Details,
    Problem,
}

/// The answer to an intent: what it would do, or why it is refused now.
///
/// The footer only looks at whether there is an action. A key runs it. So the two cannot disagree.
pub type Offer<'a> = Result<Action<'a>, Refusal>;

pub type Action<'a> = Box<dyn FnOnce() -> Vec<Command> + 'a>;

/// Offers an intent. Anything that is costly belongs inside `action`, since offers are made for every frame.
pub fn offered<'a>(action: impl FnOnce() -> Vec<Command> + 'a) -> Offer<'a> {
    Ok(Box::new(action))
}

pub fn offer_command<'a>(command: impl Into<Command>) -> Offer<'a> {
    let command = command.into();
    offered(|| vec![command])
}

impl Command {
    pub fn ask(question: impl Question + 'static) -> Self {
        Self::Ask(Box::new(question))
    }
}

impl From<StackRequest> for Command {
    fn from(request: StackRequest) -> Self {
        Self::Request(request)
    }
}

impl From<Input> for Command {
    fn from(input: Input) -> Self {
        Self::Request(StackRequest::Give(input))
    }
}

/// Something that the operator answers in the prompt.
pub trait Question {
    fn form(&self, typed: &str, stack: &OpenStack) -> Form;

    /// What an answer that has passed [`Question::check`] leads to.
    fn answer(&self, answer: &str, stack: &OpenStack) -> Vec<Command>;

    fn answer_kind(&self) -> AnswerKind {
        AnswerKind::Text
    }

    /// What the field holds at first.
    fn suggestion(&self) -> &str {
        ""
    }

    /// The candidates, for an answer of the kind [`AnswerKind::Choice`] or [`AnswerKind::Suggested`].
    fn choices(&self) -> Vec<String> {
        Vec::new()
    }

    /// The byte from which the answer is a secret, and is shown as dots.
    fn secret_from(&self, _typed: &str, _stack: &OpenStack) -> Option<usize> {
        None
    }

    /// What brings back tfuplift's own proposal, if the answer replaces one.
    fn restoring(&self) -> Option<StackRequest> {
        None
    }

    /// The error says why an answer will not do. This runs on the UI's thread, and must not touch any file.
    fn check(&self, _answer: &str, _stack: &OpenStack) -> Result<(), String> {
        Ok(())
    }

    /// The objection that a worker has found, if this news is one.
    fn objection_in(&self, _news: &News, _typed: &str) -> Option<String> {
        None
    }

    /// For the status line, while there is no objection.
    fn remark(&self, _typed: &str, _stack: &OpenStack) -> Option<Span<'static>> {
        None
    }

    /// What happens after each key. Backing out counts as having typed nothing.
    fn while_typing(&self, _typed: &str) -> Vec<Command> {
        Vec::new()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AnswerKind {
    /// Checked when it is given.
    Text,
    /// Checked after each key.
    Name,
    /// A pasted one may have several lines.
    Value,
    /// The same, even where the terminal sends a paste as keys.
    Lines,
    /// One of the choices, or what is typed if no choice has that.
    Suggested,
    /// One of the choices. What is typed filters them.
    Choice,
    /// A single key. The footer has this word for a yes.
    YesOrNo(&'static str),
}

/// Where and how a question is drawn.
pub enum Form {
    Dialog {
        title: &'static str,
        text: Text,
        border: Style,
    },
    /// Only the field, in the row under the page's cursor.
    InRow,
    /// Only the field, in the status line.
    InStatusLine,
}

impl Form {
    pub fn dialog(title: &'static str, text: impl Into<String>) -> Self {
        Self::Dialog {
            title,
            text: Text::of(text),
            border: ACCENT,
        }
    }
}

/// For [`Question::check`].
pub fn require(holds: bool, objection: &str) -> Result<(), String> {
    if holds {
        Ok(())
    } else {
        Err(objection.to_owned())
    }
}
