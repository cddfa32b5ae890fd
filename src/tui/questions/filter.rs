//! The filter of a page's rows, which applies as it is typed.

use crate::tui::command::{Command, Form, Question};
use crate::tui::stack::OpenStack;

pub struct FilterQuestion {
    pub current: String,
}

impl Question for FilterQuestion {
    fn form(&self, _typed: &str, _stack: &OpenStack) -> Form {
        Form::InStatusLine
    }

    fn suggestion(&self) -> &str {
        &self.current
    }

    fn while_typing(&self, typed: &str) -> Vec<Command> {
        vec![Command::SetFilter(typed.to_owned())]
    }

    fn answer(&self, _answer: &str, _stack: &OpenStack) -> Vec<Command> {
        Vec::new()
    }
}
