//! Questions that take a typed answer, which is checked as it is typed.

use crossterm::event::Event;
use tui_input::backend::crossterm::EventHandler;
use tui_input::{Input, InputRequest};

use super::App;

use crate::migration::{Acceptance, ObstacleName};
use crate::propose::Rename;
use crate::report::runbook;
use crate::syntax::is_identifier;
use crate::terraform::Request;
use crate::tui::keymap::Motion;
use crate::tui::message::Job;
use crate::tui::rows::{Entry, Rows};

pub struct Prompt {
    pub question: Question,
    pub input: Input,
    /// Why the answer so far will not do.
    pub objection: Option<String>,
    /// For a question that is answered by picking.
    pub choices: Rows<String>,
}

pub enum Question {
    Filter,
    Name(Box<Rename>),
    Prefix,
    ProviderSource(String),
    Install,
    Pair {
        from: String,
        candidates: Vec<String>,
    },
    /// Accept the loss of the data at this address.
    GiveUp(String, Acceptance),
    Waive(ObstacleName),
    VariableName,
    /// The value of the first; the others are asked for next.
    Variables(Vec<String>),
    BackendName,
    BackendValue(String),
    Runbook,
    Commit,
    Undo,
    Recover,
    Quit,
}

impl Question {
    pub fn is_secret(&self) -> bool {
        matches!(self, Self::Variables(_) | Self::BackendValue(_))
    }

    /// What has to be typed, where the answer is a confirmation.
    pub fn phrase(&self) -> Option<String> {
        match self {
            Self::GiveUp(phrase, _) => Some(phrase.clone()),
            Self::Waive(name) => Some(name.to_string()),
            Self::Commit => Some("commit".into()),
            Self::Undo => Some("undo".into()),
            Self::Recover => Some("finish".into()),
            _ => None,
        }
    }
}

impl App {
    pub(super) fn ask(&mut self, question: Question, answer: &str) {
        let mut choices = Rows::default();
        if let Question::Pair { candidates, .. } = &question {
            choices.replace(
                candidates
                    .iter()
                    .map(|address| Entry::new(address.clone(), address))
                    .collect(),
            );
        }
        let objection = self
            .check(&question, answer)
            .err()
            .filter(|_| !answer.is_empty());
        self.prompt = Some(Prompt {
            question,
            input: answer.into(),
            objection,
            choices,
        });
    }

    pub(super) fn paste(&mut self, text: &str) {
        let Some(prompt) = &mut self.prompt else {
            return;
        };
        let keeps_lines = prompt.question.is_secret();
        for character in text
            .trim_end_matches(['\r', '\n'])
            .replace("\r\n", "\n")
            .replace('\r', "\n")
            .chars()
        {
            if !character.is_control() || keeps_lines {
                prompt.input.handle(InputRequest::InsertChar(character));
            }
        }
        self.typed();
    }

    pub(super) fn type_into_prompt(&mut self, key: &str, event: &Event) {
        let Some(mut prompt) = self.prompt.take() else {
            return;
        };
        match (key, &prompt.question) {
            ("y", Question::Quit) => return self.quit(),
            (_, Question::Quit) => return,
            ("esc" | "ctrl-c", Question::Filter) => return self.set_filter(""),
            ("esc" | "ctrl-c", _) => return,
            ("enter", question) => {
                let picked = prompt.choices.selected().map(String::as_str);
                let answer = if prompt.choices.is_empty() {
                    prompt.input.value()
                } else {
                    picked.unwrap_or_default()
                };
                match self.check(question, answer) {
                    Ok(()) => return self.answer(answer.to_owned(), prompt.question),
                    Err(objection) => prompt.objection = Some(objection),
                }
                return self.prompt = Some(prompt);
            }
            ("↓" | "↑", _) => {
                prompt.choices.go(if key == "↓" {
                    Motion::Down
                } else {
                    Motion::Up
                });
                return self.prompt = Some(prompt);
            }
            _ => drop(prompt.input.handle_event(event)),
        }
        self.prompt = Some(prompt);
        self.typed();
    }

    fn typed(&mut self) {
        let Some(mut prompt) = self.prompt.take() else {
            return;
        };
        let answer = prompt.input.value();
        prompt.choices.set_filter(answer);
        prompt.objection = match &prompt.question {
            Question::Name(_) | Question::Prefix => self.check(&prompt.question, answer).err(),
            Question::Filter => {
                self.set_filter(answer);
                None
            }
            _ => None,
        };
        self.prompt = Some(prompt);
    }

    fn check(&self, question: &Question, answer: &str) -> Result<(), String> {
        let expect = |holds: bool, otherwise: &str| {
            if holds {
                Ok(())
            } else {
                Err(otherwise.to_owned())
            }
        };
        match question {
            _ if let Some(phrase) = question.phrase() => expect(
                answer.trim() == phrase,
                "That is not it. Type it exactly, or press esc.",
            ),
            Question::Name(rename) => self.check_name(rename, answer),
            // Collisions among thousands are left to the proposal, which reports them as findings.
            Question::Prefix => (self.renames_to_prefix().into_iter().take(50))
                .try_for_each(|rename| self.check_name(rename, &format!("{answer}{}", rename.old))),
            Question::ProviderSource(_) => expect(
                answer.split('/').filter(|part| !part.is_empty()).count() >= 2,
                "Write NAMESPACE/TYPE.",
            ),
            Question::Install => answer
                .parse::<Request>()
                .map(drop)
                .map_err(|error| error.to_string()),
            Question::Pair { .. } => expect(!answer.is_empty(), "No candidate has this text."),
            Question::VariableName | Question::BackendName => expect(
                is_identifier(&format!("_{answer}")) && !answer.is_empty(),
                "That is not a name.",
            ),
            Question::Runbook => {
                let existing = fs_err::read(self.options.home().join(answer)).ok();
                let is_free =
                    existing.is_none_or(|bytes| bytes.starts_with(runbook::TITLE.as_bytes()));
                expect(
                    is_free && !answer.is_empty(),
                    "That file exists and is no runbook. Choose another name.",
                )
            }
            _ => Ok(()),
        }
    }

    fn answer(&mut self, answer: String, question: Question) {
        let decisions = &mut self.options.decisions;
        match question {
            Question::Filter | Question::Quit => {}
            Question::Name(rename)
                if self
                    .analysis
                    .as_ref()
                    .is_some_and(|s| s.options.decisions == *decisions)
                    && rename.new == answer => {}
            Question::Name(rename) => {
                decisions
                    .renames
                    .insert(rename.key.as_str().into(), answer.as_str().into());
                self.decided();
            }
            Question::Prefix => {
                let renames = self.renames_to_prefix().into_iter();
                let chosen: Vec<_> = renames
                    .map(|rename| {
                        (
                            rename.key.as_str().into(),
                            format!("{answer}{}", rename.old).as_str().into(),
                        )
                    })
                    .collect();
                self.tell(format!(
                    "Changed {}.",
                    crate::plan::counted(chosen.len(), "name")
                ));
                self.options.decisions.renames.extend(chosen);
                self.selection.clear();
                self.decided();
            }
            Question::ProviderSource(name) => {
                decisions.provider_sources.insert(name, answer);
                self.decided();
            }
            Question::Pair { from, .. } => {
                decisions
                    .renames
                    .insert(from.as_str().into(), answer.as_str().into());
                self.decided();
                self.wanted.insert(crate::migration::PlanKind::Migrated);
            }
            Question::GiveUp(_, acceptance) => {
                self.accepted.items.insert(acceptance);
                self.go_on_accepting();
            }
            Question::Waive(name) => {
                self.accepted.items.insert(Acceptance::Obstacle(name));
                self.go_on_accepting();
            }
            Question::VariableName => self.ask(Question::Variables(vec![answer]), ""),
            Question::Variables(mut names) => {
                let name = names.remove(0);
                self.options.vars.retain(|(other, _)| *other != name);
                self.options.vars.push((name, answer));
                if names.is_empty() {
                    self.plan_again()
                } else {
                    self.ask(Question::Variables(names), "")
                }
            }
            Question::BackendName => self.ask(Question::BackendValue(answer), ""),
            Question::BackendValue(name) => {
                self.options.backend_config.push(format!("{name}={answer}"));
                self.reload();
            }
            Question::Runbook => self.write_runbook(&answer),
            Question::Commit => self.commit(),
            _ if self.running.is_some() => self.tell("Wait for the running work to end."),
            Question::Install => answer
                .parse()
                .into_iter()
                .for_each(|request| self.start(Job::Install(self.options.clone(), request))),
            Question::Undo => self.start(Job::Undo {
                options: self.options.clone(),
                accepted: self.accepted.clone(),
            }),
            Question::Recover => self.start(Job::Recover(self.options.clone())),
        }
    }

    fn write_runbook(&mut self, name: &str) {
        let Some(plans) = &self.plans else { return };
        let path = self.options.home().join(name);
        match fs_err::write(&path, runbook::runbook(&plans.record, &self.cleaner)) {
            Ok(()) => self.tell(format!("Wrote {}.", self.cleaner.path(&path))),
            Err(error) => self.tell(error.to_string()),
        }
    }
}
