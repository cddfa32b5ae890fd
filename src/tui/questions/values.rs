//! Variables and backend settings: first the name, then a value that may be a secret.

use crate::syntax::is_identifier;
use crate::tui::command::{AnswerKind, Command, Form, Question, require};
use crate::tui::stack::{OpenStack, StackRequest};

pub enum NameOfValue {
    Variable,
    BackendSetting,
}

pub struct VariableValue {
    name: String,
    /// The variables that are asked for after this one.
    later: Vec<String>,
}

struct BackendValue {
    setting: String,
}

impl Question for NameOfValue {
    fn form(&self, _typed: &str, _stack: &OpenStack) -> Form {
        match self {
            Self::Variable => Form::dialog("Variable", "Which variable do you want to set?"),
            Self::BackendSetting => Form::dialog(
                "Backend",
                "Which setting of the backend do you want to give?",
            ),
        }
    }

    fn check(&self, answer: &str, _stack: &OpenStack) -> Result<(), String> {
        // The underscore lets a name begin with a digit, as it may in 0.11.
        let is_name = !answer.is_empty() && is_identifier(&format!("_{answer}"));
        require(is_name, "That is not a name.")
    }

    fn answer(&self, answer: &str, _stack: &OpenStack) -> Vec<Command> {
        let name = answer.to_owned();
        vec![match self {
            Self::Variable => Command::ask(VariableValue {
                name,
                later: Vec::new(),
            }),
            Self::BackendSetting => Command::ask(BackendValue { setting: name }),
        }]
    }
}

impl VariableValue {
    /// Asks for each in turn, and then plans. `None` if there are no names.
    pub fn for_each_of(names: &[String]) -> Option<Self> {
        let (name, later) = names.split_first()?;
        Some(Self {
            name: name.clone(),
            later: later.to_vec(),
        })
    }
}

impl Question for VariableValue {
    fn form(&self, _typed: &str, stack: &OpenStack) -> Form {
        let name = stack.cleaner.name(&self.name);
        Form::dialog(
            "Variable",
            format!("The plan needs a value for var.{name}. It is neither shown nor saved."),
        )
    }

    fn answer_kind(&self) -> AnswerKind {
        AnswerKind::Secret
    }

    fn answer(&self, answer: &str, _stack: &OpenStack) -> Vec<Command> {
        let set = StackRequest::SetVariable {
            name: self.name.clone(),
            value: answer.to_owned(),
        };
        let next = Self::for_each_of(&self.later).map_or(Command::PlanAgain, Command::ask);
        vec![set.into(), next]
    }
}

impl Question for BackendValue {
    fn form(&self, _typed: &str, stack: &OpenStack) -> Form {
        let setting = stack.cleaner.name(&self.setting);
        Form::dialog(
            "Backend",
            format!("The value of {setting}. It is neither shown nor saved."),
        )
    }

    fn answer_kind(&self) -> AnswerKind {
        AnswerKind::Secret
    }

    fn answer(&self, answer: &str, _stack: &OpenStack) -> Vec<Command> {
        let set = StackRequest::SetBackend {
            setting: self.setting.clone(),
            value: answer.to_owned(),
        };
        vec![set.into()]
    }
}
