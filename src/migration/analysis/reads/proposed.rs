//! The modules and variable files as the proposal leaves them, which is all in 0.12's syntax.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use crate::config::{Module, ModuleGraph, ModuleId, VariableFile, is_config, is_override};
use crate::propose::{FileChange, Proposal, RenameKind};
use crate::syntax::{SourceFile, hcl2};

pub struct ProposedModules<'a> {
    pub graph: &'a ModuleGraph,
    proposal: &'a Proposal,
    /// By folder.
    changes: HashMap<&'a Path, Vec<&'a FileChange>>,
    /// By module. Each is parsed when it is first needed.
    parsed: Vec<OnceLock<Vec<ParsedFile>>>,
}

pub struct ParsedFile {
    pub source: Arc<SourceFile>,
    pub body: hcl2::Body,
}

impl<'a> ProposedModules<'a> {
    pub fn new(graph: &'a ModuleGraph, proposal: &'a Proposal) -> Self {
        let mut changes: HashMap<&Path, Vec<&FileChange>> = HashMap::new();
        for change in &proposal.files {
            if let Some(folder) = change.path.parent() {
                changes.entry(folder).or_default().push(change);
            }
        }
        let parsed = graph.modules.iter().map(|_| OnceLock::new()).collect();
        Self {
            graph,
            proposal,
            changes,
            parsed,
        }
    }

    /// The files that 0.12's parser reads, override files last.
    pub fn files(&self, module: ModuleId) -> &[ParsedFile] {
        self.parsed[module.0].get_or_init(|| {
            let module = &self.graph[module];
            let mut files = Vec::new();
            for file in &module.files {
                files.extend(self.parse(&file.real_path, &file.source));
            }
            for change in self.changes.get(&*module.dir).into_iter().flatten() {
                let empty = SourceFile::new(&change.path, "");
                if change.before.is_none() && is_config(empty.name()) {
                    files.extend(self.parse(&change.path, &empty));
                }
            }
            files.sort_by_key(|file| is_override(file.source.name()));
            files
        })
    }

    pub fn variable_file(&self, file: &VariableFile) -> Option<ParsedFile> {
        self.parse(&file.real_path, &file.source)
    }

    /// The name that the proposed files have for a call in `module`.
    pub fn call_name<'n>(&'n self, module: &Module, old: &'n str) -> &'n str {
        let mut renames = self.proposal.renames.iter();
        let renamed =
            renames.find(|r| r.module == module.id && r.kind == RenameKind::Module && r.old == old);
        renamed.map_or(old, |rename| &rename.new)
    }

    fn parse(&self, real_path: &Path, today: &Arc<SourceFile>) -> Option<ParsedFile> {
        let mut changes = self.changes.get(real_path.parent()?).into_iter().flatten();
        let source = match changes.find(|change| change.path == real_path) {
            Some(change) => SourceFile::new(&today.path, change.after.clone()?),
            None => today.clone(),
        };
        let body = hcl2::parse(&source).ok()?;
        Some(ParsedFile { source, body })
    }
}
