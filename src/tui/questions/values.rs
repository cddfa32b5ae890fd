//! Variables and backend settings: first the name, then a value that may be a secret.

use super::variables::{self, Secrecy};
use crate::secrets::is_secret_name;
use crate::syntax::is_identifier;
use crate::tui::command::{AnswerKind, Command, Form, Question, require};
use crate::tui::stack::{Input, OpenStack, Target};

const NAME_ALONE: &str = "Type the name alone. The next question asks for the value.";

pub struct VariableName {
    target: Target,
    declared: Vec<String>,
}

pub struct VariableValue {
    target: Target,
    name: String,
    secrecy: Secrecy,
    /// The variables that are asked for after this one.
    later: Vec<String>,
}

pub struct BackendSetting;

struct BackendValue {
    setting: String,
}

impl VariableName {
    pub fn new(target: Target, stack: &OpenStack) -> Self {
        Self {
            declared: variables::declared(&target, stack),
            target,
        }
    }
}

impl Question for VariableName {
    fn form(&self, _typed: &str, stack: &OpenStack) -> Form {
        let whose = self.target.words(stack);
        Form::dialog(
            "Variable",
            format!("Which variable do you want to set{whose}?"),
        )
    }

    fn answer_kind(&self) -> AnswerKind {
        AnswerKind::Suggested
    }

    fn choices(&self) -> Vec<String> {
        self.declared.clone()
    }

    fn secret_from(&self, typed: &str, _stack: &OpenStack) -> Option<usize> {
        start_of_value(typed)
    }

    fn check(&self, answer: &str, _stack: &OpenStack) -> Result<(), String> {
        require(start_of_value(answer).is_none(), NAME_ALONE)?;
        variables::check_declared(answer, &self.declared)
    }

    fn answer(&self, answer: &str, _stack: &OpenStack) -> Vec<Command> {
        vec![Command::ask(VariableValue {
            target: self.target.clone(),
            name: answer.to_owned(),
            secrecy: Secrecy::default(),
            later: Vec::new(),
        })]
    }
}

impl VariableValue {
    /// Asks for each in turn, and then plans. `None` if there are no names.
    pub fn for_each_of(names: &[String]) -> Option<Self> {
        let (name, later) = names.split_first()?;
        Some(Self {
            target: Target::Open,
            name: name.clone(),
            secrecy: Secrecy::default(),
            later: later.to_vec(),
        })
    }
}

impl Question for VariableValue {
    fn form(&self, typed: &str, stack: &OpenStack) -> Form {
        let name = stack.cleaner.name(&self.name);
        let promise = promise(self.secret_from(typed, stack));
        Form::dialog(
            "Variable",
            format!(
                "The plan needs a value for var.{name}. {promise}\nFor a file of variables, press esc and then V."
            ),
        )
    }

    fn answer_kind(&self) -> AnswerKind {
        AnswerKind::Value
    }

    fn secret_from(&self, typed: &str, stack: &OpenStack) -> Option<usize> {
        let is_secret = self.secrecy.of(&self.name, stack)
            || stack.secrets.is_secret_setting(&self.name, typed);
        is_secret.then_some(0)
    }

    fn answer(&self, answer: &str, _stack: &OpenStack) -> Vec<Command> {
        let set = Input::Variable {
            target: self.target.clone(),
            name: self.name.clone(),
            value: answer.to_owned(),
        };
        let mut commands = vec![set.into()];
        if let Some(next) = Self::for_each_of(&self.later) {
            commands.push(Command::ask(next));
        } else if matches!(self.target, Target::Open) {
            commands.push(Command::PlanAgain);
        }
        commands
    }
}

impl Question for BackendSetting {
    fn form(&self, _typed: &str, _stack: &OpenStack) -> Form {
        Form::dialog(
            "Backend",
            "Which setting of the backend do you want to give?",
        )
    }

    fn secret_from(&self, typed: &str, _stack: &OpenStack) -> Option<usize> {
        start_of_value(typed)
    }

    fn check(&self, answer: &str, _stack: &OpenStack) -> Result<(), String> {
        require(start_of_value(answer).is_none(), NAME_ALONE)?;
        require(is_identifier(answer), "That is not a name.")
    }

    fn answer(&self, answer: &str, _stack: &OpenStack) -> Vec<Command> {
        let setting = answer.to_owned();
        vec![Command::ask(BackendValue { setting })]
    }
}

impl Question for BackendValue {
    fn form(&self, typed: &str, stack: &OpenStack) -> Form {
        let setting = stack.cleaner.name(&self.setting);
        let promise = promise(self.secret_from(typed, stack));
        Form::dialog("Backend", format!("The value of {setting}. {promise}"))
    }

    fn answer_kind(&self) -> AnswerKind {
        AnswerKind::Value
    }

    fn secret_from(&self, typed: &str, stack: &OpenStack) -> Option<usize> {
        // The name of these does not tell, and their shape does only once the secret has been typed.
        let is_secret = matches!(&*self.setting, "conn_str" | "key_material")
            || is_secret_name(&self.setting)
            || stack.secrets.is_secret_setting(&self.setting, typed);
        is_secret.then_some(0)
    }

    fn answer(&self, answer: &str, _stack: &OpenStack) -> Vec<Command> {
        let set = Input::Backend {
            setting: self.setting.clone(),
            value: answer.to_owned(),
        };
        vec![set.into()]
    }
}

/// Where a value, which may be a secret, starts in what should be only a name.
fn start_of_value(typed: &str) -> Option<usize> {
    typed.find(['=', ':', ' ']).map(|at| at + 1)
}

pub(super) fn promise(secret_from: Option<usize>) -> &'static str {
    match secret_from {
        Some(_) => "It is neither shown nor saved.",
        None => "It holds until you quit.",
    }
}
