//! Environment variables: `NAME=value`, pasted `export` lines, or a name and then its value.

use std::cell::RefCell;
use std::collections::HashMap;

use ratatui::text::Span;

use super::values::promise;
use super::variables::{self, Secrecy};
use crate::plan::counted;
use crate::secrets::MASK;
use crate::tui::assignments::{self, Assignment};
use crate::tui::command::{AnswerKind, Command, Form, Question};
use crate::tui::stack::{Input, OpenStack, Target};
use crate::tui::widgets::fit;
use crate::tui::widgets::text::Text;
use crate::tui::widgets::theme::{ACCENT, BOLD};

const TITLE: &str = "Environment";
const MOST_LISTED: usize = 8;
const MOST_VALUE_WIDTH: usize = 40;

#[derive(Default)]
pub struct EnvironmentQuestion {
    /// By the name of a Terraform variable.
    secrecy: RefCell<HashMap<String, Secrecy>>,
}

struct EnvironmentValue {
    name: String,
    is_secret: bool,
}

impl EnvironmentQuestion {
    fn is_secret(&self, name: &str, value: &str, stack: &OpenStack) -> bool {
        let is_secret_variable = |variable: &str| {
            let mut known = self.secrecy.borrow_mut();
            known
                .entry(variable.into())
                .or_default()
                .of(variable, stack)
        };
        Assignment::names_credentials(name)
            || Assignment::variable_of(name).is_some_and(is_secret_variable)
            || stack.secrets.is_secret_setting(name, value)
    }
}

impl Question for EnvironmentQuestion {
    fn form(&self, typed: &str, stack: &OpenStack) -> Form {
        let mut text = Text::of(
            "Type NAME=value, or paste lines such as export AWS_SESSION_TOKEN=\"…\".\n\
             An empty value unsets it. Nothing is saved.",
        );
        if stack.options.estate.is_some() {
            text.plain("It holds for every deployment whose entry does not set it.");
        }
        let pasted = assignments::parse(typed).unwrap_or_default();
        if pasted.len() > 1 {
            text.gap();
            for Assignment { name, value } in pasted.iter().take(MOST_LISTED) {
                let value = if value.is_empty() {
                    "(unset)".to_owned()
                } else if self.is_secret(name, value, stack) {
                    MASK.to_owned()
                } else {
                    fit::cut_end(&stack.cleaner.line(value), MOST_VALUE_WIDTH)
                };
                text.line(vec![
                    Span::styled(name.clone(), BOLD),
                    format!(" {value}").into(),
                ]);
            }
            if pasted.len() > MOST_LISTED {
                text.plain(format!("{} in all", counted(pasted.len(), "variable")));
            }
        }
        Form::Dialog {
            title: TITLE,
            text,
            border: ACCENT,
        }
    }

    fn answer_kind(&self) -> AnswerKind {
        AnswerKind::Lines
    }

    fn secret_from(&self, typed: &str, stack: &OpenStack) -> Option<usize> {
        // A secret may be pasted without its name.
        let first_name = typed.split('=').next().unwrap_or_default();
        if first_name
            .split_whitespace()
            .any(assignments::may_be_secret)
        {
            return Some(0);
        }
        typed.match_indices('=').find_map(|(at, _)| {
            let name = typed[..at].split_whitespace().next_back()?;
            let value = typed[at + 1..].lines().next().unwrap_or_default();
            self.is_secret(name, value, stack).then_some(at + 1)
        })
    }

    fn check(&self, answer: &str, stack: &OpenStack) -> Result<(), String> {
        if let Some(name) = name_alone(answer) {
            assignments::check_name(name)?;
            return check_use(name, stack);
        }
        for assignment in assignments::parse(answer)? {
            check_use(&assignment.name, stack)?;
        }
        Ok(())
    }

    fn answer(&self, answer: &str, stack: &OpenStack) -> Vec<Command> {
        if let Some(name) = name_alone(answer) {
            return vec![Command::ask(EnvironmentValue {
                name: name.to_owned(),
                is_secret: self.is_secret(name, "", stack),
            })];
        }
        let assignments = assignments::parse(answer).unwrap_or_default();
        vec![Input::Environment(assignments).into()]
    }
}

impl Question for EnvironmentValue {
    fn form(&self, typed: &str, stack: &OpenStack) -> Form {
        let promise = promise(self.secret_from(typed, stack));
        Form::dialog(TITLE, format!("The value of {}. {promise}", self.name))
    }

    fn answer_kind(&self) -> AnswerKind {
        AnswerKind::Value
    }

    fn secret_from(&self, typed: &str, stack: &OpenStack) -> Option<usize> {
        (self.is_secret || stack.secrets.is_secret_setting(&self.name, typed)).then_some(0)
    }

    fn answer(&self, answer: &str, _stack: &OpenStack) -> Vec<Command> {
        let assignment = Assignment {
            name: self.name.clone(),
            value: answer.to_owned(),
        };
        vec![Input::Environment(vec![assignment]).into()]
    }
}

fn name_alone(answer: &str) -> Option<&str> {
    Some(answer.trim())
        .filter(|name| assignments::is_name(name) && !assignments::may_be_secret(name))
}

/// Refuses what would be ignored, or would hold for Terraform and not for Terragrunt's settings.
fn check_use(name: &str, stack: &OpenStack) -> Result<(), String> {
    let variable = Assignment::variable_of(name);
    for unit in stack.options.listed().flat_map(|entry| &entry.unit) {
        let quoted = format!("\"{name}\"");
        if unit
            .read_files
            .iter()
            .any(|file| file.text.contains(&quoted))
        {
            return Err(format!(
                "Terragrunt's settings read {name}. Set it before you start."
            ));
        }
        if variable.is_some() {
            return Err("For a Terragrunt unit, set a variable with v.".into());
        }
    }
    match variable {
        Some(variable) if stack.analysis.is_some() => {
            variables::check_declared(variable, &variables::declared(&Target::Open, stack))
        }
        _ => Ok(()),
    }
}
