//! Where to write the runbook. Whether the name is free is for a worker to find out.

use crate::tui::command::{Command, Form, Offer, Question, offered, require};
use crate::tui::stack::{News, OpenStack, Refusal, StackRequest};

const USUAL_NAME: &str = "RUNBOOK.md";
const NAME_IS_TAKEN: &str = "That file exists and is no runbook. Choose another name.";

pub struct RunbookQuestion {
    pub name: String,
}

impl RunbookQuestion {
    pub fn offer(stack: &OpenStack) -> Offer<'_> {
        if stack.is_stale() && !stack.is_migrated()
            || stack.plans.is_none() && stack.standing_commit().is_none()
        {
            return Err(stack
                .commit_blocker()
                .map_or(Refusal::Silent, Refusal::Because));
        }
        offered(|| {
            vec![
                Command::ask(Self {
                    name: USUAL_NAME.into(),
                }),
                StackRequest::CheckRunbookName(USUAL_NAME.into()).into(),
            ]
        })
    }
}

impl Question for RunbookQuestion {
    fn form(&self, _typed: &str, stack: &OpenStack) -> Form {
        let folder = match stack.options.estate {
            Some(_) => "the repository's root folder",
            None => "the stack's folder",
        };
        Form::dialog("Runbook", format!("Write it to this file in {folder}."))
    }

    fn suggestion(&self) -> &str {
        &self.name
    }

    fn check(&self, answer: &str, _stack: &OpenStack) -> Result<(), String> {
        require(!answer.is_empty(), NAME_IS_TAKEN)
    }

    fn objection_in(&self, news: &News, typed: &str) -> Option<String> {
        match news {
            News::RunbookNameTaken(name) if name == typed => Some(NAME_IS_TAKEN.into()),
            _ => None,
        }
    }

    fn answer(&self, answer: &str, _stack: &OpenStack) -> Vec<Command> {
        vec![StackRequest::WriteRunbook(answer.to_owned()).into()]
    }
}
