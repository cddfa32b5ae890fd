//! The plans of one workspace: today's, the one without the moves, and the migrated one.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::analysis::{Site, Workspace};
use super::backend::{self, Connection, DEFAULT_WORKSPACE, Settings};
use super::baseline::OldFiles;
use super::mirror::{self, Layout, Stamp};
use super::record::{PairingHint, PlanKind};
use super::sandbox::{Files, Planner, Sandbox};
use super::store::Store;
use super::{Analysis, Context, Error, Step};
use crate::config::{ConfigFile, ModuleOrigin, Root};
use crate::plan::{self, Assessment, AssessmentInput, FilesAuthor, Pair, Pairing, Plan};
use crate::propose::moves::{self, Cause, MovePlan};
use crate::propose::{RenameKind, kops};
use crate::state::{Address, Format, Key, ModulePath, Moves, State};
use crate::terraform::{Binary, LOCK_FILE};
use crate::version::Release;

/// Each round of pairing costs a plan, and resolves at least one more level of references.
const MOST_ROUNDS: usize = 12;

#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub analysis: &'a Analysis,
    pub layout: &'a Layout,
    pub site: &'a Site,
    pub root: &'a Root,
    pub workspace: &'a Workspace,
    pub toolbox: &'a super::Binaries,
    pub context: &'a Context,
}

/// A state on its way to the target.
#[derive(Clone, Debug)]
pub struct Migrated {
    pub moves: MovePlan,
    /// Moved and still in format 3, where the target needs format 4.
    pub via: Option<Arc<State>>,
    pub state: Arc<State>,
    /// Kept to compare the plan in the real folder with.
    pub today: Option<Arc<Plan>>,
    /// Who answers for what the plan has beyond today's.
    pub configuration: FilesAuthor,
}

pub struct Planned {
    pub plan: Plan,
    folder_only: BTreeSet<Address>,
    /// The plan less those changes, as far as a second one has shown it.
    real: Option<Plan>,
    pub stamps: Vec<Stamp>,
}

impl Trial<'_> {
    fn sandbox<'s>(&'s self, files: Files<'s>, binary: &'s Binary) -> Result<Sandbox<'s>, Error> {
        let Self {
            analysis,
            root,
            context,
            ..
        } = *self;
        Sandbox::new(
            Planner {
                analysis,
                root,
                workspace: &self.workspace.name,
                files,
                binary,
                context,
            },
            self.layout,
        )
    }

    fn announce(&self, kind: PlanKind) {
        let place = backend::describe(&self.root.dir, &self.workspace.name);
        self.context.step(Step::Plan {
            kind,
            place,
            objects: self.workspace.state().addresses().count(),
        });
    }

    /// Plans the baseline. If none of its file sets can be planned, the first one's error stands.
    pub fn today(
        &self,
        binary: &Binary,
        candidates: &[OldFiles],
    ) -> Option<Result<Planned, Error>> {
        self.announce(PlanKind::Today);
        let plan = |files| {
            let mut sandbox = self.sandbox(Files::Baseline(files), binary)?;
            let plan = sandbox.plan(self.workspace.state())?;
            self.finish(sandbox, plan, self.workspace.state())
        };
        let mut first_error = None;
        for files in candidates {
            match plan(files) {
                Err(error @ Error::Terraform { .. }) => _ = first_error.get_or_insert(error),
                other => return Some(other),
            }
        }
        first_error.map(Err)
    }

    /// Plans the proposal against the moved state, and moves whatever else the plans prove to be renamed.
    pub fn migrated(
        &self,
        binary: &Binary,
    ) -> Result<(Migrated, Planned, Vec<PairingHint>), Error> {
        self.announce(PlanKind::Migrated);
        let mut sandbox = self.sandbox(Files::Proposed, binary)?;
        let mut migrated = self.migrate_state((*self.workspace.moves).clone(), binary)?;
        for round in 1.. {
            let plan = sandbox.plan(&migrated.state)?;
            let pairing = plan::pair(&plan);
            let origins = StoredAddresses::new(self.workspace.state(), &migrated.moves.moves);
            let mut moves = migrated.moves.clone();
            for pair in pairing
                .matches
                .iter()
                .filter(|pair| self.may_move_unasked(&pair.to))
            {
                moves.add(
                    origins.of(&pair.from),
                    pair.to.clone(),
                    Cause::Paired,
                    evidence(pair),
                );
            }
            if moves.moves == migrated.moves.moves || round == MOST_ROUNDS {
                let planned = self.finish(sandbox, plan, &migrated.state)?;
                return Ok((migrated, planned, hints(pairing, &origins)));
            }
            self.announce(PlanKind::Migrated);
            migrated = self.migrate_state(moves, binary)?;
        }
        unreachable!("the last round returns")
    }

    pub fn without_moves(
        &self,
        binary: &Binary,
        migrated: Option<&Migrated>,
    ) -> Result<Assessment, Error> {
        let moves = &migrated
            .map_or(&*self.workspace.moves, |migrated| &migrated.moves)
            .moves;
        let configuration =
            migrated.map_or(FilesAuthor::Unknown, |migrated| migrated.configuration);
        self.announce(PlanKind::WithoutMoves);
        let mut sandbox = self.sandbox(Files::Proposed, binary)?;
        let state = self.migrate_state(MovePlan::default(), binary)?.state;
        let plan = sandbox.plan(&state)?;
        let planned = self.finish(sandbox, plan, &state)?;
        let moved = state
            .addresses()
            .map(|(address, _)| (address.clone(), moves.destination(address)));
        let same_objects: Vec<_> = moved.filter(|(from, to)| from != to).collect();
        Ok(self.assess(&planned, &state, configuration, |basis| {
            plan::assess(
                &planned.plan,
                &AssessmentInput {
                    same_objects: &same_objects,
                    ..basis
                },
            )
        }))
    }

    /// Pairing does not know that a protected type needs more evidence, and format 3 has no string keys.
    fn may_move_unasked(&self, address: &Address) -> bool {
        let has_new_keys = matches!(address.key, Some(Key::Name(_)))
            || address.module != address.module.without_keys();
        (self.workspace.state().format() == Format::V4 || !has_new_keys)
            && !self.analysis.options.protected.contains(&address.type_name)
    }

    /// The state as it will be pushed.
    fn migrate_state(&self, moves: MovePlan, binary: &Binary) -> Result<Migrated, Error> {
        let before = self.workspace.state();
        let keeps_all = |from: &State, moves: &Moves, to: &State| {
            from.first_lost(moves, to)
                .map_or(Ok(()), |lost| Err(Error::ObjectLost(lost.to_string())))
        };
        let mut state = before.moved(&moves.moves)?;
        if state.release() < binary.release {
            state = state.with_writer(binary.version.clone());
        }
        let mut via = None;
        if binary.release > Release::V0_12 && !before.holds_nothing() {
            if state.format() == Format::V3 {
                let converted = self.converted(&state, binary)?;
                via = Some(std::mem::replace(&mut state, converted).into());
            }
            let (choices, given) = (
                &self.analysis.provisions.choices,
                &self.analysis.options.decisions.provider_sources,
            );
            let sources: HashMap<&str, &str> = choices
                .by_name
                .keys()
                .filter_map(|name| Some((name.as_str(), choices.source(name, given)?)))
                .collect();
            let qualified = moves::qualified_providers(&state, binary.release, |name| {
                sources.get(name).copied()
            });
            state = state.moved(&qualified.map_err(Error::NeedsSource)?)?;
        }
        keeps_all(before, &moves.moves, &state)?;
        Ok(Migrated {
            moves,
            via,
            state: state.into(),
            today: None,
            configuration: FilesAuthor::Unknown,
        })
    }

    /// A format 3 state as the binary itself converts it to format 4.
    fn converted(&self, state: &State, binary: &Binary) -> Result<State, Error> {
        let scratch = Store::of(&self.root.dir).scratch()?;
        let settings = Settings::local_in(scratch.path());
        backend::place(&settings, DEFAULT_WORKSPACE, state)?;
        let connection = Connection::open(&self.root.dir, &settings, self.toolbox, self.context)?;
        Ok(Arc::unwrap_or_clone(
            connection.pull_with(binary, DEFAULT_WORKSPACE)?.state,
        ))
    }

    /// Finds the changes that vanish once the state's absolute paths point into the copy too.
    fn finish(&self, mut sandbox: Sandbox, plan: Plan, state: &State) -> Result<Planned, Error> {
        let real = self.top_folder().to_string_lossy();
        let (mut folder_only, mut without_them) = (BTreeSet::new(), None);
        if !plan.is_empty()
            && self.can_plan_in_place()
            && state.objects().any(|object| object.mentions(&real))
        {
            let copy = mirror::below(sandbox.base(), self.top_folder());
            let again = sandbox.plan(&state.relocated(&real, &copy.to_string_lossy()))?;
            let remaining: BTreeSet<&Address> =
                again.changes.iter().map(|change| &change.address).collect();
            folder_only.extend(
                plan.changes
                    .iter()
                    .map(|c| &c.address)
                    .filter(|a| !remaining.contains(a))
                    .cloned(),
            );
            without_them = Some(again);
        }
        Ok(Planned {
            plan,
            folder_only,
            real: without_them,
            stamps: sandbox.stamps,
        })
    }

    /// The deepest folder that holds all local modules, or the root's own if only `/` does.
    fn top_folder(&self) -> &Path {
        let modules = self
            .root
            .instances
            .iter()
            .map(|(_, id)| &self.analysis.stack[*id]);
        let local: Vec<&Path> = modules
            .filter(|module| module.origin == ModuleOrigin::Local)
            .map(|m| &*m.dir)
            .collect();
        let mut ancestors = self
            .root
            .dir
            .ancestors()
            .filter(|folder| folder.parent().is_some());
        ancestors
            .find(|folder| local.iter().all(|dir| dir.starts_with(folder)))
            .unwrap_or(&self.root.dir)
    }

    /// Whether the commit can check, by a plan in the real folder, that only the copy's path causes a change.
    fn can_plan_in_place(&self) -> bool {
        // These backends would run the plan on their servers, and a lock file's hashes reject our providers.
        !matches!(self.site.backend.as_str(), "remote" | "atlas" | "cloud")
            && !self.root.dir.join(LOCK_FILE).exists()
    }

    /// Whether kOps provably wrote what declares a resource of the root, or an output, and we leave that as it is.
    fn is_generated(&self) -> impl Fn(Option<&Address>) -> bool {
        let module = &self.analysis.stack[self.root.module];
        let is_unchanged = |file: &&ConfigFile| {
            self.analysis
                .proposal
                .files
                .iter()
                .all(|new| new.path != file.real_path)
        };
        let generated = kops::generated_file(module).filter(is_unchanged);
        let resources = module.outline.resources.iter();
        let by_hand = resources.filter(|resource| {
            generated.is_some_and(|file| file.path() != resource.location.path())
        });
        let by_hand: HashSet<(&str, &str)> = by_hand
            .map(|resource| (&*resource.type_name, &*resource.name))
            .collect();
        move |address| {
            let is_by_hand = |at: &Address| {
                !at.module.is_root() || by_hand.contains(&(&*at.type_name, &*at.name))
            };
            generated.is_some() && !address.is_some_and(is_by_hand)
        }
    }

    /// The resources that the operator names otherwise than kOps will, each with the address that kOps will write.
    fn regenerated_as(&self) -> Vec<(Address, Address)> {
        let mut pairs = Vec::new();
        for rename in self
            .analysis
            .proposal
            .renames
            .iter()
            .filter(|rename| rename.module == self.root.module)
        {
            if let Some(generated) = self
                .analysis
                .kops_name(rename)
                .filter(|name| *name != rename.new)
                && let Ok(chosen) = rename
                    .symbol()
                    .named(&rename.new)
                    .to_string()
                    .parse::<Address>()
            {
                pairs.push((
                    chosen.clone(),
                    Address {
                        name: generated,
                        ..chosen
                    },
                ));
            }
        }
        pairs
    }

    fn assess(
        &self,
        planned: &Planned,
        state: &State,
        configuration: FilesAuthor,
        judge: impl FnOnce(AssessmentInput) -> Assessment,
    ) -> Assessment {
        let renames = self.analysis.proposal.renames.iter();
        let outputs = renames.filter(|rename| {
            rename.kind == RenameKind::Output && rename.module == self.root.module
        });
        let renamed_outputs: BTreeMap<_, _> = outputs
            .map(|rename| (rename.old.clone(), rename.new.clone()))
            .collect();
        judge(AssessmentInput {
            folder_only: &planned.folder_only,
            renamed_outputs: &renamed_outputs,
            readers: &|output| self.analysis.readers().of(self.site, output),
            is_generated: &self.is_generated(),
            protected: &self.analysis.options.protected,
            ..AssessmentInput::new(state, configuration, &self.context.secrets)
        })
    }

    pub fn assess_today(&self, today: &Planned) -> Assessment {
        self.assess(
            today,
            self.workspace.state(),
            FilesAuthor::Untouched,
            |basis| {
                plan::assess(
                    &today.plan,
                    &AssessmentInput {
                        is_generated: &|_| false,
                        ..basis
                    },
                )
            },
        )
    }

    pub fn assess_migrated(&self, migrated: &Migrated, planned: &Planned) -> Assessment {
        let today = migrated.today.as_deref();
        let alike = migrated
            .moves
            .listed
            .iter()
            .filter(|listed| listed.cause == Cause::Resembles);
        let alike: BTreeSet<&str> = alike.map(|listed| listed.to.as_str()).collect();
        let is_doubtful = |address: &Address| {
            let modules = (1..=address.module.0.len()).map(|depth| {
                ModulePath::from_names(address.module.names().take(depth)).to_string()
            });
            !alike.is_empty()
                && modules
                    .chain([address.resource().to_string()])
                    .any(|name| alike.contains(name.as_str()))
        };
        // No move covers what has yet to be created.
        let renamed = moves::renamer(
            &self.analysis.stack,
            &self.root.dir,
            &self.analysis.proposal,
        );
        let migrated_address =
            |address: &Address| renamed(&migrated.moves.moves.destination(address));
        self.assess(planned, &migrated.state, migrated.configuration, |basis| {
            let basis = AssessmentInput {
                today,
                migrated_address: &migrated_address,
                is_doubtful: &is_doubtful,
                regenerated_as: &self.regenerated_as(),
                ..basis
            };
            plan::assess(&planned.plan, &basis)
        })
    }
}

impl Planned {
    /// The best knowledge of what the real folder would plan.
    pub fn real(&self) -> &Plan {
        self.real.as_ref().unwrap_or(&self.plan)
    }

    /// A plan that was made in the stack's own folder.
    pub fn in_place(plan: Plan) -> Self {
        Self {
            plan,
            folder_only: BTreeSet::new(),
            real: None,
            stamps: Vec::new(),
        }
    }
}

/// The address that each instance of a moved state has in the stored one.
pub struct StoredAddresses(HashMap<Address, Address>);

impl StoredAddresses {
    pub fn new(stored: &State, moves: &Moves) -> Self {
        Self(
            stored
                .addresses()
                .map(|(address, _)| (moves.destination(address), address.clone()))
                .collect(),
        )
    }

    /// A plan writes `[0]` for a counted resource's only instance, which format 3 stores without a key.
    pub fn of(&self, planned: &Address) -> Address {
        let first = || {
            self.0.get(&Address {
                key: planned.key.is_none().then_some(Key::Index(0)),
                ..planned.clone()
            })
        };
        self.0
            .get(planned)
            .or_else(first)
            .unwrap_or(planned)
            .clone()
    }
}

fn evidence(pair: &Pair) -> Vec<String> {
    pair.agree
        .iter()
        .map(|agreement| format!("{} = {}", agreement.path, agreement.value))
        .collect()
}

/// What the operator could pair by hand.
fn hints(pairing: Pairing, origins: &StoredAddresses) -> Vec<PairingHint> {
    /// More than this many look-alikes are no help as a list.
    const MOST_CANDIDATES: usize = 20;
    let single = |pair: Pair| PairingHint {
        address: pair.from.to_string(),
        stored_as: origins.of(&pair.from).to_string(),
        candidates: vec![pair.to.to_string()],
        agree: evidence(&pair),
        differ: pair.differ,
    };
    let pairs = [pairing.matches, pairing.suggestions, pairing.near_misses]
        .into_iter()
        .flatten();
    let mut hints: Vec<PairingHint> = pairs.map(single).collect();
    for group in pairing.ambiguous {
        let candidates: Vec<String> = group
            .to
            .iter()
            .take(MOST_CANDIDATES)
            .map(Address::to_string)
            .collect();
        hints.extend(group.from.iter().map(|from| PairingHint {
            address: from.to_string(),
            stored_as: origins.of(from).to_string(),
            candidates: candidates.clone(),
            agree: Vec::new(),
            differ: Vec::new(),
        }));
    }
    hints
}
