//! What the questions have to know about the variables that a stack declares.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use crate::config::flow;
use crate::propose::RenameKind;
use crate::secrets::is_secret_name;
use crate::tui::stack::{OpenStack, Target};

/// A value that is a secret only where a variable's use makes it one.
const PROBE: &str = "any value at all";

/// Whether a variable holds a secret, by its name or its use. That is worked out once, as it reads every module.
#[derive(Default)]
pub struct Secrecy(OnceCell<bool>);

impl Secrecy {
    pub fn of(&self, name: &str, stack: &OpenStack) -> bool {
        *self.0.get_or_init(|| {
            let Some(analysis) = &stack.analysis else {
                return true;
            };
            // The files on disk may have it under its old name.
            let renames = analysis.proposal.renames.iter();
            let renames = renames.filter(|one| one.kind == RenameKind::Variable && one.new == name);
            let names: Vec<&str> = renames.map(|one| &*one.old).chain([name]).collect();
            let given = Vec::from_iter(names.iter().map(|name| (name.to_string(), PROBE.into())));
            names.into_iter().any(is_secret_name)
                || flow::secret_literals(&analysis.graph, &analysis.providers.schemas, &given)
                    .contains(PROBE)
        })
    }
}

/// The variables of the target's root modules, under their old and their new names.
pub fn declared(target: &Target, stack: &OpenStack) -> Vec<String> {
    let Some(analysis) = &stack.analysis else {
        return Vec::new();
    };
    let mut names = BTreeSet::new();
    for root in target.roots(stack) {
        let variables = &analysis.graph[root.module].outline.variables;
        names.extend(variables.iter().map(|variable| variable.name.clone()));
        for rename in &analysis.proposal.renames {
            if rename.kind == RenameKind::Variable && rename.module == root.module {
                names.insert(rename.new.clone());
            }
        }
    }
    names.into_iter().collect()
}

pub fn check_declared(name: &str, declared: &[String]) -> Result<(), String> {
    let declared: Vec<&str> = declared.iter().map(String::as_str).collect();
    if declared.contains(&name) {
        return Ok(());
    }
    Err(
        match similar::get_close_matches(name, &declared, 1, 0.0)[..] {
            [nearest] => format!("No such variable is declared. The nearest is {nearest}."),
            _ => "No variable is declared here.".into(),
        },
    )
}
