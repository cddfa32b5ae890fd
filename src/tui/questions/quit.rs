//! Whether to quit while Terraform runs.

use crate::tui::command::{AnswerKind, Command, Form, Question};
use crate::tui::stack::OpenStack;

pub struct QuitQuestion;

impl Question for QuitQuestion {
    fn form(&self, _typed: &str, stack: &OpenStack) -> Form {
        if stack.jobs.is_writing() {
            Form::dialog("Quit", "Quit once the commit has ended?")
        } else {
            Form::dialog("Quit", "Terraform is running. Stop it and quit?")
        }
    }

    fn answer_kind(&self) -> AnswerKind {
        AnswerKind::YesOrNo
    }

    fn answer(&self, _answer: &str, _stack: &OpenStack) -> Vec<Command> {
        vec![Command::Quit]
    }
}
