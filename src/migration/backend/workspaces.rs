//! Lists a backend's workspaces with every installed release, which also shows which of them can open it.

use std::collections::{BTreeMap, BTreeSet};

use super::Connection;
use crate::migration::id::DEFAULT_WORKSPACE;
use crate::migration::threads::joined;
use crate::migration::{Error, disk};
use crate::terraform::{Binary, Invocation};
use crate::version::Release;

pub struct Listing {
    /// The workspaces that exist, the default one first. Pulling any other would create it.
    pub workspaces: Vec<String>,
    /// For each release that cannot open the backend or lock it, why not.
    pub refusals: BTreeMap<Release, String>,
}

impl Connection {
    /// Releases before 0.12.18 see only the first 1,000 keys of an S3 bucket, so no one list is trusted.
    pub fn list(&self) -> Result<Listing, Error> {
        let mut refusals = BTreeMap::new();
        if self.settings.is_local() {
            return Ok(Listing {
                workspaces: self.settings.local_workspaces()?,
                refusals,
            });
        }
        let kind = &self.settings.kind;
        let binaries: Vec<&Binary> = self.binaries.at_least(kind.first_release()).collect();
        let (oldest, later) = binaries
            .split_first()
            .ok_or(Error::NeedsBinary(kind.first_release()))?;
        // Some backends store an empty state when they are first opened, and only the oldest release's suits all.
        let mut answers = vec![self.list_with(oldest)];
        if kind.is_pg() {
            // Each creates the tables that it misses, and PostgreSQL fails two that do so at once.
            answers.extend(later.iter().map(|binary| self.list_with(binary)));
        } else {
            std::thread::scope(|scope| {
                let threads: Vec<_> = later
                    .iter()
                    .map(|binary| scope.spawn(|| self.list_with(binary)))
                    .collect();
                answers.extend(threads.into_iter().map(joined));
            });
        }
        let (mut names, mut first_error) = (BTreeSet::new(), None);
        for (binary, answer) in binaries.iter().zip(answers) {
            match answer {
                Ok(listed) => names.extend(listed),
                Err(Error::Interrupted) => return Err(Error::Interrupted),
                Err(error) => {
                    refusals.insert(binary.release, error.to_string());
                    first_error.get_or_insert(error);
                }
            }
        }
        if refusals.len() == binaries.len()
            && let Some(error) = first_error
        {
            return Err(error);
        }
        for binary in &binaries {
            if let Some(refusal) = self.settings.refusal_to_push(binary.release) {
                refusals.entry(binary.release).or_insert(refusal);
            }
        }
        for release in [Release::V0_11, Release::V0_12] {
            if release < kind.first_release() {
                refusals.insert(release, format!("{release} has no {kind} backend."));
            }
        }
        if let Some(selected) = self
            .selected()?
            .filter(|name| name != DEFAULT_WORKSPACE && !names.contains(name))
        {
            return Err(Error::UnlistedWorkspace(selected));
        }
        // Without a single state to rehearse, any rename would seem safe.
        if names.is_empty() {
            let said = "The backend lists no workspace. Check its settings, such as `prefix`, and that you may read the workspaces.";
            return Err(self.context.failure("Listing the workspaces", said));
        }
        let mut workspaces: Vec<String> = names.into_iter().collect();
        workspaces.sort_by_key(|name| name != DEFAULT_WORKSPACE);
        Ok(Listing {
            workspaces,
            refusals,
        })
    }

    fn list_with(&self, binary: &Binary) -> Result<Vec<String>, Error> {
        let list = self.call(binary, DEFAULT_WORKSPACE, Invocation::workspace_list)?;
        let output = self.context.runner.run(binary, list)?;
        if output.succeeded() {
            let text = output.stdout_text();
            let names = text
                .lines()
                .filter_map(|line| line.strip_prefix("* ").or(line.strip_prefix("  ")));
            return Ok(names
                .map(|name| name.trim().to_owned())
                .filter(|name| !name.is_empty())
                .collect());
        }
        let said = output.error_text();
        if said.contains("named states not supported") || said.contains("workspaces not supported")
        {
            return Ok(vec![DEFAULT_WORKSPACE.to_owned()]);
        }
        Err(self
            .context
            .failure(format!("Listing the workspaces with {binary}"), &said))
    }

    /// The workspace in which the operator's own Terraform would run.
    fn selected(&self) -> Result<Option<String>, Error> {
        // The folder's selection is for whichever backend `init` was last given.
        if !self.entry.backend_config.is_empty() {
            return Ok(None);
        }
        let environment = self.context.runner.environment();
        let name = match environment.get("TF_WORKSPACE") {
            Some(name) => name.as_encoded_bytes().to_vec(),
            None => {
                disk::read_if_present(&environment.data_dir(&self.entry.stack).join("environment"))?
                    .unwrap_or_default()
            }
        };
        Ok(Some(String::from_utf8_lossy(&name).trim().to_owned()).filter(|name| !name.is_empty()))
    }
}
