//! Local checkouts that stand in for the git repositories of remote modules.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::git_source::{GitSource, RepositoryName};

/// The values of `--checkout`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Checkouts {
    pub list: Vec<Checkout>,
    /// The operator's name for the tag of the rewritten modules.
    pub tag: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checkout {
    pub repository: RepositoryName,
    /// Absolute, with links resolved.
    pub dir: PathBuf,
    /// Empty until git has been asked.
    pub history: History,
}

/// What git knows of a checkout and of the repository that the sources name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct History {
    /// The checkout's name for that repository. `None` if it is that repository itself.
    pub remote: Option<String>,
    /// The commit that is checked out.
    pub head: String,
    /// The commit of each tag, in the repository or only in the checkout.
    pub tags: BTreeMap<String, String>,
    /// The commit of each of the repository's branches, and of its `HEAD`.
    pub branches: BTreeMap<String, String>,
    /// For `head` and each ref that a call pins, the files in which the checkout differs from it. A ref that the
    /// checkout lacks is absent.
    pub differences: BTreeMap<String, Vec<PathBuf>>,
}

/// Names a repository but never a source, which may hold a password.
#[derive(Debug, thiserror::Error)]
pub enum CheckoutError {
    #[error("--checkout takes a module's source, an equals sign and a folder")]
    NotAPair,
    #[error("--checkout: {} is no folder", .0.display())]
    NoFolder(PathBuf),
    #[error("--checkout: {0} is given twice, or shares its folder with another repository")]
    Repeated(RepositoryName),
    #[error("--checkout: {} is not the top folder of a git checkout", .0.display())]
    NotTheTop(PathBuf),
    #[error(
        "--checkout: {} is no clone of {repository}, since none of its remotes leads there. Clone that \
         repository, or add it with `git remote add`",
        dir.display()
    )]
    OtherRepository {
        dir: PathBuf,
        repository: RepositoryName,
    },
    #[error("--checkout: git cannot tell what {repository} holds: {why}")]
    Git {
        repository: RepositoryName,
        why: String,
    },
    #[error("--checkout: no module call has a git source in {0}")]
    Unmatched(RepositoryName),
    #[error("--checkout: git ignores {}, so the tag would lack a file that was rehearsed. Add or remove it", .0.display())]
    Ignored(PathBuf),
    #[error("--tag has no effect without --checkout")]
    TagAlone,
    #[error(
        "--tag takes letters, digits, dots, dashes, underscores and slashes, in a name that git accepts"
    )]
    BadTag,
    #[error(
        "--tag: {0} exists already, and does not have the files that the migration needs. Choose another name"
    )]
    TagIsTaken(String),
}

impl Checkouts {
    /// Each of `given` is `SOURCE=DIR`.
    pub fn parse(given: &[String], tag: Option<&str>) -> Result<Self, CheckoutError> {
        let mut list: Vec<Checkout> = Vec::new();
        for text in given {
            // A source has equals signs of its own.
            let (source, dir) = text.rsplit_once('=').ok_or(CheckoutError::NotAPair)?;
            let repository = GitSource::parse(source).repository;
            if repository.as_str().is_empty() || source.ends_with("ref") && source.contains('?') {
                return Err(CheckoutError::NotAPair);
            }
            let real = Path::new(dir)
                .canonicalize()
                .ok()
                .filter(|dir| dir.is_dir());
            let dir = real.ok_or_else(|| CheckoutError::NoFolder(dir.into()))?;
            if list
                .iter()
                .any(|other| other.repository == repository || other.dir == dir)
            {
                return Err(CheckoutError::Repeated(repository));
            }
            list.push(Checkout {
                repository,
                dir,
                history: History::default(),
            });
        }
        match tag {
            Some(_) if list.is_empty() => Err(CheckoutError::TagAlone),
            Some(name) if !is_plain_tag(name) => Err(CheckoutError::BadTag),
            _ => Ok(Self {
                list,
                tag: tag.map(str::to_owned),
            }),
        }
    }

    /// The checkout that a module's `source` is mapped to, whatever its folder and ref.
    pub fn of_source<'a>(&self, text: &'a str) -> Option<(&Checkout, GitSource<'a>)> {
        let source = GitSource::of_call(text)?;
        let mut list = self.list.iter();
        let checkout = list.find(|checkout| checkout.repository == source.repository)?;
        Some((checkout, source))
    }

    /// The folder that a module's `source` names in its checkout. It may not exist.
    pub fn folder_of(&self, text: &str) -> Option<PathBuf> {
        let (checkout, source) = self.of_source(text)?;
        Some(checkout.dir.join(source.folder))
    }

    /// The innermost checkout in which `path` lies.
    pub fn holding(&self, path: &Path) -> Option<&Checkout> {
        let list = self.list.iter();
        list.filter(|checkout| path.starts_with(&checkout.dir))
            .max_by_key(|checkout| &checkout.dir)
    }
}

impl History {
    /// Whether `init` gets the files of the checkout for this ref.
    pub fn is_at(&self, reference: &str) -> bool {
        self.differences.get(reference).is_some_and(Vec::is_empty)
    }

    /// The commit of a tag, or else of a branch.
    pub fn commit_of(&self, name: &str) -> Option<&str> {
        let commit = self.tags.get(name).or(self.branches.get(name));
        commit.map(String::as_str)
    }

    /// Whether a ref is a tag or a commit, and so keeps its files when something is merged.
    pub fn is_fixed(&self, reference: &str) -> bool {
        let tag = reference.trim_prefix("refs/");
        let tag = tag.trim_prefix("tags/");
        let is_id = reference.bytes().all(|byte| byte.is_ascii_hexdigit());
        !self.branches.contains_key(reference) && (is_id || self.tags.contains_key(tag))
    }

    pub fn has_name(&self, name: &str) -> bool {
        self.commit_of(name).is_some()
    }
}

/// Whether git takes `name` for a tag, and it can stand as it is in a URL, a string and a command.
pub fn is_plain_tag(name: &str) -> bool {
    let is_plain_part = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
            && !part.contains("..")
            && !part.ends_with('.')
            && !part.ends_with(".lock")
    };
    name.split('/').all(is_plain_part)
}
