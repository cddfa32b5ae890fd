//! The words in a file's path, and the environment that they name.

use std::collections::BTreeSet;
use std::path::Path;

const ENDINGS: &str = "json hcl tf tfvars vars auto tfstate backend tfbackend conf config cfg";
/// These say what kind of file it is, and nothing about its environment.
const KINDS: &str = "backend backends cfg conf config configs configuration data deploy deployments env environment \
    environments envs inputs parameters params remote settings stages state states terraform tf tfbackend tfstate \
    tfstates tfvars values var variables vars workspace workspaces";
/// These mark a file that comes after the plain one of its environment.
const LATE: &str = "credentials override overrides secret secrets";
/// A file of such a name is for every environment, unless one is called so.
const COMMON: &str = "all base common defaults global globals shared";
const SAMPLES: &str = "dist example examples sample samples template";
const SEPARATORS: [char; 3] = ['.', '-', '_'];

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ')
        .any(|known| word.eq_ignore_ascii_case(known))
}

/// The words in a path: `vars/app/prod.eu.tfvars` has the folder `app`, and `prod` and `eu`.
#[derive(Default)]
pub struct Words {
    /// Those that name a stack's folder, or a folder on the way to one.
    pub folders: Vec<String>,
    others: Vec<String>,
    pub says_backend: bool,
    pub is_late: bool,
}

impl Words {
    pub fn of(path: &Path, is_folder: &dyn Fn(&str) -> bool) -> Self {
        let mut words = Self::default();
        for step in path.parent().into_iter().flatten() {
            words.add(&step.to_string_lossy(), is_folder);
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let mut stem = &*name;
        while let Some((start, ending)) = stem.rsplit_once('.')
            && is_in(ENDINGS, ending)
        {
            words.says_backend |= ending.contains("backend");
            stem = start;
        }
        words.add(stem, is_folder);
        words
    }

    /// A name that is no path, such as a workspace's.
    pub fn of_name(name: &str) -> Self {
        let mut words = Self::default();
        words.add(name, &|_| false);
        words
    }

    fn add(&mut self, step: &str, is_folder: &dyn Fn(&str) -> bool) {
        if let Some((folder, rest)) = split_off_folder(step, is_folder) {
            self.folders.push(folder.to_owned());
            return self.add(rest, is_folder);
        }
        for part in step.split('.') {
            let mut pieces = Vec::new();
            for piece in part.split(SEPARATORS).filter(|piece| !piece.is_empty()) {
                self.says_backend |= is_in("backend backends tfbackend", piece);
                self.is_late |= is_in(LATE, piece);
                pieces.push(piece);
            }
            let is_filler = |piece: &&str| is_in(KINDS, piece) || is_in(LATE, piece);
            if pieces.iter().all(is_filler) {
                continue;
            }
            // `backend-prod` is for `prod`, but `prod-data` may be another environment.
            let is_label = |piece: &&str| is_in("backend tfvars vars secret secrets", piece);
            if pieces.iter().any(is_label) {
                pieces.retain(|piece| !is_label(piece));
                self.others.push(pieces.join("-"));
            } else {
                self.others.push(part.to_owned());
            }
        }
    }

    pub fn is_sample(&self) -> bool {
        self.others.iter().any(|word| is_in(SAMPLES, word))
    }

    /// The environment that the words name. `is_implied` holds for words that the stack's own path has already.
    pub fn environment(&self, is_implied: impl Fn(&String) -> bool) -> Environment {
        let mut environment = Environment {
            general: self.folders.clone(),
            ..Environment::default()
        };
        for word in &self.others {
            if is_in(COMMON, word) || is_implied(word) {
                environment.general.push(word.clone());
            } else {
                environment.words.push(word.clone());
            }
        }
        let pieces = environment
            .words
            .iter()
            .flat_map(|word| word.split(SEPARATORS));
        environment.pieces = pieces.map(str::to_lowercase).collect();
        environment.pieces.sort();
        environment
    }
}

/// The longest folder's name that the step is, starts with or ends with, and the rest of the step.
fn split_off_folder<'a>(
    step: &'a str,
    is_folder: &dyn Fn(&str) -> bool,
) -> Option<(&'a str, &'a str)> {
    let mut splits = vec![(step, "")];
    for (position, _) in step.match_indices(SEPARATORS) {
        let (start, end) = (&step[..position], &step[position + 1..]);
        splits.extend([(start, end), (end, start)]);
    }
    splits.retain(|(folder, _)| !folder.is_empty() && is_folder(folder));
    splits.into_iter().max_by_key(|(folder, _)| folder.len())
}

/// What a file's path says about the environment that it is for.
#[derive(Clone, Default)]
pub struct Environment {
    pub words: Vec<String>,
    /// The words, cut at every separator and sorted, so that `prod/eu` is `eu-prod`.
    pieces: Vec<String>,
    /// Words such as `common` or the stack's own name. They name an environment only where nothing else does.
    general: Vec<String>,
}

impl Environment {
    pub fn is_named(&self) -> bool {
        !self.words.is_empty()
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.pieces == other.pieces
    }

    pub fn name(&self) -> Option<String> {
        let words = if self.is_named() {
            &self.words
        } else {
            &self.general
        };
        (!words.is_empty()).then(|| words.join("-"))
    }

    /// Whether it is named after the stack's folder or one above it, or as a common file is.
    pub fn has_general_word(&self) -> bool {
        !self.general.is_empty()
    }

    /// Whether it has all the words of `wider`, as `prod.eu` has those of `prod`.
    pub fn is_within(&self, wider: &Self) -> bool {
        wider.words.iter().all(|word| self.words.contains(word))
    }
}

/// All the environments of one stack.
pub struct Environments<'a> {
    named: BTreeSet<&'a [String]>,
    /// The words of those that have only general ones, such as `shared`.
    general: BTreeSet<&'a String>,
}

impl<'a> Environments<'a> {
    pub fn new(all: impl IntoIterator<Item = &'a Environment>) -> Self {
        let (mut named, mut general) = (BTreeSet::new(), BTreeSet::new());
        for environment in all {
            if environment.is_named() {
                named.insert(&environment.pieces[..]);
            } else {
                general.extend(&environment.general);
            }
        }
        Self { named, general }
    }

    /// Whether a file whose path names `file` is for `environment`. One environment's file is never another's too.
    pub fn is_for(&self, file: &Environment, environment: &Environment) -> bool {
        if file.is_named() {
            return file.is_same(environment)
                || environment.is_within(file) && !self.named.contains(&file.pieces[..]);
        }
        let mut claimed = file
            .general
            .iter()
            .filter(|word| self.general.contains(word));
        claimed.all(|word| !environment.is_named() && environment.general.contains(word))
    }
}
