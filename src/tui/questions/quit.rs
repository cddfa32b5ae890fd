//! Whether to quit, or to go back to the dashboard, while Terraform runs.

use crate::tui::command::{AnswerKind, Command, Form, Question};
use crate::tui::stack::OpenStack;

pub struct QuitQuestion;

pub struct BackQuestion;

impl Question for QuitQuestion {
    fn form(&self, _typed: &str, stack: &OpenStack) -> Form {
        if stack.jobs.is_writing() {
            Form::dialog("Quit", "Quit once the commit has ended?")
        } else {
            Form::dialog("Quit", "Terraform is running. Stop it and quit?")
        }
    }

    fn answer_kind(&self) -> AnswerKind {
        AnswerKind::YesOrNo("quit")
    }

    fn answer(&self, _answer: &str, _stack: &OpenStack) -> Vec<Command> {
        vec![Command::Quit]
    }
}

impl Question for BackQuestion {
    fn form(&self, _typed: &str, _stack: &OpenStack) -> Form {
        Form::dialog("Dashboard", "Terraform is running. Stop it and go back?")
    }

    fn answer_kind(&self) -> AnswerKind {
        AnswerKind::YesOrNo("go back")
    }

    fn answer(&self, _answer: &str, _stack: &OpenStack) -> Vec<Command> {
        vec![Command::BackToDashboard]
    }
}
