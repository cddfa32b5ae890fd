//! Carries renames through the files that were in 0.12's syntax already.

use super::document::{Document, quoted};
use super::keys;
use crate::config::modern::{declared, each_reference, referent};
use crate::config::reference::Symbol;
use crate::config::{Dialect, Module, ModuleGraph, ModuleId};
use crate::propose::{Draft, Inputs, Names};
use crate::syntax::hcl2::{Block, Expr, Kind, Step};
use crate::syntax::{Edit, Span};

pub(super) fn follow(stack: &ModuleGraph, inputs: &Inputs, names: &mut Names, draft: &mut Draft) {
    for module in stack.modules.iter().filter(|module| inputs.edits(module)) {
        for file in module
            .files
            .iter()
            .filter(|file| file.dialect() == Dialect::Modern)
        {
            let Some(document) = Document::open(file, draft) else {
                continue;
            };
            let mut edits = keys::quote(module, &document, draft);
            edits.extend(keys::prefix_folders(module, &document, draft));
            let mut renamer = Renamer {
                module,
                document: &document,
                names,
                edits,
            };
            if !renamer.names.renames.is_empty() {
                document
                    .body
                    .blocks
                    .iter()
                    .for_each(|block| renamer.block(block));
            }
            document.save(renamer.edits, draft);
        }
    }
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
                if let Some((value, alias)) = body
                    .get("alias")
                    .and_then(|value| Some((value, value.as_text()?)))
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
            "resource" | "data" => body
                .get("provider")
                .into_iter()
                .for_each(|provider| self.provider(id, provider)),
            "module" => self.call(block),
            "terraform" => {
                let entries = body
                    .blocks("required_providers")
                    .flat_map(|block| &block.body.attributes);
                let aliases =
                    entries.filter_map(|entry| entry.value.entry("configuration_aliases"));
                return aliases
                    .flat_map(Expr::elements)
                    .for_each(|alias| self.provider(id, alias));
            }
            _ => {}
        }
        each_reference(block, &mut |reference| self.reference(reference));
    }

    fn call(&mut self, block: &Block) {
        let callee = self.module.children.get(block.label(0)).copied();
        for (inner, outer) in block.body.get("providers").map_or(&[][..], Expr::entries) {
            for callee in callee.into_iter() {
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
        let found = self
            .module
            .outline
            .module_calls
            .iter()
            .find(|known| known.name == call);
        found
            .and_then(|call| call.source.as_ref())
            .is_some_and(|source| source.value.starts_with('.'))
    }

    fn reference(&mut self, reference: &Expr) {
        let words = reference.words();
        let Some((symbol, length)) = referent(&words) else {
            return;
        };
        self.mention(self.module.id, symbol, words[length - 1].span);
        if let (Symbol::Module(call), Kind::Reference(_, steps)) = (symbol, &reference.kind)
            && let Some(callee) = self.module.children.get(call)
            && let Some(output) = steps.iter().filter_map(Step::name).nth(1)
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
