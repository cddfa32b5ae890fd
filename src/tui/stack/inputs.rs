//! What the operator gives Terraform without quitting: variables, their files, backend settings and the environment.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::model::OpenStack;
use super::news::News;
use super::target::Target;
use crate::config::{Only, VarFile};
use crate::migration::PlanKind;
use crate::plan::counted;
use crate::tui::assignments::Assignment;
use crate::tui::jobs::Reading;
use crate::tui::work::{JobKind, WantedVarFile, Work};

#[derive(Clone)]
pub enum Input {
    Variable {
        target: Target,
        name: String,
        value: String,
    },
    Backend {
        setting: String,
        value: String,
    },
    /// Uses the file, once a worker has found it.
    FindVarFile(WantedVarFile),
    DropVarFile(Target, PathBuf),
    Environment(Vec<Assignment>),
}

impl Input {
    pub(super) fn apply_to(self, stack: &mut OpenStack) {
        match self {
            Self::Variable {
                target,
                name,
                value,
            } => set_variable(stack, &target, name, value),
            Self::Backend { setting, value } => set_backend(stack, &setting, &value),
            Self::FindVarFile(wanted) => {
                let home = stack.options.home().to_owned();
                stack.jobs.queue(Work::FindVarFile(home, wanted));
            }
            Self::DropVarFile(target, path) => drop_var_file(stack, &target, &path),
            Self::Environment(assignments) => set_environment(stack, assignments),
        }
    }
}

fn set_variable(stack: &mut OpenStack, target: &Target, name: String, value: String) {
    let (entries, whose) = (target.entries(stack), target.words(stack));
    if matches!(target, Target::Entries(_)) {
        stack.jobs.stop_if(JobKind::plans);
        stack.tell(format!("Set var.{name}{whose}. Press p to plan."));
    }
    let options = &mut stack.options;
    if entries.is_empty() {
        options.vars.retain(|(other, _)| *other != name);
        options.vars.push((name, value));
        return;
    }
    for label in entries {
        let typed = options.typed.entries.entry(label).or_default();
        typed.vars.insert(name.clone(), value.clone());
    }
}

fn set_backend(stack: &mut OpenStack, setting: &str, value: &str) {
    let entries = Target::Open.entries(stack);
    let options = &mut stack.options;
    if entries.is_empty() {
        options.backend_config.push(format!("{setting}={value}"));
    }
    for label in entries {
        let typed = options.typed.entries.entry(label).or_default();
        typed.backend.insert(setting.into(), value.into());
    }
    stack.reload();
}

pub(super) fn use_var_file(stack: &mut OpenStack, found: WantedVarFile) {
    let WantedVarFile {
        entries,
        workspace,
        path,
    } = found;
    let options = &mut stack.options;
    if entries.is_empty() {
        let file = VarFile {
            path: path.clone(),
            only: Only {
                entry: None,
                workspace,
            },
        };
        options.var_files.retain(|other| *other != file);
        options.var_files.push(file);
    }
    for label in entries {
        let typed = options.typed.entries.entry(label).or_default();
        if !typed.dropped_var_files.remove(&path) && !typed.var_files.contains(&path) {
            typed.var_files.push(path.clone());
        }
    }
    stack.reload();
    let file = stack.cleaner.path(&path);
    stack.tell(format!("Using {file} until you quit. Press p to plan."));
}

fn drop_var_file(stack: &mut OpenStack, target: &Target, path: &Path) {
    let mut entries = target.entries(stack);
    let options = &mut stack.options;
    if entries.is_empty() {
        entries.extend(options.listed().map(|entry| entry.label.clone()));
    }
    options.var_files.retain(|file| file.path != path);
    for label in entries {
        let is_listed = (options.listed())
            .any(|entry| entry.label == label && entry.var_files.iter().any(|own| own == path));
        let typed = options.typed.entries.entry(label).or_default();
        typed.var_files.retain(|own| own != path);
        if is_listed {
            typed.dropped_var_files.insert(path.to_owned());
        }
    }
    stack.reload();
    let file = stack.cleaner.path(path);
    stack.tell(format!("No longer using {file}. Press p to plan."));
}

/// Renewed credentials leave the plans current. Any other variable may change them.
fn set_environment(stack: &mut OpenStack, assignments: Vec<Assignment>) {
    let mut keeps_plans = true;
    for Assignment { name, value } in &assignments {
        stack.secrets.learn_setting(name, value);
        let typed = &mut stack.options.typed.environment;
        let inherited = stack.inherited.get(name).unwrap_or_default();
        let is_new = typed.get(name).map_or(inherited, OsStr::new) != OsStr::new(value);
        if is_new && !Assignment::names_credentials(name) {
            keeps_plans = false;
            typed.insert(name.clone(), value.clone());
        }
    }
    let notice = environment_notice(stack, &assignments);
    stack.jobs.queue(Work::SetEnvironment {
        assignments,
        keeps_plans,
    });
    stack.jobs.restart_plans();
    let problem = stack.problem.take();
    if problem
        .as_ref()
        .is_some_and(|problem| problem.holds_up_plan)
    {
        stack.jobs.want(PlanKind::Migrated);
    }
    let is_unread = stack.jobs.reading() != Reading::Connected
        || (stack.overview()).is_some_and(|all| all.rows.iter().any(|row| row.error.is_some()));
    if stack.committed.is_none() && (problem.is_some() || is_unread || !keeps_plans) {
        stack.reload();
    }
    stack.tell(notice);
    stack.announce(News::EnvironmentChanged);
}

fn environment_notice(stack: &OpenStack, assignments: &[Assignment]) -> String {
    for entry in stack.options.listed() {
        for (name, _) in &entry.env {
            if assignments.iter().any(|one| one.name == *name) {
                return format!("Set, but {} keeps its own {name}.", entry.label);
            }
        }
    }
    match assignments {
        [one] if one.value.is_empty() => format!("Unset {} until you quit.", one.name),
        [one] => format!("Set {} until you quit.", one.name),
        _ => format!(
            "Set {} until you quit.",
            counted(assignments.len(), "environment variable")
        ),
    }
}
