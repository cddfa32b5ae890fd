//! The questions of the Findings page: a name, a prefix, a provider's source.

use ratatui::text::Span;

use crate::plan::counted;
use crate::propose::{self, Rename};
use crate::tui::command::{AnswerKind, Command, Form, Question, require};
use crate::tui::stack::{OpenStack, StackRequest};
use crate::tui::widgets::theme::{ALARM, GOOD};

/// Collisions among more are left to the proposal, which reports them as findings.
const MOST_PREFIXED_NAMES_CHECKED: usize = 50;

pub struct NewName {
    rename: Rename,
    current: String,
}

pub struct Prefix {
    pub renames: Vec<Rename>,
}

pub struct ProviderSource {
    pub provider: String,
}

impl NewName {
    pub fn of(rename: &Rename, stack: &OpenStack) -> Self {
        Self {
            rename: rename.clone(),
            current: stack.new_name(rename),
        }
    }
}

impl Question for NewName {
    fn form(&self, _typed: &str, _stack: &OpenStack) -> Form {
        Form::InRow
    }

    fn answer_kind(&self) -> AnswerKind {
        AnswerKind::Name
    }

    fn suggestion(&self) -> &str {
        &self.current
    }

    fn check(&self, answer: &str, stack: &OpenStack) -> Result<(), String> {
        check_name(&self.rename, answer, stack)
    }

    fn remark(&self, typed: &str, stack: &OpenStack) -> Option<Span<'static>> {
        let approval = Span::styled("✓ This name is valid and free.", GOOD);
        let warning =
            "! kOps will undo this name and plan a destroy. ctrl-r restores the proposal.";
        if stack.kops_undoes(&self.rename, typed) {
            return Some(Span::styled(warning, ALARM));
        }
        Some(approval)
    }

    fn restoring(&self) -> Option<StackRequest> {
        Some(StackRequest::RestoreName(self.rename.key.as_str().into()))
    }

    fn answer(&self, answer: &str, stack: &OpenStack) -> Vec<Command> {
        // Confirming the proposed name is no decision, and leaves the plans current.
        if let Some(analysis) = &stack.analysis
            && analysis.options.decisions == stack.options.decisions
            && self.rename.new == answer
        {
            return Vec::new();
        }
        vec![StackRequest::Rename(self.rename.key.as_str().into(), answer.into()).into()]
    }
}

impl Question for Prefix {
    fn form(&self, typed: &str, stack: &OpenStack) -> Form {
        let mut text = format!(
            "Put this before {}.\n",
            counted(self.renames.len(), "old name")
        );
        if let Some(first) = self.renames.first() {
            let example = format!("{} becomes {}", first.old, prefixed(first, typed));
            text += &stack.cleaner.name(&example);
        }
        Form::dialog("Prefix", text)
    }

    fn answer_kind(&self) -> AnswerKind {
        AnswerKind::Name
    }

    fn check(&self, answer: &str, stack: &OpenStack) -> Result<(), String> {
        for rename in self.renames.iter().take(MOST_PREFIXED_NAMES_CHECKED) {
            check_name(rename, &prefixed(rename, answer), stack)?;
        }
        Ok(())
    }

    fn remark(&self, typed: &str, stack: &OpenStack) -> Option<Span<'static>> {
        let mut renames = self.renames.iter();
        let is_undone = renames.any(|rename| stack.kops_undoes(rename, &prefixed(rename, typed)));
        let warning = "! kOps will undo such a name and plan a destroy. esc keeps the names.";
        is_undone.then_some(Span::styled(warning, ALARM))
    }

    fn answer(&self, answer: &str, _stack: &OpenStack) -> Vec<Command> {
        let mut renames = Vec::new();
        for rename in &self.renames {
            let name = prefixed(rename, answer);
            renames.push((rename.key.as_str().into(), name.as_str().into()));
        }
        vec![StackRequest::Prefix(renames).into()]
    }
}

impl Question for ProviderSource {
    fn form(&self, _typed: &str, stack: &OpenStack) -> Form {
        let provider = stack.cleaner.name(&self.provider);
        Form::dialog(
            "Provider source",
            format!("Where is {provider} published? Write NAMESPACE/TYPE."),
        )
    }

    fn check(&self, answer: &str, _stack: &OpenStack) -> Result<(), String> {
        let parts = answer.split('/').filter(|part| !part.is_empty());
        require(parts.count() >= 2, "Write NAMESPACE/TYPE.")
    }

    fn answer(&self, answer: &str, _stack: &OpenStack) -> Vec<Command> {
        let set = StackRequest::SetProviderSource {
            provider: self.provider.clone(),
            source: answer.to_owned(),
        };
        vec![set.into()]
    }
}

fn prefixed(rename: &Rename, prefix: &str) -> String {
    format!("{prefix}{}", rename.old)
}

fn check_name(rename: &Rename, name: &str, stack: &OpenStack) -> Result<(), String> {
    let Some(analysis) = &stack.analysis else {
        return Ok(());
    };
    propose::check_name(&analysis.graph, &analysis.proposal, rename, name)
        .map_err(|error| error.to_string())
}
