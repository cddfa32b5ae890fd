//! The journal in `.tfuplift/journal/`: one numbered folder for each commit, with everything before and after it.

pub(super) mod report_file;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use rayon::prelude::*;
use strum::IntoEnumIterator;

use super::manifest::{Manifest, Pointer, StoredFile, StoredState};
use super::writes::{FileWrite, Operation, StateWrite, Writes};
use crate::config::STATE_GUARD;
use crate::migration::backend::{PushMark, Snapshot};
use crate::migration::results::{GitRevision, RehearsalReport, Status};
use crate::migration::store::{self, Store};
use crate::migration::{Context, DeploymentId, Error, disk};

const JOURNAL: &str = "journal";
/// An empty file in an entry that a later run has taken up.
const INTERRUPTED: &str = "interrupted";
const MANIFEST: &str = "manifest.json";
const POINTER: &str = "elsewhere.json";
const RECORD: &str = "record.json";

type OldFile = (PathBuf, Option<Vec<u8>>);

/// Kept as the name of an empty file, so that changing it needs no free space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::AsRefStr, strum::EnumIter)]
#[strum(serialize_all = "SCREAMING-KEBAB-CASE")]
pub enum Phase {
    Writing,
    RollingBack,
    Done,
    RolledBack,
}

#[derive(Clone, Debug)]
pub struct JournalEntry {
    pub number: u32,
    pub phase: Phase,
    folder: PathBuf,
    /// The stack or estate whose journal holds the entry.
    home: PathBuf,
    manifest: Arc<Manifest>,
}

impl JournalEntry {
    /// Stores the writes, synced. The entry counts only once its phase marker, which comes last, exists.
    pub fn begin(
        writes: &Writes,
        report: Option<&RehearsalReport>,
        context: &Context,
    ) -> Result<Self, Error> {
        let git = GitRevision::around(&writes.home, &context.runner);
        let (number, folder) = next_folder(&Store::of(&writes.home))?;
        let stored = Self::store(writes, report, git, number, folder.clone());
        if stored.is_err() {
            let _ = std::fs::remove_dir_all(&folder);
        }
        stored
    }

    fn store(
        writes: &Writes,
        report: Option<&RehearsalReport>,
        git: Option<GitRevision>,
        number: u32,
        folder: PathBuf,
    ) -> Result<Self, Error> {
        let home = writes.home.clone();
        if let Some(report) = report {
            report_file::save(&folder.join(RECORD), report)?;
        }
        let keep = |side: &str, name: &str, bytes: &[u8]| -> Result<PathBuf, Error> {
            let path = Path::new(side).join(name);
            fs_err::create_dir_all(folder.join(side))?;
            disk::create_synced(&folder.join(&path), bytes)?;
            Ok(path)
        };
        let keep_file = |(index, file): (usize, &FileWrite)| -> Result<StoredFile, Error> {
            // Tools that look for `*.tf` below the stack must not find the copies.
            let own_name = file.path.file_name().unwrap_or_default().to_string_lossy();
            let name = format!("{index}-{own_name}.saved");
            let keep_side = |side, bytes: &Option<Vec<u8>>| {
                bytes
                    .as_ref()
                    .map(|bytes| keep(side, &name, bytes))
                    .transpose()
            };
            Ok(StoredFile {
                path: disk::relative(&home, &file.path),
                before: keep_side("before", &file.before)?,
                after: keep_side("after", &file.after)?,
                mode: file.mode,
            })
        };
        let mut manifest = Manifest {
            operation: writes.operation,
            at: Timestamp::now(),
            stacks: writes
                .stacks
                .iter()
                .map(|root| disk::relative(&home, root))
                .collect(),
            files: writes
                .files
                .par_iter()
                .enumerate()
                .map(keep_file)
                .collect::<Result<_, _>>()?,
            states: Vec::new(),
            untouched: writes.untouched.clone(),
            git,
            reads: writes.reads.clone(),
        };
        for (index, state) in writes.states.iter().enumerate() {
            let name = format!(
                "state-{index}-{}.json",
                state.id.workspace.replace('/', "_")
            );
            if let Some(original) = &state.before.ancient {
                keep("ancient", &name, original)?;
            }
            PushMark::of(&folder, index).create()?;
            manifest.states.push(StoredState {
                stack: disk::relative(&home, &state.id.stack),
                entry: state.id.entry.clone(),
                workspace: state.id.workspace.clone(),
                before: keep("before", &name, state.before.text.as_bytes())?,
                via: state
                    .via
                    .as_ref()
                    .map(|via| keep("via", &name, &via.to_json()))
                    .transpose()?,
                after: keep("after", &name, &state.after.to_json())?,
            });
        }
        for side in ["before", "after", "via", "ancient"] {
            disk::if_present(disk::sync_folder(&folder.join(side)))?;
        }
        store::save(&folder.join(MANIFEST), &manifest)?;
        for root in writes.stacks.iter().filter(|stack| **stack != home) {
            let pointer = Pointer {
                stack: disk::relative(root, &home),
                number,
            };
            store::save(&next_folder(&Store::of(root))?.1.join(POINTER), &pointer)?;
        }
        disk::replace(&folder.join(Phase::Writing.as_ref()), b"", disk::PRIVATE)?;
        Ok(Self {
            number,
            phase: Phase::Writing,
            folder,
            home,
            manifest: manifest.into(),
        })
    }

    /// The entries that concern a stack or an estate's root, newest first.
    pub fn history(root: &Path) -> Result<Vec<Self>, Error> {
        let store = Store::of(root);
        let mut entries = Vec::new();
        for number in numbers(&store)?.into_iter().rev() {
            let entry = match store::load::<Pointer>(&folder_of(&store, number).join(POINTER))? {
                Some(pointer) => Self::open(&disk::resolve(root, &pointer.stack), pointer.number)?,
                None => Self::open(root, number)?,
            };
            if let Some(entry) = entry
                && entry.concerns(root)
            {
                entries.push(entry);
            }
        }
        Ok(entries)
    }

    /// The commit that was interrupted, if the last one was.
    pub fn unfinished(root: &Path) -> Result<Option<Self>, Error> {
        let last = Self::history(root)?.into_iter().next();
        Ok(last.filter(|entry| matches!(entry.phase, Phase::Writing | Phase::RollingBack)))
    }

    /// The migrations and rewrites that have not been undone, newest first.
    pub fn standing(root: &Path) -> Result<Vec<Self>, Error> {
        let (mut undone, mut standing) = (Vec::new(), Vec::new());
        for entry in Self::history(root)?
            .into_iter()
            .filter(|entry| entry.phase == Phase::Done)
        {
            match entry.operation() {
                Operation::Undo(number) => undone.push((entry.home, number)),
                _ if undone.contains(&(entry.home.clone(), entry.number)) => {}
                _ => standing.push(entry),
            }
        }
        Ok(standing)
    }

    pub fn last_standing(root: &Path) -> Result<Option<Self>, Error> {
        Ok(Self::standing(root)?.into_iter().next())
    }

    fn open(home: &Path, number: u32) -> Result<Option<Self>, Error> {
        let folder = folder_of(&Store::of(home), number);
        let Some(phase) = Phase::iter().find(|phase| folder.join(phase.as_ref()).exists()) else {
            return Ok(None);
        };
        let manifest = Manifest::read(&folder.join(MANIFEST))?;
        Ok(Some(Self {
            number,
            phase,
            folder,
            home: home.to_owned(),
            manifest,
        }))
    }

    fn concerns(&self, root: &Path) -> bool {
        let way = disk::relative(&self.home, root);
        root == self.home
            || self
                .manifest
                .stacks
                .iter()
                .any(|stack| stack.as_os_str() == way.as_os_str())
    }

    pub fn operation(&self) -> Operation {
        self.manifest.operation
    }

    pub fn started(&self) -> Timestamp {
        self.manifest.at
    }

    pub fn git(&self) -> Option<&GitRevision> {
        self.manifest.git.as_ref()
    }

    pub fn reads(&self) -> &[(String, String)] {
        &self.manifest.reads
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn home(&self) -> &Path {
        &self.home
    }

    pub fn stacks(&self) -> Vec<PathBuf> {
        self.manifest
            .stacks
            .iter()
            .map(|stack| disk::resolve(&self.home, stack))
            .collect()
    }

    pub fn push_mark(&self, id: &DeploymentId) -> Result<PushMark, Error> {
        let mut states = self.manifest.states.iter();
        match states.position(|state| state.entry == id.entry && state.id(&self.home) == *id) {
            Some(number) => Ok(PushMark::of(&self.folder, number)),
            None => Err(Error::NotInCommit(id.clone())),
        }
    }

    /// The report of a migration. A rewrite or undo has none.
    pub fn report(&self) -> Result<Option<RehearsalReport>, Error> {
        let stored = report_file::load(&self.folder.join(RECORD), &self.home)?;
        Ok(stored.map(|stored| RehearsalReport {
            status: Status::Committed,
            ..stored
        }))
    }

    pub fn save_report(&self, report: &RehearsalReport) -> Result<(), Error> {
        report_file::save(&self.folder.join(RECORD), report)
    }

    /// Whether it writes any file but a guard.
    pub fn writes_files(&self) -> bool {
        self.manifest
            .files
            .iter()
            .any(|file| !file.path.ends_with(STATE_GUARD))
    }

    /// What it replaced in the files that are `wanted`. `None` is a file that did not exist.
    pub fn old_files(&self, wanted: impl Fn(&Path) -> bool) -> Result<Vec<OldFile>, Error> {
        let mut files = Vec::new();
        for stored in &self.manifest.files {
            let path = disk::resolve(&self.home, &stored.path);
            if wanted(&path) {
                let before = stored
                    .before
                    .as_ref()
                    .map(|name| fs_err::read(self.folder.join(name)));
                files.push((path, before.transpose()?));
            }
        }
        Ok(files)
    }

    pub fn file_paths(&self) -> Vec<PathBuf> {
        self.manifest
            .files
            .iter()
            .map(|file| file.path.clone())
            .collect()
    }

    /// The deployments whose states it writes.
    pub fn deployments(&self) -> Vec<DeploymentId> {
        self.manifest
            .states
            .iter()
            .map(|state| state.id(&self.home))
            .collect()
    }

    pub fn mark_interrupted(&self) {
        // It is only for the history, so a full disk must not stop the recovery.
        let _ = disk::create_synced(&self.folder.join(INTERRUPTED), b"");
    }

    pub fn was_interrupted(&self) -> bool {
        self.folder.join(INTERRUPTED).exists()
    }

    pub fn enter(&mut self, phase: Phase) -> Result<(), Error> {
        let marker = self.folder.join(phase.as_ref());
        fs_err::rename(self.folder.join(self.phase.as_ref()), &marker)?;
        self.phase = phase;
        Ok(disk::sync_parent(&marker)?)
    }

    /// Reads the stored files back.
    pub fn file_writes(&self) -> Result<Vec<FileWrite>, Error> {
        let bytes = |name: &PathBuf| fs_err::read(self.folder.join(name));
        let file = |stored: &StoredFile| -> Result<FileWrite, Error> {
            Ok(FileWrite {
                path: disk::resolve(&self.home, &stored.path),
                before: stored.before.as_ref().map(bytes).transpose()?,
                after: stored.after.as_ref().map(bytes).transpose()?,
                mode: stored.mode,
            })
        };
        self.manifest.files.iter().map(file).collect()
    }

    /// Reads the stored files and states back.
    pub fn writes(&self) -> Result<Writes, Error> {
        let state = |name: &PathBuf| {
            let path = self.folder.join(name);
            Snapshot::parse(fs_err::read(&path)?, &path.display())
        };
        let state_write = |stored: &StoredState| -> Result<StateWrite, Error> {
            Ok(StateWrite {
                id: stored.id(&self.home),
                before: state(&stored.before)?,
                via: stored
                    .via
                    .as_ref()
                    .map(state)
                    .transpose()?
                    .map(|via| via.state),
                after: state(&stored.after)?.state,
            })
        };
        Ok(Writes {
            operation: self.operation(),
            home: self.home.clone(),
            stacks: self.stacks(),
            files: self.file_writes()?,
            states: self
                .manifest
                .states
                .iter()
                .map(state_write)
                .collect::<Result<_, _>>()?,
            untouched: self.manifest.untouched.clone(),
            reads: self.manifest.reads.clone(),
        })
    }
}

/// No stack is read or written while its last commit is half done.
pub fn refuse_unfinished(roots: &[PathBuf]) -> Result<(), Error> {
    for root in roots.iter().filter_map(|root| root.canonicalize().ok()) {
        if JournalEntry::unfinished(&root)?.is_some() {
            return Err(Error::Unfinished(root));
        }
    }
    Ok(())
}

fn folder_of(store: &Store, number: u32) -> PathBuf {
    store.path(JOURNAL).join(format!("{number:04}"))
}

fn numbers(store: &Store) -> Result<Vec<u32>, Error> {
    let entries = disk::if_present(fs_err::read_dir(store.path(JOURNAL)))?
        .into_iter()
        .flatten()
        .flatten();
    let mut numbers: Vec<u32> = entries
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .collect();
    numbers.sort_unstable();
    Ok(numbers)
}

fn next_folder(store: &Store) -> Result<(u32, PathBuf), Error> {
    let number = numbers(store)?.last().map_or(1, |last| last + 1);
    let folder = folder_of(store, number);
    fs_err::create_dir_all(&folder)?;
    folder.ancestors().take(3).try_for_each(disk::sync_parent)?;
    Ok((number, folder))
}
