//! Gives the verdict of `plan` all that is known about a deployment.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::moved_state::MovedState;
use super::plans::Planned;
use super::scope::DeploymentScope;
use crate::plan::{self, Assessment, AssessmentInput, FilesAuthor, Plan, Row};
use crate::propose::moves::{self, Cause, MovePlan};
use crate::propose::{RenameKind, kops};
use crate::state::{Address, Mode, ModulePath, Moves, State};

/// A deployment after its migration, and what its plans are judged against.
#[derive(Clone, Debug)]
pub struct Migrated {
    pub moved: MovedState,
    pub today: Option<Arc<Plan>>,
    /// Who answers for what a plan has beyond today's.
    pub author: FilesAuthor,
    /// The differences from today that no plan shows.
    pub unplanned: Vec<Row>,
}

pub fn assess_today(scope: &DeploymentScope, planned: &Planned) -> Assessment {
    // A unit gets no excuse for the rehearsal's folder, so it is shown the plan without that.
    let plan = match scope.deployment.entry().unit {
        Some(_) => planned.real(),
        None => &planned.plan,
    };
    assess(
        scope,
        planned,
        scope.deployment.state(),
        FilesAuthor::Untouched,
        |input| {
            plan::assess(
                plan,
                &AssessmentInput {
                    is_generated: &|_| false,
                    ..input
                },
            )
        },
    )
    .for_comparison()
}

pub fn assess_migrated(
    scope: &DeploymentScope,
    migrated: &Migrated,
    planned: &Planned,
) -> Assessment {
    let moves = &migrated.moved.moves;
    let planned = assess(
        scope,
        planned,
        &migrated.moved.state,
        migrated.author,
        |input| {
            let input = AssessmentInput {
                today: migrated.today.as_deref(),
                migrated_address: &migrated_address(scope, &migrated.moved),
                is_doubtful: &|address| is_moved_by_resemblance(moves, address),
                regenerated_as: &regenerated_as(scope),
                changes_providers: scope.changes_providers(),
                is_given_up: &|type_name, name| is_given_up(scope, type_name, name),
                imported: &migrated.moved.log.imported(),
                ..input
            };
            plan::assess(&planned.plan, &input)
        },
    );
    Assessment::of([planned.rows, migrated.unplanned.clone()].concat())
}

/// Turns an address of today's files or state into the one that it has after the migration.
pub(super) fn migrated_address<'a>(
    scope: &DeploymentScope<'a>,
    moved: &'a MovedState,
) -> impl Fn(&Address) -> Address + use<'a> {
    // No move covers what has yet to be created.
    let renamed = moves::renamer(
        &scope.analysis.graph,
        &scope.root.dir,
        &scope.analysis.proposal,
    );
    move |address| {
        moved
            .log
            .destination(renamed(&moved.moves.moves.destination(address)))
    }
}

/// The new names of the root's outputs, by their old ones.
pub(super) fn renamed_outputs(scope: &DeploymentScope) -> BTreeMap<String, String> {
    let mut renamed = BTreeMap::new();
    for rename in &scope.analysis.proposal.renames {
        if rename.kind == RenameKind::Output && rename.module == scope.root.module {
            renamed.insert(rename.old.clone(), rename.new.clone());
        }
    }
    renamed
}

/// `moves` are those that the migration would have made.
pub fn assess_without_moves(
    scope: &DeploymentScope,
    state: &State,
    planned: &Planned,
    moves: &Moves,
    author: FilesAuthor,
) -> Assessment {
    let pairs = state
        .addresses()
        .map(|(address, _)| (address.clone(), moves.destination(address)));
    let same_objects: Vec<_> = pairs.filter(|(from, to)| from != to).collect();
    assess(scope, planned, state, author, |input| {
        plan::assess(
            &planned.plan,
            &AssessmentInput {
                same_objects: &same_objects,
                is_without_moves: true,
                ..input
            },
        )
    })
    .for_comparison()
}

/// Calls `judge` with the input that all plans of the deployment share.
fn assess(
    scope: &DeploymentScope,
    planned: &Planned,
    state: &State,
    author: FilesAuthor,
    judge: impl FnOnce(AssessmentInput) -> Assessment,
) -> Assessment {
    let analysis = scope.analysis;
    let mut input = AssessmentInput::new(state, author, &scope.context.secrets);
    match &scope.deployment.entry().unit {
        // Terragrunt runs a unit in a copy too, so a change that comes from the copy's path is real.
        Some(unit) => input.unit_folder = unit.dir.to_str(),
        None => input.folder_only = &planned.folder_only,
    }
    let site = scope.deployment.site();
    judge(AssessmentInput {
        named_place: plan::named_place(&site.regions, &site.accounts).as_deref(),
        renamed_outputs: &renamed_outputs(scope),
        readers: &|output| analysis.readers().of(scope.stack, output),
        is_generated: &is_generated(scope),
        protected: &analysis.options.protected,
        ..input
    })
}

/// Whether an upgrade has deprecated the argument, or has made it one that the provider fills in.
fn is_given_up(scope: &DeploymentScope, type_name: &str, name: &str) -> bool {
    let (providers, dir) = (&scope.analysis.providers, &scope.root.dir);
    let Some(new) = providers.schemas_of(dir).resource(Mode::Managed, type_name) else {
        return false;
    };
    let old = providers
        .schemas_before(dir)
        .resource(Mode::Managed, type_name);
    let was_enforced = old
        .and_then(|old| old.attributes.get(name))
        .is_some_and(|old| !old.computed);
    new.attributes
        .get(name)
        .is_some_and(|new| new.deprecated || new.computed && was_enforced)
        || new
            .block_types
            .get(name)
            .is_some_and(|new| new.block.deprecated)
}

/// Whether an object came to this address only because the names are alike.
fn is_moved_by_resemblance(moves: &MovePlan, address: &Address) -> bool {
    let mut alike = moves
        .listed
        .iter()
        .filter(|listed| listed.cause == Cause::Resembles);
    alike.any(|listed| listed.moved.leads_to(address))
}

/// Whether kOps provably wrote what declares a resource of the root, or an output, and we leave that as it is.
pub(super) fn is_generated<'a>(
    scope: &DeploymentScope<'a>,
) -> impl Fn(Option<&Address>) -> bool + 'a {
    let module = &scope.analysis.graph[scope.root.module];
    let changed = &scope.analysis.proposal.files;
    let generated = kops::generated_file(module)
        .filter(|file| changed.iter().all(|change| change.path != file.real_path));
    let mut by_hand: HashSet<(&str, &str)> = HashSet::new();
    if let Some(file) = generated {
        let others = module
            .outline
            .resources
            .iter()
            .filter(|resource| resource.location.path() != file.path());
        by_hand.extend(others.map(|resource| (&*resource.type_name, &*resource.name)));
    }
    move |address| {
        let is_by_hand =
            |at: &Address| !at.module.is_root() || by_hand.contains(&(&*at.type_name, &*at.name));
        generated.is_some() && !address.is_some_and(is_by_hand)
    }
}

/// The resources that the operator names otherwise than kOps will, each with the address that kOps will write.
fn regenerated_as(scope: &DeploymentScope) -> Vec<(Address, Address)> {
    let mut pairs = Vec::new();
    for rename in &scope.analysis.proposal.renames {
        if rename.module == scope.root.module
            && let RenameKind::Resource { type_name } = &rename.kind
            && let Some(generated) = scope.analysis.kops_name(rename)
            && generated != rename.new
        {
            let named = |name| Address {
                module: ModulePath::default(),
                mode: Mode::Managed,
                type_name: type_name.clone(),
                name,
                key: None,
            };
            pairs.push((named(rename.new.clone()), named(generated)));
        }
    }
    pairs
}
