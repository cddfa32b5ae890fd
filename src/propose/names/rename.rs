//! One name that changes.

use std::path::PathBuf;

use crate::config::ModuleId;
use crate::config::reference::Symbol;
use crate::state::Mode;
use crate::syntax::Location;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RenameKind {
    Resource { type_name: String },
    Data { type_name: String },
    Module,
    Variable,
    Local,
    Output,
    ProviderAlias { provider: String },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rename {
    /// What `--rename` calls it: `aws_ebs_volume.1a`, `var.count`, `module.db.output.1st`, `provider.aws.2nd`.
    pub key: String,
    pub kind: RenameKind,
    /// The module that declares it.
    pub module: ModuleId,
    pub module_dir: PathBuf,
    pub old: String,
    pub new: String,
    pub why: &'static str,
    pub location: Location,
    pub references: Vec<Location>,
}

impl Rename {
    /// What is renamed, under its old name.
    pub fn symbol(&self) -> Symbol<'_> {
        let name = &self.old;
        match &self.kind {
            RenameKind::Resource { type_name } => Symbol::Resource {
                mode: Mode::Managed,
                type_name,
                name,
            },
            RenameKind::Data { type_name } => Symbol::Resource {
                mode: Mode::Data,
                type_name,
                name,
            },
            RenameKind::Module => Symbol::Module(name),
            RenameKind::Variable => Symbol::Variable(name),
            RenameKind::Local => Symbol::Local(name),
            RenameKind::Output => Symbol::Output(name),
            RenameKind::ProviderAlias { provider } => Symbol::ProviderAlias {
                provider,
                alias: name,
            },
        }
    }
}

impl From<Symbol<'_>> for RenameKind {
    fn from(symbol: Symbol) -> Self {
        match symbol {
            Symbol::Resource {
                mode: Mode::Managed,
                type_name,
                ..
            } => Self::Resource {
                type_name: type_name.into(),
            },
            Symbol::Resource {
                mode: Mode::Data,
                type_name,
                ..
            } => Self::Data {
                type_name: type_name.into(),
            },
            Symbol::Module(_) => Self::Module,
            Symbol::Variable(_) => Self::Variable,
            Symbol::Local(_) => Self::Local,
            Symbol::Output(_) => Self::Output,
            Symbol::ProviderAlias { provider, .. } => Self::ProviderAlias {
                provider: provider.into(),
            },
        }
    }
}
