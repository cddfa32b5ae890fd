//! Whole proposals for small stacks, with their right text.

mod names;
mod onward;
mod vendor;
mod versions;

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::propose::providers::{self, Availability, ProviderOffer};
use crate::propose::{Decisions, Fix, Inputs, Proposal, propose};
use crate::stack::{LoadOptions, Schemas, Stack};
use crate::state::State;
use crate::version::Release;

/// Marks a module as written for 0.12.
const MODERN: (&str, &str) = ("terraform.tf", "terraform {\n  required_version = \">= 0.12\"\n}\n");

struct Case {
    _folder: tempfile::TempDir,
    root: PathBuf,
    target: Release,
    /// `aws 2.70.0`, all from a plugin folder.
    offers: Vec<&'static str>,
    state: Option<State>,
    schemas: Schemas,
    decisions: Decisions,
}

impl Case {
    fn new(target: &str, files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let (schemas, decisions) = Default::default();
        let case = Self {
            _folder: folder,
            root,
            target: target.parse().unwrap(),
            offers: Vec::new(),
            state: None,
            schemas,
            decisions,
        };
        files.iter().for_each(|(name, text)| case.write(name, text));
        case
    }

    fn write(&self, name: impl AsRef<std::path::Path>, contents: impl AsRef<[u8]>) {
        let path = self.root.join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.root.join(name)).unwrap()
    }

    fn propose(&self) -> Proposal {
        let stack = Stack::load(std::slice::from_ref(&self.root), &LoadOptions::default()).unwrap();
        let offer = |text: &&str| {
            let (name, version) = text.split_once(' ').unwrap();
            ProviderOffer { name: name.into(), version: version.parse().unwrap(), in_use: false }
        };
        let offers: Vec<_> = self.offers.iter().map(offer).collect();
        let availability = if offers.is_empty() { Availability::Unknown } else { Availability::OnlyThese };
        let providers = &providers::choose(&stack, &BTreeSet::new(), &offers, availability, self.target);
        let states = &Vec::from_iter(self.state.iter().map(|state| (self.root.clone(), state)));
        propose(
            &stack,
            &Inputs {
                target: self.target,
                states,
                schemas: &self.schemas,
                providers,
                decisions: &self.decisions,
            },
        )
    }

    /// Writes the proposal, and checks that nothing is left to propose.
    fn rewrite(&mut self) -> Proposal {
        let proposal = self.propose();
        proposal.files.iter().for_each(|file| self.write(&file.path, file.after.as_ref().unwrap()));
        proposal.copies.iter().for_each(|copy| self.write(&copy.path, &copy.bytes));
        self.decisions.renames.clear();
        assert_eq!(self.propose().files, []);
        proposal
    }
}

/// `line: message` of each finding with this rule and fix.
fn said(proposal: &Proposal, rule: &str, fix: Fix) -> Vec<String> {
    let found = proposal.findings.iter().filter(|finding| finding.rule.name == rule && finding.fix == fix);
    found.map(|finding| format!("{}: {}", finding.location.line(), finding.message)).collect()
}

/// Checks what a 0.12 `main.tf` becomes, with either line end.
fn assert_becomes(target: &str, before: &str, after: &str) -> Proposal {
    let [_, proposal] = ["\r\n", "\n"].map(|line_end| {
        let mut case = Case::new(target, &[MODERN, ("main.tf", &before.replace('\n', line_end))]);
        let proposal = case.rewrite();
        assert_eq!(case.read("main.tf"), after.replace('\n', line_end));
        proposal
    });
    proposal
}
