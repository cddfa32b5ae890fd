//! Where a piece of syntax stands, and where lowering reports what it learns on the way.

use super::comments::Comments;
use crate::config::reference::Symbol;
use crate::config::{ModuleId, legacy};
use crate::propose::providers::TemplateLanguage;
use crate::propose::translate::findings::Findings;
use crate::propose::translate::infer::declarations::Declarations;
use crate::propose::translate::infer::inference::Inference;
use crate::propose::translate::infer::variables::{ParsedFile, Variable};
use crate::propose::translate::types::{RequirementLog, StringMode};
use crate::state::Mode;
use crate::syntax::Span;
use crate::syntax::hcl1::Block;

/// Passed down by value. A function that changes it does so for its callees only.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub inference: &'a Inference<'a>,
    pub file: &'a ParsedFile<'a>,
    pub top_block: Option<&'a TopBlock<'a>>,
    pub strings: StringMode,
    /// The file will have CRLF line ends, which 0.12 keeps in a heredoc.
    pub has_crlf: bool,
    /// In a template with several parts, where a call stays on one line.
    pub in_template: bool,
    /// In the path of a file that is read.
    pub in_file_path: bool,
    pub findings: &'a Findings,
    pub comments: &'a Comments<'a>,
    pub requirements: &'a RequirementLog,
}

impl<'a> Scope<'a> {
    pub fn new(
        inference: &'a Inference<'a>,
        file: &'a ParsedFile<'a>,
        findings: &'a Findings,
        comments: &'a Comments<'a>,
        requirements: &'a RequirementLog,
    ) -> Self {
        Self {
            inference,
            file,
            top_block: None,
            strings: StringMode::Interpolated,
            has_crlf: false,
            in_template: false,
            in_file_path: false,
            findings,
            comments,
            requirements,
        }
    }

    pub fn with_strings(self, strings: StringMode) -> Self {
        Self { strings, ..self }
    }

    pub fn in_block(self, top_block: &'a TopBlock<'a>) -> Self {
        Self {
            top_block: Some(top_block),
            ..self
        }
    }

    pub fn declarations(self) -> &'a Declarations<'a> {
        self.inference.declarations
    }

    /// The language in which the stacks that read this file have their templates today.
    pub fn template_language(&self) -> TemplateLanguage {
        TemplateLanguage::of(self.declarations().inputs.providers, &[self.file.real_path])
    }

    pub fn upgrades_templates(&self) -> bool {
        self.template_language() != TemplateLanguage::Modern
    }

    pub fn module(self) -> ModuleId {
        self.file.module.id
    }

    /// The author's text at `span`.
    pub fn written(self, span: Span) -> &'a str {
        span.of(&self.file.source.text)
    }

    /// The name that a symbol of this module has in 0.12.
    pub fn new_name(self, symbol: Symbol<'a>) -> &'a str {
        self.declarations().names.of(self.module(), symbol)
    }

    /// The last label of the present top-level block in 0.12, if that may be another.
    pub fn new_label(self) -> Option<&'a str> {
        let top = self.top_block?;
        match top.symbol {
            Some(symbol) => Some(self.new_name(symbol)),
            None => (top.kind() == "provider").then(|| legacy::provider_label(top.first_label()).0),
        }
    }

    pub fn variable(self, name: &str) -> Option<&'a Variable<'a>> {
        self.declarations().variable(self.module(), name)
    }

    /// The resource or data source whose block this is.
    pub fn resource(self) -> Option<Symbol<'a>> {
        self.top_block?
            .symbol
            .filter(|symbol| matches!(symbol, Symbol::Resource { .. }))
    }

    /// Whether this is in a block that overrides another.
    pub fn overrides(self) -> bool {
        self.top_block
            .is_some_and(|top| top.placement == Placement::Overrides)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    Ordinary,
    /// In an override file, and declared in an earlier file too.
    Overrides,
    /// In an override file alone, which 0.12 rejects.
    Misplaced,
}

/// A block at the top of a file.
pub struct TopBlock<'a> {
    pub block: Block<'a>,
    /// What it declares.
    pub symbol: Option<Symbol<'a>>,
    pub placement: Placement,
}

impl<'a> TopBlock<'a> {
    pub fn new(block: Block<'a>) -> Self {
        let label = |position: usize| block.labels.get(position).map_or("", |key| &key.name);
        let resource = |mode| Symbol::Resource {
            mode,
            type_name: label(0),
            name: label(1),
        };
        let symbol = match block.item.key.name.as_str() {
            "resource" => Some(resource(Mode::Managed)),
            "data" => Some(resource(Mode::Data)),
            "variable" => Some(Symbol::Variable(label(0))),
            "output" => Some(Symbol::Output(label(0))),
            "module" => Some(Symbol::Module(label(0))),
            _ => None,
        };
        Self {
            block,
            symbol,
            placement: Placement::Ordinary,
        }
    }

    pub fn kind(&self) -> &'a str {
        &self.block.item.key.name
    }

    /// Empty if it has none.
    pub fn first_label(&self) -> &'a str {
        self.block.labels.first().map_or("", |key| &key.name)
    }

    /// Of a resource.
    pub fn provisioners(&self) -> impl Iterator<Item = Block<'a>> {
        self.block.body.blocks("provisioner", 1)
    }

    /// Whether a resource has a connection for all its provisioners.
    pub fn has_connection(&self) -> bool {
        self.block.body.get("connection").is_some()
    }
}
