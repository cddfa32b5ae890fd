//! Which variable file to use or to take away, and in which workspace.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::config::Loading;
use crate::tui::command::{AnswerKind, Command, Form, Question, require};
use crate::tui::stack::{Input, News, OpenStack, Target};
use crate::tui::work::WantedVarFile;

const TITLE: &str = "Variable file";
const EVERY_WORKSPACE: &str = "every workspace";

pub struct VarFileQuestion {
    target: Target,
    typed: String,
    files: Vec<FileAtHand>,
}

struct FileAtHand {
    label: String,
    path: PathBuf,
    is_in_use: bool,
}

struct WorkspaceQuestion {
    path: PathBuf,
    workspaces: Vec<String>,
}

impl VarFileQuestion {
    pub fn new(target: Target, typed: String, stack: &OpenStack) -> Self {
        let mut files = Vec::new();
        let mut seen = BTreeSet::new();
        for file in target.var_files(stack) {
            let mut label = format!("[x] {}", stack.cleaner.path(&file.path));
            if let Some(workspace) = &file.only.workspace {
                label += &format!(" (workspace {workspace})");
            }
            if seen.insert(file.path.clone()) {
                files.push(FileAtHand {
                    label,
                    path: file.path,
                    is_in_use: true,
                });
            }
        }
        for root in target.roots(stack) {
            let optional = (root.variable_files.iter())
                .filter(|file| matches!(file.loading, Loading::Named(_) | Loading::Unnamed));
            let (used, unused): (Vec<_>, Vec<_>) =
                optional.partition(|file| seen.contains(&file.source.path));
            seen.extend(used.into_iter().map(|file| file.real_path.clone()));
            for file in unused {
                if seen.insert(file.real_path.clone()) {
                    files.push(FileAtHand {
                        label: format!("[ ] {}", stack.cleaner.path(&file.real_path)),
                        path: file.real_path.clone(),
                        is_in_use: false,
                    });
                }
            }
        }
        Self {
            target,
            typed,
            files,
        }
    }
}

impl Question for VarFileQuestion {
    fn form(&self, _typed: &str, stack: &OpenStack) -> Form {
        let whose = self.target.words(stack);
        let how = if self.files.is_empty() {
            format!("Type the path of a variable file{whose}.")
        } else {
            format!("Choose a file{whose}, or type a path. One with [x] is taken away.")
        };
        Form::dialog(
            TITLE,
            format!("{how}\nterraform.tfvars and *.auto.tfvars are always read."),
        )
    }

    fn answer_kind(&self) -> AnswerKind {
        AnswerKind::Suggested
    }

    fn suggestion(&self) -> &str {
        &self.typed
    }

    fn choices(&self) -> Vec<String> {
        self.files.iter().map(|file| file.label.clone()).collect()
    }

    fn check(&self, answer: &str, _stack: &OpenStack) -> Result<(), String> {
        require(!answer.trim().is_empty(), "Type a path.")
    }

    fn objection_in(&self, news: &News, _typed: &str) -> Option<String> {
        match news {
            News::VarFileRefused { reason, .. } => Some(reason.clone()),
            _ => None,
        }
    }

    fn answer(&self, answer: &str, stack: &OpenStack) -> Vec<Command> {
        let target = self.target.clone();
        let path = match self.files.iter().find(|file| file.label == answer) {
            Some(file) if file.is_in_use => {
                return vec![Input::DropVarFile(target, file.path.clone()).into()];
            }
            Some(file) => file.path.clone(),
            None => answer.trim().into(),
        };
        let workspaces = stack.workspaces();
        if workspaces.len() > 1 && target.entries(stack).is_empty() {
            return vec![Command::ask(WorkspaceQuestion { path, workspaces })];
        }
        vec![
            Input::FindVarFile(WantedVarFile {
                entries: target.entries(stack),
                workspace: None,
                path,
            })
            .into(),
        ]
    }
}

impl Question for WorkspaceQuestion {
    fn form(&self, _typed: &str, stack: &OpenStack) -> Form {
        let file = stack.cleaner.path(&self.path);
        Form::dialog(TITLE, format!("Which workspace is {file} for?"))
    }

    fn answer_kind(&self) -> AnswerKind {
        AnswerKind::Suggested
    }

    fn choices(&self) -> Vec<String> {
        [&[EVERY_WORKSPACE.to_owned()], &self.workspaces[..]].concat()
    }

    fn check(&self, answer: &str, _stack: &OpenStack) -> Result<(), String> {
        let is_known = self.choices().iter().any(|choice| choice == answer);
        require(is_known, "There is no such workspace.")
    }

    fn answer(&self, answer: &str, _stack: &OpenStack) -> Vec<Command> {
        let wanted = WantedVarFile {
            entries: Vec::new(),
            workspace: (answer != EVERY_WORKSPACE).then(|| answer.to_owned()),
            path: self.path.clone(),
        };
        vec![Input::FindVarFile(wanted).into()]
    }
}
