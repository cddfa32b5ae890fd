//! The deployments of one stack, from the names of the files around it.

use std::collections::{BTreeSet, HashSet};

use super::backends;
use super::draft::{DEFAULT_WORKSPACE, Doubts, Draft, Origin};
use super::files::{Candidate, Contents};
use super::folders::Folder;
use super::names::Words;
use super::variables::VariableFiles;

/// A state of such a name is a copy.
const COPIES: [&str; 6] = ["backup", "backups", "bak", "copy", "old", "orig"];

/// Gives at least one deployment.
pub fn drafts(
    stack: &Folder,
    candidates: &[Candidate],
    variables: &VariableFiles,
    doubts: &mut Doubts,
) -> Vec<Draft> {
    let mut drafts = backends::drafts(stack, candidates, doubts);
    if stack.is_local() {
        drafts.extend(state_files(stack, candidates, &drafts, variables, doubts));
    }
    let plain = plain(stack);
    let is_covered = drafts
        .iter()
        .any(|draft| draft.place(stack) == plain.place(stack));
    let has_plain_state = if stack.is_local() {
        plain.state_file(stack).exists()
    } else {
        plain.place(stack).is_some()
    };
    if drafts.is_empty() {
        drafts = workspaces(stack, variables);
        // The entry without a workspace stands for all that the others do not name.
        let names_default = drafts
            .iter()
            .any(|draft| draft.place(stack) == plain.place(stack));
        if drafts.is_empty() || stack.is_local() && has_plain_state && !names_default {
            drafts.push(plain);
        }
    } else if has_plain_state && !is_covered {
        drafts.push(plain);
    }
    if let [only] = &mut drafts[..]
        && !only.environment.is_named()
    {
        only.entry.name = None;
    }
    variables.pair(&mut drafts, doubts);
    drafts
}

/// The deployment that Terraform uses when it is given no option.
pub fn plain(stack: &Folder) -> Draft {
    let mut draft = Draft::new(stack);
    let evidence = match &stack.backend_kind {
        Some(kind) if !stack.is_local() && draft.place(stack).is_some() => {
            format!("Its {kind} backend block says where the state is.")
        }
        Some(kind) if !stack.is_local() => format!("It has a backend block for {kind}."),
        _ if draft.state_file(stack).exists() => "It has a local state.".to_owned(),
        _ if stack.has_run => "Terraform has run in it.".to_owned(),
        _ => "No other folder calls it as a module.".to_owned(),
    };
    draft.entry.evidence.push(evidence);
    draft
}

/// One deployment for each local state that is given with `-state`. `known` come from backend files.
fn state_files(
    stack: &Folder,
    candidates: &[Candidate],
    known: &[Draft],
    variables: &VariableFiles,
    doubts: &mut Doubts,
) -> Vec<Draft> {
    let mut taken: HashSet<_> = known.iter().map(|draft| draft.state_file(stack)).collect();
    taken.insert(Draft::new(stack).state_file(stack));
    let lineage_of = |candidate: &'_ Candidate| match &candidate.file.contents {
        Contents::State { lineage, .. } if !lineage.is_empty() => Some(lineage.clone()),
        _ => None,
    };
    let mut drafts = Vec::new();
    for candidate in candidates {
        let (file, environment) = (candidate.file, &candidate.environment);
        let Contents::State { declared, .. } = &file.contents else {
            continue;
        };
        if taken.contains(&file.real_path) || !candidate.is_own {
            continue;
        }
        let has_variables = variables
            .optional
            .iter()
            .any(|other| environment.is_named() && other.environment.is_same(environment));
        let is_namesake = |other: &Candidate| {
            other.file.real_path != file.real_path
                && lineage_of(other).is_some_and(|lineage| Some(lineage) == lineage_of(candidate))
        };
        let mut pieces = environment
            .words
            .iter()
            .flat_map(|word| word.split(['-', '_']));
        let doubt = if declared.is_disjoint(&stack.declared) {
            "the state holds nothing that the stack declares"
        } else if !has_variables
            && (pieces.any(|piece| COPIES.contains(&piece)) || candidates.iter().any(is_namesake))
        {
            "it may be a copy of another state"
        } else {
            let mut draft = Draft::named(stack, environment, Origin::OwnFile);
            let path = draft.use_file(stack, &file.path);
            draft
                .entry
                .evidence
                .push(format!("{path} is a state with this stack's resources."));
            draft.entry.state = Some(path);
            taken.insert(file.real_path.clone());
            drafts.push(draft);
            continue;
        };
        doubts.insert(file.path.clone(), doubt.into());
    }
    drafts
}

/// One deployment for each workspace, if any of them has a variable file of its own.
fn workspaces(stack: &Folder, variables: &VariableFiles) -> Vec<Draft> {
    let named = || {
        variables
            .optional
            .iter()
            .filter(|file| file.environment.is_named())
    };
    let mut names = local_workspaces(stack);
    let mut evidence = "Terraform has a local workspace of this name.";
    let is_unlisted = if stack.is_local() {
        !stack.has_run
    } else {
        Draft::new(stack).place(stack).is_some()
    };
    if is_unlisted && (stack.reads_workspace || stack.backend.contains_key("workspace_key_prefix"))
    {
        evidence = "The stack has one backend and uses workspaces, which its variable files are taken to name.";
        for file in named() {
            if let [name] = &file.environment.words[..] {
                names.insert(name.clone());
            }
        }
    } else if !names.is_empty() && named().any(|file| file.environment.words == [DEFAULT_WORKSPACE])
    {
        names.insert(DEFAULT_WORKSPACE.to_owned());
    }
    let mut drafts = Vec::new();
    for name in names {
        let environment = Words::of_name(&name).environment(|_| false);
        let mut draft = Draft::named(stack, &environment, Origin::OwnFile);
        draft.entry.name = None;
        draft.entry.workspace = Some(name);
        draft.entry.evidence.push(evidence.to_owned());
        drafts.push(draft);
    }
    let has_own_file = |draft: &Draft| {
        named().any(|file| {
            draft.environment.is_same(&file.environment)
                || draft.environment.is_within(&file.environment)
        })
    };
    if !drafts.iter().any(has_own_file) {
        drafts.clear();
    }
    drafts
}

fn local_workspaces(stack: &Folder) -> BTreeSet<String> {
    if !stack.is_local() {
        return BTreeSet::new();
    }
    let setting = stack
        .backend
        .get("workspace_dir")
        .and_then(|dir| dir.as_str());
    let entries = std::fs::read_dir(stack.dir.join(setting.unwrap_or("terraform.tfstate.d")));
    let folders = entries
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| entry.path().is_dir());
    folders
        .filter_map(|entry| entry.file_name().into_string().ok())
        .collect()
}
