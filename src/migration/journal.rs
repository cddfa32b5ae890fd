//! The journal in `.tfuplift/journal/`: one numbered folder for each commit, with everything before and after it.
//!
//! Paths are stored relative to the stack, so that a moved or copied checkout acts on itself.

use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::backend::{self, Snapshot};
use super::store::{self, Store};
use super::{Error, RehearsalReport, disk};
use crate::state::{Fingerprint, State};

const JOURNAL: &str = "journal";
const MANIFEST: &str = "manifest.json";
/// Stands in for the manifest in the other stacks of a joint commit.
const POINTER: &str = "elsewhere.json";
const NEW_FILE_MODE: u32 = 0o666;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Operation {
    Migrate,
    Rewrite,
    /// Reverses the entry with this number.
    Undo(u32),
}

/// Kept as the name of an empty file, so that changing it needs no free space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Writing,
    RollingBack,
    Done,
    RolledBack,
}

/// Everything that one commit writes.
#[derive(Clone, Debug)]
pub struct Writes {
    pub operation: Operation,
    pub roots: Vec<PathBuf>,
    pub files: Vec<FileWrite>,
    pub states: Vec<StateWrite>,
    /// The states that needed no push, by which undo knows whether they were written later.
    pub untouched: Vec<Fingerprint>,
}

/// `None` is a file that does not exist.
#[derive(Clone, Debug)]
pub struct FileWrite {
    pub path: PathBuf,
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
    /// For the side on which the file has to be created.
    pub mode: u32,
}

#[derive(Clone, Debug)]
pub struct StateWrite {
    pub root: PathBuf,
    pub workspace: String,
    pub before: Snapshot,
    /// The moved format 3 state, for a target that cannot read `before`.
    pub via: Option<Arc<State>>,
    pub after: Arc<State>,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub number: u32,
    pub phase: Phase,
    folder: PathBuf,
    /// The stack whose journal holds the entry.
    home: PathBuf,
    manifest: Manifest,
}

/// Whether a commit may have written one of its states. If not, whatever the backend holds is someone else's work.
///
/// It is kept as the name of an empty file, like the phase. An entry without that file counts as having pushed.
pub struct PushMark {
    unset: PathBuf,
    set: PathBuf,
}

impl PushMark {
    fn of(folder: &Path, index: usize) -> Self {
        Self {
            unset: folder.join(format!("NOT-PUSHED-{index}")),
            set: folder.join(format!("PUSHED-{index}")),
        }
    }

    pub fn is_set(&self) -> bool {
        !self.unset.exists()
    }

    pub fn set(&self) -> io::Result<()> {
        disk::if_present(fs_err::rename(&self.unset, &self.set))?;
        disk::sync_parent(&self.set)
    }

    pub fn clear(&self) -> io::Result<()> {
        fs_err::rename(&self.set, &self.unset)?;
        disk::sync_parent(&self.unset)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Manifest {
    operation: Operation,
    at: Timestamp,
    stacks: Vec<PathBuf>,
    files: Vec<StoredFile>,
    states: Vec<StoredState>,
    untouched: Vec<Fingerprint>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct StoredFile {
    path: PathBuf,
    before: Option<PathBuf>,
    after: Option<PathBuf>,
    mode: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct StoredState {
    stack: PathBuf,
    workspace: String,
    before: PathBuf,
    via: Option<PathBuf>,
    after: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Pointer {
    stack: PathBuf,
    number: u32,
}

impl Phase {
    const ALL: [Self; 4] = [
        Self::Writing,
        Self::RollingBack,
        Self::Done,
        Self::RolledBack,
    ];

    fn marker(self) -> &'static str {
        match self {
            Self::Writing => "WRITING",
            Self::RollingBack => "ROLLING-BACK",
            Self::Done => "DONE",
            Self::RolledBack => "ROLLED-BACK",
        }
    }
}

impl std::fmt::Display for Operation {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.pad(match self {
            Self::Migrate => "migration",
            Self::Rewrite => "rewrite",
            Self::Undo(_) => "undo",
        })
    }
}

impl FileWrite {
    pub fn new(path: PathBuf, before: Option<Vec<u8>>, after: Option<Vec<u8>>) -> Self {
        let mode = std::fs::metadata(&path).map_or(NEW_FILE_MODE, |file| file.mode() & 0o777);
        Self {
            path,
            before,
            after,
            mode,
        }
    }
}

impl Entry {
    /// Stores the writes, synced. The entry counts only once its phase marker, which comes last, exists.
    pub fn begin(writes: &Writes, record: Option<&RehearsalReport>) -> Result<Self, Error> {
        let home = writes.roots[0].clone();
        let (number, folder) = next_folder(&Store::of(&home))?;
        let stored = record.map_or(Ok(()), |record| record.save_in(&folder));
        let stored = stored.and_then(|()| Self::store(writes, home, number, folder.clone()));
        stored.inspect_err(|_| drop(std::fs::remove_dir_all(&folder)))
    }

    fn store(writes: &Writes, home: PathBuf, number: u32, folder: PathBuf) -> Result<Self, Error> {
        let keep = |side: &str, name: &str, bytes: &[u8]| -> Result<PathBuf, Error> {
            let path = Path::new(side).join(name);
            fs_err::create_dir_all(folder.join(side))?;
            disk::replace(&folder.join(&path), bytes, disk::PRIVATE)?;
            Ok(path)
        };
        let mut manifest = Manifest {
            operation: writes.operation,
            at: Timestamp::now(),
            stacks: writes
                .roots
                .iter()
                .map(|root| disk::relative(&home, root))
                .collect(),
            files: Vec::new(),
            states: Vec::new(),
            untouched: writes.untouched.clone(),
        };
        for (index, file) in writes.files.iter().enumerate() {
            // Tools that look for `*.tf` below the stack must not find the copies.
            let name = format!(
                "{index}-{}.saved",
                file.path.file_name().unwrap_or_default().to_string_lossy()
            );
            manifest.files.push(StoredFile {
                path: disk::relative(&home, &file.path),
                before: file
                    .before
                    .as_ref()
                    .map(|bytes| keep("before", &name, bytes))
                    .transpose()?,
                after: file
                    .after
                    .as_ref()
                    .map(|bytes| keep("after", &name, bytes))
                    .transpose()?,
                mode: file.mode,
            });
        }
        for (index, state) in writes.states.iter().enumerate() {
            let name = format!("state-{index}-{}.json", state.workspace.replace('/', "_"));
            state
                .before
                .ancient
                .as_ref()
                .map(|original| keep("ancient", &name, original))
                .transpose()?;
            fs_err::write(PushMark::of(&folder, index).unset, "")?;
            manifest.states.push(StoredState {
                stack: disk::relative(&home, &state.root),
                workspace: state.workspace.clone(),
                before: keep("before", &name, state.before.text.as_bytes())?,
                via: state
                    .via
                    .as_ref()
                    .map(|via| keep("via", &name, &via.to_json()))
                    .transpose()?,
                after: keep("after", &name, &state.after.to_json())?,
            });
        }
        store::save(&folder.join(MANIFEST), &manifest)?;
        for root in &writes.roots[1..] {
            let pointer = Pointer {
                stack: disk::relative(root, &home),
                number,
            };
            store::save(&next_folder(&Store::of(root))?.1.join(POINTER), &pointer)?;
        }
        disk::replace(&folder.join(Phase::Writing.marker()), b"", disk::PRIVATE)?;
        Ok(Self {
            number,
            phase: Phase::Writing,
            folder,
            home,
            manifest,
        })
    }

    /// The entries that concern a stack, newest first.
    pub fn history(root: &Path) -> Result<Vec<Self>, Error> {
        let store = Store::of(root);
        let mut entries = Vec::new();
        for number in numbers(&store)?.into_iter().rev() {
            let entry = match store::load::<Pointer>(&folder_of(&store, number).join(POINTER))? {
                Some(pointer) => Self::open(&disk::resolve(root, &pointer.stack), pointer.number)?,
                None => Self::open(root, number)?,
            };
            entries.extend(entry.filter(|entry| entry.roots().iter().any(|other| other == root)));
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
        let Some(phase) = Phase::ALL
            .into_iter()
            .find(|phase| folder.join(phase.marker()).exists())
        else {
            return Ok(None);
        };
        let path = folder.join(MANIFEST);
        let manifest = store::load(&path)?.ok_or_else(|| Error::Stored {
            path,
            why: "it is missing".into(),
        })?;
        Ok(Some(Self {
            number,
            phase,
            folder,
            home: home.to_owned(),
            manifest,
        }))
    }

    pub fn operation(&self) -> Operation {
        self.manifest.operation
    }

    pub fn started(&self) -> Timestamp {
        self.manifest.at
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn roots(&self) -> Vec<PathBuf> {
        self.manifest
            .stacks
            .iter()
            .map(|stack| disk::resolve(&self.home, stack))
            .collect()
    }

    /// For the state at this position among the entry's writes.
    pub fn push_mark(&self, index: usize) -> PushMark {
        PushMark::of(&self.folder, index)
    }

    pub fn writes_files(&self) -> bool {
        !self.manifest.files.is_empty()
    }

    pub fn file_paths(&self) -> Vec<PathBuf> {
        self.manifest
            .files
            .iter()
            .map(|file| file.path.clone())
            .collect()
    }

    /// Each state that it writes, as its stack and workspace.
    pub fn state_places(&self) -> Vec<String> {
        let place = |state: &StoredState| {
            backend::describe(&disk::resolve(&self.home, &state.stack), &state.workspace)
        };
        self.manifest.states.iter().map(place).collect()
    }

    pub fn enter(&mut self, phase: Phase) -> Result<(), Error> {
        let marker = self.folder.join(phase.marker());
        fs_err::rename(self.folder.join(self.phase.marker()), &marker)?;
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
        let workspace = |stored: &StoredState| -> Result<StateWrite, Error> {
            Ok(StateWrite {
                root: disk::resolve(&self.home, &stored.stack),
                workspace: stored.workspace.clone(),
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
            roots: self.roots(),
            files: self.file_writes()?,
            states: self
                .manifest
                .states
                .iter()
                .map(workspace)
                .collect::<Result<_, _>>()?,
            untouched: self.manifest.untouched.clone(),
        })
    }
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
