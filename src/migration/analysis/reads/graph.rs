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
pub struct Reads(BTreeMap<DeploymentId, Vec<StateRead>>);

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
        self.0.insert(reader.clone(), reads);
    }

    pub fn of(&self, reader: &DeploymentId) -> &[StateRead] {
        self.0.get(reader).map_or(&[], Vec::as_slice)
    }

    /// The same ids, with those that read nothing first, then those that read only them, and so on.
    pub fn in_order<'a>(&self, mut ids: Vec<&'a DeploymentId>) -> Vec<&'a DeploymentId> {
        let mut depths: BTreeMap<&DeploymentId, usize> = BTreeMap::new();
        for group in self.groups() {
            let reads = group.iter().flat_map(|id| self.of(id));
            let upstream = reads.filter_map(|read| depths.get(read.upstream_id()?));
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
        for (reader, reads) in &self.0 {
            for upstream in reads.iter().filter_map(StateRead::upstream_id) {
                reads_from.add_edge(reader, upstream, ());
            }
        }
        tarjan_scc(&reads_from)
    }
}
