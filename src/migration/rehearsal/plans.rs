//! Makes the plans of one deployment: today's, the migrated one, and the one without the moves.

use std::collections::BTreeSet;
use std::path::Path;

use super::mirror::{self, Stamp};
use super::moved_state::{MovedState, StoredAddresses};
use super::planner::{Files, Planner};
use super::revision::OldFiles;
use super::sandbox::{Sandbox, UsedCopy};
use super::scope::DeploymentScope;
use super::settle::{FirstPlan, settle};
use crate::config::ModuleOrigin;
use crate::migration::analysis::{AwaitedTriggers, Toolchain};
use crate::migration::results::PairingHint;
use crate::migration::{Error, PlanKind, Step};
use crate::plan::{self, Pair, Pairing, Plan};
use crate::propose::moves::{Cause, MovePlan, Moved};
use crate::propose::providers::{FIRST_FOR_UPGRADES, StackProviders};
use crate::state::{Address, Format, Key, State};
use crate::terraform::LOCK_FILE;

/// Each round of pairing costs a plan, and resolves at least one more level of references.
const MOST_ROUNDS: usize = 12;
/// More than this many look-alikes are no help as a list.
const MOST_CANDIDATES: usize = 20;

pub struct Planned {
    pub plan: Plan,
    /// The changes that only the path of the copy causes.
    pub folder_only: BTreeSet<Address>,
    /// The plan less those changes, as far as a second one has shown it.
    pub(super) real: Option<Plan>,
    /// The data files that were copied for it.
    pub stamps: Vec<Stamp>,
    /// The copy that it was made in.
    pub(super) copy: Option<UsedCopy>,
}

pub struct MigratedPlan {
    pub moved: MovedState,
    pub planned: Planned,
    pub hints: Vec<PairingHint>,
}

impl Planned {
    /// A plan that was made in the stack's own folder.
    pub fn in_place(plan: Plan) -> Self {
        Self {
            plan,
            folder_only: BTreeSet::new(),
            real: None,
            stamps: Vec::new(),
            copy: None,
        }
    }

    /// The best knowledge of what the real folder would plan.
    pub fn real(&self) -> &Plan {
        self.real.as_ref().unwrap_or(&self.plan)
    }
}

/// Plans the baseline. If none of the candidates can be planned, the first one's error stands.
pub fn today(
    scope: &DeploymentScope,
    toolchain: &Toolchain,
    candidates: &[OldFiles],
) -> Option<Result<Planned, Error>> {
    announce(scope, PlanKind::Today);
    let mut first_error = None;
    for files in candidates {
        match plan_once(
            Planner {
                scope,
                files: Files::Baseline(files),
                toolchain,
            },
            scope.deployment.state(),
        ) {
            Err(error @ Error::Terraform { .. }) => {
                first_error.get_or_insert(error);
            }
            other => return Some(other),
        }
    }
    first_error.map(Err)
}

/// Plans the proposal against the moved state, and moves whatever else the plans prove to be renamed.
pub fn migrated(scope: &DeploymentScope, toolchain: &Toolchain) -> Result<MigratedPlan, Error> {
    announce(scope, PlanKind::Migrated);
    let mut sandbox = Sandbox::new(Planner {
        scope,
        files: Files::Proposed,
        toolchain,
    })?;
    let mut moves = MovePlan::clone(&scope.deployment.moves);
    let (settles, mut round) = (is_to_be_settled(scope, toolchain), 1);
    loop {
        let mut moved = MovedState::new(scope, moves.clone(), &toolchain.terraform)?;
        let first = settles
            .then(|| FirstPlan::make(scope, &mut sandbox, &moved.state, &mut moved.log))
            .transpose()?;
        let mut plan = match &first {
            Some(first) => first.plan.clone(),
            None => sandbox.plan(&moved.state)?,
        };
        let pairing = plan::pair(&plan);
        let stored = StoredAddresses::new(scope.deployment.state(), &moves.moves);
        for pair in &pairing.matches {
            if may_move_unasked(scope, &pair.to) {
                let paired = Moved::Resource {
                    from: stored.of(&pair.from),
                    to: pair.to.clone(),
                };
                moves.add_with_evidence(paired, Cause::Paired, evidence(pair));
            }
        }
        if moves.moves == moved.moves.moves || round == MOST_ROUNDS {
            if let Some(first) = first {
                let settled;
                (settled, plan) = settle(scope, &mut sandbox, &moved.state, first, &mut moved.log)?;
                moved.state = settled.into();
            }
            let planned =
                find_folder_only(scope, sandbox, plan, &moved.state, can_plan_in_place(scope))?;
            return Ok(MigratedPlan {
                moved,
                planned,
                hints: hints(pairing, &stored),
            });
        }
        round += 1;
        announce(scope, PlanKind::Migrated);
    }
}

/// A state that is at the target already, and keeps its providers, is left as its own applies have made it.
fn is_to_be_settled(scope: &DeploymentScope, toolchain: &Toolchain) -> bool {
    let (state, target) = (scope.deployment.state(), toolchain.terraform.release);
    let is_upgraded = scope.providers().is_some_and(StackProviders::is_upgraded);
    let awaited = AwaitedTriggers::of(scope.analysis, scope.stack, scope.root, scope.deployment);
    target >= FIRST_FOR_UPGRADES
        && !state.holds_nothing()
        && (state.release() < target || state.has_flat() || is_upgraded || !awaited.is_empty())
}

/// Plans the proposal against a state in which nothing has moved.
pub fn without_moves(
    scope: &DeploymentScope,
    toolchain: &Toolchain,
) -> Result<(MovedState, Planned), Error> {
    announce(scope, PlanKind::WithoutMoves);
    let unmoved = MovedState::new(scope, MovePlan::default(), &toolchain.terraform)?;
    let planned = plan_once(
        Planner {
            scope,
            files: Files::Proposed,
            toolchain,
        },
        &unmoved.state,
    )?;
    Ok((unmoved, planned))
}

/// Plans an analysis that proposes nothing. A stored path never counts as a change, except in a Terragrunt unit.
pub fn unproposed(scope: &DeploymentScope, toolchain: &Toolchain) -> Result<Planned, Error> {
    let mut sandbox = Sandbox::new(Planner {
        scope,
        files: Files::Proposed,
        toolchain,
    })?;
    let state = scope.deployment.state();
    let plan = sandbox.plan(state)?;
    let may_excuse = scope.deployment.entry().unit.is_none();
    find_folder_only(scope, sandbox, plan, state, may_excuse)
}

fn announce(scope: &DeploymentScope, kind: PlanKind) {
    let objects = scope.deployment.state().addresses().count();
    scope.context.step(Step::Plan {
        kind,
        id: scope.deployment.id.clone(),
        objects,
    });
}

fn plan_once(planner: Planner, state: &State) -> Result<Planned, Error> {
    let mut sandbox = Sandbox::new(planner)?;
    let plan = sandbox.plan(state)?;
    find_folder_only(
        planner.scope,
        sandbox,
        plan,
        state,
        can_plan_in_place(planner.scope),
    )
}

/// Pairing does not know that a protected type needs more evidence, and format 3 has no string keys.
fn may_move_unasked(scope: &DeploymentScope, address: &Address) -> bool {
    let has_new_keys = matches!(address.key, Some(Key::Name(_)))
        || address.module != address.module.without_keys();
    (scope.deployment.state().format() == Format::V4 || !has_new_keys)
        && !scope
            .analysis
            .options
            .protected
            .contains(&address.type_name)
}

/// Finds the changes that vanish once the state's absolute paths point into the copy too.
fn find_folder_only(
    scope: &DeploymentScope,
    mut sandbox: Sandbox,
    plan: Plan,
    state: &State,
    may_excuse: bool,
) -> Result<Planned, Error> {
    let top = top_folder(scope);
    let top_text = top.to_string_lossy();
    let (mut folder_only, mut real) = (BTreeSet::new(), None);
    if !plan.is_empty() && may_excuse && state.objects().any(|object| object.mentions(&top_text)) {
        let copy = mirror::below(sandbox.base(), top);
        let again = sandbox.plan(&state.relocated(&top_text, &copy.to_string_lossy()))?;
        folder_only.extend(plan.changes.iter().map(|change| change.address.clone()));
        for change in &again.changes {
            folder_only.remove(&change.address);
        }
        real = Some(again);
    }
    Ok(Planned {
        plan,
        folder_only,
        real,
        stamps: std::mem::take(&mut sandbox.stamps),
        copy: Some(sandbox.into_used()),
    })
}

/// The deepest folder that holds all local modules, or the root's own if only `/` does.
fn top_folder<'a>(scope: &DeploymentScope<'a>) -> &'a Path {
    let modules = scope
        .root
        .instances
        .iter()
        .map(|(_, id)| &scope.analysis.graph[*id]);
    let local: Vec<_> = modules
        .filter(|module| module.origin == ModuleOrigin::Local)
        .collect();
    let holds_all = |folder: &&Path| {
        folder.parent().is_some() && local.iter().all(|module| module.dir.starts_with(folder))
    };
    scope
        .root
        .dir
        .ancestors()
        .find(holds_all)
        .unwrap_or(&scope.root.dir)
}

/// Whether the commit can check, by a plan in the real folder, that only the copy's path causes a change.
fn can_plan_in_place(scope: &DeploymentScope) -> bool {
    // A lock file's hashes reject our providers.
    let lock_file = scope.root.dir.join(LOCK_FILE);
    let gets_one = scope
        .analysis
        .changes_of(scope.stack)
        .any(|file| file.path == lock_file);
    !scope.stack.backend_kind.plans_on_its_servers() && !lock_file.exists() && !gets_one
}

fn evidence(pair: &Pair) -> Vec<String> {
    pair.agree
        .iter()
        .map(|agreement| format!("{} = {}", agreement.path, agreement.value))
        .collect()
}

/// What the operator could pair by hand.
fn hints(pairing: Pairing, stored: &StoredAddresses) -> Vec<PairingHint> {
    let mut hints = Vec::new();
    for pair in [pairing.matches, pairing.suggestions, pairing.near_misses]
        .into_iter()
        .flatten()
    {
        hints.push(PairingHint {
            stored_as: stored.of(&pair.from),
            agree: evidence(&pair),
            address: pair.from,
            candidates: vec![pair.to],
            differ: pair.differ,
        });
    }
    for mut group in pairing.ambiguous {
        group.to.truncate(MOST_CANDIDATES);
        for from in group.from {
            hints.push(PairingHint {
                stored_as: stored.of(&from),
                address: from,
                candidates: group.to.clone(),
                agree: Vec::new(),
                differ: Vec::new(),
            });
        }
    }
    hints
}
