//! Carries the new names through the files that the translation from 0.11 has not written.

use rayon::prelude::*;

use super::apply::Applied;
use crate::config::modern::{declared, each_reference, referent};
use crate::config::reference::Symbol;
use crate::config::{Dialect, Module, ModuleGraph, ModuleId, ModuleSource, VariableFile};
use crate::propose::check::{Document, Fix, WorkingFiles, quoted};
use crate::propose::{Inputs, Names};
use crate::syntax::hcl2::{Block, Expr, Kind, TraversalStep};
use crate::syntax::{Edit, Span, hcl1};

/// Edits declarations and references, and adds the references to the renames in `names`.
pub(super) fn carry(
    graph: &ModuleGraph,
    inputs: &Inputs,
    names: &mut Names,
    files: &mut WorkingFiles,
    applied: &mut Applied,
) {
    if names.renames.is_empty() {
        return;
    }
    let mut modern_files = Vec::new();
    for module in graph.modules.iter().filter(|module| inputs.edits(module)) {
        for file in module
            .files
            .iter()
            .filter(|file| file.dialect() == Dialect::Modern)
        {
            modern_files.push((module, file));
        }
    }
    // The loop below has to be serial, so the trees are made ahead of it.
    modern_files.par_iter().for_each(|(_, file)| {
        files.unparsed(&file.source, &file.real_path).parsed();
    });
    for (module, file) in modern_files {
        let Some(document) = files.unparsed(&file.source, &file.real_path).parsed() else {
            continue;
        };
        let mut renamer = Renamer {
            module,
            document: &document,
            names,
            edits: Vec::new(),
        };
        for block in &document.body.blocks {
            renamer.block(block);
        }
        applied.apply(Fix::edits(&document, renamer.edits), files);
    }
    for root in &graph.roots {
        for file in &root.variable_files {
            let is_modern = graph[root.module].dialect == Dialect::Modern || file.body.is_none();
            if is_modern && files.changed_text(&file.real_path).is_none() {
                let document = files.unparsed(&file.source, &file.real_path);
                let edits = rename_variables(root.module, file, &document, names);
                applied.apply(Fix::edits(&document, edits), files);
            }
        }
    }
}

fn rename_variables(
    root: ModuleId,
    file: &VariableFile,
    document: &Document,
    names: &mut Names,
) -> Vec<Edit> {
    let mut keys: Vec<(&str, Span)> = Vec::new();
    if let Some(body) = &file.body
        && !hcl1::is_json(&file.source.text)
    {
        keys.extend(
            body.items
                .iter()
                .map(|item| (item.key.name.as_str(), item.key.span)),
        );
    } else if let Ok(body) = document.revision.tree() {
        keys.extend(
            body.attributes
                .iter()
                .map(|item| (item.name.text.as_str(), item.name.span)),
        );
    }
    let mut edits = Vec::new();
    for (old, span) in keys {
        if let Some(position) = names.position(root, Symbol::Variable(old)) {
            let rename = &mut names.renames[position];
            // `Names` has the references in the files that 0.11's parser reads.
            if file.body.is_none() {
                rename.references.push(document.locate(span));
            }
            edits.push(Edit::replace(span, &rename.new));
        }
    }
    edits
}

struct Renamer<'a, 'n> {
    module: &'a Module,
    document: &'a Document,
    names: &'a mut Names<'n>,
    edits: Vec<Edit>,
}

impl Renamer<'_, '_> {
    fn block(&mut self, block: &Block) {
        let (id, body) = (self.module.id, &block.body);
        if let (Some(symbol), Some(label)) = (declared(block), block.labels.last()) {
            self.declaration(symbol, label.span, str::to_owned);
        }
        match block.kind.text.as_str() {
            "locals" => {
                for local in &body.attributes {
                    self.declaration(
                        Symbol::Local(&local.name.text),
                        local.name.span,
                        str::to_owned,
                    );
                }
            }
            "provider" => {
                if let Some(value) = body.get("alias")
                    && let Some(alias) = value.as_text()
                {
                    self.declaration(
                        Symbol::ProviderAlias {
                            provider: block.label(0),
                            alias,
                        },
                        value.span,
                        quoted,
                    );
                }
            }
            "resource" | "data" => {
                if let Some(provider) = body.get("provider") {
                    self.provider(id, provider);
                }
            }
            "module" => self.call(block),
            "terraform" => {
                let entries = body
                    .blocks("required_providers")
                    .flat_map(|block| &block.body.attributes);
                let aliases =
                    entries.filter_map(|entry| entry.value.entry("configuration_aliases"));
                for alias in aliases.flat_map(Expr::elements) {
                    self.provider(id, alias);
                }
                return;
            }
            _ => {}
        }
        each_reference(block, &mut |reference| self.reference(reference));
    }

    fn call(&mut self, block: &Block) {
        let callee = self.module.children.get(block.label(0)).copied();
        for (inner, outer) in block.body.get("providers").map_or(&[][..], Expr::entries) {
            if let Some(callee) = callee {
                self.provider(callee, inner);
            }
            self.provider(self.module.id, outer);
        }
        let Some(callee) = callee else { return };
        for name in block.body.attributes.iter().map(|argument| &argument.name) {
            // `0.12upgrade` leaves `count` and its kin as they are, so those are still the callee's variables.
            let is_meta =
                name.text == "source" || name.text == "version" && !self.is_local(block.label(0));
            if !is_meta && name.text != "providers" {
                self.mention(callee, Symbol::Variable(&name.text), name.span);
            }
        }
    }

    fn is_local(&self, call: &str) -> bool {
        let calls = &self.module.outline.module_calls;
        let found = calls.iter().find(|known| known.name == call);
        found
            .and_then(|call| self.module.source_of(call))
            .is_some_and(ModuleSource::is_folder)
    }

    fn reference(&mut self, reference: &Expr) {
        let words = reference.words();
        let Some((symbol, length)) = referent(&words) else {
            return;
        };
        self.mention(self.module.id, symbol, words[length - 1].span);
        if let (Symbol::Module(call), Kind::Reference(_, steps)) = (symbol, &reference.kind)
            && let Some(callee) = self.module.children.get(call)
            && let Some(output) = steps.iter().filter_map(TraversalStep::name).nth(1)
        {
            self.mention(*callee, Symbol::Output(&output.text), output.span);
        }
    }

    fn provider(&mut self, module: ModuleId, reference: &Expr) {
        let dotted = reference.dotted();
        let Some(symbol @ Symbol::ProviderAlias { provider, .. }) = Symbol::provider(&dotted)
        else {
            return;
        };
        let Span { start, end } = reference.span;
        let quotes = usize::from(reference.as_text().is_some());
        self.mention(
            module,
            symbol,
            Span::new(start + quotes + provider.len() + 1, end - quotes),
        );
    }

    fn declaration(&mut self, symbol: Symbol, span: Span, spell: fn(&str) -> String) {
        if let Some(position) = self.names.position(self.module.id, symbol) {
            self.edits.push(Edit::replace(
                span,
                spell(&self.names.renames[position].new),
            ));
        }
    }

    fn mention(&mut self, module: ModuleId, symbol: Symbol, span: Span) {
        if let Some(position) = self.names.position(module, symbol) {
            let rename = &mut self.names.renames[position];
            rename.references.push(self.document.locate(span));
            self.edits.push(Edit::replace(span, &rename.new));
        }
    }
}
