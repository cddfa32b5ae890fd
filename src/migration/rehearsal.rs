//! The whole migration on copies: every workspace of every stack, planned side by side.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use jiff::Timestamp;

use super::analysis::{Access, Site, Workspace};
use super::baseline::Baseline;
use super::journal::{FileWrite, Operation, StateWrite, Writes};
use super::mirror::{Layout, Stamp};
use super::record::{
    DataResource, DeploymentReport, Outcome, ProviderUse, RehearsalReport, Renamed, Status,
};
use super::trial::{Migrated, StoredAddresses, Trial};
use super::{
    Analysis, Binaries, Context, Error, Options, advice, disk, joined, obstacles, route, sandbox,
};
use crate::plan::{self, FilesAuthor};
use crate::secrets::Secrets;
use crate::state::{Mode, State};
use crate::terraform::Binary;
use crate::version::Release;

/// Workspaces planned at once, each with up to two Terraform processes.
const WORKERS: usize = 3;

#[derive(Clone)]
pub struct Rehearsal {
    pub record: RehearsalReport,
    pub analysis: Arc<Analysis>,
    pub(super) toolbox: Binaries,
    /// For each of the record's workspaces, unless its plan failed.
    pub(super) migrated: Vec<Option<Migrated>>,
    pub(super) stamps: Vec<Stamp>,
}

struct Tried {
    record: DeploymentReport,
    migrated: Option<Migrated>,
    stamps: Vec<Stamp>,
    /// The binary that made today's plan.
    today: Option<Binary>,
}

/// Plans today's stack and the migrated one. Writes nothing outside `.tfuplift/`.
pub fn rehearse(
    analysis: Arc<Analysis>,
    toolbox: &Binaries,
    context: &Context,
) -> Result<Rehearsal, Error> {
    for release in analysis.needed_releases() {
        toolbox.pusher(release)?;
    }
    let target = toolbox.need(analysis.target)?;
    if analysis.target == Release::Tofu
        && context.runner.environment().get("TF_ENCRYPTION").is_some()
    {
        return Err(Error::Encrypts);
    }
    let layout = sandbox::layout(&analysis);
    let (tried, obstacles) = std::thread::scope(|scope| {
        let obstacles = scope.spawn(|| obstacles::of_migration(&analysis, &context.secrets));
        let tried = each(&trials(&analysis, &layout, toolbox, context), |trial| {
            try_out(trial, target)
        });
        (tried, joined(obstacles))
    });
    let (mut workspaces, mut migrated, mut stamps) = (Vec::new(), Vec::new(), Vec::new());
    let mut today = None;
    for tried in tried {
        let tried = tried?;
        today = today.or(tried.today);
        workspaces.push(tried.record);
        migrated.push(tried.migrated);
        stamps.extend(tried.stamps);
    }
    let mut obstacles = obstacles?;
    obstacles.extend(obstacles::other_checkouts(&analysis, &workspaces));
    let is_from_0_11 = today
        .as_ref()
        .is_some_and(|today: &Binary| today.release == Release::V0_11);
    let (proposal, home) = (&analysis.proposal, &analysis.sites[0].root);
    let is_done = proposal.files.is_empty()
        && workspaces
            .iter()
            .all(|w| !w.is_pushed && w.migrated.assessment().is_some());
    let provider =
        |(name, choice): (&String, &crate::propose::providers::ProviderChoice)| ProviderUse {
            name: name.clone(),
            today: choice.today.version().filter(|_| is_from_0_11).cloned(),
            target: choice.target.version().cloned(),
        };
    let renamed = |rename: &crate::propose::Rename| Renamed {
        key: rename.key.clone(),
        new: rename.new.clone(),
        why: rename.why.into(),
    };
    let mut record = RehearsalReport {
        at: Timestamp::now(),
        status: if is_done {
            Status::NothingToDo
        } else {
            Status::Rehearsed
        },
        today,
        target: target.clone(),
        refresh: analysis.options.refresh,
        providers: analysis
            .provisions
            .choices
            .by_name
            .iter()
            .map(provider)
            .collect(),
        route: route::route(&analysis),
        renames: proposal.renames.iter().map(renamed).collect(),
        files: proposal
            .files
            .iter()
            .map(|file| disk::relative(home, &file.path))
            .collect(),
        obstacles,
        allow: Vec::new(),
        command: advice::command(&analysis, &context.secrets),
        cautions: advice::cautions(&analysis, &workspaces),
        next_steps: advice::next_steps(&analysis, target, &workspaces),
        workspaces,
    };
    record.tell_risks_apart();
    if is_done {
        record.inherit_acceptances(home);
    }
    Ok(Rehearsal {
        record,
        analysis,
        toolbox: toolbox.clone(),
        migrated,
        stamps,
    })
}

impl Rehearsal {
    /// For each workspace, what the target would plan if only the files changed.
    pub fn plan_without_moves(&self, context: &Context) -> Result<Vec<Outcome>, Error> {
        let layout = sandbox::layout(&self.analysis);
        let trials: Vec<_> = trials(&self.analysis, &layout, &self.toolbox, context)
            .into_iter()
            .zip(&self.migrated)
            .collect();
        let plan = |(trial, migrated): &(Trial, &Option<Migrated>)| {
            Outcome::of(
                trial.without_moves(&self.record.target, migrated.as_ref()),
                context,
            )
        };
        each(&trials, plan).into_iter().collect()
    }

    /// The address that an instance of a workspace's migrated plan has in the stored state.
    pub fn stored_address(&self, workspace: usize, planned: &str) -> String {
        let stored = || {
            let before = self
                .analysis
                .sites
                .iter()
                .flat_map(Site::planned_workspaces)
                .nth(workspace)?
                .state();
            let moves = &self.migrated.get(workspace)?.as_ref()?.moves.moves;
            Some(
                StoredAddresses::new(before, moves)
                    .of(&planned.parse().ok()?)
                    .to_string(),
            )
        };
        stored().unwrap_or_else(|| planned.to_owned())
    }

    pub(super) fn writes(&self) -> Writes {
        let planned = self
            .analysis
            .sites
            .iter()
            .flat_map(|site| site.planned_workspaces().map(move |w| (site, w)));
        let (mut states, mut untouched) = (Vec::new(), Vec::new());
        for (((site, workspace), migrated), record) in
            planned.zip(&self.migrated).zip(&self.record.workspaces)
        {
            match migrated.clone().filter(|_| record.is_pushed) {
                Some(Migrated {
                    via, state: after, ..
                }) => {
                    let (root, before) = (site.root.clone(), workspace.snapshot.clone());
                    states.push(StateWrite {
                        root,
                        workspace: workspace.name.clone(),
                        before,
                        via,
                        after,
                    });
                }
                None => untouched.push(workspace.state().fingerprint()),
            }
        }
        let (roots, files) = (self.analysis.roots(), file_writes(&self.analysis));
        Writes {
            operation: Operation::Migrate,
            roots,
            files,
            states,
            untouched,
        }
    }
}

pub(super) fn file_writes(analysis: &Analysis) -> Vec<FileWrite> {
    let bytes = |text: &Option<String>| text.clone().map(String::into_bytes);
    analysis
        .proposal
        .files
        .iter()
        .map(|file| FileWrite::new(file.path.clone(), bytes(&file.before), bytes(&file.after)))
        .chain(analysis.proposal.copies.iter().map(|copy| FileWrite {
            mode: copy.mode,
            ..FileWrite::new(copy.path.clone(), None, Some(copy.bytes.to_vec()))
        }))
        .collect()
}

/// One for each workspace that is planned, in the order of the record's.
pub(super) fn trials<'a>(
    analysis: &'a Analysis,
    layout: &'a Layout,
    toolbox: &'a Binaries,
    context: &'a Context,
) -> Vec<Trial<'a>> {
    let sites = analysis.sites.iter().zip(&analysis.stack.roots);
    let of_site = |(site, root): (&'a Site, _)| {
        site.planned_workspaces().map(move |workspace| Trial {
            analysis,
            layout,
            site,
            root,
            workspace,
            toolbox,
            context,
        })
    };
    sites.flat_map(of_site).collect()
}

fn try_out(trial: &Trial, target: &Binary) -> Result<Tried, Error> {
    let Trial {
        analysis,
        site,
        workspace,
        context,
        ..
    } = *trial;
    let baseline = Baseline::of(analysis, trial.root, workspace)?;
    let (today_binary, old_files) = match &baseline {
        Baseline::Known { release, files } => (trial.toolbox.find(*release), &files[..]),
        Baseline::Unchanged | Baseline::Missing => (None, &[][..]),
    };
    let (today, attempt) = std::thread::scope(|scope| {
        let today = today_binary.map(|binary| scope.spawn(|| trial.today(binary, old_files)));
        let attempt = trial.migrated(target);
        (today.and_then(joined), attempt)
    });
    let today_plan = today
        .as_ref()
        .and_then(|today| today.as_ref().ok())
        .map(|today| today.real());
    let (migrated, assessment, hints, stamps) = match attempt {
        Ok((mut migrated, planned, hints)) => {
            migrated.today = today_plan.cloned().map(Arc::new);
            migrated.configuration = match baseline {
                Baseline::Unchanged if migrated.moves.listed.is_empty() => FilesAuthor::Untouched,
                Baseline::Known { .. } => FilesAuthor::Rewritten,
                Baseline::Unchanged | Baseline::Missing => FilesAuthor::Unknown,
            };
            let assessment = trial.assess_migrated(&migrated, &planned);
            (Some(migrated), Ok(assessment), hints, planned.stamps)
        }
        Err(error) => (None, Err(error), Vec::new(), Vec::new()),
    };
    let mut outcome = Outcome::of(assessment, context)?;
    if let Outcome::Failed(trouble) = &mut outcome {
        trouble.hop = failing_hop(trial)?;
    }
    let before = workspace.state();
    let is_pushed = workspace.is_in_use()
        && migrated
            .as_ref()
            .is_some_and(|m| m.state.fingerprint() != before.fingerprint());
    let record = DeploymentReport {
        stack: site.root.clone(),
        name: workspace.name.clone(),
        backend: site.backend.clone(),
        is_pushed,
        is_irreversible: is_pushed && !site.can_undo(workspace, target.release),
        moves: migrated
            .as_ref()
            .map_or(&*workspace.moves, |migrated| &migrated.moves)
            .listed
            .clone(),
        state_mv: migrated
            .as_ref()
            .map(|m| advice::safe_state_mv(before, &m.moves.moves))
            .unwrap_or_default(),
        data: migrated
            .as_ref()
            .map(|migrated| {
                holders(
                    workspace,
                    migrated,
                    &trial.analysis.options,
                    &context.secrets,
                )
            })
            .unwrap_or_default(),
        today: today
            .map(|today| Outcome::of(today.map(|today| trial.assess_today(&today)), context))
            .transpose()?,
        without_moves: None,
        migrated: outcome,
        in_place: None,
        hints,
    };
    Ok(Tried {
        record,
        migrated,
        stamps,
        today: today_binary.cloned(),
    })
}

/// The first hop whose release cannot plan the stack. Hops whose binary is not at hand are not told apart.
fn failing_hop(trial: &Trial) -> Result<Option<(Release, Release)>, Error> {
    let hops = route::route(trial.analysis);
    let [first, .., last] = &hops[..] else {
        return Ok(None);
    };
    let mut from = first.from;
    for hop in hops.iter().filter(|hop| hop.to != last.to) {
        let Some(binary) = trial.toolbox.find(hop.to) else {
            continue;
        };
        let options = Options {
            target: Some(hop.to),
            ..trial.analysis.options.clone()
        };
        let attempt = Analysis::take(&options, Access::Everything(trial.toolbox), trial.context)
            .and_then(|analysis| {
                let layout = sandbox::layout(&analysis);
                let trials = trials(&analysis, &layout, trial.toolbox, trial.context);
                let is_same = |other: &&Trial| {
                    other.root.dir == trial.root.dir && other.workspace.name == trial.workspace.name
                };
                trials
                    .iter()
                    .filter(is_same)
                    .try_for_each(|trial| trial.migrated(binary).map(drop))
            });
        match attempt {
            Ok(()) => from = hop.to,
            Err(Error::Interrupted) => return Err(Error::Interrupted),
            Err(_) => return Ok(Some((from, hop.to))),
        }
    }
    Ok(Some((from, last.to)))
}

fn holders(
    workspace: &Workspace,
    migrated: &Migrated,
    options: &Options,
    secrets: &Secrets,
) -> Vec<DataResource> {
    fn holding<'a>(
        state: &'a State,
        options: &Options,
    ) -> impl Iterator<Item = (crate::state::Object<'a>, &'static str)> {
        let current = state
            .objects()
            .filter(|object| object.address.mode == Mode::Managed && !object.deposed);
        current.filter_map(|object| {
            plan::holds(&object.address.type_name, &options.protected).map(|noun| (object, noun))
        })
    }
    let ids_after: HashMap<_, _> = holding(&migrated.state, options)
        .map(|(object, _)| (object.address, object.id()))
        .collect();
    let masked = |id: Option<String>| id.map(|id| secrets.mask(&id).into_owned());
    let holder = |(object, noun): (crate::state::Object, &str)| {
        let new_address = migrated.moves.moves.destination(object.address);
        DataResource {
            holds: noun.to_owned(),
            address: object.address.to_string(),
            id: masked(object.id()),
            new_id: masked(ids_after.get(&new_address).cloned().flatten()),
            new_address: new_address.to_string(),
        }
    };
    holding(workspace.state(), options).map(holder).collect()
}

/// Works through `items` on a few threads of their own, since the work mostly waits for Terraform.
fn each<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let (next, results) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
    std::thread::scope(|scope| {
        for _ in 0..WORKERS.min(items.len()) {
            scope.spawn(|| {
                while let index = next.fetch_add(1, Ordering::Relaxed)
                    && let Some(item) = items.get(index)
                {
                    let result = work(item);
                    results
                        .lock()
                        .unwrap_or_else(PoisonError::into_inner)
                        .push((index, result));
                }
            });
        }
    });
    let mut results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
