//! Small stacks in temporary folders, for the tests of every pass.

use std::path::PathBuf;

use crate::config::{LoadOptions, ModuleGraph, Root, Schemas};
use crate::propose::providers::{
    Availability, ProviderChoices, ProviderOffer, StackProviders, UpgradeInputs, Upgrades,
};
use crate::propose::{BackendUses, Decisions, Inputs, Proposal, Resolution, propose};
use crate::state::State;
use crate::version::Release;

pub struct Case {
    pub _folder: tempfile::TempDir,
    pub root: PathBuf,
    /// The folders of further roots, seen from `root`.
    pub other_stacks: Vec<&'static str>,
    pub target: Release,
    /// `aws 2.70.0`, all from a plugin folder.
    pub offers: Vec<&'static str>,
    /// That of each root.
    pub state: Option<State>,
    pub schemas: Schemas,
    pub upgrades: Upgrades,
    /// Those of the versions after the upgrade.
    pub upgraded_schemas: Schemas,
    pub backends: BackendUses,
    pub decisions: Decisions,
    pub options: LoadOptions,
}

impl Case {
    pub fn new(target: &str, files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let (schemas, decisions, options) = Default::default();
        let case = Self {
            _folder: folder,
            root,
            other_stacks: Vec::new(),
            target: target.parse().unwrap(),
            offers: Vec::new(),
            state: None,
            schemas,
            upgrades: Upgrades::default(),
            upgraded_schemas: Schemas::default(),
            backends: BackendUses::new(),
            decisions,
            options,
        };
        for (name, text) in files {
            case.write(name, text);
        }
        case
    }

    pub fn write(&self, name: impl AsRef<std::path::Path>, contents: impl AsRef<[u8]>) {
        let path = self.root.join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.root.join(name)).unwrap()
    }

    pub fn load(&self) -> ModuleGraph {
        let mut roots = vec![self.root.clone()];
        roots.extend(self.other_stacks.iter().map(|dir| self.root.join(dir)));
        ModuleGraph::load(&roots, &self.options).unwrap()
    }

    pub fn propose(&self) -> Proposal {
        self.propose_for(&self.load())
    }

    pub fn propose_for(&self, graph: &ModuleGraph) -> Proposal {
        let offer = |text: &&str| {
            let (name, version) = text.split_once(' ').unwrap();
            ProviderOffer {
                name: name.into(),
                version: version.parse().unwrap(),
                in_use: false,
            }
        };
        let offers: Vec<_> = self.offers.iter().map(offer).collect();
        let availability = if offers.is_empty() {
            Availability::Unknown
        } else {
            Availability::OnlyThese
        };
        let providers = &mut ProviderChoices::new(availability);
        for root in &graph.roots {
            let mut stack = StackProviders::choose(
                graph,
                root,
                &[],
                &offers,
                availability,
                self.target,
                UpgradeInputs::of(&self.upgrades),
            );
            stack.upgraded_schemas = stack.is_upgraded().then(|| self.upgraded_schemas.clone());
            providers.add(graph, root, stack);
        }
        graph.read_packages();
        let with_state = |root: &Root| Some((root.dir.clone(), self.state.as_ref()?));
        let states = &Vec::from_iter(graph.roots.iter().filter_map(with_state));
        propose(
            graph,
            &Inputs {
                target: self.target,
                states,
                schemas: &self.schemas,
                providers,
                backends: &self.backends,
                decisions: &self.decisions,
            },
        )
    }

    /// Writes the proposal, and checks that nothing is left to propose.
    pub fn rewrite(&mut self) -> Proposal {
        let proposal = self.propose();
        for file in &proposal.files {
            self.write(&file.path, file.after.as_ref().unwrap());
        }
        for copy in &proposal.copies {
            self.write(&copy.path, &copy.bytes);
        }
        self.decisions.renames.clear();
        assert_eq!(self.propose().files, []);
        proposal
    }
}

/// `line: message` of each finding with this rule and fix.
pub fn said(proposal: &Proposal, rule: &str, fix: Resolution) -> Vec<String> {
    let found = proposal
        .findings
        .iter()
        .filter(|finding| finding.rule.name == rule && finding.fix == fix);
    found
        .map(|finding| format!("{}: {}", finding.location.line(), finding.message))
        .collect()
}
