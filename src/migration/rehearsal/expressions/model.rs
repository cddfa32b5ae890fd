//! An expression with its references, and the tree of arguments and blocks that both dialects are read into.

use serde_json::Value as Json;

use crate::state::{Address, Mode, ModulePath};
use crate::syntax::{Location, Span, hcl1};

/// An argument or a block.
pub struct Entry {
    pub name: String,
    pub labels: Vec<String>,
    pub location: Location,
    /// `None` for a block that could not be written as an argument.
    pub value: Option<Expression>,
    /// What stands in a block, in an object that is written out, or in each object of a list of such.
    pub bodies: Vec<Vec<Entry>>,
}

#[derive(Clone)]
pub struct Expression {
    pub location: Location,
    pub references: Vec<Reference>,
    pub calls: Vec<Call>,
    /// Its value, if that is written out.
    pub literal: Option<Json>,
    /// Whether it does not parse, or its argument is given twice, so that its text alone does not tell its value.
    pub is_unclear: bool,
}

#[derive(Clone)]
pub struct Call {
    pub name: String,
    pub span: Span,
}

/// A dotted name. After 0.11, an index in it is the word `*`.
#[derive(Clone)]
pub struct Reference {
    pub span: Span,
    /// Each with the offset at which it ends, which is of use only before the first index.
    pub words: Vec<(String, usize)>,
}

/// What a reference starts with.
pub enum Target<'a> {
    Variable(&'a str),
    Local(&'a str),
    Output {
        call: &'a str,
        name: &'a str,
    },
    Resource(Address),
    /// `self`.
    Instance,
    CountIndex,
    EachKey,
    EachValue,
    ModuleFolder,
    /// `path.root` or `path.cwd`.
    RootFolder,
    Workspace,
}

impl Expression {
    pub fn new(location: Location, literal: Option<Json>) -> Self {
        Self {
            location,
            references: Vec::new(),
            calls: Vec::new(),
            literal,
            is_unclear: false,
        }
    }

    pub fn is_json(&self) -> bool {
        hcl1::is_json(&self.location.file.text)
    }
}

impl Reference {
    /// What it names in `module`, and how many words that takes. `None` for a module as a whole.
    pub fn target(&self, module: &ModulePath) -> Option<(Target<'_>, usize)> {
        let resource = |mode, type_name: &str, name: &str| {
            Target::Resource(Address {
                module: module.clone(),
                mode,
                type_name: type_name.to_owned(),
                name: name.to_owned(),
                key: None,
            })
        };
        Some(match self.words_after(0)[..] {
            ["self", ..] => (Target::Instance, 1),
            [_, "*", ..] | ["module", _] | ["module", _, "*", ..] => return None,
            ["var", name, ..] => (Target::Variable(name), 2),
            ["local", name, ..] => (Target::Local(name), 2),
            ["module", call, name, ..] => (Target::Output { call, name }, 3),
            ["count", "index", ..] => (Target::CountIndex, 2),
            ["each", "key", ..] => (Target::EachKey, 2),
            ["each", "value", ..] => (Target::EachValue, 2),
            ["path", "module", ..] => (Target::ModuleFolder, 2),
            ["path", _, ..] => (Target::RootFolder, 2),
            ["terraform", "workspace" | "env", ..] => (Target::Workspace, 2),
            ["data", type_name, name, ..] => (resource(Mode::Data, type_name, name), 3),
            [type_name, name, ..] => (resource(Mode::Managed, type_name, name), 2),
            _ => return None,
        })
    }

    pub fn words_after(&self, count: usize) -> Vec<&str> {
        self.words
            .iter()
            .skip(count)
            .map(|(word, _)| word.as_str())
            .collect()
    }

    /// The span of its first words.
    pub fn start(&self, count: usize) -> Span {
        let last = self.words.iter().take(count).next_back();
        Span::new(
            self.span.start,
            last.map_or(self.span.start, |(_, end)| *end),
        )
    }
}

/// `TYPE.NAME` or `data.TYPE.NAME`, as its module calls a resource.
pub fn resource_name(address: &Address) -> String {
    let start = if address.mode == Mode::Data {
        "data."
    } else {
        ""
    };
    format!("{start}{}.{}", address.type_name, address.name)
}
