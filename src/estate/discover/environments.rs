//! The deployments of one stack, from the names of the files around it.

use std::collections::{BTreeSet, HashSet};

use super::backends;
use super::draft::{DEFAULT_WORKSPACE, Doubts, Draft, Origin};
use super::files::{Candidate, Contents, holds_something};
use super::folders::Folder;
use super::names::{Environment, Words};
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
    if drafts.is_empty() {
        drafts.push(plain(stack));
    } else if has_plain_state_too(stack, &drafts) {
        let mut plain = plain(stack);
        if !stack.is_local() {
            let gap = "Remove this entry if Terraform is never run here without a backend file.";
            plain.entry.gaps.push(gap.to_owned());
        }
        drafts.push(plain);
    }
    if let [only] = &mut drafts[..]
        && !only.environment.is_named()
    {
        only.entry.name = None;
        drafts = in_workspaces(stack, only, variables);
    }
    variables.pair(&mut drafts, doubts);
    drafts
}

/// Whether the configuration alone leads to a state that none of `drafts` has.
fn has_plain_state_too(stack: &Folder, drafts: &[Draft]) -> bool {
    let plain = Draft::new(stack);
    let place = plain.place(stack);
    if place.is_none() || drafts.iter().any(|draft| draft.place(stack) == place) {
        return false;
    }
    if stack.is_local() {
        return holds_something(&plain.state_file(stack));
    }
    // The block leaves a setting to the files, such as the `prefix` of gcs.
    let is_left_open = |name: &&str| {
        !stack.backend.contains_key(*name)
            && drafts.iter().all(|draft| draft.backend.contains_key(*name))
    };
    !stack.locating_settings().iter().any(is_left_open)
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

/// The stack's only deployment, or one for each of its workspaces if any of those has a variable file of its own.
fn in_workspaces(stack: &Folder, only: &Draft, variables: &VariableFiles) -> Vec<Draft> {
    let files = variables.optional.iter().map(|file| &file.environment);
    let named: Vec<&Environment> = files.filter(|file| file.is_named()).collect();
    let uses_workspaces =
        stack.reads_workspace || stack.backend.contains_key("workspace_key_prefix");
    let (names, evidence) = if stack.is_local() && stack.has_run {
        (
            local_workspaces(stack, only),
            "This workspace has a local state.",
        )
    } else if uses_workspaces && only.place(stack).is_some() {
        let single_words = named.iter().filter(|file| file.words.len() == 1);
        (
            single_words.filter_map(|file| file.name()).collect(),
            "It has one backend and uses workspaces, which its variable files are taken to name.",
        )
    } else {
        return vec![only.clone()];
    };
    let mut drafts = Vec::new();
    for name in names {
        let mut draft = only.clone();
        draft.environment = Words::of_name(&name).environment(|_| false);
        draft.origin = draft.origin.min(Origin::OwnFile);
        draft.entry.workspace = Some(name);
        draft.entry.evidence.push(evidence.to_owned());
        drafts.push(draft);
    }
    let has_own_file = |Draft { environment, .. }: &Draft| {
        named
            .iter()
            .any(|file| environment.is_same(file) || environment.is_within(file))
    };
    if drafts.iter().any(has_own_file) {
        drafts
    } else {
        vec![only.clone()]
    }
}

/// Those that hold something.
fn local_workspaces(stack: &Folder, only: &Draft) -> BTreeSet<String> {
    let setting = stack
        .backend
        .get("workspace_dir")
        .and_then(|dir| dir.as_str());
    let folder = stack.dir.join(setting.unwrap_or("terraform.tfstate.d"));
    let mut names = BTreeSet::new();
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        if holds_something(&entry.path().join("terraform.tfstate")) {
            names.extend(entry.file_name().into_string());
        }
    }
    if !names.is_empty() && holds_something(&only.state_file(stack)) {
        names.insert(DEFAULT_WORKSPACE.to_owned());
    }
    names
}
