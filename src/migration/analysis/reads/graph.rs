//! The reads between deployments, their order and their cycles.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;

use crate::migration::DeploymentId;

/// One `terraform_remote_state` of one deployment.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StateRead {
    /// The folder of the module that declares it.
    pub module: PathBuf,
    /// Its name in the proposed files.
    pub name: String,
    pub upstream: Upstream,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Upstream {
    Known(DeploymentId),
    /// A state that no entry stands for.
    Outside,
    /// Its settings depend on something that only a plan can tell, or differ between the calls of its module.
    Unresolved,
}

#[derive(Debug, Default)]
pub struct Reads {
    by_reader: BTreeMap<DeploymentId, Vec<StateRead>>,
    /// Those that each deployment comes after: by its reads, and by Terragrunt's `dependencies`.
    upstream: BTreeMap<DeploymentId, Vec<DeploymentId>>,
}

impl StateRead {
    pub fn upstream_id(&self) -> Option<&DeploymentId> {
        match &self.upstream {
            Upstream::Known(id) => Some(id),
            Upstream::Outside | Upstream::Unresolved => None,
        }
    }
}

impl Reads {
    pub fn add(&mut self, reader: &DeploymentId, reads: Vec<StateRead>) {
        let upstream = reads.iter().filter_map(StateRead::upstream_id).cloned();
        self.upstream.insert(reader.clone(), upstream.collect());
        self.by_reader.insert(reader.clone(), reads);
    }

    /// Each pair is a deployment and one that comes before it.
    pub fn add_dependencies(&mut self, pairs: Vec<(DeploymentId, DeploymentId)>) {
        for (id, first) in pairs {
            self.upstream.entry(id).or_default().push(first);
        }
    }

    pub fn of(&self, reader: &DeploymentId) -> &[StateRead] {
        self.by_reader.get(reader).map_or(&[], Vec::as_slice)
    }

    /// The same ids, with those that read nothing first, then those that read only them, and so on.
    pub fn in_order<'a>(&self, mut ids: Vec<&'a DeploymentId>) -> Vec<&'a DeploymentId> {
        let mut depths: BTreeMap<&DeploymentId, usize> = BTreeMap::new();
        for group in self.groups() {
            let upstream = group
                .iter()
                .filter_map(|id| self.upstream.get(id))
                .flatten();
            let upstream = upstream.filter_map(|id| depths.get(id));
            let depth = upstream.map(|depth| depth + 1).max().unwrap_or(0);
            depths.extend(group.into_iter().map(|id| (id, depth)));
        }
        ids.sort_by_key(|id| depths.get(id).copied().unwrap_or(0));
        ids
    }

    /// The deployments that read each other, directly or through others.
    pub fn cycles(&self) -> Vec<BTreeSet<&DeploymentId>> {
        let cycles = self.groups().into_iter().filter(|group| group.len() > 1);
        cycles.map(BTreeSet::from_iter).collect()
    }

    /// Each cycle, and each other deployment alone, after all that it reads.
    fn groups(&self) -> Vec<Vec<&DeploymentId>> {
        let mut reads_from: DiGraphMap<&DeploymentId, ()> = DiGraphMap::new();
        for (reader, all) in &self.upstream {
            for upstream in all {
                reads_from.add_edge(reader, upstream, ());
            }
        }
        tarjan_scc(&reads_from)
    }
}
