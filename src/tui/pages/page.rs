//! What the shell needs of a page.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use crate::tui::command::{Command, Offer};
use crate::tui::keymap::{Intent, Motion};
use crate::tui::stack::{News, OpenStack, SourceLine, Target};
use crate::tui::widgets::text::Text;

/// What the details say when the filter leaves no row.
pub const NO_MATCH: &str = "No row has this text. Press esc to clear the filter.";

/// What a page says in place of its content while a commit is interrupted.
pub const UNSETTLED: &str = "Nothing is read or planned until the interrupted commit is finished.";

pub trait Page {
    /// What an intent would do now, or why it is refused. Intents that mean the same on every page never get here.
    fn offer<'a>(&'a mut self, intent: Intent, stack: &'a OpenStack) -> Offer<'a>;

    fn go(&mut self, motion: Motion);

    /// Brings the page up to date with the stack, whether or not it is shown.
    fn hear(&mut self, news: &News, stack: &OpenStack) -> Vec<Command>;

    /// What to do next, for the status line.
    fn guidance(&self, stack: &OpenStack) -> Span<'static>;

    fn draw(&mut self, stack: &OpenStack, frame: &mut Frame, area: Rect);

    /// What a page that is no step shows in place of the steps.
    fn heading(&self) -> Line<'static> {
        Line::default()
    }

    /// Called after [`Page::hear`], on the page that is shown.
    fn hear_while_shown(&self, _news: &News, _stack: &OpenStack) -> Vec<Command> {
        Vec::new()
    }

    /// Called when the operator turns to the page.
    fn enter(&mut self, _stack: &OpenStack) -> Vec<Command> {
        Vec::new()
    }

    /// Whether to leave an intent out of the footer although it is offered.
    fn omits_from_footer(&self, _intent: Intent) -> bool {
        false
    }

    /// Everything about the selected row.
    fn details(&self, _stack: &OpenStack) -> Details {
        Details::default()
    }

    fn filter(&self) -> &str {
        ""
    }

    fn set_filter(&mut self, _filter: &str) {}

    /// Whether its guidance still holds once the stack is migrated.
    fn guides_after_commit(&self) -> bool {
        false
    }

    /// Those that it shows for the operator to run. They are cleaned.
    fn commands(&self, _stack: &OpenStack) -> Vec<String> {
        Vec::new()
    }

    /// Whom a variable that is typed here is for.
    fn target(&self) -> Option<Target> {
        Some(Target::Open)
    }

    fn place_to_edit(&self, _stack: &OpenStack) -> Option<SourceLine> {
        None
    }

    /// Where the last frame left room to type in the selected row.
    fn field_in_row(&self) -> Option<Rect> {
        None
    }
}

#[derive(Default)]
pub struct Details {
    pub title: String,
    pub text: Text,
}
