//! Checks each `--checkout`, and learns from git what the choice of its tag depends on.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::access::Access;
use crate::config::{Checkout, CheckoutError, Checkouts, GitSource, History, ModuleGraph};
use crate::migration::{Context, Error, UsageError};
use crate::terraform::{Git, RunError};

/// The checkouts with their history, but for its differences.
pub fn open(given: &Checkouts, access: Access, context: &Context) -> Result<Checkouts, Error> {
    let mut checkouts = given.clone();
    for checkout in &mut checkouts.list {
        let git = Git {
            runner: &context.runner,
            dir: &checkout.dir,
        };
        if !checkout.dir.join(".git").exists() {
            return Err(refusal(CheckoutError::NotTheTop(checkout.dir.clone())));
        }
        let remotes = git.remotes().map_err(|error| failure(checkout, error))?;
        let remote = remote_for(checkout, remotes).map_err(refusal)?;
        // A scan needs no network, and writes no ref.
        let may_ask = !matches!(access, Access::Files);
        checkout.history =
            history(&git, remote, may_ask).map_err(|error| failure(checkout, error))?;
    }
    Ok(checkouts)
}

/// The remote that leads to the repository. `None` if the sources name the checkout itself.
fn remote_for(
    checkout: &Checkout,
    remotes: Vec<(String, String)>,
) -> Result<Option<String>, CheckoutError> {
    let real = |name: &str| {
        Path::new(name)
            .canonicalize()
            .ok()
            .filter(|_| name.starts_with('/'))
    };
    let wanted = checkout.repository.as_str();
    for (name, address) in remotes {
        let found = GitSource::parse(&address).repository;
        if found.as_str() == wanted
            || real(wanted).is_some_and(|dir| Some(dir) == real(found.as_str()))
        {
            return Ok(Some(name));
        }
    }
    if real(wanted).as_ref() == Some(&checkout.dir) {
        return Ok(None);
    }
    Err(CheckoutError::OtherRepository {
        dir: checkout.dir.clone(),
        repository: checkout.repository.clone(),
    })
}

fn history(git: &Git, remote: Option<String>, may_ask: bool) -> Result<History, RunError> {
    let own = git.refs_of(".")?;
    let published = match &remote {
        Some(remote) if may_ask => git.refs_of(remote)?,
        _ => own.clone(),
    };
    let below = |refs: &BTreeMap<String, String>, prefix: &str| -> BTreeMap<String, String> {
        refs.iter()
            .filter_map(|(name, id)| Some((name.strip_prefix(prefix)?.to_owned(), id.clone())))
            .collect()
    };
    // Where the two have different tags of one name, `init` gets the repository's.
    let mut tags = below(&own, "refs/tags/");
    tags.extend(below(&published, "refs/tags/"));
    let mut branches = below(&published, "refs/heads/");
    if let Some(id) = published.get("HEAD") {
        branches.insert("HEAD".to_owned(), id.clone());
    }
    Ok(History {
        remote,
        head: git.commit_id("HEAD")?,
        tags,
        branches,
        differences: BTreeMap::new(),
    })
}

/// Compares each checkout with the refs that the graph pins, and refuses one that it cannot or need not use.
pub fn compare(graph: &mut ModuleGraph, context: &Context) -> Result<(), Error> {
    let mut checkouts = graph.checkouts.clone();
    for checkout in &mut checkouts.list {
        let git = Git {
            runner: &context.runner,
            dir: &checkout.dir,
        };
        let pinned = graph.refs_pinned_in(checkout);
        let holds = |dir: &Path| {
            graph
                .checkouts
                .holding(dir)
                .is_some_and(|own| own.dir == checkout.dir)
        };
        // A file that cannot be read may hold the call, and a Terragrunt unit has its root there.
        if pinned.is_empty()
            && graph.problems.is_empty()
            && !graph.roots.iter().any(|root| holds(&root.dir))
        {
            return Err(refusal(CheckoutError::Unmatched(
                checkout.repository.clone(),
            )));
        }
        let mut files = Vec::new();
        for module in &graph.modules {
            if holds(&module.dir) && module.package.is_none() && graph.root_of(module.id).is_none()
            {
                files.extend(module.files.iter().map(|file| file.path()));
            }
        }
        let ignored = git
            .ignored(&files)
            .map_err(|error| failure(checkout, error))?;
        if let Some(file) = ignored.first() {
            return Err(refusal(CheckoutError::Ignored(checkout.dir.join(file))));
        }
        checkout.history.differences = differences(&git, &checkout.history, &pinned)
            .map_err(|error| failure(checkout, error))?;
    }
    graph.checkouts = checkouts;
    Ok(())
}

fn differences(
    git: &Git,
    history: &History,
    pinned: &[&str],
) -> Result<BTreeMap<String, Vec<PathBuf>>, RunError> {
    let mut differences = BTreeMap::new();
    for reference in pinned.iter().copied().chain([history.head.as_str()]) {
        let is_id = reference.bytes().all(|byte| byte.is_ascii_hexdigit());
        let Some(id) = history.commit_of(reference).or(is_id.then_some(reference)) else {
            continue;
        };
        match git.commit_id(id) {
            Ok(commit) => {
                differences.insert(reference.to_owned(), git.differing_from(&commit)?);
            }
            // The checkout has not fetched it.
            Err(RunError::Failed { .. }) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(differences)
}

fn refusal(error: CheckoutError) -> Error {
    UsageError::from(error).into()
}

fn failure(checkout: &Checkout, error: RunError) -> Error {
    match error {
        RunError::Interrupted => Error::Interrupted,
        other => refusal(CheckoutError::Git {
            repository: checkout.repository.clone(),
            why: other.to_string(),
        }),
    }
}
