//! Where a unit's Terraform files come from.

use std::path::{Path, PathBuf};

use super::files;
use super::section::{Problem, Section};
use crate::config::{GitSource, has_configuration};
use crate::syntax::{Location, SyntaxError};

#[derive(Clone, PartialEq, Eq)]
pub enum Source {
    /// The unit's own folder.
    Own,
    /// Terragrunt copies the folder `top`, lays the unit's files over `module`, and runs there. Both have links resolved.
    Local {
        top: PathBuf,
        module: PathBuf,
    },
    Remote(Pin),
}

/// A `source` that is downloaded.
#[derive(Clone, PartialEq, Eq)]
pub struct Pin {
    /// It may hold a password.
    pub address: String,
    pub location: Location,
}

impl Pin {
    /// The same module in a clone of its repository.
    pub fn in_checkout(&self, top: &Path) -> Result<Source, SyntaxError> {
        let module = top
            .join(GitSource::parse(&self.address).folder)
            .canonicalize();
        match module {
            Ok(module) if has_configuration(&module) && module.starts_with(top) => {
                Ok(Source::Local {
                    top: top.to_owned(),
                    module,
                })
            }
            _ => {
                let message = format!("the checkout {} lacks this module", top.display());
                Err(SyntaxError::new(self.location.clone(), message))
            }
        }
    }
}

impl Source {
    pub fn read(section: &Section, dir: &Path) -> Result<Self, Problem> {
        let terraform = section.block("terraform");
        let Some(setting) = terraform.and_then(|block| block.section.get("source")) else {
            return Ok(Self::Own);
        };
        let (address, location) = (setting.text()?, &setting.location);
        if address.is_empty() {
            return Ok(Self::Own);
        }
        let is_file = address.starts_with("file:");
        let path = address
            .trim_start_matches("file::")
            .trim_start_matches("file://");
        let path = path.split('?').next().unwrap_or_default();
        let (top, inside) = path.split_once("//").unwrap_or((path, ""));
        let is_path = is_file || top.starts_with(['.', '/']);
        let top = files::join(dir, top);
        if !is_path && (address.contains(':') || !top.is_dir()) {
            let location = location.clone();
            return Ok(Self::Remote(Pin { address, location }));
        }
        let resolved = |path: PathBuf| {
            path.canonicalize().map_err(|error| {
                let shown = files::relative(dir, &path);
                Problem::at(location, format!("cannot open the folder {shown}: {error}"))
            })
        };
        let module = resolved(files::join(&top, inside.trim_start_matches('/')))?;
        if module != dir && !has_configuration(&module) {
            let message = format!("{} holds no Terraform file", files::relative(dir, &module));
            return Err(Problem::at(location, message));
        }
        Ok(Self::Local {
            top: resolved(top)?,
            module,
        })
    }

    /// The root module of the unit in `dir`, if it is on this machine.
    pub fn module<'a>(&'a self, dir: &'a Path) -> Option<&'a Path> {
        match self {
            Self::Own => Some(dir),
            Self::Local { module, .. } => Some(module),
            Self::Remote(_) => None,
        }
    }
}
