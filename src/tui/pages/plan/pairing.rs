//! Asks which of the objects that a plan would create is one that it would destroy.

use std::collections::HashSet;

use super::row::PlanRow;
use crate::migration::PlanKind;
use crate::plan::Action;
use crate::propose::{RenameFrom, RenameTo};
use crate::state::Address;
use crate::tui::command::{AnswerKind, Command, Form, Question, require};
use crate::tui::stack::{OpenStack, StackRequest};

pub struct Pairing {
    /// As the stored state has it.
    from: Address,
    candidates: Vec<Address>,
}

impl Pairing {
    /// The likeliest candidates come first. `None` if there is no candidate.
    pub fn of(row: &PlanRow, stack: &OpenStack) -> Option<Self> {
        let plans = stack.plans.as_ref()?;
        let address = row.change.address()?;
        let hinted = row
            .pairing_hint(plans)
            .map_or(&[][..], |hint| &hint.candidates);
        let changes = plans.deployment(&row.deployment)?.migrated.rows();
        let created = changes.iter().filter_map(|change| match change.action {
            Action::Create => change.address(),
            _ => change.new_address.as_ref(),
        });
        let mut taken = HashSet::new();
        for destination in stack.options.decisions.renames.values() {
            if let RenameTo::Resource(address) = destination {
                taken.insert(address);
            }
        }
        let mut candidates = Vec::new();
        for candidate in hinted.iter().chain(created) {
            if candidate.type_name == address.type_name && taken.insert(candidate) {
                candidates.push(candidate.clone());
            }
        }
        if candidates.is_empty() {
            return None;
        }
        let from = plans.rehearsal.stored_address(&row.deployment, address);
        Some(Self { from, candidates })
    }

    fn candidate(&self, answer: &str) -> Option<&Address> {
        self.candidates
            .iter()
            .find(|candidate| candidate.to_string() == answer)
    }
}

impl Question for Pairing {
    fn form(&self, _typed: &str, stack: &OpenStack) -> Form {
        let from = stack.cleaner.name(&self.from.to_string());
        Form::dialog(
            "Move",
            format!("Which of these is {from} under a new name? Type to filter."),
        )
    }

    fn answer_kind(&self) -> AnswerKind {
        AnswerKind::Choice
    }

    fn choices(&self) -> Vec<String> {
        self.candidates.iter().map(Address::to_string).collect()
    }

    fn check(&self, answer: &str, _stack: &OpenStack) -> Result<(), String> {
        require(
            self.candidate(answer).is_some(),
            "No candidate has this text.",
        )
    }

    fn answer(&self, answer: &str, _stack: &OpenStack) -> Vec<Command> {
        let Some(to) = self.candidate(answer) else {
            return Vec::new();
        };
        let from = RenameFrom::Resource(self.from.clone());
        vec![
            StackRequest::Rename(from, RenameTo::Resource(to.clone())).into(),
            StackRequest::Plan(PlanKind::Migrated).into(),
        ]
    }
}
